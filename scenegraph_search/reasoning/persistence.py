"""Is it still there? A thing stays where it is until someone picks it up, and is then put down anew."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..knowledge import vocabulary
from ..lexicon.vocabulary import word_cache
from ..scene.tree import Floats

DAY = 86_400.0
HALF_LIVES = DAY * 4.0 ** np.arange(-3, 6)  # seconds, from 22 minutes to three years


@dataclass(frozen=True)
class Mobility:
    """How soon things of a category are picked up, before anything is known of the household. All is guessed."""

    days: float  # the half-life
    spread: float  # the standard deviation of its logarithm
    gone: float = 0.03  # the chance that a thing which has left its place has left the home


POCKETED = Mobility(days=0.25, spread=1.3)
ORDINARY = Mobility(days=2, spread=2.5)
USED_UP = Mobility(days=2, spread=2.5, gone=0.3)
LEFT_STANDING = Mobility(days=64, spread=1.3)
FIXED = Mobility(days=np.inf, spread=0)
MOBILITY = {
    **dict.fromkeys(["pocket item", "mobile device", "eyewear"], POCKETED),
    **dict.fromkeys(["food", "drink"], USED_UP),
    **dict.fromkeys(["countertop appliance", "decor"], LEFT_STANDING),
    **dict.fromkeys(["chair", "stool", "cart", "container", "stroller"], ORDINARY),  # furniture that gets moved
}


@word_cache
def mobility(kind: str) -> Mobility:
    """That of a type's nearest category."""
    known = vocabulary()
    usual = FIXED if known.is_furniture(kind) else ORDINARY
    return next((MOBILITY[kin] for kin in known.lineage(kind) if kin in MOBILITY), usual)


@dataclass(frozen=True, eq=False)
class Persistence:
    """The survival function of one thing at its place: a mixture of exponentials over `HALF_LIVES`."""

    weights: Floats

    @staticmethod
    def of(kind: str) -> "Persistence":
        """What is usual for a type."""
        return _usual(kind)

    def given(self, likelihoods: Floats) -> "Persistence":
        """The posterior, after moves that have these likelihoods under each half-life."""
        weights = self.weights * likelihoods
        return Persistence(weights / weights.sum())

    def survival(self, ages: ArrayLike) -> Floats:
        """The chance that it has not been picked up in so many seconds. It is 1 for an age that is not positive."""
        seconds = np.maximum(ages, 0)
        picked_up = -np.expm1(-np.log(2) * seconds[..., None] / HALF_LIVES) @ self.weights
        return np.asarray(np.maximum(1 - picked_up, 0))


def miss_likelihood(survivals: Floats, all_miss_from: Floats) -> Floats:
    """The chance that some looks all missed a thing which is there now, whenever it was put there.

    Along the last axis are the looks, oldest first. `survivals` has the chance that the thing has lain there since
    each, and `all_miss_from` the chance that the looks from that one on would all miss it. So one move undoes all
    earlier misses at once.
    """
    arrivals = np.diff(survivals, prepend=0, axis=-1)
    return np.asarray((arrivals * all_miss_from).sum(axis=-1) + (1 - survivals[..., -1]))


@word_cache
def _usual(kind: str) -> Persistence:
    usual = mobility(kind)
    if usual is FIXED:
        return Persistence(np.eye(len(HALF_LIVES))[-1])
    weights = np.exp(-0.5 * (np.log(HALF_LIVES / (usual.days * DAY)) / usual.spread) ** 2)
    return Persistence(weights / weights.sum())
