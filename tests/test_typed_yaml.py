"""Slips in typed YAML are named at their line, and what programs write is read."""

import json
import re
import unicodedata

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

import scenegraph_search as sgs
from scenegraph_search.errors import FileError
from scenegraph_search.knowledge.sheets import read_sheet
from scenegraph_search.scene import dumps
from scenegraph_search.scene.occupancy import read_map
from scenegraph_search.scene.schema import clean_name, fold
from scenegraph_search.tables import read_rows

HOME = """\
name: "cottage"
rooms:
  porch:
    doors: {scullery: [2, 1]}  # the back door
    floor: 0  # ground
  scullery:
    outline: [[2, 0], [5, 0], [5, 3], [2, 3]]
    in:
      dresser: {closed: true, in: ["jug", "pie dish"], size: [1, 0.5, 2]}
      bench:
        on:
          - "basket"
          - trug
        closed: false
start: "porch"
"""


def problems(text):
    with pytest.raises(FileError) as caught:
        sgs.loads(text)
    return caught.value.problems


def without_each(pattern):
    """The home with one match cut out, and that match's line, for each match."""
    return [
        (HOME[: m.start()] + HOME[m.end() :], HOME.count("\n", 0, m.start()) + 1) for m in re.finditer(pattern, HOME)
    ]


@pytest.mark.parametrize(
    ("pattern", "words"),
    [
        (r"\]", "'[' on this line is never closed"),
        (r"\}", "'{' on this line is never closed"),
        (r'(?<=\w)"', "quote opens on this line"),
        (r":", ":"),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_any_missing_sign_is_named_at_its_line(pattern, words, encoding):
    for text, line in without_each(pattern):
        first = problems(text.replace("\n", "\r\n").encode(encoding))[0]
        assert first.line == line and words in first.message and "Not valid YAML" not in first.message, text


def test_an_open_bracket_in_json_is_found_by_its_indentation():
    text = '{\n "rooms": {\n  "den": {\n   "in": ["sofa"]\n  ,\n  "hall": {}\n }\n}'
    assert problems(text)[0][1:] == (3, "The '{' on this line is never closed. Add its '}'.")


@pytest.mark.parametrize(
    ("body", "line", "words"),
    [
        ("in:\n   bed\n   desk\n   lamp", 4, "run together as 'bed desk lamp'"),
        ("in: bed\n   desk", 3, "run together"),
        ("in:\n   - bed\n     - desk", 4, "run together"),
        ("in:\n   -bed\n   -desk", 4, "run together"),
        ("in: [bed\n   desk]", 3, "commas"),
        ("in: |\n   bed\n   desk", 3, "one name or several"),
        ("in: bed]", 3, "one name or several"),
        ("in: [bed]]", 3, "closes nothing"),
        ("in: ['dad's bed']", 3, "apostrophe"),
        ("// the beds\n  in: [bed]", 3, "comment"),
        ("in: [@bed]", 3, "in quotes"),
        ("in: - bed", 3, "line of its own"),
        ("in: {bed:{closed: true}}", 3, "A space"),
        ("in:\n   - box\n      closed: true", 4, "':' is missing"),
        ("type: den\n    in: [bed]", 4, "indented under line 3"),
        ("id: shelf: 3", 3, "second ':'"),
        ('id: "C:\\Users"', 3, "backslash"),
        ("in:\n   bed:\n   \N{NO-BREAK SPACE}lamp:", 5, "no-break"),
    ],
)
def test_other_slips(body, line, words):
    (problem,) = problems(f"rooms:\n den:\n  {body}\n")
    assert problem.line == line and words in problem.message


@pytest.mark.parametrize("title", [">\n  The old\n  mill", '"The old\n  mill"', "The old\n  mill"])
def test_a_title_may_run_over_lines(title):
    assert sgs.loads(f"name: {title}\nrooms: [loft]").name == "The old mill"


@given(st.lists(st.from_regex(r"[a-z]{4,9}( [a-z]{2,9}){1,15}", fullmatch=True), min_size=1, max_size=12, unique=True))
def test_names_that_a_program_wrapped_are_read_whole(names):
    document = {"rooms": {"den": {"id": " ".join(names), "in": names}}}
    home = sgs.from_dict(document)
    for text in dumps(home), yaml.safe_dump(document), yaml.safe_dump(document, default_flow_style=True):
        assert sgs.loads(text).nodes == home.nodes


@pytest.mark.parametrize(
    ("read", "text"),
    [
        (sgs.Robot.load, "speed: 1\ncamera: {fov: 1\nreach: 2\n"),
        (read_map, "image: a.pgm\norigin: [0, 0, 0\nnegate: 0\n"),
        (read_sheet, "key: {hall: 1}\nmug: {kitchen: 0.8\npen: {desk: 1}\n"),
    ],
)
def test_every_kind_of_file_is_served(tmp_path, read, text):
    (tmp_path / "file.yaml").write_text(text)
    with pytest.raises(FileError, match=r"file\.yaml:2: .* never closed"):
        read(tmp_path / "file.yaml")


def decomposed(text):
    return unicodedata.normalize("NFD", text)


def test_an_accent_is_one_letter_however_it_is_typed(tmp_path):
    text = "start: café\nrooms:\n hall: {doors: [café], in: {sac: {elsewhere: {café/étagère: 0.2}}}}\n café: [étagère]"
    clean = sgs.loads(text)
    for mixed in decomposed(text), text.replace("é", decomposed("é"), 3):
        home = sgs.loads(mixed)
        assert (home.nodes, home.doors, home.start) == (clean.nodes, clean.doors, "café")
    assert clean.resolve(decomposed("Étagère")) == "café/étagère"
    (tmp_path / "t.csv").write_text(decomposed("name\ncafé\n"), encoding="utf-8")
    assert list(read_rows(tmp_path / "t.csv", ["name"])) == [(2, {"name": "café"})]


def test_two_spellings_of_a_name_are_a_repeat():
    assert "given twice, on lines 2 and 3" in problems(f"rooms:\n café:\n {decomposed('café')}:")[0].message
    assert list(sgs.loads(f"rooms: {{k: [thé, {decomposed('thé')}]}}").nodes) == ["k", "k/thé", "k/thé_2"]


def test_ids_and_file_names_keep_their_spelling(tmp_path):
    home = sgs.loads(decomposed("map: plän.yaml\nrooms: {k: {id: é}}"), folder=tmp_path)
    assert (home.map.name, home.nodes["k"].id) == (decomposed("plän.yaml"), decomposed("é"))


@given(st.text(st.characters(max_codepoint=0x2FFF)))
def test_equivalent_texts_are_one_name(text):
    assert clean_name(decomposed(text)) == clean_name(text) and fold(decomposed(text)) == fold(text)


@pytest.mark.parametrize(
    ("text", "tool"),
    [
        ("rooms:\n- name: den\n  footprint: {type: polygon, coords: [[0, 0], [1, 0], [1, 1]]}", "pyrobosim"),
        (json.dumps([{"objectId": "Mug|1", "objectType": "Mug"}]), "AI2-THOR"),
        ("\n".join([json.dumps({"rooms": [{"floorPolygon": []}]})] * 2), "ProcTHOR"),
        (json.dumps({"flat": {"nodes": [{"id": 1, "class_name": "sofa"}]}}), "VirtualHome"),
        (json.dumps({"nodes": [{"id": 1, "layer": 2}]}), "Spark-DSG"),
        ("image: a.pgm\nresolution: 0.05\norigin: [0, 0, 0]", "ROS map"),
    ],
)
def test_another_tools_file_points_to_import(text, tool):
    (problem,) = problems(text)
    assert tool in problem.message and "scenegraph-search import" in problem.message


def test_a_home_is_not_taken_for_another_tools_file():
    assert "Unknown key 'footprint'" in problems("rooms: {den: {footprint: [3, 4]}}")[0].message
    assert len(sgs.loads("rooms: {lab: {in: {nodes: , layer: }}}").nodes) == 3
