"""The named features of each slot for some objects. Each broadcasts to (objects, slots)."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...knowledge import Knowledge, Meaning, Vocabulary, understand, vocabulary
from ...knowledge.vectors import likeness_vector, phrase_vector, words_vector
from ...scene.tree import Bools, Floats, Ints, Typed
from .arrays import centred, totals
from .choices import Choices
from .listing import ROOM_CAPACITY
from .opinions import COMMON_SENSE, POOLED, opinion

ANY_FURNITURE = 0.05  # this much is added by capacity alone, beside the 1 that the tables share out
ANY_FURNITURE_IF_TIDY = 1.0
USUAL_CAPACITY = 5
SHARPNESS = 3  # a companion counts e times more for each 1/3 of likeness
UNRELATED = 0.05  # the likeness of a thing that neither draws nor repels
CLOSEST = 0.7  # another of its own kind says no more than a close companion does
NO_NEIGHBOUR = 0.05  # added to the probability of what stands around a piece
GUESSED = frozenset(["head noun", "modifier", "neighbours", "unknown"])


class Features(NamedTuple):
    """By the factor that `explain` counts them in."""

    knowledge: dict[str, Floats]
    context: dict[str, Floats]


def features(choices: Choices, meanings: Sequence[Meaning], shipped: Knowledge, hidden: Ints | None = None) -> Features:
    """`hidden` has a type of the tree for each object, which it does not see: an example is not its own context."""
    rooms, furniture = _opinions(choices, meanings, shipped)
    return Features(
        knowledge=_of_tables(meanings, rooms, furniture) | _of_holders(choices, meanings),
        context=_of_contents(choices, meanings, hidden) | _of_geometry(choices, furniture[POOLED]),
    )


def _opinions(choices: Choices, meanings: Sequence[Meaning], shipped: Knowledge) -> tuple[Floats, Floats]:
    """(2, objects, slots) each: how likely a slot's room is, and how likely the slot is within it."""
    holders = choices.places.holders
    tidy = choices.tidy
    opinions = [opinion(shipped, meaning, choices.places.room_types, tidy) for meaning in meanings]
    advised = np.stack([each.furniture(holders) for each in opinions], axis=1)
    rooms = np.stack([each.rooms for each in opinions], axis=1)[..., None]

    # Ice cream follows the only freezer to any room; a mug does not follow the only table.
    is_only = np.array([each.has_one_purpose for each in holders]) & (np.bincount(choices.places.holder) == 1)
    rooms = np.maximum(rooms, np.minimum(advised, 1) * is_only)

    usual = ANY_FURNITURE_IF_TIDY if tidy else ANY_FURNITURE
    by_capacity = np.array([usual if each.sides else 1 for each in opinions])[:, None, None]
    advised += by_capacity * np.array([each.capacity for each in holders]) / ROOM_CAPACITY
    shape = (2, len(meanings), -1)
    furniture = advised.reshape(shape).take(choices.kind, axis=2)
    return rooms.reshape(shape).take(choices.kind, axis=2), furniture + choices.listing.unmapped


def _of_tables(meanings: Sequence[Meaning], rooms: Floats, furniture: Floats) -> dict[str, Floats]:
    log_rooms = np.log(rooms)
    log_furniture = np.log(furniture)
    together = log_rooms + log_furniture
    is_guessed = np.array([[meaning.how in GUESSED] for meaning in meanings])
    return {
        "room": log_rooms[POOLED],
        "furniture": log_furniture[POOLED],
        "guessed type": log_furniture[POOLED] * is_guessed,
        "counted tables": together[POOLED] - together[COMMON_SENSE],
    }


def _of_holders(choices: Choices, meanings: Sequence[Meaning]) -> dict[str, Floats]:
    holders = choices.places.holders
    holder = choices.places.holder
    words = np.array([words_vector(meaning) for meaning in meanings], dtype=float)
    cosines = words @ np.array([phrase_vector(each.own[0]) for each in holders]).T
    unmapped = choices.listing.unmapped
    mapped = 1 - unmapped
    like_pieces = np.log(np.bincount(holder)[holder])
    like_rooms = np.log(np.bincount(choices.kind)[choices.kind])
    return {
        "like places": like_pieces * mapped + like_rooms * unmapped,
        "capacity": np.log([each.capacity / USUAL_CAPACITY for each in holders])[holder] * mapped,
        "closed": choices.listing.is_closed.astype(float),
        "storage": np.array([each.is_storage for each in holders], dtype=float)[holder],
        "like its holder": (np.maximum(cosines, 0) ** 2).take(holder, axis=1) * mapped,
        "unmapped": unmapped,
    }


def _of_contents(choices: Choices, meanings: Sequence[Meaning], hidden: Ints | None) -> dict[str, Floats]:
    listing = choices.listing
    contents = listing.contents
    types = choices.tree.types
    if hidden is None:  # a column keeps these from one scene to the next, for any number of types
        likeness = np.array([types.each(_likeness, meaning, vocabulary()) for meaning in meanings])
        is_seen = np.ones((len(meanings), len(contents.type)), dtype=bool)
    else:
        vectors = types.each(_vector, vocabulary())
        likeness = vectors[hidden] @ vectors.T
        is_seen = contents.type != hidden[:, None]
    draws = np.exp(SHARPNESS * (np.minimum(likeness, CLOSEST) - UNRELATED)).take(contents.type, axis=1) * is_seen

    count = totals((is_seen & contents.is_thing).astype(float), contents.choice, len(choices))
    drawn = totals(draws * contents.is_thing, contents.choice, len(choices))
    in_rooms = totals(draws, choices.room[contents.choice], len(choices.log_areas))
    # Where little is listed, an empty place has more likely not been looked into.
    return {
        "company": np.log((1 + drawn) / (1 + count)),
        "busy": _imputed(np.log(1 + count) * listing.coverage, listing.is_hidden),
        "empty": _imputed((count == 0) * listing.coverage, listing.is_hidden),
        "room's contents": choices.among_like_rooms(np.log1p(in_rooms)),
    }


def _imputed(values: Floats, is_hidden: Bools) -> Floats:
    """A slot whose contents are not shown is taken to be like the mean of the others."""
    if not is_hidden.any():
        return values
    return np.where(is_hidden, values[:, ~is_hidden].mean(axis=1, keepdims=True), values)


def _of_geometry(choices: Choices, furniture: Floats) -> dict[str, Floats]:
    beside = np.zeros(len(choices))
    if len(choices.neighbours.piece):
        beside = centred(np.log(NO_NEIGHBOUR + choices.neighbours.around(furniture)), choices.twins)
    return {"size": choices.log_size, "height": choices.rise, "neighbours": beside}


def _vector(typed: Typed, _: Vocabulary) -> Floats:
    return likeness_vector(understand(typed.type)).astype(float)


def _likeness(typed: Typed, meaning: Meaning, _: Vocabulary) -> float:
    return float(likeness_vector(meaning) @ likeness_vector(understand(typed.type)))
