"""Objects like the target have habits in this household."""

from dataclasses import dataclass

import numpy as np

from ...scene.tree import Floats
from ..question import Question, Record, mixture
from ..recall import Recall

MOST_SPREAD = 0.9  # similar objects never take all from common sense
LEAST_NOVELTY = 0.0005  # the weight of common sense where every piece of furniture holds something known


@dataclass(frozen=True)
class SimilarObjects(Record):
    recall: Recall
    name = "similar objects"
    rank = 1

    def log_factor(self, question: Question, prior: Floats) -> Floats:
        recalled = self.recall.of(question)
        votes = recalled.on_slots(
            (spot, likeness * share) for habit, likeness in recalled.others for spot, share in habit.shares
        )
        if len(question.listed) or not votes.any():
            return np.zeros(prior.shape)
        # The more furniture there is of which nothing is remembered, the less a faint likeness counts.
        tree = question.tree
        pieces = np.flatnonzero(tree.is_piece)
        unknown = np.setdiff1d(pieces, tree.piece[votes.any(axis=1)])
        novelty = max(len(unknown) / (len(pieces) or 1), LEAST_NOVELTY)
        votes *= prior > 0
        return mixture(prior, MOST_SPREAD * votes / float(votes.sum() + novelty))
