"""One object's habit and pace, from its log.

A habit is a count of the places where the object has been seen since the habit began. That beginning is not known, so
each is weighed by how well it would have forecast the later sightings (Adams and MacKay, Bayesian online changepoint
detection, 2007). The same test says whether sightings at other times of day should count less.
"""

from collections.abc import Sequence
from functools import cache, lru_cache
from math import inf
from typing import NamedTuple

import numpy as np

from ...memory import Observation
from ...scene.tree import Floats, Ints
from ..persistence import DAY, HALF_LIVES
from .constants import LEARNING
from .events import PARTS, Events, Spot, events_of, part_of_day

TRIALS = 100  # the latest events, which are forecast. A habit began with one of them, or with the first event of all.


class Habit(NamedTuple):
    spots: list[Spot]
    shares: Floats  # (PARTS, spots): where it is put at each time of day. What a row leaves of 1 is anywhere else.
    pace: Floats  # the log likelihood of each of HALF_LIVES

    def at(self, moment: float) -> list[tuple[Spot, float]]:
        """The share of each spot at a Unix time."""
        return list(zip(self.spots, self.shares[part_of_day(moment)].tolist()))


@lru_cache(maxsize=256)
def learn(log: tuple[Observation, ...]) -> Habit:
    """From a log that has the oldest first, and at least one sighting."""
    events = events_of(log)
    trials = np.arange(1, len(events.times))[-TRIALS:]
    starts = np.append(0, trials)
    # A routine must beat the plain count, and also one of its own form in which all hours are alike.
    widths = [inf, *LEARNING.widths]
    forecasts = _forecasts(events, trials, starts, widths)
    beliefs, scores = _filter(events, trials, forecasts)
    best = 2 + int(scores[2:].argmax())
    if scores[best] + np.log(LEARNING.rhythm_odds) <= scores[:2].max():
        best = 0
    shares = _shares(events, starts, beliefs[best], widths[best - 1] if best else None)
    # New habits could explain away a thing's lying still, so its pace goes by the forecasts that have none.
    return Habit(events.spots, shares, _pace(events, trials, forecasts[best, :, 0]))


def _forecasts(events: Events, trials: Ints, starts: Ints, widths: Sequence[float]) -> Floats:
    """(the plain count and each width, trials, starts): the chance of a trial's spot, by the events since a start."""
    agrees = events.places.T.take(events.columns[trials], axis=0)

    def forecast(weights: Floats, prior: Floats | float, strength: float) -> Floats:
        return (_since(starts, weights * agrees) + strength * prior) / (_since(starts, weights) + strength)

    is_earlier = np.arange(len(events.times)) < trials[:, None]
    all_day = forecast(events.weights * is_earlier, LEARNING.new_place, LEARNING.unseen)
    # A routine has to show from one day to the next: a thing that is merely left lying has none.
    of_earlier_days = events.weights * (events.times < events.times[trials, None] - DAY / 2)
    forecasts = [all_day]
    for width in widths:
        nearness = _nearness(width)[events.parts[trials]].take(events.parts, axis=1)
        forecasts.append(forecast(nearness * of_earlier_days, all_day, LEARNING.all_day))
    return (1 - LEARNING.stray) * np.array(forecasts) + LEARNING.stray * LEARNING.new_place


def _filter(events: Events, trials: Ints, forecasts: Floats) -> tuple[Floats, Floats]:
    """For each kind of forecast, the chance of each start, and the log likelihood of the trials."""
    seen, hit_rates, weights = (each[trials, None] for each in (events.seen, events.hit_rates, events.weights))
    likelihoods = np.where(seen, forecasts, 1 - hit_rates * forecasts) ** weights
    gaps = events.times[trials] - events.times[trials - 1]
    changes = np.minimum(LEARNING.restless - np.expm1(-gaps / LEARNING.life), LEARNING.most_change)
    beliefs = np.zeros((len(forecasts), len(trials) + 1))
    beliefs[:, 0] = 1
    totals = np.ones((len(trials), len(forecasts), 1))
    for trial, change in enumerate(changes.tolist()):
        beliefs *= 1 - change
        beliefs[:, trial + 1] = change
        beliefs *= likelihoods[:, trial]
        totals[trial] = beliefs.sum(axis=1, keepdims=True)
        beliefs /= totals[trial]
    return beliefs, np.log(totals).sum(axis=0).ravel()


def _shares(events: Events, starts: Ints, beliefs: Floats, width: float | None) -> Floats:
    """As in `Habit`: the mean over the starts, which have these `beliefs`."""

    def mean(weights: Floats, prior: Floats, strength: float) -> Floats:
        worth = np.zeros(weights.shape)  # of one count, to the habit that starts with each event
        worth[:, starts] = beliefs / (_since(starts, weights) + strength)
        counted = weights * worth.cumsum(axis=1)
        return np.asarray(counted @ events.places + strength * worth.sum(axis=1, keepdims=True) * prior)

    unseen = np.append(np.full(len(events.spots), LEARNING.familiar / len(events.spots)), 1 - LEARNING.familiar)
    shares = mean(events.weights[None], unseen, LEARNING.unseen)
    if width:
        shares = mean(events.weights * _nearness(width)[:, events.parts], shares, LEARNING.all_day)
    # Countless sightings of a thing that lay still do not show where it goes when it is picked up.
    rest = 1 - shares.max(axis=1, keepdims=True)
    shares = np.minimum(shares * np.maximum(LEARNING.stray / rest, 1), 1 - LEARNING.stray)
    return np.broadcast_to(shares[:, :-1], (PARTS, len(events.spots)))


def _since(starts: Ints, amounts: Floats) -> Floats:
    """The sums of each row from some columns on."""
    return np.asarray(np.add.reduceat(amounts, starts, axis=1)[:, ::-1].cumsum(axis=1)[:, ::-1])


def _pace(events: Events, trials: Ints, forecasts: Floats) -> Floats:
    """From one sighting to the next the object stayed, or was picked up and then put down by its habit."""
    is_seen = events.seen[trials]
    sightings = np.flatnonzero(events.seen)[-1 - is_seen.sum() :]  # those among the trials, and the one before
    times = events.times[sightings]
    columns = events.columns[sightings]
    gaps = np.diff(times)
    stays = LEARNING.reliable * 0.5 ** (gaps / HALF_LIVES[:, None])
    likelihoods = stays * (columns[1:] == columns[:-1]) + (1 - stays) * forecasts[is_seen]
    # Several at one moment are several instances, and say nothing of how one of them moves.
    is_apart = np.concatenate([[True], gaps > 0, [True]])
    is_alone = is_apart[:-1] & is_apart[1:]
    return np.asarray(np.log(likelihoods) @ (is_alone[:-1] & is_alone[1:]))


@cache
def _nearness(width: float) -> Floats:
    """(PARTS, PARTS): how much a sighting in one part of the day counts in another, by a von Mises kernel."""
    angles = 2 * np.pi * np.arange(PARTS) / PARTS
    return np.asarray(np.exp((np.cos(angles[:, None] - angles) - 1) / (2 * np.pi * width / DAY) ** 2))
