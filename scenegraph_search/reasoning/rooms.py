"""What type a room is, by its name or else by its furniture."""

from math import log

import numpy as np

from ..knowledge import vocabulary
from ..knowledge.pool import room_key
from ..knowledge.vocabulary import word_cache
from ..scene.tree import Floats

STRAY_PIECES = 0.02  # how many pieces of a type a room holds where that type does not belong
ROOM_EVIDENCE = 0.7  # tempers the guess of a room's type: furniture comes in sets, and open-plan rooms are two types
LEAST_GUESS = 0.02  # a type that is less likely than this share of the best is left out

RoomTypes = tuple[tuple[str, float], ...]  # types of room, with probabilities


@word_cache
def named_room(name: str) -> RoomTypes | None:
    """The type that a room's name says, if it says one."""
    key = room_key(name)
    return ((key, 1.0),) if key in vocabulary().rooms else None


@word_cache
def guessed_room(name: str, furniture: frozenset[str]) -> RoomTypes:
    """By naive Bayes on the types of its furniture. Its own name comes first, for a user's table to speak of."""
    logs = np.log(_commonness())
    for piece in sorted(furniture):
        logs += ROOM_EVIDENCE * _log_pieces(piece)
    chances = np.exp(logs - logs.max())
    chances[chances < LEAST_GUESS] = 0
    guesses = zip(vocabulary().rooms, (chances / chances.sum()).tolist())
    return (room_key(name), 1.0), *((room, chance) for room, chance in guesses if chance)


@word_cache
def _commonness() -> list[float]:
    """How much of all furniture stands in each type of room, as a prior on a room's type."""
    known = vocabulary()
    kinds = [kind for kind in map(known.kind, known.furniture) if kind]
    return [0.01 + sum(kind.rooms.get(room, 0) for kind in kinds) for room in known.rooms]


@word_cache
def _log_pieces(name: str) -> Floats:
    """The log of how many pieces like this each type of room has."""
    known = vocabulary()
    kind = known.kind(name)
    assert kind
    logs = []
    for room in known.rooms.values():
        expected = room.furniture.get(name, 0) + room.furniture.get(kind.parent, 0) / 5
        logs.append(log(STRAY_PIECES + max(min(1, expected), kind.rooms.get(room.name, 0))))
    return np.array(logs)
