"""Things that may stand elsewhere than they are listed."""

import pytest
from homes import assert_same, look

import scenegraph_search as sgs

HOME = """rooms:
  porch: {in: {bench: {on: {tin: {closed: %s, in: [coin], elsewhere: {attic/desk: 0.25}}}}}}
  attic: {in: {desk: {closed: false}}}"""
CLOSED, OPEN = sgs.loads(HOME % "true"), sgs.loads(HOME % "false")


def run(search, sees):
    """The actions of a search by a robot that sees some things at some places."""
    actions = []
    while not search.done:
        action = search.next_action()
        search.report(action, seen=sees.get(action.place, []) if action.action == "look" else [])
        actions.append(action[:2])
    return actions


def test_a_thing_takes_its_contents_along():
    answer = sgs.where(OPEN, "coin")
    assert answer.places[0].place == "porch/bench/tin"
    assert answer.rooms["attic"] / (1 - answer.absent) == pytest.approx(0.25, abs=0.03)
    assert sgs.where(OPEN, "coin", ["porch"]).rooms["porch"] == 0
    assert sgs.where(CLOSED, "coin", hints=["in the attic"]).rooms["attic"] > 0.75


@pytest.mark.parametrize(("target", "place"), [("coin", "desk"), ("coin", "bench"), ("ring", "tin")])
def test_where_and_search_give_one_answer(target, place):
    search = sgs.Search(CLOSED, target, robot=sgs.Robot(hit_rate=1))
    if place == "tin":
        search.report(sgs.Action("open", place))
    look(search, place)
    assert_same(search.belief, sgs.where(CLOSED, target, [place]))


def test_it_goes_to_the_other_candidate_and_knows_the_thing_there():
    search = sgs.Search(CLOSED, "coin")
    actions = run(search, {"attic/desk": ["tin"], "attic/desk/tin": ["coin"]})
    assert actions == [
        ("go", "porch/bench"),
        ("look", "porch/bench"),
        ("go", "attic/desk"),
        ("look", "attic/desk"),
        ("open", "attic/desk/tin"),
        ("look", "attic/desk/tin"),
    ]
    assert [path for path in search.home.nodes if "tin" in path] == ["attic/desk/tin", "attic/desk/tin/coin"]


def test_a_sighting_at_the_listed_place_settles_it():
    search = sgs.Search(CLOSED, "coin")
    look(search, "bench", seen=["tin"])
    assert search.next_action()[:2] == ("open", "porch/bench/tin") and search.belief.rooms["attic"] < 0.03


@pytest.mark.parametrize("has_way", [True, False])
def test_a_robot_that_lists_nothing_else_still_gets_to_open_it(has_way):
    home = CLOSED.copy()
    home.connect("porch", "attic" if has_way else home.add("yard"))
    assert run(sgs.Search(home, "coin"), {"porch/bench/tin": ["coin"]})[-1] == ("look", "porch/bench/tin")


def test_furniture_of_uncertain_room_is_looked_for_first():
    home = sgs.loads("rooms: {hall: {in: {cart: {on: [mug], elsewhere: {den: 0.4}}}}, den: }")
    search = sgs.Search(home, "mug")
    assert run(search, {"den": ["cart"], "den/cart": ["mug"]})[0] == ("look", "hall")
    assert search.found_at == "den/cart"


def test_things_that_may_hold_each_other():
    home = sgs.loads(
        """rooms:
        hall: {in: {table: {on: {box: {in: [key], elsewhere: {den/shelf/bag: 0.5}}}}}}
        den: {in: {shelf: {on: {bag: {elsewhere: {loft/bed: 0.5}}}}}}
        loft: [bed]"""
    )
    rooms = sgs.where(home, "key").rooms
    assert list(rooms.values()) == pytest.approx([0.5, 0.25, 0.25], abs=0.015)
    home.update("bag", elsewhere={"box": 0.5})
    assert sum(sgs.where(home, "key").rooms.values()) == pytest.approx(1, abs=0.02)


def test_a_target_that_may_stand_elsewhere_is_there_with_that_chance():
    home = sgs.loads("rooms: {kitchen: {in: {plate: {elsewhere: {den/desk: 0.6}}}}, den: [desk]}")
    first = sgs.where(home, "plate").places[0]
    assert first.place == "den/desk" and first.probability == pytest.approx(0.6, abs=0.05)
