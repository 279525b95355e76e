"""Where things stand, and how far it is from one to another through the doors."""

from collections.abc import Collection, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .apartment import Apartment
from .schema import Point

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
NOMINAL_LEG = 2.5  # metres between two points of a room when either has no position
STAIR = 5.0  # metres for each floor climbed
NOWHERE = (np.nan, np.nan)
WALL = 0.3  # outlines this close share a wall


def room_of(path: str) -> str:
    return path.partition("/")[0]


def stop_of(path: str) -> str:
    """The room or piece of furniture that a robot goes to for a place."""
    return "/".join(path.split("/", 2)[:2])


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


class Spots(NamedTuple):
    """Places made ready for many questions. Each has a run of ways out: the doors of its room, and a dead end."""

    places: Sequence[str]
    rows: dict[str, list[int]]  # of each place
    points: Floats
    room: Ints
    starts: Ints  # of each place's run
    side: Ints
    leg: Floats  # from the place to that side of a door


class Layout:
    """Travel in straight lines within a room, and between rooms through doors that avoid `blocked` rooms.

    A home's map gives the lengths wherever it knows a way. The doors still say which rooms can be reached.
    """

    def __init__(self, home: Apartment, blocked: Collection[str] = ()) -> None:
        self.home, self.blocked = home, frozenset(blocked)
        self._points: dict[str, Point] = {}
        self._spots: dict[str, Point] = {}  # where a robot stands on the map
        self._rooms = {room: i for i, room in enumerate(home.rooms)}
        self._floors = np.array([home.nodes[room].floor for room in self._rooms])
        self._is_blocked = np.array([room in self.blocked for room in self._rooms])
        self._has_doors = any(home.doors.values())
        # Each side of a door is a waypoint, so that a stair has a length. The last is a dead end that all rooms have.
        self._sides = [(a, b) for a, doors in home.doors.items() for b in doors if not self.blocked & {a, b}]
        self._of_room: dict[str, list[int]] = {room: [] for room in self._rooms}
        for i, (room, _) in enumerate(self._sides):
            self._of_room[room].append(i)
        doors = {(a, b): door_position(home, a, b) or NOWHERE for a, b in self._sides if a < b}
        self._doorways = np.array([doors[min(side), max(side)] for side in self._sides] + [NOWHERE])
        self._paths: dict[int, tuple[Floats, Ints]] = {}

    @staticmethod
    def of(home: Apartment, blocked: frozenset[str] = frozenset()) -> "Layout":
        """The layout, kept with the home."""
        return home.cached(f"layout {sorted(blocked)}", lambda: Layout(home.copy(), blocked))

    def points(self, places: Sequence[str]) -> Floats:
        """(n, 2) positions, NaN where unknown."""
        for place in places:
            if place not in self._points:
                self._points[place] = position(self.home, place) or NOWHERE
        return np.array([self._points[place] for place in places]).reshape(-1, 2)

    def spots(self, places: Sequence[str]) -> Spots:
        rooms, points, index = list(map(room_of, places)), self.points(places), dict[str, list[int]]()
        for i, place in enumerate(places):
            index.setdefault(place, []).append(i)
        side = np.array([i for room in rooms for i in (*self._of_room[room], -1)], dtype=np.intp)
        counts = np.array([len(self._of_room[room]) + 1 for room in rooms], dtype=np.intp)
        leg = np.where(side < 0, np.inf, _lengths(points.repeat(counts, axis=0) - self._doorways[side]))
        room = np.array([self._rooms[room] for room in rooms], dtype=np.intp)
        return Spots(places, index, points, room, counts.cumsum() - counts, side, leg)

    def distances(self, origins: Sequence[str], goals: Sequence[str] | Spots) -> Floats:
        """(origins, goals) metres; infinite where there is no way."""
        q = goals if isinstance(goals, Spots) else self.spots(goals)
        p = q if origins is goals else self.spots(origins)
        if not (len(p.room) and len(q.room)):
            return np.zeros((len(p.room), len(q.room)))
        apart, offsets = p.room[:, None] != q.room, p.points[:, None] - q.points
        if self._has_doors:
            metres = np.where(apart, self._through_doors(p, q), _lengths(offsets))
        else:
            climb = STAIR * np.abs(self._floors[p.room, None] - self._floors[q.room])
            metres = _lengths(offsets, NOMINAL_LEG * (1 + apart)) + climb
        if self.home.map:
            metres = self._on_map(p.places, q.places, metres)
        for i, origin in enumerate(p.places):
            metres[i, q.rows.get(origin, [])] = 0
        metres[:, self._is_blocked[q.room]] = np.inf
        return metres

    def rooms_between(self, origin: str, goal: str) -> list[str]:
        """The rooms that the shortest way enters, in order. There must be a way."""
        a, b = room_of(origin), room_of(goal)
        if a == b or not self._sides:
            return [b] * (a != b)
        p, q = self.spots([origin]), self.spots([goal])
        total = p.leg[:, None] + self._between(p.side, q.side) + q.leg
        i, j = np.unravel_index(total.argmin(), total.shape)
        before, way = self._paths[p.side[i]][1], [q.side[j]]
        while way[-1] != p.side[i]:
            way.append(before[way[-1]])
        return [there for here, there in pairwise(self._sides[k][0] for k in reversed(way)) if here != there]

    def _on_map(self, origins: Sequence[str], goals: Sequence[str], metres: Floats) -> Floats:
        from .occupancy import occupancy

        grid = occupancy(self.home)
        assert grid is not None
        pieces = [list(map(stop_of, places)) for places in (origins, goals)]
        for piece in {*pieces[0], *pieces[1]} - self._spots.keys():
            # An item is reached from its furniture's side of the wall, and a map shows one floor.
            point, room = position(self.home, piece), self.home.nodes[room_of(piece)]
            mapped = room.floor == self.home.nodes[self.home.start].floor
            self._spots[piece] = (mapped and point and grid.approach(point, room.outline)) or NOWHERE
        p, q = (np.array([self._spots[piece] for piece in side]).reshape(-1, 2) for side in pieces)
        driven = grid.distances(p, q)
        if self.blocked:  # the map's way may lead through a blocked room
            driven = np.maximum(driven, metres)
        return np.where(np.isfinite(driven) & np.isfinite(metres), driven, metres)

    def _through_doors(self, p: Spots, q: Spots) -> Floats:
        entries, entry = np.unique(q.side, return_inverse=True)
        to_entry = np.minimum.reduceat(p.leg[:, None] + self._between(p.side, entries), p.starts)
        return np.asarray(np.minimum.reduceat(to_entry[:, entry] + q.leg, q.starts, axis=1))

    def _between(self, exits: Ints, entries: Ints) -> Floats:
        """The shortest ways from some sides of doors to others."""
        distinct, which = np.unique(exits, return_inverse=True)
        if new := [side for side in distinct.tolist() if side not in self._paths]:
            from scipy.sparse.csgraph import dijkstra

            self._paths.update(zip(new, zip(*dijkstra(self._links, indices=new, return_predecessors=True))))
        return np.array([self._paths[side][0][entries] for side in distinct.tolist()])[which]

    @cached_property
    def _links(self) -> Any:
        from scipy.sparse import coo_array

        number = {side: i for i, side in enumerate(self._sides)}
        links = [(i, j) for i, (a, b) in enumerate(self._sides) for j in (*self._of_room[a], number[b, a])]
        here, there = np.array(links, dtype=np.intp).reshape(-1, 2).T
        room = np.array([self._rooms[room] for room, _ in self._sides], dtype=np.intp)
        climb = STAIR * np.abs(self._floors[room[here]] - self._floors[room[there]])
        metres = np.where(room[here] == room[there], _lengths(self._doorways[here] - self._doorways[there]), climb)
        return coo_array((metres, (here, there)), (len(self._doorways),) * 2).tocsr()  # explicit zeros are edges


def _lengths(offsets: Floats, unknown: Floats | float = NOMINAL_LEG) -> Floats:
    metres = np.sqrt(offsets[..., 0] ** 2 + offsets[..., 1] ** 2)
    return np.where(np.isnan(metres), unknown, metres)
