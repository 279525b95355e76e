"""Furniture as upright boxes, and where things lie on them. Heights are in the home's own numbers."""

import math
from random import Random
from typing import NamedTuple

import numpy as np

from ..knowledge import kind_of
from ..reasoning.places import is_part
from ..scene import Node, Scene
from ..scene.heights import floor_level
from ..scene.schema import Point
from ..scene.tree import Bools, Floats

SMALL = 0.5  # metres: a smaller thing on the floor is not in the way, unless it is furniture
TALL = 1.2  # metres: what is "on" an open piece taller than this is on its shelves or hooks
LEGROOM = 0.3  # metres: nothing lies or drives under a piece that hangs lower
SPOT_HEIGHT = 0.05  # a thing is seen by the point this far above what it rests on


class Solid(NamedTuple):
    x: float
    y: float
    width: float
    depth: float
    yaw: float
    bottom: float
    top: float
    has_shelves: bool = False  # things lie at any height within it, and not only on its top

    def local(self, points: Floats) -> Floats:
        """(..., 3) points, with x and y counted along the box's sides from its centre."""
        cos = math.cos(self.yaw)
        sin = math.sin(self.yaw)
        return np.asarray((points - (self.x, self.y, 0)) @ [[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])

    def covers(self, points: Floats, margin: float = 0.0) -> Bools:
        """Whether (..., 2) points lie under or over the box."""
        local = self.local(np.insert(points, 2, 0, axis=-1))
        return np.asarray((np.abs(local[..., :2]) <= (self.width / 2 + margin, self.depth / 2 + margin)).all(axis=-1))

    def hides(self, eye: Floats, points: Floats) -> Bools:
        """Whether the line from an eye to each of (n, 3) points enters the box, and leaves it again before its end."""
        start = self.local(eye)
        run = self.local(points) - start
        run[run == 0] = 1e-12
        at_low = ((-self.width / 2, -self.depth / 2, self.bottom) - start) / run
        at_high = ((self.width / 2, self.depth / 2, self.top) - start) / run
        enters = np.minimum(at_low, at_high).max(axis=1)
        leaves = np.maximum(at_low, at_high).min(axis=1)
        return np.asarray((np.maximum(enters, 0) < leaves) & (leaves < 1 - 1e-9))

    def draw_spot(self, luck: Random) -> Point:
        along = self.width * (luck.random() - 0.5)
        across = self.depth * (luck.random() - 0.5)
        x = self.x + along * math.cos(self.yaw) - across * math.sin(self.yaw)
        y = self.y + along * math.sin(self.yaw) + across * math.cos(self.yaw)
        if not self.has_shelves:
            return x, y, self.top + SPOT_HEIGHT
        return x, y, self.bottom + (self.top - self.bottom) * luck.uniform(0.1, 0.9)


def boxes_of(truth: Scene, room: str) -> dict[str, Solid]:
    """The room's furniture that has a position, by its path, with its stated or typical size."""
    return truth.derived(_boxes, room)


def standing_boxes(truth: Scene, room: str) -> list[Solid]:
    """Those that take up floor, as a rug or a wall cabinet does not."""
    level = floor_level(truth, room)
    boxes = boxes_of(truth, room).values()
    return [box for box in boxes if box.bottom < level + LEGROOM and box.top > level + SPOT_HEIGHT]


def _boxes(truth: Scene, room: str) -> dict[str, Solid]:
    level = floor_level(truth, room)
    boxes = {path: _box(truth.nodes[path], level) for path in truth.children(room)}
    return {path: box for path, box in boxes.items() if box}


def _box(node: Node, level: float) -> Solid | None:
    kind = kind_of(node.type, furniture=True)
    size = node.size if node.size and min(node.size[:2]) > 0 else None
    if kind and kind.furniture:
        size = size or kind.size
    elif size and max(size) < SMALL:
        return None
    if not (node.position and size):
        return None
    width, depth, height = size
    bottom = node.position[2] - height / 2 if len(node.position) == 3 else level
    is_storage = kind is not None and (is_part(kind.name) or (kind.door > 0 and kind.inside > kind.top))
    has_shelves = not node.closed and (is_storage or height > TALL)
    return Solid(node.position[0], node.position[1], width, depth, node.yaw or 0, bottom, bottom + height, has_shelves)
