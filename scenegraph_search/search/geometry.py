"""A home's rooms as a camera meets them, and the way between two poses. Both are kept for as long as they hold."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from ..knowledge import understand, vocabulary
from ..metric.grid import Array
from ..metric.space import FLOOR, TALL, Piece, Space
from ..metric.vantages import Vantages, stands
from ..reasoning.places import is_part
from ..scene import Apartment, Node
from ..scene.layout import STAIR, Layout, door_position, position, room_of, stop_of
from ..scene.occupancy import OccupancyMap, occupancy
from ..scene.schema import Point
from .robot import CameraSettings

SMALL = 0.5  # metres: a smaller thing that is not furniture lies on the floor, and hides nothing
KEPT_ROOMS = 64

_space = lru_cache(KEPT_ROOMS)(Space)


def space_of(home: Apartment, room: str, cell: float) -> Space | None:
    """None for a room without an outline, or whose furniture is still to be seen."""
    outline, children = home.nodes[room].outline, home.children(room)
    if not (outline and children):
        return None
    pieces = tuple(piece for path in children if (piece := piece_of(home.nodes[path])))
    return _space(outline, pieces, cell, _chart(home, room))


def piece_of(node: Node) -> Piece | None:
    """Furniture that has a position, with its stated or typical size."""
    kind = vocabulary().kind(understand(node.type, True).type)
    furniture = bool(kind and kind.furniture)
    size = node.size if node.size and min(node.size[:2]) > 0 else kind.size if kind and furniture else None
    if not (node.position and size) or (not furniture and max(size) < SMALL):
        return None
    bottom = node.position[2] - size[2] / 2 if len(node.position) == 3 else 0
    stores = bool(kind and (is_part(kind.name) or (kind.door and kind.inside > kind.top)))
    shelved = not node.closed and (stores or size[2] > TALL)
    x, y = node.position[:2]
    return Piece(node.name, x, y, size[0], size[1], node.yaw or 0, bottom, bottom + size[2], shelved)


def surface_of(home: Apartment, space: Space, path: str) -> str | None:
    """The surface that stands for a place and all that is open on it; None if the place has no geometry."""
    node = home.nodes[stop_of(path)]
    if node.parent and node.name in space.pieces:
        return node.name if node.name in space.surfaces else None
    return FLOOR if not node.parent or (node.position and space.grid.contains(*node.position[:2])) else None


def vantages_of(home: Apartment, room: str, space: Space, camera: CameraSettings) -> Vantages:
    doors = tuple(door for other in home.doors.get(room, ()) if (door := door_position(home, room, other)))
    start = space.chart and position(home, home.start)
    return _vantages(space, camera, doors, start or None)


@lru_cache(KEPT_ROOMS)
def _vantages(space: Space, camera: CameraSettings, doors: tuple[Point, ...], start: Point | None) -> Vantages:
    points = stands(space, camera.radius, camera.height, doors)
    if space.chart and start and len(points) and space.chart.approach(start):
        points = points[np.isfinite(space.chart.distances(start, points)[0])]
    return Vantages(space, camera.frustum, points)


class Leg(NamedTuple):
    """A part of a way, to (n, 2) `ends` in `room`. It is straight where it has no `floor` with a way on it."""

    room: str
    start: Point
    ends: Array
    floor: OccupancyMap | None


def legs(layout: Layout, origin: str, start: Point, goal: str, ends: Array, cell: float) -> Iterator[Leg]:
    """The way from a point at one place to points at another: on the map, or around the furniture from door to door."""
    home, rooms = layout.home, [room_of(origin), *layout.rooms_between(origin, goal)]
    if not layout.blocked and all(_chart(home, room) for room in rooms):  # the map's way may enter a blocked room
        yield Leg(rooms[-1], start, ends, occupancy(home))
        return
    for room, onward in zip_longest(rooms, rooms[1:]):
        door = door_position(home, room, onward) if onward in home.doors.get(room, ()) else None
        if door or not onward:
            space = space_of(home, room, cell)
            floor = _chart(home, room) or (space.floor if space else None)
            yield Leg(room, start, np.array([door]) if door else ends, floor)
            start = door or start


def metres(layout: Layout, origin: str, start: Point | None, goal: str, ends: Array, cell: float) -> Array:
    """The length of the way to each of (n, 2) points. With no `start`, it begins at the middle of its place."""
    home = layout.home
    if (start := start or position(home, origin)) is None:
        return np.full(len(ends), layout.distances([origin], [goal])[0, 0])
    total = np.full(len(ends), STAIR * abs(home.nodes[room_of(origin)].floor - home.nodes[room_of(goal)].floor))
    for leg in legs(layout, origin, start, goal, ends, cell):
        straight = np.hypot(*(leg.ends - leg.start).T)
        driven = leg.floor.distances(leg.start, leg.ends)[0] if leg.floor else straight
        total += np.where(np.isfinite(driven), np.maximum(driven, straight), straight)
    return total


def _chart(home: Apartment, room: str) -> OccupancyMap | None:
    """A map shows the floor on which the robot starts."""
    return occupancy(home) if home.nodes[room].floor == home.nodes[home.start].floor else None
