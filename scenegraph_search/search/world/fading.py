"""What was seen, or not seen, counts for as long as a thing has not been picked up."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ...memory.learning import HALF_LIVES
from ...memory.store import Recollection
from ...reasoning import Question
from ...reasoning.recall import Recalled
from ...scene.tree import Floats


@dataclass(frozen=True, eq=False)
class Fading:
    """One type of thing at one moment."""

    half_lives: Floats  # the probability of each of HALF_LIVES
    now: float

    @staticmethod
    def of(question: Question, recollections: list[Recollection], now: float) -> "Fading":
        """By the type's usual rate of moving, and by what a memory has learned of it."""
        return Fading(_Rates(question, recollections, now).half_lives, now)

    def stays(self, times: ArrayLike) -> Floats:
        """The chance that the thing has not been picked up since each time. That is 0 since -inf."""
        distinct, positions = np.unique(np.ravel(times), return_inverse=True)
        ages = np.maximum(self.now - distinct, 0)
        chances = 1 + np.expm1(-np.log(2) * ages[:, None] / HALF_LIVES) @ self.half_lives
        return np.asarray(np.where(ages < np.inf, np.maximum(chances, 0), 0)[positions].reshape(np.shape(times)))


class _Rates(Recalled):
    @property
    def half_lives(self) -> Floats:
        return self._half_lives


def missed_by_now(stays: Floats, misses: Floats) -> Floats:
    """The chance that some looks all missed a thing which is there now, whenever it was put there.

    Along the last axis, `stays` has the chance that it has lain there since each of n looks, oldest first. `misses`
    has the chance that the looks from each one on would all miss it, and then that for a thing which came after all.
    """
    arrivals = np.diff(stays, prepend=0, append=1, axis=-1)
    return np.asarray((arrivals * misses).sum(axis=-1))
