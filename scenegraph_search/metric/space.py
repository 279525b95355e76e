"""A furnished room in three dimensions: the points where a thing can rest, and which of them a camera sees."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import shapely

from ..scene.occupancy import OccupancyMap
from .camera import Camera, Pose
from .grid import Array, Grid, footprint
from .visibility import OBJECT_HEIGHT, in_view, unblocked

FLOOR = ""
LEVELS = 5  # things on shelves are at any height, so neighbouring cells take turns
TALL = 1.2  # metres: what is "on" an open piece taller than this is on its shelves or hooks, not its top
LEGROOM = 0.3  # metres: the floor under a piece that hangs lower is no place of its own
ROOM_CELLS = 250_000  # a larger room gets larger cells


class Piece(NamedTuple):
    """Furniture as an upright box. Things rest on its top or, if it is `shelved`, at any height within it."""

    name: str
    x: float
    y: float
    width: float
    depth: float
    yaw: float
    bottom: float
    top: float
    shelved: bool = False

    @property
    def outline(self) -> shapely.Polygon:
        return footprint(self.x, self.y, self.width, self.depth, self.yaw)

    @property
    def levels(self) -> Array:
        """The heights at which its things are seen."""
        if not self.shelved:
            return np.full(LEVELS, self.top + OBJECT_HEIGHT)
        height = self.top - self.bottom
        margin = height / (2 * LEVELS)
        return np.linspace(self.bottom + margin, self.top + (OBJECT_HEIGHT if height <= TALL else -margin), LEVELS)


class Space:
    """`points` is (n, 3), with a point for each cell of each surface, and `cells` their flat indices in `grid`.

    Surfaces may lie above each other. `surfaces` gives the points of each piece by its name, and of the FLOOR.
    """

    def __init__(
        self, outline: Sequence[Sequence[float]], pieces: Sequence[Piece], cell: float, chart: OccupancyMap | None
    ) -> None:
        self.grid = grid = Grid(outline, max(cell, math.sqrt(np.ptp(outline, axis=0).prod() / ROOM_CELLS)))
        self.pieces, self.chart = {piece.name: piece for piece in pieces}, chart
        self.surfaces = {FLOOR: slice(0, grid.count)}
        cells, heights, bare = [np.flatnonzero(grid.inside)], [np.full(grid.count, OBJECT_HEIGHT)], grid.inside.copy()
        end = grid.count
        for piece in pieces:
            covered = grid.furnish(piece.outline, 0, blocks=False, supports=False)
            i, j = np.nonzero(covered)
            if len(i):
                heights.append(piece.levels[(i + 2 * j) % LEVELS])
                cells.append(i * grid.shape[1] + j)
                self.surfaces[piece.name] = slice(end, end := end + len(i))
            if piece.bottom < LEGROOM and piece.top > OBJECT_HEIGHT:
                bare &= ~covered
        self.cells: Array = np.concatenate(cells)
        i, j = np.divmod(self.cells, grid.shape[1])
        self.points: Array = np.column_stack([grid.xs[i], grid.ys[j], np.concatenate(heights)])
        self.usable: Array = np.ones(end, bool)  # all but the floor under furniture
        self.usable[: grid.count] = bare[grid.inside] | ~bare.any()
        self._boxes = np.array([piece[1:8] for piece in pieces]).reshape(-1, 7)
        self._walls = chart and _without(chart, grid, pieces)

    @cached_property
    def floor(self) -> OccupancyMap:
        """The floor between the furniture, for finding ways on it."""
        free = np.zeros(self.grid.shape, bool)
        free[self.grid.inside] = self.usable[self.surfaces[FLOOR]]
        return OccupancyMap(free.T, ~free.T, self.grid.cell, (*self.grid.origin, 0))

    def see(self, camera: Camera, pose: Pose, points: Array | None = None) -> Array:
        """The indices of the points, by default the room's own, that are in the picture and not hidden."""
        points = self.points if points is None else points
        held = np.flatnonzero(in_view(camera, pose, *points.T)[0])
        return np.asarray(held[self.clear(camera, pose, points[held])])

    def clear(self, camera: Camera, eye: Sequence[float], points: Array) -> Array:
        """Whether (n, 3) points in range have a line to the camera, past walls, furniture and the map's obstacles."""
        clear = unblocked(self.grid, camera, np.array(eye[:2]), *points.T) & ~self._hidden(camera, eye, points)
        if self._walls:
            clear[clear] = self._walls.visible(eye[:2], points[clear], self._walls.resolution)
        return np.asarray(clear)

    def holder(self, position: Sequence[float]) -> str:
        """The surface on which a thing at [x, y] or [x, y, z] rests. Without a height, it is the lowest piece there."""
        dx, dy = (np.abs(offset) for offset in _local(self._boxes, position[0], position[1]))
        width, depth, _, bottom, top = self._boxes.T[2:]
        gaps = np.hypot(np.maximum(dx - width / 2, 0), np.maximum(dy - depth / 2, 0))
        options = [(math.inf if len(position) < 3 else abs(position[2]), FLOOR)]
        for k in np.flatnonzero(gaps <= 2 * self.grid.cell).tolist():
            piece = list(self.pieces.values())[k]
            low = bottom[k] if piece.shelved else top[k]
            rise = top[k] / 100 if len(position) < 3 else max(low - position[2], (position[2] - top[k]) / 4, 0)
            options.append((gaps[k] + rise, piece.name))
        return min(options)[1]

    def _hidden(self, camera: Camera, eye: Sequence[float], points: Array) -> Array:
        """The slab test of each line against each box. A box does not hide what stands on its own shelves."""
        x, y, width, depth = self._boxes.T[:4]
        boxes = self._boxes[np.hypot(x - eye[0], y - eye[1]) < camera.range + np.hypot(width, depth) / 2]
        width, depth, _, bottom, top = boxes.T[2:]
        starts = *_local(boxes, eye[0], eye[1]), camera.height
        ends = *_local(boxes, points[:, :1], points[:, 1:2]), points[:, 2:]
        enter, leave = np.zeros((2, len(points), len(boxes))) + np.array([0, np.inf])[:, None, None]
        for start, end, low, high in zip(starts, ends, (-width / 2, -depth / 2, bottom), (width / 2, depth / 2, top)):
            step = np.where(end == start, 1e-12, end - start)
            first, second = (low - start) / step, (high - start) / step
            enter, leave = np.maximum(enter, np.minimum(first, second)), np.minimum(leave, np.maximum(first, second))
        return np.asarray(((enter < leave) & (leave < 1 - 1e-9)).any(axis=1))


def _local(boxes: Array, x: Array | float, y: Array | float) -> tuple[Array, Array]:
    dx, dy, cos, sin = x - boxes[:, 0], y - boxes[:, 1], np.cos(boxes[:, 4]), np.sin(boxes[:, 4])
    return dx * cos + dy * sin, dy * cos - dx * sin


def _without(chart: OccupancyMap, grid: Grid, pieces: Sequence[Piece]) -> OccupancyMap:
    """The room's part of a map, without the known furniture: a map has no heights, so a stool would hide a table."""
    corners = chart.to_grid(np.array(grid.outline.exterior.coords))
    low = np.maximum(np.floor(corners.min(axis=0)), 0).astype(int)
    high = np.maximum(np.ceil(corners.max(axis=0)) + 1, low).astype(int)
    window = np.s_[low[1] : high[1], low[0] : high[0]]
    occupied = chart.occupied[window].copy()
    rows, columns = np.nonzero(occupied)
    furniture = shapely.union_all([piece.outline for piece in pieces]).buffer(0.4 * chart.resolution)
    centres = chart.to_world(np.column_stack([columns, rows]) + low + 0.5)
    occupied[rows, columns] = ~shapely.intersects_xy(furniture, centres[:, 0], centres[:, 1])
    return OccupancyMap(chart.free[window], occupied, chart.resolution, (*chart.to_world(low), chart.origin[2]))
