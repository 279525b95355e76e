"""Knowledge as people write it: a list or a matrix in CSV, or YAML."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..errors import FileError
from ..files import StrPath, read_bytes
from ..scene import RELATIONS
from ..scene.document import line_of, parse
from ..tables import Line, column_name, plain, read_grid, read_rows
from .roles import is_furniture, is_room
from .table import Table, TableLine

NumberedCells = tuple[int, TableLine]  # with their line
CORNER = re.compile(r"(object|item|thing)s?(_?[\\/].*)?")  # also "object \ place"
LIST_COLUMNS = frozenset(["relation", "place", "probability"])
TOTALS = frozenset(["total", "totals", "grand_total", "sum"])
MARGINS = TOTALS | {"note", "notes", "comment", "comments"}
TICKS = frozenset(["x", "y", "yes", "true", "\N{CHECK MARK}", "\N{HEAVY CHECK MARK}"])
NUMBER = re.compile(r"[\d.,\s%eE+-]*\d[\s%]*")
BLANKS = frozenset(["", "-", "\N{EN DASH}", "\N{EM DASH}"])


def read_sheet(path: StrPath) -> Table:
    """Read a table from a CSV list or matrix, or from YAML or JSON.

    Where no relation is given, it is the one that the place usually has. Raises `sgs.Error`, with the line of each
    fault, if the file cannot be read or gives no places.
    """
    suffix = Path(path).suffix.lower()
    if suffix in (".xlsx", ".xls", ".ods", ".numbers"):
        raise FileError.at(path, 0, "Workbooks are not read. Save the sheet as CSV UTF-8.")
    found = _yaml(path) if suffix in (".yaml", ".yml", ".json") else _csv(path)
    table = Table.from_cells(found, path)
    if not table.rows and not table.categories:
        raise FileError.at(path, 0, "The file gives no places.")
    return table


def _csv(path: StrPath) -> Iterator[NumberedCells]:
    lines = read_grid(path, _is_header, "the columns object and place; or object, then one for each place")
    top = next(lines)
    names = set(map(column_name, top[1])) - MARGINS - {""}
    if LIST_COLUMNS.isdisjoint(names) and not names <= {"object", "category"}:
        yield from _matrix(path, top, lines)
        return
    required = ["object" if "object" in names or "category" not in names else "category"]
    if not LIST_COLUMNS.isdisjoint(names):
        required.append("place")
    for line, row in read_rows(path, required, [name for name in TableLine._fields if name not in required]):
        yield line, TableLine(**row)


def _is_header(names: list[str]) -> bool:
    if {"category", "place"} <= set(names):
        return True
    if any(map(CORNER.fullmatch, names)):
        return sum(map(bool, names)) > 1
    # A pivot table leaves its corner empty, but so may an indented title.
    places = [name for name in names if name]
    return len(places) > 1 and not names[0] and any(is_room(name) or is_furniture(name) for name in places)


def _matrix(path: StrPath, top: Line, lines: Iterator[Line]) -> Iterator[NumberedCells]:
    header = [plain(" ".join(cell.split()), path, top[0]) for cell in top[1]]
    names = list(map(column_name, header))
    first = next((i for i, name in enumerate(names) if CORNER.fullmatch(name)), 0)
    columns = [i for i, name in enumerate(names) if i != first and name not in MARGINS and (name or i > first)]
    rows = list(lines)
    columns = [i for i in columns if not _is_remark(header[i], [cells[i] for _, cells in rows])]
    for line, cells in rows:
        thing = plain(cells[first], path, line)
        has_numbers = any(NUMBER.fullmatch(cells[i]) for i in columns)
        if column_name(thing) in (TOTALS if has_numbers else MARGINS):  # notes are things too
            continue
        for i in columns:
            if cells[i] in BLANKS:
                continue
            if names[i] == "category":
                yield line, TableLine(thing, category=plain(cells[i], path, line))
            else:
                yield line, TableLine(thing, place=header[i], probability=cells[i])


def _is_remark(name: str, cells: list[str]) -> bool:
    """Whether a column is text beside the matrix: its name is no known place, and it has no number or tick."""
    if not name or column_name(name) == "category" or is_room(name) or is_furniture(name):
        return False
    return not any(NUMBER.fullmatch(cell) or cell.casefold() in TICKS for cell in cells)


def _yaml(path: StrPath) -> Iterator[NumberedCells]:
    document, problems = parse(read_bytes(path), str(path))
    if problems:
        raise FileError(problems)
    if isinstance(document, list):
        for i, record in enumerate(document):
            yield _record(record, path, line_of(document, i))
        return
    for thing, places, line in _entries(document or {}, path, 0):
        for key, value, at in _entries(places, path, line):
            if key.casefold() in RELATIONS:
                for place, chance, inner in _entries(value, path, at):
                    yield inner, TableLine(thing, key, place, chance)
            elif key.casefold() == "category":
                yield at, TableLine(thing, category=value)
            else:
                yield at, TableLine(thing, place=key, probability=value)


def _record(record: Any, path: StrPath, line: int) -> NumberedCells:
    if not isinstance(record, dict):
        raise FileError.at(path, line, "Expected an entry such as `{object: mug, place: desk}`.")
    fields = {column_name(key): value for key, value in record.items()}
    return line, TableLine(*(fields.get(name) for name in TableLine._fields))


def _entries(value: Any, path: StrPath, line: int) -> list[tuple[str, Any, int]]:
    """The keys of a mapping, with their values and lines. A name or a list of names has no values."""
    if isinstance(value, dict):
        return [(key, inner, line_of(value, key)) for key, inner in value.items()]
    if isinstance(value, list) and all(isinstance(name, str) for name in value):
        return [(name, None, line_of(value, i)) for i, name in enumerate(value)]
    if isinstance(value, str) and line > 0:
        return [(value, None, line)]
    raise FileError.at(path, line or 1, "Expected places, as in `mug: {kitchen: 0.8, on desk: 0.2}`.")
