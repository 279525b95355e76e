"""What the shipped tables say of an object, for each type of room and each holder of a home."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ...knowledge import Knowledge, Meaning
from ...scene.tree import Floats
from ..likeness import furniture_fits
from ..places import Holder, Side
from ..profile import ANY_ROOM, profile
from ..rooms import RoomTypes

POOLED = 0
COMMON_SENSE = 1


class Opinion(NamedTuple):
    """The first axis has all sources `POOLED`, and `COMMON_SENSE` alone."""

    rooms: Floats  # (2, room types): how likely a room is, beside the likeliest of this home
    sides: tuple[Side, ...]
    chances: Floats  # (2, room types, sides): how likely a type of furniture is, given the room

    def furniture(self, holders: tuple[Holder, ...]) -> Floats:
        """(2, room types, holders)."""
        return self.chances @ furniture_fits(self.sides, holders)


@lru_cache(maxsize=1024)
def opinion(shipped: Knowledge, meaning: Meaning, rooms: tuple[RoomTypes, ...], tidy: bool) -> Opinion:
    sources = profile(shipped, meaning, rooms, tidy).sources
    if not sources:
        return Opinion(np.ones((2, len(rooms))), (), np.zeros((2, len(rooms), 0)))
    pooled = np.array([source.prior.weight for source in sources])
    common_sense = pooled * [source.prior.origin == "common sense" for source in sources]
    weights = np.array([pooled, common_sense / common_sense.sum() if common_sense.any() else pooled])

    listed = np.array([source.rooms for source in sources]) + ANY_ROOM
    owner = np.repeat(np.arange(len(sources)), [len(source.sides) for source in sources])
    rows = np.concatenate([source.chances for source in sources])
    is_joint = np.concatenate([source.is_joint for source in sources])
    rows[is_joint] /= listed[owner[is_joint]]

    numbers: dict[Side, int] = {}
    side_of_row = [numbers.setdefault(side, len(numbers)) for source in sources for side in source.sides]
    chances = (weights[:, None, owner] * rows.T) @ np.eye(len(numbers))[side_of_row]
    of_rooms = weights @ listed
    return Opinion(of_rooms / of_rooms.max(axis=1, keepdims=True), tuple(numbers), chances)
