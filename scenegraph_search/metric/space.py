"""A furnished room in three dimensions: a grid in which surfaces may lie above each other."""

import math
from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from ..scene.occupancy import OccupancyMap
from ..scene.pieces import LEVELS, Piece
from ..scene.room_geometry import RoomGeometry
from ..scene.shapes import group_in_squares
from .grid import Array, Grid, Window

FLOOR = ""
LEGROOM = 0.3  # metres: the floor under a piece that hangs lower is no place of its own
ROOM_CELLS = 250_000  # a larger room gets larger cells
OVERHANG = 0.1  # metres beyond its piece at which a thing may be reported
FINE = 0.15  # metres across the blocks in which views of a top are scored,
COARSE = 0.25  # and those of a floor or of shelves


class Space(Grid):
    """A grid with layers, so that beliefs and sights are indexed [x, y, layer].

    `surfaces` gives the cells of each piece by its name, and of the FLOOR, as flat indices. Heights count from the
    floor, which lies at `level` in the home's own numbers.
    """

    def __init__(self, room: RoomGeometry, cell: float) -> None:
        super().__init__(room.outline, max(cell, math.sqrt(np.ptp(room.outline, axis=0).prod() / ROOM_CELLS)))
        self.pieces = {piece.name: piece for piece in room.pieces}
        self.level = room.level
        self.block(room.obstacles(self.outline))

        tops = {}
        for piece in room.pieces:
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
