"""The named features of each slot for some objects. Each broadcasts to (objects, slots)."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ...knowledge import Knowledge, Meaning
from ...knowledge.vectors import phrase_vector, words_vector
from ...scene.tree import Bools, Floats
from ..places import Holder
from .choices import Choices
from .contents import PlaceContents, of_contents
from .listing import ROOM_CAPACITY
from .opinions import COMMON_SENSE, POOLED, opinion

ANY_FURNITURE = 0.05  # this much is added by capacity alone, beside the 1 that the tables share out
GUESSED = frozenset(["head noun", "modifier", "neighbours", "unknown"])


class Features(NamedTuple):
    """By the factor that `explain` counts them in."""

    knowledge: dict[str, Floats]
    context: dict[str, Floats]

    def stacked(self, names: Sequence[str]) -> Floats:
        """(features, objects, slots). A feature that has a part in both factors is the sum of them."""
        stack = np.zeros((len(names), *self.knowledge["furniture"].shape))
        for layer, name in zip(stack, names):
            layer += self.knowledge.get(name, 0) + self.context.get(name, 0)
        return stack


class _HolderColumns(NamedTuple):
    """Arrays with a row for each holder."""

    capacity: Floats
    is_storage: Bools
    has_one_purpose: Bools
    vectors: Floats  # of the words of its type


@lru_cache(maxsize=32)
def _holder_columns(holders: tuple[Holder, ...]) -> _HolderColumns:
    """The holders of a home change seldom, so these outlast most sightings."""
    return _HolderColumns(
        capacity=np.array([each.capacity for each in holders]),
        is_storage=np.array([each.is_storage for each in holders]),
        has_one_purpose=np.array([each.has_one_purpose for each in holders]),
        vectors=np.array([phrase_vector(each.own[0]) for each in holders], dtype=float),
    )


def features(choices: Choices, meanings: Sequence[Meaning], shipped: Knowledge, contents: PlaceContents) -> Features:
    rooms, furniture = _opinions(choices, meanings, shipped)
    return Features(
        knowledge=_of_tables(meanings, rooms, furniture) | _of_holders(choices, meanings),
        context=of_contents(choices, contents),
    )


def _opinions(choices: Choices, meanings: Sequence[Meaning], shipped: Knowledge) -> tuple[Floats, Floats]:
    """(2, objects, slots) each: how likely a slot's room is, and how likely the slot is within it."""
    holders = choices.places.holders
    opinions = [opinion(shipped, meaning, choices.places.room_types, choices.tidy) for meaning in meanings]
    by_tables = np.stack([each.furniture(holders) for each in opinions], axis=1)
    rooms = np.stack([each.rooms for each in opinions], axis=1)[..., None]

    # Ice cream follows the only freezer to any room; a mug does not follow the only table.
    columns = _holder_columns(holders)
    is_only = columns.has_one_purpose & (np.bincount(choices.places.holder) == 1)
    rooms = np.maximum(rooms, np.minimum(by_tables, 1) * is_only)

    by_capacity = np.array([ANY_FURNITURE if each.sides else 1 for each in opinions])[:, None, None]
    by_tables += by_capacity * columns.capacity / ROOM_CAPACITY
    shape = (2, len(meanings), -1)
    furniture = by_tables.reshape(shape).take(choices.kind, axis=2)
    return rooms.reshape(shape).take(choices.kind, axis=2), furniture + choices.listing.unmapped


def _of_tables(meanings: Sequence[Meaning], rooms: Floats, furniture: Floats) -> dict[str, Floats]:
    log_furniture = np.log(furniture)
    together = np.log(rooms) + log_furniture
    is_guessed = np.array([[meaning.how in GUESSED] for meaning in meanings])
    return {
        # This levels off: which of its usual rooms a thing is in depends more on the home than on the tables.
        "room": np.log(2 * rooms[POOLED] / (1 + rooms[POOLED])),
        "furniture": log_furniture[POOLED],
        "guessed type": log_furniture[POOLED] * is_guessed,
        "counted tables": together[POOLED] - together[COMMON_SENSE],
    }


def _of_holders(choices: Choices, meanings: Sequence[Meaning]) -> dict[str, Floats]:
    columns = _holder_columns(choices.places.holders)
    holder = choices.places.holder
    words = np.array([words_vector(meaning) for meaning in meanings], dtype=float)
    cosines = words @ columns.vectors.T
    unmapped = choices.listing.unmapped
    mapped = 1 - unmapped
    like_pieces = np.log(np.bincount(holder)[holder])
    like_rooms = np.log(np.bincount(choices.kind)[choices.kind])
    return {
        "like places": like_pieces * mapped + like_rooms * unmapped,
        "closed": choices.listing.is_closed.astype(float),
        "storage": columns.is_storage[holder].astype(float),
        "like its holder": (np.maximum(cosines, 0) ** 2).take(holder, axis=1) * mapped,
        "floor": choices.tree.is_room[choices.nodes] * mapped,
        "unmapped": unmapped,
    }
