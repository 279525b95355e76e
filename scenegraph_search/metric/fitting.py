"""Learning relations from the positions of objects: in a CSV file, or in furnished apartments."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from ..errors import Error, FileError
from ..files import StrPath
from ..scene import Node
from ..scene.graph import HomeLike, as_home
from ..scene.shapes import turn
from ..tables import read_rows
from .grid import Array, Grid
from .masks import THRESHOLDS, Rings
from .mixtures import Mixture
from .relations import LearnedRelation, LearnedRelations, numbers, rank_landmarks, type_name

MAX_SAMPLES = 5_000_000  # pairs of an object and a type of landmark in its scene
MAX_YAW = 13.0  # two turns: anything larger is in degrees
MAX_COORDINATE = 1e7
MAX_GAP = 5.0  # metres from a typical object to the next one: anything larger is in centimetres or millimetres
SMOOTHING = 0.25  # samples added to each ring, so that no distance is impossible


class Placed(NamedTuple):
    """An object in a scene. At a `yaw` of 0 its front faces -y; None if it has no known front."""

    type: str
    x: float
    y: float
    yaw: float | None = None


Arrangement = Sequence[Placed]
Offset = tuple[float, float, float | None]  # the x and y of a target from a landmark, and the landmark's yaw


def read_scenes(path: StrPath) -> list[list[Placed]]:
    """Read scenes from a CSV file with the columns scene, type, x, y and, optionally, yaw and desk or room.

    Positions are in metres and yaws in radians. Returns the objects of each scene. Raises `sgs.Error` for a bad row,
    and for numbers that must be in other units.
    """
    scenes = defaultdict(list)
    for line, row in read_rows(path, ("scene", "type", "x", "y"), ("yaw", "desk", "room")):
        if not (row["scene"] and type_name(row["type"])):
            raise FileError.at(path, line, "Every row needs a scene and a type.")
        x, y = numbers(path, line, row, ["x", "y"])
        yaw = numbers(path, line, row, ["yaw"])[0] if row["yaw"] else None
        if yaw is not None and abs(yaw) > MAX_YAW:
            raise FileError.at(path, line, f"A yaw of {row['yaw']} looks like degrees. Give radians.")
        if max(abs(x), abs(y)) > MAX_COORDINATE:
            raise FileError.at(path, line, f"Positions are metres, up to {MAX_COORDINATE:g}.")
        key = tuple(row[column].casefold() for column in ("desk", "room", "scene"))
        scenes[key].append(Placed(type_name(row["type"]), x, y, yaw))
    if not scenes:
        raise FileError.at(path, 0, "The file holds no positions.")
    gap = _typical_gap(scenes.values())
    if gap > MAX_GAP:
        message = f"An object is typically {gap:.0f} from the next, which looks like centimetres or less. Give metres."
        raise FileError.at(path, 0, message)
    return list(scenes.values())


def _typical_gap(scenes: Iterable[Arrangement]) -> float:
    """The median distance from an object to the nearest other one in its scene; 0 if no scene has two."""
    gaps: list[float] = []
    for scene in scenes:
        points = np.unique([(placed.x, placed.y) for placed in scene], axis=0)
        if len(points) > 1:
            distances, _ = KDTree(points).query(points, k=[2])
            gaps.extend(np.ravel(distances))
    return float(np.median(gaps)) if gaps else 0.0


def apartment_scenes(homes: Iterable["HomeLike"]) -> list[list[Placed]]:
    """One scene for each room of some homes, of the things that have a position of their own."""
    scenes = []
    for home in map(as_home, homes):
        for room in home.rooms:
            things = [home.nodes[path] for path in home.subtree(room) if path != room]
            scenes.append([_placed(node, node.position) for node in things if node.position])
    return scenes


def _placed(node: Node, position: Sequence[float]) -> Placed:
    return Placed(type_name(node.type), position[0], position[1], node.yaw)


def predict(grid: Grid, relations: LearnedRelations, target: str, known: Arrangement) -> Array:
    """The target's probability in each cell from the best of the known landmarks; uniform if none is related.

    This is the desk paper's use of a mixture, and a prior to lay. Several landmarks of the best type share it.
    """
    ranked = rank_landmarks(relations, target, among={placed.type for placed in known})
    if not ranked:
        return np.asarray(grid.inside / grid.count)
    best = ranked[0]
    weights = np.zeros(grid.shape)
    for placed in known:
        if type_name(placed.type) == best.landmark:
            weights += best.mask(grid.cell, grid.area, placed.yaw).about(grid, placed.x, placed.y)
    return np.asarray(weights / (weights.sum() or 1))


def fit_relations(
    scenes: Iterable[Arrangement],
    targets: Collection[str] | None = None,
    min_samples: int = 1,
    thresholds: tuple[float, ...] = THRESHOLDS,
) -> dict[tuple[str, str], LearnedRelation]:
    """Relate each object to the nearest one of each other type in its scene.

    A pair with `min_samples` gets rings. It also gets a mixture if it has as many samples within the last threshold
    in which the landmark's yaw is known.

    Args:
        scenes: The objects of each scene, as `read_scenes` or `apartment_scenes` gives them.
        targets: The types of target to fit. By default it is all.
        min_samples: The fewest samples from which a pair is fitted.
        thresholds: The outer radii of very near, near and far, in metres.

    Returns:
        The relations, by target and landmark.

    Raises:
        Error: If the scenes hold more than five million pairs.
    """
    wanted = None if targets is None else set(map(type_name, targets))
    instances: Counter[str] = Counter()
    samples: dict[tuple[str, str], list[Offset]] = defaultdict(list)
    count = 0
    for scene in scenes:
        kinds = defaultdict(list)
        for placed in scene:
            kinds[type_name(placed.type)].append(placed)
        sought = [(name, one) for name, group in kinds.items() if wanted is None or name in wanted for one in group]
        if not sought:
            continue
        count += len(sought) * len(kinds)
        if count > MAX_SAMPLES:
            raise Error(f"The scenes hold more than {MAX_SAMPLES:,} pairs. Name fewer `targets`.")
        instances.update(name for name, _ in sought)
        points = np.array([(one.x, one.y) for _, one in sought])
        for kind, group in kinds.items():
            _, nearest = KDTree([(other.x, other.y) for other in group]).query(points)
            for (name, one), k in zip(sought, np.ravel(nearest)):
                if name != kind:
                    samples[name, kind].append((one.x - group[k].x, one.y - group[k].y, group[k].yaw))
    relations = {}
    for (target, landmark), found in sorted(samples.items()):
        if len(found) >= min_samples:
            rings = Rings.fit([math.hypot(x, y) for x, y, _ in found], thresholds, SMOOTHING)
            near = [turn((x, y), -yaw) for x, y, yaw in found if yaw is not None and math.hypot(x, y) < thresholds[-1]]
            mixture = Mixture.fit(near) if len(near) >= max(min_samples, 1) else None
            presence = len(found) / instances[target]
            relations[target, landmark] = LearnedRelation(target, landmark, presence, rings, mixture)
    return relations
