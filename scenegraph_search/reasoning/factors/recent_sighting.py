"""The target is where it was last seen, unless it has been picked up since."""

from dataclasses import dataclass

from ...memory.learning import RELIABLE
from ...scene.tree import Floats
from ..question import Question, Record, mixture
from ..recall import Recall


@dataclass(frozen=True)
class RecentSighting(Record):
    recall: Recall
    name = "recent sighting"
    rank = 3

    def log_factor(self, question: Question, prior: Floats) -> Floats:
        recalled = self.recall.of(question)
        last = recalled.last
        shares = recalled.on_slots((spot, RELIABLE * recalled.stays(time) / len(last)) for time, spot in last)
        # A later miss fades because things move; but what has not moved was missed in full.
        misses = recalled.misses
        return mixture(prior, shares * misses.if_unmoved / misses.by_now)
