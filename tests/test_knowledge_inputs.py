import gzip
import json
import tracemalloc

import pytest
from click.testing import CliRunner

import scenegraph_search as sgs
from scenegraph_search.cli import main
from scenegraph_search.errors import Error, FileError
from scenegraph_search.knowledge import Table
from scenegraph_search.knowledge.conceptnet import read_conceptnet
from scenegraph_search.knowledge.learning import learn
from scenegraph_search.knowledge.sheets import read_sheet

MUG = {("mug", "in", "bathroom", 0.8), ("mug", "on", "table", 0.25), ("key", "in", "hallway/drawer", 1.0)}
HOME = "rooms: {{bathroom: {{in: {{cabinet: {{in: [{}]}}}}}}, kitchen: {{in: {{table: {{on: [{}]}}}}}}}}"


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(name, content):
        (path := tmp_path / name).parent.mkdir(exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    return write


def run(*arguments):
    return CliRunner().invoke(main, ["knowledge", *arguments])


def chances(table, thing):
    return {f"{row.relation} {row.place}": row.probability for row in table.about(thing)}


def edge(start, end, weight=1.0, text=None, relation="AtLocation"):
    details = json.dumps({"weight": weight} | ({"surfaceText": text} if text else {}))
    return f"/a/[/r/{relation}/,/c/{start}/,/c/{end}/]\t/r/{relation}\t/c/{start}\t/c/{end}\t{details}\n"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("k.csv", "object,relation,place,probability\nmug,in,bathroom,.8\nmug,On,table,.25\nkey,in,hallway/drawer,1"),
        ("k.csv", "Home\nPlace;Object;Probability\nbathroom;mug;0,8\non table;mug;25 %\nhallway/drawer;key;1\n;;\n"),
        (
            "k.csv",
            "Kitchen,,,\nItem,bathroom,table,in hallway/drawer,Total\nmug,80%,25%,-,105%\nkey,,,1,1\nTotal,1,1,1",
        ),
        ("k.csv", ",bathroom,on table,hallway/drawer\r\nmug,0.8,0.25,\r\nkey,,,1\r\n"),
        ("k.tsv", "\tobject \\ place\tbathroom\ttable\thallway/drawer\n0\tmug\t0,8\t0,25\n1\tkey\t\t\t1\n"),
        ("k.yaml", "mug: {bathroom: 0.8, on table: 25%}\nkey:\n  hallway/drawer: 1\n"),
        ("k.YML", "mug:\n  in: {bathroom: 8e-1}\n  on: {table: .25}\nkey: {In: {hallway/drawer: 1}}\n"),
        ("k.json", json.dumps([dict(zip(["Object", "relation", "place", "probability"], row)) for row in sorted(MUG)])),
    ],
)
def test_every_layout_gives_the_same_table(write, name, text):
    assert set(read_sheet(write(name, text)).rows) == MUG


def test_a_place_with_two_sides_divides_its_probability(write):
    found = chances(read_sheet(write("k.yaml", "sock: {dresser: 0.6}")), "sock")
    assert found["in dresser"] > found["on dresser"] > 0
    assert sum(found.values()) == pytest.approx(0.6)


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        (
            "k.csv",
            "object,kitchen,table\nmug,0.5,often\nkey,40,\n",
            "(?s):2: 'often' is not.*:3: A probability is from",
        ),
        ("k.csv", "object,kitchen,\nmug,0.5,0.2\n", ":2: The place should be"),
        ("k.csv", "object,relation,probability\nmug,in,1\n", "No header row names .*place"),
        ("k.csv", "place,mug,fork\nkitchen,1,1\n", "No header row"),
        ("k.csv", "object,kitchen\n", "no places"),
        ("k.xlsx", "PK", "Save the sheet as CSV"),
        ("k.yaml", "", "no places"),
        ("k.yaml", "mug: {desk: 1}\nmug: {bed: 1}\n", ":2: 'mug' is given twice"),
        ("k.yaml", "key: {desk: 1}\nmug: [[kitchen]]\n", ":2: Expected places"),
        ("k.yaml", "mug:\n  desk: [1]\n", ":2: A probability should be given"),
        ("k.yaml", "- {object: mug, plaec: desk}\n", ":1: The place should be"),
    ],
)
def test_a_faulty_sheet_is_refused_with_its_line(write, name, text, said):
    with pytest.raises(FileError, match=said):
        read_sheet(write(name, text))


DUMP = "".join(
    [
        edge("en/knife", "en/kitchen", 2),
        edge("en/knives/n", "en/kitchen/n/wn/artifact", 1),
        edge("en/knife", "en/cupboard", 2, "*Something you find inside [[a cupboard]] is [[a knife]]"),
        edge("en/knife", "en/table", 1, "You are likely to find [[a knife]] in [[a table]]"),
        edge("en/knife", "en/bed", 5, "*Something you find under [[a bed]] is [[a knife]]"),
        edge("en/knife", "en/river_bed", 5),
        edge("en/knife", "en/bathroom", -1),
        edge("en/knife", "en/garage", 5, relation="RelatedTo"),
        edge("fr/clé", "fr/cuisine"),
    ]
)


@pytest.mark.parametrize("name", ["assertions.csv", "assertions.csv.gz"])
def test_conceptnet_keeps_the_places_of_a_home(write, name):
    write(name, gzip.compress(DUMP.encode()) if name.endswith("gz") else DUMP)
    assert json.loads(run("import", name, "-o", "out.csv", "--json").stdout)["objects"] == 1
    assert chances(Table.read("out.csv"), "knife") == {"in kitchen": 3 / 4, "in cabinet": 2 / 4, "on table": 1 / 4}


def test_conceptnet_is_streamed_and_its_lines_are_counted(write):
    filler = edge("en/a", "en/b", relation="Synonym") * 400_000
    write("big.gz", gzip.compress((DUMP + filler + edge("en/a", "en/bed")[:-5]).encode(), 1))
    read_conceptnet(write("warm.csv", DUMP))
    tracemalloc.start()
    try:
        with pytest.raises(FileError, match=":400010: Not a ConceptNet assertion"):
            read_conceptnet("big.gz")
        assert tracemalloc.get_traced_memory()[1] < len(filler) / 3
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (gzip.compress(DUMP.encode())[:-20], "cut short"),
        (b"<html>Not found</html>", "damaged"),
        (gzip.compress(b"object,place\n"), "Is this ConceptNet"),
        (gzip.compress(b"x" * 2**22), "longer than the limit"),
    ],
    ids=range(4),
)
def test_a_bad_dump_is_refused(write, content, said):
    with pytest.raises(FileError, match=said):
        read_conceptnet(write("dump.gz", content))


def test_each_home_has_one_vote(write):
    write("homes/a.yaml", HOME.format("mug, Mugs, coffee mug", "book"))
    write("homes/b.YML", HOME.format("mug", "mug"))
    write("homes/._a.yaml", b"\0")
    expected = {"in bathroom": 1.5 / 3, "in kitchen": 0.5 / 3}
    expected |= {"in cabinet": 0.75 / 3, "in bathroom/cabinet": 0.75 / 3}
    expected |= {"on table": 0.25 / 3, "on kitchen/table": 0.25 / 3}
    table = learn("homes", "homes/a.yaml")
    assert chances(table, "mug") == pytest.approx(expected, abs=1e-4)
    assert set(table.frame().object) == {"mug", "book"}


def test_learning_knows_floors_and_the_shelves_of_a_fridge():
    table = learn(sgs.loads("rooms: {'101': {in: {shoe: {}, fridge: {in: {shelf: {on: [milk]}}}}}}"))
    assert (chances(table, "shoe"), chances(table, "milk")) == ({"on floor": 0.5}, {"in fridge": 0.5})


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        ("a.txt", "", "no apartment files"),
        ("a.yaml", "rooms: [", "a.yaml:"),
        ("a.yaml", HOME.format("", ""), "nothing"),
    ],
)
def test_learning_from_nothing_is_an_error(write, name, text, said):
    write(f"homes/{name}", text)
    with pytest.raises(Error, match=said):
        learn("homes")


@pytest.mark.parametrize(
    ("verb", "name", "text"),
    [
        ("import", "k.csv", "object,bathroom,in cabinet\nmug,90%,90%\n"),
        ("import", "dump.csv", edge("en/mug", "en/bathroom", 4) + edge("en/mug", "en/cabinet", 4)),
        ("learn", "home.yaml", HOME.format("mug", "")),
    ],
)
def test_a_new_table_steers_where_and_is_not_overwritten_unasked(write, tmp_path, verb, name, text):
    write(name, text), write("out.csv", "mine")
    assert run(verb, name, "-o", "out.csv").exit_code == 2
    assert (tmp_path / "out.csv").read_text() == "mine"
    assert run(verb, name, "-o", "out.csv", "--force").exit_code == 0
    shipped, blended, own = (
        sgs.where(sgs.load("studio"), "mug", knowledge=knowledge)
        for knowledge in (None, sgs.Knowledge(blend=["out.csv"]), "out.csv")
    )
    assert shipped.rooms["bathroom"] < blended.rooms["bathroom"] < own.rooms["bathroom"]
    assert own.places[0].place == "bathroom/cabinet"


def test_an_unknown_place_is_pointed_out(write):
    assert "kichen" in run("import", write("k.yaml", "mug: {kichen: 1}"), "-o", "out.csv").stderr


def test_show_gives_the_meaning_and_every_source(write):
    write("mine.csv", "object,relation,place,probability\nmug,on,garage/workbench,0.7\n")
    text = run("show", "my red CoffeeMugs", "--blend", "mine.csv").stdout
    shown = json.loads(run("show", "my red CoffeeMugs", "--blend", "mine.csv", "--json").stdout)
    assert shown["object"] == "mug" and len(shown["size"]) == 3 and shown["company"][0] in text
    assert "on garage/workbench 70%" in text
    weights = {row["source"]: row["weight"] for row in shown["rows"]}
    assert all(source in text for source in weights) and weights["mine.csv"] == pytest.approx(0.5)
    assert "No knowledge of 'zorp'" in run("show", "zorp").stdout
