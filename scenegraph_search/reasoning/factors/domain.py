"""Domain knowledge: where such objects are found, by furniture and room together."""

from dataclasses import dataclass

import numpy as np

from ...knowledge import Knowledge, Meaning
from ...scene import Scene
from ...scene.tree import Floats
from ..places import Places
from ..profile import Profile
from ..target import Target


@dataclass(frozen=True)
class DomainKnowledge:
    knowledge: Knowledge
    name = "knowledge"

    def log_potential(self, scene: Scene, target: Target) -> Floats:
        return scene.derived(_log_potential, self.knowledge, target.meaning(scene.tree, self.knowledge))


def _log_potential(scene: Scene, knowledge: Knowledge, meaning: Meaning) -> Floats:
    places = Places.of(scene)
    chances = Profile.of(scene, knowledge, meaning).chances(places)
    # To rule out what has no inside or top is the physical factor's part.
    return np.log(np.where(places.holds, chances, chances[places.holds].min()))
