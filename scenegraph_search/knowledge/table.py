"""A table of where things are found: the one form that all of a user's knowledge takes."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from ..errors import Error, FileError, Problem
from ..files import StrPath, write_atomically
from ..scene import RELATIONS, Relation
from ..tables import number, read_rows, to_csv
from .spelling import forms
from .vocabulary import Vocabulary, vocabulary
from .words import content_words, understand

if TYPE_CHECKING:
    import pandas as pd

MAX_PROBLEMS = 200


class Row(NamedTuple):
    """The probability that an object is in or on a place: a room type, a furniture type, or `room/furniture`."""

    object: str
    relation: Relation
    place: str
    probability: float


def parse_row(thing: Any, relation: Any, place: Any, probability: Any) -> Row:
    """A row from cells as they were typed. Raises ValueError."""
    if not isinstance(thing, str) or not content_words(thing):
        raise ValueError("The object is missing.")
    side = next((r for r in RELATIONS if r == str(relation).strip().casefold()), None)
    if side is None:
        raise ValueError(f"The relation should be 'in' or 'on', not {relation!r}.")
    parts = [part.strip() for part in place.split("/")] if isinstance(place, str) else []
    if len(parts) not in (1, 2) or not all(map(content_words, parts)):
        raise ValueError(f"The place should be a room, a type of furniture, or room/furniture; not {place!r}.")
    chance = number(str(probability).strip())
    if not 0 <= chance <= 1:
        raise ValueError(f"A probability is from 0 to 1, or a percentage such as 80%; not {probability!r}.")
    return Row(thing.strip(), side, "/".join(parts), chance)


class Table:
    """Rows of `object,relation,place,probability`."""

    def __init__(self, rows: Iterable[Row], name: str = "table") -> None:
        self.rows: Sequence[Row] = list(rows)
        self.name = name
        self._last: FrozenTable | None = None

    def snapshot(self) -> "FrozenTable":
        """An immutable, hashable copy. It is the same object until the table changes."""
        now = FrozenTable(self.rows, self.name)
        if self._last is None or now != self._last:
            self._last = now
        return self._last

    @classmethod
    def read(cls, path: StrPath) -> "Table":
        """Read a CSV file."""
        return cls.from_cells(((line, list(row.values())) for line, row in read_rows(path, Row._fields)), path)

    @classmethod
    def from_frame(cls, frame: "pd.DataFrame", name: str = "table") -> "Table":
        if missing := [column for column in Row._fields if column not in frame]:
            raise Error(f"The DataFrame lacks the column {missing[0]!r}.")
        return cls.from_cells(enumerate(frame[list(Row._fields)].itertuples(index=False), 1), name)

    @classmethod
    def from_cells(cls, lines: Iterable[tuple[int, Iterable[Any]]], file: StrPath) -> "Table":
        """Check rows of four cells, each with its line, and report every fault at once."""
        rows: dict[tuple[str, str, str], tuple[int, Row]] = {}
        problems = []
        for line, cells in lines:
            try:
                row = parse_row(*cells)
                first, same = rows.setdefault((row.object.casefold(), row.relation, row.place.casefold()), (line, row))
                if same.probability != row.probability:
                    raise ValueError(f"Line {first} gives another probability for the same place. Keep one.")
            except ValueError as error:
                problems.append(Problem(str(file), line, str(error)))
                if len(problems) == MAX_PROBLEMS:
                    break
        if problems:
            raise FileError(problems)
        return cls((row for _, row in rows.values()), Path(file).name)

    def frame(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(self.rows, columns=list(Row._fields))

    def save(self, path: StrPath) -> None:
        write_atomically(path, to_csv(Row._fields, (row._asdict() for row in self.rows)))

    def about(self, name: str) -> list[Row]:
        """The rows for an object, under any spelling or alias of its name."""
        return self.snapshot().about(name)


class FrozenTable(Table):
    """A table that cannot change, so that its index and all that is derived from it can be kept."""

    _indexes: dict[Vocabulary, dict[str, list[Row]]]

    def __init__(self, rows: Iterable[Row], name: str = "table") -> None:
        vars(self).update(rows=tuple(rows), name=name, _indexes={})

    def snapshot(self) -> "FrozenTable":
        return self

    def __setattr__(self, name: str, value: object) -> None:
        raise Error("A snapshot of a table cannot be changed. Change the table that it was taken of.")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, FrozenTable) and self.name == other.name and self.rows == other.rows

    def __hash__(self) -> int:
        return hash((self.name, len(self.rows), self.rows[:1]))

    def __reduce__(self) -> tuple[object, ...]:
        return FrozenTable, (self.rows, self.name)

    def about(self, name: str) -> list[Row]:
        by_object = self._by_object()
        return next((by_object[key] for key in forms([_key(name)]) if key in by_object), [])

    def _by_object(self) -> dict[str, list[Row]]:
        if vocabulary() not in self._indexes:
            keys = {name: _key(name) for name in {row.object for row in self.rows}}
            rows: dict[str, list[Row]] = {}
            for row in self.rows:
                rows.setdefault(keys[row.object], []).append(row)
            self._indexes.clear()
            self._indexes[vocabulary()] = rows
        return self._indexes[vocabulary()]


def _key(name: str) -> str:
    """A "red mug" is a mug, but a row about it says nothing of other mugs."""
    meaning = understand(name)
    return "".join(content_words(meaning.type if meaning.how in ("exact", "alias") else name))
