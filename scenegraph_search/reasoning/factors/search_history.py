"""Search history: the likelihood of the looks that missed the target, for each slot against its being absent."""

from collections.abc import Iterable
from math import log
from numbers import Real
from typing import NamedTuple

import numpy as np

from ...errors import Error
from ...inference.semiring import ZERO
from ...language import resolve_places
from ...language.slots import named_slot
from ...scene import RELATIONS, Scene
from ...scene.alternatives import Alternatives, expand
from ...scene.tree import Bools, Floats, Ints
from ..persistence import miss_likelihood


class Misses(NamedTuple):
    """A row for each look and each slot that it covered, be it from a robot or from a memory."""

    slots: Ints  # flat, of the expanded scene
    times: Floats  # Unix seconds
    logs: Floats  # the log chance that the look would miss the target there

    def where(self, is_kept: Bools) -> "Misses":
        return Misses(self.slots[is_kept], self.times[is_kept], self.logs[is_kept])

    def plus(self, other: "Misses") -> "Misses":
        return Misses._make(map(np.concatenate, zip(self, other))) if len(other.slots) else self

    def at_all_copies(self, alternatives: Alternatives) -> "Misses":
        """From rows over the slots of the listed scene. A bag was looked into wherever it stood."""
        if not alternatives.edges:
            return self
        rows, nodes = np.nonzero(self.slots[:, None] // 2 == alternatives.origin)
        return Misses(2 * nodes + self.slots[rows] % 2, self.times[rows], self.logs[rows])

    def log_likelihood(self, survivals: Floats, nodes: int) -> Floats:
        """(nodes, 2). `survivals` has, for each row, the chance that the target has not been moved since."""
        if not len(self.slots):
            return np.zeros((nodes, 2))
        if survivals.min() == 1:
            return np.bincount(self.slots, self.logs, 2 * nodes).astype(float).reshape(-1, 2)
        order = np.lexsort((self.times, self.slots))
        slots, row, counts = np.unique(self.slots[order], return_inverse=True, return_counts=True)
        # A slot's looks fill its row from the right, so that what is left of them is a look that never counts.
        column = np.arange(len(order)) - counts.cumsum()[row]
        by_slot, logs = np.zeros((2, len(slots), counts.max()))
        by_slot[row, column] = survivals[order]
        logs[row, column] = self.logs[order]
        all_miss_from = np.exp(logs[:, ::-1].cumsum(axis=1)[:, ::-1])
        likelihoods = np.ones(2 * nodes)
        likelihoods[slots] = miss_likelihood(by_slot, all_miss_from)
        with np.errstate(divide="ignore"):
            return np.log(likelihoods).reshape(-1, 2)


NO_MISSES = Misses(np.zeros(0, dtype=np.intp), np.zeros(0), np.zeros(0))


class Missed(NamedTuple):
    """The log likelihood of some looks for the target in each slot, (nodes, 2)."""

    by_now: Floats  # if it has been put there at some time
    if_unmoved: Floats  # if it has lain there since it was seen or listed there

    def given(self, unmoved: Floats | None) -> Floats:
        """As one, given the share of each slot's prior that stands for the target's not having moved."""
        if unmoved is None or self.by_now is self.if_unmoved:
            return self.by_now
        with np.errstate(divide="ignore"):
            return np.asarray(np.logaddexp(np.log1p(-unmoved) + self.by_now, np.log(unmoved) + self.if_unmoved))


def searched_slots(scene: Scene, places: Iterable[str]) -> Bools:
    """The expanded slots that searches of some places cover, which are given as paths or in a person's words."""
    alternatives = expand(scene)
    nodes: list[int] = []
    floors: list[int] = []
    slots: list[int] = []
    for place in as_list(places):
        if slot := named_slot(scene, place):
            slots += [2 * node + RELATIONS.index(slot.relation) for node in alternatives.copies_of(slot.path)]
            continue
        found = resolve_places(scene, place)
        (floors if found.floor else nodes).extend(node for path in found.paths for node in alternatives.copies_of(path))
    covered = alternatives.scene.tree.covered(nodes)
    covered[floors] = True
    covered.flat[slots] = True
    return covered


def searched_misses(scene: Scene, places: Iterable[str], miss_rate: float, now: float) -> Misses:
    """Searches that have just been made. A repeat counts once."""
    if not (isinstance(miss_rate, Real) and 0 <= miss_rate <= 1):
        raise Error(f"A miss rate is from 0 to 1, not {miss_rate!r}.")
    slots = np.flatnonzero(searched_slots(scene, places))
    return Misses(slots, np.full(len(slots), now), np.full(len(slots), log(miss_rate) if miss_rate else ZERO))


def as_list(places: Iterable[str]) -> list[str]:
    """One place may be given by itself, and must not be read letter by letter."""
    if not isinstance(places, Iterable):
        raise Error(f"Give a list of places, not {places!r:.80}.")
    return [places] if isinstance(places, str) else list(places)
