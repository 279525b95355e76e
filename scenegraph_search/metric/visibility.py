"""Which cells a camera sees."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..scene.obstacles import to_local, unblocked
from ..scene.pieces import OBJECT_HEIGHT
from ..scene.shapes import turn
from .camera import Camera, Pose
from .grid import Array, Grid, Patch

SIDES = 8  # looks at a cell from the same eighth of the compass are one look
DOOR_WIDTH = 0.8  # metres; a home does not say, and few doors are narrower
DOOR_WALL = 0.45  # metres from a door within which a wall is the one that it is in


class Doorway(NamedTuple):
    """An opening at (x, y) in a wall that runs in the direction `along`, and the room `beyond` it."""

    x: float
    y: float
    along: float
    beyond: Grid

    def lets_through(self, eye: Array, points: Array) -> Array:
        """Whether the line from an eye to each of (n, 3) points crosses the wall within the opening."""
        eye_along, eye_across = turn(eye[:2] - (self.x, self.y), -self.along)
        along, across = turn(points[:, :2] - (self.x, self.y), -self.along).T
        crosses = eye_across * across < 0
        share = eye_across / np.where(crosses, eye_across - across, 1)
        return np.asarray(crosses & (np.abs(eye_along + share * (along - eye_along)) <= DOOR_WIDTH / 2))

    def without_its_wall(self, obstacles: Array) -> Array:
        """The obstacles, but for the wall that this opening is in."""
        x, y = to_local(obstacles, self.x, self.y)
        _, _, width, _, yaw, bottom, _ = obstacles.T
        is_parallel = np.abs(np.sin(yaw - self.along)) < 0.2
        is_at_door = (np.abs(x) <= (width + DOOR_WIDTH) / 2) & (np.abs(y) <= DOOR_WALL)
        return np.asarray(obstacles[~(np.isinf(bottom) & is_parallel & is_at_door)])


def in_view(camera: Camera, poses: ArrayLike, x: Array, y: Array, z: Array | float = 0.0) -> Array:
    """Whether the points lie in the frustum of each of n poses, whatever is in the way: shape (n, *points)."""
    rank = max(x.ndim, y.ndim)
    px, py, yaw, pan, tilt = np.asarray(poses, x.dtype).T.reshape(5, -1, *[1] * rank)
    dx, dy = x - px, y - py
    cos, sin = np.cos(yaw + pan), np.sin(yaw + pan)
    ahead = dx * cos + dy * sin
    distance = np.sqrt(dx * dx + dy * dy)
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


def in_sight(
    grid: Grid, camera: Camera, eye: Sequence[float] | Array, points: Array, doorways: Sequence[Doorway] = ()
) -> Array:
    """Whether a room's (n, 3) points have a clear line to a camera that stands at `eye`, wherever it is aimed.

    From outside the room, that line leads through one of the `doorways`.
    """
    lens = np.array([eye[0], eye[1], camera.height])
    if grid.contains(eye[0], eye[1]):
        return unblocked(grid.obstacles, lens, points)
    is_clear = np.zeros(len(points), bool)
    for doorway in doorways:
        if doorway.beyond.contains(eye[0], eye[1]):
            through = np.flatnonzero(doorway.lets_through(lens, points))
            obstacles = doorway.without_its_wall(np.vstack([grid.obstacles, doorway.beyond.obstacles]))
            is_clear[through] |= unblocked(obstacles, lens, points[through])
    return is_clear


def visible(grid: Grid, camera: Camera, poses: ArrayLike, points: Array, doorways: Sequence[Doorway] = ()) -> Array:
    """Whether each of (n, 3) points is in the picture of each of m poses, and not hidden: shape (m, n)."""
    frames = np.asarray(poses, float).reshape(-1, 5)
    seen = in_view(camera, frames, *np.ascontiguousarray(points.T))
    is_within = grid.contains(frames[:, 0], frames[:, 1])
    for frame, row, is_inside in zip(frames, seen, is_within):
        if len(grid.obstacles) or not is_inside:
            row[row] = in_sight(grid, camera, frame, points[row], doorways)
    return seen


def see(grid: Grid, camera: Camera, poses: Pose | Sequence[Pose] | Array, doorways: Sequence[Doorway] = ()) -> Patch:
    """Which cells of a room a camera sees, past furniture and walls.

    Args:
        grid: The room.
        camera: The camera.
        poses: One pose, or all the poses of a move.
        doorways: The openings through which a pose outside the room sees it.

    Returns:
        A sight for `GridBelief.observe`: for each cell, a bit for each side from which it is seen.
    """
    frames = np.asarray(poses, float).reshape(-1, 5)
    if not doorways:
        frames = frames[grid.contains(frames[:, 0], frames[:, 1])]
    return sight_where(grid, camera, frames, partial(visible, grid, camera, doorways=doorways))


def sight_where(grid: Grid, camera: Camera, frames: Array, is_shown: Callable[[Array, Array], Array]) -> Patch:
    """The sight from (m, 5) poses, by a rule that says whether each of them shows each of (n, 3) points."""
    if not len(frames):
        return Patch.at(0, 0, np.zeros_like(grid.holds[:0, :0], np.uint8))
    left, bottom = frames[:, :2].min(axis=0) - camera.range
    right, top = frames[:, :2].max(axis=0) + camera.range
    window = grid.window(left, bottom, right, top)
    holds = grid.holds[window]
    x, y = (np.broadcast_to(grid.stacked(axis), holds.shape)[holds] for axis in grid.centres(window))
    points = np.array([x, y, grid.heights[window][holds] + OBJECT_HEIGHT]).T
    bits = np.zeros(len(points), np.uint8)
    for frame, seen in zip(frames, np.atleast_2d(is_shown(frames, points))):
        bits[seen] |= side_bits(frame, x[seen], y[seen])
    sides = np.zeros(holds.shape, np.uint8)
    sides[holds] = bits
    return Patch(window, sides).trimmed()


def side(eye: Sequence[float] | Array, x: Array, y: Array) -> Array:
    """The eighth of the compass in which each point lies from the eye."""
    eighths: Array = np.arctan2(y - eye[1], x - eye[0]) * (SIDES / math.tau) + (SIDES + 0.5)
    return eighths.astype(np.uint8) % SIDES


def side_bits(eye: Sequence[float] | Array, x: Array, y: Array) -> Array:
    """The same, as a byte with that bit set."""
    return np.asarray(np.uint8(1) << side(eye, x, y))
