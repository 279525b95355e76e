"""Sightings written onto a map."""

from collections import Counter

from ..errors import Error
from ..knowledge.words import usual_relation
from ..reasoning import Target
from ..scene import Apartment, Relation
from ..scene.layout import room_of
from .actions import Sighting


class MapUpdate:
    """The sightings of one report at `place`, applied to a copy of the map. Seeing a thing again adds no other.

    The target goes on the map only if the detector is `trusted`.
    """

    def __init__(self, home: Apartment, place: str, opened: bool, target: Target, trusted: bool) -> None:
        self.home, self.place, self.opened, self.target, self.trusted = home.copy(), place, opened, target, trusted
        self.holder: str | None = None  # of the target
        self.changed = self.new_sites = self.new_ground = False
        self.moves: list[tuple[str, str]] = []
        self._times = Counter[tuple[str, str]]()

    def moved(self, path: str) -> str:
        """Where a path of the old map is now."""
        for old, new in self.moves:
            path = new + path[len(old) :] if f"{path}/".startswith(f"{old}/") else path
        return path

    def see(self, seen: Sighting) -> None:
        place = self.home.resolve(seen.place or self.place)
        if seen.relation == "door":
            return self._room(seen, room_of(place))
        if seen.relation not in ("in", "on", None):
            raise Error(f"A sighting's relation is 'in', 'on' or 'door'; not {seen.relation!r}.")
        if seen.is_of(self.target):
            self.holder = self.holder or place
            if not self.trusted:
                return None
        self._times[place, seen.name] += 1
        name = seen.name if (times := self._times[place, seen.name]) == 1 else f"{seen.name}_{times}"
        if path := self._identify(seen, f"{place}/{name}"):
            return self._again(seen, path, place, seen.relation)
        path = self.home.add(name, place, seen.relation or self._usual_relation(place), **seen.fields)
        self.changed = True
        self.new_sites |= self.home.nodes[path].closed
        self.new_ground |= "/" not in place

    def _room(self, seen: Sighting, here: str) -> None:
        home, fields = self.home, dict(seen.fields)
        door = fields.pop("door", None)
        linked = any(home.doors.values()) or len(home.rooms) == 1  # without doors, every room is in reach already
        if seen.name not in home.rooms:
            home.add(seen.name, **fields)
            self.changed = self.new_ground = True
        if linked and seen.name not in home.doors.get(here, ()):
            home.connect(here, seen.name, door)
            self.changed = self.new_ground = True

    def _again(self, seen: Sighting, path: str, place: str, relation: Relation | None) -> None:
        """Where a sighting contradicts the map, the sighting wins."""
        home, node = self.home, self.home.nodes[path]
        if node.parent != place or relation not in (None, node.relation):
            self.moves.append((path, path := home.move(path, place, relation or self._usual_relation(place))))
        if fields := {k: v for k, v in seen.fields.items() if v != getattr(home.nodes[path], k, ...)}:
            home.update(path, **fields)
        if home.nodes[path].elsewhere:  # the doubt is settled
            home.update(path, elsewhere=None)
        if home.nodes[path] != node:
            self.changed = self.new_sites = True
            self.new_ground |= "/" not in place or "/" not in node.parent

    def _identify(self, seen: Sighting, path: str) -> str | None:
        """The node of the map that a sighting is of."""
        nodes = self.home.nodes
        if (wanted := seen.fields.get("id")) is not None and not (path in nodes and nodes[path].id == str(wanted)):
            same = next((p for p, node in nodes.items() if node.id == str(wanted)), None)
            if same or (path in nodes and nodes[path].id):
                return same
        if seen.was is not None and (seen.was in nodes or path not in nodes):
            return self.home.resolve(seen.was)
        return path if path in nodes else None

    def _usual_relation(self, place: str) -> Relation:
        return usual_relation(self.home.nodes[place], self.opened and place == self.place)
