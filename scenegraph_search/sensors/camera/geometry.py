"""A home's rooms as a camera meets them."""

import math
from functools import lru_cache

import numpy as np
import shapely

from ...metric.camera import Camera, Pose
from ...metric.grid import Patch
from ...metric.space import FLOOR, Space
from ...metric.visibility import Doorway, see
from ...scene import Scene
from ...scene.home import stop_of
from ...scene.room_geometry import RoomGeometry
from ...scene.schema import Point
from ...scene.tree import Bools
from ..floors import floor_of

KEPT_ROOMS = 64
IN_THE_WALL = 0.4  # metres from both rooms' outlines within which a door is in a wall that they share

_space = lru_cache(KEPT_ROOMS)(Space)


def space_of(home: Scene, room: str, cell: float) -> Space | None:
    """None for a room whose walls are not known, or whose furniture is still to be seen."""
    floor = floor_of(home, room)
    return _space_on(floor, cell) if floor and floor.has_walls and home.children(room) else None


def doorways_of(home: Scene, room: str, is_open: Bools, cell: float) -> dict[str, Doorway]:
    """The open doors through which a room can be seen, by the rooms that they lead to."""
    tree = home.tree
    doorways = {}
    for other, point, direction in home.floor_plan.derived(_doors_in_walls, room):
        floor = floor_of(home, other)
        nodes = [tree.index[room], tree.index[other]]
        if floor and (is_open[nodes] | ~tree.closed[nodes]).all():
            doorways[other] = Doorway(point[0], point[1], direction, _space_on(floor, cell))
    return doorways


@lru_cache(KEPT_ROOMS)
def sight_of(space: Space, camera: Camera, pose: Pose, doorways: tuple[Doorway, ...] = ()) -> Patch:
    """What a pose shows. It is kept, since a view is traced when it is chosen and again when it is reported."""
    sight = see(space, camera, pose, doorways)
    sight.values.flags.writeable = False
    return sight


def surface_of(home: Scene, space: Space, path: str) -> str | None:
    """The surface that stands for a place and all that is open on it; None if the place has no geometry."""
    node = home.nodes[stop_of(path)]
    if not node.parent:
        return FLOOR
    if node.name in space.pieces:
        return node.name if node.name in space.surfaces else None
    return FLOOR if node.position and space.contains(*node.position[:2]) else None


def _space_on(floor: RoomGeometry, cell: float) -> Space:
    """Equal rooms share one space."""
    return _space(floor._replace(doors=(), start=None), cell)


def _doors_in_walls(home: Scene, room: str) -> list[tuple[str, Point, float]]:
    """The room behind each, its position, and the direction of its wall."""
    here = home.nodes[room]
    doors = []
    for other, point in home.doors.get(room, {}).items():  # a guessed position may well be in solid wall
        there = home.nodes[other]
        if not (point and here.outline and there.outline and here.floor == there.floor):
            continue
        corners = np.array(here.outline)
        walls = np.stack([corners, np.roll(corners, -1, axis=0)], axis=1)
        walls = walls[(walls[:, 0] != walls[:, 1]).any(axis=1)]
        gaps = shapely.distance(shapely.linestrings(walls), shapely.Point(point[:2]))
        if max(gaps.min(), shapely.LinearRing(there.outline).distance(shapely.Point(point))) <= IN_THE_WALL:
            start, end = walls[gaps.argmin()]
            doors.append((other, point, math.atan2(end[1] - start[1], end[0] - start[0])))
    return doors
