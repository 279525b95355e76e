"""The types of objects, furniture and rooms, with their aliases, hierarchy and sizes."""

import csv
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple, TypeVar, cast

from ..files import bundled
from .spelling import forms, split

ITEM_CAPACITY = 0.15  # of a bowl or a tray, on the scale where a shelf has 9: it seldom holds any one thing
DOOR_CHANCES = {"always": 0.999, "usually": 0.9, "sometimes": 0.5, "no": 0.0}  # guessed
CACHED_WORDS = 2**16

Function = TypeVar("Function", bound=Callable[..., Any])
Rows = Mapping[str, Mapping[str, str]]  # each type's cells, with the columns of the shipped files
_word_caches: list[Any] = []
_current: "Vocabulary | None" = None


class Kind(NamedTuple):
    """A type of object or furniture."""

    name: str
    parent: str
    size: tuple[float, ...]  # typical width, depth and height in metres
    inside: float  # how much it holds, from 0 (it has no inside) to 10
    top: float
    door: float = 0  # the chance that a door or a lid hides its inside
    instances: float = 1  # in how many places a home typically has one
    furniture: bool = False
    rooms: Mapping[str, float] = {}  # where furniture stands


class Name(NamedTuple):
    """What a name in the vocabulary stands for."""

    type: str
    variety: str = ""  # set for a name that says more than the type does: Pepsi is a cola, and is no Coke
    is_kind: bool = True  # false for another thing that is only kept like the type: a rabbit is no hamster


class RoomKind(NamedTuple):
    name: str
    parent: str
    furniture: Mapping[str, float]  # the expected number of pieces of each type


def shipped_rows(file: str) -> list[dict[str, str]]:
    with open(bundled("knowledge") / file, encoding="utf-8-sig", newline="") as text:
        header, *rows = csv.reader(text)
    # This is twice as fast as csv.DictReader, and every start reads some thousands of rows.
    return [dict(zip(header, row)) for row in rows if row]


def amounts(cell: str, scale: float = 1) -> dict[str, float]:
    """Read a cell such as `kitchen:90;garage:10`."""
    pairs = [part.split(":") for part in cell.split(";") if part]
    return {name.strip(): float(amount) * scale for name, amount in pairs}


class Vocabulary:
    """A value: extending it makes another."""

    def __init__(self, *, furniture: Rows, objects: Rows, rooms: Rows, varieties: Rows) -> None:
        self.rows = {"furniture": furniture, "object": objects, "room": rooms}
        self.furniture = list(furniture)
        self.objects = list(objects)
        self.rooms = {name: RoomKind(name, row["parent"], amounts(row["furniture"])) for name, row in rooms.items()}
        self._rows = {**furniture, **objects}
        self._kinds: dict[str, Kind] = {}
        self.varieties = varieties
        self._varieties = _varieties(varieties)
        self._plain_names = _names(self._rows)
        self.names = {name: found.type for name, found in self._varieties.items()} | self._plain_names
        self.room_names = _names(rooms)
        self._spellings = {_key(name): name for name in [*self._varieties, *self._plain_names]}
        self._room_keys = {_key(name): room for name, room in self.room_names.items()}

    def lookup(self, words: Sequence[str]) -> Name | None:
        """What exactly this name of an object or of furniture stands for, in either number."""
        for form in forms(words):
            if name := self._spellings.get(form):
                return Name(self._plain_names[name]) if name in self._plain_names else self._varieties[name]
        return None

    def find(self, words: Sequence[str]) -> str | None:
        """The type of object or furniture with exactly this name or alias, in either number."""
        found = self.lookup(words)
        return found.type if found else None

    def synonyms(self, name: str) -> list[str]:
        """A type's own name and its aliases."""
        return [name, *filter(None, self._rows[name]["aliases"].split(";"))]

    def find_room(self, words: Sequence[str]) -> str | None:
        return next((self._room_keys[form] for form in forms(words) if form in self._room_keys), None)

    def kind(self, name: str | None) -> Kind | None:
        """The facts of a type, with what it inherits."""
        if name is None or name not in self._rows:
            return None
        if name not in self._kinds:
            self._kinds[name] = self._read(name)
        return self._kinds[name]

    def is_furniture(self, name: str) -> bool:
        kind = self.kind(name)
        return bool(kind and kind.furniture)

    def lineage(self, name: str) -> list[str]:
        """A type of object or furniture and its ancestors, nearest first."""
        return _lineage(name, self._rows)

    def is_member(self, name: str, category: str) -> bool:
        """Whether a type is a kind of another. An apple is a fruit; a knife block is only kept among the knives."""
        also = self.varieties[category]["also"].split(";") if category in self.varieties else []
        for kin in self.lineage(name):
            if kin == category or kin in also:
                return True
            if kin in self._varieties and not self._varieties[kin].is_kind:
                return False
        return False

    def room_lineage(self, name: str) -> list[str]:
        return _lineage(name, self.rows["room"])

    def _read(self, name: str) -> Kind:
        row = {key: cell for kin in self.lineage(name)[::-1] for key, cell in self._rows[kin].items() if cell}
        size = tuple(float(centimetres) / 100 for centimetres in row["size"].split("x"))
        parent = row.get("parent", "")
        if "door" in row:
            return Kind(
                name,
                parent,
                size,
                inside=float(row["in"]),
                top=float(row["on"]),
                door=DOOR_CHANCES[row["door"]],
                furniture=True,
                rooms=amounts(row["rooms"], 0.01),
            )
        holds = row["holds"].split(";")
        inside = ITEM_CAPACITY if "in" in holds else 0.0
        top = ITEM_CAPACITY if "on" in holds else 0.0
        return Kind(name, parent, size, inside, top, instances=float(row["count"]))


def _lineage(name: str, rows: Rows) -> list[str]:
    lineage = [name]
    while name in rows and (name := rows[name]["parent"]):
        lineage.append(name)
    return lineage


def _names(rows: Rows) -> dict[str, str]:
    aliases = {alias: name for name, row in rows.items() for alias in row["aliases"].split(";") if alias}
    return aliases | {name: name for name in rows}


def _varieties(rows: Rows) -> dict[str, Name]:
    """Read cells such as `coke=coca cola;pepsi`."""
    names = {}
    for kind, row in rows.items():
        for column in "varieties", "alike":
            for entry in filter(None, row[column].split(";")):
                spellings = entry.split("=")
                names.update(dict.fromkeys(spellings, Name(kind, spellings[0], is_kind=column == "varieties")))
    return names


def _key(name: str) -> str:
    # Most names are plain words, and splitting them all would slow every start.
    key = name.replace(" ", "")
    return key if key.isascii() and key.isalpha() else "".join(split(key))


def _shipped(file: str) -> Rows:
    return {row["type"]: row for row in shipped_rows(f"vocabulary/{file}.csv")}


def vocabulary() -> Vocabulary:
    """The shipped vocabulary, with the types that the user has added."""
    global _current
    if _current is None:
        _current = Vocabulary(
            furniture=_shipped("furniture"),
            objects=_shipped("objects"),
            rooms=_shipped("rooms"),
            varieties=_shipped("varieties"),
        )
    return _current


def set_vocabulary(new: Vocabulary) -> None:
    """Use another vocabulary from now on, and forget all that was derived from the last."""
    global _current
    _current = new
    for cached in _word_caches:
        cached.cache_clear()


def word_cache(function: Function) -> Function:
    """Keep the results of a function that reads the vocabulary, until the vocabulary is extended."""
    cached = lru_cache(CACHED_WORDS)(function)
    _word_caches.append(cached)
    return cast(Function, cached)
