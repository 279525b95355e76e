"""What must hold however a question is asked."""

import copy
import pickle

import numpy as np
import pytest
from homes import CUTLERY, TARGETS, assert_same, look, pick, pieces_of, random_hints, random_home, seeds
from hypothesis import given, settings
from hypothesis import strategies as st

import scenegraph_search as sgs
from scenegraph_search.knowledge import Row
from scenegraph_search.reasoning import habits
from scenegraph_search.search import STRATEGIES, Step, update
from scenegraph_search.sensors import Report
from scenegraph_search.simulation.episodes import begin

uncertain = st.integers(0, 2)


def open_pieces(home):
    return [path for path in pieces_of(home) if not home.nodes[path].closed]


@given(seeds, uncertain, st.sampled_from(list(STRATEGIES)))
def test_every_way_of_asking_agrees(rng, edges, strategy):
    home = random_home(rng, edges)
    (target,) = pick(rng, TARGETS, 1)
    searched = pick(rng, home.nodes, rng.integers(3))
    options = {"hints": random_hints(rng, home), "found": {"pen": pieces_of(home)[-1]} if rng.random() < 0.5 else {}}
    answer = sgs.where(home, target, searched, **options)
    assert_same(answer, sgs.where(home.graph, target, searched, **options))
    assert_same(answer, sgs.where_all(home, [target], searched, **options)[0])
    assert_same(answer, sgs.Search(home, target, searched=searched, strategy=strategy, **options).belief)
    assert_same(answer, sgs.Collection(home, [target], searched=searched, **options).beliefs[target])
    (best,) = sgs.explain(home, target, searched, top=1, **options)
    assert best.probability == pytest.approx(answer.places[0].probability)
    assert best.start * np.prod(list(best.factors.values())) == pytest.approx(best.probability)


@given(seeds, uncertain, st.integers(1, 4))
def test_reported_looks_are_searched_places(rng, edges, count):
    home = random_home(rng, edges)
    targets = pick(rng, TARGETS, count)
    places = pick(rng, open_pieces(home), 2)
    collection = sgs.Collection(home, targets, robot=sgs.Robot(hit_rate=0.7))
    for place in places:
        look(collection, place)
    for answer, belief in zip(sgs.where_all(home, targets, places, miss_rate=0.3), collection.beliefs.values()):
        assert_same(answer, belief)


@given(seeds)
def test_a_find_is_one_thing_to_where_search_and_collection(rng):
    home = random_home(rng)
    place = home.add("coffee table", "study")
    told = sgs.where_all(
        home, ["laptop", "laptop charger"], {"laptop charger": [place]}, found={"laptop": place}, miss_rate=0.1
    )
    search = sgs.Search(home, "laptop charger")
    collection = sgs.Collection(home, ["laptop", "laptop charger"])
    look(search, place, seen=["laptop"])
    look(collection, place, found=["laptop"])
    assert_same(told[1], search.belief)
    assert_same(told[1], collection.beliefs["laptop charger"])
    assert_same(told[0], collection.beliefs["laptop"])
    assert_same(told[1], sgs.where(home, "laptop charger", [place], found={"laptop": place}, miss_rate=0.1))


@given(seeds, uncertain)
def test_hints_and_reports_commute(rng, edges):
    home = random_home(rng, edges)
    (target,) = pick(rng, CUTLERY, 1)
    hints = random_hints(rng, home)
    places = rng.choice(pieces_of(home), 5).tolist()
    # A thing that is seen and then missed may have left, so each place shows the same whenever it is looked at.
    things = {place: pick(rng, ["plate", "bowl", "pen"], rng.integers(3)) for place in dict.fromkeys(places)}
    reports = [(place, things[place]) for place in places]
    beliefs = []
    for order in range(5), rng.permutation(5):
        search = sgs.Search(home, target, hints=rng.permutation(hints).tolist())
        for number in order:
            search.report(sgs.Action("go", reports[number][0], step=search.steps))  # each look is from a new side
            look(search, reports[number][0], seen=reports[number][1])
        beliefs.append(search.belief)
    assert_same(*beliefs)


def test_a_memory_and_hints_commute(tmp_path):
    home, memory = sgs.load("family-house"), sgs.Memory(tmp_path / "home.db")
    memory.remember(home, "wallet", "sofa", when=1e9)
    memory.remember(home, "wallet", "coffee table", when=1e9 + 60, seen=False)
    evidence = [*habits.evidence(memory, 1e9 + 3600), sgs.Hint("in", "kitchen"), sgs.Hint("in", "study")]
    assert_same(sgs.where(home, "wallet", evidence=evidence), sgs.where(home, "wallet", evidence=evidence[::-1]))


def test_two_hints_that_disagree_share_the_belief():
    answer = sgs.where(sgs.load("family-house"), "pen", hints=["in kitchen", "in study"])
    kitchen, study = (answer.rooms[room] / (1 - answer.absent) for room in ("kitchen", "study"))
    assert 0.42 < kitchen < study < 0.57


@given(seeds, uncertain)
def test_asking_about_more_objects_changes_no_marginal(rng, edges):
    home = random_home(rng, edges)
    targets = pick(rng, CUTLERY, 3) + pick(rng, TARGETS[5:], 3)
    for target, answer in zip(targets, sgs.where_all(home, targets)):
        assert_same(answer, sgs.where(home, target))
    searched = {target: pick(rng, pieces_of(home), 2) for target in targets[: rng.integers(1, 3)]}
    few = sgs.where_all(home, list(searched), searched, miss_rate=0.2)
    for answer, among_many in zip(few, sgs.where_all(home, targets, searched, miss_rate=0.2)):
        assert_same(answer, among_many)


def test_copies_stand_alone():
    home = sgs.load("studio")
    before = sgs.where(home, "mug", ["sofa"])
    copies = [home.copy(), copy.copy(home), copy.deepcopy(home), pickle.loads(pickle.dumps(home)), home.snapshot()]
    home.remove("sofa")
    home.add("teapot", "desk", "on")
    home.tidy = True
    for each in copies:
        assert_same(sgs.where(each, "mug", ["sofa"]), before)
    copies[0].remove("desk")
    assert sgs.where(home, "teapot", ["bed"]).places[0].place == "living room/desk"


@pytest.mark.parametrize("robot", [sgs.Robot(), sgs.Robot(camera={})], ids=["places", "camera"])
def test_a_running_search_stands_alone(robot):
    def knowledge():
        return sgs.Knowledge(sgs.Table([Row("mug", "on", "bed", 0.6)]))

    home, table, hints = sgs.load("studio"), knowledge(), ["in the kitchen"]
    search = sgs.Search(home, "mug", robot=robot, knowledge=table, hints=hints)
    undisturbed = sgs.Search(sgs.load("studio"), "mug", robot=robot, knowledge=knowledge(), hints=["in the kitchen"])
    home.remove("kitchen")
    search.home.remove("bed")
    hints.clear()
    table.tables[0].rows[0] = Row("mug", "on", "sofa", 0.9)
    for _ in range(6):
        assert search.next_action() == undisturbed.next_action()
        for each in search, undisturbed:
            each.report(each.next_action(), seen=["pen"])
    assert_same(search.belief, undisturbed.belief)
    assert sgs.where(home, "mug", knowledge=table).places[0].place == "living room/sofa"


def test_a_belief_is_a_value():
    first = sgs.Search(sgs.load("studio"), "mug", robot=sgs.Robot(camera={})).state
    looks = first.coverage[0].log_missed.copy()
    frame = Report(sgs.Action("look", "desk", pose=(3.6, 2.5, 1.5, 0, -0.4)), seen=(sgs.Sighting("pen"),))
    second = update(first, Step(frame, "living room/desk"))
    assert "living room/desk/pen" in second.scene.nodes and second.coverage[0].log_missed.min() < 0
    assert "living room/desk/pen" not in first.scene.nodes and (first.coverage[0].log_missed == looks).all()
    assert_same(update(first, Step(frame, "living room/desk")).answers[0], second.answers[0], tolerance=0)


@settings(max_examples=8)
@given(seeds, uncertain, st.sampled_from([sgs.Search, sgs.Collection]))
def test_a_resumed_search_is_the_unbroken_one(tmp_path_factory, rng, edges, kind):
    folder, home = tmp_path_factory.mktemp("resumed"), random_home(rng, edges)
    memory = sgs.Memory(folder / "home.db")
    memory.remember(home, "fork", pieces_of(home)[0])
    wanted = "fork" if kind is sgs.Search else ["fork", "knife", "key"]
    robot = sgs.Robot(hit_rate=0.6, false_alarm_rate=float(rng.choice([0, 0.1])))
    search = kind(home, wanted, robot=robot, memory=memory, hints=random_hints(rng, home), seed=int(rng.integers(9)))
    while search.steps < 10 and not search.done:
        search.save(folder / "search.json")
        memory.record(search)
        resumed = kind.load(folder / "search.json")
        assert memory.record(resumed) == 0
        assert (resumed.next_action(), resumed.seconds) == (search.next_action(), search.seconds)
        seen = pick(rng, ["plate", "box", "fork", "bowl"], rng.integers(2))
        for each in search, resumed:
            each.report(each.next_action(), seen=seen if each.next_action().action == "look" else ())
        assert resumed.done == search.done
        for answer, other in zip(search.state.answers, resumed.state.answers):
            assert_same(answer, other, tolerance=1e-12)


@settings(max_examples=30)
@given(seeds, st.sampled_from(list(STRATEGIES)), st.sampled_from([0, 0.05]), st.booleans(), st.booleans())
def test_outcome_and_belief_agree(rng, strategy, false_alarms, is_listed, is_there):
    truth = random_home(rng)
    believed = truth.copy()
    if is_listed:
        believed.add("key", pick(rng, open_pieces(truth) or ["study"], 1)[0])
    if is_there:
        truth.add("key", pick(rng, pieces_of(truth), 1)[0])
    robot = sgs.Robot(hit_rate=0.8, false_alarm_rate=false_alarms)
    _, world = begin(truth, "key", robot=robot, seed=int(rng.integers(99)))
    search = sgs.Search(believed, "key", robot=robot, strategy=strategy)
    while not search.done:
        search.report(*world.perform(search.next_action()))
    if search.outcome == "found":
        assert sum(place.probability for place in search.belief.places if place.place == search.found_at) >= 0.99
    else:
        assert search.outcome == "probably absent" and search.belief.absent > 0.7


@settings(max_examples=20)
@given(seeds, st.integers(1, 2))
def test_a_search_that_gives_up_on_uncertain_edges_believes_it(rng, edges):
    search = sgs.Search(random_home(rng, edges), "book")
    while not search.done:
        search.report(search.next_action())
    assert search.outcome == "probably absent" and search.belief.absent > 0.7
