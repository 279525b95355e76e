"""One object's log as weighted evidence of where it is kept."""

import time
from collections.abc import Sequence
from math import expm1, inf
from typing import NamedTuple

import numpy as np

from ...memory import Observation
from ...scene.tree import Bools, Floats, Ints
from .constants import LEARNING

PARTS = 96  # of a day
MOST_EVENTS = 500
GLANCE = 240  # seconds within which two rows may be one event

Spot = tuple[str, str]  # a path, and "in" or "on"


class Events(NamedTuple):
    """Sightings, and misses at the spot where the object had last been seen, oldest first."""

    spots: list[Spot]
    columns: Ints  # the number of each event's spot
    times: Floats  # Unix seconds
    parts: Ints  # of the day
    seen: Bools
    hit_rates: Floats  # of the misses
    weights: Floats  # how many independent sightings each counts as
    places: Floats  # (events, spots + 1): where each says that the object was. The last column is for anywhere else.


def part_of_day(moment: float) -> int:
    """By the local clock, which people follow when it is put forward or back."""
    clock = time.localtime(moment)
    return (60 * clock.tm_hour + clock.tm_min) * PARTS // (24 * 60)


def events_of(log: Sequence[Observation]) -> Events:
    """From a log that has the oldest first, and at least one sighting."""
    rows = _telling(log)
    first = max(len(rows) - MOST_EVENTS, 0)
    while not rows[first][0].seen:
        first -= 1
    rows = rows[first:]
    numbers: dict[Spot, int] = {}
    columns = np.array([numbers.setdefault(spot, len(numbers)) for _, spot in rows])
    times = np.array([row.time for row, _ in rows])
    parts = np.array([part_of_day(row.time) for row, _ in rows])
    seen = np.array([row.seen for row, _ in rows], dtype=bool)
    hit_rates = np.minimum([row.coverage or 1 for row, _ in rows], LEARNING.hit_rate)
    weights = _independence(rows)

    # A miss is a sighting at one of the other places, and counts as much as it was a surprise.
    counts = np.append(np.bincount(columns, weights * seen), LEARNING.unseen)
    usual = counts / counts.sum()
    there = np.eye(len(usual))[columns]
    elsewhere = (1 - there) * usual / (1 - usual[columns, None])
    weights *= np.where(seen, 1, hit_rates * usual[columns])
    places = np.where(seen[:, None], there, elsewhere)
    return Events(list(numbers), columns, times, parts, seen, hit_rates, weights, places)


def _telling(log: Sequence[Observation]) -> list[tuple[Observation, Spot]]:
    """The rows that are events, with their spots."""
    rows: list[tuple[Observation, Spot]] = []
    for row in log:
        spot = row.place, row.relation
        if not rows:
            rows = [(row, spot)] if row.seen else []
            continue
        before, last_spot = rows[-1]
        is_there = spot in (last_spot, (last_spot[0], ""))
        is_soon = row.time - before.time < GLANCE
        if is_soon and is_there and row.seen == before.seen:
            continue
        if is_soon and row.seen and not before.seen:
            rows.pop()  # the find says all that the miss did
        if row.seen or is_there:
            rows.append((row, last_spot if is_there else spot))
    return rows


def _independence(rows: Sequence[tuple[Observation, Spot]]) -> Floats:
    """A row that repeats one of a moment ago is no news."""
    latest: dict[tuple[Spot, bool], float] = {}
    weights = []
    for row, spot in rows:
        gap = row.time - latest.get((spot, row.seen), -inf)
        weights.append(-expm1(-gap / LEARNING.settling))
        latest[spot, row.seen] = row.time
    return np.array(weights)
