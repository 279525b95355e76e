"""The family factors of a tree of in/on/disjoint variables, with messages in closed form.

A family is a parent with its k children. Its potential is the product of
- exp(-exclusion), if more than one child is not disjoint;
- exp(-transitivity), if a child is not disjoint and the parent's state is not that child's edge;
- exp(direct[parent, state]), if the parent is not disjoint and all its children are.

That table has 3^(k+1) entries, but its messages take O(k). All weights are logs of ratios to the state in which
everything below is disjoint, so that thousands of siblings do not underflow. To the engine the whole tree is
one factor, which sweeps up and down its levels and is therefore exact.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from math import inf

import numpy as np
from numpy.typing import ArrayLike

from .semiring import ZERO, Floats, Ints, Plus, divide, others

DISJOINT = 2  # the states are in, on, disjoint
CERTAIN = 600.0  # the log ratio that stands for a forbidden `disjoint`, to which no ratio exists


class Hierarchy:
    """A tree, sorted by depth, parent and edge. Node 0 is the root; `edge` is 0 for in and 1 for on."""

    def __init__(self, parent: ArrayLike, edge: ArrayLike) -> None:
        self.parent, self.edge = np.asarray(parent, dtype=np.intp), np.asarray(edge, dtype=np.intp)
        depth, above = (self.parent >= 0).astype(np.intp), np.maximum(self.parent, 0)
        for _ in range(len(depth).bit_length()):  # pointer doubling
            if not above.any():
                break
            depth, above = depth + depth[above], above[above]
        self.order = np.lexsort((self.edge, self.parent, depth))
        self.rank = self.order.argsort()
        # A slot is the inside or the top of a parent, and its children are one run of the sorted nodes.
        self.slot = 2 * self.rank[self.parent[self.order]] + self.edge[self.order]
        self.slot[0] = -1
        is_first = np.concatenate([[True], self.slot[1:] != self.slot[:-1]])
        self.starts, self.run = is_first.nonzero()[0], is_first.cumsum() - 1
        bounds = np.bincount(depth).cumsum().tolist()
        # Each level is its nodes, their slots, where the runs start among their in and on states, and the runs' slots.
        self.levels = []
        for low, high in pairwise(bounds):
            starts = self.starts[self.run[low] : self.run[high - 1] + 1]
            self.levels.append((slice(low, high), self.slot[low:high], 2 * (starts - low), self.slot[starts]))
        self.tiers = [slice(low, high) for low, high in pairwise([0, *bounds])]


@dataclass(frozen=True, eq=False)
class Families:
    """All family factors of `tree`, whose node i is variable `first + i`.

    `direct` is (nodes, 2) or (nodes, 2, batch), and the two energies are from 0 to infinity.
    """

    tree: Hierarchy
    direct: Floats
    exclusion: float = inf
    transitivity: float = inf
    first: int = 0

    @cached_property
    def scopes(self) -> Ints:
        return self.first + np.arange(len(self.direct))[None]

    @cached_property
    def _sorted(self) -> Floats:
        return self.direct.reshape(len(self.direct), 2, -1).take(self.tree.order, axis=0)

    def take(self, rows: Ints) -> "Families":
        return self

    def send(self, incoming: Floats, plus: Plus) -> Floats:
        # Here a belief of 0 would stay 0 for good, so the quicker sweep, which rounds, is not used.
        unary = finite(incoming.reshape(-1, 3, incoming.shape[-1]))
        beliefs = _any_state(self.tree, *self._ratios(unary), self._rules(plus))[0].take(self.tree.rank, axis=0)
        return divide(beliefs, unary).reshape(1, len(incoming[0]), -1)

    def solve(self, unary: Floats | None, plus: Plus) -> tuple[Floats, Floats]:
        """Log beliefs (nodes, 3, batch) from `finite` log unaries of that shape, and of being the last node on the way
        down (nodes, 2, batch). Both are relative to the total weight, or for max-product to the best state's.
        """
        tree = self.tree
        if self.exclusion == self.transitivity == inf and plus is np.logaddexp:
            beliefs, last = _one_path(tree, *self._ratios(unary))
        else:
            beliefs, last = _any_state(tree, *self._ratios(unary), self._rules(plus))
        return beliefs.take(tree.rank, axis=0), last.take(tree.rank, axis=0)

    def _rules(self, plus: Plus) -> "_Rules":
        return _Rules(plus, self.exclusion, self.transitivity)

    def _ratios(self, unary: Floats | None) -> tuple[Floats, Floats]:
        """The unaries as ratios to `disjoint`, and the direct weights, both sorted and of one shape."""
        direct = self._sorted
        if unary is None:
            return np.zeros(direct.shape), direct
        ratio = (unary[:, :DISJOINT] - unary[:, DISJOINT:]).take(self.tree.order, axis=0)
        return (
            (ratio, direct)
            if ratio.shape == direct.shape
            else (ratio + np.zeros(direct.shape), direct + np.zeros(ratio.shape))
        )


def finite(unary: Floats) -> Floats:
    """The unaries themselves or, if any forbids `disjoint`, a copy in which it is only very unlikely."""
    disjoint = unary[:, DISJOINT]
    if not np.count_nonzero(disjoint == ZERO):
        return unary
    best = unary.max(axis=1)
    capped = unary.copy()
    capped[:, DISJOINT] = np.where(disjoint > ZERO, disjoint, np.where(best > ZERO, best - CERTAIN, 0))
    return capped


def _one_path(tree: Hierarchy, ratio: Floats, direct: Floats) -> tuple[Floats, Floats]:
    """Sum-product under hard constraints, where a state is one path from the root: sums up, products down."""
    below, batch = direct.copy(), direct.shape[-1]
    slots = below.reshape(-1, batch)
    for nodes, _, starts, filled in reversed(tree.levels):
        weights = ratio[nodes] + below[nodes]
        children = np.logaddexp.reduceat(weights.reshape(-1, batch), starts)
        slots[filled] = np.logaddexp(slots.take(filled, axis=0), children)
    above, root = ratio, ratio[0]
    root -= np.logaddexp.reduce(root + below[0], initial=0.0)
    parents = above.reshape(-1, 1, batch)
    for nodes, slot, _, _ in tree.levels:
        level = above[nodes]
        level += parents.take(slot, axis=0)
    held = above + below
    disjoint = np.log(np.abs(np.expm1(np.logaddexp(held[:, :1], held[:, 1:]))))  # a sum may round to just above 1
    return np.concatenate([held, disjoint], axis=1), above + direct


class _Rules:
    """Weights of sets of children that are not disjoint, from two summaries of their weights w.

    `one` is the plus of w: exactly one child. `free` is the product of 1 plus w: any children, or none.
    """

    def __init__(self, plus: Plus, exclusion: float, transitivity: float) -> None:
        self.plus, self.exclusion, self.transitivity = plus, exclusion, transitivity
        self.summing = plus is np.logaddexp

    def penalised(self, energy: float, every: Floats, lawful: Floats | float) -> Floats:
        """The weight of states, of which all but the lawful ones cost `energy`."""
        return self.plus(every - energy, lawful + np.log(-np.expm1(-energy)) if self.summing else lawful)  # type: ignore[no-any-return]

    def some(self, one: Floats, free: Floats) -> Floats:
        """At least one child."""
        nonempty = free + np.log(-np.expm1(-free)) if self.summing else np.where(free > 0, free, ZERO)
        return self.penalised(self.exclusion, np.maximum(nonempty, one), one)  # `free` underflows before `one`

    def family(self, one: Floats, free: Floats, direct: Floats) -> tuple[Floats, Floats]:
        """The weight below parents that are in or on, (n, 2, batch), and disjoint, from the summaries by edge."""
        either = self.some(self.plus(one[:, :1], one[:, 1:]), free[:, :1] + free[:, 1:])
        held = self.plus(direct, self.penalised(self.transitivity, either, self.some(one, free)))
        return held, self.plus(0, either - self.transitivity)


def _any_state(tree: Hierarchy, ratio: Floats, direct: Floats, rules: _Rules) -> tuple[Floats, Floats]:
    """Either semiring, with any energies."""
    plus, (count, _, batch) = rules.plus, direct.shape
    one, free = np.full(direct.shape, ZERO), np.zeros(direct.shape)
    held, empty = direct.copy(), np.zeros((count, 1, batch))  # the weight below a node, over that below `disjoint`
    weight = np.zeros((count, batch))
    for (nodes, _, starts, filled), parents in zip(reversed(tree.levels), reversed(tree.tiers[:-1])):
        both = ratio[nodes] + held[nodes]
        weight[nodes] = plus(both[:, 0], both[:, 1])
        one.reshape(-1, batch)[filled] = plus.reduceat(both.reshape(-1, batch), starts)
        free.reshape(-1, batch)[filled] = np.add.reduceat(plus(0, weight[nodes]), starts // 2)
        active, empty[parents] = rules.family(one[parents], free[parents], direct[parents])
        held[parents] = active - empty[parents]

    # The rest of each child's family, for each state of the parent, with the child disjoint and not.
    parent, edge, child = np.maximum(tree.slot, 0) // 2, tree.slot % 2, np.arange(count)
    one, free = one[parent], free[parent]
    one[child, edge] = others(plus, weight, tree.starts, tree.run)
    free[child, edge] = np.maximum(free[child, edge] - plus(0, weight), 0)
    without = np.concatenate(rules.family(one, free, direct[parent]), axis=1)
    lawful = np.full(without.shape, ZERO)
    lawful[child, edge] = rules.penalised(rules.exclusion, free[child, edge], 0)
    every = rules.penalised(rules.exclusion, free[:, :1] + free[:, 1:], 0)
    rest = np.stack([rules.penalised(rules.transitivity, every, lawful), without], axis=2)

    above = np.concatenate([ratio, np.zeros_like(empty)], axis=1)
    below = np.concatenate([held, np.zeros_like(empty)], axis=1)
    for nodes, *_ in tree.levels:
        message = plus.reduce(above[parent[nodes], :, None] + rest[nodes], axis=1)
        above[nodes] += message[:, [0, 0, 1]]
    beliefs = above + below
    norm = plus.reduce(beliefs, axis=1, keepdims=True)
    return beliefs - norm, above[:, :DISJOINT] + direct - empty - norm
