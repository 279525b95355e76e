"""Loopy belief propagation."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..errors import ImpossibleEvidenceError
from .families import DISJOINT, Families, finite
from .graph import FactorGraph, Factors
from .semiring import ZERO, Floats, Ints, Plus, divide

FORCED = -20.0  # a log belief far above what a forbidden state keeps when there is any other way


class Beliefs(NamedTuple):
    """Marginals, or max-marginals relative to the best state, and whether the messages settled."""

    graph: FactorGraph
    logs: Floats  # (states, batch)
    log_direct: Sequence[Floats]  # for each block of families, (nodes, 2, batch): the path ends at this node
    converged: bool = True
    iterations: int = 1
    residual: float = 0.0  # the largest change of a message, as a probability, in the last iteration
    messages: Sequence[Floats] = ()

    @property
    def probabilities(self) -> Floats:
        return np.exp(self.logs)

    def of(self, variable: int) -> Floats:
        """(states, batch)"""
        return np.exp(self.logs[self.graph.offsets[variable] : self.graph.offsets[variable + 1]])


def propagate(
    graph: FactorGraph,
    unary: ArrayLike | None = None,
    *,
    maximise: bool = False,
    damping: float = 0.5,
    tolerance: float = 1e-9,
    max_iterations: int = 1000,
    start: Beliefs | None = None,
) -> Beliefs:
    """Run sum-product, or max-product, on log unaries of shape (states,) or (states, batch).

    An iteration sweeps inward and outward. One is exact where there is no loop; otherwise they repeat, each
    message keeping `damping` of its old value, from `start` if that is a result on the same graph.

    >>> from scenegraph_search.inference import Tables
    >>> graph = FactorGraph([2, 2], Tables.group([([0, 1], [[3, 1], [1, 3]])]))
    >>> propagate(graph, [0, -np.inf, 0, 0]).of(1).ravel().round(2).tolist()
    [0.75, 0.25]
    """
    plus = np.maximum if maximise else np.logaddexp
    size = int(graph.offsets[-1])
    evidence = None if unary is None else np.asarray(unary, dtype=float).reshape(size, -1)
    with np.errstate(divide="ignore"):
        only = graph.factors[0] if len(graph.factors) == 1 else None
        if isinstance(only, Families) and 3 * len(only.direct) == size:  # one factor, so no messages to keep
            beliefs, direct = _solve(graph, only, evidence, plus)
            return Beliefs(graph, beliefs.reshape(size, -1), [direct])
        run = _Run(graph, np.zeros((size, 1)) if evidence is None else evidence, plus, start)
        iterations, residual = 1, run.sweep(0 if run.exact or start is None else damping)
        while not run.exact and residual > tolerance and iterations < max_iterations:
            iterations, residual = iterations + 1, run.sweep(damping)
        residual = 0.0 if run.exact else residual
        return Beliefs(graph, *run.finish(), residual <= tolerance, iterations, residual, run.messages)


class _Run:
    def __init__(self, graph: FactorGraph, unary: Floats, plus: Plus, start: Beliefs | None) -> None:
        self.graph, self.plus = graph, plus
        self.blocks, self.exact = graph.schedule
        self.indices = [graph.indices(block) for block in self.blocks]
        batch = max([unary.shape[1], *(b.direct[0].size // 2 for b in self.blocks if isinstance(b, Families))])
        self.messages = [np.zeros((*states.shape, batch)) for states, _ in self.indices]
        if start and start.messages:  # what the old evidence ruled out may be possible now
            self.messages = [new + np.where(old == ZERO, 0, old) for new, old in zip(self.messages, start.messages)]
        self.logs = unary + np.zeros(batch)
        for (states, _), message in zip(self.indices, self.messages):
            np.add.at(self.logs, states, message)

    def sweep(self, damping: float) -> float:
        inward = range(len(self.blocks))
        return max((self.update(i, damping) for i in [*inward, *reversed(inward)]), default=0.0)

    def update(self, i: int, damping: float) -> float:
        block, (states, starts), old = self.blocks[i], self.indices[i], self.messages[i]
        new = block.send(divide(self.logs[states], old), self.plus)
        new = self.scaled(np.where(old == ZERO, ZERO, new), block, starts)
        change = float(np.abs(np.exp(new) - np.exp(old)).max())
        if damping:
            new = self.scaled(damping * old + (1 - damping) * new, block, starts)
        np.add.at(self.logs, states, divide(new, old))
        self.messages[i] = new
        return change

    def scaled(self, messages: Floats, block: Factors, starts: Ints) -> Floats:
        top = np.maximum.reduceat(messages, starts, axis=1)
        if top.min() == ZERO:
            raise _impossible(self.graph, block.scopes[(top == ZERO).any(axis=-1)][0])
        return messages - top.repeat(self.graph.states[block.scopes[0]], axis=1)

    def finish(self) -> tuple[Floats, list[Floats]]:
        graph, direct = self.graph, {}
        for block, (states, _), message in zip(self.blocks, self.indices, self.messages):
            if isinstance(block, Families):
                direct[block] = _solve(graph, block, divide(self.logs[states], message), self.plus)[1]
        totals = self.plus.reduceat(self.logs, graph.offsets[:-1])
        if totals.min() == ZERO:
            raise _impossible(graph, totals.min(axis=1).argmin())
        return self.logs - totals.repeat(graph.states, axis=0), [direct[f] for f in graph.factors if f in direct]


def _solve(graph: FactorGraph, block: Families, incoming: Floats | None, plus: Plus) -> tuple[Floats, Floats]:
    if incoming is None:
        return block.solve(None, plus)
    unary = incoming.reshape(len(block.direct), 3, -1)
    beliefs, direct = block.solve(capped := finite(unary), plus)
    # A forbidden `disjoint` is taken as very unlikely, so it is chosen only if nothing else is possible.
    if capped is not unary and (forced := (unary[:, DISJOINT] == ZERO) & (beliefs[:, DISJOINT] > FORCED)).any():
        raise _impossible(graph, block.first + forced.any(axis=1).nonzero()[0][-1])
    return beliefs, direct


def _impossible(graph: FactorGraph, variable: int | np.integer) -> ImpossibleEvidenceError:
    return ImpossibleEvidenceError(f"The evidence leaves no possible state for {graph.name(int(variable))}.")
