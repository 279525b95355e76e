"""A user's tables and priors: each probability counts as it is stated, or the answer says why not."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import scenegraph_search as sgs
from scenegraph_search.knowledge.sheets import read_sheet
from scenegraph_search.reasoning.revision import Claim, revise

HOME = sgs.loads("""
rooms:
  utility: [blue storage, washing machine, bathroom stand, kitchen island]
  lounge: [sofa, zone b, tall pantry, left office, floor lamp, desk]
  snug: [armchair, thing 7]
""")
CRATE = sgs.Target("crate", size=(2, 2, 2))


def chance(answer, place):
    """Of a place with all that it holds, if the thing is in the home."""
    within = [each.probability for each in answer.places if f"{each.place}/".startswith(f"{place}/")]
    return sum(within) / (1 - answer.absent)


@pytest.mark.parametrize("relation", ["in", "on"])
@pytest.mark.parametrize("path", [path for path in HOME.nodes if "lamp" not in path])
def test_a_row_counts_whatever_its_place_is_called(path, relation):
    for place in path, HOME.nodes[path].name:
        answer = sgs.where(HOME, "coin", knowledge=sgs.Table([("coin", relation, place, 0.9)]))
        assert 0.9 <= chance(answer, path) < 0.97


def test_an_arenas_location_counts_though_its_name_is_like_a_rooms(tmp_path):
    (tmp_path / "location_names.md").write_text("| Number | Name | Object Category\n| 1 | blue storage (p) | toys |\n")
    (tmp_path / "objects.md").write_text("# Class toys (toy)\n| dice | a |\n")
    assert chance(sgs.where(HOME, "dice", knowledge=tmp_path), "utility/blue storage") > 0.9


def test_rows_that_another_table_replaces_are_reported():
    old, new, mixed = (sgs.Table([("coin", "on", "sofa", 0.9)], name) for name in ("old", "new", "mixed"))
    understood = sgs.where(HOME, "coin", knowledge=sgs.Knowledge(old, new, blend=[mixed])).understood
    for name in "old", "mixed":
        assert f"The rows of {name} for 'coin' are not used, as new replaces them." in understood
    assert "not used" not in sgs.where(HOME, "coin", knowledge=sgs.Knowledge(blend=[old, new])).understood


def test_a_matrix_drops_no_row_or_column_that_says_where_things_are(tmp_path):
    (tmp_path / "k.csv").write_text("object,desk,sofa\nnotes,0.8,0.1\ntotal,0.8,0.1\ncomment,oak,soft\n")
    assert {row.object for row in read_sheet(tmp_path / "k.csv").rows} == {"notes"}
    (tmp_path / "k.csv").write_text("object,desk,zone b\npen,0.8,\ncoin,,x\n")
    with pytest.raises(sgs.Error, match=r"k\.csv:3: 'x' is not a number"):
        read_sheet(tmp_path / "k.csv")


def rows(thing, *places):
    return sgs.Table([(thing, *place) for place in places], "mine")


@given(st.integers(0, 2**32))
def test_a_revision_follows_jeffreys_rule(seed):
    rng = np.random.default_rng(seed)
    prior = rng.uniform(0.1, 1, (8, 2))
    cell = rng.permutation(np.arange(16) % 4).reshape(8, 2)
    stated = 0.02 + 0.92 * rng.dirichlet(np.ones(4))
    revised = revise(prior, [Claim((cell == k).astype(float), stated[k]) for k in range(3)])
    for slot in np.ndindex(8, 2):
        within_its_cell = prior[slot] / prior[cell == cell[slot]].sum()
        assert revised[slot] == pytest.approx(stated[cell[slot]] * within_its_cell, abs=2e-4)


@pytest.mark.parametrize(
    ("words", "path"),
    [
        ("couch", "lounge/sofa"),
        ("the washer", "utility/washing machine"),
        ("the desk in the living room", "lounge/desk"),
        ("LOUNGE/Zone_B", "lounge/zone b"),
        ("lounge desk", "lounge/desk"),
    ],
)
def test_a_row_and_a_priors_key_mean_the_same(words, path):
    by_row = sgs.where(HOME, "coin", knowledge=rows("coin", ("on", words, 0.7), ("in", "snug/armchair", 0.29)))
    by_key = sgs.where(HOME, "coin", prior={words: 0.7, "snug/armchair": 0.29})
    assert [chance(by_row, path), chance(by_key, path)] == pytest.approx([0.7, 0.7], abs=0.01)


@pytest.mark.parametrize("weights", ["default", "paper", "greedy"])
@pytest.mark.parametrize("blend", [False, True])
@pytest.mark.parametrize("place", ["blue storage", "zone b", "couch", "snug", "snug/floor", "floor lamp", "left desk"])
def test_a_rows_probability_counts_on_every_route(place, blend, weights):
    def answer(probability):
        table = rows("coin", ("on", place, probability))
        return sgs.where(HOME, "coin", knowledge=sgs.Knowledge(blend=table) if blend else table, weights=weights)

    assert (answer(0.9).chances > 3 * answer(0).chances).any()


@pytest.mark.parametrize("weights", ["default", "paper"])
@pytest.mark.parametrize("place", ["attic", "zorp", "attic desk", "snug/sofa", "near the sofa", "desk 4", "?"])
def test_a_row_for_no_place_is_reported_and_changes_nothing(place, weights):
    answer = sgs.where(HOME, "coin", knowledge=rows("coin", ("in", place, 0.9)), weights=weights)
    assert f"No place of this home fits {place!r}, in mine." in answer.understood
    np.testing.assert_allclose(answer.chances, sgs.where(HOME, "coin", weights=weights).chances)


@pytest.mark.parametrize(
    ("target", "options", "note"),
    [
        ("pen or coin", {"knowledge": rows("coin", ("in", "attic", 0.9))}, "fits 'attic'"),
        ("coin", {"knowledge": rows("coin", ("on", "left desk", 0.9))}, "'left desk' is read as 'desk'"),
        (CRATE, {"knowledge": rows("crate", ("in", "washer", 0.9))}, "would not fit 'in washer'"),
        (CRATE, {"prior": {"in the washer": 0.9}}, "where it would not fit"),
        ("coin", {"knowledge": rows("coin", ("on", "sofa", 0.9)), "prior": {"desk": 1}}, "goes before the table"),
        ("coin", {"knowledge": rows("coin", ("on", "sofa", 0.9)), "weights": sgs.Weights(knowledge=0)}, "weight of 0"),
    ],
)
def test_what_is_not_taken_as_stated_is_reported(target, options, note):
    assert note in sgs.where(HOME, target, **options).understood


def test_a_row_of_zero_keeps_a_place_only_just_possible():
    assert 0 < chance(sgs.where(HOME, "coin", knowledge=rows("coin", ("on", "lounge", 0))), "lounge") < 0.001


def test_equal_pieces_share_a_row_whatever_their_rooms_and_contents():
    home = sgs.loads("rooms: {kitchen: [{cupboard: {in: [bowl, pot]}}, stove], garage: [cupboard, cupboard_2]}")
    answer = sgs.where(home, "mug", knowledge=rows("mug", ("in", "cupboard", 0.99)))
    inside = [each.probability for each in answer.places[:3]]
    assert inside == pytest.approx([0.33 * (1 - answer.absent)] * 3, abs=0.005)


def test_a_type_covers_its_subtypes_unless_a_place_has_just_that_name():
    table = rows("coin", ("in", "bedroom", 0.99))
    for other, expected in ("kids room", 0.5), ("bedroom", 0):
        answer = sgs.where(sgs.loads(f"rooms: {{{other}: , guest room: , hall: }}"), "coin", knowledge=table)
        assert chance(answer, "guest room") == pytest.approx(expected, abs=0.01)


def test_a_row_for_furniture_counts_for_the_room_that_may_have_it():
    bare = sgs.loads("rooms: {kitchen: , hall: , bedroom: }")
    assert chance(sgs.where(bare, "sock", knowledge=rows("sock", ("in", "fridge", 0.9))), "kitchen") > 0.85
    outlines = {name: [[x, 0], [x + 4, 0], [x + 4, 4], [x, 4]] for x, name in [(0, "bedroom"), (4, "kitchen")]}
    unexplored = sgs.from_dict({"rooms": {name: {"outline": outline} for name, outline in outlines.items()}})
    assert chance(sgs.where(unexplored, "sock", knowledge=rows("sock", ("in", "fridge", 0.9))), "kitchen") > 0.85
