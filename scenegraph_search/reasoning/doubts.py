"""Doubtful edges: things that the map lists in one place, but that may stand `elsewhere`."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..errors import Error
from ..inference.semiring import Floats, Ints
from ..knowledge.words import usual_relation
from ..scene import RELATIONS, Apartment
from .model import Model

MAX_ALTERNATIVES = 200  # each takes one compilation of the home


class Variant(NamedTuple):
    """The home with one doubtful thing at one of its candidate places."""

    chance: float
    home: Apartment
    nodes: Ints  # the index of each node of the listed home, in this one
    slot: tuple[int, int]  # where the thing then is, in the listed home


def doubts(home: Apartment) -> dict[int, list[Variant]]:
    """For each doubtful node, its variants; the first is the home as it is listed."""

    def find() -> dict[int, list[Variant]]:
        doubtful = {i: node.elsewhere for i, node in enumerate(home.tree.nodes) if node.elsewhere}
        if sum(map(len, doubtful.values())) > MAX_ALTERNATIVES:
            raise Error(f"A home is limited to {MAX_ALTERNATIVES} places under 'elsewhere'.")
        return {i: list(_variants(home, i)) for i in doubtful}

    return home.cached("doubts", find)


def _variants(home: Apartment, i: int) -> Iterator[Variant]:
    tree, others = home.tree, home.tree.nodes[i].elsewhere or {}
    yield Variant(max(0, 1 - sum(others.values())), home, np.arange(len(tree)), (tree.parent[i], tree.edge[i]))
    for place, chance in others.items():
        moved, relation = home.copy(), usual_relation(home.nodes[place])
        old = tree.paths[i]
        new = moved.move(old, place, relation)
        paths = [new + path[len(old) :] if i <= k < tree.end[i] else path for k, path in enumerate(tree.paths)]
        index = np.array([moved.tree.index[path] for path in paths])
        yield Variant(chance, moved, index, (tree.index[place], RELATIONS.index(relation)))


def prior_in(variant: Variant, model: Model) -> Floats:
    """The probability of each slot of the listed home, (nodes, 2), if the variant is the truth."""
    certain = [evidence for evidence in model.evidence if not isinstance(evidence, WhereToLook)]
    other = Model.of(variant.home, model.target, model.knowledge, model.weights, certain)
    return np.exp(other.infer()[0][variant.nodes])


class WhereToLook:
    """For a search: what is in a box that may be on the shelf is found by looking at the shelf."""

    name = "doubtful edges"

    def log_factor(self, model: Model, prior: Floats) -> Floats:
        logs = np.zeros(prior.shape)
        for i, variants in doubts(model.home).items():
            mixed, within = np.zeros(prior.shape), slice(i, model.tree.end[i])
            for k, variant in enumerate(variants):
                chances = prior_in(variant, model)
                if k:
                    chances[variant.slot] += chances[within].sum()
                    chances[within] = 0
                mixed += variant.chance * chances
            logs += np.log(np.divide(mixed, prior, out=np.ones(prior.shape), where=prior > 0))
        return logs
