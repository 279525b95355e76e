"""Which factor raised or lowered a place, and by how much."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from ..scene import RELATIONS, Apartment
from .answers import answer
from .doubts import doubts
from .model import as_list
from .queries import where
from .reasons import reason
from .target import Target


class Explanation(NamedTuple):
    """A place's probability is `start`, its share if all places were equal, times all the `factors`."""

    place: str
    relation: str
    probability: float
    start: float
    factors: dict[str, float]
    reason: str


def explain(
    home: Apartment,
    target: str | Target,
    searched: Iterable[str] = (),
    *,
    places: Iterable[str] = (),
    top: int = 5,
    miss_rate: float = 0,
    **options: Any,
) -> list[Explanation]:
    """Explain some `places`, or else the `top` best, by bringing in one factor after another.

    A factor's effect includes what it does to other places: searching one drawer raises the rest.
    The other options are those of `where`.
    """
    searched = as_list(searched)
    final = where(home, target, searched, miss_rate=miss_rate, **options)
    model, stages = final.model, {}
    names = list(model.factors)
    for count, name in enumerate(["start", *names]):
        stages[name] = answer(model, only=names[:count]).chances
    if searched:
        stages["history"] = answer(model, model.history(searched, miss_rate)).chances
    if doubts(home):
        stages["doubtful edges"] = final.chances

    index = model.tree.index
    slots = [(index[home.resolve(place)], side) for place in places for side in range(2)]
    slots = slots or [(index[p.place], RELATIONS.index(p.relation)) for p in final.best(top)]
    explanations = []
    for i, side in slots:
        steps = [float(chances[i, side]) for chances in stages.values()]
        factors = {name: b / a if a else 1.0 for name, a, b in zip(list(stages)[1:], steps, steps[1:])}
        explanations.append(
            Explanation(model.tree.paths[i], RELATIONS[side], steps[-1], steps[0], factors, reason(model, i, side))
        )
    return explanations
