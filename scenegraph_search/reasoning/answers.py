"""Where is it? Marginals as a ranked answer."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np

from ..errors import Error, ImpossibleEvidenceError
from ..inference import DISJOINT, FactorGraph, Families, export, propagate
from ..inference.semiring import ZERO, Floats
from ..knowledge import Knowledge, Meaning
from ..knowledge.pool import TableLike
from ..progress import track
from ..scene import RELATIONS, Apartment, Relation
from .model import Evidence, Model, Weights
from .target import Target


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
        totals = np.bincount(tree.room, self.chances.sum(axis=1))
        return {tree.paths[i]: float(totals[i]) for i in sorted(self.model.places.rooms, key=lambda i: -totals[i])}

    @property
    def meaning(self) -> Meaning:
        return self.model.meaning

    @property
    def understood(self) -> str:
        """How the target's name was understood, in a sentence."""
        return self.model.knowledge.describe(self.meaning)

    def reason(self, place: Place) -> str:
        """Why a place is likely, in a few words."""
        return self.model.reason(self.model.tree.index[place.place], RELATIONS.index(place.relation))

    def to_dict(self, top: int | None = None) -> dict[str, Any]:
        return {
            "target": self.meaning.word,
            "type": self.meaning.type,
            "how": self.meaning.how,
            "understood": self.understood,
            "places": [place._asdict() for place in (self.places if top is None else self.best(top))],
            "rooms": self.rooms,
            "absent": self.absent,
        }


def where(
    home: Apartment,
    target: str | Target,
    searched: Iterable[str] = (),
    *,
    knowledge: "Knowledge | TableLike | None" = None,
    miss_rate: float = 0,
    weights: Weights | str = "default",
    evidence: Sequence[Evidence] = (),
    engine: Literal["propagation", "pgmpy"] = "propagation",
) -> Answer:
    """Where `target` probably is, after searches of some places that each miss it with `miss_rate`.

    >>> from scenegraph_search import load
    >>> where(load("studio"), "yoghurt").places[0].place
    'kitchen/fridge'
    """
    model = Model.of(home, target, Knowledge.of(knowledge), Weights.of(weights), evidence)
    history = model.history(searched, miss_rate)
    if engine == "pgmpy":
        return _eliminate(model, history)
    if engine != "propagation":
        raise Error(f"The engine is 'propagation' or 'pgmpy', not {engine!r}.")
    return answer(model, history)


def answer(model: Model, history: Floats | None = None) -> Answer:
    direct, relations = model.infer(history)
    return Answer.of(model, np.exp(direct), float(np.exp(relations[0, DISJOINT])))


def where_each(
    home: Apartment,
    targets: Sequence[str | Target],
    searched: Iterable[str] = (),
    *,
    knowledge: "Knowledge | TableLike | None" = None,
    miss_rate: float = 0,
) -> list[Answer]:
    """`where` for many unrelated targets, in one run of the engine."""
    known = Knowledge.of(knowledge)
    models = [Model.of(home, target, known, Weights()) for target in targets]
    if not models:
        return []
    history = models[0].history(searched, miss_rate)
    direct = np.stack([model.potentials(history)[1] for model in models], axis=-1)
    beliefs = propagate(FactorGraph(models[0].states, [Families(models[0].hierarchy, direct)]))
    chances, absent = np.exp(beliefs.log_direct[0]), beliefs.of(0)[DISJOINT]
    return [Answer.of(model, chances[..., k], float(absent[k])) for k, model in enumerate(models)]


def _eliminate(model: Model, history: Floats | None) -> Answer:
    """The same answer by exact inference on tables, as a check."""
    graph, unary = model.graph(history)
    (families,) = graph.factors
    assert isinstance(families, Families)
    nodes = [0, *np.flatnonzero(model.possible.any(axis=1)).tolist()]
    queries = [[graph.name(i), export.summary(graph, families, i)] for i in nodes]
    joints = export.eliminate(graph, np.zeros(3 * len(model.tree)) if unary is None else unary.ravel(), queries)
    chances, absent = np.zeros((len(model.tree), 2)), ZERO
    for joint, i in zip(track(joints, "Eliminating", len(nodes), show=len(nodes) > 20), nodes):
        chances[i] = joint[:DISJOINT, export.NONE]
        absent = absent if i else float(joint[DISJOINT].sum())
    return Answer.of(model, chances, absent)
