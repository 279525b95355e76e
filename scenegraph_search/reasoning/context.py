"""Context: what a place already holds says what else it holds."""

from functools import lru_cache
from typing import Any

import numpy as np

from ..inference.semiring import Floats
from ..knowledge import Meaning, vocabulary
from ..knowledge.shipped import groups
from ..scene import Tree
from .places import Places

COMPANY = 0.7
IN_USE = 0.25  # a place that holds n other items is (1 + n)^IN_USE times as likely
SIBLING, COUSIN = 1.0, 0.25  # affinity by the hierarchy, where a group of companions gives 1 to 3


def bonus(affinity: Any) -> Any:
    """A companion makes its place 1 + this times as likely."""
    return COMPANY * affinity**1.5


def affinity_of(meaning: Meaning, name: str) -> float:
    """How much a type keeps company with the target."""
    if meaning.neighbours:
        return sum(share * affinity(neighbour, name) for neighbour, share in meaning.neighbours)
    return affinity(meaning.type, name)


def log_lift(meaning: Meaning, places: Places, tree: Tree, among_equals: bool) -> Floats:
    """(nodes, 2) log factors. A user's own figures stand: `among_equals` only tells a room's like pieces apart."""
    things = tree.depth > 2  # what stands in a room is its furniture
    slot = (2 * tree.parent + tree.edge)[things]
    is_item = np.array([_is_item(name) for name in places.types])[places.type]
    items = np.bincount(slot, is_item[things], places.holds.size)
    # Ten spoons say no more than one, and each further companion less than the first.
    distinct = np.unique(slot * len(places.types) + places.type[things], return_index=True)[1]
    affinities = np.array([affinity_of(meaning, name) for name in places.types])[places.type]
    together = np.bincount(slot[distinct], affinities[things][distinct] ** 2, places.holds.size)
    lift = ((1 + bonus(np.sqrt(together))) * (1 + items) ** IN_USE).reshape(-1, 2)
    if among_equals:
        _, group, count = np.unique(
            tree.room * len(places.types) + places.type, return_inverse=True, return_counts=True
        )
        lift /= np.stack([np.bincount(group, side) / count for side in lift.T], axis=1)[group]
    return np.asarray(np.log(lift))


@lru_cache(maxsize=2**16)
def affinity(a: str, b: str) -> float:
    """How strongly two types are kept together, from 0 to 3."""
    if not (vocabulary().kind(a) and vocabulary().kind(b)):
        return 0
    mine, theirs = groups(a), groups(b)
    listed = max((mine[group] for group in mine.keys() & theirs.keys()), default=0)
    kin, others = vocabulary().lineage(a), vocabulary().lineage(b)
    if a in others or b in kin:
        related = 2 * SIBLING
    else:
        related = SIBLING if kin[1:2] == others[1:2] else COUSIN if set(kin[1:3]) & set(others[1:3]) else 0
    return max(listed, related * (_is_item(a) and _is_item(b)))


@lru_cache(maxsize=2**14)
def _is_item(name: str) -> bool:
    kind = vocabulary().kind(name)
    return bool(kind and not kind.furniture)
