"""Whatever blocks sight, as upright boxes (furniture, walls, a map's occupied cells), and the ray caster for them."""

import math
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely.geometry.polygon import orient

from .occupancy import OccupancyMap

WALL = 0.05  # metres thick: a thing that is reported this far into a wall is not hidden by it
SKIN = 1e-3  # the thickness of the sides of furniture that has any shape
SEAM = 1e-6  # by which a map's cells overlap, so that no line slips between two of them
MAX_PAIRS = 2**18  # of lines and boxes at a time, which bounds the memory


class Obstacle(NamedTuple):
    """An upright box about (x, y), turned by `yaw`."""

    x: float
    y: float
    width: float
    depth: float
    yaw: float
    bottom: float
    top: float


def walls_of(room: shapely.Polygon) -> list[Obstacle]:
    """A box behind each side of a room."""
    return [_right_of(start, end, WALL, math.inf) for start, end in _edges(orient(room, 1))]


def inner_walls_of(room: shapely.Polygon) -> list[Obstacle]:
    """The walls that can come between two points of a room, which those on its convex hull cannot."""
    hull = room.convex_hull
    return [wall for wall in walls_of(room) if shapely.contains_xy(hull, wall.x, wall.y)]


def sides_of(furniture: shapely.Polygon, height: float) -> list[Obstacle]:
    """A thin box along each side of a piece of any shape."""
    return [_right_of(start, end, SKIN, height) for start, end in _edges(orient(furniture, -1))]


def cells_of(chart: OccupancyMap, region: shapely.Polygon, without: shapely.Geometry) -> NDArray[Any]:
    """(m, 7) boxes of any height: one for each run of a map's occupied cells that lie in one shape and not another."""
    low, high = chart.to_grid(np.reshape(region.bounds, (2, 2)))
    low = np.maximum(np.floor(low), 0).astype(int)
    high = np.maximum(np.ceil(high) + 1, low).astype(int)
    occupied = chart.occupied[low[1] : high[1], low[0] : high[0]].copy()
    rows, columns = np.nonzero(occupied)
    x, y = chart.to_world(np.column_stack([columns, rows]) + low + 0.5).T
    occupied[rows, columns] = shapely.intersects_xy(region, x, y) & ~shapely.intersects_xy(without, x, y)

    rows, ends = np.nonzero(np.diff(occupied, axis=1, prepend=False, append=False))
    starts, stops = ends[::2], ends[1::2]
    x, y = chart.to_world(np.column_stack([(starts + stops) / 2, rows[::2] + 0.5]) + low).T
    widths = (stops - starts) * chart.resolution
    return np.column_stack(np.broadcast_arrays(x, y, widths + SEAM, chart.resolution + SEAM, 0, -math.inf, math.inf))


def unblocked(obstacles: NDArray[Any], eyes: NDArray[Any], points: NDArray[Any]) -> NDArray[np.bool_]:
    """Whether the line from each eye to each point passes through none of (m, 7) obstacles. Both broadcast to (n, 3).

    A box in which a line begins or ends does not block it, so shelves hide nothing that lies on them.
    """
    eyes, points = np.broadcast_arrays(np.reshape(eyes, (-1, 3)), np.reshape(points, (-1, 3)))
    clear = np.ones(len(points), bool)
    if len(obstacles):
        step = max(MAX_PAIRS // len(obstacles), 1)
        for first in range(0, len(points), step):
            some = slice(first, first + step)
            clear[first + _blocked(obstacles, eyes[some], points[some])] = False
    return clear


def _blocked(boxes: NDArray[Any], eyes: NDArray[Any], points: NDArray[Any]) -> NDArray[Any]:
    """The numbers of the lines that a box blocks. Few come within the circle around one, and need the exact test."""
    radii = np.hypot(boxes[:, 2], boxes[:, 3]) / 2
    is_near = np.ones(len(boxes), bool)
    for axis in 0, 1:
        ends = np.concatenate([eyes[:, axis], points[:, axis]])
        is_near &= (boxes[:, axis] + radii >= ends.min()) & (boxes[:, axis] - radii <= ends.max())
    boxes = boxes[is_near]

    # With a line as ax + by + c = 0, one product gives the distances of all centres from all lines.
    lines = points - eyes
    lengths = np.maximum(np.hypot(lines[:, 0], lines[:, 1]), 1e-12)
    a, b = -lines[:, 1] / lengths, lines[:, 0] / lengths
    centres = np.stack([boxes[:, 0], boxes[:, 1], np.ones(len(boxes))])
    across = np.column_stack([a, b, -a * eyes[:, 0] - b * eyes[:, 1]]) @ centres
    line, box = np.nonzero(np.abs(across, out=across) <= radii[is_near])
    return np.asarray(line[_passes_through(boxes, box, eyes[line], lines[line])])


def to_local(boxes: NDArray[Any], x: float, y: float) -> tuple[NDArray[Any], NDArray[Any]]:
    """A point in the frame of each of (m, 7) boxes."""
    dx, dy = x - boxes[:, 0], y - boxes[:, 1]
    cos, sin = np.cos(boxes[:, 4]), np.sin(boxes[:, 4])
    return dx * cos + dy * sin, dy * cos - dx * sin


def _passes_through(boxes: NDArray[Any], box: NDArray[Any], eyes: NDArray[Any], lines: NDArray[Any]) -> NDArray[Any]:
    """The slab test: whether each line enters its box after its eye, and leaves it again before its end."""
    centre_x, centre_y, width, depth, _, bottom, top = boxes.T[:, box]
    cos, sin = np.cos(boxes[:, 4])[box], np.sin(boxes[:, 4])[box]
    x, y, z = eyes[:, 0] - centre_x, eyes[:, 1] - centre_y, eyes[:, 2]
    along, across = x * cos + y * sin, y * cos - x * sin
    dx, dy, dz = lines.T
    slabs = [
        (dx * cos + dy * sin, -width / 2 - along, width / 2 - along),
        (dy * cos - dx * sin, -depth / 2 - across, depth / 2 - across),
        (dz, bottom - z, top - z),
    ]
    enter = np.full(len(lines), -np.inf)
    leave = np.full(len(lines), np.inf)
    for run, low, high in slabs:
        run = np.where(np.abs(run) < 1e-12, 1e-12, run)
        at_low, at_high = low / run, high / run
        enter = np.maximum(enter, np.minimum(at_low, at_high))
        leave = np.minimum(leave, np.maximum(at_low, at_high))
    return np.asarray((enter >= 0) & (enter < leave) & (leave < 1 - 1e-9))


def _edges(shape: shapely.Polygon) -> list[tuple[tuple[float, ...], tuple[float, ...]]]:
    return [edge for ring in (shape.exterior, *shape.interiors) for edge in pairwise(ring.coords)]


def _right_of(start: tuple[float, ...], end: tuple[float, ...], thickness: float, top: float) -> Obstacle:
    yaw = math.atan2(end[1] - start[1], end[0] - start[0])
    x = (start[0] + end[0] + thickness * math.sin(yaw)) / 2
    y = (start[1] + end[1] - thickness * math.cos(yaw)) / 2
    return Obstacle(x, y, math.dist(start, end), thickness, yaw, -math.inf, top)
