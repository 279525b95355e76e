"""Knowledge from the files in which RoboCup@Home's organisers announce an arena.

`objects.md` has a heading such as `# Class drinks (drink)` over a table of each category's objects.
`location_names.md` has a table of locations, some with the category of objects that is kept there.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ..errors import FileError
from ..files import StrPath, files_below, read_text
from ..lexicon.spelling import forms, split
from ..lexicon.vocabulary import vocabulary
from ..tables import column_name
from .table import Table, TableLine

MAX_BYTES = 2**20  # of each file; the organisers' have a few kilobytes
MAX_CLASSES = 200
CLASS = re.compile(r"#+\s*class\b:?\s*([^(]+)(?:\((.*)\))?", re.IGNORECASE)
RULE = re.compile(r"[\s|:-]*")
PLACEABLE = re.compile(r"\(\s*p\s*\)", re.IGNORECASE)  # marks a location where things can be put


class Arena(NamedTuple):
    """A table of each category's location and each object's category, and notes on where the files disagree."""

    table: Table
    notes: list[str]


class _Class(NamedTuple):
    names: list[str]  # the plural first
    objects: list[str]


def read_robocup(folder: StrPath) -> Arena:
    """Read RoboCup@Home's `location_names.md` and `objects.md`, wherever they lie below a folder.

    Returns the table and notes on what the two files do not agree on. Raises `sgs.Error`, with the file and the
    line, if either is missing, is there twice, cannot be read, or is beyond the limits of 1 MiB and 200 classes.
    """
    locations_file = _find(Path(folder), "location_names.md")
    classes = _classes(_find(Path(folder), "objects.md"))
    index = _ClassIndex(classes)
    lines = []
    notes = []
    placed = set()
    for line, location, category in _locations(locations_file):
        match = index.find(category)
        if match is None:
            notes.append(f"{category!r}, at {location!r}, is no class of objects.md.")
        name = match.names[0] if match else category
        placed.add(name)
        lines.append((line, TableLine(name, place=location)))
    if not lines:
        raise FileError.at(locations_file, 0, "No location has an object category.")
    for each in classes:
        if each.names[0] not in placed:
            notes.append(f"No location is given for the class {each.names[0]!r}.")
        lines += [(0, TableLine(thing, category=each.names[0])) for thing in each.objects]
    table = Table.from_cells(lines, locations_file)
    table.name = Path(folder).resolve().name
    return Arena(table, notes)


def _find(folder: Path, name: str) -> Path:
    """The one file of this name."""
    found = files_below(folder, name)
    if not found:
        raise FileError.at(folder, 0, f"There is no {name} below this folder, as RoboCup@Home's files have.")
    if len(found) > 1:
        raise FileError.at(folder, 0, f"There are several {name}: {found[0]} and {found[1]}. Name one arena's folder.")
    return found[0]


def _classes(path: Path) -> list[_Class]:
    classes: list[_Class] = []
    for number, line in enumerate(read_text(path, MAX_BYTES).splitlines(), 1):
        if heading := CLASS.match(line.strip()):
            if len(classes) == MAX_CLASSES:
                raise FileError.at(path, number, f"More than the limit of {MAX_CLASSES} classes.")
            # The organisers' generator may leave a folder's name, such as `foods!food`, in the heading.
            names = f"{heading[1]}!{heading[2] or ''}".split("!")
            classes.append(_Class([_spoken(name) for name in names if split(name)], []))
            if not classes[-1].names:
                raise FileError.at(path, number, "The class has no name.")
        elif (cells := _cells(line)) and cells[0] and column_name(cells[0]) not in ("objectname", "object_name"):
            if not classes:
                raise FileError.at(path, number, "An object stands above the first heading `# Class NAME`.")
            classes[-1].objects.append(cells[0])
    if not any(each.objects for each in classes):
        raise FileError.at(path, 0, "No object is listed under a heading such as `# Class drinks (drink)`.")
    return classes


def _locations(path: Path) -> Iterator[tuple[int, str, str]]:
    """Each pair of a location and a category, with its line."""
    columns = None
    for number, line in enumerate(read_text(path, MAX_BYTES).splitlines(), 1):
        cells = _cells(line)
        names = [column_name(cell) for cell in cells]
        categories = [i for i, name in enumerate(names) if "categor" in name]
        if "name" in names and categories:
            columns = names.index("name"), categories[0]
        elif columns and len(cells) > max(columns):
            location = PLACEABLE.sub("", cells[columns[0]]).strip()
            for category in re.split(r"[,;/]", cells[columns[1]]):
                if split(category):
                    yield number, location, _spoken(category)
    if columns is None:
        raise FileError.at(path, 0, "No table has the columns Name and Object Category.")


class _ClassIndex:
    """The classes of `objects.md`, under the words that `location_names.md` may have for them."""

    def __init__(self, classes: list[_Class]) -> None:
        self._by_name: dict[str, _Class] = {}
        self._by_type: dict[str, _Class] = {}
        for each in classes:
            for name in each.names:
                for form in forms(split(name)):
                    self._by_name.setdefault(form, each)
            if kind := vocabulary().find(split(each.names[0])):
                self._by_type.setdefault(kind, each)

    def find(self, category: str) -> _Class | None:
        """By its name in either number, else by another name for it, else as the only class of a wider category."""
        for form in forms(split(category)):
            if form in self._by_name:
                return self._by_name[form]
        kind = vocabulary().find(split(category))
        if kind is None:
            return None
        if kind in self._by_type:
            return self._by_type[kind]
        below = [each for own, each in self._by_type.items() if vocabulary().is_member(own, kind)]
        return below[0] if len(below) == 1 else None


def _cells(line: str) -> list[str]:
    """The cells of a row of a Markdown table, whose outer bars are optional; none for any other line."""
    if "|" not in line or RULE.fullmatch(line):
        return []
    return [cell.strip(" \t*`").replace("\\_", "_") for cell in line.strip().removeprefix("|").split("|")]


def _spoken(name: str) -> str:
    return " ".join(name.replace("_", " ").split())
