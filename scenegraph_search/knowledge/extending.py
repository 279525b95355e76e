"""A user's own types of object, furniture and room."""

import re
from collections.abc import Iterable, Sequence
from typing import Literal

from ..errors import Error, FileError, suggest
from ..files import StrPath
from ..lexicon.spelling import split
from ..lexicon.vocabulary import Vocabulary, set_vocabulary, vocabulary
from ..scene import schema
from ..tables import number, read_rows

MAX_ANCESTORS = 50
MAX_TYPES_IN_FILE = 20_000
# The cells of a type that has no parent to inherit them from.
DEFAULTS = {
    "object": {"holds": "no", "count": "1"},
    "furniture": {"in": "0", "on": "3", "door": "no", "rooms": ""},
    "room": {"furniture": ""},
}


def add_type(
    name: str,
    parent: str | None = None,
    *,
    aliases: Iterable[str] = (),
    size: Sequence[float] | None = None,
    kind: Literal["object", "furniture", "room"] | None = None,
) -> None:
    """Add a type to the vocabulary of this process, or add to a type that it has.

    Args:
        name: The name of the type.
        parent: A known type, from which it inherits all that is not given here.
        aliases: Other names for it. One that a shipped type has is taken from that type.
        size: Its typical [width, depth, height] in metres.
        kind: "object", "furniture" or "room". By default it is that of the parent.

    Raises:
        Error: If a new type has neither a known parent nor a kind and a size, or if its name is taken.
    """
    draft = _Draft(vocabulary())
    draft.add(name, parent, [aliases] if isinstance(aliases, str) else aliases, size, kind)
    set_vocabulary(draft.vocabulary())


def add_types(path: StrPath) -> None:
    """Add all types of a CSV file, or none. Its columns are `type`, and any of `parent`, `aliases`, `size`, `kind`.

    As in the shipped files, aliases are separated by `;` and a size is `WxDxH` in centimetres.
    A parent stands above its children. Raises `sgs.Error` with the line of the first bad row.
    """
    draft = _Draft(vocabulary())
    for count, (line, row) in enumerate(read_rows(path, ["type"], ["parent", "aliases", "size", "kind"])):
        try:
            if count == MAX_TYPES_IN_FILE:
                raise Error(f"More than the limit of {MAX_TYPES_IN_FILE:,} types.")
            draft.add(row["type"], row["parent"], row["aliases"].split(";"), _metres(row["size"]), row["kind"].lower())
        except Error as error:
            raise FileError.at(path, line, str(error)) from None
    set_vocabulary(draft.vocabulary())


class _Draft:
    """The rows of a vocabulary while they are changed."""

    def __init__(self, base: Vocabulary) -> None:
        self.base = base
        self.rows = {kind: {name: dict(row) for name, row in rows.items()} for kind, rows in base.rows.items()}

    def vocabulary(self) -> Vocabulary:
        return Vocabulary(
            furniture=self.rows["furniture"],
            objects=self.rows["object"],
            rooms=self.rows["room"],
            varieties=self.base.varieties,
        )

    def add(
        self, name: str, parent: str | None, aliases: Iterable[str], size: Sequence[float] | None, kind: str | None
    ) -> None:
        name = " ".join(split(name))
        if not name:
            raise Error("A type needs a name.")
        if kind and kind not in self.rows:
            raise Error(f"The kind of a type is object, furniture or room; not {kind!r}.")
        if parent:
            kind, parent = self._existing(parent, kind)
        elif not kind or self._find(name, kind):
            kind, name = self._existing(name, kind)
        rival = {"object": "furniture", "furniture": "object"}.get(kind)
        if rival and name in self.rows[rival]:
            raise Error(f"{name!r} is already a type of {rival}. Choose another name.")
        row = self.rows[kind].setdefault(name, self._new_row(name, kind, inherits=bool(parent)))
        if parent:
            self._check_ancestors(name, parent, kind)
            row["parent"] = parent
        if size is not None:
            row["size"] = _centimetres(size)
        if kind != "room" and not row["parent"] and not row["size"]:
            raise Error(f"{name!r} has no parent to take its size from. Give it a parent or a size.")
        if kind == "room" and parent and not row["furniture"]:
            row["furniture"] = self.rows[kind][parent]["furniture"]
        for alias in aliases:
            self._add_alias(" ".join(split(alias)), name, kind)

    def _new_row(self, name: str, kind: str, inherits: bool) -> dict[str, str]:
        cells = dict.fromkeys(DEFAULTS[kind], "") if inherits else DEFAULTS[kind]
        return {"type": name, "parent": "", "aliases": "", "size": "", **cells}

    def _find(self, word: str, kind: str) -> str | None:
        """The type of this kind that a word names."""
        words = split(word)
        if " ".join(words) in self.rows[kind]:
            return " ".join(words)
        found = self.base.find_room(words) if kind == "room" else self.base.find(words)
        return found if found in self.rows[kind] else None

    def _existing(self, word: str, kind: str | None) -> tuple[str, str]:
        """The kind and the type that a word names."""
        kinds = [kind] if kind else list(self.rows)
        for each in kinds:
            if found := self._find(word, each):
                return each, found
        hint = suggest(word, (name for each in kinds for name in self.rows[each]))
        raise Error(f"There is no type {word!r}. A new type needs a parent that exists, or a kind and a size.{hint}")

    def _check_ancestors(self, name: str, parent: str, kind: str) -> None:
        ancestor = parent
        for _ in range(MAX_ANCESTORS):
            if ancestor == name:
                raise Error(f"{parent!r} cannot be the parent of {name!r}, as it is a kind of it.")
            ancestor = self.rows[kind][ancestor]["parent"]
            if not ancestor:
                return
        raise Error(f"{name!r} would have more than the limit of {MAX_ANCESTORS} ancestors.")

    def _add_alias(self, alias: str, name: str, kind: str) -> None:
        """A user's alias is taken from the shipped type that had it."""
        if not alias or alias == name:
            return
        kinds = ["room"] if kind == "room" else ["furniture", "object"]
        for each in kinds:
            if alias in self.rows[each]:
                raise Error(f"{alias!r} is a type of its own, so it cannot be an alias of {name!r}.")
            if holder := self._find(alias, each):
                row = self.rows[each][holder]
                kept = [other for other in row["aliases"].split(";") if "".join(split(other)) != alias.replace(" ", "")]
                row["aliases"] = ";".join(kept)
        self.rows[kind][name]["aliases"] += f";{alias}"


def _metres(cell: str) -> list[float] | None:
    if not cell:
        return None
    try:
        return [number(part) / 100 for part in re.split("[xX\N{MULTIPLICATION SIGN}]", cell)]
    except ValueError:
        raise Error(f"A size is WxDxH in centimetres, such as 30x20x5; not {cell!r}.") from None


def _centimetres(size: Sequence[float]) -> str:
    values, faults = schema.convert(schema.Thing, {"size": list(size)})
    if faults:
        raise Error(faults[0][1])
    return "x".join(f"{100 * metres:g}" for metres in values["size"])
