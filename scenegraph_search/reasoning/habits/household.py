"""A household's observations, as they bear on one target in one scene."""

import json
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

import numpy as np

from ...knowledge import typos, understand, vocabulary
from ...language import Match
from ...memory import Observation, likeness
from ...memory.keys import key
from ...memory.marks import locate
from ...scene import IN, ON
from ...scene.schema import default_type
from ...scene.tree import Floats, Named
from ..persistence import HALF_LIVES, Persistence
from ..question import Question
from .learning import Habit, Spot, learn

SIBLING_MOVES = 0.25  # how much the moves of a sibling type count
MOST_SPREAD = 0.9  # similar objects never take all from common sense
LEAST_NOVELTY = 0.0005  # the weight of common sense where every piece of furniture holds something known
OUTLIER_ODDS = 0.1  # that common sense does not hold for an object
OUTLIER_SHARE = 0.7  # the share of its probability that is then spread evenly

Logs = Mapping[str, Sequence[Observation]]  # each object's observations, oldest first, by its key


class Household:
    """`marks` tell each remembered place again if its path is gone. `now` is the time of the question."""

    def __init__(self, question: Question, logs: Logs, marks: Mapping[str, str], now: float) -> None:
        self._question = question
        self._logs = logs
        self._marks = marks
        self._now = now
        self.own = [name for name, log in logs.items() if _is_target(question, log[-1].object)]  # their keys

    @cached_property
    def persistence(self) -> Persistence:
        """From all objects of the target's type and, less, of its siblings."""
        kind = self._question.meaning.type
        lineage = vocabulary().lineage(kind)
        own = np.zeros(len(HALF_LIVES))
        for habit in self._own_habits:
            own += habit.pace
        of_kin = np.zeros(len(HALF_LIVES))
        for habit, _ in self._similar:
            other = vocabulary().lineage(understand(habit.name).type)
            if other[0] == lineage[0]:
                of_kin += habit.pace
            elif lineage[1:] and lineage[1] in other[:2]:
                of_kin += SIBLING_MOVES * habit.pace
        # Objects of one type differ, so the others only set the odds that its own moves then correct.
        by_kin = np.exp(of_kin - of_kin.max()) + 1 / len(HALF_LIVES) ** 2
        return Persistence.of(kind).given(np.exp(own - own.max()) * by_kin)

    def places_used(self) -> Floats:
        """The share of each slot by the target's own habit. What they leave of 1 goes by all else that is known."""
        habits = [habit for habit in self._own_habits if habit.shares]
        return self._on_slots((spot, share / len(habits)) for habit in habits for spot, share in habit.shares)

    def by_similar_objects(self, prior: Floats) -> Floats:
        """The shares of the places where objects like the target are kept."""
        question = self._question
        votes = self._on_slots((spot, alike * share) for habit, alike in self._similar for spot, share in habit.shares)
        if len(question.listed) or not votes.any():
            return np.zeros(prior.shape)
        # The more furniture there is of which nothing is remembered, the less a faint likeness counts.
        tree = question.tree
        pieces = np.flatnonzero(tree.is_piece)
        unknown = np.setdiff1d(pieces, tree.piece[votes.any(axis=1)])
        novelty = max(len(unknown) / (len(pieces) or 1), LEAST_NOVELTY)
        votes *= prior > 0
        return MOST_SPREAD * votes / float(votes.sum() + novelty)

    def by_habit(self, prior: Floats) -> Floats:
        """The shares of the places where the target is put down."""
        shares = self.places_used()
        seen = (shares > 0) & (prior > 0)
        if not seen.any() or len(self._question.listed):
            return shares
        # A thing that has turned up where common sense did not expect it may well do so again.
        even = (prior > 0) / float(np.count_nonzero(prior))
        log_odds = np.log(OUTLIER_ODDS) + np.log(even[seen] / prior[seen]).sum()
        outlier_chance = np.exp(-np.logaddexp(0, -log_odds))
        return np.asarray(shares + (1 - shares.sum()) * OUTLIER_SHARE * outlier_chance * even)

    def node_of(self, path: str) -> int:
        """Today's node of a remembered place; 0 if it is gone."""
        scene = self._question.scene
        found = locate(scene, path, json.loads(self._marks.get(path, "[]")))
        return scene.tree.index[found] if found else 0

    def side_of(self, node: int, relation: str) -> int:
        """People say "in the shelf" for a shelf that has only a top."""
        holds = self._question.places.holds
        side = ON if relation == "on" else IN
        return 1 - side if holds[node, 1 - side] and not holds[node, side] else side

    @cached_property
    def _own_habits(self) -> list[Habit]:
        return [learn(tuple(self._logs[name])) for name in self.own]

    @cached_property
    def _similar(self) -> list[tuple[Habit, float]]:
        """The habits of the other objects that are most like the target, each with how much it says."""
        others = [tuple(log) for name, log in self._logs.items() if name not in self.own]
        names = [log[-1].object for log in others]
        alike = np.max([likeness.likeness(member.word, names) for member in self._question.target.members], axis=0)
        nearest = np.argsort(-alike, kind="stable")[: likeness.NEAREST].tolist()
        return [(learn(others[number]), float(alike[number])) for number in nearest]

    def _on_slots(self, amounts: Iterable[tuple[Spot, float]]) -> Floats:
        """Amounts for remembered places, as an array over slots. Those of places that are gone are left out."""
        slots = np.zeros((len(self._question.tree), 2))
        for (path, relation), amount in amounts:
            if node := self.node_of(path):
                slots[node, self.side_of(node, relation)] += amount
        return slots


def _is_target(question: Question, name: str) -> bool:
    target = question.target
    name = typos.read(name).read_as or name  # a person typed it
    is_same_word = any(key(name) == key(member.word) for member in target.members)
    return is_same_word or target.match(Named(name, default_type(name))) is Match.YES
