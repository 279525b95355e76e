"""A home's rooms as a camera meets them, and the way between two poses. Both are kept for as long as they hold."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

import numpy as np

from ..knowledge import understand, vocabulary
from ..metric.grid import Array
from ..metric.space import FLOOR, Piece, Space
from ..metric.vantages import Vantages, stands
from ..reasoning.places import is_part
from ..scene import Apartment, Node
from ..scene.layout import STAIR, Layout, door_position, position, room_of
from ..scene.occupancy import OccupancyMap, occupancy
from ..scene.schema import Point
from .robot import CameraSettings

TALL = 1.2  # metres: what is "on" an open piece taller than this is on its shelves or hooks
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
    shelved = not node.closed and (size[2] > TALL or bool(kind and (kind.door or is_part(kind.name))))
    x, y = node.position[:2]
    return Piece(node.name, x, y, size[0], size[1], node.yaw or 0, bottom, bottom + size[2], shelved)


def surface_of(home: Apartment, space: Space, path: str) -> str | None:
    """The surface that stands for a place and all that is open on it; None if the place has no geometry."""
    node = home.nodes["/".join(path.split("/")[:2])]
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


def doorways(layout: Layout, origin: str, goal: str) -> list[tuple[str, str, Point]]:
    """The doors on the way between two places, each with the rooms that it joins."""
    home, rooms = layout.home, [room_of(origin), *layout.rooms_between(origin, goal)]
    linked = ((a, b) for a, b in pairwise(rooms) if b in home.doors.get(a, ()))
    return [(a, b, door) for a, b in linked if (door := door_position(home, a, b))]


def metres(layout: Layout, origin: str, start: Sequence[float] | None, goal: str, ends: Array) -> Array:
    """From a point at one place to (n, 2) points at another: on the map if there is one, else through the doors."""
    home, rooms = layout.home, (room_of(origin), room_of(goal))
    start = start or position(home, origin)
    if start is None:
        return np.full(len(ends), layout.distances([origin], [goal])[0, 0])
    way = np.array([start[:2], *(door for _, _, door in doorways(layout, origin, goal))])
    climb = STAIR * abs(home.nodes[rooms[0]].floor - home.nodes[rooms[1]].floor)
    straight: Array = np.hypot(*np.diff(way, axis=0).T).sum() + climb + np.hypot(*(ends - way[-1]).T)
    if climb or not (chart := _chart(home, rooms[1])):
        return straight
    driven = chart.distances(way[0], ends)[0]
    return np.where(np.isfinite(driven), np.maximum(driven, straight * bool(layout.blocked)), straight)


def _chart(home: Apartment, room: str) -> OccupancyMap | None:
    """A map shows the floor on which the robot starts."""
    return occupancy(home) if home.nodes[room].floor == home.nodes[home.start].floor else None
