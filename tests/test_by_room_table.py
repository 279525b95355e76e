"""The model-labelled table of places within each room agrees with the vocabulary."""

import csv
from collections import Counter
from pathlib import Path

KNOWLEDGE = Path(__file__).parent.parent / "knowledge"
MAIN_ROOMS = (
    "kitchen",
    "living room",
    "bedroom",
    "bathroom",
    "dining room",
    "office",
    "hallway",
    "child's room",
    "storage room",
    "laundry room",
    "garage",
)


def load(name):
    text = (KNOWLEDGE / name).read_text(encoding="utf-8")
    return list(csv.DictReader(text.splitlines()))


ROWS = load("commonsense/by-room.csv")
PAIRS = Counter((row["object"], row["room"]) for row in ROWS)
PARENTS = {row["type"]: row["parent"] for row in load("vocabulary/objects.csv")}


def shares(row):
    entries = (entry.split(":") for entry in row["places"].split(";"))
    return [(place, int(share)) for place, share in entries]


def test_objects_and_rooms_are_known():
    assert {name for name, _ in PAIRS} <= PARENTS.keys()
    assert {room for _, room in PAIRS} <= {row["type"] for row in load("vocabulary/rooms.csv")}


def test_no_object_has_two_rows_for_a_room():
    assert [pair for pair, count in PAIRS.items() if count > 1] == []


def test_every_root_category_covers_the_main_rooms():
    roots = [name for name, parent in PARENTS.items() if not parent]
    assert {(root, room) for root in roots for room in MAIN_ROOMS} <= PAIRS.keys()


def test_places_are_sides_that_hold_things():
    usable = {
        f"{side} {piece['type']}"
        for piece in load("vocabulary/furniture.csv")
        for side in ("in", "on")
        if float(piece[side]) > 0
    }
    assert {place for row in ROWS for place, _ in shares(row)} <= usable


def test_each_cell_splits_100_among_six_to_nine_distinct_places():
    for row in ROWS:
        places, percents = zip(*shares(row), strict=True)
        assert 6 <= len(places) == len(set(places)) <= 9, row
        assert min(percents) > 0, row
        assert sum(percents) == 100, row
