"""How far what is known of one type of furniture or room carries over to another."""

from collections import defaultdict
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..knowledge import Vocabulary, vocabulary
from ..lexicon.vocabulary import word_cache
from ..scene.tree import Floats
from .places import Holder, Side, capacity
from .rooms import RoomTypes

TO_SUBTYPE = 0.7  # a factor for each step down the hierarchy
TO_SUPERTYPE = 0.25  # and for each step up
IN_APPLIANCE = 0.1  # the shelf of a fridge holds milk, and few of the things that other shelves hold
UNLIKE_KIN = frozenset(["appliance", "container", "fixture", "plumbing fixture"])  # an oven is no stand-in for a fridge


def furniture_fits(named: tuple[Side, ...], holders: tuple[Holder, ...]) -> Floats:
    """(named, holders), from 0 to 1."""
    return _holders(holders, vocabulary()).fits(named)


@word_cache
def room_fit(named: str, room: RoomTypes) -> float:
    """From 0 to 1."""
    lineage = vocabulary().room_lineage
    return min(1, sum(chance * _likeness(lineage(named), lineage(own)) for own, chance in room))


class _Member(NamedTuple):
    """A holder, as one of a family of furniture."""

    number: int
    lineage: list[str]
    capacity: float
    scale: float  # of its fit


class _Holders:
    """The holders of a home change seldom, so their fits outlast most sightings."""

    def __init__(self, holders: tuple[Holder, ...], known: Vocabulary) -> None:
        self._count = len(holders)
        self._known = known
        self._families: dict[Side, list[_Member]] = defaultdict(list)
        for number, holder in enumerate(holders):
            in_appliance = holder.host and "appliance" in known.lineage(holder.host[0])
            self._add(number, holder.own, IN_APPLIANCE if in_appliance else 1)
            if holder.host:
                self._add(number, holder.host, 1)
        self.fits = lru_cache(maxsize=256)(self._stacked_fits)
        self._fit = lru_cache(maxsize=1024)(self._fit_of_one)

    def _add(self, number: int, side: Side, scale: float) -> None:
        lineage = self._known.lineage(side[0])
        self._families[lineage[-1], side[1]].append(_Member(number, lineage, capacity(side), scale))

    def _stacked_fits(self, named: tuple[Side, ...]) -> Floats:
        return np.array([self._fit(side) for side in named]).reshape(len(named), self._count)

    def _fit_of_one(self, named: Side) -> Floats:
        lineage = self._known.lineage(named[0])
        name, *ancestors = lineage
        kin = [name, *(each for each in ancestors if each not in UNLIKE_KIN)]
        fit = np.zeros(self._count)
        needed = capacity(named)
        for number, found, amount, scale in self._families.get((lineage[-1], named[1]), ()):
            # A relative stands in only as far as it holds as much: a doormat is a poor floor.
            share = amount / needed if amount < needed else 1
            fit[number] = max(fit[number], scale * share * _likeness(kin, found))
        return fit


_holders = lru_cache(maxsize=32)(_Holders)


def _likeness(named: list[str], found: list[str]) -> float:
    for up, common in enumerate(named):
        if common in found:
            return TO_SUPERTYPE**up * TO_SUBTYPE ** found.index(common)
    return 0
