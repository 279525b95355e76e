"""What depth images have measured around a spot, and so from where clutter hides it."""

from dataclasses import dataclass, field

import numpy as np

from ..metric.grid import Array
from ..packing import Packed
from ..scene.schema import Point
from .depth import Depth

RADIUS = 1.0  # metres around the spot
VOXEL = 0.03  # metres; one point is kept for each, and a line of sight that passes this near to one is blocked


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
        offsets = offsets[(np.hypot(*offsets[:, :2].T) > body) & (np.abs(offsets[:, 2]) > VOXEL)]
        lengths = np.linalg.norm(eyes - spot, axis=1)
        along = offsets @ ((eyes - spot) / lengths[:, None]).T
        squared_misses = (offsets**2).sum(axis=1)[:, None] - along**2
        return np.asarray(((along > 0) & (along < lengths) & (squared_misses < VOXEL**2)).any(axis=0))
