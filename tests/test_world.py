"""One world over many tasks: sightings, misses, taking and putting, its file and its memory."""

import json
import pickle

import pytest
from worlds import DAY, FLAT, HOUR, act, chances, errand, finish, flat_world, paths_of, visit

import scenegraph_search as sgs
from scenegraph_search.search.world import WorldModel
from scenegraph_search.simulation import furnished, run, world_of
from scenegraph_search.simulation.comparison import item_types

COUNTER = "kitchen/counter"
TABLE = "kitchen/table"
SHELF = "hall/shelf"


def chance(world, target, place):
    return chances(world.where(target))[place]


@pytest.mark.parametrize("target", ["milk", "wallet", "blue laptop", "the mug near the sofa"])
def test_a_new_world_answers_as_where_does(target):
    home = sgs.load("studio")
    world = WorldModel(home, clock=lambda: 0)
    assert chances(world.where(target)) == pytest.approx(chances(sgs.where(home, target)))


def test_what_an_abandoned_search_missed_counts_for_another_target_and_fades():
    world, clock = flat_world()
    first = chance(world, "banana", COUNTER)
    assert world.search("banana", start="hall").next_action().place == COUNTER
    errand(world, "counter")
    errand(world, "counter")
    assert world.search("banana").next_action().place != COUNTER
    faded = []
    for seconds in 0, HOUR, DAY, 30 * DAY, 30_000 * DAY:
        clock.time += seconds
        faded.append(chance(world, "banana", COUNTER))
    assert faded == sorted(faded) and faded[0] < first / 20
    assert faded[-1] == pytest.approx(first, rel=1e-3)


def test_of_a_home_that_has_just_been_searched_only_the_likeliest_places_are_searched_again():
    world, clock = flat_world()
    whole = finish(world.search("umbrella"), {})
    again = finish(search := world.search("banana"), {})
    assert search.outcome == "probably absent" and ("look", COUNTER) in [action[:2] for action in again]
    assert len(again) < len(whole) / 2
    clock.time += DAY
    search = world.search("banana")
    finish(search, {TABLE: ["banana"]})
    assert search.found_at == TABLE


def test_a_search_starts_where_the_robot_is_and_goes_to_what_was_seen():
    world, _ = flat_world()
    errand(world, "shelf", "banana")
    errand(world, "table")
    search = world.search("banana", budget=100)
    assert (search.at, search.setting.budget, search.outcome) == (TABLE, 100, None)
    assert [action[:2] for action in finish(search, {SHELF: ["banana"]})] == [("go", SHELF), ("look", SHELF)]
    assert world.at == SHELF and paths_of(world, "banana") == [f"{SHELF}/banana"]


def test_a_list_gives_a_collection_during_which_things_can_be_taken():
    world, _ = flat_world()
    search = world.search(["cola", "wallet"])
    assert isinstance(search, sgs.Collection) and isinstance(world.search("cola"), sgs.Search)
    visit(search, "counter", "cola")
    world.took("cola")
    finish(search, {SHELF: ["wallet"]})
    assert search.found_at == {"cola": COUNTER, "wallet": SHELF}
    assert (paths_of(world, "cola"), paths_of(world, "wallet")) == ([], [f"{SHELF}/wallet"])


def test_misses_say_nothing_of_what_the_detector_does_not_know():
    world, _ = flat_world(FLAT.replace("counter: {}", "counter: {on: [kettle]}"), robot=sgs.Robot(labels=["umbrella"]))
    before = chances(world.where("banana"))
    for _ in range(3):
        errand(world, "counter")
    assert chances(world.where("banana")) == pytest.approx(before)
    assert "no label" in world.where("banana").understood and paths_of(world, "kettle")
    with pytest.raises(sgs.Error, match="cannot report"):
        world.search("banana")


def test_each_target_is_missed_at_its_own_hit_rate():
    world, _ = flat_world(robot=sgs.Robot(detectors={"keys": {"hit_rate": 0.3}}))
    before = {target: chances(world.where(target)) for target in ("keys", "banana")}
    errand(world, "counter")
    for target, miss in ("keys", 0.7), ("banana", 0.1):
        after = chances(world.where(target))
        odds = after[COUNTER] / after[None] / (before[target][COUNTER] / before[target][None])
        assert odds == pytest.approx(miss, rel=1e-4)


@pytest.mark.parametrize(
    ("seen", "robot"),
    [({"name": "apple", "score": 0.4}, None), ("orange", sgs.Robot(confusions={"apple": {"orange": 0.3}}))],
)
def test_a_look_that_may_have_shown_the_target_is_no_miss(seen, robot):
    world, _ = flat_world(robot=robot)
    before = chance(world, "apple", TABLE)
    errand(world, "table", seen)
    assert chance(world, "apple", TABLE) >= 0.999 * before and not paths_of(world, "apple")


@pytest.mark.parametrize(("robot", "kind", "place"), [({}, "look", "bowl"), ({"sees_rooms": True}, "open", "fridge")])
def test_a_look_at_a_part_says_nothing_of_the_rest(robot, kind, place):
    home = FLAT.replace("table: {}", "table: {on: [bowl, wallet]}")
    world, _ = flat_world(home, robot=sgs.Robot(hit_rate=1, **robot))
    visit(
        world.search("umbrella"),
        "kitchen" if robot else "table",
        *({"name": n, "place": TABLE} for n in ("bowl", "wallet")),
    )
    search = world.search("wallet")
    act(search, kind, place)
    for answer in search.belief, world.where("wallet"):
        assert chances(answer)[TABLE] > 0.9
    assert paths_of(world, "wallet")


@pytest.mark.parametrize("robot", [{}, {"sees_rooms": True}])
def test_a_perfect_detector_finds_every_thing_of_a_house_in_one_world(robot):
    house = sgs.load("family-house")
    robot = sgs.Robot(hit_rate=1, **robot)
    truth = world_of(house, robot)
    world = WorldModel(furnished(house), robot, clock=lambda: truth.seconds)
    for target in item_types(house)[::8]:
        truth.shut()
        assert run(world.search(target), truth).success, target
    assert world.home.nodes.keys() <= house.nodes.keys()


def test_a_find_of_one_of_several_is_no_miss_for_any():
    world, _ = flat_world()
    search = world.search(sgs.Target.any_of("apple", "pear"))
    act(search, "look", "shelf", found=True)
    assert [world.where(target).places[0].place for target in ("apple", "pear")] == [SHELF, SHELF]


def test_a_mapped_thing_that_is_missed_gives_way_but_furniture_does_not():
    world, _ = flat_world(FLAT.replace("table: {}", "table: {on: {wallet: {}, box: {closed: true}}}"))
    errand(world, "table")
    assert paths_of(world, "wallet") and 0.8 < chance(world, "wallet", TABLE) < 0.9  # 0.97 * 0.1 against 0.03
    errand(world, "table")
    assert not paths_of(world, "wallet") and 0.24 < chance(world, "wallet", TABLE) < 0.4
    for _ in range(3):
        errand(world, "kitchen")
    assert paths_of(world, "box") and paths_of(world, "table")
    errand(world, "table", "wallet")
    assert paths_of(world, "wallet") and chance(world, "wallet", TABLE) > 0.9


def test_looks_from_one_pose_do_not_take_a_thing_off_the_map():
    world, _ = flat_world(FLAT.replace("table: {}", "table: {on: [wallet]}"))
    errand(world, "table")
    for _ in range(12):
        act(world.search("umbrella"), "look", "table", detections=[])
    assert paths_of(world, "wallet") and chance(world, "wallet", TABLE) > 0.3


@pytest.mark.parametrize(
    ("first", "second", "hours", "count"),
    [
        ("wallet", "wallet", 0, 1),  # a home has one
        ("mug", "mug", 0, 2),
        ("mug", "mug", 24 * 60, 1),
        ("red wallet", "black wallet", 0, 2),
        ({"name": "wallet", "id": "1"}, {"name": "wallet", "id": "2"}, 0, 2),
        ({"name": "mug", "id": "1"}, {"name": "mug", "id": "1"}, 0, 1),
    ],
)
def test_a_thing_that_is_seen_elsewhere_is_doubled_only_with_cause(first, second, hours, count):
    world, clock = flat_world()
    errand(world, "table", first)
    clock.time += hours * HOUR
    errand(world, "shelf", second)
    holders = [node.parent for path, node in world.home.nodes.items() if path.count("/") == 2]
    assert holders == [TABLE, SHELF][-count:]


def test_two_that_one_task_has_seen_are_two():
    world, _ = flat_world()
    visit(errand(world, "table", "wallet"), "shelf", "wallet")
    assert len(paths_of(world, "wallet")) == 2
    errand(world, "counter", "mug", "mug")
    errand(world, "counter", "mug", "mug")
    assert len(paths_of(world, "mug")) == 2


def test_what_is_taken_is_with_the_robot_until_it_is_put():
    world, _ = flat_world()
    finish(world.search("cola"), {COUNTER: ["cola"]})
    world.took("the cola")
    answer = world.where("cola")
    assert world.carried == ["cola"] and not paths_of(world, "cola")
    assert chances(answer)[COUNTER] < 0.1 and answer.absent > 0.5 and "carrying the cola" in answer.understood
    assert world.put("cola", "the shelf") == f"{SHELF}/cola"
    assert (world.carried, world.at) == ([], SHELF) and chance(world, "cola", SHELF) > 0.9


@pytest.mark.parametrize(
    ("place", "relation"),
    [
        ("fridge", "in"),
        ("in the fridge", "in"),
        ("on the fridge", "on"),
        ("on top of the fridge", "on"),
        ("in tray", "on"),
    ],
)
def test_a_thing_is_put_in_or_on_a_place_as_the_words_say(place, relation):
    home = sgs.load("studio")
    home.add("in tray", "living room", type="table")
    world = WorldModel(home)
    path = world.put("wallet", place)
    assert world.home.nodes[path].relation == relation


def test_a_carried_thing_that_the_camera_sees_is_not_put_on_the_map():
    world, _ = flat_world()
    cola = {"name": "cola", "id": "7"}
    errand(world, "counter", cola)
    world.took("cola")
    errand(world, "table", cola, "cola_2")
    assert paths_of(world, "cola") == [f"{TABLE}/cola_2"] and world.carried == ["cola"]


def test_other_instances_remain():
    world, _ = flat_world()
    visit(errand(world, "table", "cola"), "counter", "cola")
    world.took("cola")
    assert paths_of(world, "cola") == [f"{TABLE}/cola"] and chance(world, "cola", TABLE) > 0.9
    world.put("cola", "table")
    errand(world, "shelf", "mug")
    assert len(paths_of(world, "cola")) == 2


def test_a_particular_thing_that_is_carried_is_nowhere_else():
    world, _ = flat_world()
    world.took("anna's mug")
    target = sgs.Target("anna's mug", particular=True)
    assert world.where(target).absent == 1 and world.search(target).done


def test_a_thing_is_carried_with_what_it_holds_and_has_not_been_looked_into():
    world, _ = flat_world(FLAT.replace("table: {}", "table: {on: {bowl: {in: [keys]}}}"))
    errand(world, "shelf")
    errand(world, "shelf")
    world.put("bowl", "shelf")
    assert world.where("keys").places[0].place == f"{SHELF}/bowl"
    answer = chances(world.where("banana"))
    prior = chances(sgs.where(world.home, "banana"))
    missed = {place: answer[place] / prior[place] * prior[None] / answer[None] for place in (SHELF, f"{SHELF}/bowl")}
    assert missed == pytest.approx({SHELF: 0.01, f"{SHELF}/bowl": 1}, rel=1e-3)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda world: world.took("mug"), "Say which"),
        (lambda world: world.took("kitchen"), "is a room"),
        (lambda world: world.took("table/spoon"), "no place"),
        (lambda world: world.took(None), "name or its path"),
        (lambda world: world.put("table/mug", "attic"), "attic"),
        (lambda world: world.put("table/mug", "table/mug"), "itself"),
        (lambda world: world.put("table/mug", "shelf", "under"), "relation"),
        (lambda world: world.search([]), "list of 1 to"),
        (lambda world: world.search("mug", robot=sgs.Robot()), "to WorldModel"),
        (lambda world: world.search("mug", budgt=3), "budget"),
        (lambda world: world.search("mug").save("search.json"), "world.save"),
        (lambda world: act(world.search("mug"), "look", "table", seen=[{"name": "pen", "place": "attic"}]), "attic"),
        (lambda world: WorldModel(world.home, clock=5), "clock"),
        (lambda world: WorldModel(world.home, clock=lambda: 1.7e12), "Unix seconds"),
    ],
)
def test_a_bad_call_is_refused_and_changes_nothing(call, message):
    world, _ = flat_world(
        FLAT.replace("counter: {}", "counter: {on: [mug]}").replace("table: {}", "table: {on: [mug]}")
    )
    before = chances(world.where("mug"))
    with pytest.raises(sgs.Error, match=message):
        call(world)
    assert (world.carried, world.at) == ([], "kitchen") and chances(world.where("mug")) == pytest.approx(before)


def test_a_rejected_candidate_is_not_offered_again():
    world, clock = flat_world()
    truth = {COUNTER: ["mug"], SHELF: ["blue mug"]}
    search = world.search("blue mug")
    visit(search, "counter", "mug")
    assert search.outcome == "candidate"
    search.reject()
    again = world.search("blue mug")
    visit(again, "counter", "mug")
    finish(again, truth)
    assert (again.outcome, again.found_at) == ("found", SHELF)
    assert world.where("mug").places[0].probability > 0.4 and f"{COUNTER}/mug" in world.home.nodes
    clock.time += 100 * DAY
    visit(later := world.search("blue mug"), "counter", "mug")
    assert later.outcome == "candidate"


def test_a_rejected_find_leaves_the_map():
    world, _ = flat_world()
    search = world.search("wallet")
    act(search, "look", "table", found=True)
    assert paths_of(world, "wallet")
    search.reject()
    assert not paths_of(world, "wallet") and chance(world, "wallet", TABLE) < 0.1


@pytest.mark.parametrize(("leaves_open", "seconds", "opens"), [(False, 0, 1), (True, 0, 0), (True, 2 * HOUR, 1)])
def test_a_container_is_opened_again_unless_the_robot_leaves_it_open(leaves_open, seconds, opens):
    world, clock = flat_world(leaves_open=leaves_open)
    truth = {"kitchen/fridge": ["milk", "butter"]}
    finish(world.search("milk"), truth)
    clock.time += seconds
    assert [action.action for action in finish(world.search("butter"), truth)].count("open") == opens


def test_a_door_stays_open_until_the_way_fails():
    world, _ = flat_world(FLAT.replace("  hall:\n", "  hall:\n    closed: true\n"))
    search = world.search("umbrella")
    act(search, "open", "hall")
    visit(search, "shelf", "wallet")
    visit(search, "table")
    search = world.search("wallet")
    assert search.next_action()[:2] == ("go", SHELF)
    search.report(search.next_action(), failed=True)
    assert world.search("wallet").next_action()[:2] == ("open", "hall")
    assert [action[:2] for action in finish(search, {SHELF: ["wallet"]})] == [
        ("open", "hall"),
        ("go", SHELF),
        ("look", SHELF),
    ]


def test_what_has_failed_is_left_for_last_for_a_while_and_never_given_up():
    world, clock = flat_world()
    search = world.search("banana")
    for _ in range(3):
        act(search, "go", "counter", failed=True)
    assert world.search("banana").next_action().place != COUNTER
    copy = pickle.loads(pickle.dumps(world))
    finish(search := copy.search("banana"), {COUNTER: ["banana"]})
    assert search.found_at == COUNTER
    clock.time += HOUR
    assert world.search("banana").next_action().place == COUNTER


def test_a_world_without_a_map_keeps_the_rooms_that_it_finds():
    world = WorldModel(None)
    search = world.search("umbrella")
    act(search, "look", "start", seen=["table", {"name": "kitchen", "relation": "door"}])
    visit(search, "kitchen", "counter")
    visit(search, "counter", "kettle")
    assert dict(world.home.nodes) == dict(search.home.nodes) and world.home.doors == search.home.doors
    assert world.where("kettle").places[0].place == COUNTER


def test_a_thing_of_uncertain_place_is_settled_for_later_tasks():
    world, _ = flat_world(FLAT.replace("table: {}", "table: {on: {bag: {elsewhere: {shelf: 0.4}}}}"))
    errand(world, "table")
    errand(world, "shelf", "bag")
    assert paths_of(world, "bag") == [f"{SHELF}/bag"]
    assert sum(chances(world.where("keys")).values()) == pytest.approx(1)


def test_a_world_does_not_grow_with_its_tasks(tmp_path):
    world, clock = flat_world()
    sizes = []
    for _ in range(3):
        for _ in range(12):
            errand(world, "table", "mug", {"name": "pen", "score": 0.3})
            world.put("wallet", "shelf")
            clock.time += HOUR
        world.save(tmp_path / "world.json")
        belief = json.loads((tmp_path / "world.json").read_text())["belief"]
        sizes.append(len(json.dumps(belief | {"tasks": [], "log": {}})))  # those have limits of their own
    assert max(sizes) < 1.03 * min(sizes)


def test_a_world_replaces_only_a_saved_world(tmp_path):
    world, _ = flat_world()
    sgs.save(world.home, tmp_path / "home.json")
    sgs.Search(world.home, "mug").save(tmp_path / "search.json")
    sgs.Memory(tmp_path / "memory.db").remember(world.home, "mug", "table")
    for file in list(tmp_path.iterdir()):
        content = file.read_bytes()
        with pytest.raises(sgs.Error, match="no saved world"):
            world.save(file)
        with pytest.raises(sgs.Error, match=file.name):
            WorldModel.load(file)
        assert file.read_bytes() == content
    world.save(tmp_path / "world.json")
    world.save(tmp_path / "world.json")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text[: len(text) // 2], "not a whole saved world"),
        (lambda text: text.replace('"version": 2', '"version": 3', 1), "later release"),
        (lambda text: text.replace('"moves": 1', '"moves": "many"', 1), "moves"),
        (lambda text: text.replace('"at": "kitchen/table"', '"at": "attic"', 1), "attic"),
    ],
)
def test_a_damaged_file_is_refused(change, message, tmp_path):
    world, _ = flat_world()
    errand(world, "table", "mug")
    world.save(file := tmp_path / "world.json")
    file.write_text(change(file.read_text()))
    with pytest.raises(sgs.Error, match=message):
        WorldModel.load(file)


def test_a_world_loads_without_the_code_that_its_last_search_used(tmp_path):
    def prior(target, place):
        return 1.0 if place == SHELF else 0.01

    world, clock = flat_world()
    visit(search := world.search("banana", prior=prior), "table")
    world.save(file := tmp_path / "world.json")
    WorldModel.load(file, clock=clock).save(file)
    loaded = WorldModel.load(file, clock=clock)
    with pytest.raises(sgs.Error, match="prior="):
        loaded.resume()
    assert loaded.resume(prior=prior).next_action() == search.next_action()


def test_a_memory_gets_each_thing_once_and_changes_no_answer(tmp_path):
    memory = sgs.Memory(tmp_path / "memory.db")
    worlds = [flat_world(memory=memory)[0], flat_world()[0]]
    for world in worlds:
        finish(world.search("banana"), {COUNTER: ["apple"], TABLE: ["banana"]})
        visit(world.search("wallet"), "shelf", "keys")
        world.put("keys", "sideboard")
        world.took("banana")
    rows = memory.observations()
    seen = sorted((row.object, row.place) for row in rows if row.seen)
    assert seen == [("apple", COUNTER), ("banana", TABLE), ("keys", SHELF), ("keys", "hall/sideboard")]
    assert ("wallet", SHELF) in [(row.object, row.place) for row in rows if not row.seen]
    assert memory.record(worlds[0]) == 0
    for target in "banana", "wallet", "keys", "pear":
        assert chances(worlds[0].where(target)) == pytest.approx(chances(worlds[1].where(target)))


def test_a_memory_gets_only_what_a_search_adds_to_earlier_misses(tmp_path):
    memory = sgs.Memory(tmp_path / "memory.db")
    world, _ = flat_world(memory=memory)
    for place in "table", "shelf", "table":
        visit(world.search("wallet"), place)
    world.save(tmp_path / "world.json")
    rows = [(row.place, round(row.coverage, 3)) for row in memory.observations("wallet") if row.relation == "on"]
    assert rows == [(TABLE, 0.9), (SHELF, 0.9), (TABLE, 0.9)]


def test_the_newer_of_the_robots_word_and_anothers_wins(tmp_path):
    memory = sgs.Memory(tmp_path / "memory.db")
    world, clock = flat_world(memory=memory)
    errand(world, "shelf")
    errand(world, "shelf")
    finish(world.search("wallet"), {TABLE: ["wallet"]})
    clock.time += 60
    memory.remember(world.home, "wallet", "shelf", when=clock.time)
    assert chance(world, "wallet", SHELF) > 0.85
    clock.time += 60
    errand(world, "table", "wallet")
    assert chance(world, "wallet", TABLE) > 0.85
    clock.time += 60
    memory.remember(world.home, "wallet", "table", when=clock.time, seen=False)
    assert chance(world, "wallet", TABLE) < 0.7


def test_a_world_learns_habits_from_what_it_recorded_on_earlier_days(tmp_path):
    answers = []
    for memory in tmp_path / "memory.db", None:
        world, clock = flat_world(memory=memory)
        for _ in range(6):
            errand(world, "table", "keys")
            world.took("keys")
            world.put("keys", "table")
            clock.time += 2 * DAY
        clock.time += 2000 * DAY
        answers.append(chance(world, "keys", TABLE))
    assert answers[0] > 0.8
    assert answers[1] == pytest.approx(answers[0], abs=1e-3)  # a memory adds nothing to what the world saw itself


def test_a_find_that_is_rejected_is_taken_back_in_the_memory(tmp_path):
    memory = sgs.Memory(tmp_path / "memory.db")
    world, _ = flat_world(memory=memory)
    visit(search := world.search("wallet"), "counter", "wallet")
    assert memory.observations("wallet")[0].seen
    search.reject()
    latest = memory.observations("wallet")[0]
    assert (latest.place, latest.seen) == (COUNTER, False)
