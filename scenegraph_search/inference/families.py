"""The family factors of a tree of in/on/disjoint variables, with messages in closed form.

A family is a parent with its k children. Its potential is the product of
- exp(-exclusion), if more than one child is not disjoint;
- exp(-transitivity), if a child is not disjoint and the parent's state is not that child's edge;
- exp(direct[parent, state]), if the parent is not disjoint and all its children are.

That table has 3^(k+1) entries, but its messages take O(k). To the engine the whole tree is one factor, which sweeps
up and down and is therefore exact.
"""

from collections.abc import Iterator
from functools import cached_property
from itertools import product
from math import inf, log

import numpy as np

from . import soft_families
from .graph import FactorGraph, Factors, NamedTable, NoStateError
from .hierarchy import DISJOINT, Hierarchy
from .mutual_exclusion import MutualExclusion
from .semiring import ZERO, Floats, Plus, divide
from .transitivity import Transitivity

CERTAIN = 600.0  # the log ratio that stands for a forbidden `disjoint`, to which no ratio exists
FORCED = -20.0  # a log belief far above what a forbidden state keeps when there is any other way

# In an export, a family is a chain of helper variables, each of which sums up the children so far.
NONE, ONE_IN, ONE_ON, MANY_IN, MANY_ON, MIXED = range(6)
AFTER = [  # the next helper state, once another child is in or on its parent
    [ONE_IN, MANY_IN, MIXED, MANY_IN, MIXED, MIXED],
    [ONE_ON, MIXED, MANY_ON, MIXED, MANY_ON, MIXED],
]


class Families(Factors):
    """All family factors of `tree`, whose node i is variable `first + i`.

    `direct` is (nodes, 2) or (nodes, 2, batch), and the two energies are from 0 to infinity. The factor's own beliefs
    are (nodes, 2, batch): that the way down from the root ends in or on each node.
    """

    is_solvable = True

    def __init__(
        self, tree: Hierarchy, direct: Floats, exclusion: float = inf, transitivity: float = inf, first: int = 0
    ) -> None:
        self.tree = tree
        self.direct = direct.reshape(len(tree), 2, -1)
        self.exclusion = exclusion
        self.transitivity = transitivity
        self.scopes = np.arange(first, first + len(tree))[None]

    @property
    def batch(self) -> int:
        return self.direct.shape[-1]

    def send(self, incoming: Floats, plus: Plus) -> Floats:
        # Here a belief of 0 would stay 0 for good, so the quicker sweep, which rounds, is not used.
        unary = _capped(incoming.reshape(len(self.tree), 3, -1))
        beliefs, _ = self._any_state(unary, plus)
        return divide(beliefs, unary).reshape(1, len(incoming[0]), -1)

    def solve(self, incoming: Floats | None, plus: Plus) -> tuple[Floats, Floats]:
        given = None if incoming is None else incoming.reshape(len(self.direct), 3, -1)
        unary = None if given is None else _capped(given)
        is_hard = self.exclusion == self.transitivity == inf
        if is_hard and plus is np.logaddexp and self.batch == 1 and (unary is None or unary.shape[-1] == 1):
            beliefs, ends = self._one_path(unary)
        else:
            beliefs, ends = self._any_state(unary, plus)
        if given is not None and unary is not given:
            # A forbidden `disjoint` is taken as very unlikely, so it is chosen only if nothing else is possible.
            forced = (given[:, DISJOINT] == ZERO) & (beliefs[:, DISJOINT] > FORCED)
            if forced.any():
                raise NoStateError(self.scopes[0, forced.any(axis=1)][-1])
        return beliefs.reshape(-1, beliefs.shape[-1]), ends

    def tables(self, graph: FactorGraph) -> Iterator[NamedTable]:
        """Each family as a chain of tables, none of which grows with the number of children."""
        children: list[list[int]] = [[] for _ in range(len(self.tree))]
        for child, parent in enumerate(self.tree.parent.tolist()[1:], 1):
            children[parent].append(child)
        names = [graph.name(variable) for variable in self.scopes[0].tolist()]
        for node, family in enumerate(children):
            last = summary(names[node])
            chain = [*(f"{last} {k}" for k in range(len(family))), last]
            yield NamedTable(chain[:1], np.eye(6)[NONE])
            for child, before, after in zip(family, chain, chain[1:]):
                step = np.zeros((6, 3, 6))
                for state, relation in product(range(6), range(3)):
                    step[state, relation, state if relation == DISJOINT else AFTER[self.tree.edge[child]][state]] = 1
                yield NamedTable([before, names[child], after], step)
            logs = np.zeros((3, 6))
            logs[:, ONE_IN:] = -self.transitivity
            logs[0, [ONE_IN, MANY_IN]] = 0
            logs[1, [ONE_ON, MANY_ON]] = 0
            logs[:, MANY_IN:] -= self.exclusion
            logs[:DISJOINT, NONE] = self.direct[node].ravel()
            yield NamedTable([names[node], last], np.exp(logs))

    @cached_property
    def _ends(self) -> Floats:
        """The log weight of a path's ending in each flat state. The root's `disjoint` stands for no path at all."""
        ends = np.full((len(self.tree), 3), ZERO)
        ends[:, :DISJOINT] = self.direct[..., 0]
        ends[0, DISJOINT] = 0
        return ends.ravel()

    def _one_path(self, unary: Floats | None) -> tuple[Floats, Floats]:
        """Sum-product under hard constraints, where a state is one path from the root: products down, sums up."""
        jumps = self.tree.jumps
        paths = self._ends
        if unary is not None:
            ratios = (unary - unary[:, DISJOINT:]).ravel()
            for jump in jumps:
                ratios += ratios[jump]
            paths = paths + ratios
        paths = paths - paths[paths.argmax()]
        weights = np.exp(paths)
        total = float(np.add.reduce(weights))
        no_path = weights[DISJOINT]
        for jump in jumps:
            weights += np.bincount(jump, weights, len(weights))
        weights[DISJOINT::3] = abs(total - weights[0::3] - weights[1::3])  # the sum may round to just above the total
        weights[DISJOINT] = no_path
        paths -= log(total)
        return np.log(weights / total).reshape(-1, 3, 1), paths.reshape(-1, 3, 1)[:, :DISJOINT]

    def _any_state(self, unary: Floats | None, plus: Plus) -> tuple[Floats, Floats]:
        levels = self.tree.levels
        direct = self.direct.take(levels.order, axis=0)
        ratios = np.zeros(direct.shape)
        if unary is not None:
            ratios = ratios + (unary[:, :DISJOINT] - unary[:, DISJOINT:]).take(levels.order, axis=0)
        rules = MutualExclusion(plus, self.exclusion), Transitivity(plus, self.transitivity)
        beliefs, ends = soft_families.sweep(levels, ratios, direct + np.zeros(ratios.shape), *rules)
        return beliefs.take(levels.rank, axis=0), ends.take(levels.rank, axis=0)


def summary(name: str) -> str:
    """In an export, the last helper variable of a node's family, which is NONE when all its children are disjoint."""
    return f"{name} // children"


def _capped(unary: Floats) -> Floats:
    """The unaries themselves or, if any forbids `disjoint`, a copy in which it is only very unlikely."""
    disjoint = unary[:, DISJOINT]
    if not np.count_nonzero(disjoint == ZERO):
        return unary
    best = unary.max(axis=1)
    capped = unary.copy()
    capped[:, DISJOINT] = np.where(disjoint > ZERO, disjoint, np.where(best > ZERO, best - CERTAIN, 0))
    return capped
