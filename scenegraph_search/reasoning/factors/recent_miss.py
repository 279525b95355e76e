"""The target was looked for and not seen. That counts as it did then, until things have had time to move."""

from dataclasses import dataclass

import numpy as np

from ...scene.tree import Floats
from ..factor_tree import Role
from ..question import Question, Record
from ..recall import Recall


@dataclass(frozen=True)
class RecentMiss(Record):
    recall: Recall
    name = "recent miss"
    rank = 4
    role = Role.LOOK

    def log_factor(self, question: Question, prior: Floats) -> Floats:
        return np.log(self.recall.of(question).misses.by_now)
