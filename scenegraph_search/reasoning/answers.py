"""Marginals as a ranked answer."""

from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..errors import Error, ImpossibleEvidenceError
from ..inference import DISJOINT, Families, export
from ..inference.semiring import ZERO, Floats
from ..knowledge import Meaning
from ..progress import track
from ..scene import RELATIONS, Relation
from .model import Model
from .reasons import reason


class Place(NamedTuple):
    """The probability of being directly in or on a place."""

    place: str
    relation: Relation
    probability: float


@dataclass(frozen=True, eq=False)
class Answer:
    """One distribution over places and `absent`."""

    model: Model = field(repr=False)
    chances: Floats = field(repr=False)  # (nodes, 2), in the order of `home.tree`
    absent: float
    converged: bool = True  # only a graph with loops can fail to
    room_chances: Floats | None = field(default=None, repr=False)  # by node, if not the sums of `chances`

    @classmethod
    def of(cls, model: Model, chances: Floats, absent: float) -> "Answer":
        """Soft constraints let a state hold two places at once, so their chances are scaled to sum to 1."""
        total = float(chances.sum()) + absent
        if not total > 0:
            raise ImpossibleEvidenceError("The evidence leaves no place for the target, and does not let it be absent.")
        return cls(model, chances / total, absent / total)

    @cached_property
    def places(self) -> list[Place]:
        """Every place that could hold the target, best first. Those that were searched stay, at the end."""
        return self.best(self.chances.size)

    def best(self, count: int) -> list[Place]:
        """The first `count` of `places`."""
        flat, paths = self.chances.ravel(), self.model.tree.paths
        slots = np.flatnonzero(self.model.possible.ravel() | (flat > 0))
        slots = slots[np.argsort(-flat[slots], kind="stable")[:count]]
        return [Place(paths[s // 2], RELATIONS[s % 2], p) for s, p in zip(slots.tolist(), flat[slots].tolist())]

    @cached_property
    def rooms(self) -> dict[str, float]:
        """Each room's total, best first."""
        tree = self.model.tree
        totals = np.bincount(tree.room, self.chances.sum(axis=1)) if self.room_chances is None else self.room_chances
        return {tree.paths[i]: float(totals[i]) for i in sorted(self.model.places.rooms, key=lambda i: -totals[i])}

    @property
    def meaning(self) -> Meaning:
        return self.model.meaning

    @property
    def understood(self) -> str:
        """How the target's name was understood, and what else a user should know."""
        unsettled = ["Belief propagation did not converge, so these figures are rough."] * (not self.converged)
        return " ".join([self.model.knowledge.describe(self.meaning), *self.model.notes, *unsettled])

    def reason(self, place: Place) -> str:
        """Why a place is likely, in a few words."""
        return reason(self.model, self.model.tree.index[place.place], RELATIONS.index(place.relation))

    def to_dict(self, top: int | None = None) -> dict[str, Any]:
        return {
            "target": str(self.model.target),
            "type": self.meaning.type,
            "how": self.meaning.how,
            "understood": self.understood,
            "places": [place._asdict() for place in (self.places if top is None else self.best(top))],
            "rooms": self.rooms,
            "absent": self.absent,
            "converged": self.converged,
        }


def answer(model: Model, history: Floats | None = None, only: Collection[str] | None = None) -> Answer:
    direct, relations = model.infer(history, only=only)
    return Answer.of(model, np.exp(direct), float(np.exp(relations[0, DISJOINT])))


def by_elimination(model: Model, history: Floats | None) -> Answer:
    """The same answer by exact inference on tables, as a check."""
    graph, unary = model.graph(history)
    families = next((block for block in graph.factors if isinstance(block, Families)), None)
    if families is None:
        raise Error("With exclusion and transitivity both off there is no graph for pgmpy to solve.")
    nodes = [0, *np.flatnonzero(model.possible.any(axis=1)).tolist()]
    queries = [[graph.name(i), export.summary(graph, families, i)] for i in nodes]
    joints = export.eliminate(graph, np.zeros(3 * len(model.tree)) if unary is None else unary.ravel(), queries)
    chances, absent = np.zeros((len(model.tree), 2)), ZERO
    for joint, i in zip(track(joints, "Eliminating", len(nodes), show=len(nodes) > 20), nodes):
        chances[i] = joint[:DISJOINT, export.NONE]
        absent = absent if i else float(joint[DISJOINT].sum())
    return Answer.of(model, chances, absent)
