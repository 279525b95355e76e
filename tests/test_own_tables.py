"""Tables with categories and labels of their own, and RoboCup@Home's files."""

import pandas as pd
import pytest

import scenegraph_search as sgs
from scenegraph_search.knowledge import Row, Table
from scenegraph_search.knowledge.robocup import read_robocup
from scenegraph_search.knowledge.sheets import read_sheet
from scenegraph_search.language import Match, identify

LOCATIONS = """\
## Locations
| Number | Name  | Object Category
| --- | --- | --- |
| 1 | entrance |
| 2 | desk (p)| fruits, foods |
| 3 | - |
| 4 | side tables (p) | tableware |
| 5 | shelf (p) | cleaning supplies |
| 6 | bed (p) | gadgets |
"""
OBJECTS = """\
# Class fruits (fruit)

| Objectname | Image |
:---:|:---:
|  | ![](known_objects/fruits/.DS_Store) |
| lime | ![](known_objects/fruits/lime.jpg) |

# Class food!food (food!food)
| Objectname | Image |
:---:|:---:
| mustrad | ![](a.jpg) |
| oats_1 | ![](b.jpg) |
| oats_2 | ![](c.jpg) |

# Class dishes (dish)
| spoon | ![](d.jpg) |

# Class cleaning_supplies (cleaning_supply)
| toothpaste | ![](e.jpg) |

# Class fabrics (fabric)
| red_shirt | ![](f.jpg) |
"""


@pytest.fixture
def arena(tmp_path):
    for name, text in {"a/maps/location_names.md": LOCATIONS, "a/b/objects.md": OBJECTS}.items():
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_text(text)
    return tmp_path


def places(table, name):
    return {row.place for row in table.about(name)}


def test_the_organisers_files_become_a_table(arena):
    table, notes = read_robocup(arena)
    table.save(arena / "out.csv")
    for each in table, read_sheet(arena / "out.csv"):
        assert places(each, "lime") == places(each, "mustrad") == places(each, "oats 2") == {"desk"}
        assert places(each, "spoons") == places(each, "a dish") == {"side tables"}
        assert places(each, "toothpaste") == {"shelf"}
        assert not each.about("red shirt")
    assert len(notes) == 2
    assert "'gadgets'" in notes[0] and "'fabrics'" in notes[1]


def test_an_arena_needs_one_of_each_file(arena):
    (arena / "objects.md").write_text(OBJECTS)
    with pytest.raises(sgs.Error, match=r"several objects\.md"):
        read_robocup(arena)
    with pytest.raises(sgs.Error, match=r"no location_names\.md"):
        read_robocup(arena / "a" / "b")


def test_declared_labels_and_categories_decide_identity(arena):
    knowledge = sgs.Knowledge(arena)
    assert identify("a cleaning supply", "toothpaste", knowledge=knowledge) is Match.YES
    assert identify("a cleaning supply", "toothpaste") is Match.NO
    assert identify("food", "lime", knowledge=knowledge) is Match.NO
    assert identify("oats_1", "oats_2", knowledge=knowledge) is Match.NO
    assert knowledge.understand("mustrad").how == "unknown"


def test_two_synonyms_in_a_table_are_two_labels():
    table = Table([Row("crisps", "on", "desk", 0.9), Row("chips", "on", "bed", 0.9)])
    assert (places(table, "crisp"), places(table, "Chips")) == ({"desk"}, {"bed"})
    assert places(table, "potato chips") == {"desk", "bed"}
    assert identify("crisps", "chips", knowledge=sgs.Knowledge(table)) is Match.NO


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("k.csv", "object,category,place\nglorp,widgets,desk\n"),
        ("k.csv", "object,category,place\nglorp,widgets,\n,widget,desk\n"),
        ("k.csv", "object,relation,place,probability,category\nwidgets,,desk,95%,\nglorp,,,,widgets\n"),
        ("k.csv", "object,category,desk\nglorp,widgets,0.95\n"),
        ("k.yaml", "glorp: {category: widgets}\nwidgets: desk\n"),
        ("k.yaml", "- {object: glorp, category: widgets, place: desk}\n"),
    ],
)
def test_every_layout_declares_a_category(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    table = read_sheet(tmp_path / name)
    for each in table, Table.from_frame(table.frame()):
        assert each.categories_of("glorp") == ["widgets"] or each.categories_of("glorp") == ["widget"]
        for thing in "glorps", "a widget":
            assert places(each, thing) == {"desk"}
            assert sum(row.probability for row in each.about(thing)) == pytest.approx(0.95)


def test_places_without_a_probability_share_the_rest():
    rows = [("pen", "shelf", 0.55), ("pen", "table", None), ("pen", "rug", None), ("pen", "office", None)]
    table = Table.from_frame(pd.DataFrame(rows, columns=["Object", "Place", "Probability"]))
    assert {row.place: row.probability for row in table.rows} == {
        "shelf": 0.55,
        "table": 0.2,
        "rug": 0.2,
        "office": 0.95,
    }
