"""What a person says of where the target is. A hint is right with its confidence, and otherwise says nothing."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ...errors import Error, suggest
from ...knowledge import understand, vocabulary
from ...knowledge.pool import room_key
from ...knowledge.words import content_words, room_type
from ...metric.calculus import DIRECTIONS, applicability
from ...scene import IN, ON, PlaceError, Scene
from ...scene.positions import position
from ...scene.schema import fold
from ...scene.tree import Floats
from ..question import Question, UnusableEvidenceError
from ..target import Target

KINDS = "not in", "not on", *DIRECTIONS, "in", "on", "near", "with"
SYNONYMS = {"inside": "in", "on top of": "on", "next to": "near", "beside": "near", "by": "near", "at": "near"}
SURE = 0.999  # the most that a hint is believed, so that a wrong one never defeats a search
OTHER_PIECE = 0.5  # how near a piece that touches the landmark is, where the landmark itself is 1
SAME_ROOM = 0.1  # how near another piece of the room is, where positions are unknown
OTHER_SIDE = 0.03  # "on the dresser" is sometimes said of what is in it


@dataclass(frozen=True)
class Hint:
    """The target is `kind` (in, on, not in, near, with, left of...) `subject`: a place, or a type of place or thing."""

    kind: str
    subject: str
    confidence: float = 0.8
    name = "hints"

    def __post_init__(self) -> None:
        if self.kind not in KINDS or not content_words(self.subject):
            raise Error(f"A hint is one of {', '.join(KINDS)}, and then a place or a thing.{suggest(self.kind, KINDS)}")
        if not 0 <= self.confidence <= 1:
            raise Error(f"A hint's confidence is from 0 to 1, or a percentage; not {self.confidence}.")

    def __str__(self) -> str:
        return f"{self.kind} {self.subject}"

    @staticmethod
    def of(hint: "Hint | str") -> "Hint":
        """From a phrase, which may end in a confidence.

        >>> Hint.of("to the left of the sofa, 60%"), Hint.of("Not in kitchen/fridge: 0.9").confidence
        (Hint(kind='left of', subject='sofa', confidence=0.6), 0.9)
        """
        if isinstance(hint, Hint):
            return hint
        text, confidence = " ".join(hint[:3000].split()), Hint.confidence
        if end := re.search(r"[\s,:@]+(\d+(?:\.\d+)?) ?%$|[,:@] ?(\d*\.?\d+)$| ([01]?\.\d+)$", text):
            text, confidence = text[: end.start()], float(end[1]) / 100 if end[1] else float(end[2] or end[3])
        kinds = "|".join(sorted([*KINDS, *SYNONYMS], key=len, reverse=True))
        if not (said := re.fullmatch(rf"(?:(?:to|on) the )?({kinds}) (?:(?:the|an?|my) )?(.+)", text, re.IGNORECASE)):
            raise Error(f"The hint {hint[:100]!r} should start with one of: {', '.join(KINDS)}.")
        return Hint(SYNONYMS.get(said[1].lower(), said[1].lower()), said[2], confidence)

    def log_factor(self, question: Question, prior: Floats) -> Floats:
        """The posterior is the prior where the hint holds, with its confidence, and else the prior as it is."""
        holds = self.holds(question)
        mass = float((holds * prior).sum())
        if not mass:
            raise UnusableEvidenceError(f"The hint {str(self)!r} fits no place on the map, and is not used.")
        confidence = min(self.confidence, SURE)
        return np.log(1 - confidence + confidence * holds / mass)

    def holds(self, question: Question) -> Floats:
        """How well the hint describes each slot, from 0 to 1."""
        tree = question.tree
        nodes = self.nodes(question)
        if self.kind in ("in", "on"):
            return self._within(question, nodes, other_side=OTHER_SIDE)
        if self.kind in ("not in", "not on"):
            return 1 - self._within(question, nodes, other_side=0)
        holds = np.zeros((len(tree), 2))
        if not nodes:  # the landmark is not located either, so the target is wherever that probably is
            likely = question.prior_of(self.subject)
            if self.kind != "with":
                likely = holds + np.bincount(tree.piece, likely.sum(axis=1), len(tree))[tree.piece, None]
            return np.asarray(likely / (likely.max() or 1))
        for node in nodes:
            room = tree.below(tree.room[node])
            holds[room] = np.maximum(holds[room], self._around(question.scene, node))
        return holds

    def _within(self, question: Question, nodes: list[int], other_side: float) -> Floats:
        tree = question.tree
        side = IN if self.kind.endswith("in") else ON
        holds = np.zeros((len(tree), 2))
        for node in nodes:
            sides = np.ones(2)  # of a room, or of a type with one side, either word means all of it
            if not tree.is_room[node] and question.places.holds[node, side]:
                sides[1 - side] = other_side
            holds[node] = np.maximum(holds[node], sides)
            for child in tree.children(node):
                holds[tree.below(child)] = np.maximum(holds[tree.below(child)], sides[tree.edge[child]])
        return holds

    def _around(self, scene: Scene, landmark: int) -> Floats:
        """For the slots of the landmark's room."""
        tree = scene.tree
        room = int(tree.room[landmark])
        own = int(tree.piece[landmark])
        pieces = tree.piece[tree.below(room)]
        holds = np.zeros((len(pieces), 2))
        if landmark == room:
            return holds + 1
        if tree.is_item[landmark] and self.kind != "near":  # the two share a surface
            holds[pieces == own] = OTHER_SIDE
            holds[tree.parent[landmark] - room, tree.edge[landmark]] = 1
            return holds
        of_piece = np.full(len(pieces), SAME_ROOM)
        for other in tree.children(room).tolist():
            if other == own:
                of_piece[other - room] = OTHER_SIDE if self.kind in DIRECTIONS else 1
            elif tree.nodes[other].position and tree.nodes[own].position:
                of_piece[other - room] = self._beside(scene, own, other)
        return np.asarray(holds + of_piece[pieces - room, None])

    def _beside(self, scene: Scene, landmark: int, other: int) -> float:
        """Directions are those of someone who faces the landmark from the middle of its room."""
        tree = scene.tree
        here, there, viewer = (position(scene, tree.paths[node]) for node in (landmark, other, tree.room[landmark]))
        assert here and there and viewer
        reach = sum((size[0] + size[1]) / 4 for node in (landmark, other) if (size := tree.nodes[node].size))
        if self.kind in DIRECTIONS:
            return float(applicability(self.kind, there, here, viewer, reach))
        nearness = float(applicability("near", there, here, viewer, reach))
        return nearness * (OTHER_SIDE if self.kind == "with" else OTHER_PIECE)

    def nodes(self, question: Question) -> list[int]:
        """The places that the subject names, or all of the type that it names."""
        tree, known = question.tree, vocabulary()
        room, _, word = self.subject.rpartition("/")
        fault = None
        try:
            exact = [tree.index[question.scene.resolve(self.subject)]]
            if room or word[-1].isdigit() or (tree.depth[exact[0]] == 1 and not room_type(word)):
                return exact
        except PlaceError as error:
            exact, fault = [], error
        kind, thing = understand(word, furniture=True), Target(word)
        is_room = not room and known.find_room(content_words(word))
        if is_room and fold(is_room) != fold(word) and exact:  # "main bedroom" is not every bedroom
            return exact
        rooms = [i for i, mixture in question.places.rooms.items() if is_room in dict(mixture)]
        types = [
            k
            for k, name in enumerate(question.places.types)
            if kind.how == "exact" and kind.type in known.lineage(name)
        ]
        things = thing.listed(tree).tolist()
        things += np.flatnonzero(np.isin(question.places.type, types) & (tree.depth > 1)).tolist()
        if room:
            things = [i for i in things if room_key(room.split("/")[0]) in dict(question.places.rooms[tree.room[i]])]
        nodes = sorted({*exact, *rooms, *things})
        if fault and not nodes and not is_room and kind.how == "unknown":
            raise PlaceError(f"In the hint {str(self)!r}: {fault}")
        return nodes


def parse_hints(hints: Iterable[Hint | str]) -> list[Hint]:
    return [Hint.of(hint) for hint in ([hints] if isinstance(hints, str | Hint) else hints)]
