"""Moves of a robot that looks as it drives: the masks paper's sampler, and a planner that looks far ahead."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..errors import Error
from ..scene.pieces import OBJECT_HEIGHT
from .belief import GridBelief
from .camera import Camera, Pose
from .grid import Array, Grid
from .likelihood import Landmark
from .visibility import visible

CLUE = 0.95  # the chance that a first landmark leads to the target,
SECOND_CLUE = 0.85  # that a later one does,
NO_CLUE = 0.3  # and that the robot comes upon it after the plan's end
DELAY = 8.0  # seconds lost in searching around a landmark
PATIENCE = 150.0  # seconds in which a find loses all but 1/e of its worth
PROPOSALS = 24  # places drawn for a landmark, of which one is kept
# The steps of a plan, as shares of the speed and of the turn rate.
STRAIGHT_OR_TURN = [(1, 0), (0, 1), (0, -1)]
ARCS = [(1, 1), (1, -1)]


class Move(NamedTuple):
    """Drive at `speed` (m/s) while turning at `turn_rate` (rad/s)."""

    speed: float
    turn_rate: float
    seconds: float


@dataclass(frozen=True)
class Base:
    """A wheeled base: its `speed` in m/s, `turn_rate` in rad/s and `radius` in m. Without `arcs` it turns in place."""

    speed: float = 0.1
    turn_rate: float = 0.2
    radius: float = 0.2
    arcs: bool = True

    def __post_init__(self) -> None:
        if not (0 < self.speed < math.inf and 0 < self.turn_rate < math.inf and self.radius >= 0):
            raise Error("A base needs a speed and a turn_rate above 0, and a radius of 0 or more.")


def advance(poses: Array, speed: Array | float, turn_rate: Array | float, seconds: Array | float) -> Array:
    """Where (..., 5) poses are after a move. All the arguments broadcast."""
    turned = np.multiply(turn_rate, seconds)
    chord = np.multiply(speed, seconds) * np.sinc(turned / math.tau)
    heading = poses[..., 2] + turned / 2
    step = np.zeros((*np.broadcast_shapes(chord.shape, heading.shape), 5))
    step[..., 0] = chord * np.cos(heading)
    step[..., 1] = chord * np.sin(heading)
    step[..., 2] = turned
    return np.asarray(poses + step)


def trace(pose: Pose, moves: Sequence[Move], times: Array) -> Array:
    """The poses at these times from the start of the moves."""
    poses = np.tile(pose, (len(times), 1))
    start = 0.0
    for speed, turn_rate, seconds in moves:
        poses = advance(poses, speed, turn_rate, np.clip(times - start, 0, seconds))
        start += seconds
    return poses


def passable(grid: Grid, free: Array, poses: Array, speed: Array, turn_rate: Array | float, seconds: float) -> Array:
    """Whether each move stays on `free` cells. Turning on the spot always does."""
    steps = math.ceil(np.max(speed) * seconds / (2 * grid.cell))
    path = advance(poses, speed, turn_rate, np.linspace(0, seconds, steps + 1)[1:, None])
    x, y = path[..., 0], path[..., 1]
    i, j = grid.index(x, y)
    on_grid = np.maximum(np.abs(grid.xs[i] - x), np.abs(grid.ys[j] - y)) <= grid.cell
    return np.asarray((free[i, j] & on_grid).all(axis=0) | (speed == 0))


def sees(grid: Grid, camera: Camera, poses: Array, x: Array, y: Array) -> Array:
    """Whether each pose sees an object at each of the points, on its surface and past obstacles."""
    z = grid.heights[grid.index(x, y)] + OBJECT_HEIGHT
    return visible(grid, camera, poses, np.array([x, y, z], x.dtype).T)


def sample_move(
    grid: Grid,
    weights: Array,
    pose: Pose,
    camera: Camera,
    base: Base,
    free: Array,
    rng: np.random.Generator,
    seconds: float = 10.0,
    samples: int = 30,
) -> list[Move]:
    """Equation 19: of random turn-drive-turn moves, the one whose last view holds most weight.

    Args:
        grid: The room.
        weights: The target's weight in each cell.
        pose: Where the robot is.
        camera: Its camera.
        base: Its speeds.
        free: The cells on which it can stand, from `Grid.free`.
        rng: The source of the random moves.
        seconds: How long the three parts of a move take together.
        samples: How many moves to draw.

    Returns:
        The turn, the drive and the turn.
    """
    first, drive, last = seconds * rng.dirichlet(np.ones(3), samples).T
    first_rate, last_rate = base.turn_rate * rng.choice([-1.0, 1.0], (2, samples))
    turned = advance(np.array(pose), 0.0, first_rate, first)
    drive = np.where(passable(grid, free, turned, base.speed * drive, 0.0, 1.0), drive, 0.0)
    ends = advance(advance(turned, base.speed, 0.0, drive), 0.0, last_rate, last)
    xs, ys = grid.centres()
    in_reach = np.hypot(xs - pose.x, ys - pose.y) <= camera.range + base.speed * seconds
    i, j = np.nonzero(weights * in_reach)
    held = sees(grid, camera, ends, grid.xs[i].astype(np.float32), grid.ys[j].astype(np.float32)) @ weights[i, j]
    k = held.argmax()
    return [Move(0.0, first_rate[k], first[k]), Move(base.speed, 0.0, drive[k]), Move(0.0, last_rate[k], last[k])]


def plan_moves(
    belief: GridBelief,
    pose: Pose,
    camera: Camera,
    base: Base,
    free: Array,
    rng: np.random.Generator,
    seconds: float = 100.0,
    landmark_camera: Camera | None = None,
    width: int = 24,
    worlds: int = 200,
) -> list[Move]:
    """Moves for up to `seconds`, by beam search over worlds drawn from the belief. Make the first, and plan again.

    A plan is worth, in each world, the best of: sweeping over the target; sweeping over a landmark with time left to
    reach the target from there; ending near it. All are worth less the later they come. So landmarks that give the
    same clue count once.

    Args:
        belief: Where the target and its landmarks may be.
        pose: Where the robot is.
        camera: Its camera.
        base: Its speeds.
        free: The cells on which it can stand, from `Grid.free`.
        rng: The source of the worlds.
        seconds: The time that is left.
        landmark_camera: The view in which landmarks are detected, if it is not `camera`.
        width: How many plans the beam keeps.
        worlds: How many places of the target and its landmarks to draw.

    Returns:
        The moves, or none if no cell has any weight.
    """
    grid = belief.grid
    weights = belief.weights().ravel()
    if not weights.any():
        return []
    cells = np.unravel_index(_draw(weights, worlds, rng), grid.shape)
    x, y = grid.xs[cells[0]].astype(np.float32), grid.ys[cells[1]].astype(np.float32)
    unseen = [landmark for landmark in belief.landmarks.values() if not landmark.evidence.sightings]
    clue = CLUE if len(unseen) == len(belief.landmarks) else SECOND_CLUE
    places = [_draw_landmark(landmark, cells, rng) for landmark in unseen]
    clues = np.concatenate(places or [np.zeros((3, 0))], axis=1).astype(np.float32)

    step = min(0.75 * min(camera.fov, math.pi / 2) / base.turn_rate, 0.4 * camera.range / base.speed)  # views overlap
    options = np.array(STRAIGHT_OR_TURN + ARCS if base.arcs else STRAIGHT_OR_TURN) * (base.speed, base.turn_rate)
    # For each plan of the beam: where it ends, its worth in each world, and its options so far.
    poses = np.array([pose])
    worth = np.zeros((1, worlds), np.float32)
    plans = np.zeros((1, 0), int)
    durations = np.diff([*np.arange(0, seconds - 1e-9, step), seconds])
    for duration, now in zip(durations, np.cumsum(durations).tolist()):
        parent, option = np.divmod(np.arange(len(poses) * len(options)), len(options))
        allowed = passable(grid, free, poses[parent], options[option, 0], options[option, 1], duration)
        parent = parent[allowed]
        option = option[allowed]
        poses = advance(poses[parent], options[option, 0], options[option, 1], duration)
        arrival = now + DELAY + _seconds_to_see(poses, x, y, camera, base)
        later = np.exp(-arrival / PATIENCE) * np.clip((seconds - arrival) / (2 * DELAY) + 0.5, 0, 1)
        worth = np.maximum(worth[parent], sees(grid, camera, poses, x, y) * np.float32(math.exp(-now / PATIENCE)))
        if unseen:
            spotted = sees(grid, landmark_camera or camera, poses, clues[0], clues[1]) & (clues[2] > 0)
            worth = np.maximum(worth, spotted.reshape(len(poses), -1, worlds).any(axis=1) * later * clue)
        order = np.argsort(-np.maximum(worth, NO_CLUE * later).sum(axis=1), kind="stable")
        # Keep only the best plan that ends at about each pose, so that the beam holds real alternatives.
        coarse = np.round(poses[order, :3] / (base.speed * step, base.speed * step, base.turn_rate * step))
        _, firsts = np.unique(coarse @ (1e8, 1e4, 1), return_index=True)  # one number for each coarse pose
        kept = order[np.sort(firsts)[:width]]
        poses = poses[kept]
        worth = worth[kept]
        plans = np.column_stack([plans[parent[kept]], option[kept]])
    return list(map(Move._make, np.column_stack([options[plans[0]], durations]).tolist()))


def _seconds_to_see(poses: Array, x: Array, y: Array, camera: Camera, base: Base) -> Array:
    """The time to face each point and bring it into range, in open space."""
    px, py, yaw, pan, _ = poses.astype(np.float32).T[..., None]
    dx, dy = x - px, y - py
    distance = np.sqrt(dx * dx + dy * dy) + 1e-6
    bearing = np.arccos(np.clip((dx * np.cos(yaw + pan) + dy * np.sin(yaw + pan)) / distance, -1, 1))
    turning = np.maximum(bearing - camera.fov / 2, 0) / base.turn_rate
    return np.asarray(turning + np.maximum(distance - camera.range, 0) / base.speed)


def _draw(weights: Array, count: int, rng: np.random.Generator) -> Array:
    """Systematic sampling: indices in proportion to the weights, more evenly than by independent draws."""
    edges = np.cumsum(weights)
    return np.asarray(np.searchsorted(edges, (np.arange(count) + rng.random()) * (edges[-1] / count), "right"))


def _draw_landmark(landmark: Landmark, cells: tuple[Array, ...], rng: np.random.Generator) -> Array:
    """Rows of x, y and presence, for the target in each of the cells: the mask's proposals, weighed by the misses."""
    grid = landmark.grid
    mask = landmark.mask
    count = len(cells[0])
    near = np.maximum(mask.kernel + mask.constant, 0).ravel()
    shape = (2, count, PROPOSALS)
    picks = rng.permutation(_draw(near + 1e-300, count * PROPOSALS, rng))
    targets = np.array(cells)[..., None]
    local = targets + np.reshape(np.unravel_index(picks, mask.kernel.shape), shape) - mask.radius
    limits = np.reshape(grid.shape, (2, 1, 1))
    distant = rng.integers(0, limits, shape)
    is_on_grid = ((local >= 0) & (local < limits)).all(axis=0)
    is_beyond_kernel = (np.abs(distant - targets) > mask.radius).any(axis=0)
    mass = np.hstack([is_on_grid * near.sum(), is_beyond_kernel * mask.constant * limits.prod()])
    i, j = np.clip(np.concatenate([local, distant], axis=2), 0, limits - 1)
    edges = np.cumsum(mass * landmark.evidence.likelihood[i, j], axis=1)
    chosen = np.arange(count), (edges > rng.random((count, 1)) * edges[:, -1:]).argmax(axis=1)
    absent = (1 - landmark.presence) / np.maximum(landmark.cross_likelihood(grid.whole)[cells], 1e-300)
    is_present = (edges[:, -1] > 0) & (rng.random(count) >= absent)
    return np.array([grid.xs[i[chosen]], grid.ys[j[chosen]], is_present])
