"""One object's habit and pace, from its sightings.

An object stays put until it is picked up, at some rate, and is then put down by habit. A habit is a Dirichlet
process over places that now and then starts afresh. The filter keeps one hypothesis for each rate and each start
of the present habit (Adams and MacKay, Bayesian online changepoint detection, 2007).
"""

from collections import defaultdict
from functools import lru_cache
from itertools import groupby
from math import expm1, inf
from typing import NamedTuple

import numpy as np

from ...inference.semiring import Floats
from ...memory import Observation
from ...memory.store import WINDOW
from ..persistence import DAY, HALF_LIVES

RELIABLE = 0.98  # a sighting may be wrong, or of another instance
HIT_RATE = 0.95  # of the look behind a miss that does not say how well the place was seen
CONCENTRATION = 1.0  # all that is known beforehand counts as this many sightings
NEW_PLACE = 0.05  # the chance of one place before any sighting
FAMILIAR = 0.5  # of what the present habit leaves open, the share that goes to anywhere it has ever been
SETTLING = 3 * DAY  # a thing that is left lying for so long belongs there as if it had been put back
HABIT_LIFE = 60 * DAY
RESTLESSNESS = 0.005  # the chance of a new habit between two sightings, however close in time
MAX_PLACES = 16

Spot = tuple[str, str]  # a path, and "in", "on" or "" for either
Event = tuple[float, Spot]


class Habit(NamedTuple):
    """`shares` sum to less than 1: the rest goes by what was known beforehand."""

    name: str
    shares: list[tuple[Spot, float]]
    pace: Floats  # the log likelihood of each of HALF_LIVES


def staying(seconds: float) -> Floats:
    """For each half-life, the chance that a thing has not been picked up."""
    return np.asarray(0.5 ** (max(seconds, 0) / HALF_LIVES))


@lru_cache(maxsize=1024)
def learn(log: tuple[Observation, ...]) -> Habit:
    """From an object's latest sightings and the misses after the last of them. The log has the oldest first."""
    sightings = [(row.time, (row.place, row.relation)) for row in log if row.seen][-WINDOW:]
    since = sightings[-1][0] if sightings else -inf
    misses = [row for row in log if not row.seen and row.time > since]
    usual = {path for _, (path, _) in sightings}
    telling = [miss for miss in misses if miss.place in usual][-WINDOW:]
    state = _Filter(len(sightings) + len(telling) + 1)
    last: list[Event] = []
    for time, moment in groupby(sightings, key=lambda event: event[0]):
        events = list(moment)
        gap = time - last[0][0] if last else inf
        if last:
            state.branch(gap)
        # Several at one moment are several instances, and say nothing of how one of them moves.
        reliability = RELIABLE if len(events) == len(last) == 1 else 0.0
        stay = reliability * staying(gap)[:, None]
        for _, spot in events:
            state.see(spot, stay, same=bool(last) and spot == last[0][1], seconds=gap)
        last = events
    pace = np.log(state.weights.sum(axis=1) + 1e-12)

    missed: dict[Spot, float] = {}
    for _, place, relation, time, _, coverage in telling:
        spot = place, relation
        if known := [own for own in state.counts if own[0] == spot[0] and spot[1] in ("", own[1])]:
            since = missed.get(spot, last[0][0])
            state.miss(known, time - since, again=spot in missed, hit_rate=min(coverage or HIT_RATE, HIT_RATE))
        missed[spot] = time
    return Habit(log[-1].object, state.shares(), pace)


class _Filter:
    """Arrays are (half-lives, starts). A count is the expected number of times that it was put down in a place."""

    def __init__(self, steps: int) -> None:
        shape = len(HALF_LIVES), steps
        self.starts = 1  # the hypotheses so far on when the present habit began
        self.total = np.full(shape, CONCENTRATION)
        self.weights = np.zeros(shape)
        self.weights[:, 0] = 1 / len(HALF_LIVES)
        self.counts: dict[Spot, Floats] = defaultdict(lambda: np.zeros(shape))

    def branch(self, seconds: float) -> None:
        """Add the hypothesis that a new habit began within these last seconds."""
        change = min(RESTLESSNESS - expm1(-seconds / HABIT_LIFE), 0.5)
        fresh = change * self.weights.sum(axis=1)
        self.weights *= 1 - change
        self.weights[:, self.starts] = fresh
        self.starts += 1

    def see(self, spot: Spot, stay: Floats, same: bool, seconds: float) -> None:
        """Take in a sighting. `stay` is the chance that it was not picked up since the last, at the `same` spot."""
        count = self.counts[spot][:, : self.starts]
        total = self.total[:, : self.starts]
        put = (1 - stay) * (count + CONCENTRATION * NEW_PLACE) / total
        likelihood = put + stay if same else put
        moved = np.maximum(put / likelihood, -expm1(-seconds / SETTLING))
        moved[:, -1] = 1  # a new habit begins where the thing is
        count += moved
        total += moved
        self._weigh(likelihood)

    def miss(self, spots: list[Spot], seconds: float, again: bool, hit_rate: float) -> None:
        """A usual place that is empty time after time says that the habit has changed."""
        self.branch(seconds)
        share = (sum(self.counts[spot] for spot in spots) / self.total)[:, : self.starts]
        news = 1 - staying(seconds)[:, None] if again else 1
        self._weigh(1 - hit_rate * share * news)

    def shares(self) -> list[tuple[Spot, float]]:
        weights = self.weights / self.total
        familiar = FAMILIAR * CONCENTRATION * weights.sum() / max(len(self.counts), 1)
        shares = [(spot, float((count * weights).sum() + familiar)) for spot, count in self.counts.items()]
        return sorted(shares, key=lambda share: -share[1])[:MAX_PLACES]

    def _weigh(self, likelihood: Floats) -> None:
        self.weights[:, : self.starts] *= likelihood
        self.weights /= self.weights.sum()
