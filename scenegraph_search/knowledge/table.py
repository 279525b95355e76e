"""A table of where things are found: the one form that all of a user's knowledge takes."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from ..errors import Error, FileError, Problem
from ..files import StrPath, write_atomically
from ..lexicon.spelling import forms, split
from ..lexicon.vocabulary import Vocabulary, vocabulary, word_cache
from ..lexicon.words import DETERMINERS, Meaning, content_words, understand
from ..scene import RELATIONS, Relation
from ..tables import column_name, number, read_rows, to_csv
from .roles import is_room, sides
from .typos import read

if TYPE_CHECKING:
    import pandas as pd

MAX_PROBLEMS = 200
MAX_ROWS = 2_000_000
MAX_RESPELLED = 500  # labels; each takes a millisecond
UNSTATED = 0.95  # what an object's places come to together, where some have no probability
LEAST_UNSTATED = 0.05  # what those have together, at least
ROUNDING = 1e-9  # a computed probability may be this far above 1
PREFIX = re.compile(r"(in|on)[\s:_]+(.+)", re.IGNORECASE)


class Row(NamedTuple):
    """The probability that an object is in or on a place: a type of room or furniture, or a place of one home."""

    object: str  # a name, or a category
    relation: Relation  # "in" or "on"
    place: str  # such as "kitchen", "drawer" or "kitchen/drawer"
    probability: float  # from 0 to 1


class TableLine(NamedTuple):
    """A line of a table as it was typed. It gives an object's place, its category, or both."""

    object: Any = ""
    relation: Any = ""
    place: Any = ""
    probability: Any = ""
    category: Any = ""


class Table:
    """Your own knowledge of where objects are found. Pass it as `knowledge=`, or to `Knowledge`.

    Args:
        rows: Each is (object, relation, place, probability), such as ("mug", "on", "kitchen/counter", 0.6).
        name: What answers and messages call the table.
        categories: Pairs of an object and a category that it belongs to.

    Raises:
        Error: If a row's relation is not "in" or "on", or its probability is not from 0 to 1.
    """

    rows: Sequence[Row]  # named tuples of object, relation, place and probability
    name: str  # for a table that was read, the name of its file
    categories: Sequence[tuple[str, str]]  # pairs of an object and its category

    def __init__(self, rows: Iterable[Row], name: str = "table", categories: Iterable[tuple[str, str]] = ()) -> None:
        self.rows = [_checked(row) for row in rows]
        self.name = name
        self.categories = list(categories)
        self._last: FrozenTable | None = None

    def snapshot(self) -> "FrozenTable":
        """An immutable, hashable copy. It is the same object until the table changes."""
        now = FrozenTable(self.rows, self.name, self.categories)
        if self._last is None or now != self._last:
            self._last = now
        return self._last

    @staticmethod
    def read(path: StrPath) -> "Table":
        """Read a table from a CSV file.

        Args:
            path: A file with the columns object and place, and any of relation, probability and category.

        Raises:
            FileError: If it cannot be read. The message lists the faults with their lines.
        """
        rows = read_rows(path, ["object", "place"], ["relation", "probability", "category"])
        return Table.from_cells(((line, TableLine(**row)) for line, row in rows), path)

    @staticmethod
    def from_frame(frame: "pd.DataFrame", name: str = "table") -> "Table":
        """Make a table from a pandas DataFrame.

        Args:
            frame: It has the columns that `read` takes.
            name: What answers and messages call the table.

        Raises:
            Error: If a column is missing, or a row is not valid.
        """
        frame = frame.rename(columns=lambda column: column_name(str(column)))
        for column in "object", "place":
            if column not in frame and "category" not in frame:
                raise Error(f"The DataFrame lacks the column {column!r}.")
        cells = frame.reindex(columns=TableLine._fields).astype(object)
        return Table.from_cells(enumerate(cells.where(cells.notna(), None).itertuples(index=False), 1), name)

    @staticmethod
    def from_cells(lines: Iterable[tuple[int, Iterable[Any]]], file: StrPath) -> "Table":
        """Make a table from lines as they were typed, for a reader of another format.

        Args:
            lines: Each line's number, and its cells: object, relation, place, probability and category.
            file: The file that messages name.

        Raises:
            FileError: With all faulty lines at once, up to 200.
        """
        entries: dict[tuple[str, str, str], tuple[int, _Entry]] = {}
        categories: dict[tuple[str, str], None] = {}
        problems = []
        for count, (line, cells) in enumerate(lines):
            if count == MAX_ROWS:
                raise FileError.at(file, line, f"More than the limit of {MAX_ROWS:,} probabilities.")
            try:
                entry = _parse(TableLine(*cells))
                if entry.category:
                    categories[entry.object, entry.category] = None
                if entry.place:
                    key = entry.object.casefold(), entry.relation or "", entry.place.casefold()
                    first, same = entries.setdefault(key, (line, entry))
                    if same.probability != entry.probability:
                        raise ValueError(f"Line {first} gives another probability for the same place. Keep one.")
            except ValueError as error:
                problems.append(Problem(str(file), line, str(error)))
                if len(problems) == MAX_PROBLEMS:
                    break
        if problems:
            raise FileError(problems)
        return Table(_completed([entry for _, entry in entries.values()]), Path(file).name, categories)

    def frame(self) -> "pd.DataFrame":
        """The table as a pandas DataFrame, with the columns of its file."""
        import pandas as pd

        return pd.DataFrame(list(self._records()), columns=self._columns())

    def save(self, path: StrPath) -> None:
        """Write the table to `path` as CSV, in place of any file that is there."""
        write_atomically(path, to_csv(self._columns(), self._records()))

    def about(self, name: str) -> list[Row]:
        """The rows for an object's `name`: its own, else those of its category, else those of another name for it.

        A category without rows of its own has those of its members.
        """
        return self._index().about(name)

    def label(self, name: str) -> str | None:
        """The table's own spelling of an object's `name`, or None if it does not have just this name."""
        return _look_up(self._index().labels, name)

    def category(self, name: str) -> str | None:
        """The table's own spelling of the category that it declares by this `name` or a synonym, or else None."""
        index = self._index()
        return _look_up(index.categories, name) or index.categories_by_meaning.get(_meaning_key(name))

    def categories_of(self, label: str) -> list[str]:
        """The categories that a `label` is declared in, and theirs, nearest first."""
        return self._index().ancestors(label)

    def typos(self) -> dict[str, Meaning]:
        """The labels that look like typos of known words, as read. One with a declared category is no typo."""
        return self._index().typos

    def _index(self) -> "_Index":
        return self.snapshot()._index()

    def _columns(self) -> list[str]:
        return list(TableLine._fields if self.categories else Row._fields)

    def _records(self) -> Iterator[Mapping[str, object]]:
        yield from (row._asdict() for row in self.rows)
        yield from ({"object": thing, "category": category} for thing, category in self.categories)


class FrozenTable(Table):
    """A table that cannot change, so that its index and all that is derived from it can be kept."""

    _indexes: dict[Vocabulary, "_Index"]

    def __init__(self, rows: Iterable[Row], name: str = "table", categories: Iterable[tuple[str, str]] = ()) -> None:
        vars(self).update(rows=tuple(rows), name=name, categories=tuple(categories), _indexes={})

    def snapshot(self) -> "FrozenTable":
        return self

    def __setattr__(self, name: str, value: object) -> None:
        raise Error("A snapshot of a table cannot be changed. Change the table that it was taken of.")

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, FrozenTable):
            return False
        return self.name == other.name and self.rows == other.rows and self.categories == other.categories

    def __hash__(self) -> int:
        return hash((self.name, len(self.rows), self.rows[:1]))

    def __reduce__(self) -> tuple[object, ...]:
        return FrozenTable, (self.rows, self.name, self.categories)

    def _index(self) -> "_Index":
        known = vocabulary()
        if known not in self._indexes:
            self._indexes.clear()
            self._indexes[known] = _Index(self)
        return self._indexes[known]


class _Index:
    """A table's rows and categories by label. A label is one name in any case, spacing or number."""

    def __init__(self, table: Table) -> None:
        self.labels: dict[str, str] = {}
        self.categories: dict[str, str] = {}
        self.rows: dict[str, list[Row]] = defaultdict(list)
        self.parents: dict[str, list[str]] = defaultdict(list)
        self.members: dict[str, list[str]] = defaultdict(list)
        for row in table.rows:
            self.rows[self._add(row.object)].append(row)
        for thing, name in table.categories:
            category = self._add(name)
            self.categories[_label_key(category)] = category
            self.parents[self._add(thing)].append(category)
            self.members[category].append(self._add(thing))
        self.categories_by_meaning = {_meaning_key(name): name for name in self.categories.values()}
        self.synonyms: dict[str, list[str]] = defaultdict(list)
        for label in self.labels.values():
            self.synonyms[_meaning_key(label)].append(label)

    @cached_property
    def typos(self) -> dict[str, Meaning]:
        unknown = [label for label in self.rows if label not in self.parents and understand(label).how != "exact"]
        meanings = {label: read(label) for label in unknown[:MAX_RESPELLED] if label not in self.members}
        return {label: meaning for label, meaning in meanings.items() if meaning.how == "spelling"}

    def about(self, name: str) -> list[Row]:
        label = _look_up(self.labels, name)
        labels = [label] if label else self.synonyms.get(_meaning_key(name), [])
        return _mean([self._of_label(each) for each in labels])

    def ancestors(self, label: str) -> list[str]:
        found = list(self.parents.get(label, ()))
        for category in found:
            found += [parent for parent in self.parents.get(category, ()) if parent not in found]
        return found

    def _of_label(self, label: str) -> list[Row]:
        for name in [label, *self.ancestors(label)]:
            if name in self.rows:
                return self.rows[name]
        return _mean([self.rows.get(member, []) for member in self.members.get(label, ())])

    def _add(self, name: str) -> str:
        return _look_up(self.labels, name) or self.labels.setdefault(_label_key(name), name)


class _Entry(NamedTuple):
    """A line that is valid, but may leave its relation and probability open."""

    object: str
    relation: Relation | None
    place: str
    probability: float | None
    category: str


def _checked(row: Sequence[Any]) -> Row:
    """A row that a program gave. Those of files and DataFrames are checked by `_parse`."""
    try:
        row = row if isinstance(row, Row) else Row(*row)
        if row.relation in RELATIONS and 0 <= row.probability <= 1 + ROUNDING:
            return row
    except TypeError:
        pass
    raise Error(f"A row is (object, 'in' or 'on', place, a probability from 0 to 1), not {row!r:.120}.")


def _parse(cells: TableLine) -> _Entry:
    """Raises ValueError."""
    thing = _text(cells.object, "An object is one name")
    category = _text(cells.category, "A category is one name")
    place = _text(cells.place, "A place is one name or path")
    relation = _text(cells.relation, "The relation should be 'in' or 'on'")
    if not thing and place:  # the line speaks of the category itself
        thing = category
        category = ""
    if not content_words(thing):
        raise ValueError("The object is missing.")
    if isinstance(cells.probability, dict | list):
        raise ValueError("A probability should be given here, as one number such as 0.8.")
    stated = "" if cells.probability is None else str(cells.probability).strip()
    if category and not (place or relation or stated):
        return _Entry(thing, None, "", None, category)
    if not relation and (prefixed := PREFIX.fullmatch(place)):
        relation, place = prefixed.groups()
    side = next((side for side in RELATIONS if side == relation.casefold()), None)
    if relation and side is None:
        raise ValueError(f"The relation should be 'in' or 'on', not {relation!r}.")
    parts = [part.strip() for part in place.split("/")]
    if not all(map(content_words, parts)):
        raise ValueError(f"The place should be a room, furniture, or a path such as kitchen/drawer; not {place!r}.")
    chance = number(stated) if stated else None
    if chance is not None and not 0 <= chance <= 1:
        raise ValueError(f"A probability is from 0 to 1, or a percentage such as 80%; not {stated!r}.")
    return _Entry(thing, side, "/".join(parts), chance, category)


def _text(cell: Any, rule: str) -> str:
    if isinstance(cell, dict | list):
        raise ValueError(f"{rule}, not several.")
    return "" if cell is None else " ".join(str(cell).split())


def _completed(entries: list[_Entry]) -> Iterator[Row]:
    """Rows with a relation and a probability each. An object's rooms are one distribution, its furniture another."""
    open_ended = {entry.object.casefold() for entry in entries if entry.probability is None}
    stated: dict[tuple[str, bool], float] = defaultdict(float)
    unstated: Counter[tuple[str, bool]] = Counter()
    for entry in entries:
        if entry.object.casefold() in open_ended:
            stated[_group(entry)] += entry.probability or 0
            unstated[_group(entry)] += entry.probability is None
    for entry in entries:
        chance = entry.probability
        if chance is None:
            chance = max(UNSTATED - stated[_group(entry)], LEAST_UNSTATED) / unstated[_group(entry)]
        shares = {entry.relation: 1.0} if entry.relation else sides(entry.place)
        for side, share in shares.items():
            yield Row(entry.object, side, entry.place, round(chance * share, 10))


def _group(entry: _Entry) -> tuple[str, bool]:
    return entry.object.casefold(), "/" not in entry.place and is_room(entry.place)


def _mean(groups: list[list[Row]]) -> list[Row]:
    """The rows of several objects as those of one."""
    groups = [rows for rows in groups if rows]
    if len(groups) == 1:
        return groups[0]
    totals: dict[tuple[Relation, str], float] = defaultdict(float)
    for rows in groups:
        for row in rows:
            totals[row.relation, row.place] += row.probability / len(groups)
    return [Row(groups[0][0].object, relation, place, chance) for (relation, place), chance in totals.items()]


def _look_up(labels: dict[str, str], name: str) -> str | None:
    for form in forms([_label_key(name)]):
        # "Glass" and "glasses" are two things.
        if form in labels and understand(labels[form]).type == understand(name).type:
            return labels[form]
        if form in labels and understand(name).how == understand(labels[form]).how == "unknown":
            return labels[form]
    return None


@word_cache
def _label_key(name: str) -> str:
    words = split(name)
    return "".join([word for word in words if word not in DETERMINERS] or words)


@word_cache
def _meaning_key(name: str) -> str:
    """A "red mug" is a mug, but a row about it says nothing of other mugs."""
    meaning = understand(name)
    return "".join(
        content_words(name if meaning.how == "unknown" or meaning.extra else meaning.variety or meaning.type)
    )
