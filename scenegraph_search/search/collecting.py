"""One search for all of a list."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ..errors import Error
from ..reasoning import Target
from ..reasoning.model import as_list
from ..scene import Apartment
from .actions import Action, Outcome, Sighting
from .choices import Choice
from .loop import Search
from .situation import Situation

MAX_TARGETS = 100


class Collection:
    """Like `Search`, but it ends when every target is found or given up. The options are those of `Search`.

    Each target has a search of its own, and all hear every report: a look for the laptop also counts for the charger,
    and the laptop, once seen, is the charger's context.
    """

    def __init__(self, home: Apartment | None, targets: Sequence[str | Target], **options: Any) -> None:
        if isinstance(targets, str) or not 1 <= len(set(map(str, targets))) == len(targets) <= MAX_TARGETS:
            raise Error(f"Give a list of 1 to {MAX_TARGETS} different targets.")
        self.searches = {str(target): Search(home, target, **options) for target in targets}
        self._first = next(iter(self.searches.values()))
        self._given_up: dict[str, Outcome] = {}
        self._route: list[Action] | None = None

    @property
    def seconds(self) -> float:
        return self._first.seconds

    @property
    def found_at(self) -> dict[str, str]:
        return {word: search.found_at for word, search in self.searches.items() if search.found_at is not None}

    @property
    def outcomes(self) -> dict[str, Outcome | None]:
        """How each target's search ended; None while it goes on."""
        rest = Outcome.OUT_OF_BUDGET if self.done else None
        return {w: Outcome.FOUND if w in self.found_at else self._given_up.get(w, rest) for w in self.searches}

    @property
    def done(self) -> bool:
        if self._route is None:
            self._route = self._decide()
        return not self._route or self.seconds + self._route[0].seconds > self._first.budget

    def next_action(self) -> Action:
        if self.done or not self._route:
            raise Error("The search has ended.")
        return self._route[0]._replace(step=self._first.steps)

    def report(
        self,
        action: Action,
        seen: Iterable[Sighting | str | Mapping[str, Any]] = (),
        found: Iterable[str] = (),
        failed: bool = False,
        seconds: float | None = None,
        pose: Sequence[float] | None = None,
        detections: Iterable[Any] = (),
    ) -> None:
        """As `Search.report`, but `found` lists targets. It need not list one that is among the things `seen`."""
        names, sightings, before = as_list(found or ()), Sighting.all_of(seen), len(self._first.reports)
        for word in set(names) - self.searches.keys():
            raise Error(f"{word!r} is not among the targets.")
        detections = list(detections)
        for word, search in self.searches.items():
            search.route, others = list(self._route or ()), [name for name in names if name != word]
            search.report(action, [*sightings, *others], word in names, failed, seconds, pose, detections)
        if len(self._first.reports) > before:
            self._route = None if names else self._first.route or None

    def _decide(self) -> list[Action]:
        choices = {word: search.choice() for word, search in self.searches.items() if search.found_at is None}
        self._given_up = {word: choice.outcome for word, choice in choices.items() if choice.outcome}
        wanted = {word: choice for word, choice in choices.items() if not choice.outcome}
        if len(wanted) < 2:
            return next((choice.route(self._first.choose(choice.situation)) for choice in wanted.values()), [])
        pooled = _pooled(list(wanted.values()))
        site = pooled.sites[self._first.choose(pooled)]
        at = {w: np.flatnonzero(c.situation.sites == site) for w, c in wanted.items() if site in c.situation.sites}
        word = max(at, key=lambda w: wanted[w].situation.chance[at[w][0]])
        return [step._replace(reason=f"for the {word}: {step.reason}") for step in wanted[word].route(int(at[word][0]))]


def _pooled(choices: Sequence[Choice]) -> Situation:
    """One situation in which each target has an equal share of the chance."""
    first, each = choices[0], [choice.situation for choice in choices]
    sites, one, site = np.unique(np.concatenate([s.sites for s in each]), return_index=True, return_inverse=True)
    peak, looks_left = np.full(len(sites), -np.inf), np.zeros(len(sites), dtype=np.intp)
    np.maximum.at(peak, site, np.concatenate([s.peak for s in each]))
    np.maximum.at(looks_left, site, np.concatenate([s.looks_left for s in each]))
    places = [place for s in each for place in s.places]
    return replace(
        first.situation,
        sites=sites,
        places=[places[i] for i in one],
        chance=np.bincount(site, np.concatenate([s.chance for s in each])) / len(each),
        peak=peak,
        looks_left=looks_left,
        lids=np.concatenate([s.lids for s in each])[one],
        travel=np.concatenate([s.travel for s in each])[one],
        between=lambda some: first.metres_between(sites[some]) / first.robot.speed,
        hit_rate=min(s.hit_rate for s in each),
        instances=1,
    )
