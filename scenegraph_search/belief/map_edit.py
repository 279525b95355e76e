"""Changes to the map, with a record of what has been added, moved and removed."""

from functools import cached_property
from typing import Any

import numpy as np

from ..errors import Error
from ..knowledge import understand
from ..scene import Apartment, Node, Relation, Scene
from ..scene.home import is_within
from ..scene.schema import clean_name
from ..sensors import Sighting


class MapEdit:
    """Edits a copy of the map, so that a belief can follow each of its nodes to the next one."""

    def __init__(self, scene: Scene) -> None:
        self.home = Apartment.of(scene)
        self.added: list[str] = []
        self.moves: list[tuple[str, str]] = []
        self.removed: list[str] = []
        self._scene = scene

    def moved(self, path: str) -> str:
        """Where a path of the old map is now."""
        for old, new in self.moves:
            if is_within(path, old):
                path = new + path.removeprefix(old)
        return path

    def add(self, name: str, holder: str, relation: Relation, fields: Any) -> str:
        if "parent" in fields:
            raise Error("A sighting has no key 'parent'. Give its 'place'.")
        path = self.home.add(name, holder, relation, **fields)
        self.added.append(path)
        return path

    def add_room(self, name: str, fields: dict[str, Any], here: str) -> None:
        """A room that a door leads to from `here`."""
        home = self.home
        door = fields.pop("door", None)
        is_linked = any(home.doors.values()) or len(home.rooms) == 1  # without doors, every room is in reach already
        if name not in home.nodes:
            self.add(name, "", "in", fields)
        if is_linked and name not in home.doors.get(here, ()):
            home.connect(here, name, door)

    def move(self, path: str, holder: str, relation: Relation) -> str:
        new_path = self.home.move(path, holder, relation)
        self.moves.append((path, new_path))
        return new_path

    def merge(self, path: str, into: str) -> None:
        """A thing has turned out to be another node of the map, which takes over all that it holds."""
        for child in self.home.children(path):
            self.move(child, into, self.home.nodes[child].relation)
        self.home.remove(path)
        self.moves.append((path, into))

    def remove(self, path: str) -> None:
        self.removed += self.home.subtree(path)
        self.home.remove(path)

    def correct(self, path: str, seen: Sighting, holder: str, usual: Relation) -> str:
        """Where a sighting contradicts the map, the sighting wins. Returns the thing's path."""
        node = self.home.nodes[path]
        stated = None if seen.relation == "door" else seen.relation
        if node.parent != holder or stated not in (None, node.relation):
            path = self.move(path, holder, stated or usual)
            node = self.home.nodes[path]
        changes = {key: value for key, value in seen.fields.items() if _differs(node, key, value)}
        if node.elsewhere:  # it is known now where it stands
            changes["elsewhere"] = None
        if changes:
            self.home.update(path, **changes)
        return path

    def identify(self, seen: Sighting, holder: str, path: str) -> str | None:
        """The node that a sighting is of by its id, its `was`, the `path` that its name gives, or an uncertain edge."""
        nodes = self.home.nodes
        wanted = seen.fields.get("id")
        if wanted is not None and not (path in nodes and nodes[path].id == str(wanted)):
            same = next((other for other, node in nodes.items() if node.id == str(wanted)), None)
            if same or (path in nodes and nodes[path].id):
                return same
        if seen.was is not None and (seen.was in nodes or path not in nodes):
            return self.home.resolve(seen.was)
        if path in nodes:
            return path
        return self._expected(seen, holder) if wanted is None and self._uncertain else None

    @cached_property
    def _uncertain(self) -> list[str]:
        return [self._scene.tree.paths[node] for node in np.flatnonzero(self._scene.tree.uncertain)]

    def _expected(self, seen: Sighting, place: str) -> str | None:
        """A thing of uncertain place that may stand here: one of this name, or else of this type."""
        nodes = {path: self.home.nodes[path] for path in map(self.moved, self._uncertain)}
        here = {
            path: node for path, node in nodes.items() if node.elsewhere and place in (node.parent, *node.elsewhere)
        }
        named = [path for path, node in here.items() if node.name == clean_name(seen.name)]
        alike = [path for path, node in here.items() if understand(node.type).type == understand(seen.type).type]
        return next(iter(named + alike), None)


def nearest(scene: Scene, path: str) -> str:
    """A path or, if the map no longer has it, what held it."""
    while path not in scene.nodes:
        path = path.rpartition("/")[0] or scene.start
    return path


def _differs(node: Node, key: str, value: object) -> bool:
    known = getattr(node, key, ...)
    if isinstance(known, tuple) and isinstance(value, list | tuple | np.ndarray):
        return not np.array_equal(known, value)
    is_door_stated = key == "closed" and node.door_guessed
    return known is ... or isinstance(value, np.ndarray) or known != value or is_door_stated
