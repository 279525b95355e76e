"""What depth images have measured around a spot, and so from where clutter hides it."""

from dataclasses import dataclass, field

import numpy as np

from ..metric.grid import Array
from ..packing import Packed
from ..scene.obstacles import unblocked
from ..scene.schema import Point
from .depth import Depth

RADIUS = 1.0  # metres around the spot
VOXEL = 0.03  # metres; one point is kept for each, and blocks sight in a cube that reaches this far around it


@dataclass(frozen=True, eq=False)
class Surroundings:
    points: Packed = field(default_factory=lambda: np.zeros((0, 3)))

    def with_image(self, depth: Depth, spot: Point) -> "Surroundings":
        measured = depth.points()
        near = measured[np.linalg.norm(measured - spot, axis=1) <= RADIUS]
        points = np.vstack([self.points, near])
        voxels = np.floor((points - spot) / VOXEL).astype(int)
        side = 2 * int(RADIUS / VOXEL) + 8
        _, firsts = np.unique(voxels @ (side**2, side, 1), return_index=True)
        return Surroundings(points[firsts])

    def hide(self, spot: Point, body: float, eyes: Array) -> Array:
        """Whether a spot is hidden from each of (n, 3) eyes. What lies within `body` metres is the thing itself."""
        if len(spot) < 3:  # the latest detection had no height
            return np.zeros(len(eyes), dtype=bool)
        offsets = self.points - spot
        # A thing is not hidden by the surface that it lies on, however flat the line of sight.
        x, y, z = self.points[(np.hypot(*offsets[:, :2].T) > body) & (np.abs(offsets[:, 2]) > VOXEL)].T
        cubes = np.column_stack(np.broadcast_arrays(x, y, 2 * VOXEL, 2 * VOXEL, 0, z - VOXEL, z + VOXEL))
        return ~unblocked(cubes, eyes, np.array(spot))
