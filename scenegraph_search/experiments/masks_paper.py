"""The experiment of Loncomilla, Saavedra and Ruiz-del-Solar: find a monitor in a 6 m room within 1,500 frames."""

import math
from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy as np

from ..errors import Error, suggest
from ..metric.belief import GridBelief
from ..metric.camera import PERFECT, Camera, Detection, Pose
from ..metric.grid import Array, Grid
from ..metric.masks import GAP, THRESHOLDS, Rings
from ..metric.moves import Base, Move, plan_moves, sample_move, trace
from ..metric.visibility import in_view, see
from .paper_trials import TrialResult, run_trials

TABLE_1 = {
    "keyboard": (0.773, 0.143, 0.046, 0.038),
    "system unit": (0.178, 0.491, 0.258, 0.074),
    "router": (0.061, 0.151, 0.485, 0.303),
}
TABLE_2 = {
    "uninformed": 0.289,
    "particles": 0.344,
    "hard-positive": 0.496,
    "soft-positive": 0.532,
    "hard-both": 0.689,
    "soft-both": 0.739,
}
METHODS = (*TABLE_2, "planner")
SIDE, CELL = 6.0, 0.06
FRAMES, FRAME_RATE = 1500, 15
TARGET_CAMERA, LANDMARK_CAMERA = Camera(range=1.0), Camera(range=2.0)

# What the paper leaves open.
BASE = Base(speed=0.1, turn_rate=0.2, radius=0.2)
MARGIN = 0.25  # objects' centres keep half a monitor's width from the walls, and every method knows it
MOVE_SECONDS, SAMPLES = 10.0, 30
KEYFRAME = 15  # the belief takes in one frame in this many, and the last of each move; detection uses them all


@dataclass
class MonitorSearch:
    """One search: the true places (the monitor first), the pose at each frame, and the belief at the end."""

    objects: Array
    belief: GridBelief
    frames: list[Pose] = field(default_factory=list)
    moves: int = 0
    found: bool = False


def reproduce(
    trials: int = 720, seed: int = 0, executor: Executor | None = None, progress: bool = False
) -> list[dict[str, Any]]:
    """One record a method, beside Table 2. All methods meet the same maps and starts."""
    summaries = run_trials(trial, METHODS, trials, seed, executor, progress)
    return [{"method": name, **summary, "paper": TABLE_2.get(name)} for name, summary in zip(METHODS, summaries)]


def trial(method: str, seed: int, number: int) -> TrialResult:
    episode = search(method, np.random.default_rng([seed, number]))
    return TrialResult(episode.found, len(episode.frames) / FRAME_RATE, episode.moves)


def draw_map(rng: np.random.Generator, margin: float = MARGIN) -> Array:
    """The monitor anywhere, and each landmark anywhere in a ring that is drawn from Table 1."""
    objects = [rng.uniform(margin, SIDE - margin, 2)]
    for shares in TABLE_1.values():
        ring = rng.choice(len(shares), p=np.divide(shares, sum(shares)))
        while True:
            points = rng.uniform(margin, SIDE - margin, (256, 2))
            if len(fits := points[np.searchsorted(THRESHOLDS, np.hypot(*(points - objects[0]).T)) == ring]):
                objects.append(fits[0])
                break
    return np.array(objects)


def search(
    method: str,
    rng: np.random.Generator,
    base: Base = BASE,
    margin: float = MARGIN,
    watch: Callable[[MonitorSearch], None] | None = None,
) -> MonitorSearch:
    """Run one search. `watch` is called before each move."""
    if method not in METHODS:
        raise Error(f"No method is named {method!r}.{suggest(method, METHODS)}")
    grid, free = _room()
    objects = draw_map(rng, margin)
    i, j = rng.choice(np.argwhere(free))
    pose = Pose(grid.xs[i], grid.ys[j], rng.uniform(0, math.tau))
    belief = GridBelief(grid, grid.cover(grid.outline.buffer(-margin)), detector=PERFECT)
    if method not in ("uninformed", "particles"):
        for name, shares in TABLE_1.items():
            belief.relate(name, Rings(shares, gap=0 if method.startswith("hard") else GAP), PERFECT)
    episode = MonitorSearch(objects, belief)
    frames = np.array([pose])
    while True:
        hits = in_view(TARGET_CAMERA, frames, *objects[:1].T)[:, 0]
        episode.found = bool(hits.any())
        episode.frames += map(Pose._make, frames[: hits.argmax() + 1 if episode.found else None].tolist())
        if episode.found or len(episode.frames) >= FRAMES:
            return episode
        spotted = in_view(LANDMARK_CAMERA, frames, *objects[1:].T)
        _observe(episode, frames[::-KEYFRAME], spotted, negative=not method.endswith("positive"))
        if watch:
            watch(episode)
        pose, left = episode.frames[-1], FRAMES - len(episode.frames)
        moves: list[Move] = []
        if method == "planner":
            moves = plan_moves(belief, pose, TARGET_CAMERA, base, free, rng, left / FRAME_RATE, LANDMARK_CAMERA)[:1]
        if not moves:
            weights = _particles(episode, frames, spotted) if method == "particles" else belief.weights()
            moves = sample_move(grid, weights, pose, TARGET_CAMERA, base, free, rng, MOVE_SECONDS, SAMPLES)
        count = min(max(int(sum(move.seconds for move in moves) * FRAME_RATE + 1e-6), 1), left)
        frames = trace(pose, moves, np.arange(1, count + 1) / FRAME_RATE)
        episode.moves += 1


@cache
def _room() -> tuple[Grid, Array]:
    grid = Grid.rectangle(SIDE, SIDE, CELL)
    return grid, grid.free(BASE.radius)


def _observe(episode: MonitorSearch, frames: Array, spotted: Array, negative: bool) -> None:
    belief = episode.belief
    belief.observe(see(belief.grid, TARGET_CAMERA, frames))
    sight = None
    for (name, landmark), place, seen in zip(belief.landmarks.items(), episode.objects[1:], spotted.T):
        if seen.any():
            belief.observe(None, [Detection(*place)], name)
        elif negative and not landmark.evidence.sightings:
            sight = sight or see(belief.grid, LANDMARK_CAMERA, frames)
            belief.observe(sight, landmark=name)


def _particles(episode: MonitorSearch, frames: Array, spotted: Array) -> Array:
    """Aydemir's method: a particle in each unsearched cell of the view in which a landmark was last seen during this
    move, if its relation is at least half fulfilled there. With no particles, the uninformed belief."""
    grid, weights = episode.belief.grid, episode.belief.weights()
    particles = np.zeros(grid.shape)
    for shares, place, seen in zip(TABLE_1.values(), episode.objects[1:], spotted.T):
        if seen.any():
            relation = Rings(shares, gap=0).mask(CELL, grid.area).about(grid, *place)
            particles += in_view(LANDMARK_CAMERA, frames[seen][-1], *grid.centres())[0] & (
                relation >= relation.max() / 2
            )
    return particles * weights if (particles * weights).any() else weights
