"""A user's tables and priors: each probability counts as it is stated, or the answer says why not."""

import pytest

import scenegraph_search as sgs
from scenegraph_search.knowledge.sheets import read_sheet

HOME = sgs.loads("""
rooms:
  utility: [blue storage, washing machine, bathroom stand, kitchen island]
  lounge: [sofa, zone b, tall pantry, left office, floor lamp, desk]
  snug: [armchair, thing 7]
""")


def chance(answer, place):
    """Of a place with all that it holds, if the thing is in the home."""
    within = [each.probability for each in answer.places if f"{each.place}/".startswith(f"{place}/")]
    return sum(within) / (1 - answer.absent)


@pytest.mark.parametrize("relation", ["in", "on"])
@pytest.mark.parametrize("path", [path for path in HOME.nodes if "lamp" not in path])
def test_a_row_counts_whatever_its_place_is_called(path, relation):
    for place in path, HOME.nodes[path].name:
        answer = sgs.where(HOME, "coin", knowledge=sgs.Table([("coin", relation, place, 0.9)]))
        assert chance(answer, path) == pytest.approx(0.9, abs=0.07)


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
