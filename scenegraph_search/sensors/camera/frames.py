"""A room's pictures on the cells that it has now. What was seen counts wherever the furniture stands as it did."""

from functools import lru_cache
from zlib import crc32

import numpy as np

from ...metric.grid import Array, Patch
from ...metric.likelihood import LOOKS
from ...metric.space import Space
from ...metric.visibility import SIDES
from ...reasoning.persistence import miss_likelihood
from ...scene.schema import Point
from ...scene.tree import Floats, Ints
from ..pictures import CODE, METRES, TIME, Pictured, Room
from .geometry import KEPT_ROOMS

BITS = 1 << np.arange(SIDES)


def with_frame(room: Room, space: Space, sight: Patch, eye: Point, time: float, scope: int, began: float) -> Room:
    """A cell counts once from each side: by its nearest frame since the task `began`, or else by its latest."""
    shown = np.zeros(space.holds.shape, dtype=np.uint8)
    shown[sight.window] = sight.values
    changed = {}
    for surface, cells in space.surfaces.items():
        sides = shown.take(cells)
        if not sides.any():
            continue
        seen = np.flatnonzero(sides)
        which, side = np.nonzero(sides[seen, None] & BITS)
        cells = cells[seen[which]]
        metres = np.hypot(*(space.points(cells)[:, :2] - eye[:2]).T).round(2)
        codes = SIDES * space.columns(cells) + side
        new = np.column_stack([codes, np.full(len(cells), time), metres, np.full(len(cells), scope)])
        rows = _merged(_rows(room, space, surface), new[codes.argsort()], began)
        changed[surface] = Pictured(_shape(space, surface), rows)
    return {**{surface: each for surface, each in room.items() if surface in space.surfaces}, **changed}


def on_cells(room: Room, space: Space, reach: float) -> tuple[Ints, Ints, Floats]:
    """The flat cell, the side and the row of all that was seen from within `reach`."""
    parts = [(np.zeros(0, dtype=np.intp), np.zeros(0, dtype=np.intp), np.zeros((0, 4)))]
    for surface in room.keys() & space.surfaces.keys():
        rows = _rows(room, space, surface)
        wanted, sides = np.divmod(rows[:, CODE].astype(np.intp), SIDES)
        columns, cells = _by_column(space, surface)
        found = columns.searchsorted(wanted).clip(max=len(columns) - 1)
        counts = (columns[found] == wanted) & (rows[:, METRES] <= reach)
        parts.append((cells[found[counts]], sides[counts], rows[counts]))
    cells, sides, rows = map(np.concatenate, zip(*parts))
    return cells, sides, rows


def sides_of(cells: Ints, sides: Ints, size: int) -> Array:
    """For each of so many cells, a bit for each side from which it was seen."""
    return np.bincount(cells, BITS[sides], size).astype(np.uint8)


def likelihoods(cells: Ints, sides: Ints, survivals: Floats, size: int, miss: float) -> Floats:
    """For each cell, the chance that its frames all missed a thing which is there now. One look does so with `miss`."""
    by_sides = miss**LOOKS
    counts = survivals == 1
    if (counts | (survivals == 0)).all():
        return np.asarray(by_sides[sides_of(cells[counts], sides[counts], size)])
    seen, row = np.unique(cells, return_inverse=True)
    by_side = np.zeros((len(seen), SIDES))
    by_side[row, sides] = survivals
    order = by_side.argsort(axis=1)
    from_each_on = BITS[order][:, ::-1].cumsum(axis=1)[:, ::-1]  # the sides that were seen at each time or after it
    result = np.ones(size)
    result[seen] = miss_likelihood(np.take_along_axis(by_side, order, axis=1), by_sides[from_each_on])
    return result


def _rows(room: Room, space: Space, surface: str) -> Floats:
    pictured = room.get(surface)
    return pictured.rows if pictured and pictured.shape == _shape(space, surface) else np.zeros((0, 4))


def _merged(old: Floats, new: Floats, began: float) -> Floats:
    if not len(old):
        return new
    places = old[:, CODE].searchsorted(new[:, CODE])
    rival = old[places.clip(max=len(old) - 1)]
    is_known = rival[:, CODE] == new[:, CODE]
    is_better = is_known & ((new[:, METRES] <= rival[:, METRES]) | (rival[:, TIME] < began))
    rows = old.copy()
    rows[places[is_better]] = new[is_better]
    return np.insert(rows, places[~is_known], new[~is_known], axis=0)


@lru_cache(16 * KEPT_ROOMS)
def _by_column(space: Space, surface: str) -> tuple[Ints, Ints]:
    cells = space.surfaces[surface]
    columns = space.columns(cells)
    order = columns.argsort()
    return columns[order], cells[order]


@lru_cache(16 * KEPT_ROOMS)
def _shape(space: Space, surface: str) -> int:
    box = space.pieces[surface][1:] if surface in space.pieces else ()
    numbers = np.array([space.cell, *space.outline.bounds, *box], dtype="<f8")
    return crc32((numbers.round(4) + 0.0).tobytes())  # adding 0 turns -0 into 0
