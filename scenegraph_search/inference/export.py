"""Factor graphs as plain tables, and in pgmpy."""

import warnings
from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np

from ..errors import Error, ImpossibleEvidenceError
from .families import DISJOINT, Families
from .graph import FactorGraph
from .semiring import Floats
from .tables import Tables

MAX_EXACT = 500  # variables: pgmpy takes minutes beyond this
Table = tuple[list[str], Floats]

# A family is split into a chain of helper variables, each of which sums up the children so far.
NONE, ONE_IN, ONE_ON, MANY_IN, MANY_ON, MIXED = range(6)
AFTER = [  # the next helper state, once another child is in or on its parent
    [ONE_IN, MANY_IN, MIXED, MANY_IN, MIXED, MIXED],
    [ONE_ON, MIXED, MANY_ON, MIXED, MANY_ON, MIXED],
]


def tables(graph: FactorGraph, unary: Floats) -> Iterator[Table]:
    """The model as tables over named variables, none of which grows with the size of a family."""
    for v, logs in enumerate(np.split(unary, graph.offsets[1:-1])):
        yield [graph.name(v)], np.exp(logs - logs.max())
    for block in graph.factors:
        if isinstance(block, Families):
            yield from _families(graph, block)
        elif isinstance(block, Tables):
            for scope, logs in zip(block.scopes, block.logs):
                yield [graph.name(v) for v in scope], np.exp(logs - logs.max())
        else:
            raise Error(f"{type(block).__name__} factors have no export to tables.")


def summary(graph: FactorGraph, block: Families, node: int) -> str:
    """The last helper variable of a family, which is NONE when all the children are disjoint."""
    return f"{graph.name(block.first + node)} // children"


def _families(graph: FactorGraph, block: Families) -> Iterator[Table]:
    children: dict[int, list[int]] = {node: [] for node in range(len(block.direct))}
    for child, parent in enumerate(block.tree.parent.tolist()[1:], 1):
        children[parent].append(child)
    for node, family in children.items():
        last = summary(graph, block, node)
        chain = [*(f"{last} {k}" for k in range(len(family))), last]
        yield chain[:1], np.eye(6)[NONE]
        for child, before, after in zip(family, chain, chain[1:]):
            step = np.zeros((6, 3, 6))
            for state, relation in product(range(6), range(3)):
                step[state, relation, state if relation == DISJOINT else AFTER[block.tree.edge[child]][state]] = 1
            yield [before, graph.name(block.first + child), after], step
        logs = np.zeros((3, 6))
        logs[:, ONE_IN:] = -block.transitivity
        logs[0, [ONE_IN, MANY_IN]] = logs[1, [ONE_ON, MANY_ON]] = 0
        logs[:, MANY_IN:] -= block.exclusion
        logs[:DISJOINT, NONE] = block.direct[node].ravel()
        yield [graph.name(block.first + node), last], np.exp(logs)


def to_pgmpy(graph: FactorGraph, unary: Floats) -> Any:
    """The model as a `pgmpy.models.FactorGraph`."""
    from pgmpy.factors.discrete import DiscreteFactor
    from pgmpy.models import FactorGraph as Model

    merged: dict[tuple[str, ...], Floats] = {}  # pgmpy drops one of two equal factors
    for names, table in tables(graph, unary):
        merged[tuple(names)] = merged.get(tuple(names), 1.0) * table
    factors = [DiscreteFactor(list(names), table.shape, table) for names, table in merged.items()]
    model = Model()
    model.add_nodes_from(name for factor in factors for name in factor.variables)
    model.add_edges_from((name, factor) for factor in factors for name in factor.variables)
    model.add_factors(*factors)
    return model


def eliminate(graph: FactorGraph, unary: Floats, queries: list[list[str]]) -> Iterator[Floats]:
    """The exact joint distribution of each list of variables, by pgmpy's variable elimination."""
    with warnings.catch_warnings(action="ignore", category=FutureWarning):  # of pgmpy about itself
        from pgmpy.inference import VariableElimination

    if len(graph.states) > MAX_EXACT:
        raise Error(f"The pgmpy engine is limited to {MAX_EXACT} nodes.")
    network = to_pgmpy(graph, unary).to_markov_model()
    engine = VariableElimination(network)
    for names in queries:
        order = _outside_in(network, names)
        factor = engine.query(names, elimination_order=order, show_progress=False)
        joint = factor.values.transpose([factor.variables.index(name) for name in names])
        if not joint.sum() > 0:
            raise ImpossibleEvidenceError("The evidence leaves no possible state.")
        yield joint / joint.sum()


def _outside_in(network: Any, kept: list[str]) -> list[str]:
    """An elimination order by maximum cardinality search, which on a chordal graph never makes a larger table."""
    links = {name: sum(other in network[name] for other in kept) for name in network if name not in kept}
    order = []
    while links:
        order.append(name := max(links, key=links.__getitem__))
        del links[name]
        for other in links.keys() & network[name]:
            links[other] += 1
    return order[::-1]
