"""Where a robot can stand in a furnished room, and the views from there."""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from scipy import ndimage

from ...metric.camera import Camera
from ...metric.grid import Array, Grid, group_in_squares, turn
from ...metric.space import Space
from ...metric.views import ViewSet
from ...scene import Home
from ...scene.positions import door_position, position
from ...scene.schema import Point
from .geometry import KEPT_ROOMS

SPACING = 0.5  # metres between stands,
MAX_STANDS = 400  # or more in a room that would have too many
DOORWAY = 0.6  # metres: free floor this near a door can be entered by it
RIM = 12  # points around the base that must be free on a map


def views_of(home: Home, room: str, space: Space, camera: Camera, radius: float) -> ViewSet:
    """The useful views of a room, for a camera on a round base. They are kept for as long as they hold."""
    doors = (door_position(home, room, other) for other in home.doors.get(room, ()))
    start = position(home, home.start) if space.chart else None
    return _views(space, camera, radius, tuple(filter(None, doors)), start)


@lru_cache(KEPT_ROOMS)
def _views(space: Space, camera: Camera, radius: float, doors: tuple[Point, ...], start: Point | None) -> ViewSet:
    points = stands(space, radius, camera.height, doors)
    if space.chart and start and len(points) and space.chart.approach(start):
        points = points[np.isfinite(space.chart.distances(start, points)[0])]
    return ViewSet([space], camera, [points])


def stands(space: Space, radius: float, height: float, doors: Sequence[Point]) -> Array:
    """(n, 2) points, spread over the floor that a round robot of this height can reach from the doors."""
    grid = Grid(space.outline, space.cell)
    for piece in space.pieces.values():
        if piece.is_in_the_way(height):
            grid.furnish(piece.outline, piece.top, blocks=False)
    free = grid.free(radius + grid.cell / 2)  # a piece may reach half a cell beyond its cells
    centres = np.stack(np.broadcast_arrays(*grid.centres()), axis=-1)
    if space.chart:
        base = np.array([(0, 0), *(turn((radius, 0), k * math.tau / RIM) for k in range(RIM))])
        free[free] = space.chart.is_free(centres[free][:, None] + base).all(axis=1)
    if not free.any():
        return np.zeros((0, 2))

    points = centres[free]
    island = ndimage.label(free, np.ones((3, 3)))[0][free]
    at_a_door = np.zeros(len(points), bool)
    for door in doors:
        at_a_door |= np.hypot(*(points - door).T) < DOORWAY + radius
    entered = island[at_a_door] if at_a_door.any() else np.bincount(island).argmax()
    points = points[np.isin(island, entered)]
    spacing = max(SPACING, grid.cell * math.sqrt(len(points) / MAX_STANDS))
    middles, _ = group_in_squares(points - grid.origin, spacing)
    return np.asarray(points[middles].round(3))
