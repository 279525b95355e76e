"""What a person says of where the target is. A hint is right with its confidence, and otherwise says nothing."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ..errors import Error, suggest
from ..inference.semiring import Floats
from ..knowledge import understand, vocabulary
from ..knowledge.pool import room_key
from ..knowledge.words import content_words, room_type
from ..scene import IN, ON, PlaceError
from ..scene.layout import position
from ..scene.schema import fold
from .model import Model
from .target import Target

DIRECTIONS = {"left of": "left", "right of": "right", "in front of": "front", "behind": "behind"}
KINDS = "not in", "not on", *DIRECTIONS, "in", "on", "near", "with"
SYNONYMS = {"inside": "in", "on top of": "on", "next to": "near", "beside": "near", "by": "near", "at": "near"}
SURE = 0.999  # the most that a hint is believed, so that a wrong one never defeats a search
NEAR = 1.0  # metres between two pieces of furniture at which one is e^-1 as near as the other itself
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

    def log_factor(self, model: Model, prior: Floats) -> Floats:
        """The posterior is the prior where the hint holds, with its confidence, and else the prior as it is."""
        holds = self.holds(model)
        mass, confidence = float((holds * prior).sum()), min(self.confidence, SURE)
        if not mass:
            model.notes.append(f"The hint {str(self)!r} fits no place on the map, and is not used.")
            return np.zeros(prior.shape)
        return np.log(1 - confidence + confidence * holds / mass)

    def holds(self, model: Model) -> Floats:
        """(nodes, 2): how well the hint describes each slot, from 0 to 1."""
        tree, nodes = model.tree, self.nodes(model)
        holds = np.zeros((len(tree), 2))
        if self.kind.removeprefix("not ") in ("in", "on"):
            side = IN if self.kind.endswith("in") else ON
            for i in nodes:
                # Of a room, or of a type with one side, either word means all of it.
                sides = np.where(np.arange(2) == side, 1, OTHER_SIDE * (self.kind in ("in", "on")))
                sides = sides if tree.depth[i] > 1 and model.places.holds[i, side] else np.ones(2)
                holds[i] = np.maximum(holds[i], sides)
                for child in i + 1 + np.flatnonzero(tree.parent[i + 1 : tree.end[i]] == i):
                    below = slice(child, tree.end[child])
                    holds[below] = np.maximum(holds[below], sides[tree.edge[child]])
            return 1 - holds if self.kind.startswith("not") else holds
        if not nodes:  # the landmark is not located either, so the target is wherever that probably is
            other = np.exp(Model.of(model.home, self.subject, model.knowledge, model.weights).infer()[0])
            pieces = np.bincount(tree.piece, other.sum(axis=1), len(tree))[tree.piece, None]
            likely = other if self.kind == "with" else pieces + holds
            return np.asarray(likely / (likely.max() or 1))
        for i in nodes:
            holds = np.maximum(holds, self._around(model, i))
        return holds

    def _around(self, model: Model, landmark: int) -> Floats:
        tree = model.tree
        holds, room, piece = np.zeros((len(tree), 2)), tree.room[landmark], tree.piece[landmark]
        if tree.depth[landmark] > 2 and self.kind != "near":  # an item: the two share a surface
            holds[piece : tree.end[piece]] = OTHER_SIDE
            holds[tree.parent[landmark], tree.edge[landmark]] = 1
            return holds
        holds[room : tree.end[room]] = 1 if landmark == room else SAME_ROOM
        for other in np.flatnonzero(tree.parent == room).tolist() if landmark != room else ():
            if other == piece:
                holds[other : tree.end[other]] = OTHER_SIDE if self.kind in DIRECTIONS else 1
            elif tree.nodes[other].position and tree.nodes[piece].position:
                holds[other : tree.end[other]] = self._beside(model, piece, other)
        return holds

    def _beside(self, model: Model, landmark: int, other: int) -> float:
        """Directions are those of someone who faces the landmark from the middle of its room."""
        from ..metric.calculus import describe

        tree = model.tree
        here, there, viewer = (position(model.home, tree.paths[i]) for i in (landmark, other, tree.room[landmark]))
        assert here and there and viewer
        reach = sum(np.mean(size[:2]) / 2 for i in (landmark, other) if (size := tree.nodes[i].size))
        nearness = float(np.exp(-max(0, np.hypot(there[0] - here[0], there[1] - here[1]) - reach) / NEAR))
        if self.kind not in DIRECTIONS:
            return nearness * (OTHER_SIDE if self.kind == "with" else 0.5)
        viewer = viewer if viewer != here else (here[0], here[1] - 1)
        return nearness * (DIRECTIONS[self.kind] in describe(there, here, viewer))

    def nodes(self, model: Model) -> list[int]:
        """The places that the subject names, or all of the type that it names."""
        tree, known = model.tree, vocabulary()
        room, _, word = self.subject.rpartition("/")
        fault = None
        try:
            exact = [tree.index[model.home.resolve(self.subject)]]
            if room or word[-1].isdigit() or (tree.depth[exact[0]] == 1 and not room_type(word)):
                return exact
        except PlaceError as error:
            exact, fault = [], error
        kind, thing = understand(word, furniture=True), Target(word)
        is_room = not room and known.find_room(content_words(word))
        if is_room and fold(is_room) != fold(word) and exact:  # "main bedroom" is not every bedroom
            return exact
        rooms = [i for i, mixture in model.places.rooms.items() if is_room in dict(mixture)]
        types = [
            k for k, name in enumerate(model.places.types) if kind.how == "exact" and kind.type in known.lineage(name)
        ]
        things = [i for i, node in enumerate(tree.nodes) if thing.matches(node)]
        things += np.flatnonzero(np.isin(model.places.type, types) & (tree.depth > 1)).tolist()
        if room:
            things = [i for i in things if room_key(room.split("/")[0]) in dict(model.places.rooms[tree.room[i]])]
        nodes = sorted({*exact, *rooms, *things})
        if fault and not nodes and not is_room and kind.how == "unknown":
            raise PlaceError(f"In the hint {str(self)!r}: {fault}")
        return nodes


def parse_hints(hints: Iterable[Hint | str]) -> list[Hint]:
    return [Hint.of(hint) for hint in ([hints] if isinstance(hints, str | Hint) else hints)]
