"""One search for all of a list."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.random import Generator

from ..errors import Error
from ..inference.semiring import Floats
from ..reasoning import Target
from ..reasoning.model import as_list
from ..scene import Apartment
from .actions import Action, Outcome, Sighting
from .choices import Choice
from .loop import Search
from .planner import INSTANT

MAX_TARGETS = 100
SITES, CANDIDATES, WORLDS, STEPS = 60, 10, 128, 120  # of the look-ahead
CAUTION = 1  # standard errors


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
            return next((self.searches[word].decide(choice) for word, choice in wanted.items()), [])
        site = next_site(list(wanted.values()), np.random.default_rng([self._first.seed, self._first.steps]))
        at = {w: np.flatnonzero(c.situation.sites == site) for w, c in wanted.items() if site in c.situation.sites}
        word = max(at, key=lambda w: wanted[w].situation.chance[at[w][0]])
        return [step._replace(reason=f"for the {word}: {step.reason}") for step in wanted[word].route(int(at[word][0]))]


def next_site(choices: Sequence[Choice], rng: Generator) -> int:
    """The site from which a simple policy finishes the list soonest, over sampled places of the targets.

    No fixed tour will do, as each find makes the other stops for that target needless.
    """
    situations, robot = [choice.situation for choice in choices], choices[0].robot
    sites = np.unique(np.concatenate([s.sites for s in situations]))
    chance, (travel, opening) = np.zeros((len(choices), len(sites))), np.zeros((2, len(sites)))
    for row, s in zip(chance, situations):
        at = np.searchsorted(sites, s.sites)
        row[at], travel[at], opening[at] = s.chance, s.travel, s.cost - s.travel - s.look_seconds
    keep = np.argsort(-chance.max(axis=0), kind="stable")[: max(SITES, 2 * len(choices))]
    sites, chance, travel, opening = sites[keep], chance[:, keep] + 1e-300, travel[keep], opening[keep]
    chance /= chance.sum(axis=1, keepdims=True)
    look, hit = situations[0].look_seconds + INSTANT, float(np.mean([s.hit_rate for s in situations]))
    between = np.vstack([choices[0].metres_between(sites) / robot.speed, travel])
    first = np.argsort(-chance.sum(axis=0) / (travel + opening + look), kind="stable")[:CANDIDATES]

    # Every candidate meets the same worlds, which are spread evenly over each target's distribution.
    quantiles = rng.permuted(np.tile((np.arange(WORLDS) + 0.5) / WORLDS, (len(chance), 1)), axis=1)
    places = np.array([np.searchsorted(row.cumsum(), q) for row, q in zip(chance, quantiles)]).T
    places, looks = (np.tile(x, (len(first), 1)) for x in (places, rng.geometric(hit, places.shape)))
    seconds = _play(first.repeat(WORLDS), places, looks, chance, between, opening, look, hit)
    # The first candidate is the simple policy's own choice. Leave it only for a gain that is more than noise.
    extra = seconds.reshape(len(first), WORLDS) - seconds[:WORLDS]
    return int(sites[first[(extra.mean(axis=1) + CAUTION * extra.std(axis=1) / WORLDS**0.5).argmin()]])


def _play(
    first: Any, places: Any, looks: Any, chance: Floats, between: Floats, opening: Floats, look: float, hit: float
) -> Floats:
    """The time of each episode (rows) that starts at `first`, and then takes the most chance for each second."""
    seconds, live = np.zeros(len(first)), np.arange(len(first))
    at, missed = np.full(len(first), -1), np.ones((len(first), len(opening)))
    for step in range(STEPS):
        cost = between[at] + opening * (missed == 1) + look
        at = ((((looks > 0) / (missed @ chance.T + 1e-300)) @ chance) * missed / cost).argmax(axis=1) if step else first
        rows = np.arange(len(live))
        seconds[live] += cost[rows, at]
        missed[rows, at] *= 1 - hit
        looks = looks - (places == at[:, None])
        going = (looks > 0).any(axis=1)
        live, at, missed, places, looks = live[going], at[going], missed[going], places[going], looks[going]
        if not len(live):
            break
    seconds[live] = seconds.max()  # or an episode of many quick, useless looks would seem short
    return seconds
