"""The structure of a factor graph, compiled once. Evidence is passed to `propagate` as data."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Protocol, Self

import numpy as np
from numpy.typing import ArrayLike

from .semiring import Floats, Ints, Plus


class Factors(Protocol):
    """A block of factors of one kind and shape, which send their messages together."""

    @property
    def scopes(self) -> Ints:
        """(factors, variables of each)"""

    def take(self, rows: Ints) -> Self:
        """The block of some of the factors."""

    def send(self, incoming: Floats, plus: Plus) -> Floats:
        """Log messages to the variables from those to the factors, both (factors, states of the scope, batch)."""


class FactorGraph:
    """Variables, given by their numbers of states, and blocks of factors over them.

    All states lie in one flat array: those of variable v are `offsets[v]:offsets[v + 1]`.
    """

    def __init__(self, states: ArrayLike, factors: Sequence[Factors] = (), names: Sequence[str] = ()) -> None:
        self.states: Ints = np.asarray(states, dtype=np.intp)
        self.offsets: Ints = np.concatenate([[0], self.states.cumsum()])
        self.factors, self.names = list(factors), names

    def name(self, variable: int) -> str:
        return self.names[variable] if self.names else f"variable {variable}"

    def indices(self, block: Factors) -> tuple[Ints, Ints]:
        """The flat states of each factor, (factors, states of the scope), and where each variable's start in a row."""
        sizes = self.states[block.scopes[0]]
        starts = sizes.cumsum() - sizes
        within = np.arange(sizes.sum()) - starts.repeat(sizes)
        return self.offsets[block.scopes].repeat(sizes, axis=1) + within, starts

    @cached_property
    def schedule(self) -> tuple[list[Factors], bool]:
        """Blocks from the farthest factors to the nearest, breadth first, and whether the graph has no loop."""
        scopes = {(b, row): s for b, block in enumerate(self.factors) for row, s in enumerate(block.scopes.tolist())}
        touching = defaultdict(list)
        for factor, scope in scopes.items():
            for variable in scope:
                touching[variable].append(factor)
        levels: dict[tuple[int, int], list[int]] = defaultdict(list)
        links, variables, parts = sum(map(len, scopes.values())), len(touching), 0
        nodes = variables + len(scopes)
        for root in list(touching):
            parts += root in touching
            for depth, (b, row) in _breadth_first(root, touching, scopes):
                levels[depth, b].append(row)
        order = sorted(levels, reverse=True)
        return [self.factors[b].take(np.array(levels[depth, b])) for depth, b in order], links == nodes - parts


def _breadth_first(
    root: int, touching: dict[int, list[tuple[int, int]]], scopes: dict[tuple[int, int], list[int]]
) -> Iterator[tuple[int, tuple[int, int]]]:
    """Yield the depth of each factor that `root` reaches, and take it and its variables out of the mappings."""
    frontier, depth = [root], 0
    while frontier:
        reached = []
        for factor in (factor for variable in frontier for factor in touching.pop(variable, ())):
            if factor in scopes:
                reached += scopes.pop(factor)
                yield depth, factor
        frontier, depth = reached, depth + 1
