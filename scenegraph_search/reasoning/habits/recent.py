"""A memory's latest word on one target: where it was last seen, and where it has been missed since."""

from collections.abc import Collection, Sequence
from math import inf, log

import numpy as np

from ...memory import Observation
from ...scene import RELATIONS
from ...scene.alternatives import expand
from ..factors.search_history import Misses
from ..last_seen import LastSeen
from ..question import Question
from .constants import LEARNING
from .household import Household

MOST_COVERAGE = 1 - 1e-9  # keeps a remembered miss from being the last word


def recent(
    question: Question, household: Household, rows: Sequence[Observation], after: float, own: Collection[float]
) -> tuple[list[LastSeen], Misses]:
    """Of the target's `rows`, those that are later than `after`. Rows at a robot's `own` times are known to it."""
    rows = [row for row in rows if row.time > after and row.time not in own]
    # An object that goes by several names, or has several instances, is where it was seen last.
    latest = max((row.time for row in rows if row.seen), default=-inf)
    misses = _distinct([row for row in rows if not row.seen and row.time > latest])
    covered = [_covered(question, household, row) for row in misses]
    denied = {slot for row, slots in zip(misses, covered) if row.coverage is None for slot in slots}

    tree = question.tree
    sightings = []
    for row in rows:
        if row.seen and row.time == latest and (node := household.node_of(row.place)):
            side = household.side_of(node, row.relation)
            trust = 0 if 2 * node + side in denied else 1  # a person's word cancels a sighting
            sightings.append(LastSeen(tree.paths[node], RELATIONS[side], row.time, trust, is_remembered=True))

    counts = [len(slots) for slots in covered]
    listed = Misses(
        slots=np.array([slot for slots in covered for slot in slots], dtype=np.intp),
        times=np.repeat([row.time for row in misses], counts),
        logs=np.repeat([log(1 - min(row.coverage or LEARNING.hit_rate, MOST_COVERAGE)) for row in misses], counts),
    )
    return sightings, listed.at_all_copies(expand(question.scene))


def _distinct(misses: Sequence[Observation]) -> list[Observation]:
    """Looks of a known coverage add up, but of a person's word on a place only the latest counts."""
    by_look = {}
    for row in sorted(misses, key=lambda row: row.time):
        by_look[row.place, row.relation, row.coverage and row.time] = row
    return list(by_look.values())


def _covered(question: Question, household: Household, miss: Observation) -> list[int]:
    node = household.node_of(miss.place)
    if not node:
        return []
    if miss.relation:
        return [2 * node + household.side_of(node, miss.relation)]
    slots: list[int] = np.flatnonzero(question.tree.covered([node])).tolist()
    return slots
