"""The drawing's edits of a home's text. The oracle is the same edit of an `Apartment`."""

import base64
import gzip
import json
import math
import random
import re
from itertools import chain

import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from page_maps import save_map
from page_oracle import COTTAGE, Oracle, floors_of
from pydantic import TypeAdapter

import scenegraph_search as sgs
from scenegraph_search.importers import import_map
from scenegraph_search.reasoning.review import verdict
from scenegraph_search.scene.document import parse
from scenegraph_search.scene.occupancy import loads_map
from scenegraph_search.scene.shapes import footprint
from scenegraph_search.server.page.document import Document
from scenegraph_search.server.page.edits import Edit
from scenegraph_search.server.page.opening import File, Files, opened
from scenegraph_search.server.page.source import Source, respelled
from scenegraph_search.server.page.splicing import rewritten

FLAT = """\
# c1 my flat
name: "flat #1"   # c2
start: Hall
rooms:
    # c3 where one comes in
    hall:
        outline: [[0, 0], [2, 0], [2, 4], [0, 4]]
        doors: [Küche]  # c4

    küche:  # c5
        outline:
        - [2, 0]  # c6
        - [8, 0]
        - [8, 4]
        - [2, 4]
        doors: {den: [8, 2]}
        in:
            # c7 bought in 2019
            fridge: &cold {position: [7.5, 0.5], size: [0.6, 0.6, 1.8], closed: true}  # c8
            freezer:
                <<: *cold
                position: [7.5, 3.5]
            spare: *cold
            table:
                position: [3, 2]  # c9
                ON:
                    - cup  # c10
                    - cup
                    - box: {closed: true, in: key, position: [3.2, 2, 0.8], elsewhere: {shelf: 0.3}}
    den:
        outline: [[8, 0], [11, 0],  # c11
                  [11, 4], [8, 4]]
        in: [shelf, sofa]
# c12 the end"""
COMMENTS = {  # by the place that they are about
    "": [1, 2, 12],
    "hall": [3],
    "hall küche": [4],  # the door between them
    "küche": [5, 6],
    "küche/fridge": [7, 8],
    "küche/table": [9],
    "küche/table/cup": [10],
    "den": [11],
}
NAMES = st.sampled_from(
    ["mug", "null", "on", "a: b", "#1", "- x", "007", "dad's", '"q"', "日本", "😀", "[x]", "*", "cup"]
)


def edited(text, **change):
    document = Document(text, sgs.loads(text))
    place = TypeAdapter(Edit).validate_python(change).apply(document)
    return document.text(), place


def home_after(text=FLAT, **change):
    return sgs.loads(edited(text, **change)[0])


def changed_lines(text):
    return [line.strip() for line in text.splitlines() if line not in FLAT.splitlines()]


def test_an_edit_changes_only_its_own_line():
    text, _ = edited(FLAT, edit="arrange", place="freezer", position=[6.25, 3.5])
    assert text == FLAT.replace("[7.5, 3.5]", "[6.25, 3.5]") + "\n"


def test_short_forms_stay_short():
    text = "rooms:\n  hall: [bench, rug]  # draughty\n  den:\n    in:\n      sofa:\n"
    for old, new in ("bench", "stool"), ("sofa", "armchair"), ("hall", "study"):
        assert edited(text, edit="rename", place=old, name=new)[0] == text.replace(old, new)


def test_a_renamed_room_keeps_its_doors_its_start_and_its_type():
    text, place = edited(FLAT, edit="rename", place="hall", name="Anna's end")
    assert changed_lines(text) == ["start: Anna's end", "Anna's end:", "type: hall"]
    assert place == sgs.loads(text).start == "Anna's end"
    assert home_after(text, edit="rename", place=place, name="pantry").nodes["pantry"].type == "pantry"
    home = home_after(edit="rename", place="den", name="study")
    assert home.doors["küche"]["study"] == (8, 2)
    assert home.nodes["küche/table/box"].elsewhere == {"study/shelf": 0.3}


def test_a_change_to_an_anchor_or_an_alias_is_to_that_piece_alone():
    for piece in "fridge", "freezer", "spare":
        home = home_after(edit="describe", place=piece, closed=False)
        assert [path for path in home.children("küche")[:3] if not home.nodes[path].closed] == [f"küche/{piece}"]


def test_comments_within_braces_stay_beside_their_entries():
    text = """{rooms: {  # all of them
      séjour: {in: {sofa: {position: [1, 1]},  # red, and soft
                    piano: {position: [3, 1]},  # out of tune
                    shelf}},  # by the door
      kitchen: {in: [fridge]}}}  # small
"""
    for change, old, new in [
        ({"edit": "remove", "place": "piano"}, f"{'':20}piano: {{position: [3, 1]}},  # out of tune\n", ""),
        ({"edit": "describe", "place": "séjour", "type": "den"}, "shelf}}", "shelf}, type: den}"),
        ({"edit": "add", "place": "shelf", "names": ["key"]}, "shelf", "shelf: {in: [key]}"),
    ]:
        assert edited(text, **change)[0] == text.replace(old, new)


def test_a_piece_takes_its_comments_and_its_contents_to_another_room():
    text, place = edited(FLAT, edit="arrange", place="fridge", position=[9, 1])
    assert place == "den/fridge"
    assert re.search(r"sofa:\n +# c7 bought in 2019\n +fridge: .*  # c8", text)
    box = home_after(edit="arrange", place="table", position=[1, 1], yaw=math.pi / 2).nodes["hall/table/box"]
    assert box.position == (1, 1.2, 0.8) and box.yaw == pytest.approx(math.pi / 2, abs=1e-3)


def test_a_split_parts_the_floor_the_furniture_and_the_doors_and_a_merge_joins_them():
    text, new = edited(FLAT, edit="split", place="küche", line=[[6, 1], [6, 2]])
    home = sgs.loads(text)
    assert shapely.Polygon(home.nodes[new].outline).equals(shapely.box(6, 0, 8, 4))
    assert shapely.Polygon(home.nodes["küche"].outline).equals(shapely.box(2, 0, 6, 4))
    assert home.children("küche") == ["küche/table"] and len(home.children(new)) == 3
    assert home.doors[new] == {"küche": (6, 2), "den": (8, 2)} and set(home.doors["küche"]) == {"hall", new}

    again, before = home_after(text, edit="merge", place="küche", other=new), sgs.loads(FLAT)
    assert again.doors == before.doors and again.nodes.keys() == before.nodes.keys()
    assert shapely.Polygon(again.nodes["küche"].outline).equals(shapely.box(2, 0, 8, 4))
    assert home_after(edit="merge", place="küche", other="hall").start == "küche"


def test_a_split_cuts_only_the_arm_that_was_crossed():
    u = "rooms: {u: {outline: [[0, 0], [6, 0], [6, 5], [4, 5], [4, 2], [2, 2], [2, 5], [0, 5]]}}"
    home = home_after(u, edit="split", place="u", line=[[0.5, 3], [1.5, 3]])
    assert shapely.Polygon(home.nodes["room 1"].outline).equals(shapely.box(0, 3, 2, 5))


def test_a_drawn_room_gives_way_to_its_neighbours_and_gets_a_door():
    home = home_after(edit="draw", outline=[[3, 3], [7, 3], [7, 7], [3, 7]])
    assert shapely.Polygon(home.nodes["room 1"].outline).equals(shapely.box(3, 4, 7, 7))
    assert list(home.doors["room 1"]) == ["küche"]


def drawn(text, *boxes):
    for box in boxes:
        text, _ = edited(text, edit="draw", outline=shapely.box(*box).exterior.coords[:-1])
    return sgs.loads(text)


def test_a_room_that_stands_apart_keeps_no_later_one_from_its_doors():
    first = "rooms: {hall: {outline: [[0, 0], [3, 0], [3, 3], [0, 3]], in: {pot: {position: [-1, 1]}}}}"
    home = drawn(first, (6, 0, 9, 3), (-3, 0, 0, 3), (3, 0, 6, 3))
    assert list(home.doors["room 2"]) == ["hall"] and set(home.doors["room 3"]) == {"hall", "room 1"}
    assert home.children("room 2") == ["room 2/pot"]


def test_a_first_door_cuts_off_no_room_that_was_in_reach():
    doorless = re.sub(r" *doors: .*\n", "", FLAT)
    home = drawn(doorless, (0, 4, 2, 6))
    assert not any("No doors lead" in note for note in verdict(home)["notes"])
    assert list(home.doors["room 1"]) == ["hall"]
    assert not any(drawn(doorless + "\n    attic: {floor: 1}", (0, 4, 2, 6)).doors.values())


def test_a_shared_wall_moves_for_both_rooms_with_its_door_and_leaves_the_furniture_standing():
    text, _ = edited(COTTAGE, edit="reshape", place="galley", outline=[[0.2, 0], [7, 0], [7, 3], [0.2, 3]])
    home = Oracle().check(text)
    assert home.nodes["porch"].outline == ((0, 0), (0.2, 0), (0.2, 3), (2.5, 3), (2.5, 7), (0, 7))
    assert home.doors["porch"] == {"galley": (0.2, 1), "snug": (2.5, 5)}
    assert "- [0.2, 0]  # corner: by the step\n" in text
    assert edited(text, edit="reshape", place="galley", outline=[[2.5, 0], [7, 0], [7, 3], [2.5, 3]])[0] == COTTAGE

    text, _ = edited(COTTAGE, edit="reshape", place="porch", outline=[[0, 0], [6.2, 0], [6.2, 7], [0, 7]])
    home = Oracle().check(text)
    assert (
        "- [6.2, 0]  # corner: by the step\n    # corner: damp\n    - [7, 0]\n    - [7, 3]  # corner: by the flue"
        in text
    )
    assert floors_of(home)["snug"].equals(shapely.box(6.2, 3, 7, 7)) and home.children("galley") == ["galley/freezer"]
    assert home.nodes["porch/sofa"].position == (4.5, 6)


@pytest.mark.parametrize("x", [2.5, 4])
def test_moving_a_wall_mends_an_overlap(x):
    text = COTTAGE.replace("[2.5, 0], [2.5, 7]", "[2.7, 0], [2.7, 7]")
    home = home_after(text, edit="reshape", place="porch", outline=[[0, 0], [x, 0], [x, 7], [0, 7]])
    assert floors_of(home)["snug"].equals(shapely.box(x, 3, 7, 7))


def test_a_door_stays_in_what_is_left_of_its_wall():
    home = home_after(COTTAGE, edit="reshape", place="snug", outline=[[2.5, 3], [5, 3], [5, 7], [2.5, 7]])
    x, y = home.doors["galley"]["snug"]
    assert 4 < x < 4.7 and y == 3


@pytest.mark.parametrize("metres", [0.8, -0.8])
def test_a_wall_of_a_map_keeps_its_thickness(tmp_path, metres):
    settings, image = save_map(tmp_path)
    home = import_map(loads_map(settings.read_text(), image.read_bytes()), "flat").home
    before = floors_of(home)
    west, east = (next(room for room in before if shapely.contains_xy(before[room], x, 2)) for x in (2, 7))
    outline = [(x + metres * (x > 4), y) for x, y in home.nodes[west].outline]
    after = floors_of(home_after(sgs.scene.dumps(home), edit="reshape", place=west, outline=outline))
    assert after[east].bounds == pytest.approx((before[east].bounds[0] + metres, *before[east].bounds[1:]), abs=0.002)
    assert after[east].area == pytest.approx(after[east].envelope.area, abs=0.05)


@pytest.mark.parametrize(
    ("place", "name", "kind"),
    [
        ("freezer", "cold box", "freezer"),
        ("sofa", "the dog's bed", "sofa"),
        ("snug", "room over the garage", "snug"),
        ("sofa", "big sofa", "big sofa"),
        ("sofa", "armchair 2", "armchair"),
        ("galley", "Living Room", "Living Room"),
    ],
)
def test_only_the_name_of_a_type_changes_a_type(place, name, kind):
    text, path = edited(COTTAGE, edit="rename", place=place, name=name)
    assert sgs.loads(text).nodes[path].type == kind


def test_overlaps_and_impossible_sizes_get_notes():
    def notes(old, new):
        return verdict(sgs.loads(COTTAGE.replace(old, new)))["notes"]

    wall = "[2.5, 0], [2.5, 7]"
    assert not notes(wall, "[2.52, 0], [2.52, 7]")
    first, second = notes(wall, "[3, 0], [3, 7]")
    assert "'porch' and 'galley' overlap by 1.50 " in first and "'porch' and 'snug' overlap by 2.00 " in second
    cellar = "rooms:\n  cellar: {floor: %d, doors: [snug], outline: [[3, 4], [4, 4], [4, 5], [3, 5]]}\n"
    assert "'cellar' and 'snug' overlap by 1.00 " in notes("rooms:\n", cellar % 0)[0]
    assert not notes("rooms:\n", cellar % -1)
    assert not notes("[0.7, 0.7, 1.6]", "[4.5, 0.7, 2.6]")
    for size, words in [
        ("[70, 0.7, 1.6]", "too large"),
        ("[0.7, 6, 1.6]", "too large"),
        ("[0.7, 0.7, 16]", "too large"),
        ("[0.7, 0, 1.6]", "side of 0"),
    ]:
        [note] = notes("[0.7, 0.7, 1.6]", size)
        assert "'galley/freezer'" in note and words in note


@pytest.mark.parametrize("seed", range(12))
def test_any_edits_of_the_plan_leave_each_comment_with_its_thing(seed):
    rng = random.Random(seed)
    oracle = Oracle()
    text = COTTAGE
    for letter in "abcdefgh":
        home = oracle.check(text)
        room, other = rng.choices(home.rooms, k=2)
        place = rng.choice(list(home.nodes))
        x, y = floors_of(home)[room].point_on_surface().coords[0]
        outline = home.nodes[room].outline
        _, level = rng.choice(outline)
        shift = rng.uniform(-1, 1)
        change = rng.choice(
            [
                {"edit": "reshape", "place": room, "outline": [(u, v + shift * (v == level)) for u, v in outline]},
                {"edit": "arrange", "place": "/".join(place.split("/")[:2]), "position": (x, y)},
                {"edit": "split", "place": room, "line": [(x, y), (x + shift, y + 1)]},
                {"edit": "merge", "place": room, "other": other},
                {"edit": "rename", "place": place, "name": f"x{letter}"},
                {"edit": "add", "place": place, "names": ["drawer"]},
                {"edit": "remove", "place": place},
            ]
        )
        try:
            text, _ = edited(text, **change)
        except sgs.Error as error:
            assert "cannot change" not in str(error)
            continue
        if change["edit"] == "rename":
            oracle.follow(home.nodes[place].name, change["name"])
        if change["edit"] == "merge":
            oracle.follow(other, room)
    oracle.check(text)


def test_new_furniture_stands_clear_with_its_back_to_a_wall():
    home = home_after(edit="add", place="den", names=["wardrobe", "wardrobe", "desk", "coffee table"])
    paths = home.children("den")[2:]
    boxes = [shapely.Polygon(footprint(home, path)) for path in paths]
    assert paths[:2] == ["den/wardrobe", "den/wardrobe_2"] and home.nodes["den/wardrobe"].closed
    assert shapely.union_all(boxes).area == pytest.approx(sum(box.area for box in boxes), abs=0.02)
    room = shapely.box(8, 0, 11, 4)
    assert all(room.buffer(0.02).contains(box) for box in boxes)
    for path in paths[:3]:
        assert all(room.exterior.distance(shapely.Point(corner)) < 0.02 for corner in footprint(home, path)[2:])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"edit": "merge", "place": "hall", "other": "den"}, "side by side"),
        ({"edit": "split", "place": "hall", "line": [[5, 1], [6, 1]]}, "across the room"),
        ({"edit": "split", "place": "hall", "line": [[0, 0.05], [2, 0.05]]}, "too little"),
        ({"edit": "draw", "outline": [[3, 1], [4, 1], [4, 2]]}, "too little"),
        ({"edit": "reshape", "place": "hall", "outline": [[0, 0], [2, 4], [2, 0], [0, 4]]}, "cannot cross"),
        ({"edit": "reshape", "place": "hall", "outline": [[0, 0], [8, 0], [8, 4], [0, 4]]}, "too little of 'küche'"),
        ({"edit": "reshape", "place": "hall", "outline": [[0, 1], [9, 1], [9, 2], [0, 2], [-1, 1.5]]}, "in two"),
        ({"edit": "draw", "outline": [[-2, -2], [13, -2], [13, 6], [-2, 6]]}, "all the way round"),
        ({"edit": "rename", "place": "hall", "name": "a/b"}, "slash"),
        ({"edit": "remove", "place": "attic"}, "no place"),
    ],
)
def test_an_impossible_edit_is_explained(change, message):
    with pytest.raises(sgs.Error, match=message):
        edited(FLAT, **change)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.data(), st.sampled_from(["typed", "windows", "written", "json"]))
def test_any_edits_say_what_they_should_and_keep_the_comments_of_all_that_is_left(data, form):
    expected = sgs.loads(FLAT)
    forms = {
        "typed": FLAT,
        "windows": "\ufeff" + FLAT.replace("\n", "\r\n"),
        "written": sgs.scene.dumps(expected),
        "json": json.dumps(sgs.scene.to_dict(expected), indent=1),
    }
    text = forms[form]
    comments = COMMENTS if form in ("typed", "windows") else {}
    for _ in range(3):
        place = data.draw(st.sampled_from(list(expected.nodes)))
        kind = data.draw(st.sampled_from(["add", "remove", "describe"] if "/" in place else ["remove", "describe"]))
        if kind == "add":
            name, relation = data.draw(NAMES), data.draw(st.sampled_from(["in", "on"]))
            text, _ = edited(text, edit="add", place=place, names=[name], relation=relation)
            expected.add(name, place, relation)
        elif kind == "describe":
            text, _ = edited(text, edit="describe", place=place, closed=not expected.nodes[place].closed)
            expected.update(place, closed=not expected.nodes[place].closed)
        elif expected.rooms != [place]:
            text, _ = edited(text, edit="remove", place=place)
            expected.remove(place)
        home = sgs.loads(text)
        assert dict(home.nodes) == dict(expected.nodes) and home.start == expected.start
        assert all(home.doors.get(room, {}) == expected.doors.get(room, {}) for room in home.rooms)
        comments = {places: own for places, own in comments.items() if set(places.split()) <= home.nodes.keys()}
        assert sorted(map(int, re.findall(r"# c(\d+)", text))) == sorted(chain(*comments.values()))


VALUES = st.recursive(
    NAMES | st.none(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(NAMES, inner, max_size=3),
    max_leaves=8,
)


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.lists(st.dictionaries(NAMES, VALUES, min_size=1, max_size=3), min_size=2, max_size=3))
def test_text_can_be_made_to_say_any_data(versions):
    text = "mug:  # kept\n  - cup # too\n"
    for data in versions:
        source = Source(text)
        first, *others = data
        data = {respelled(next(iter(source.data)), first): data[first]} | {key: data[key] for key in others}
        text = rewritten(source, data)
        assert parse(text, "") == (data, []) and "# kept" in text.partition("\n")[0] and "# too" not in text


def test_a_map_with_another_maps_image_gets_a_warning(tmp_path):
    def notes(*paths):
        files = [File(name=path.name, gzip=base64.b64encode(gzip.compress(path.read_bytes()))) for path in paths]
        return " ".join(opened(Files(files=files))["notes"])

    settings, image = save_map(tmp_path, "upstairs")
    assert "upstairs.pgm, but cellar.pgm was opened" in notes(settings, save_map(tmp_path, "cellar")[1])
    assert "was opened" not in notes(settings, image)
