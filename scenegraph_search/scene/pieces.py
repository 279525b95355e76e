"""Furniture as upright boxes."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import shapely

from .obstacles import Obstacle
from .shapes import corners
from .tree import Floats

OBJECT_HEIGHT = 0.05  # the point that must be seen is this far above its surface
LEVELS = 5  # things on shelves are at any height, so neighbouring cells take turns
TALL = 1.2  # metres: what is "on" an open piece taller than this is on its shelves or hooks, not its top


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
        return shapely.Polygon(corners(self.x, self.y, self.width, self.depth, self.yaw))

    @property
    def obstacle(self) -> Obstacle:
        return Obstacle(self.x, self.y, self.width, self.depth, self.yaw, self.bottom, self.top)

    @property
    def levels(self) -> Floats:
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
