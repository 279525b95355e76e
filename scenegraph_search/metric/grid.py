"""A room as square cells in the apartment's frame. Arrays are indexed [x, y]."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import shapely
from numpy.typing import ArrayLike, NDArray

from ..errors import Error

Array = NDArray[Any]
Window = tuple[slice, slice]
Outline = Sequence[Sequence[float]] | shapely.Polygon
MAX_CELLS = 16_000_000  # 200 m square at 5 cm


class Patch(NamedTuple):
    """Values for one window of a grid."""

    window: Window
    values: Array

    def trimmed(self) -> "Patch":
        """The smallest patch that holds all values but the zeros."""
        rows, columns = np.flatnonzero(self.values.any(axis=1)), np.flatnonzero(self.values.any(axis=0))
        if not rows.size:
            return Patch((slice(0, 0), slice(0, 0)), self.values[:0, :0])
        values = self.values[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
        return Patch.at(self.window[0].start + int(rows[0]), self.window[1].start + int(columns[0]), values)

    @classmethod
    def at(cls, i: int, j: int, values: Array) -> "Patch":
        return cls((slice(i, i + values.shape[0]), slice(j, j + values.shape[1])), values)


class Grid:
    """The cells of one room.

    `inside` marks cells whose centre is within the outline. `heights` is where an object in each cell would rest,
    and `obstacles` is the top of whatever blocks sight there: infinite beyond the walls.
    """

    def __init__(self, outline: Outline, cell: float = 0.05) -> None:
        self.outline = _polygon(outline)
        left, bottom, right, top = self.outline.bounds
        if not 0 < cell < math.inf or (right - left + cell) * (top - bottom + cell) > MAX_CELLS * cell**2:
            raise Error(f"A cell of {cell} m must be above 0 and give at most {MAX_CELLS:,} cells. Use a larger one.")
        self.cell = cell
        self.origin = (left, bottom)
        self.shape = (math.ceil(round((right - left) / cell, 6)), math.ceil(round((top - bottom) / cell, 6)))
        self.whole: Window = (slice(0, self.shape[0]), slice(0, self.shape[1]))
        self.xs: Array = left + (np.arange(self.shape[0]) + 0.5) * cell
        self.ys: Array = bottom + (np.arange(self.shape[1]) + 0.5) * cell
        self.inside = self.cover(self.outline)
        self.count = int(self.inside.sum())
        if not self.count:
            raise Error(f"The outline holds no cell of {cell} m. Use a smaller one.")
        self.area = self.count * cell**2
        self.heights: Array = np.zeros(self.shape)
        self.obstacles: Array = np.where(self.inside, 0.0, np.inf)

    @classmethod
    def rectangle(cls, width: float, depth: float, cell: float = 0.05) -> "Grid":
        return cls(shapely.box(0, 0, width, depth), cell)

    def cover(self, outline: Outline) -> Array:
        """Mark the cells whose centres are in a shape."""
        shape = _polygon(outline)
        window = self.window(*shape.bounds)
        covered = np.zeros(self.shape, bool)
        covered[window] = shapely.intersects_xy(shape, *self.centres(window))
        return covered

    def furnish(self, outline: Outline, height: float, blocks: bool = True, supports: bool = True) -> Array:
        """Stand furniture that `blocks` sight up to its height and `supports` objects on top. Returns its cells."""
        cells = self.cover(outline)
        if not cells.any():  # thinner than a cell
            cells = self.cover(_polygon(outline).buffer(self.cell / math.sqrt(2)))
        cells &= self.inside
        if supports:
            self.heights[cells] = np.maximum(self.heights[cells], height)
        if blocks:
            self.obstacles[cells] = np.maximum(self.obstacles[cells], height)
        return cells

    def free(self, radius: float = 0.0) -> Array:
        """The cells on which a robot of this radius can stand."""
        from scipy.ndimage import distance_transform_edt

        floor = np.pad((self.heights == 0) & (self.obstacles == 0), 1)
        clearance: Array = np.asarray(distance_transform_edt(floor, sampling=self.cell))[1:-1, 1:-1]
        return clearance > radius + self.cell / 2

    def centres(self, window: Window | None = None) -> tuple[Array, Array]:
        """The cells' x as a column and y as a row."""
        rows, columns = window or self.whole
        return self.xs[rows, None], self.ys[None, columns]

    def index(self, x: ArrayLike, y: ArrayLike) -> tuple[Array, Array]:
        """The cells that hold these points, or the nearest ones on the border."""
        i, j = (np.subtract(x, self.origin[0]) / self.cell, np.subtract(y, self.origin[1]) / self.cell)
        return np.clip(i, 0, self.shape[0] - 1).astype(int), np.clip(j, 0, self.shape[1] - 1).astype(int)

    def contains(self, x: ArrayLike, y: ArrayLike) -> Array:
        return np.asarray(shapely.intersects_xy(self.outline, np.asarray(x, float), np.asarray(y, float)))

    def window(self, left: float, bottom: float, right: float, top: float) -> Window:
        """The cells that a box touches."""

        def span(low: float, high: float, axis: int) -> slice:
            start, stop = (math.floor((end - self.origin[axis]) / self.cell) for end in (low, high))
            return slice(min(max(start, 0), self.shape[axis]), min(max(stop + 1, 0), self.shape[axis]))

        return span(left, right, 0), span(bottom, top, 1)


def turn(points: ArrayLike, angle: float) -> Array:
    """Rotate (..., 2) points anticlockwise about the origin."""
    cos, sin = math.cos(angle), math.sin(angle)
    return np.asarray(np.asarray(points, float) @ np.array([[cos, sin], [-sin, cos]]))


def footprint(x: float, y: float, width: float, depth: float, yaw: float = 0.0) -> shapely.Polygon:
    """A turned rectangle about its centre."""
    corners = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * (width / 2, depth / 2)
    return shapely.Polygon(turn(corners, yaw) + np.array([x, y]))


def _polygon(outline: Outline) -> shapely.Polygon:
    if not isinstance(outline, shapely.Polygon):
        outline = shapely.Polygon(outline if len(outline) >= 3 else None)
    if not (outline.is_valid and 0 < outline.area < math.inf):
        raise Error("An outline needs three or more corners, in order, that enclose an area without crossing.")
    shapely.prepare(outline)
    return outline
