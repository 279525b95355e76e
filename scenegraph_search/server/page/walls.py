"""What follows when a room's walls move: the rooms on their other side, and the doors in them."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import shapely
from shapely import ops
from shapely.geometry.base import BaseGeometry

from ...scene.plan_review import SLIVER
from ...scene.positions import WALL
from ...scene.schema import Point
from ...scene.tree import Floats
from .floors import DOOR_WIDTH, PRECISION

ASKEW = math.radians(20)  # the two faces of a wall may differ by this, as they do in rooms that were found on a map


class Move(NamedTuple):
    """A wall before and after, with its room on the left."""

    old: shapely.LineString
    new: shapely.LineString

    def carried(self, point: Sequence[float]) -> Point:
        """Where a point in the wall goes."""
        share = self.old.project(shapely.Point(point[:2]), normalized=True)
        before, after = (line.interpolate(share, normalized=True) for line in self)
        return point[0] + after.x - before.x, point[1] + after.y - before.y

    @property
    def is_outwards(self) -> bool:
        return sum(_left_of(self.old, end) for end in self.new.coords) < 0


def moves(old: Sequence[Point], new: Sequence[Point]) -> list[Move]:
    """The walls that leave their line when each corner of an outline goes to the same corner of another."""
    step = 1 if shapely.LinearRing(old).is_ccw else -1
    walls = map(Move, _sides(old[::step]), _sides(new[::step]))
    return [
        wall
        for wall in walls
        if wall.old.length and any(abs(_left_of(wall.old, end)) > PRECISION / 2 for end in wall.new.coords)
    ]


def following(neighbour: shapely.Polygon, moved: Sequence[Move], room: shapely.Polygon) -> BaseGeometry:
    """A neighbour's floor, once its faces of a room's walls have moved too. The walls keep their thickness."""
    sides = _sides(shapely.orient_polygons(neighbour).exterior.coords[:-1])
    area: BaseGeometry = neighbour
    for move in moved:
        for start, end in _faces(sides, move.old):
            swept = shapely.make_valid(shapely.Polygon([start, end, move.carried(end), move.carried(start)]))
            if move.is_outwards:
                thickness = max(abs(_left_of(move.old, point)) for point in (start, end))
                area = area.difference(swept.intersection(room.buffer(thickness, join_style="mitre")))
            else:
                area = area.union(swept)
    return area


def carried_door(door: Point, moved: Sequence[Move]) -> Point:
    """A door goes with the wall that it is in."""
    spot = shapely.Point(door[:2])
    move = min(moved, key=lambda move: move.old.distance(spot), default=None)
    is_in_wall = move and move.old.buffer(WALL, cap_style="flat").intersects(spot)
    return move.carried(door) + door[2:] if move and is_in_wall else door


def is_between(door: Point, floor: shapely.Polygon, other: shapely.Polygon) -> bool:
    return all(room.exterior.distance(shapely.Point(door[:2])) <= WALL for room in (floor, other))


def door_between(door: Point, floor: shapely.Polygon, other: shapely.Polygon) -> Point | None:
    """The door, or else the nearest spot in the wall between two rooms. None if they share no wall."""
    if is_between(door, floor, other):
        return door
    shared = shapely.line_merge(floor.exterior.intersection(other.buffer(WALL, join_style="mitre")))
    jamb = WALL + DOOR_WIDTH / 2  # the buffer reaches round the ends of the wall
    spots = [
        ops.substring(wall, min(jamb, wall.length / 2), max(wall.length - jamb, wall.length / 2))
        for wall in shapely.get_parts(shared)
    ]
    if not spots:
        return None
    return ops.nearest_points(shapely.GeometryCollection(spots), shapely.Point(door[:2]))[0].coords[0] + door[2:]


def _faces(sides: Sequence[shapely.LineString], wall: shapely.LineString) -> Iterator[tuple[Point, Point]]:
    """The stretches of a neighbour's sides that lie back to back with a wall. One that is inside the room does not."""
    within = wall.buffer(WALL, cap_style="flat")
    for side in sides:
        if side.intersects(within) and _direction(side) @ _direction(wall) < -math.cos(ASKEW):
            face = side.intersection(within)
            if face.length > PRECISION and _left_of(wall, face.centroid.coords[0]) < SLIVER:
                yield face.coords[0], face.coords[-1]


def _sides(corners: Sequence[Point]) -> list[shapely.LineString]:
    return [shapely.LineString(ends) for ends in pairwise([*corners, corners[0]])]


def _direction(line: shapely.LineString) -> Floats:
    start, end = np.array(line.coords)
    return np.asarray((end - start) / (line.length or 1))


def _left_of(line: shapely.LineString, point: Point) -> float:
    """The metres by which a point lies to the left of a line."""
    along = _direction(line)
    x, y = np.subtract(point, line.coords[0])
    return float(along[0] * y - along[1] * x)
