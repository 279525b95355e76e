"""Slow, obvious versions of what the package does quickly."""

from itertools import product

import numpy as np


def family_weight(state, parent, edge, direct, exclusion, transitivity):
    """The product of all family potentials, straight from their definition."""
    energy = 0.0
    for node, relation in enumerate(state):
        active = [child for child, p in enumerate(parent) if p == node and state[child] != 2]
        if len(active) > 1:
            energy += exclusion
        if any(edge[child] != relation for child in active):
            energy += transitivity
        if relation != 2 and not active:
            energy -= direct[node][relation]
    return np.exp(-energy)


def enumerate_tree(parent, edge, unary, direct, exclusion, transitivity, combine=np.add, extra=lambda state: 1):
    """Marginals (n, 3), and of being the last node on a path (n, 2); None if no state is possible."""
    n = len(parent)
    marginals, last = np.zeros((n, 3)), np.zeros((n, 2))
    for state in product(range(3), repeat=n):
        weight = family_weight(state, parent, edge, direct, exclusion, transitivity) * extra(state)
        weight *= np.exp(unary[range(n), state].sum())
        marginals[range(n), state] = combine(marginals[range(n), state], weight)
        for node in range(n):
            if state[node] != 2 and all(state[c] == 2 for c in range(n) if parent[c] == node):
                last[node, state[node]] = combine(last[node, state[node]], weight)
    total = combine.reduce(marginals[0])
    return (marginals / total, last / total) if total else None


def enumerate_tables(states, factors, combine=np.add):
    marginals = [np.zeros(k) for k in states]
    for state in product(*map(range, states)):
        weight = np.prod([np.asarray(table)[tuple(state[v] for v in scope)] for scope, table in factors])
        for marginal, s in zip(marginals, state):
            marginal[s] = combine(marginal[s], weight)
    return np.concatenate([marginal / combine.reduce(marginal) for marginal in marginals])
