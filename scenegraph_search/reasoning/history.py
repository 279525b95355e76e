"""All that is on record of one target, from a home's file, a robot and a memory alike: one model of its past.

The target is where it was last seen, unless it has been picked up since. If it has, it is wherever such a thing is
put down, or gone, and only the looks since then count. docs/model.md has the equations.
"""

from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from math import inf, nextafter, prod
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ..language import Match
from ..scene import RELATIONS
from ..scene.alternatives import expand
from ..scene.doors import usual_relation
from ..scene.tree import Floats
from .factors.search_history import NO_MISSES, Missed, Misses
from .last_seen import STILL_THERE, LastSeen
from .persistence import Persistence
from .question import Question
from .recall import Recall

if TYPE_CHECKING:
    from ..memory import Observation
    from .habits.household import Household

ALWAYS = (-inf, inf)


class OwnRecord(NamedTuple):
    """What a robot itself has on record of a target, beside its looks."""

    sightings: tuple[LastSeen, ...]
    taken: float = -inf  # when it last picked one up
    carried: tuple[str, ...] = ()  # the names of those in its hand


class Stage(NamedTuple):
    """Some sightings, and the share of the probability that each slot has by them."""

    name: str
    shares: Floats


@dataclass(frozen=True, eq=False)
class History:
    """`logs` are a robot's own observations, and `own_times` the times of the rows that it has written to a memory."""

    question: Question  # about the listed scene
    now: float  # Unix seconds
    own: OwnRecord
    recall: Recall | None = None
    logs: Mapping[str, Sequence["Observation"]] = field(default_factory=dict)
    own_times: Collection[float] = ()

    @staticmethod
    def of_file(question: Question, recall: Recall | None) -> "History":
        """For a question without a robot. The file is taken to be true as of now."""
        now = recall.now if recall else 0.0
        listed = [as_listed(question, node, match, now) for node, match in question.lookalikes]
        return History(question, now, OwnRecord(tuple(listed)), recall)

    @cached_property
    def household(self) -> "Household | None":
        if not (self.recall or self.logs):
            return None
        from .habits.household import Household
        from .habits.logs import merged

        members = self.question.target.members
        recollections = [self.recall.about(member.word) for member in members] if self.recall else []
        marks = {path: marks for each in recollections for path, marks in each.marks.items()}
        logs = merged([each.logs for each in recollections], self.logs, self.own_times, self.now)
        return Household(self.question, logs, marks, self.now)

    @cached_property
    def persistence(self) -> Persistence:
        return self.household.persistence if self.household else Persistence.of(self.question.meaning.type)

    @cached_property
    def sightings(self) -> list[LastSeen]:
        """Things that only may be the target count if nothing surely is."""
        own = self.own.sightings
        best = max((each.match for each in own), default=Match.YES)
        return [*(each for each in own if each.match is best), *self._recent[0]]

    @cached_property
    def exists(self) -> bool:
        """Whether the home is known to have had the target."""
        return any(each.match is Match.YES for each in self.sightings) or self.own.taken > -inf

    @property
    def just_now(self) -> float:
        """A time after all that is on record."""
        return nextafter(max([self.now, *(each.time for each in self.sightings)]), inf)

    @property
    def is_in_hand(self) -> bool:
        """Whether the robot carries the very thing, which is then nowhere in the home."""
        target = self.question.target
        return bool(self.own.carried) and target.particular and not target.others

    @cached_property
    def stages(self) -> tuple[list[Stage], list[Stage]]:
        """What is older than the household's habits, which is the file, and what is newer. Later ones overrule."""
        own = [each for each in self.sightings if not each.is_remembered]
        remembered = [each for each in self.sightings if each.is_remembered]
        older = []
        newer = []
        if own and all(each.is_listed for each in own):
            older.append(Stage("listed" if own[0].match is Match.YES else "may be listed", self._shares(own)))
        elif own:
            newer.append(Stage("recent sighting", self._shares(own)))
        if remembered:
            newer.append(Stage("recent sighting", self._shares(remembered)))
        return older, newer

    def missed(self, looks: Misses, times: tuple[float, float] = ALWAYS) -> Missed:
        """The likelihood of a robot's `looks` and of a memory's misses, from one of two `times` until the other."""
        misses = looks.plus(self._recent[1])
        if times != ALWAYS:
            misses = misses.where((times[0] <= misses.times) & (misses.times < times[1]))
        nodes = len(expand(self.question.scene).scene.tree)
        if self.is_in_hand and times == ALWAYS:
            return Missed(*np.full((2, nodes, 2), -inf))
        moved = self.survival_if_moved(misses.times)
        by_now = misses.log_likelihood(moved, nodes)
        if not self.sightings:
            return Missed(by_now, by_now)
        unmoved = self.survival_if_unmoved(misses.times, self.since.ravel()[misses.slots])
        return Missed(by_now, by_now if np.array_equal(moved, unmoved) else misses.log_likelihood(unmoved, nodes))

    def chance(self, time: float, trust: float) -> float:
        """That a thing which was seen at a time is still there."""
        return trust * self._survival(np.array(self.now - time)).item()

    def survival_if_moved(self, times: Floats) -> Floats:
        """The chance that it has lain where it is since each time, given that it is not as it was last seen."""
        survivals = self._survival(self.now - times)
        if not self.sightings:
            return survivals
        stayed, latest = self._latest
        return np.asarray(np.where(times > latest, np.maximum(survivals - stayed, 0) / (1 - stayed), 0))

    def survival_if_unmoved(self, times: Floats, since: Floats | float) -> Floats:
        """The same, given that it has lain there `since` it was seen. A listing does not say when it was put there."""
        if self._is_only_listed:
            return self._survival(since - times)
        return np.asarray(times > since, dtype=float)

    @cached_property
    def clock(self) -> Hashable:
        """All on which the two survivals depend, by which what follows from them can be kept."""
        return self.now, self._latest, self._is_only_listed, self.persistence.weights.tobytes()

    @cached_property
    def _is_only_listed(self) -> bool:
        return all(each.is_listed for each in self.sightings)

    @cached_property
    def since(self) -> Floats:
        """For each expanded slot, the time of the latest sighting there."""
        alternatives = expand(self.question.scene)
        times = np.full((len(self.question.tree), 2), -inf)
        for each in self.sightings:
            for slot, _ in self._slots(each):
                times.flat[slot] = max(times.flat[slot], each.time)
        return times[alternatives.origin]

    @cached_property
    def _recent(self) -> tuple[list[LastSeen], Misses]:
        """A memory's sightings and misses that are news to the robot."""
        if not (self.recall and self.household):
            return [], NO_MISSES
        from .habits.recent import recent

        recollections = [self.recall.about(member.word) for member in self.question.target.members]
        rows = [row for each in recollections for key in self.household.own for row in each.logs.get(key, ())]
        seen = [each.time for each in self.own.sightings if each.match is Match.YES and not each.is_listed]
        return recent(self.question, self.household, rows, after=max([self.own.taken, *seen]), own=self.own_times)

    @cached_property
    def _latest(self) -> tuple[float, float]:
        """The chance that it is as it was last seen, and the time before which no miss counts if it is not."""
        sure = [each for each in self.sightings if each.match is Match.YES and each.trust]
        if not sure:
            return 0, -inf
        latest = max(sure, key=lambda each: (not each.is_listed, each.time))
        return STILL_THERE[Match.YES] * self.chance(
            latest.time, latest.trust
        ), -inf if latest.is_listed else latest.time

    def _shares(self, sightings: Sequence[LastSeen]) -> Floats:
        """Several things share the chance that any of them is still there."""
        chances = [self.chance(each.time, each.trust) for each in sightings]
        total = STILL_THERE[sightings[0].match] * (1 - prod(1 - chance for chance in chances))
        shares = np.zeros((len(self.question.tree), 2))
        for each, chance in zip(sightings, chances):
            for slot, share in self._slots(each):
                shares.flat[slot] = max(shares.flat[slot], chance * share)
        return shares * total / (shares.sum() or 1)

    def _slots(self, seen: LastSeen) -> list[tuple[int, float]]:
        """The flat slots in which a thing may have been, with their chances."""
        scene = self.question.scene
        places = [(place, usual_relation(scene.nodes[place]), chance) for place, chance in seen.elsewhere]
        places.append((seen.place, seen.relation, 1 - sum(chance for _, chance in seen.elsewhere)))
        return [(2 * scene.tree.index[place] + RELATIONS.index(side), chance) for place, side, chance in places]

    def _survival(self, ages: Floats) -> Floats:
        if not (ages > 0).any():
            return np.ones(ages.shape)
        distinct, positions = np.unique(ages, return_inverse=True)
        return self.persistence.survival(distinct)[positions].reshape(ages.shape)


def as_listed(question: Question, node: int, match: Match, time: float) -> LastSeen:
    """What a home's file says of a node, which was true at a time."""
    thing = question.tree.nodes[node]
    elsewhere = tuple((thing.elsewhere or {}).items())
    trust = thing.unconfirmed or 1
    return LastSeen(
        thing.parent, thing.relation, time, trust, match, elsewhere, is_listed=True, position=thing.position
    )
