"""Rooms and furniture seen from above."""

import math

import numpy as np
from numpy.typing import ArrayLike

from .home import Home
from .tree import Floats, Ints

UNSIZED = 0.5  # metres across, for furniture with a position but no size
MARGIN = 0.3  # metres around the furniture of a room that has no outline


def turn(points: ArrayLike, angle: float) -> Floats:
    """Rotate (..., 2) points anticlockwise about the origin."""
    cos, sin = math.cos(angle), math.sin(angle)
    return np.asarray(np.asarray(points, float) @ np.array([[cos, sin], [-sin, cos]]))


def corners(x: float, y: float, width: float, depth: float, yaw: float) -> Floats:
    """Those of a rectangle with its centre at (x, y), turned by `yaw`."""
    offsets = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * (width / 2, depth / 2)
    return np.asarray(turn(offsets, yaw) + np.array([x, y]))


def group_in_squares(points: Floats, size: float, kinds: Ints | int = 0) -> tuple[Ints, Ints]:
    """Group (n, 2) points of each kind by squares: the point nearest each group's middle, and each point's group."""
    squares, within = np.divmod(points / size, 1)
    i, j = squares.astype(int).T
    code = (kinds * (i.max() + 1) + i) * (j.max() + 1) + j
    order = np.argsort(np.hypot(*(within - 0.5).T), kind="stable")
    codes, first = np.unique(code[order], return_index=True)
    return order[first], np.searchsorted(codes, code)


def footprint(home: Home, path: str) -> Floats | None:
    """The four corners of a thing that has a position."""
    node = home.nodes[path]
    if node.position is None:
        return None
    x, y = node.position[:2]
    width, depth = node.size[:2] if node.size else (UNSIZED, UNSIZED)
    return corners(x, y, width, depth, node.yaw or 0)


def outline(home: Home, room: str) -> Floats | None:
    """A room's own outline or, failing that, a rectangle around its furniture."""
    if given := home.nodes[room].outline:
        return np.array(given)
    shapes = [shape for path in [room, *home.children(room)] if (shape := footprint(home, path)) is not None]
    if not shapes:
        return None
    left, bottom = np.min(shapes, axis=(0, 1)) - MARGIN
    right, top = np.max(shapes, axis=(0, 1)) + MARGIN
    return np.array([[left, bottom], [right, bottom], [right, top], [left, top]])


def has_geometry(home: Home) -> bool:
    """Whether a floor plan would show the home: every room has a shape, and most furniture a position."""
    placed = [node.position is not None for node in home.nodes.values() if node.parent and "/" not in node.parent]
    return 2 * sum(placed) >= len(placed) and all(outline(home, room) is not None for room in home.rooms)
