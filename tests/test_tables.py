import pytest
from hypothesis import given
from hypothesis import strategies as st

from scenegraph_search.errors import FileError
from scenegraph_search.tables import number, read_rows, to_csv


@pytest.fixture
def read(tmp_path):
    def read(content, required=("name", "room_type"), optional=()):
        (tmp_path / "t.csv").write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read_rows(tmp_path / "t.csv", required, optional))

    return read


@pytest.mark.parametrize(
    "text",
    [
        "name,room_type\nmug,café\n",
        "\ufeffname,room_type\r\nmug,café\r\n",
        "name,room_type\rmug,café",
        "sep=;\nName;Room Type\nmug;café\n;\n",
        "My things\n\nROOM-TYPE\tnotes\tNAME\ncafé\tblue\tmug\n",
        ',name, room_type,\n0, "mug" , café,\n',
        "name,room_type\nname,room_type\n\nmug\0,\u200bcafé\xa0\n",
        "```csv\nname,room_type\nmug,café\n```\n",
        "| name | room_type |\n|:---|---:|\n| mug | café |\n",
        'name,room_type,notes\nmug,café,"two\nlines"\n',
    ],
)
def test_a_file_as_it_is_saved_or_typed_reads_as_a_clean_one(read, text):
    assert [row for _, row in read(text)] == [{"name": "mug", "room_type": "café"}]


def test_rows_know_their_lines_and_missing_cells_are_empty(read):
    assert read("title\nname,room_type\n\nmug\n", optional=["size"]) == [
        (4, {"name": "mug", "room_type": "", "size": ""})
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", ":1: No header row names the columns name, room_type"),
        ("name,room_type,Name\n", ":1: Two columns are named 'name'"),
        ("name,room_type\nsalt, coarse,kitchen\n", ":2: More cells than columns"),
        ("name,room_type,,\nmug,0,8,\n", ":2: More cells than columns"),
        ('name,room_type\n"mug,kitchen\nkey,hall\n', "Is a quote left open"),
        ("name,room_type\nmug,\x1b[32mkitchen\n", ":2: .* control character"),
        ("name,room_type\nmug,café\n".encode("cp1252"), ":2: .* not UTF-8"),
        (f"name,room_type\n{'x' * 200_000},a\n", ":2: Not readable as CSV"),
    ],
    ids=range(8),
)
def test_a_fault_is_named_with_its_line(read, content, message):
    with pytest.raises(FileError, match=message):
        read(content)


@pytest.mark.parametrize("text", ["0.25", ".25", "0,25", "25%", "25,0\xa0%", "2.5E-01", "\uff10.\uff12\uff15"])
def test_spellings_of_a_number(text):
    assert number(text) == 0.25


@pytest.mark.parametrize("text", ["", "NaN", "inf", "#DIV/0!", "about 1", "1.000,5"])
def test_what_is_no_number_is_refused(text):
    with pytest.raises(ValueError, match="not a number"):
        number(text)


@given(st.lists(st.text("=+-@'\",;aé", min_size=1), min_size=1))
def test_written_text_stays_text_and_reads_back(tmp_path_factory, cells):
    path = tmp_path_factory.getbasetemp() / "round.csv"
    text = to_csv(["n", "text"], [{"n": n, "text": cell} for n, cell in enumerate(cells)])
    path.write_text(text, encoding="utf-8")
    assert not any(line.partition(",")[2].lstrip('"')[0] in "=+-@" for line in text.splitlines() if '""' not in line)
    assert [row["text"] for _, row in read_rows(path, ["n", "text"])] == cells
