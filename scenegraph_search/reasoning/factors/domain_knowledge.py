"""Domain knowledge: where such objects are found, by furniture and room together."""

from dataclasses import dataclass

from ...knowledge import Knowledge, Meaning
from ...scene import Scene
from ...scene.tree import Floats
from ..logit.scores import scores
from ..target import Target
from .own_table import is_replaced

# Where a user's table replaces the shipped knowledge, all that is left is which furniture holds things in general.
ANY_THING = Meaning(word="", type="", how="unknown")


@dataclass(frozen=True)
class DomainKnowledge:
    knowledge: Knowledge
    name = "knowledge"

    def log_potential(self, scene: Scene, target: Target) -> Floats:
        meaning = target.meaning(scene.tree, self.knowledge)
        if is_replaced(scene, self.knowledge, meaning):
            meaning = ANY_THING
        return scores(scene, self.knowledge, meaning).knowledge
