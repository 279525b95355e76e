"""A thing is closed if its type has a door, and a door that was only guessed may turn out not to exist."""

import pytest
from worlds import DAY, flat_world

import scenegraph_search as sgs
from scenegraph_search.scene import to_dict

NAMES = """
rooms:
  hall: [coat hooks, shoe rack]
  kitchen: [fridge, worktop, junk drawer]
  bedroom: [bed, wardrobe, bedside table]
"""
FRIDGE = "kitchen/fridge"


def drive(search, with_doors, behind_doors=None):
    """Only the places `with_doors` open. Returns the actions."""
    actions = []
    while not search.done:
        action = search.next_action()
        is_open = ("open", action.place) in actions and action.action == "look"
        seen = (behind_doors or {}).get(action.place, []) if is_open else []
        search.report(action, seen=seen, failed=action.action == "open" and action.place not in with_doors)
        actions.append(action[:2])
    return actions


@pytest.mark.parametrize(
    ("entry", "closed"),
    [
        ("fridge: ", True),
        ("Refrigerator_2: ", True),
        ("cold box: {type: fridge}", True),
        ("fridge: {closed: false}", False),
        ("table: ", False),
        ("table: {closed: true}", True),
    ],
)
def test_a_door_follows_the_type_unless_the_file_says_otherwise(entry, closed, tmp_path):
    home = sgs.loads("rooms: {kitchen: {in: {%s}}}" % entry)  # noqa: UP031
    sgs.save(home, tmp_path / "home.yaml")
    for each in home, sgs.load(tmp_path / "home.yaml"), sgs.from_dict(to_dict(home)):
        [piece] = each.children("kitchen")
        assert each.nodes[piece].closed is closed


@pytest.mark.parametrize(
    ("piece", "closed"), [("desk", False), ("dresser", False), ("wardrobe", True), ("fridge", True)]
)
def test_the_drawers_that_a_desk_lists_are_its_doors(piece, closed):
    home = sgs.from_dict({"rooms": {"den": {"in": {piece: {"in": ["top drawer"]}}}}})
    assert home.nodes[f"den/{piece}"].closed is closed and home.nodes[f"den/{piece}/top drawer"].closed


def test_a_door_follows_the_type_in_code_and_in_reports():
    home = sgs.loads("rooms: [kitchen]")
    assert home.nodes[home.add("fridge", "kitchen")].closed
    home.update("fridge", type="table")
    assert not home.nodes[FRIDGE].closed
    search = sgs.Search(home, "milk")
    search.report(sgs.Action("look", "kitchen"), seen=["microwave"])
    assert search.home.nodes["kitchen/microwave"].closed


def test_the_milk_is_found_behind_the_fridges_door():
    home = sgs.loads(NAMES)
    assert sgs.where(home, "milk").places[0][:2] == (FRIDGE, "in")
    assert [step[:2] for step in sgs.plan(home, "milk").steps[:3]] == [
        (kind, FRIDGE) for kind in ("go", "open", "look")
    ]
    search = sgs.Search(home, "milk")
    assert len(drive(search, [FRIDGE], {FRIDGE: ["milk"]})) == 3 and search.found_at == FRIDGE


def test_the_simulators_fridge_has_a_door(tmp_path):
    (tmp_path / "names.yaml").write_text(
        NAMES.replace("[fridge, worktop, junk drawer]", "{in: {fridge: {in: [milk]}}}")
    )
    episode = sgs.simulate(sgs.load(tmp_path / "names.yaml"), "milk")
    assert episode.success and ("open", FRIDGE) in [report.action[:2] for report in episode.trace]


@pytest.mark.parametrize("with_doors", [[FRIDGE], [FRIDGE, "kitchen/junk drawer", "bedroom/wardrobe"]])
def test_without_milk_the_search_ends_as_absent_whichever_guesses_are_wrong(with_doors):
    search = sgs.Search(sgs.loads(NAMES), "milk")
    actions = drive(search, with_doors)
    assert search.outcome == "probably absent"
    assert actions.count(("open", "bedroom/bedside table")) == 1
    assert not search.home.nodes["bedroom/bedside table"].closed


def test_a_fridge_that_does_not_open_keeps_its_door_and_may_hold_the_milk():
    search = sgs.Search(sgs.loads(NAMES), "milk")
    drive(search, with_doors=[])
    assert search.outcome == "unreachable" and search.home.nodes[FRIDGE].closed


def test_a_bin_without_a_lid_stays_on_the_map():
    world, clock = flat_world("rooms: {bathroom: [garbage can, sink]}")
    clock.time += 30 * DAY
    actions = drive(world.search("toilet paper"), with_doors=[])
    assert ("look", "bathroom/garbage can") in actions and "bathroom/garbage can" in world.home.nodes


def test_a_door_that_the_file_states_is_not_doubted():
    search = sgs.Search(sgs.loads("rooms: {den: {in: {desk: {closed: true}, sofa: }}}"), "pen")
    drive(search, with_doors=[])
    assert search.outcome == "unreachable" and search.home.nodes["den/desk"].closed


def test_a_robot_that_opens_nothing_is_not_asked_to():
    search = sgs.Search(sgs.loads(NAMES), "milk", robot=sgs.Robot(opens=False))
    assert "open" not in {kind for kind, _ in drive(search, with_doors=[])}
    assert search.outcome == "unreachable"
