"""Where a robot can stand in a furnished room, and what each aim of its camera shows from there."""

import math
from collections.abc import Sequence
from itertools import product

import numpy as np
from scipy import ndimage, sparse

from .camera import Camera, Pose
from .grid import Array, Grid, turn
from .space import FLOOR, Piece, Space
from .views import aims, undominated
from .visibility import OBJECT_HEIGHT, SIDES, in_view, side

SPACING, MAX_STANDS = 0.5, 400  # metres between stands, or more in a room that would have too many
DOORWAY = 0.6  # metres: free floor this near a door can be entered by it
FINE, COARSE = 0.15, 0.25  # metres across the blocks in which views are scored: tops, and floors or shelves


def stands(space: Space, radius: float, height: float, doors: Sequence[Sequence[float]]) -> Array:
    """(n, 2) points, spread over the floor that a round robot can reach from the doors."""
    grid = Grid(space.grid.outline, space.grid.cell)
    for piece in space.pieces.values():
        if piece.bottom < height and piece.top > OBJECT_HEIGHT:
            grid.furnish(piece.outline, piece.top)
    free = grid.free(radius + grid.cell / 2)  # a piece may reach half a cell beyond its cells
    x, y = np.broadcast_arrays(*grid.centres())
    if space.chart:
        ring = np.array([(0, 0), *(turn((radius, 0), k * math.tau / 12) for k in range(12))])
        free[free] = space.chart.is_free(np.stack([x[free], y[free]], axis=-1)[:, None] + ring).all(axis=1)
    if not free.any():
        return np.zeros((0, 2))
    islands = ndimage.label(free, np.ones((3, 3)))[0]
    entered = [k for a, b in doors for k in np.unique(islands[free & (np.hypot(x - a, y - b) < DOORWAY + radius)])]
    reached = np.isin(islands, entered or np.bincount(islands[free]).argmax())
    points = np.column_stack([x[reached], y[reached]])
    spacing = max(SPACING, grid.cell * math.sqrt(len(points) / MAX_STANDS))
    return np.asarray(points[_blocks(points - grid.origin, spacing, 0)[0]].round(3))


class Vantages:
    """The useful `poses` at some stands. A view is scored by the middle point of each small block that it shows."""

    def __init__(self, space: Space, camera: Camera, stands: Array) -> None:
        self.space, self.camera, self.stands = space, camera, stands
        size, surface = np.zeros((2, len(space.points)))
        for k, (name, span) in enumerate(space.surfaces.items()):
            size[span], surface[span] = COARSE if name == FLOOR or space.pieces[name].shelved else FINE, k
        level = np.unique(space.points[:, 2], return_inverse=True)[1]
        layer = (surface.astype(int) * (level.max() + 1) + level) * 2 + space.usable
        self._probes, self._block = _blocks(space.points[:, :2] - space.grid.origin, size[:, None], layer)
        probes, usable = space.points[self._probes], space.usable[self._probes]
        poses, rows = [np.zeros((0, 5))], [np.zeros(0, int)]
        for x, y in stands:
            near = np.flatnonzero(usable & (np.hypot(probes[:, 0] - x, probes[:, 1] - y) <= camera.range))
            near = near[space.clear(camera, (x, y), probes[near])]
            options, offsets = aims(camera, 0, 0), (probes[near] - (x, y, 0)).T.astype(np.float32)
            seen, columns = in_view(camera, options, *offsets), near * SIDES + side((x, y), *probes[near, :2].T)
            useful = undominated(seen)
            rows += [columns[row] for row in seen[useful]]
            poses.append(options[useful] + (x, y, 0, 0, 0))
        self.poses: Array = np.concatenate(poses)
        self.poses[self.poses[:, 2] > math.pi, 2] -= math.tau
        indices, pointers = np.concatenate(rows).astype(np.int32), np.cumsum([len(row) for row in rows], dtype=np.int32)
        shape = len(self.poses), len(probes) * SIDES  # a column is a block seen from one side
        self._matrix = sparse.csr_array((np.ones(len(indices), np.float32), indices, pointers), shape=shape)
        self._offered = np.bincount(indices, minlength=shape[1]).reshape(-1, SIDES) > 0

    def gains(self, weights: Array, sides: Array) -> tuple[Array, float]:
        """How much of the points' weights each view shows from a side not among their `sides`, and all views do."""
        fresh = np.unpackbits(~sides[self._probes, None], axis=1, bitorder="little").astype(bool) & self._offered
        blocks = np.bincount(self._block, weights)
        return self._matrix @ (blocks[:, None] * fresh).astype(np.float32).ravel(), float(blocks @ fresh.any(axis=1))

    def facing(self, piece: Piece) -> Pose | None:
        """The pose that holds a box's centre in view, and best combines being near it with showing all of it."""
        camera, centre = self.camera, np.array([piece.x, piece.y, (piece.bottom + piece.top) / 2])
        corners = np.array(list(product((-0.4, 0.4), repeat=3))) * (piece.width, piece.depth, piece.top - piece.bottom)
        points = centre + np.vstack([(0, 0, 0), np.column_stack([turn(corners[:, :2], piece.yaw), corners[:, 2]])])
        (dx, dy), pan = (centre[:2] - self.stands).T, float(np.clip(0, *camera.pan))
        tilt = np.clip(np.arctan2(centre[2] - camera.height, np.hypot(dx, dy)), *camera.tilt)
        poses = np.column_stack([self.stands, np.arctan2(dy, dx) - pan, np.full(len(dx), pan), tilt])
        held = in_view(camera, poses, *points.T)
        for k in np.argsort(np.hypot(dx, dy) - held.mean(axis=1), kind="stable"):
            if held[k, 0] and self.space.clear(camera, poses[k], points[:1])[0]:
                return Pose(*poses[k].tolist())
        return None


def _blocks(points: Array, size: Array | float, layer: Array | int) -> tuple[Array, Array]:
    """Group (n, 2) points by squares within each layer: the point nearest each middle, and each one's group."""
    squares, within = np.divmod(points / size, 1)
    i, j = squares.astype(int).T
    code = (layer * (i.max() + 1) + i) * (j.max() + 1) + j
    order = np.argsort(np.hypot(*(within - 0.5).T), kind="stable")
    codes, first = np.unique(code[order], return_index=True)
    return order[first], np.searchsorted(codes, code)
