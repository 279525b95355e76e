"""The experiment of Kunze, Burbridge and Hawes: find a cup in a lab of eight desks, three in use, within 240 s."""

import copy
import math
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import shapely
from scipy.sparse import csgraph
from scipy.spatial import KDTree

from ..errors import Error, suggest
from ..metric.belief import GridBelief
from ..metric.camera import PERFECT, Camera, Pose
from ..metric.fitting import Placed, fit_relations
from ..metric.grid import Array, Grid, footprint
from ..metric.moves import sees
from ..metric.relations import LearnedRelation, LearnedRelations, rank_landmarks
from ..metric.views import ViewSet, sample_views
from ..metric.visibility import see
from ..scene.shapes import turn
from .desk_generator import DEPTH, OBJECTS, WIDTH, Item, generate_desk
from .paper_trials import TrialResult, run_trials

METHODS = ("surfaces", "mixtures", "planner")
FOVS = {"wide": 58, "narrow": 29}
TIMEOUT = 240.0
IN_USE = 3  # desks
TRAINING_SCENES = 500
TABLE_6 = {  # found, seconds, poses
    ("wide", "surfaces"): (0.9, 97.5, 3.5),
    ("wide", "mixtures"): (0.9, 101.7, 3.3),
    ("narrow", "surfaces"): (0.4, 190.3, 6.5),
    ("narrow", "mixtures"): (0.9, 64.3, 2.2),
}
TABLE_4 = {  # entropy, presence, score
    "monitor": (9.29, 0.99, 0.106),
    "keyboard": (8.89, 0.85, 0.096),
    "mouse": (9.57, 0.84, 0.087),
    "telephone": (10.39, 0.63, 0.060),
    "pen": (10.34, 0.61, 0.059),
    "book": (10.06, 0.56, 0.055),
    "bottle": (10.13, 0.43, 0.043),
    "desktop pc": (9.26, 0.32, 0.035),
}

# What the paper leaves open.
LAB = (12.0, 8.0)
DESK_HEIGHT = 0.75
# Four desks stand along each long wall: the centre of each, and its yaw.
DESKS = [(x, y, yaw) for y, yaw in ((LAB[1] - DEPTH / 2, 0.0), (DEPTH / 2, math.pi)) for x in (1.5, 4.5, 7.5, 10.5)]
LATTICE = 0.25  # metres between the points on which the robot may stand
RADIUS = 0.35  # metres that it keeps from any desk or wall
# Together, these make a pose take about the paper's 29 s.
SPEED = 0.5
STOP_SECONDS = 9.0
VIEW_SECONDS = 4.0
VIEWS = 3  # at a stop


def camera(name: str) -> Camera:
    """A camera with a 4:3 image on a pan-tilt unit."""
    if name not in FOVS:
        raise Error(f"No camera is named {name!r}.{suggest(name, FOVS)}")
    fov = math.radians(FOVS[name])
    vertical = 2 * math.atan(0.75 * math.tan(fov / 2))
    return Camera(
        fov=fov,
        range=2.5,
        near=0.4,
        height=1.6,
        vertical_fov=vertical,
        pan=(-math.pi / 2, math.pi / 2),
        tilt=(-math.pi / 4, -math.pi / 12),
    )


@dataclass(frozen=True)
class Lab:
    """The robot's map: its grid, the points on which it can stand, and the distances between those."""

    grid: Grid
    points: Array
    tree: KDTree
    distances: Array

    def seconds(self, pose: Pose, poses: Array) -> Array:
        """The time to reach each view and take it. Pan and tilt reach further views without another stop."""
        distance = self.distances[self.tree.query(pose[:2])[1], self.tree.query(poses[:, :2])[1]]
        turned = np.cos(poses[:, 2] + poses[:, 3] - pose.yaw) < -1e-9  # beyond the pan's 90 degrees
        stopping = np.where((distance > 0) | turned, STOP_SECONDS, 0)
        return np.asarray(VIEW_SECONDS + stopping + distance / SPEED)


def reproduce(
    trials: int = 200, seed: int = 0, executor: Executor | None = None, progress: bool = False
) -> list[dict[str, Any]]:
    """One record for each camera and method, beside Table 6. All meet the same desks and starts."""
    settings = [(name, method) for name in FOVS for method in METHODS]
    summaries = run_trials(trial, settings, trials, seed, executor, progress)
    records = []
    for (name, method), summary in zip(settings, summaries):
        found, seconds, poses = TABLE_6.get((name, method), (None, None, None))
        paper = {"paper": found, "paper_seconds": seconds, "paper_poses": poses}
        records.append({"method": method, "camera": name, **summary, **paper})
    return records


def landmark_scores(seed: int = 0) -> list[dict[str, Any]]:
    """The landmarks of Table 4 for a cup, best first, beside the paper's figures."""
    records = []
    for relation in rank_landmarks(learned(seed), "cup", TABLE_4):
        if relation.mixture:
            entropy, presence, score = TABLE_4[relation.landmark]
            ours = {"entropy": relation.mixture.entropy(), "presence": relation.presence, "score": relation.score}
            paper = {"paper_entropy": entropy, "paper_presence": presence, "paper_score": score}
            records.append({"landmark": relation.landmark, **ours, **paper})
    return records


@cache
def learned(seed: int) -> LearnedRelations:
    """A cup's relations, from generated desks that no trial uses."""
    rng = np.random.default_rng([seed, 0, 1])
    scenes = [[Placed(*item, 0.0) for item in generate_desk(rng)] for _ in range(TRAINING_SCENES)]
    return fit_relations(scenes, ["cup"], thresholds=(0.6, 1.0, math.hypot(WIDTH, DEPTH)))


def trial(setting: tuple[str, str], seed: int, number: int) -> TrialResult:
    """As in the paper, the informed methods know where the landmarks stand, but not which desks hold a cup."""
    name, method = setting
    if method not in METHODS:
        raise Error(f"No method is named {method!r}.{suggest(method, METHODS)}")
    rng = np.random.default_rng([seed, number])
    room = lab()
    lens = camera(name)
    desks = draw_desks(rng)
    pose = Pose(*rng.choice(room.points).tolist())._replace(yaw=rng.uniform(0, math.tau))
    cups = np.array([(item.x, item.y) for items in desks.values() for item in items if item.type == "cup"])
    world = _cluttered(room.grid, desks)
    prior = (room.grid.heights > 0).astype(float) if method == "surfaces" else _prior(desks, seed)
    belief = GridBelief(room.grid, prior, detector=PERFECT)
    elapsed = 0.0
    stops = 0
    queue: list[Pose] = []
    while True:
        if not queue and method == "planner":
            queue = [_next_view(belief, name, pose)]
        elif not queue:
            queue = sample_views(room.grid, belief.weights(), lens, room.points, rng, views=VIEWS)
        view = queue.pop(0)
        seconds = float(room.seconds(pose, np.array([view]))[0])
        if seconds == VIEW_SECONDS:  # the base stays, and the camera pans
            view = view._replace(yaw=pose.yaw, pan=math.remainder(view.yaw + view.pan - pose.yaw, math.tau))
        if elapsed + seconds > TIMEOUT:
            return TrialResult(False, TIMEOUT, stops)
        pose = view
        elapsed += seconds
        if seconds > VIEW_SECONDS or not stops:
            stops += 1
        if sees(world, lens, np.array([pose]), *cups.T).any():
            return TrialResult(True, elapsed, stops)
        belief.observe(see(world, lens, pose))
        belief.dismiss(see(room.grid, lens, pose))


def draw_desks(rng: np.random.Generator) -> dict[int, list[Item]]:
    """The objects on each desk in use, in the lab's frame, with at least one cup among them."""
    while True:
        desks = {int(desk): generate_desk(rng) for desk in rng.choice(len(DESKS), IN_USE, replace=False)}
        if any(item.type == "cup" for items in desks.values() for item in items):
            break
    for desk, items in desks.items():
        x, y, yaw = DESKS[desk]
        points = turn([(item.x - WIDTH / 2, item.y - DEPTH / 2) for item in items], yaw) + np.array([x, y])
        desks[desk] = [Item(item.type, *point) for item, point in zip(items, points.tolist())]
    return desks


@cache
def lab() -> Lab:
    grid = Grid.rectangle(*LAB)
    outlines = [footprint(x, y, WIDTH, DEPTH, yaw) for x, y, yaw in DESKS]
    for outline in outlines:
        grid.furnish(outline, DESK_HEIGHT, blocks=False)
    points = np.mgrid[0 : LAB[0] : LATTICE, 0 : LAB[1] : LATTICE].reshape(2, -1).T
    floor = grid.outline.difference(shapely.union_all(outlines)).buffer(-RADIUS)
    points = points[shapely.contains_xy(floor, *points.T)]
    tree = KDTree(points)
    steps = tree.sparse_distance_matrix(tree, 2.3 * LATTICE)  # up to a knight's move
    return Lab(grid, points, tree, csgraph.dijkstra(steps.tocsr()))


def _cluttered(grid: Grid, desks: dict[int, list[Item]]) -> Grid:
    """The true lab, in which whatever is taller than a cup hides what is behind it."""
    world = copy.copy(grid)
    world.obstacles = grid.obstacles.copy()
    for item in (item for items in desks.values() for item in items if item.height > OBJECTS["cup"].height):
        world.furnish(item.outline, DESK_HEIGHT + item.height, supports=False)
    return world


def _prior(desks: dict[int, list[Item]], seed: int) -> Array:
    """Surfaces weighted by the mixture of each desk's best landmark."""
    grid = lab().grid
    prior = np.zeros(grid.shape)
    for desk, items in desks.items():
        _, _, yaw = DESKS[desk]
        places = {item.type: (item.x, item.y) for item in items}
        relation = next(each for each in _ranked(seed) if each.landmark in places)
        prior += relation.mask(grid.cell, grid.area, yaw).about(grid, *places[relation.landmark])
    return np.asarray(prior * (grid.heights > 0))


@cache
def _ranked(seed: int) -> list[LearnedRelation]:
    return rank_landmarks(learned(seed), "cup")


@cache
def _views(name: str) -> ViewSet:
    room = lab()
    every_other = room.points[(np.round(room.points / LATTICE) % 2 == 1).all(axis=1)]
    return ViewSet([room.grid], camera(name), [every_other], [room.grid.heights > 0])


def _next_view(belief: GridBelief, name: str, pose: Pose) -> Pose:
    views = _views(name)
    plan = views.plan([belief], pose, lab().seconds)
    return Pose(*views.poses[plan[0]].tolist()) if plan else pose
