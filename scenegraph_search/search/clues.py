"""Where on a surface the target is, by the landmarks on it, by hints, and by its own listed position.

The scene graph has already weighed each place by these, so the weights only share a place's chance among its cells.
"""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from ..knowledge import understand
from ..metric.calculus import SECTORS, WIDTH
from ..metric.grid import Array, turn
from ..metric.masks import Rings, SpatialRelation
from ..metric.relations import household_relations
from ..metric.space import Space
from ..reasoning import Hint, Model
from ..reasoning.context import SIBLING, affinity
from ..reasoning.hints import DIRECTIONS, NEAR, SURE
from ..scene.layout import position

COMPANIONS = Rings((0.4, 0.2, 0.1, 0.3))  # assumed for things that are kept together but have no learned relation
BESIDE = 0.4  # metres from an item at which a hint about it holds e^-1 as well


def weigh(model: Model, space: Space, surfaces: dict[int, str], hints: Sequence[Hint]) -> Array:
    """A weight for each point of a room. `surfaces` gives that of each node in the open."""
    tree, weights = model.tree, np.zeros(len(space.points))
    for i, name in surfaces.items():
        node, span = tree.nodes[i], space.surfaces[name]
        relation = _relation(model.meaning.type, understand(node.type).type)
        if relation and node.position and node.parent and (tree.depth[i] > 2 or node.name not in space.pieces):
            mask = relation.mask(space.grid.cell, space.grid.area, node.yaw)
            near = mask.about(space.grid, *node.position[:2]).ravel()[space.cells[span]]
            weights[span] += near / (near.mean() or 1)  # landmarks give much the same clue, so they are averaged
    weights = (weights + (weights == 0) * 1e-3) * space.usable
    told = [(h.kind, h.nodes(model), h.confidence) for h in hints if h.kind in (*DIRECTIONS, "near", "with")]
    for kind, nodes, confidence in [*told, ("at", model.listed, SURE)]:
        named = [i for i in nodes if i in surfaces and tree.nodes[i].position and tree.depth[i] > 1]
        holds = np.max([0 * weights, *(_region(model, space, kind, i) for i in named)], axis=0)
        # On the surface that it fits best, a hint gets its confidence's share of the chance.
        if best := max(np.average(holds[span], weights=weights[span]) for span in space.surfaces.values()):
            weights *= 1 - min(confidence, SURE) * (1 - holds / best)
    return np.asarray(weights)


@lru_cache(maxsize=2**14)
def _relation(target: str, landmark: str) -> SpatialRelation | None:
    for (a, b), relation in household_relations().items():
        if (understand(a).type, understand(b).type) == (target, landmark):
            return relation
    return COMPANIONS if target != landmark and affinity(target, landmark) >= SIBLING else None


def _region(model: Model, space: Space, kind: str, landmark: int) -> Array:
    """How well a hint describes each point, from 0 to 1."""
    node = model.tree.nodes[landmark]
    assert node.position
    dx, dy = (space.points[:, :2] - node.position[:2]).T
    reach = max(node.size[:2]) / 2 if node.size else 0
    scale = space.grid.cell if kind == "at" else BESIDE if "/" in node.parent else NEAR
    holds: Array = np.exp(-np.maximum(np.hypot(dx, dy) - reach, 0) / scale)
    if kind not in DIRECTIONS:
        return holds
    sector = np.round((np.arctan2(dy, dx) - _line_of_sight(model, space, landmark)) / WIDTH).astype(int) % len(SECTORS)
    return np.asarray(holds * np.array([DIRECTIONS[kind] in name for name in SECTORS])[sector])


def _line_of_sight(model: Model, space: Space, landmark: int) -> float:
    """A speaker faces an item's front or else its furniture's long side, and furniture from the middle of the room."""
    tree = model.tree
    node, piece = tree.nodes[landmark], space.pieces.get(tree.nodes[tree.piece[landmark]].name)
    middle = position(model.home, tree.paths[tree.room[landmark]])
    assert node.position and middle
    away = np.subtract(node.position[:2], middle)
    if tree.depth[landmark] > 2 and node.yaw is not None:
        return node.yaw + math.pi / 2
    if tree.depth[landmark] > 2 and piece:
        across = piece.yaw + math.pi / 2 * (piece.width >= piece.depth)
        return across + math.pi * bool(turn(away, -across)[0] < 0)
    return math.atan2(away[1], away[0]) if away.any() else math.pi / 2
