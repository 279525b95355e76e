"""A target that is still searched for: its posterior at the sites that are worth a look, and the reason for each."""

from dataclasses import dataclass
from functools import cached_property
from math import log

import numpy as np

from ..inference.semiring import ZERO
from ..reasoning.model import TargetModel
from ..reasoning.question import TINY
from ..reasoning.reasons import Reasons
from ..scene.surveys import unexplored_rooms
from ..scene.tree import Floats, Ints
from .constants import STOPPING
from .stopping import SitesLeft


@dataclass(frozen=True, eq=False)
class Wanted:
    model: TargetModel  # under the strategy's weights
    hit_rate: float
    left: SitesLeft
    logs: Floats  # the log belief of each slot
    chances: Floats  # of each slot

    @cached_property
    def sought_chances(self) -> Floats:
        """Of each slot, with those of unseen things counted where the robot must look for them."""
        return self.left.unseen.moved(self.chances)

    @cached_property
    def shares(self) -> Floats:
        """The chance of each of its sites, if it can be found at all."""
        chances = np.maximum(self.at_sites(self.chances), STOPPING.last_resort * np.exp(self.left.log_missed))
        return chances / float(chances.sum())

    @cached_property
    def slot_shares(self) -> Floats:
        """The same for each slot, but for the last resorts."""
        views = self.left.views
        is_wanted = np.zeros(len(views), dtype=bool)
        is_wanted[self.left.sites] = True
        chances = self.sought_chances * is_wanted[views.sites_of(np.arange(self.chances.size))].reshape(-1, 2)
        chances[unexplored_rooms(self.model.question.scene)] = 0  # it is not on their floors, and surveys look for it
        return np.asarray(chances / (chances.sum() or 1))

    @property
    def peaks(self) -> Floats:
        """The log belief of each site's most probable slot."""
        left = self.left
        peaks = left.views.gather(np.maximum, left.unseen.moved(self.logs, np.maximum, ZERO))[left.sites]
        return np.asarray(np.maximum(peaks, log(TINY) + left.log_missed))

    def at_sites(self, of_slots: Floats) -> Floats:
        return self.left.views.gather(np.add, self.left.unseen.moved(of_slots))[self.left.sites]

    def reason(self, slots: Ints, again: str, names_target: bool) -> str:
        """Why a site's slots are worth a look. `again` is said first if they have had one."""
        chances = self.sought_chances.ravel()[slots]
        best = int(slots[chances.argmax()])
        if not chances.any():
            why = "a last resort"
        elif thing := self.left.unseen.sought.get(best):
            why = f"the {thing} may be there"
        else:
            why = Reasons(self.model).of(*divmod(best, 2))
        if self.left.own_log_missed.ravel()[slots].max():
            why = f"{again}; {why}"
        return f"for the {self.model.question.target}: {why}" if names_target else why
