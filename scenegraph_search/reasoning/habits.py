"""A household's memory as factors. Each moves a share of the belief so far to the places that it speaks for."""

import json
import logging
from collections.abc import Callable, Iterable
from functools import cached_property
from math import inf
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..files import StrPath
from ..inference.semiring import ZERO, Floats
from ..knowledge import understand, vocabulary
from ..knowledge.memory import Memory
from ..knowledge.memory.learning import DAY, HALF_LIVES, HIT_RATE, RELIABLE, Spot, staying
from ..knowledge.memory.likeness import key
from ..knowledge.memory.log import When, seconds
from ..knowledge.memory.marks import locate
from ..knowledge.memory.store import Recollection
from ..scene import RELATIONS, Node
from ..scene.schema import default_type
from .model import Evidence, Model

MOST_SPREAD = 0.8  # similar objects never take all from common sense
LEAST_NOVELTY = 0.003  # the say of common sense where every piece of furniture holds something known
# Half-lives in days before any sighting, by category, and the spread of their logs.
PACES = {"pocket item": 0.25, "mobile device": 0.25, "eyewear": 0.25, "countertop appliance": 64, "decor": 64}
USUAL_PACE, PACE_SPREAD = 2, 2.5
SIBLING_PACE = 0.25  # how much the moves of a sibling type count


def evidence(memory: Memory | StrPath, now: When = None) -> list[Evidence]:
    """The factors of a memory at a time, by default the present.

    They read it once for each target, so that a search is not disturbed by writers. Make new ones for each question.
    """
    if not isinstance(memory, Memory) and not (memory := Memory(memory)).path.exists():
        logging.getLogger(__name__).warning("Nothing is remembered yet: there is no file %s.", memory.path)
    reader = _Reader(memory, now)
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
        if (word := model.target.word) not in self._read:
            self._read[word] = self.memory.recall(word, self.until)
        if not (recalled := self._latest) or recalled.model is not model:
            recalled = self._latest = _Recalled(model, self._read[word], self.now)
        return recalled


class _Factor(NamedTuple):
    name: str
    reader: _Reader
    step: Callable[["_Recalled", Floats], Floats]

    def log_factor(self, model: Model, prior: Floats) -> Floats:
        return self.step(self.reader.of(model), prior)


class _Recalled:
    """What is remembered of a target and of objects like it, laid onto one home."""

    def __init__(self, model: Model, recollection: Recollection, now: float) -> None:
        self.model, self.now, self.marks, self.all = model, now, recollection.marks, recollection.habits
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
        unknown = np.setdiff1d(np.flatnonzero(tree.depth == 2), tree.piece[votes.any(axis=1)])
        novelty = max(len(unknown) / max((tree.depth == 2).sum(), 1), LEAST_NOVELTY)
        votes *= prior > 0
        return mixture(prior, MOST_SPREAD * votes / (votes.sum() + novelty))

    def admit(self, prior: Floats) -> Floats:
        """It does fit where it has been seen, whatever typical sizes say. No factor could undo a zero, so lift it."""
        if (fit := self.model.factors.get("physical")) is not None:
            fit[(self._habit > 0) & (fit == ZERO)] = 0
        return np.zeros(prior.shape)

    def habit(self, prior: Floats) -> Floats:
        return mixture(prior, self._habit)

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
        usual = DAY * next((PACES[kin] for kin in lineage if kin in PACES), USUAL_PACE)
        logs = -0.5 * (np.log(HALF_LIVES / usual) / PACE_SPREAD) ** 2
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
        target = self.model.target
        return key(name) == key(target.word) or target.matches(Node(name, "/", "in", default_type(name)))

    def _lay(self, amounts: Iterable[tuple[Spot, float]]) -> Floats:
        laid = np.zeros((len(self.model.tree), 2))
        for (path, relation), amount in amounts:
            if node := self._node(path):
                laid[node, self._side(node, relation)] += amount
        return laid

    def _covered(self, spot: Spot) -> NDArray[np.bool_]:
        tree, covered = self.model.tree, np.zeros(self.missed.shape, dtype=bool)
        if node := self._node(spot[0]):
            if spot[1]:
                covered[node, self._side(node, spot[1])] = True
            else:
                covered[node : tree.end[node]] = tree.covered(node)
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
    return np.log1p(lift / (1 - shares.sum()))
