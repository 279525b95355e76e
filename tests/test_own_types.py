"""Users extend the vocabulary, and change their knowledge after use."""

import pickle

import pytest

import scenegraph_search as sgs
from scenegraph_search.knowledge import Row, add_type, add_types, understand, vocabulary
from scenegraph_search.lexicon.vocabulary import set_vocabulary
from scenegraph_search.lexicon.words import room_type


@pytest.fixture(autouse=True)
def shipped_vocabulary():
    before = vocabulary()
    yield
    set_vocabulary(before)


def test_a_type_inherits_from_its_parent():
    before = vocabulary()
    assert understand("quaich").how == "unknown"
    add_type("Quaich", "mugs", aliases=["loving cup"], size=[0.2, 0.1, 0.05])
    add_type("kist", "chest")
    add_type("bothy", "shed")
    assert vocabulary() is not before
    assert before.kind("quaich") is None
    assert understand("my loving cups").type == "quaich"
    assert vocabulary().kind("quaich").size == pytest.approx((0.2, 0.1, 0.05))
    assert vocabulary().kind("kist")[2:] == vocabulary().kind("chest")[2:]
    assert room_type("old bothy") == "bothy"
    home = sgs.load("studio")
    assert "kitchen" in sgs.where(home, "quaich").places[0].place


def test_an_alias_moves_to_the_users_type():
    add_type("armchair", aliases="settee")
    assert understand("settee").type == "armchair"
    assert understand("couch").type == "sofa"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"name": "quaich", "parent": "muug"}, "Did you mean 'mug'"),
        ({"name": "quaich"}, "needs a parent"),
        ({"name": "quaich", "kind": "object"}, "a parent or a size"),
        ({"name": "food", "parent": "apple"}, "cannot be the parent"),
        ({"name": "sofa", "parent": "mug"}, "already a type of furniture"),
        ({"name": "quaich", "parent": "mug", "aliases": ["bowl"]}, "a type of its own"),
        ({"name": "quaich", "parent": "mug", "size": [1, -1, 1]}, "size"),
    ],
)
def test_a_refused_type_changes_nothing(arguments, message):
    before = vocabulary()
    with pytest.raises(sgs.Error, match=message):
        add_type(**arguments)
    assert vocabulary() is before


def test_types_from_a_file(tmp_path):
    path = tmp_path / "types.csv"
    path.write_text("type,parent,aliases,size,kind\nlabware,,,5x5x12,object\nburette,labware,buret;titrator,,\n")
    add_types(path)
    assert vocabulary().lineage(understand("titrator").type) == ["burette", "labware"]
    assert vocabulary().kind("burette").size == pytest.approx((0.05, 0.05, 0.12))
    path.write_text("type,parent,size\nretort,labware,\nalembic,labware,big\n")
    with pytest.raises(sgs.Error, match=r"types\.csv:3: A size"):
        add_types(path)
    assert vocabulary().kind("retort") is None


def test_a_snapshot_stands_alone():
    table = sgs.Table([Row("mug", "on", "bed", 0.9)])
    knowledge = sgs.Knowledge(table)
    first = knowledge.snapshot()
    assert knowledge.snapshot() is first
    assert {first: 1}[sgs.Knowledge(table).snapshot()]
    assert pickle.loads(pickle.dumps(first)) == first
    table.rows[0] = Row("mug", "on", "desk", 0.9)
    assert knowledge.snapshot() != first
    assert [record["place"] for record in first.records("mug")] == ["bed"]
    assert [record["place"] for record in knowledge.records("mug")] == ["desk"]
    with pytest.raises(sgs.Error):
        first.sources = ()
