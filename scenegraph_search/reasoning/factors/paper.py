"""The paper's domain knowledge: each node has odds of in, on and disjoint from its own type alone."""

from dataclasses import dataclass

import numpy as np

from ...knowledge import Knowledge, Meaning
from ...scene import Scene
from ...scene.tree import Floats
from ..places import Places
from ..profile import Profile
from ..target import Target

MAX_COOCCURRENCE = 0.99  # leaves `disjoint` possible


@dataclass(frozen=True)
class Cooccurrence:
    knowledge: Knowledge
    name = "knowledge"

    def log_potential(self, scene: Scene, target: Target) -> Floats:
        return scene.derived(_log_odds, self.knowledge, target.meaning(scene.tree, self.knowledge), False)


@dataclass(frozen=True)
class Floors:
    """Gives a furnished room's own place the odds of a floor.

    The paper's robot sees a whole room at once, so "just in the kitchen" is worth a look. For a robot that would see
    only the floor, that reading would make the paper's strategies tour every floor first. Where each node stands
    `alone`, with no edges, these odds replace the room's; otherwise they follow them on the path.
    """

    knowledge: Knowledge
    alone: bool
    name = "floors"

    def log_potential(self, scene: Scene, target: Target) -> Floats:
        tree = scene.tree
        odds = scene.derived(_log_odds, self.knowledge, target.meaning(tree, self.knowledge), True)
        if self.alone:
            odds = odds - Cooccurrence(self.knowledge).log_potential(scene, target)
        is_furnished = tree.is_room & (tree.end > np.arange(len(tree)) + 1)
        return np.where(is_furnished[:, None], odds, 0)


def _log_odds(scene: Scene, knowledge: Knowledge, meaning: Meaning, floors: bool) -> Floats:
    """Of in and on against disjoint, which has the remainder."""
    cooccurrences = Profile.of(scene, knowledge, meaning).cooccurrences(Places.of(scene), floors)
    chances = np.minimum(cooccurrences, MAX_COOCCURRENCE)
    disjoint = np.maximum(1 - chances.sum(axis=1, keepdims=True), 1 - MAX_COOCCURRENCE)
    return np.asarray(np.log(chances / disjoint))
