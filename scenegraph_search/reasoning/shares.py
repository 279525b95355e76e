"""Probabilities that a user states for places, as probabilities of slots."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..scene import Tree
from ..scene.tree import Bools, Floats

LEAST_REST = 0.01  # what is left for the places that are not named, so that none is impossible


class Claim(NamedTuple):
    """Some slots have this probability together."""

    slots: Bools
    chance: float


def slots_within(tree: Tree, paths: Sequence[str]) -> Bools:
    """The slots of some places, and of all that they hold."""
    slots = np.zeros((len(tree), 2), dtype=bool)
    for path in paths:
        slots[tree.below(tree.index[path])] = True
    return slots


def allot(claims: Sequence[Claim], weights: Floats, overlapping: bool = False) -> Floats:
    """Each claim is shared among its slots by their `weights`, and what is left of 1 among all other slots.

    Unless claims are `overlapping`, the one with fewer slots has those that they share: "kitchen" beside "fridge" is
    the rest of the kitchen.
    """
    if not weights.any():
        return weights
    chances = np.zeros(weights.shape)
    taken = np.zeros(weights.shape, dtype=bool)
    for claim in sorted(claims, key=lambda claim: int(claim.slots.sum())):
        own = weights * (claim.slots & ~taken)
        own = own if own.any() and not overlapping else weights * claim.slots
        if own.any():
            chances += claim.chance * own / own.sum()
        taken |= claim.slots
    others = weights * ~taken
    rest = max(1 - float(chances.sum()), 0)
    if others.any():
        chances += rest * others / others.sum()
    chances += max(LEAST_REST - rest, LEAST_REST**2) * weights / weights.sum()
    return chances / float(chances.sum())
