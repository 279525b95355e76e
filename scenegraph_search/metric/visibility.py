"""Which cells a camera sees."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from .camera import Camera, Pose
from .grid import OBJECT_HEIGHT, Array, Grid, Patch
from .obstacles import unblocked

SIDES = 8  # looks at a cell from the same eighth of the compass are one look


def in_view(camera: Camera, poses: ArrayLike, x: Array, y: Array, z: Array | float = 0.0) -> Array:
    """Whether the points lie in the frustum of each of n poses, whatever is in the way: shape (n, *points)."""
    rank = max(x.ndim, y.ndim)
    px, py, yaw, pan, tilt = np.asarray(poses, x.dtype).T.reshape(5, -1, *[1] * rank)
    dx, dy, cos, sin = x - px, y - py, np.cos(yaw + pan), np.sin(yaw + pan)
    ahead, distance = dx * cos + dy * sin, np.sqrt(dx * dx + dy * dy)
    seen: Array = distance <= camera.range
    if camera.near:
        seen &= distance >= camera.near
    if camera.vertical_fov is None:
        seen &= (ahead >= distance * math.cos(camera.fov / 2)) | (camera.fov == math.tau)
        return seen
    dz = z - camera.height
    depth = ahead * np.cos(tilt) + dz * np.sin(tilt)
    seen &= np.abs(dy * cos - dx * sin) <= depth * math.tan(camera.fov / 2)
    seen &= np.abs(dz * np.cos(tilt) - ahead * np.sin(tilt)) <= depth * math.tan(camera.vertical_fov / 2)
    return seen


def in_sight(grid: Grid, camera: Camera, eye: Sequence[float] | Array, points: Array) -> Array:
    """Whether (n, 3) points have a clear line to a camera that stands at `eye`, wherever it is aimed."""
    return unblocked(grid.obstacles, np.array([eye[0], eye[1], camera.height]), points)


def visible(grid: Grid, camera: Camera, poses: ArrayLike, points: Array) -> Array:
    """Whether each of (n, 3) points is in the picture of each of m poses, and not hidden: shape (m, n).

    Poses outside the room see nothing of it.
    """
    frames = np.asarray(poses, float).reshape(-1, 5)
    seen = in_view(camera, frames, *np.ascontiguousarray(points.T))
    seen[~grid.contains(frames[:, 0], frames[:, 1])] = False
    if len(grid.obstacles):
        for frame, row in zip(frames, seen):
            row[row] = in_sight(grid, camera, frame, points[row])
    return seen


def see(grid: Grid, camera: Camera, poses: Pose | Sequence[Pose] | Array) -> Patch:
    """The sight from one pose, or from all the poses of a move: for each cell, a bit for each side it is seen from."""
    frames = np.asarray(poses, float).reshape(-1, 5)
    frames = frames[grid.contains(frames[:, 0], frames[:, 1])]
    if not len(frames):
        return Patch.at(0, 0, np.zeros_like(grid.holds[:0, :0], np.uint8))
    left, bottom = frames[:, :2].min(axis=0) - camera.range
    right, top = frames[:, :2].max(axis=0) + camera.range
    window = grid.window(left, bottom, right, top)
    holds = grid.holds[window]
    x, y = (np.broadcast_to(grid.stacked(axis), holds.shape)[holds] for axis in grid.centres(window))
    points = np.array([x, y, grid.heights[window][holds] + OBJECT_HEIGHT]).T
    bits = np.zeros(len(points), np.uint8)
    for frame, seen in zip(frames, visible(grid, camera, frames, points)):
        bits[seen] |= side_bits(frame, x[seen], y[seen])
    sides = np.zeros(holds.shape, np.uint8)
    sides[holds] = bits
    return Patch(window, sides).trimmed()


def side(eye: Sequence[float] | Array, x: Array, y: Array) -> Array:
    """The eighth of the compass in which each point lies from the eye."""
    eighths: Array = np.arctan2(y - eye[1], x - eye[0]) * (SIDES / math.tau) + (SIDES + 0.5)
    return eighths.astype(np.uint8) % SIDES


def side_bits(eye: Sequence[float] | Array, x: Array, y: Array) -> Array:
    return np.asarray(np.uint8(1) << side(eye, x, y))
