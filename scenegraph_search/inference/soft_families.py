"""Sweeps over a tree of families for either semiring, with any energies.

All weights are logs of ratios to the state in which everything below is disjoint, so that thousands of siblings do
not underflow. Nodes are in the order of `Levels`.
"""

import numpy as np

from .hierarchy import DISJOINT, Levels
from .mutual_exclusion import MutualExclusion
from .semiring import ZERO, Floats, others
from .transitivity import Transitivity


def sweep(
    tree: Levels, ratio: Floats, direct: Floats, exclusion: MutualExclusion, transitivity: Transitivity
) -> tuple[Floats, Floats]:
    """Log beliefs of each node's states, and of its being the last on the way down."""
    plus = exclusion.plus
    count, _, batch = direct.shape
    one = np.full(direct.shape, ZERO)
    free = np.zeros(direct.shape)
    empty = np.zeros((count, 1, batch))  # the weight below a node that is disjoint
    held = direct.copy()  # the weight below one that is in or on, over that
    weight = np.zeros((count, batch))
    for (nodes, _, starts, filled), parents in zip(reversed(tree.levels), reversed(tree.tiers[:-1])):
        both = ratio[nodes] + held[nodes]
        weight[nodes] = plus(both[:, 0], both[:, 1])
        one.reshape(-1, batch)[filled] = plus.reduceat(both.reshape(-1, batch), starts)
        free.reshape(-1, batch)[filled] = np.add.reduceat(plus(0, weight[nodes]), starts // 2)
        active, empty[parents] = transitivity.family(exclusion, one[parents], free[parents], direct[parents])
        held[parents] = active - empty[parents]

    # The rest of each child's family, for each state of the parent, with the child disjoint and not.
    child = np.arange(count)
    parent = np.maximum(tree.slot, 0) // 2
    edge = tree.slot % 2
    one = one[parent]
    free = free[parent]
    one[child, edge] = others(plus, weight, tree.starts, tree.run)
    free[child, edge] = np.maximum(free[child, edge] - plus(0, weight), 0)
    without = np.concatenate(transitivity.family(exclusion, one, free, direct[parent]), axis=1)
    lawful = np.full(without.shape, ZERO)
    lawful[child, edge] = exclusion.penalised(free[child, edge], 0)
    every = exclusion.penalised(free[:, :1] + free[:, 1:], 0)
    rest = np.stack([transitivity.penalised(every, lawful), without], axis=2)

    above = np.concatenate([ratio, np.zeros_like(empty)], axis=1)
    below = np.concatenate([held, np.zeros_like(empty)], axis=1)
    for nodes, *_ in tree.levels:
        message = plus.reduce(above[parent[nodes], :, None] + rest[nodes], axis=1)
        above[nodes] += message[:, [0, 0, 1]]
    beliefs = above + below
    norm = plus.reduce(beliefs, axis=1, keepdims=True)
    return beliefs - norm, above[:, :DISJOINT] + direct - empty - norm
