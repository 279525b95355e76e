"""Which cells a camera sees."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from .camera import Camera, Pose
from .grid import Array, Grid, Patch, Window

SIDES = 8  # looks at a cell from the same eighth of the compass are one look
OBJECT_HEIGHT = 0.05  # the point that must be seen is this far above its surface
OWN_CELLS = 1.5  # what is this near a point does not hide it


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


def unblocked(grid: Grid, camera: Camera, eye: Array, x: Array, y: Array, z: Array | float) -> Array:
    """Whether points within range have a clear line from a camera above `eye`, past walls and furniture.

    Rays half a cell apart carry the steepest slope that they have met so far; a point must stand above it.
    """
    dx, dy = x - eye[0], y - eye[1]
    distance = np.hypot(dx, dy)
    if not distance.size or not grid.obstacles[_around(grid, camera, np.array([eye[:2]]))].any():
        return np.ones(distance.shape, bool)
    step = grid.cell / 2
    apart = step / camera.range
    rays, ray = np.unique(np.round(np.arctan2(dy, dx) / apart), return_inverse=True)
    radii = np.arange(1, min(distance.max(), camera.range) / step + 2) * step
    angles = rays[:, None] * apart
    tops = grid.obstacles[grid.index(eye[0] + radii * np.cos(angles), eye[1] + radii * np.sin(angles))]
    horizon = np.maximum.accumulate(np.where(tops > 0, (tops - camera.height) / radii, -np.inf), axis=1)
    before = np.minimum((distance - OWN_CELLS * grid.cell) // step - 1, len(radii) - 1).astype(int)
    slope = (z - camera.height) / np.maximum(distance, step)
    return np.asarray((before < 0) | (slope >= horizon[ray.reshape(before.shape), np.maximum(before, 0)]))


def see(grid: Grid, camera: Camera, poses: Pose | Sequence[Pose] | Array) -> Patch:
    """The sight from one pose, or from all the poses of a move: for each cell, a bit for each side it is seen from.

    Poses outside the room see nothing of it.
    """
    frames = np.asarray(poses, float).reshape(-1, 5)
    frames = frames[grid.contains(frames[:, 0], frames[:, 1])]
    if not len(frames):
        return Patch.at(0, 0, np.zeros((0, 0), np.uint8))
    window = _around(grid, camera, frames)
    x, y = grid.centres(window)
    z = grid.heights[window] + OBJECT_HEIGHT
    sides = np.zeros(z.shape, np.uint8)
    blocked = grid.obstacles[window].any()
    for frame, seen in zip(frames, in_view(camera, frames, x, y, z) & grid.inside[window]):
        i, j = np.nonzero(seen)
        if blocked:
            clear = unblocked(grid, camera, frame, x[i, 0], y[0, j], z[i, j])
            i, j = i[clear], j[clear]
        sides[i, j] |= np.uint8(1) << side(frame, x[i, 0], y[0, j])
    return Patch(window, sides).trimmed()


def side(eye: Sequence[float] | Array, x: Array, y: Array) -> Array:
    """The eighth of the compass in which each point lies from the eye."""
    eighths: Array = np.arctan2(y - eye[1], x - eye[0]) * (SIDES / math.tau) + (SIDES + 0.5)
    return eighths.astype(np.uint8) % SIDES


def _around(grid: Grid, camera: Camera, poses: Array) -> Window:
    low, high = poses[:, :2].min(axis=0) - camera.range, poses[:, :2].max(axis=0) + camera.range
    return grid.window(low[0], low[1], high[0], high[1])
