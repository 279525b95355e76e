"""Domain knowledge: where such objects are found, by furniture and room together."""

from dataclasses import dataclass

import numpy as np

from ...knowledge import Knowledge, Meaning
from ...scene import Scene
from ...scene.tree import Floats
from ..logit.looked_at import LookedAt
from ..logit.scores import scores
from ..places import Places
from ..profile import Profile
from ..stated import stated_chances
from ..target import Target


@dataclass(frozen=True)
class DomainKnowledge:
    knowledge: Knowledge
    looked_at: LookedAt | None = None
    name = "knowledge"

    def log_potential(self, scene: Scene, target: Target) -> Floats:
        return scene.derived(_log_potential, self.knowledge, target.meaning(scene.tree, self.knowledge), self.looked_at)


def _log_potential(scene: Scene, knowledge: Knowledge, meaning: Meaning, looked_at: LookedAt | None) -> Floats:
    """A user's tables stand as stated. Those that are blended in are mixed with the logit's answer."""
    sources = Profile.of(scene, knowledge, meaning).sources
    stated = [source for source in sources if source.prior.origin == "user"]
    if not stated:
        return scores(scene, knowledge, meaning, looked_at).knowledge
    holds = Places.of(scene).holds
    chances = np.zeros(holds.shape)
    for source in stated:
        chances += source.prior.weight * stated_chances(scene, source)
    if shipped_weight := sum(source.prior.weight for source in sources if source.prior.origin != "user"):
        shipped = np.exp(scores(scene, knowledge, meaning, looked_at).knowledge)
        chances += shipped_weight * shipped / shipped[holds].sum()
    # To rule out what has no inside or top is the physical factor's part.
    return np.log(np.where(holds, chances, chances[holds].min()))
