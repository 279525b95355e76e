"""A user's own probabilities in place of the knowledge, such as a language model's guesses."""

from collections.abc import Callable, Mapping
from math import inf
from numbers import Real
from typing import TypeAlias

import numpy as np

from ...errors import Error
from ...knowledge import Knowledge
from ...language import find_places
from ...scene import Scene
from ...scene.tree import Floats
from ..places import Places
from ..shares import LEAST_REST, Claim, allot, slots_within
from ..target import Target
from .domain import DomainKnowledge

PriorLike: TypeAlias = Mapping[str, float] | Callable[[str, str], float]


class OwnPrior:
    """A mapping gives the probabilities of some places, each with all that it holds.

    A function is given the target's words and the path of each place that can hold things, and returns its weight.
    It is asked once for each pair. Knowledge only divides what a place gets between its inside, its top and its parts.
    """

    name = "own prior"

    def __init__(self, prior: PriorLike, knowledge: Knowledge) -> None:
        self.knowledge = knowledge
        self.function = prior if callable(prior) else None
        self.chances: dict[str, float] = {}
        self._asked: dict[tuple[str, str], float] = {}
        if isinstance(prior, Mapping):
            self.chances = {str(place): _checked(chance, place) for place, chance in prior.items()}
        elif self.function is None:
            raise Error("prior= takes a mapping from places to probabilities, or a function of target and place.")

    def log_potential(self, scene: Scene, target: Target) -> Floats:
        holds = Places.of(scene).holds
        known = np.exp(DomainKnowledge(self.knowledge).log_potential(scene, target)) * holds
        chances = self._by_function(scene, target, known) if self.function else self._by_mapping(scene, known)
        return np.log(np.where(holds, chances, chances[holds].min()))

    def notes(self, scene: Scene) -> list[str]:
        unknown = [place for place in self.chances if not scene.derived(_paths, place)]
        return [f"The prior names no place of this home by {', '.join(map(repr, unknown))}."] if unknown else []

    def _by_mapping(self, scene: Scene, known: Floats) -> Floats:
        claims = [
            Claim(slots_within(scene.tree, paths), chance)
            for place, chance in self.chances.items()
            if (paths := scene.derived(_paths, place))
        ]
        total = max(sum(claim.chance for claim in claims), 1)  # scores of any scale will do
        return allot([claim._replace(chance=claim.chance / total) for claim in claims], known)

    def _by_function(self, scene: Scene, target: Target, known: Floats) -> Floats:
        totals = known.sum(axis=1)
        weights = np.zeros(len(totals))
        for node in np.flatnonzero(totals).tolist():
            weights[node] = self._ask(target.word, scene.tree.paths[node])
        chances = known * (weights / np.where(totals > 0, totals, 1))[:, None]
        return np.asarray(chances / (chances.sum() or 1) + LEAST_REST**2 * known / known.sum())

    def _ask(self, word: str, place: str) -> float:
        if (word, place) not in self._asked and self.function:
            self._asked[word, place] = _checked(self.function(word, place), place)
        return self._asked[word, place]


def _paths(scene: Scene, place: str) -> tuple[str, ...]:
    try:
        return (scene.resolve(place),)
    except Error:
        found = find_places(scene, place)
        return () if found.unused or found.floor else found.paths


def _checked(weight: object, place: object) -> float:
    if not isinstance(weight, Real | np.bool_) or not 0 <= float(weight) < inf:
        raise Error(f"The prior of {place!r} should be a number that is not negative, not {weight!r:.40}.")
    return float(weight)
