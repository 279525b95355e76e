"""A home: rooms, furniture and items in one tree, and the doors between the rooms."""

from collections.abc import Callable, Hashable, Iterator, Mapping
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, TypeVar

from ..errors import Error, suggest
from . import schema
from .schema import Node, Point, Relation, fold
from .tree import RELATIONS, Tree

if TYPE_CHECKING:
    import networkx as nx

T = TypeVar("T")
MAX_CACHED = 512  # a server is asked for any number of targets


class PlaceError(Error):
    """A place is unknown or ambiguous, or an edit would break the home."""


class Apartment:
    """A scene graph. Every node is known by its path, and any unambiguous end of a path names it.

    >>> home = Apartment()
    >>> home.add("kitchen"), home.add("table", "kitchen"), home.add("cup", "table", "on")
    ('kitchen', 'kitchen/table', 'kitchen/table/cup')
    """

    def __init__(self, name: str = "", tidy: bool = False) -> None:
        self.name, self.tidy = name, tidy
        self.map: Path | None = None
        self._start: str | None = None
        self._nodes: dict[str, Node] = {}
        self._children: dict[str, list[str]] = {}
        self._doors: dict[str, dict[str, Point | None]] = {}
        self._cache: dict[Hashable, Any] = {}

    def __repr__(self) -> str:
        return f"<Apartment {self.name!r}: {len(self.rooms)} rooms, {len(self._nodes)} nodes>"

    def __setattr__(self, name: str, value: Any) -> None:
        super().__setattr__(name, value)
        if name in ("name", "tidy", "map"):  # these are edits too
            self._cache = {}

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_cache": {}}

    @property
    def nodes(self) -> Mapping[str, Node]:
        """Every node by its path, parents before their children."""
        return MappingProxyType(self._nodes)

    @property
    def rooms(self) -> list[str]:
        return self.children("")

    @property
    def doors(self) -> Mapping[str, Mapping[str, Point | None]]:
        """For each room with doors, its neighbours and the doors' positions, where known."""
        return self._doors

    @property
    def start(self) -> str:
        """The room in which a robot starts."""
        return self._start or next(iter(self._children.get("", ())), "")

    @start.setter
    def start(self, room: str) -> None:
        self._start = self._room(room)
        self._cache = {}

    @property
    def tree(self) -> Tree:
        return self.cached("tree", lambda: Tree.of(self._nodes, self._children))

    @property
    def graph(self) -> "nx.DiGraph[str]":
        """The home as a read-only graph. Edit `home.graph.copy()` and pass it to `from_graph`."""
        from .graph import to_graph

        return self.cached("graph", lambda: to_graph(self))

    def cached(self, key: Hashable, make: Callable[[], T]) -> T:
        """What `make` derives from this home, kept until the next edit."""
        cache = self._cache
        if key not in cache:
            if len(cache) > MAX_CACHED or len(cache) * len(self._nodes) > 16 * schema.MAX_NODES:
                cache = self._cache = {name: value for name, value in list(cache.items()) if isinstance(name, str)}
            cache[key] = make()
        value: T = cache[key]
        return value

    def children(self, path: str) -> list[str]:
        return list(self._children.get(path, ()))

    def subtree(self, path: str) -> Iterator[str]:
        """A path and everything below it, parents first."""
        stack = [path]
        while stack:
            yield (path := stack.pop())
            stack += reversed(self._children.get(path, ()))

    def resolve(self, place: str) -> str:
        """The full path of a place. Letter case, spaces and underscores matter only to break a tie."""
        if place in self._nodes:
            return place
        parts = [part.strip() for part in place.strip().strip("/").split("/")]
        typed, folded = "/" + "/".join(parts), fold("/" + "/".join(parts))
        named = self.cached("names", self._by_name).get(fold(parts[-1]), [])
        loose = [path for path in named if fold(f"/{path}").endswith(folded)]
        exact = [path for path in loose if f"/{path}".endswith(typed)]
        matches = exact or [path for path in loose if fold(f"/{path}") == folded] or loose
        if not matches:
            ends = ("/".join(path.split("/")[-len(parts) :]) for path in self._nodes)
            raise PlaceError(f"There is no place {place[:200]!r}.{suggest(typed[1:], ends)}")
        if len(matches) > 1:
            raise PlaceError(f"{place!r} could be {', '.join(matches[:6])}{', ...' * (len(matches) > 6)}. Say which.")
        return matches[0]

    def copy(self) -> "Apartment":
        home = Apartment()
        home.__dict__.update(self.__dict__)  # the cache is shared until either is edited
        home._nodes = dict(self._nodes)
        home._children = {path: list(children) for path, children in self._children.items()}
        home._doors = {room: dict(doors) for room, doors in self._doors.items()}
        return home

    def add(self, name: str, parent: str = "", relation: Relation = "in", **fields: Any) -> str:
        """Add a room, or a thing in or on `parent`, with a file's keys. A taken name is numbered. Returns its path."""
        parent = parent and self.resolve(parent)
        if fault := schema.name_fault(name := name.strip()):
            raise PlaceError(fault)
        node = Node(self._free_name(parent, name), parent, relation, schema.default_type(name))
        self._check_room_for(parent, relation, [node.name], 1)
        return self.insert(node._replace(**self._checked(node, fields)))

    def insert(self, node: Node) -> str:
        """Add a node that is known to be valid, such as one of another apartment."""
        path = f"{node.parent}/{node.name}" if node.parent else node.name
        if path not in self._nodes:
            self._children.setdefault(node.parent, []).append(path)
        self._nodes[path], self._cache = node, {}
        return path

    def update(self, place: str, **fields: Any) -> None:
        """Change a node's fields, such as `closed=False`."""
        path = self.resolve(place)
        self._nodes[path] = self._nodes[path]._replace(**self._checked(self._nodes[path], fields))
        self._cache = {"names": self._cache["names"]} if "names" in self._cache else {}

    def remove(self, place: str) -> None:
        """Remove a node with all that it holds."""
        path = self.resolve(place)
        self._detach(path, None)
        for other in self._doors.pop(path, ()):
            del self._doors[other][path]
        if self._start == path:
            self._start = None

    def move(self, place: str, parent: str, relation: Relation = "in") -> str:
        """Carry a thing, with all that it holds, to another place. Their positions are then unknown."""
        path, parent = self.resolve(place), self.resolve(parent)
        top = self._nodes[path]
        if not top.parent or f"{parent}/".startswith(f"{path}/"):
            raise PlaceError(f"{path!r} cannot move to {parent!r}: a room stays, and nothing holds itself.")
        name = top.name if top.parent == parent else self._free_name(parent, top.name)
        moved = {old: self._nodes[old] for old in self.subtree(path)}
        self._check_room_for(parent, relation, [name + old[len(path) :] for old in moved], 0)
        new = f"{parent}/{name}"
        self._detach(path, new)
        self.insert(top._replace(name=name, parent=parent, relation=relation, position=None, elsewhere=None))
        for node in list(moved.values())[1:]:
            self.insert(node._replace(parent=new + node.parent[len(path) :], position=None))
        return new

    def connect(self, room: str, other: str, position: Point | None = None) -> None:
        """Add a door between two rooms."""
        a, b = self._room(room), self._room(other)
        if a == b:
            raise PlaceError(f"A door of {a!r} leads back to it. List only other rooms.")
        known = self._doors.get(a, {}).get(b)
        if position is not None:
            position = _valid(schema.Door, {"door": position})["door"]
            if known and position and known[:2] != position[:2]:
                raise PlaceError(f"The door between {a!r} and {b!r} has two positions. Keep one.")
        for here, there in (a, b), (b, a):
            if len(doors := self._doors.get(here, {})) >= schema.MAX_DOORS and there not in doors:
                raise PlaceError(f"{here!r} has more than the limit of {schema.MAX_DOORS} doors.")
        self._doors.setdefault(a, {})[b] = self._doors.setdefault(b, {})[a] = position or known
        self._cache = {}

    def _room(self, name: str) -> str:
        if name in self._nodes and not self._nodes[name].parent:
            return name
        matches = [room for room in self.rooms if fold(room) == fold(name)]
        if len(matches) != 1:
            raise PlaceError(f"There is no room {name[:200]!r}.{suggest(name, self.rooms)}")
        return matches[0]

    def _by_name(self) -> dict[str, list[str]]:
        names: dict[str, list[str]] = {}
        for path, node in self._nodes.items():
            names.setdefault(fold(node.name), []).append(path)
        return names

    def _free_name(self, parent: str, name: str) -> str:
        free, number = name, 1
        while (f"{parent}/{free}" if parent else free) in self._nodes:
            number += 1
            free = f"{name}_{number}"
        return free

    def _check_room_for(self, parent: str, relation: str, below: list[str], added: int) -> None:
        """Refuse an edit after which the home could not be saved and read again."""
        if relation not in RELATIONS or not (parent or relation == "in"):
            raise PlaceError(f"A relation is 'in' or, for a thing, 'on'; not {relation!r}.")
        paths = [f"{parent}/{path}".lstrip("/") for path in below]
        if any(path.count("/") >= schema.MAX_DEPTH or len(path) > schema.MAX_PATH for path in paths):
            raise PlaceError(f"A path is limited to {schema.MAX_DEPTH} levels and {schema.MAX_PATH} characters.")
        if len(self._nodes) + added > schema.MAX_NODES:
            raise PlaceError(f"A home is limited to {schema.MAX_NODES:,} rooms and things.")

    def _checked(self, node: Node, fields: dict[str, Any]) -> dict[str, Any]:
        kind = schema.Thing if node.parent else schema.Room
        values = _valid(kind, {key: value for key, value in fields.items() if value is not None})
        if others := values.get("elsewhere"):
            values["elsewhere"] = others = {self.resolve(place): chance for place, chance in others.items()}
            inside = f"{node.parent}/{node.name}/"
            if not node.parent or sum(others.values()) > 1 + 1e-9 or any(f"{p}/".startswith(inside) for p in others):
                raise PlaceError(
                    "'elsewhere' takes places outside the thing, with probabilities that sum to at most 1."
                )
        defaults = Node._field_defaults
        return {key: defaults[key] for key, value in fields.items() if value is None and key in defaults} | values

    def _detach(self, path: str, new: str | None) -> None:
        """Take a subtree out, and point what refers to it at `new`."""
        self._children[self._nodes[path].parent].remove(path)
        for gone in list(self.subtree(path)):
            del self._nodes[gone]
            self._children.pop(gone, None)
        for other, node in self._nodes.items():
            if node.elsewhere:
                kept = {p: c for p, c in node.elsewhere.items() if not f"{p}/".startswith(f"{path}/")}
                moved = {new + p[len(path) :]: c for p, c in node.elsewhere.items() if new and p not in kept}
                self._nodes[other] = node._replace(elsewhere=kept | moved or None)
        self._cache = {}


def _valid(kind: type, fields: dict[str, Any]) -> dict[str, Any]:
    values, faults = schema.convert(kind, fields)
    if faults:
        raise PlaceError(" ".join(message for _, message in faults))
    return values
