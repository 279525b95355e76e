"""Several related objects and doubtful edges in one factor graph, which then has loops.

Under hard constraints a target's tree has one state for each slot and one for "absent", so here it is one
variable. A doubtful thing is a variable over its candidate places.
"""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from ..inference import DISJOINT, Agreement, Beliefs, FactorGraph, Tables, propagate
from ..inference.graph import Factors
from ..inference.semiring import ZERO, Floats
from . import context
from .doubts import doubts, prior_in
from .model import Model


class Query(NamedTuple):
    """One target, and what is known of it."""

    model: Model
    searched: Sequence[str] = ()
    miss_rate: float = 0
    found: str | None = None


class Joint:
    """Variable k is the place of target k: `slots[state]`, or absent in the last state. Doubtful things follow."""

    def __init__(self, queries: Sequence[Query]) -> None:
        self.queries, self.tree = queries, queries[0].model.tree
        self.doubts = doubts(queries[0].model.home)
        self.slots = np.flatnonzero(np.any([query.model.possible for query in queries], axis=0))
        self.owner = np.zeros(len(self.tree), dtype=np.intp)  # the innermost doubtful node that each is part of
        for i in self.doubts:
            self.owner[i : self.tree.end[i]] = i
        unaries, self.links = [], []
        with np.errstate(divide="ignore"):
            for k, query in enumerate(queries):
                unaries.append(self._unary(query))
                self.links += [([k, len(queries) + d], self._link(query, i)) for d, i in enumerate(self.doubts)]
            unaries += [np.log([variant.chance for variant in variants]) for variants in self.doubts.values()]
        names = [f"the place of {query.model.target.word!r}" for query in queries]
        names += [f"the place of {self.tree.paths[i]!r}" for i in self.doubts]
        self.unary = np.concatenate(unaries)
        self.graph = FactorGraph(list(map(len, unaries)), [*Tables.group(self.links), *self._company()], names)

    def solve(self, max_iterations: int = 200) -> Beliefs:
        return propagate(self.graph, self.unary, damping=0.2, max_iterations=max_iterations)

    def chances(self, beliefs: Beliefs, k: int) -> tuple[Floats, float, Floats]:
        """For target k: the chance of each slot, of being absent, and of each room, by node."""
        tree, belief = self.tree, beliefs.of(k)[:, 0]
        chances = np.zeros((len(tree), 2))
        chances.flat[self.slots] = belief[:-1]
        rooms = np.bincount(tree.room, chances.sum(axis=1) * (self.owner == 0), len(tree)).astype(float)
        for d, (i, variants) in enumerate(self.doubts.items()):
            # What lies in a doubtful box is in the room where the box then is.
            variable, table = len(self.queries) + d, self.links[k * len(self.doubts) + d][1]
            marginal = beliefs.of(variable)[:, 0]
            weights = marginal.copy()
            for _ in range(30):  # the pair's belief is the table, scaled to agree with both marginals
                given = _shares(table * weights)
                pair = belief[:, None] * given
                weights = _shares(
                    weights * np.divide(marginal, pair.sum(axis=0), where=pair.any(axis=0), out=0 * marginal)
                )
            inside = pair[:-1][self.owner[self.slots // 2] == i].sum(axis=0)
            np.add.at(rooms, [tree.room[variant.slot[0]] for variant in variants], inside)
        return chances, float(belief[-1]), rooms

    def _unary(self, query: Query) -> Floats:
        model = query.model
        direct, relations = model.infer()
        history = model.history(query.searched, query.miss_rate)
        history[self.owner > 0] = 0  # whether a search covered those depends on where they are
        direct = direct + model.weights.history * history if model.weights.history else direct
        logs = np.append(direct.ravel()[self.slots], relations[0, DISJOINT])
        if query.found is not None:
            logs[np.append(self.slots // 2 != self.tree.index[model.home.resolve(query.found)], True)] = ZERO
        return logs

    def _link(self, query: Query, i: int) -> Floats:
        """(states, variants): how each variant changes the target's prior, and whether a search covered the thing."""
        model, columns = query.model, []
        listed = prior_in(self.doubts[i][0], model)
        searched = [self.tree.index[model.home.resolve(place)] for place in query.searched]
        for variant in self.doubts[i]:
            ratio = np.divide(prior_in(variant, model), listed, out=np.zeros(listed.shape), where=listed > 0)
            covered = variant.home.tree.covered(variant.nodes[searched])[variant.nodes]
            ratio[covered & (self.owner == i)[:, None]] *= query.miss_rate**model.weights.history
            columns.append(np.r_[ratio.ravel()[self.slots], 1])
        return np.stack(columns, axis=1)

    def _company(self) -> list[Factors]:
        """The same lift that a located companion gives its place, between two that are not located."""
        pairs, bonuses = [], []
        for (j, a), (k, b) in combinations(enumerate(query.model for query in self.queries), 2):
            bonus = (1 + context.bonus(context.affinity(a.meaning.type, b.meaning.type))) ** a.weights.context - 1
            if bonus and not (a.listed or b.listed):  # a listed one is in the other's context already
                pairs.append((j, k))
                bonuses.append(np.r_[np.full(len(self.slots), bonus), 0])
        return [Agreement(np.array(pairs), np.array(bonuses))] if pairs else []


def _shares(weights: Floats) -> Floats:
    return np.asarray(weights / np.maximum(weights.sum(axis=-1, keepdims=True), 1e-300))
