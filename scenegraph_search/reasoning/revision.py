"""The one meaning of a user's probabilities: they revise a prior by Jeffrey's rule.

Each stated probability goes to its places, which share it in the proportions that the prior gave them. What is left of
1 goes to the other places in the same way.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..scene.tree import Floats

LEAST_REST = 0.01  # what is left for the places that are not named, so that none is impossible


class Claim(NamedTuple):
    """Some slots have this probability together."""

    share: Floats  # (nodes, 2): how much of each slot is meant, from 0 to 1
    probability: float
    weight: float = 1  # a factor on that probability, which leaves no more to the other slots


def revise(prior: Floats, claims: Sequence[Claim], is_open: bool = False) -> Floats:
    """The probability of each slot. Claims that overlap add up, and a sum above 1 is scaled down.

    The `prior` may have any scale. What it rules out stays so, and a claim on only such slots is void.
    If the list `is_open`, the rest may be anywhere, so it also goes to the claimed slots, unless they are given 0.
    """
    if not prior.any():
        return prior
    claims = [claim for claim in claims if (prior * claim.share).any()]
    total = sum(claim.probability for claim in claims)
    chances = np.zeros(prior.shape)
    claimed = np.zeros(prior.shape)
    for claim in claims:
        own = prior * claim.share
        chances += claim.weight * claim.probability / max(total, 1) * own / own.sum()
        if not (is_open and claim.probability):
            claimed = np.maximum(claimed, claim.share)
    others = prior * (1 - claimed)
    rest = max(1 - total, 0)
    if others.any():
        chances += rest * others / others.sum()
    chances += max(LEAST_REST - rest, LEAST_REST**2) * prior / prior.sum()
    return chances / float(chances.sum())


def exclusive(claims: Sequence[Claim]) -> list[Claim]:
    """The claims, where the narrower of two has the slots that they share: "kitchen" beside "fridge" is its rest."""
    parted = []
    taken: Floats | float = 0
    for claim in sorted(claims, key=lambda claim: float(claim.share.sum())):
        own = claim.share * (1 - taken)
        parted.append(claim._replace(share=own) if own.any() else claim)
        taken = np.maximum(taken, claim.share)
    return parted
