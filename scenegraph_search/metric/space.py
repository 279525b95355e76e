"""A furnished room in three dimensions: a grid in which surfaces may lie above each other."""

import math
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import shapely

from ..scene.occupancy import OccupancyMap
from .grid import OBJECT_HEIGHT, Array, Grid, Window, footprint, group_in_squares
from .obstacles import Obstacle

FLOOR = ""
LEVELS = 5  # things on shelves are at any height, so neighbouring cells take turns
TALL = 1.2  # metres: what is "on" an open piece taller than this is on its shelves or hooks, not its top
LEGROOM = 0.3  # metres: the floor under a piece that hangs lower is no place of its own
ROOM_CELLS = 250_000  # a larger room gets larger cells
OVERHANG = 0.1  # metres beyond its piece at which a thing may be reported
FINE = 0.15  # metres across the blocks in which views of a top are scored,
COARSE = 0.25  # and those of a floor or of shelves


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
    seat: float | None = None  # the height at which things rest, if the top is that of a back

    @property
    def outline(self) -> shapely.Polygon:
        return footprint(self.x, self.y, self.width, self.depth, self.yaw)

    @property
    def obstacle(self) -> Obstacle:
        return Obstacle(self.x, self.y, self.width, self.depth, self.yaw, self.bottom, self.top)

    @property
    def levels(self) -> Array:
        """The heights at which its things rest."""
        if not self.shelved:
            return np.full(LEVELS, self.seat or self.top)
        height = self.top - self.bottom
        margin = height / (2 * LEVELS)
        highest = self.top if height <= TALL else self.top - margin - OBJECT_HEIGHT
        return np.linspace(self.bottom + margin - OBJECT_HEIGHT, highest, LEVELS)

    def gap_to(self, point: Sequence[float]) -> float:
        """Metres from its footprint to a point; 0 within it."""
        dx = point[0] - self.x
        dy = point[1] - self.y
        cos = math.cos(self.yaw)
        sin = math.sin(self.yaw)
        along = abs(dx * cos + dy * sin) - self.width / 2
        across = abs(dy * cos - dx * sin) - self.depth / 2
        return math.hypot(max(along, 0), max(across, 0))

    def is_in_the_way(self, height: float) -> bool:
        """Whether something this tall, on the floor, fits neither under the piece nor over it."""
        return self.bottom < height and self.top > OBJECT_HEIGHT


class Space(Grid):
    """A grid with layers, so that beliefs and sights are indexed [x, y, layer].

    `surfaces` gives the cells of each piece by its name, and of the FLOOR, as flat indices. Heights count from the
    floor, which lies at `level` in the home's own numbers. `chart` is a map, whose occupied cells block sight.
    """

    def __init__(
        self,
        outline: Sequence[Sequence[float]],
        pieces: Sequence[Piece],
        cell: float,
        chart: OccupancyMap | None = None,
        level: float = 0.0,
    ) -> None:
        super().__init__(outline, max(cell, math.sqrt(np.ptp(outline, axis=0).prod() / ROOM_CELLS)))
        self.pieces = {piece.name: piece for piece in pieces}
        self.chart = chart
        self.level = level
        self.block([piece.obstacle for piece in pieces])
        if chart:
            self.block(_map_obstacles(chart, self.outline, pieces))

        tops = {}
        for piece in pieces:
            covered = self.under(piece.outline)
            if covered.any():
                tops[piece.name] = np.nonzero(covered)
            if piece.is_in_the_way(LEGROOM):
                self.bare = self.bare & ~covered
        self._stack({FLOOR: np.nonzero(self.bare if self.bare.any() else self.inside), **tops})

    def _stack(self, surfaces: dict[str, tuple[Array, ...]]) -> None:
        """Put each cell of each surface into the first layer that is free there."""
        filled = np.zeros(self.shape, int)
        indices = {}
        for name, (i, j) in surfaces.items():
            indices[name] = i, j, filled[i, j]
            filled[i, j] += 1
        self.holds = np.arange(filled.max()) < filled[..., None]
        self.heights = np.zeros(self.holds.shape)
        self.surfaces: dict[str, Array] = {}
        for name, (i, j, layer) in indices.items():
            self.surfaces[name] = np.ravel_multi_index((i, j, layer), self.holds.shape)
            if name != FLOOR:
                self.heights[i, j, layer] = self.pieces[name].levels[(i + 2 * j) % LEVELS]

    @cached_property
    def floor(self) -> OccupancyMap:
        """The floor between the furniture, for finding ways on it."""
        free = np.zeros(self.shape, bool)
        free.flat[self.columns(self.surfaces[FLOOR])] = True
        return OccupancyMap(free.T, ~free.T, self.cell, (*self.origin, 0))

    def columns(self, cells: Array) -> Array:
        """Where cells lie as seen from above, as flat indices."""
        return np.asarray(cells // self.holds.shape[2])

    def blocks(self) -> tuple[Array, Array]:
        """Small squares of one surface and one height."""
        probes: list[Array] = []
        block = np.zeros(self.holds.size, int)
        for name, cells in self.surfaces.items():
            points = self.points(cells)
            size = COARSE if name == FLOOR or self.pieces[name].shelved else FINE
            level = np.unique(points[:, 2], return_inverse=True)[1]
            middles, group = group_in_squares(points[:, :2] - self.origin, size, level)
            block[cells] = group + sum(len(earlier) for earlier in probes)
            probes.append(cells[middles])
        return np.concatenate(probes), block

    def holder(self, position: Sequence[float]) -> str:
        """The name of the piece on which a thing at this position rests, or the FLOOR."""
        return resting_on(self.pieces.values(), position)

    def above_floor(self, position: Sequence[float]) -> tuple[float, ...]:
        """A position of the home, with its height, if it has one, counted from this room's floor."""
        return (*position[:2], *(height - self.level for height in position[2:]))

    def _supports(self, position: Sequence[float], window: Window) -> Array:
        own = np.zeros(self.holds.shape, bool)
        own.flat[self.surfaces.get(self.holder(position), self.surfaces[FLOOR])] = True
        return own[window]


def resting_on(pieces: Iterable[Piece], position: Sequence[float]) -> str:
    """The piece on which a thing at [x, y] or [x, y, z] rests, or the FLOOR. Without a height, it is the lowest."""
    height = position[2] if len(position) == 3 else None
    # A thing well above the floor lies on something, though that may be lower than the top of its box.
    misfits = {FLOOR: math.inf if height is None else abs(height) + 3 * max(height - LEGROOM, 0)}
    for piece in pieces:
        gap = piece.gap_to(position)
        if gap > OVERHANG:
            continue
        if height is None:
            misfits[piece.name] = gap + piece.top / 100
        else:  # a thing's centre is above its surface, and never below
            lowest = piece.bottom if piece.shelved else piece.seat or piece.top
            highest = piece.seat or piece.top  # so a chair under a table does not take what is on the table
            misfits[piece.name] = gap + max(lowest - height, (height - highest) / 4, 0)
    return min(sorted(misfits), key=misfits.__getitem__)


def _map_obstacles(chart: OccupancyMap, room: shapely.Polygon, pieces: Sequence[Piece]) -> list[Obstacle]:
    """A box for each run of a map's occupied cells in a room.

    The known furniture is left out: a map has no heights, so a stool would hide a table.
    """
    corners = chart.to_grid(np.array(room.exterior.coords))
    low = np.maximum(np.floor(corners.min(axis=0)), 0).astype(int)
    high = np.maximum(np.ceil(corners.max(axis=0)) + 1, low).astype(int)
    occupied = chart.occupied[low[1] : high[1], low[0] : high[0]].copy()
    rows, columns = np.nonzero(occupied)
    x, y = chart.to_world(np.column_stack([columns, rows]) + low + 0.5).T
    furniture = shapely.union_all([piece.outline for piece in pieces]).buffer(0.4 * chart.resolution)
    occupied[rows, columns] = shapely.intersects_xy(room, x, y) & ~shapely.intersects_xy(furniture, x, y)

    rows, ends = np.nonzero(np.diff(occupied, axis=1, prepend=False, append=False))
    starts, stops = ends[::2], ends[1::2]
    centres = chart.to_world(np.column_stack([(starts + stops) / 2, rows[::2] + 0.5]) + low)
    return [
        Obstacle(x, y, cells * chart.resolution, chart.resolution, 0, -math.inf, math.inf)
        for (x, y), cells in zip(centres.tolist(), (stops - starts).tolist())
    ]
