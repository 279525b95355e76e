"""A value in another unit is refused with the unit's name, and what is truly large is not."""

import pytest

import scenegraph_search as sgs
from scenegraph_search.errors import FileError
from scenegraph_search.knowledge import vocabulary
from scenegraph_search.knowledge.sizes import size_fault, unit_faults
from scenegraph_search.scene import bundled_apartments

SQUARE = [[0, 0], [4, 0], [4, 4], [0, 4]]


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ("size: [100, 58, 201]", "metres.*centimetres"),
        ("size: [1000, 580, 2010]", "metres.*millimetres"),
        ("size: [39, 23, 79]", "metres.*inches"),
        ("size: [200, 140, 1]", "metres.*centimetres"),
        ("size: [1, 58cm, 2]", "metres.*without its unit"),
        ("position: [350, 40]", "metres.*centimetres"),
        ("position: [3500, 400, 900]", "metres.*millimetres"),
        ("yaw: -45", "radians.*degrees by"),
        ("yaw: 5°", "radians.*without its unit"),
        ("elsewhere: {den: 25}", "percentage"),
    ],
)
def test_a_things_wrong_unit_is_named_at_its_line(fields, words):
    with pytest.raises(FileError, match=f"^<text>:6: .*{words}"):
        sgs.loads(f"rooms:\n den:\n  outline: {SQUARE}\n  in:\n   wardrobe:\n    {fields}")


@pytest.mark.parametrize(
    "room",
    [
        {"outline": [[0, 0], [4200, 0], [4200, 3100], [0, 3100]]},
        {"size": [420, 310, 250]},
        {"outline": SQUARE, "doors": {"hall": [400, 150]}},
    ],
)
def test_a_rooms_wrong_unit_is_named(room):
    with pytest.raises(FileError, match=r"metres.*Divide"):
        sgs.from_dict({"rooms": {"den": room, "hall": None}})


def test_python_calls_name_the_unit():
    home = sgs.load("studio")
    size = (100, 58, 201)
    for call in (
        lambda: home.add("locker", "kitchen", size=size),
        lambda: home.update("wardrobe", size=size),
        lambda: sgs.Target("locker", size),
    ):
        with pytest.raises(sgs.Error, match="centimetres"):
            call()


def test_a_warehouse_in_utm_coordinates_is_in_metres():
    east, north = 691_000, 5_334_000
    things = {
        "rack": {"size": [120, 2.4, 30], "position": [east + 100, north + 20, 535]},
        "mezzanine": {"size": [60, 30, 5]},
        "counter": {"size": [35, 0.6, 0.9], "position": [east - 40, north]},  # misplaced, but in no other unit
    }
    outline = [[east, north], [east + 400, north], [east + 400, north + 250], [east, north + 250]]
    home = sgs.from_dict({"rooms": {"warehouse": {"outline": outline, "size": [400, 250, 35], "in": things}}})
    assert home.nodes["warehouse/rack"].size == (120, 2.4, 30) and not list(unit_faults(home))


@pytest.mark.parametrize("word", ["mug", "book", "shoe", "laptop", "plate", "wallet", "shelf"])
def test_a_size_is_judged_by_its_type(word):
    typical = vocabulary().kind(word).size
    for per_metre in 39.37, 100, 1000:
        assert "metres" in size_fault(f"my old {word}", [side * per_metre for side in typical])
    assert size_fault(word, [side * 5 for side in typical]) is None


def test_long_and_unknown_things_may_have_any_size():
    assert size_fault("cable", (30, 0.01, 0.01)) is None and size_fault("zork", (8, 8, 10)) is None


@pytest.mark.parametrize(
    ("room", "place"),
    [
        ({"outline": [[0, 0], [420, 0], [420, 310], [0, 310]]}, "bedroom"),
        ({"in": {"bed": {"position": [100, 90]}, "desk": {"position": [380, 250]}}}, "bedroom"),
        ({"in": {"cup": {"size": [7, 7, 9]}}}, "bedroom/cup"),
    ],
)
def test_a_home_is_judged_by_its_types(room, place):
    (fault,) = unit_faults(sgs.from_dict({"rooms": {"bedroom": room}}))
    assert fault.startswith(f"{place}: ") and "centimetres" in fault


@pytest.mark.parametrize("name", bundled_apartments())
def test_bundled_apartments_are_in_metres(name):
    assert not list(unit_faults(sgs.load(name)))
