"""Where things stand, and how far it is from one to another through the doors."""

from collections.abc import Collection, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from .apartment import Apartment
from .schema import Point

Floats = NDArray[np.float64]
NOMINAL_LEG = 2.5  # metres between two points of a room when either has no position
STAIR = 5.0  # metres for each floor climbed
WALL = 0.3  # outlines this close share a wall


def room_of(path: str) -> str:
    return path.partition("/")[0]


def position(home: Apartment, path: str) -> Point | None:
    """The [x, y] of a node: its own, a point inside a room's outline, or that of the furniture that holds it."""
    node = home.nodes[path]
    if node.position:
        return node.position[:2]
    if node.outline:
        import shapely

        room = shapely.Polygon(node.outline)
        centre = room.centroid if room.contains(room.centroid) else room.representative_point()
        return centre.x, centre.y
    if node.parent:
        return position(home, node.parent) if "/" in node.parent else None
    placed = [p[:2] for child in home.children(path) if (p := home.nodes[child].position)]
    return tuple(np.mean(placed, axis=0).tolist()) if placed else None


def door_position(home: Apartment, room: str, other: str) -> Point | None:
    """As the file gives it, else the middle of the wall that the rooms share, else between them."""
    if given := home.doors[room][other]:
        return given[:2]
    a, b = (home.nodes[name] for name in sorted((room, other)))
    if a.outline and b.outline and a.floor == b.floor:
        import shapely

        shared = shapely.LinearRing(a.outline).intersection(shapely.Polygon(b.outline).buffer(WALL, join_style="mitre"))
        if shared.length:
            walls = shapely.get_parts(shapely.line_merge(shared))
            middle = max(walls, key=lambda wall: wall.length).interpolate(0.5, normalized=True)
            return middle.x, middle.y
    p, q = position(home, room), position(home, other)
    return ((p[0] + q[0]) / 2, (p[1] + q[1]) / 2) if p and q else None


class Layout:
    """Travel in straight lines within a room, and between rooms through doors that avoid `blocked` rooms.

    A home's map gives the lengths wherever it knows a way. The doors still say which rooms can be reached.
    """

    def __init__(self, home: Apartment, blocked: Collection[str] = ()) -> None:
        self.home, self.blocked = home, frozenset(blocked)
        self._points: dict[str, Point] = {}
        self._spots: dict[str, Point] = {}  # where a robot stands on the map
        # Each side of a door is a waypoint, so that a stair has a length.
        sides = [(a, b) for a, doors in home.doors.items() for b in doors if not self.blocked & {a, b}]
        self._sides = {side: i for i, side in enumerate(sides)}
        self._of_room: dict[str, list[int]] = {}
        for (room, _), i in self._sides.items():
            self._of_room.setdefault(room, []).append(i)
        self._doorways = np.array([door_position(home, *side) or (np.nan,) * 2 for side in sides]).reshape(-1, 2)
        self._paths: dict[int, tuple[Floats, NDArray[np.intp]]] = {}
        self._links = self._link() if sides else None

    def points(self, places: Sequence[str]) -> Floats:
        """(n, 2) positions, NaN where unknown."""
        for place in places:
            if place not in self._points:
                self._points[place] = position(self.home, place) or (np.nan, np.nan)
        return np.array([self._points[place] for place in places]).reshape(-1, 2)

    def distances(self, origins: Sequence[str], goals: Sequence[str]) -> Floats:
        """(origins, goals) metres; infinite where there is no way."""
        p, q = self.points(origins), self.points(goals)
        starts, ends = _by_room(origins), _by_room(goals)
        if any(self.home.doors.values()):
            metres = self._through_doors(p, starts, q, ends)
            for room in starts.keys() & ends.keys():
                metres[np.ix_(starts[room], ends[room])] = _legs(p[starts[room]], q[ends[room]])
        else:
            metres = _legs(p, q, unknown=np.nan)
            rooms = [np.array([room_of(place) for place in places], dtype=str) for places in (origins, goals)]
            metres = np.where(np.isnan(metres), NOMINAL_LEG * (1 + (rooms[0][:, None] != rooms[1])), metres)
            floors = [[self.home.nodes[room].floor for room in names] for names in rooms]
            metres += STAIR * np.abs(np.subtract.outer(*floors))
        if self.home.map:
            metres = self._on_map(origins, goals, metres)
        column = {goal: j for j, goal in enumerate(goals)}
        for i, origin in enumerate(origins):
            if origin in column:
                metres[i, column[origin]] = 0
        for room in self.blocked & ends.keys():
            metres[:, ends[room]] = np.inf
        return metres

    def rooms_between(self, origin: str, goal: str) -> list[str]:
        """The rooms that the shortest way enters, in order. There must be a way."""
        a, b = room_of(origin), room_of(goal)
        if a == b or self._links is None:
            return [b] * (a != b)
        exits, entries = self._of_room[a], self._of_room[b]
        first, last = (
            _legs(self.points([origin]), self._doorways[exits]),
            _legs(self.points([goal]), self._doorways[entries]),
        )
        total = first.T + np.array([self._from(i)[0][entries] for i in exits]) + last
        i, j = np.unravel_index(total.argmin(), total.shape)
        before, sides, way = self._from(exits[i])[1], list(self._sides), [entries[j]]
        while way[-1] != exits[i]:
            way.append(int(before[way[-1]]))
        return [there for here, there in pairwise(sides[k][0] for k in reversed(way)) if here != there]

    def _on_map(self, origins: Sequence[str], goals: Sequence[str], metres: Floats) -> Floats:
        from .occupancy import occupancy

        grid = occupancy(self.home)
        assert grid is not None
        pieces = [["/".join(place.split("/")[:2]) for place in places] for places in (origins, goals)]
        for piece in {*pieces[0], *pieces[1]} - self._spots.keys():
            # An item is reached from its furniture's side of the wall, and a map shows one floor.
            point, room = position(self.home, piece), self.home.nodes[room_of(piece)]
            mapped = room.floor == self.home.nodes[self.home.start].floor
            self._spots[piece] = (mapped and point and grid.approach(point, room.outline)) or (np.nan, np.nan)
        p, q = (np.array([self._spots[piece] for piece in side]).reshape(-1, 2) for side in pieces)
        driven = grid.distances(p, q)
        if self.blocked:  # the map's way may lead through a blocked room
            driven = np.maximum(driven, metres)
        return np.where(np.isfinite(driven) & np.isfinite(metres), driven, metres)

    def _through_doors(self, p: Floats, starts: dict[str, list[int]], q: Floats, ends: dict[str, list[int]]) -> Floats:
        entries = [i for room in ends for i in self._of_room.get(room, ())]
        to_entry = np.full((len(p), len(entries)), np.inf)
        for room, rows in starts.items():
            for i in self._of_room.get(room, ()):
                via = _legs(p[rows], self._doorways[[i]]) + self._from(i)[0][entries]
                to_entry[rows] = np.minimum(to_entry[rows], via)
        metres, sides = np.full((len(p), len(q)), np.inf), list(self._sides)
        for k, i in enumerate(entries):
            columns = ends[sides[i][0]]
            via = to_entry[:, [k]] + _legs(self._doorways[[i]], q[columns])
            metres[:, columns] = np.minimum(metres[:, columns], via)
        return metres

    def _link(self) -> object:
        from scipy.sparse import coo_array

        rows, columns, metres = [], [], []
        for (room, other), i in self._sides.items():
            near = self._of_room[room]
            rows += [i] * (len(near) + 1)
            columns += [*near, self._sides[other, room]]
            climb = STAIR * abs(self.home.nodes[room].floor - self.home.nodes[other].floor)
            metres += [*_legs(self._doorways[[i]], self._doorways[near])[0], climb]
        return coo_array((metres, (rows, columns))).tocsr()  # explicit zeros are edges to csgraph

    def _from(self, side: int) -> tuple[Floats, NDArray[np.intp]]:
        if side not in self._paths:
            from scipy.sparse.csgraph import dijkstra

            self._paths[side] = dijkstra(self._links, indices=side, return_predecessors=True)  # type: ignore[call-overload]
        return self._paths[side]


def _legs(p: Floats, q: Floats, unknown: float = NOMINAL_LEG) -> Floats:
    dx, dy = p[:, 0, None] - q[:, 0], p[:, 1, None] - q[:, 1]
    metres: Floats = np.sqrt(dx * dx + dy * dy)
    metres[np.isnan(metres)] = unknown
    return metres


def _by_room(places: Sequence[str]) -> dict[str, list[int]]:
    rooms: dict[str, list[int]] = {}
    for i, place in enumerate(places):
        rooms.setdefault(room_of(place), []).append(i)
    return rooms
