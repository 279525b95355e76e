"""For one target: the sites that are still worth a look, or else how its search ends."""

from math import log

import numpy as np

from ..inference.semiring import ZERO
from ..reasoning.model import TargetModel
from ..scene.tree import Floats, Ints
from ..sensors import Coverage, Detector, Views
from .belief import Belief
from .reach import reach
from .task import Outcome
from .unseen_things import UnseenThings

SEARCHED = 0.02  # a site is done with once its looks would have missed the target this seldom
TINY = 1e-300


class Prospects:
    """`sites`, `travel` and `log_missed` have an entry for each site that is worth a look."""

    def __init__(self, belief: Belief, views: Views, model: TargetModel, coverage: Coverage, on_trust: bool) -> None:
        self.coverage = coverage
        self.unseen = UnseenThings(belief, views, coverage.log_likelihood, on_trust)
        self._views = views
        log_missed = views.gather(np.maximum, coverage.log_likelihood)
        possible = views.gather(np.logical_or, self.unseen.moved(model.prior.possible, np.logical_or))
        is_left = (log_missed > log(SEARCHED) + 1e-9) & ~self.unseen.withheld
        sites, travel, self.layout = reach(belief, views, is_left)
        if (possible[sites] & (log_missed[sites] >= 0)).any():  # last resorts wait until all else has had a look
            travel = travel[possible[sites]]
            sites = sites[possible[sites]]
        self.sites: Ints = sites
        self.travel: Floats = travel
        self.log_missed: Floats = log_missed[sites]
        self.outcome: Outcome | None = None
        if not len(sites):
            self.outcome = Outcome.UNREACHABLE if (is_left & possible).any() else Outcome.PROBABLY_ABSENT

    @staticmethod
    def of(belief: Belief, views: Views, model: TargetModel, coverage: Coverage) -> "Prospects":
        """Before it gives up, a search tries a more cautious reading of its looks, and the listed places of things."""
        prospects = Prospects(belief, views, model, coverage, on_trust=False)
        cautious = prospects.outcome and coverage.cautious()
        if prospects.outcome and (cautious or belief.alternatives.edges):
            return Prospects(belief, views, model, cautious or coverage, on_trust=True)
        return prospects

    def chances(self, of_slots: Floats) -> Floats:
        return self._views.gather(np.add, self.unseen.moved(of_slots))[self.sites]

    def peaks(self, logs: Floats) -> Floats:
        """The log belief of each site's most probable slot."""
        peaks = self._views.gather(np.maximum, self.unseen.moved(logs, np.maximum, ZERO))[self.sites]
        return np.asarray(np.maximum(peaks, log(TINY) + self.log_missed))

    def looks_left(self, detector: Detector) -> Ints:
        """Until each site counts as searched."""
        per_look = log((1 - detector.hit_rate) / (1 - detector.false_alarm_rate) or TINY)
        looks = (log(SEARCHED) - self.log_missed) / per_look
        return np.maximum(np.ceil(looks - 1e-9), 1).astype(np.intp)
