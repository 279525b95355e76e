"""The home's own file says where the target is."""

import numpy as np

from ...scene.tree import Floats, Mask
from ..question import Question, Record, mixture

STILL_THERE = 0.97  # if it is in the home at all: things get moved


class Listing(Record):
    name = "listed"
    rank = 0

    def seen_at(self, question: Question) -> Mask:
        slots = np.zeros((len(question.tree), 2), dtype=bool)
        slots.flat[question.tree.holder[question.listed]] = True
        return slots

    def log_factor(self, question: Question, prior: Floats) -> Floats:
        slots = self.seen_at(question)
        return mixture(prior, STILL_THERE * slots / slots.sum())
