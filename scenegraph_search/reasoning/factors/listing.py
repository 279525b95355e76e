"""The home's own file says where the target is."""

import numpy as np

from ...scene.tree import Bools, Floats
from ..question import Question, Record, mixture

STILL_THERE = 0.97  # if it is in the home at all: things get moved
IS_ONE_OF_THEM = 0.5


class ListingFactor(Record):
    name = "listed"
    rank = 0

    def seen_at(self, question: Question) -> Bools:
        slots = np.zeros((len(question.tree), 2), dtype=bool)
        slots.flat[question.tree.holder[question.listed]] = True
        return slots

    def log_factor(self, question: Question, prior: Floats) -> Floats:
        slots = self.seen_at(question)
        return mixture(prior, STILL_THERE * slots / slots.sum())


class PossibleListing(Record):
    """The file lists only things that may be the target: a mug, where the blue one is wanted."""

    name = "may be listed"
    rank = 0

    def log_factor(self, question: Question, prior: Floats) -> Floats:
        slots = np.zeros((len(question.tree), 2), dtype=bool)
        slots.flat[question.tree.holder[question.maybe_listed]] = True
        return mixture(prior, IS_ONE_OF_THEM * slots / slots.sum())
