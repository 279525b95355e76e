"""A household's memory as factors. Each moves a share of the belief so far to the places that it speaks for."""

import json
import logging
import os
from collections.abc import Callable, Iterable
from functools import cached_property
from math import inf
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..files import StrPath
from ..inference.semiring import ZERO, Floats
from ..knowledge import understand, vocabulary
from ..memory import Memory
from ..memory.learning import DAY, HALF_LIVES, HIT_RATE, RELIABLE, Spot, staying
from ..memory.likeness import key
from ..memory.marks import locate
from ..memory.store import Recollection
from ..memory.times import When, seconds
from ..scene import RELATIONS, Node
from ..scene.schema import default_type
from .model import Evidence, Model

MOST_SPREAD = 0.9  # similar objects never take all from common sense
LEAST_NOVELTY = 0.0005  # the say of common sense where every piece of furniture holds something known
UNRULY_ODDS, MOST_UNRULY = 0.1, 0.7  # that an object ignores common sense, and the share that then goes anywhere
# Half-lives in days before any sighting, by category, and the spread of their logs.
PACES = {"pocket item": 0.25, "mobile device": 0.25, "eyewear": 0.25, "countertop appliance": 64, "decor": 64}
PACE_SPREAD, OTHER_PACE = 1.3, (2, 2.5)
SIBLING_PACE = 0.25  # how much the moves of a sibling type count


def evidence(memory: Memory | StrPath, now: When = None) -> list[Evidence]:
    """The factors of a memory at a time, by default the present.

    They read it once for each target, so that a search is not disturbed by writers. Make new ones for each question.
    """
    if not isinstance(memory, Memory) and not os.path.exists(memory):
        logging.getLogger(__name__).warning("Nothing is remembered yet: there is no file %s.", memory)
    reader = _Reader(memory if isinstance(memory, Memory) else Memory(memory), now)
    steps = [
        ("similar objects", _Recalled.similar),
        ("habit", _Recalled.admit),
        ("habit", _Recalled.habit),
        ("recent sighting", _Recalled.sighting),
        ("recent miss", _Recalled.misses),
    ]
    return [_Factor(name, reader, step) for name, step in steps]


class _Reader:
    def __init__(self, memory: Memory, now: When) -> None:
        # Another writer's clock may be a little ahead, so the present leaves nothing out.
        self.memory, self.now, self.until = memory, seconds(now), inf if now is None else seconds(now)
        self._read: dict[str, Recollection] = {}
        self._latest: _Recalled | None = None

    def of(self, model: Model) -> "_Recalled":
        if not (recalled := self._latest) or recalled.model is not model:
            words = [member.word for member in model.target.members]
            self._read |= {word: self.memory.recall(word, self.until) for word in words if word not in self._read}
            recalled = self._latest = _Recalled(model, [self._read[word] for word in words], self.now)
        return recalled


class _Factor(NamedTuple):
    name: str
    reader: _Reader
    step: Callable[["_Recalled", Floats], Floats]

    def log_factor(self, model: Model, prior: Floats) -> Floats:
        return self.step(self.reader.of(model), prior)


class _Recalled:
    """What is remembered of a target and of objects like it, laid onto one home."""

    def __init__(self, model: Model, recollections: list[Recollection], now: float) -> None:
        self.model, self.now = model, now
        self.all = [pair for recollection in recollections for pair in recollection.habits]
        self.marks = {path: marks for recollection in recollections for path, marks in recollection.marks.items()}
        self.own = [habit for habit, _ in self.all if self._is_target(habit.name)]
        # An object that goes by several names, or has several instances, is where it was seen last.
        self.last = max((habit.last for habit in self.own), default=[])
        since = self.last[0][0] if self.last else -inf
        self.missed = np.zeros((len(model.tree), 2))  # the chance that a miss still holds
        for time, spot in sorted(miss for habit in self.own for miss in habit.misses if miss[0] > since):
            self.missed[self._covered(spot)] = self._stays(time)

    def similar(self, prior: Floats) -> Floats:
        others = [] if self.model.listed else [(h, alike) for h, alike in self.all if h not in self.own]
        votes = self._lay((spot, alike * share) for habit, alike in others for spot, share in habit.shares)
        if not votes.any():
            return votes
        # The more furniture there is of which nothing is remembered, the less a faint likeness counts.
        tree = self.model.tree
        pieces = np.flatnonzero(tree.depth == 2)
        unknown = np.setdiff1d(pieces, tree.piece[votes.any(axis=1)])
        novelty = max(len(unknown) / (len(pieces) or 1), LEAST_NOVELTY)
        votes *= prior > 0
        return mixture(prior, MOST_SPREAD * votes / float(votes.sum() + novelty))

    def admit(self, prior: Floats) -> Floats:
        """It does fit where it has been seen, whatever typical sizes say. No factor could undo a zero, so lift it."""
        if (fit := self.model.factors.get("physical")) is not None:
            fit[(self._habit > 0) & (fit == ZERO)] = 0
        return np.zeros(prior.shape)

    def habit(self, prior: Floats) -> Floats:
        """A thing that has turned up where common sense did not expect it may well do so again."""
        even = (prior > 0) / float(np.count_nonzero(prior) or 1)
        seen = (self._habit > 0) & (prior > 0)
        surprise = np.log(UNRULY_ODDS) + np.log(even[seen] / prior[seen]).sum()
        unruly = MOST_UNRULY * np.exp(-np.logaddexp(0, -surprise)) * (seen.any() and not self.model.listed)
        return mixture(prior, self._habit + (1 - self._habit.sum()) * unruly * even)

    def sighting(self, prior: Floats) -> Floats:
        shares = self._lay((spot, RELIABLE * self._stays(time) / len(self.last)) for time, spot in self.last)
        return mixture(prior, shares * (self.missed == 0))

    def misses(self, prior: Floats) -> Floats:
        return np.log1p(-HIT_RATE * self.missed)

    @cached_property
    def _habit(self) -> Floats:
        seen = [habit for habit in self.own if habit.last]
        return self._lay((spot, share / len(seen)) for habit in seen for spot, share in habit.shares)

    @cached_property
    def _pace(self) -> Floats:
        """The posterior of the half-lives, from all objects of the target's type and, less, of its siblings."""
        lineage = vocabulary().lineage(self.model.meaning.type)
        days, spread = next(((PACES[kin], PACE_SPREAD) for kin in lineage if kin in PACES), OTHER_PACE)
        logs = -0.5 * (np.log(HALF_LIVES / (days * DAY)) / spread) ** 2
        kin = np.zeros(len(HALF_LIVES))
        for habit, _ in self.all:
            other = vocabulary().lineage(understand(habit.name).type)
            if habit in self.own:
                logs += habit.pace
            elif other[0] in lineage[:2] or (lineage[1:] and other[1:2] == lineage[1:2]):
                kin += np.array(habit.pace) * (1 if other[0] == lineage[0] else SIBLING_PACE)
        # Objects of one type differ, so the others only set the odds that its own moves then correct.
        chances = np.exp(logs - logs.max()) * (np.exp(kin - kin.max()) + 1 / len(HALF_LIVES) ** 2)
        return np.asarray(chances / chances.sum())

    def _stays(self, time: float) -> float:
        return float(self._pace @ staying(self.now - time))

    def _is_target(self, name: str) -> bool:
        target, node = self.model.target, Node(name, "/", "in", default_type(name))
        return any(key(name) == key(member.word) for member in target.members) or target.matches(node)

    def _lay(self, amounts: Iterable[tuple[Spot, float]]) -> Floats:
        laid = np.zeros((len(self.model.tree), 2))
        for (path, relation), amount in amounts:
            if node := self._node(path):
                laid[node, self._side(node, relation)] += amount
        return laid

    def _covered(self, spot: Spot) -> NDArray[np.bool_]:
        node, covered = self._node(spot[0]), np.zeros(self.missed.shape, dtype=bool)
        if node and not spot[1]:
            return self.model.tree.covered([node])
        covered[node, self._side(node, spot[1])] = bool(node)
        return covered

    def _node(self, path: str) -> int:
        """0 if the place is gone."""
        index = self.model.tree.index
        return index.get(path) or index[locate(self.model.home, path, json.loads(self.marks[path])) or ""]

    def _side(self, node: int, relation: str) -> int:
        """People say "in the shelf" for a shelf that has only a top."""
        side, holds = int(relation == RELATIONS[1]), self.model.places.holds[node]
        return 1 - side if holds[1 - side] and not holds[side] else side


def mixture(prior: Floats, shares: Floats) -> Floats:
    """The log factor that turns `prior` into `shares`, plus the prior scaled to what they leave."""
    lift = np.divide(shares, prior, out=np.zeros(prior.shape), where=prior > 1e-300)
    return np.log1p(lift / (1 - float(shares.sum())))
