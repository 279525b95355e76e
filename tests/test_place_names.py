"""Places are named in one way, wherever a user names them."""

import pytest

import scenegraph_search as sgs
from scenegraph_search.language import find_places, resolve_place
from scenegraph_search.scene import PlaceError

HOME = sgs.loads("""
rooms:
  kitchen: [refrigerator, table, stool, stool_2, cupboard]
  lounge: [settee, coffee table, cupboard, "#3", in tray, on air sign]
""")
NAMES = [
    ("the fridge", "kitchen/refrigerator"),
    ("couch", "lounge/settee"),
    ("Kitchen/Stool 2", "kitchen/stool_2"),
    ("the cupboard in the living room", "lounge/cupboard"),
    ("#3", "lounge/#3"),
    ("in tray", "lounge/in tray"),
]


@pytest.mark.parametrize(("words", "path"), NAMES)
def test_every_option_takes_the_same_words(words, path, tmp_path):
    assert resolve_place(HOME, words) == path
    assert find_places(HOME, words).paths == (path,)
    assert sgs.Memory(tmp_path / "m.db").remember(HOME, "coin", words).place == path
    assert sgs.Search(HOME, "coin", start=words).next_action() == sgs.Search(HOME, "coin", start=path).next_action()
    for option in (
        lambda place: {"searched": [place]},
        lambda place: {"found": {"wallet": place}},
        lambda place: {"prior": {place: 0.8}},
        lambda place: {"knowledge": sgs.Table([("coin", "on", place, 0.8)])},
    ):
        by_words, by_path = (sgs.where(HOME, "coin", **option(place)) for place in (words, path))
        assert by_words.chances == pytest.approx(by_path.chances)


def test_every_path_names_itself():
    assert [resolve_place(HOME, path) for path in HOME.nodes] == list(HOME.nodes)


def test_a_name_goes_before_a_type_except_in_a_hint():
    assert resolve_place(HOME, "the table") == resolve_place(HOME, "table") == "kitchen/table"
    assert set(find_places(HOME, "the table").paths) == {"kitchen/table", "lounge/coffee table"}


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("the cupboard", "could be kitchen/cupboard, lounge/cupboard"),
        ("cupboard", "could be kitchen/cupboard, lounge/cupboard"),
        ("the stool", "could be kitchen/stool, kitchen/stool_2"),
        ("tables", "could be kitchen/table, lounge/coffee table"),
        ("refrigertor", "Did you mean 'refrigerator'"),
        ("the red couch", "There is no place"),
        ("the fridge in the lounge", "There is no place"),
        ("near the fridge", "There is no place"),
        ("", "There is no place"),
    ],
)
def test_words_that_name_no_one_place_are_refused(words, message):
    with pytest.raises(PlaceError, match=message):
        resolve_place(HOME, words)
