"""Context: what a place already holds says what else it holds."""

from dataclasses import dataclass

import numpy as np

from ...knowledge import Knowledge, Meaning, Vocabulary, vocabulary
from ...knowledge.company import affinity, is_object
from ...scene import Scene, Tree
from ...scene.tree import Floats, Typed
from ..places import Places, type_of
from ..profile import Profile
from ..target import Target

COMPANY = 0.7  # a companion of affinity a makes its place 1 + COMPANY * a^1.5 times as likely
IN_USE = 0.25  # a place that holds n other items is (1 + n)^IN_USE times as likely


@dataclass(frozen=True)
class Context:
    knowledge: Knowledge
    name = "context"

    def log_potential(self, scene: Scene, target: Target) -> Floats:
        return scene.derived(_log_potential, self.knowledge, target.meaning(scene.tree, self.knowledge))


def affinities(tree: Tree, meaning: Meaning) -> Floats:
    """How much each node keeps company with the target. What stands in a room is its furniture, and does not."""
    return np.asarray(tree.types.per_node(_affinity, meaning, vocabulary()) * tree.is_item)


def _log_potential(scene: Scene, knowledge: Knowledge, meaning: Meaning) -> Floats:
    tree = scene.tree
    places = Places.of(scene)
    items = np.bincount(tree.holder, tree.types.per_node(_is_object, vocabulary()) & tree.is_item, places.holds.size)
    logs = IN_USE * np.log1p(items)

    # Ten spoons say no more than one, and each further companion less than the first.
    strengths = affinities(tree, meaning)
    companions = np.flatnonzero(strengths)
    _, first = np.unique(tree.holder[companions] * len(places.types) + places.type[companions], return_index=True)
    slots, which = np.unique(tree.holder[companions[first]], return_inverse=True)
    together = np.sqrt(np.bincount(which, strengths[companions[first]] ** 2))
    logs[slots] += np.log1p(COMPANY * together**1.5)

    logs = logs.reshape(-1, 2)
    if Profile.of(scene, knowledge, meaning).literal:  # a user's figures stand, so this only tells like pieces apart
        _, group, count = np.unique(
            tree.room * len(places.types) + places.type, return_inverse=True, return_counts=True
        )
        means = np.stack([np.bincount(group, side) / count for side in np.exp(logs).T], axis=1)
        logs = logs - np.log(means[group])
    return np.asarray(logs)


def _affinity(typed: Typed, meaning: Meaning, _: Vocabulary) -> float:
    stand_ins = meaning.neighbours or [(meaning.type, 1.0)]
    return sum(share * affinity(name, type_of(typed)) for name, share in stand_ins)


def _is_object(typed: Typed, _: Vocabulary) -> bool:
    return is_object(type_of(typed))
