"""How far a robot drives from one point to another."""

import math
from itertools import pairwise

import numpy as np

from ..scene import Scene
from ..scene.doorways import STAIR
from ..scene.home import room_of
from ..scene.layout import Layout
from ..scene.occupancy import OccupancyMap, occupancy
from ..scene.schema import Point
from .solids import standing_boxes

CELL = 0.1  # metres across the cells on which a way around furniture is found,
MAX_CELLS = 250_000  # or more in a room that would have too many


def metres(layout: Layout, origin: str, start: Point, place: str, end: Point, around_furniture: bool) -> float:
    """From `start` at one place to `end` at another: along the home's map, or else from door to door."""
    truth = layout.home
    rooms = [room_of(origin), *layout.rooms_between(origin, place)]
    floors = [truth.nodes[room].floor for room in rooms]
    if truth.map and set(floors) == {truth.nodes[truth.start].floor}:
        chart = occupancy(truth, layout.radius)
        assert chart is not None
        if (driven := float(chart.distances(start, end)[0, 0])) < math.inf:
            return max(driven, math.dist(start, end))

    total = STAIR * sum(abs(here - there) for here, there in pairwise(floors))
    exits = [*(layout.doorways.door(here, there) for here, there in pairwise(rooms)), end]
    for room, leaving_at in zip(rooms, exits):
        if leaving_at:
            total += _around(truth, room, start, leaving_at) if around_furniture else math.dist(start, leaving_at)
            start = leaving_at
    return total


def _around(truth: Scene, room: str, start: Point, end: Point) -> float:
    """The way between a room's furniture, or the straight one if there is none."""
    straight = math.dist(start, end)
    floor = truth.derived(_free_floor, room)
    driven = float(floor.distances(start, end)[0, 0]) if floor else math.inf
    return max(driven, straight) if driven < math.inf else straight


def _free_floor(truth: Scene, room: str) -> OccupancyMap | None:
    import shapely

    outline = truth.nodes[room].outline
    if not outline:
        return None
    left, bottom = np.min(outline, axis=0)
    right, top = np.max(outline, axis=0)
    cell = max(CELL, math.sqrt((right - left) * (top - bottom) / MAX_CELLS))
    x, y = np.meshgrid(np.arange(left + cell / 2, right, cell), np.arange(bottom + cell / 2, top, cell))
    free = np.asarray(shapely.contains_xy(shapely.Polygon(outline), x, y))
    for box in standing_boxes(truth, room):
        free &= ~box.covers(np.stack([x, y], axis=-1))
    return OccupancyMap(free, ~free, cell, (left, bottom, 0)) if free.any() else None
