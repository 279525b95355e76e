"""Where is it?"""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Literal, TypeAlias

import numpy as np

from ..errors import Error
from ..files import StrPath
from ..inference import DISJOINT, FactorGraph, Families, propagate
from ..knowledge import Knowledge
from ..knowledge.pool import TableLike
from ..scene import Apartment
from .answers import Answer, answer, by_elimination
from .doubts import doubts
from .hints import Hint, parse_hints
from .joint import Joint, Query
from .model import Evidence, Model, Weights, as_list
from .target import Target

if TYPE_CHECKING:
    from ..memory import Memory

MemoryLike: TypeAlias = "Memory | StrPath"
MAX_TOGETHER = 100  # each pair may have a factor


def gather(hints: Iterable[Hint | str] = (), memory: "MemoryLike | None" = None) -> list[Evidence]:
    """The factors of a household's memory and of hints, in the order in which they apply."""
    if memory is None:
        return [*parse_hints(hints)]
    from . import habits

    return [*habits.evidence(memory), *parse_hints(hints)]


def where(
    home: Apartment,
    target: str | Target,
    searched: Iterable[str] = (),
    *,
    knowledge: "Knowledge | TableLike | None" = None,
    memory: "MemoryLike | None" = None,
    hints: Iterable[Hint | str] = (),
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
    if engine not in ("propagation", "pgmpy"):
        raise Error(f"The engine is 'propagation' or 'pgmpy', not {engine!r}.")
    model = Model.of(home, target, Knowledge.of(knowledge), Weights.of(weights), [*evidence, *gather(hints, memory)])
    if not doubts(home):
        return (answer if engine == "propagation" else by_elimination)(model, model.history(searched, miss_rate))
    if engine == "pgmpy":
        raise Error("The pgmpy engine does not take a home with 'elsewhere'.")
    return _jointly([Query(model, as_list(searched), miss_rate)])[0]


def where_all(
    home: Apartment,
    targets: Sequence[str | Target],
    searched: Iterable[str] | Mapping[str, Iterable[str]] = (),
    *,
    found: Mapping[str, str] | None = None,
    related: bool = True,
    knowledge: "Knowledge | TableLike | None" = None,
    memory: "MemoryLike | None" = None,
    hints: Iterable[Hint | str] = (),
    miss_rate: float = 0,
    weights: Weights | str = "default",
    evidence: Sequence[Evidence] = (),
) -> list[Answer]:
    """An answer for each of several targets, in one run of the engine.

    Targets that keep company are reasoned about jointly, unless `related` is false. `searched` lists places where
    none of them was, or maps a target to its own. `found` maps a target to the place where it is.
    """
    found, words = found or {}, [str(target) for target in targets]
    for word in {*found, *(searched if isinstance(searched, Mapping) else ())} - set(words):
        raise Error(f"{word!r} is not among the targets.")
    places = searched if isinstance(searched, Mapping) else dict.fromkeys(words, as_list(searched))
    shared = Knowledge.of(knowledge), Weights.of(weights), [*evidence, *gather(hints, memory)]
    queries = [
        Query(Model.of(home, target, *shared), as_list(places.get(word, ())), miss_rate, found.get(word))
        for target, word in zip(targets, words)
    ]
    if not queries:
        return []
    if related:
        return _jointly(queries)
    if found or doubts(home) or shared[1] != Weights():
        return [_jointly([query])[0] for query in queries]
    models = [query.model for query in queries]
    direct = np.stack([q.model.potentials(q.model.history(q.searched, miss_rate))[1] for q in queries], axis=-1)
    beliefs = propagate(FactorGraph(models[0].states, [Families(models[0].hierarchy, direct)]))
    chances, absent = np.exp(beliefs.log_direct[0]), beliefs.of(0)[DISJOINT]
    return [Answer.of(model, chances[..., k], float(absent[k])) for k, model in enumerate(models)]


def _jointly(queries: list[Query]) -> list[Answer]:
    if len(queries) > MAX_TOGETHER:
        raise Error(f"At most {MAX_TOGETHER} targets are reasoned about jointly. Pass related=False for more.")
    joint = Joint(queries)
    beliefs, answers = joint.solve(), []
    if not beliefs.converged:
        warnings.warn(f"Belief propagation did not converge (residual {beliefs.residual:.1g}).", stacklevel=3)
    for k, query in enumerate(queries):
        chances, absent, rooms = joint.chances(beliefs, k)
        answers.append(Answer(query.model, chances, absent, beliefs.converged, rooms))
    return answers
