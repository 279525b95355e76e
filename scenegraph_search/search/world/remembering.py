"""A memory that a world both reads and writes. What the world still knows itself must not count twice."""

from collections.abc import Callable
from functools import cached_property
from math import inf

from ...knowledge import understand
from ...memory import Memory, Observation
from ...memory.learning import DAY
from ...memory.store import Recollection
from ...reasoning import Evidence, Question
from ...reasoning.factors.habit import OwnHabit
from ...reasoning.factors.recent_miss import RecentMiss
from ...reasoning.factors.recent_sighting import RecentSighting
from ...reasoning.factors.similar_objects import SimilarObjects
from ...reasoning.recall import Recall, Recalled
from ...scene import Node, Scene
from ...scene.home import is_room
from ...scene.schema import default_type
from ..findings import LEAST_COVERAGE
from .experience import Experience

JUST_BEFORE = 1e-3


class Remembered:
    """A memory as a world reads it at one time.

    What the world wrote counts towards habits after a day, and never as a recent sighting or miss. `own_latest` gives
    the time at which the robot last saw or took a question's target.
    """

    def __init__(self, memory: Memory, past: Experience, now: float, own_latest: Callable[[Question], float]) -> None:
        settled = max(past.tasks[0] - JUST_BEFORE, now - DAY) if past.tasks else now
        self._habits = Recall(memory, settled)
        self._recent = _OfOthers(memory, now, frozenset(past.tasks), own_latest)

    @cached_property
    def records(self) -> list[Evidence]:
        habits = [SimilarObjects(self._habits), OwnHabit(self._habits)]
        return [*habits, RecentSighting(self._recent), RecentMiss(self._recent)]

    def recollections(self, question: Question) -> list[Recollection]:
        return [self._habits.about(member.word) for member in question.target.members]

    def newer_sightings(self, question: Question) -> list[tuple[int, float]]:
        """The flat slots where someone else has seen the target since the robot did, with the times."""
        recalled = self._recent.of(question)
        slots = [(recalled.on_slots([(spot, 1.0)]), time) for time, spot in recalled.last]
        return [(int(each.argmax()), time) for each, time in slots if each.any()]


class _OfOthers(Recall):
    """The latest sightings and misses of other writers, unless the robot knows better."""

    def __init__(
        self, memory: Memory, now: float, own_times: frozenset[float], own_latest: Callable[[Question], float]
    ) -> None:
        super().__init__(memory, now)
        self._own_times = own_times
        self._own_latest = own_latest

    def of(self, question: Question) -> Recalled:
        is_new = question not in self._recalled
        recalled = super().of(question)
        if is_new:
            outdated = self._own_latest(question)
            since = max(recalled.last[0][0] if recalled.last else -inf, outdated)
            recalled.own = [
                habit._replace(misses=[miss for miss in habit.misses if self._counts(miss.time, since)])
                for habit in recalled.own
            ]
            recalled.last = [(time, spot) for time, spot in recalled.last if self._counts(time, outdated)]
        return recalled

    def _counts(self, time: float, since: float) -> bool:
        return time > since and time not in self._own_times


def name_of(node: Node) -> str:
    """The name by which a memory knows a thing."""
    return node.type if understand(node.name).how == "unknown" else default_type(node.name)


def observation(scene: Scene, node: Node, time: float, seen: bool = True) -> Observation:
    """The time is not checked, as a world's clock may run ahead of the machine's."""
    return Observation.of(scene, name_of(node), node.parent, node.relation, seen=seen)._replace(time=time)


def news(observations: list[Observation], known: list[Observation]) -> list[Observation]:
    """A search's observations, with the coverage of each miss reduced to what it adds to those `known` at the start."""
    covered = {(each.object, each.place, each.relation): each.coverage or 0 for each in known}
    kept = []
    for each in observations:
        if each.coverage is None:
            kept.append(each)
            continue
        before = _covered_before(covered, each)
        added = (each.coverage - before) / (1 - before) if before < 1 else 0
        if added >= LEAST_COVERAGE:
            kept.append(each._replace(coverage=added))
    return kept


def _covered_before(covered: dict[tuple[str, str, str], float], miss: Observation) -> float:
    """An item that is new to the map has been covered as its holder has."""
    if (miss.object, miss.place, miss.relation) in covered:
        return covered[miss.object, miss.place, miss.relation]
    holder = miss.place.rpartition("/")[0]
    if is_room(holder):
        return 0
    return max(_covered_before(covered, miss._replace(place=holder, relation=side)) for side in ("in", "on"))
