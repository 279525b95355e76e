"""Slow, obvious versions of what the package does quickly."""

from itertools import combinations, product

import numpy as np

import scenegraph_search as sgs
from scenegraph_search.reasoning import context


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


def loopy_case(rng):
    """A small home with two doubtful things, three related targets, and a search."""
    home = sgs.loads("rooms: {kitchen: [counter, drawer, table], office: [desk, shelf]}")
    pieces = [path for path in home.nodes if "/" in path]
    groups = ["fork", "knife", "teaspoon"], ["laptop", "mouse", "laptop charger"], ["pen", "pencil", "notebook"]
    for name in str(rng.choice(["box", "basket"])), str(rng.choice(["spoon", "keyboard", "eraser"])):
        here, there = rng.choice(pieces, 2, replace=False).tolist()
        home.add(name, here, "in" if "drawer" in here else "on", elsewhere={there: rng.uniform(0.2, 0.8)})
    return home, groups[rng.integers(3)], rng.choice(pieces, rng.integers(3), replace=False).tolist()


def enumerate_joint(home, targets, searched):
    """Each target's chances: build every home that the doubts allow, and sum over the places of all three targets."""
    doubtful = [path for path, node in home.nodes.items() if node.elsewhere]
    options = [[(None, 1 - sum(home.nodes[p].elsewhere.values())), *home.nodes[p].elsewhere.items()] for p in doubtful]
    size, joint = 2 * len(home.tree) + 1, 0
    for choice in product(*options):
        world, paths = home.copy(), list(home.tree.paths)
        for path, (parent, _) in zip(doubtful, choice):
            world.update(path, elsewhere=None)
            if parent:
                paths[paths.index(path)] = world.move(path, parent, "in" if "drawer" in parent else "on")
        order = [world.tree.index[path] for path in paths]
        missed = ~world.tree.covered(world.tree.index[place] for place in searched)
        answers = [sgs.where(world, target) for target in targets]
        weights = [np.r_[(answer.chances * missed)[order].ravel(), answer.absent] for answer in answers]
        pairs = [
            1 + np.diag([context.bonus(context.affinity(a.meaning.type, b.meaning.type))] * (size - 1) + [0])
            for a, b in combinations(answers, 2)
        ]
        joint = joint + np.prod([p for _, p in choice]) * np.einsum("a,b,c,ab,ac,bc->abc", *weights, *pairs)
    return [np.einsum(f"abc->{axis}", joint)[:-1].reshape(-1, 2) / joint.sum() for axis in "abc"]
