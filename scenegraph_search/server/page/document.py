"""A home's YAML as data that can be changed place by place, whichever of the file format's forms it is in."""

from collections.abc import Iterator, Sequence
from typing import Any

from ...scene import RELATIONS, Home, PlaceError, Relation, schema
from ...scene.home import is_room, is_within
from ...scene.schema import Point, default_type, fold
from .source import Source, adopting, comments_of, entry_of, respelled
from .splicing import rewritten

Fields = dict[str, Any]
DIGITS = 3  # millimetres, and a twentieth of a degree


class Document:
    """Places keep the paths that they have in `home`, which is what `text` says, until the new text is taken.

    The keys and items of the data carry their comments, so a name that moves or changes is never made anew.
    """

    def __init__(self, text: str, home: Home) -> None:
        self.home = home
        self._source = Source(text)
        self._root = self._source.data
        self._fields: dict[str, Fields] = {"": self._root}
        self._opened: set[str] = set()
        self._lists: list[tuple[Fields, str, bool]] = []  # to write as lists again, if need be with items' fields
        self._short: list[tuple[Fields, Fields]] = []  # contents, and fields in them that were a list or nothing

    def text(self) -> str:
        for fields, key, has_fields in reversed(self._lists):
            entries = fields.get(key)
            if isinstance(entries, dict) and (has_fields or not any(entries.values())):
                fields[key] = [{name: own} if own else name for name, own in entries.items()]
        rooms = self._root[_spelling(self._root, "rooms")]
        for contents, fields in self._short:
            if not fields or (contents is rooms and list(fields) == ["in"] and isinstance(fields["in"], list)):
                contents.update({name: fields.get("in") for name, own in contents.items() if own is fields})
        return rewritten(self._source, self._root)

    @property
    def version(self) -> int:
        fields = self._fields_of("")
        return int(fields.get(_spelling(fields, "version"), schema.VERSION))

    def set(self, path: str, key: str, value: object) -> None:
        """Give a key to a place, or to the file if the path is empty. None removes the key."""
        fields = self._fields_of(path)
        key = _spelling(fields, key)
        if value is None:
            fields.pop(key, None)
        elif key in fields:
            fields[key] = _as_text(value, fields[key])
        else:
            _insert_before_contents(fields, key, _as_text(value))

    def set_outline(self, room: str, corners: Sequence[Point], origins: Sequence[tuple[str, int] | None]) -> None:
        """`origins` has, for each corner, the room and the number of the one that it was."""

        def stated(room: str, number: int) -> Any:
            fields = self._fields_of(room)
            outline = fields.get(_spelling(fields, "outline"))
            return outline and outline[number]

        outline = [_as_text(corner, origin and stated(*origin)) for corner, origin in zip(corners, origins)]
        self.set(room, "outline", outline)
        for key in "position", "size":  # they were those of the old shape
            self.set(room, key, None)

    def add(self, parent: str, relation: Relation, name: str, fields: Fields) -> str:
        """Add a room, or a thing, under a name that is free there. Returns its path."""
        return self._put(parent, relation, name, _as_text(fields))

    def remove(self, path: str, successor: str | None = None) -> None:
        """What refers to the place is dropped, or refers to its `successor`, which also takes its comments."""
        if is_room(path):
            for other in self.home.doors.get(path, ()):
                self.set_door(path, other, exists=False)
        self._redirect(path, successor)
        fields = self._fields_of(path)
        name = self._take(path)
        if successor:
            heir = self.home.nodes[successor]
            siblings = self._contents(heir.parent, heir.relation)
            for word in name, *fields:
                _replace_key(siblings, heir.name, adopting(_key(siblings, heir.name), word))

    def move(self, path: str, parent: str, relation: Relation) -> str:
        fields = self._fields_of(path)
        moved = self._put(parent, relation, self._take(path), fields)
        self._redirect(path, moved)
        return moved

    def rename(self, path: str, name: str) -> str:
        node = self.home.nodes[path]
        name = self._free_name(node.parent, name, own=node.name)
        renamed = _path(node.parent, name)
        self._redirect(path, renamed)
        for other in self.home.doors.get(path, ()):
            _rename_key(self._doors(other), path, name)
        _rename_key(self._contents(node.parent, node.relation), node.name, name)
        return renamed

    def set_door(self, room: str, other: str, position: Point | None = None, exists: bool = True) -> None:
        """Either side may state a door. It is changed wherever it is stated."""
        sides = [(here, there) for here, there in [(room, other), (other, room)] if there in self._doors(here)]
        for here, there in sides or [(room, other)]:
            if exists:
                self._put_door(here, there, _as_text(position, self._doors(here).get(there)))
            elif sides:
                self._take_door(here, there)

    def move_door(self, room: str, other: str, new_room: str) -> None:
        """Let the door between `room` and `other` lead from `new_room` instead."""
        _rename_key(self._doors(other), room, new_room)
        if other in (doors := self._doors(room)):
            position = doors[other]
            self._put_door(new_room, self._take_door(room, other), position)

    def _put_door(self, room: str, other: str, position: Any) -> None:
        fields = self._fields_of(room)
        if not self._doors(room):
            self.set(room, "doors", {})
        key = _spelling(fields, "doors")
        fields[key][other] = position
        self._lists.append((fields, key, False))

    def _take_door(self, room: str, other: str) -> str:
        fields = self._fields_of(room)
        return self._take_from(fields, _spelling(fields, "doors"), other)

    def _doors(self, room: str) -> Fields:
        """The doors that a room states, by the exact names of the rooms that they lead to."""
        fields = self._fields_of(room)
        key = _spelling(fields, "doors")
        stated = fields.get(key)
        if not stated:
            return {}
        if not isinstance(stated, dict):
            self._lists.append((fields, key, False))
        exact = {fold(name): name for name in self.home.doors.get(room, ())}
        doors = {
            name if name in self.home.nodes else respelled(name, exact.get(fold(name), name)): position
            for name, position in _entries(stated)
        }
        fields[key] = doors
        return doors

    def _redirect(self, path: str, new_path: str | None) -> None:
        """Point the start and the uncertain edges that lead into a place at its new path, or drop them."""
        if path == self.home.start and _spelling(self._root, "start") in self._root:
            self.set("", "start", new_path)
        for other, node in self.home.nodes.items():
            if node.elsewhere and any(is_within(place, path) for place in node.elsewhere):
                fields = self._fields_of(other)
                stated = fields.get(_spelling(fields, "elsewhere"), {})
                candidates = {}
                for place, chance in stated.items():
                    exact = self._resolved(place)
                    if not is_within(exact, path):
                        candidates[place] = chance
                    elif new_path:
                        candidates[respelled(place, new_path + exact.removeprefix(path))] = chance
                self.set(other, "elsewhere", candidates or None)

    def _resolved(self, place: str) -> str:
        """A candidate's path. One that this edit has redirected already is not in the old home."""
        try:
            return self.home.resolve(place)
        except PlaceError:
            return place

    def _put(self, parent: str, relation: Relation, name: str, fields: Fields) -> str:
        free = self._free_name(parent, name)
        if default_type(free) != default_type(name):
            fields.setdefault(_spelling(fields, "type"), default_type(name))
        holder = self._fields_of(parent)
        key = _contents_key(holder, parent, relation)
        if not holder.get(key):
            holder[key] = {}
            self._lists.append((holder, key, False))
        holder[key][respelled(name, free)] = fields or None
        self._fields[_path(parent, free)] = fields
        self._opened.add(_path(parent, free))
        return _path(parent, free)

    def _take(self, path: str) -> str:
        node = self.home.nodes[path]
        self._contents(node.parent, node.relation)
        holder = self._fields_of(node.parent)
        return self._take_from(holder, _contents_key(holder, node.parent, node.relation), node.name)

    def _take_from(self, fields: Fields, key: str, name: str) -> str:
        """Remove a name from under a key, and return it with its comments. A key goes with its last name."""
        name = _key(fields[key], name)
        del fields[key][name]
        if fields[key]:
            return name
        entry = entry_of(key)
        if entry and comments_of(key) and not self._source.is_one_line(entry):
            fields[key] = None  # its comments are about the list, and not about that name
            return name
        del fields[key]
        return adopting(name, key)

    def _free_name(self, parent: str, name: str, own: str = "") -> str:
        taken = {other for relation in RELATIONS for other in self._contents(parent, relation)} - {own}
        numbered = (f"{default_type(name)}_{number}" for number in range(2, len(taken) + 2))
        return name if name not in taken else next(free for free in numbered if free not in taken)

    def _fields_of(self, path: str) -> Fields:
        if path not in self._fields:
            node = self.home.nodes[path]
            contents = self._contents(node.parent, node.relation)
            fields = contents[node.name]
            if not isinstance(fields, dict):
                fields = {"in": fields} if fields else {}
                self._short.append((contents, fields))
            contents[node.name] = self._fields[path] = fields
        return self._fields[path]

    def _contents(self, path: str, relation: Relation) -> Fields:
        """What is in or on a place, as a mapping. A repeated name gets the number that the reader gave it."""
        holder = self._fields_of(path)
        if path not in self._opened:
            self._opened.add(path)
            nodes = [self.home.nodes[child] for child in self.home.children(path)]
            children = iter(sorted(nodes, key=lambda node: RELATIONS.index(node.relation)))
            for key in dict.fromkeys(_contents_key(holder, path, each) for each in RELATIONS):
                if not (stated := holder.get(key)):
                    continue
                holder[key] = {}
                for (name, own), node in zip(_entries(stated), children):
                    is_retyped = node.name != name and node.type != default_type(node.name)
                    holder[key][respelled(name, node.name)] = {"type": node.type, **(own or {})} if is_retyped else own
                if not isinstance(stated, dict):
                    self._lists.append((holder, key, any(holder[key].values())))
        return holder.get(_contents_key(holder, path, relation)) or {}


def _entries(stated: Any) -> Iterator[tuple[str, Any]]:
    """The names in a mapping, a list or a single name, with what is said of each."""
    if isinstance(stated, dict):
        yield from stated.items()
    elif isinstance(stated, list):
        for item in stated:
            yield from _entries(item)
    elif stated is not None:
        yield stated, None


def _contents_key(fields: Fields, path: str, relation: Relation) -> str:
    return _spelling(fields, relation if path else "rooms")


def _spelling(fields: Fields, key: str) -> str:
    """A key as the file has it, in any letter case. A YAML 1.1 tool makes `true` of `on`."""
    same = (key, "true") if key == "on" else (key,)
    return next((typed for typed in fields if typed.strip().casefold() in same), key)


def _insert_before_contents(fields: Fields, key: str, value: Any) -> None:
    """A place's own keys read best above the long lists of what it holds."""
    contents = [typed for name in ("rooms", *RELATIONS) if (typed := _spelling(fields, name)) in fields]
    fields[key] = value
    for typed in [typed for typed in fields if typed in contents]:
        fields[typed] = fields.pop(typed)


def _key(mapping: Fields, name: str) -> str:
    """The key itself, which has the comments, and not just an equal string."""
    return next(key for key in mapping if key == name)


def _rename_key(mapping: Fields, old: str, new: str) -> None:
    if old in mapping:
        _replace_key(mapping, old, respelled(_key(mapping, old), new))


def _replace_key(mapping: Fields, old: str, new: str) -> None:
    renamed = {new if key == old else key: value for key, value in mapping.items()}
    mapping.clear()
    mapping.update(renamed)


def _path(parent: str, name: str) -> str:
    return f"{parent}/{name}" if parent else name


def _as_text(value: Any, old: Any = None) -> Any:
    """Data as the reader has it, with every scalar a string. Numbers take the places of those in the `old` value."""
    if isinstance(value, dict):
        return {key: _as_text(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        olds = old if isinstance(old, list) else []
        return [_as_text(each, olds[i] if i < len(olds) else None) for i, each in enumerate(value)]
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float):
        if isinstance(old, str) and float(old) == value:
            return old
        return respelled(old, str(round(float(value), DIGITS) + 0.0).removesuffix(".0"))  # adding 0 turns -0 into 0
    return value
