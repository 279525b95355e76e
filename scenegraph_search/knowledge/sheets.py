"""Knowledge as people write it: a list or a matrix in CSV, or YAML."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..errors import FileError
from ..files import StrPath, read_bytes
from ..scene import RELATIONS
from ..scene.document import line_of, parse
from ..tables import Line, column_name, number, plain, read_grid, read_rows
from .table import Row, Table
from .tally import is_furniture, is_room, sides

Cells = tuple[int, tuple[Any, Any, Any, Any]]  # a line, and its object, relation, place and probability
CORNER = re.compile(r"(object|item|thing)s?(_?[\\/].*)?")  # also "object \ place"
LIST_COLUMNS = frozenset(["relation", "place", "probability"])
MARGINS = frozenset(["total", "totals", "grand_total", "sum", "note", "notes", "comment", "comments"])
BLANKS = frozenset(["", "-", "\N{EN DASH}", "\N{EM DASH}"])
PREFIX = re.compile(r"(in|on)[\s:_]+(.+)", re.IGNORECASE)
MAX_ROWS = 2_000_000


def read_sheet(path: StrPath) -> Table:
    """Read a CSV, YAML or JSON file. Where no relation is given, it is the one that the place usually has."""
    suffix = Path(path).suffix.lower()
    if suffix in (".xlsx", ".xls", ".ods", ".numbers"):
        raise FileError.at(path, 0, "Workbooks are not read. Save the sheet as CSV UTF-8.")
    found = _yaml(path) if suffix in (".yaml", ".yml", ".json") else _csv(path)
    table = Table.from_cells(_completed(found, path), path)
    if not table.rows:
        raise FileError.at(path, 0, "The file gives no probabilities.")
    return table


def _completed(found: Iterator[Cells], path: StrPath) -> Iterator[Cells]:
    """Rows with a relation each. Faulty cells pass through, for the table to report."""
    for count, (line, (thing, relation, place, probability)) in enumerate(found):
        if count == MAX_ROWS:
            raise FileError.at(path, line, f"More than the limit of {MAX_ROWS:,} probabilities.")
        if not relation and isinstance(place, str) and (prefixed := PREFIX.fullmatch(place)):
            relation, place = prefixed.groups()
        if not isinstance(probability, str):
            raise FileError.at(path, line, "A probability should be given here, as one number such as 0.8.")
        if relation or not isinstance(place, str) or (chance := _chance(probability)) is None:
            yield line, (thing, relation or "in", place, probability)
        else:
            yield from ((line, (thing, side, place, round(chance * part, 10))) for side, part in sides(place).items())


def _chance(text: str) -> float | None:
    try:
        return chance if 0 <= (chance := number(text)) <= 1 else None
    except ValueError:
        return None


def _csv(path: StrPath) -> Iterator[Cells]:
    lines = read_grid(path, _is_header, "the columns object, place, probability; or object, then one for each place")
    top = next(lines)
    if LIST_COLUMNS.isdisjoint(map(column_name, top[1])):
        yield from _matrix(path, top, lines)
        return
    for line, row in read_rows(path, ["object", "place", "probability"], ["relation"]):
        yield line, (row["object"], row["relation"], row["place"], row["probability"])


def _is_header(names: list[str]) -> bool:
    if any(map(CORNER.fullmatch, names)):
        return sum(map(bool, names)) > 1
    # A pivot table leaves its corner empty, but so may an indented title.
    places = [name for name in names if name]
    return len(places) > 1 and not names[0] and any(is_room(name) or is_furniture(name) for name in places)


def _matrix(path: StrPath, top: Line, lines: Iterator[Line]) -> Iterator[Cells]:
    header = [plain(" ".join(cell.split()), path, top[0]) for cell in top[1]]
    names = list(map(column_name, header))
    first = next((i for i, name in enumerate(names) if CORNER.fullmatch(name)), 0)
    columns = [i for i, name in enumerate(names) if i != first and name not in MARGINS and (name or i > first)]
    for line, cells in lines:
        thing = plain(cells[first], path, line)
        if column_name(thing) not in MARGINS:
            yield from ((line, (thing, "", header[i], cells[i])) for i in columns if cells[i] not in BLANKS)


def _yaml(path: StrPath) -> Iterator[Cells]:
    document, problems = parse(read_bytes(path), str(path))
    if problems:
        raise FileError(problems)
    if isinstance(document, list):
        for i, record in enumerate(document):
            yield _record(record, path, line_of(document, i))
        return
    for thing, places, line in _entries(document or {}, path, 1):
        for place, value, at in _entries(places, path, line):
            if place.casefold() in RELATIONS:
                yield from ((n, (thing, place, name, chance)) for name, chance, n in _entries(value, path, at))
            else:
                yield at, (thing, "", place, value)


def _record(record: Any, path: StrPath, line: int) -> Cells:
    fields = {column_name(key): value for key, value in record.items()} if isinstance(record, dict) else {}
    if missing := [name for name in Row._fields if name not in fields and name != "relation"]:
        raise FileError.at(path, line, f"The entry lacks {missing[0]!r}. Each has an object, place and probability.")
    return line, (fields["object"], fields.get("relation"), fields["place"], fields["probability"])


def _entries(mapping: Any, path: StrPath, line: int) -> list[tuple[str, Any, int]]:
    if not isinstance(mapping, dict):
        raise FileError.at(path, line, "Expected places with probabilities, as in `mug: {kitchen: 0.8, on desk: 0.2}`.")
    return [(key, value, line_of(mapping, key)) for key, value in mapping.items()]
