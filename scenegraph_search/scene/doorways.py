"""The shortest ways from door to door."""

from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from .home import Home
from .positions import door_position, position
from .schema import Point
from .tree import Floats, Ints

NOMINAL_LEG = 2.5  # metres between two points of a room when either has no position
STAIR = 5.0  # metres for each floor climbed
NOWHERE = (np.nan, np.nan)


class Doorways:
    """A graph with a waypoint on each side of each door, so that a stair has a length. It avoids `blocked` rooms.

    Rooms are numbered in the home's order. Each room's waypoints are a run, `first[room]:first[room + 1]`, which ends
    in one that leads nowhere, so that no run is empty.
    """

    def __init__(self, home: Home, blocked: frozenset[str]) -> None:
        self.rooms = home.rooms
        self.centres = np.array([position(home, room) or NOWHERE for room in self.rooms])
        self.floors = np.array([home.nodes[room].floor for room in self.rooms])
        self.is_blocked = np.array([room in blocked for room in self.rooms])
        self.has_doors = any(home.doors.values())
        self.approaches: dict[tuple[int, Point], Point] = {}  # where a robot stands on the map, for a room's point

        self._sides: list[tuple[str, str | None]] = []
        first = [0]
        for room in self.rooms:
            self._sides += [(room, other) for other in home.doors.get(room, ()) if blocked.isdisjoint((room, other))]
            self._sides.append((room, None))
            first.append(len(self._sides))
        self.first = np.array(first)
        self.room: Ints = np.arange(len(self.rooms)).repeat(np.diff(first))
        self.is_door = np.array([other is not None for _, other in self._sides])
        self._numbers = {side: number for number, side in enumerate(self._sides)}
        self.points = np.full((len(self._sides), 2), np.nan)
        for number, (room, other) in enumerate(self._sides):
            if other is not None and room < other:
                self.points[[number, self._numbers[other, room]]] = door_position(home, room, other) or NOWHERE
        self._searched: dict[int, tuple[Floats, Ints]] = {}  # from a waypoint: each one's distance, and predecessor

    def door(self, room: str, other: str) -> Point | None:
        number = self._numbers.get((room, other))
        if number is None or np.isnan(self.points[number, 0]):
            return None
        return tuple(self.points[number].tolist())

    def distances(self, starts: Ints, ends: Ints) -> Floats:
        """(starts, ends) metres between waypoints."""
        distinct, which = np.unique(starts, return_inverse=True)
        new = [start for start in distinct.tolist() if start not in self._searched]
        if new:
            from scipy.sparse.csgraph import dijkstra

            metres, predecessors = dijkstra(self._links, indices=new, return_predecessors=True)
            self._searched.update(zip(new, zip(metres, predecessors)))
        return np.array([self._searched[start][0][ends] for start in distinct.tolist()])[which]

    def rooms_entered(self, start: int, end: int) -> list[str]:
        """Along the shortest way between two waypoints, whose distance has been asked for and is finite."""
        predecessors = self._searched[start][1]
        way = [end]
        while way[-1] != start:
            way.append(predecessors[way[-1]])
        rooms = self.room[way[::-1]].tolist()
        return [self.rooms[there] for here, there in pairwise(rooms) if here != there]

    @cached_property
    def _links(self) -> Any:
        from scipy.sparse import coo_array

        links = []
        for number, (room, other) in enumerate(self._sides):
            if other is not None:
                own = self.room[number]
                links += [(number, beside) for beside in range(self.first[own], self.first[own + 1] - 1)]
                links.append((number, self._numbers[other, room]))
        here, there = np.array(links, dtype=np.int32).reshape(-1, 2).T  # older csgraph takes 32-bit indices only
        across = lengths(self.points[here] - self.points[there])
        climb = STAIR * np.abs(self.floors[self.room[here]] - self.floors[self.room[there]])
        metres = np.where(self.room[here] == self.room[there], across, climb)
        return coo_array((metres, (here, there)), (len(self._sides),) * 2).tocsr()  # explicit zeros are edges


def lengths(offsets: Floats, unknown: Floats | float = NOMINAL_LEG) -> Floats:
    metres = np.sqrt(offsets[..., 0] ** 2 + offsets[..., 1] ** 2)
    return np.where(np.isnan(metres), unknown, metres)
