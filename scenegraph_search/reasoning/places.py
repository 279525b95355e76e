"""A home as knowledge sees it: which nodes have an inside or a top, of what type, and in what kind of room.

A slot is the inside or the top of a node. Arrays over slots are (nodes, 2), or flat with index 2 * node + side.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, lru_cache
from math import log, nan
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..inference.semiring import Floats, Ints
from ..knowledge import understand, vocabulary
from ..knowledge.pool import room_key
from ..scene import IN, ON, Apartment

UNKNOWN_CAPACITY = (1.5, 3.0)  # inside and top of furniture that the vocabulary lacks
PARTS = frozenset(["shelf", "drawer"])  # inside other furniture, these are part of its inside
STRAY_PIECES = 0.02  # how many pieces of a type a room holds where that type does not belong
ROOM_EVIDENCE = 0.7  # tempers the guess of a room's type: furniture comes in sets, and open-plan rooms are two types

Side = tuple[str, int]  # a type, and IN or ON
Mixture = tuple[tuple[str, float], ...]  # types of room, with probabilities


class Holder(NamedTuple):
    """All that decides a slot's share of domain knowledge."""

    room: Mixture
    own: Side
    host: Side | None  # what a shelf or drawer is part of
    capacity: float


@dataclass(frozen=True, eq=False)
class Places:
    types: list[str]  # the distinct types of the nodes
    type: Ints  # each node's, as an index
    holds: NDArray[np.bool_]  # (nodes, 2)
    size: Floats  # (nodes, 3), stated or typical; NaN if unknown
    measured: NDArray[np.bool_]  # the size is stated
    rooms: dict[int, Mixture]
    holders: list[Holder]  # distinct
    # One entry for each slot that holds, and for each piece that an unmapped room is expected to have:
    slot: Ints
    holder: Ints
    count: Floats

    @staticmethod
    def of(home: Apartment) -> "Places":
        return home.cached("places", lambda: _compile(home))


def _compile(home: Apartment) -> Places:
    tree = home.tree
    parents, room_of, ends = tree.parent.tolist(), tree.room.tolist(), tree.end.tolist()
    names = ["floor" if not n.parent else _type(n.type, parents[parents[i]] == 0) for i, n in enumerate(tree.nodes)]
    listed = np.zeros((len(tree), 2), dtype=bool)
    listed[tree.parent[1:], tree.edge[1:]] = True
    rooms = {
        i: _room(tree.nodes[i].type, frozenset(names[i + 1 : ends[i]]))
        for i in np.flatnonzero(tree.depth == 1).tolist()
    }

    types = {name: i for i, name in enumerate(dict.fromkeys(names))}
    type_of = np.array([types[name] for name in names])
    kinds = [vocabulary().kind(name) for name in types]
    amounts = np.array([(k.inside, k.top) if k else UNKNOWN_CAPACITY for k in kinds])[type_of]
    # An unknown thing that stands in a room is furniture; one that lies on furniture is seldom a holder.
    amounts[np.array([k is None for k in kinds])[type_of] & (tree.depth > 2)] /= 20
    amounts[tree.depth == 1] = amounts[tree.depth == 1, ON, None] * [1, 0]  # "in a room" is on its floor
    holds = (amounts > 0) | listed
    holds[:, IN] |= np.array([node.closed for node in tree.nodes])
    holds[0] = False

    holders: dict[Holder, int] = {}
    entries: list[tuple[int, int, float]] = []
    for slot, amount in zip(np.flatnonzero(holds).tolist(), amounts[holds].tolist()):
        i, side = divmod(slot, 2)
        room, parent = rooms[room_of[i]], parents[i]
        part = parent > 0 and parents[parent] > 0 and tree.nodes[i].relation == "in" and is_part(names[i])
        own = usual_side(names[i], side)
        amount = amount or capacity(own) / 2 or UNKNOWN_CAPACITY[side]  # the file says that it holds, so it does
        holder = Holder(room, own, usual_side(names[parent], IN) if part else None, amount)
        entries.append((slot, holders.setdefault(holder, len(holders)), 1))
        if parent == 0 and ends[i] == i + 1:
            entries += [(slot, holders.setdefault(h, len(holders)), n) for h, n in _expected_furniture(room)]

    size = np.array([k.size if k else (nan,) * 3 for k in kinds])[type_of]
    measured = np.array([node.size is not None and min(node.size) > 0 for node in tree.nodes])
    size[measured] = np.array([tree.nodes[i].size for i in np.flatnonzero(measured)]).reshape(-1, 3)
    size[tree.depth <= 1] = nan
    table = np.array(entries).reshape(-1, 3).T
    slots, which = table[:2].astype(np.intp)
    return Places(list(types), type_of, holds, size, measured, rooms, list(holders), slots, which, table[2])


def _type(name: str, furniture: bool) -> str:
    return understand(name, furniture).type


@lru_cache(maxsize=2**14)
def usual_side(name: str, side: int) -> Side:
    """People say "in the shelf" and "on the shelf" for one place: the side that the type has."""
    kind = vocabulary().kind(name)
    if kind and not (kind.inside, kind.top)[side] and (kind.inside or kind.top):
        side = 1 - side
    return name, side


def capacity(side: Side) -> float:
    kind = vocabulary().kind(side[0])
    return (kind.inside, kind.top)[side[1]] if kind else 0


@lru_cache(maxsize=2**14)
def is_part(name: str) -> bool:
    return not PARTS.isdisjoint(vocabulary().lineage(name))


@lru_cache(maxsize=4096)
def _room(name: str, contents: frozenset[str]) -> Mixture:
    """A room's type by its name or, failing that, by naive Bayes on its furniture."""
    key, known = room_key(name), vocabulary()
    if key in known.rooms:
        return ((key, 1.0),)
    logs = np.log([_commonness()[room] for room in known.rooms])
    for kind in map(known.kind, sorted(contents)):
        if kind and kind.furniture:
            logs += ROOM_EVIDENCE * _fit(kind.name)
    chances = np.exp(logs - logs.max())
    chances[chances < 0.02] = 0
    # Its own name stays, so that a user's table can speak of it.
    return (key, 1.0), *((room, float(p / chances.sum())) for room, p in zip(known.rooms, chances) if p)


@cache
def _commonness() -> dict[str, float]:
    """How much of all furniture stands in each type of room, as a prior on a room's type."""
    known = vocabulary()
    kinds = [kind for kind in map(known.kind, known.furniture) if kind]
    return {room: 0.01 + sum(kind.rooms.get(room, 0) for kind in kinds) for room in known.rooms}


@cache
def _fit(name: str) -> Floats:
    """The log of how many pieces like this each type of room has."""
    known = vocabulary()
    kind, kin = known.kind(name), known.lineage(name)[:2]
    assert kind
    pieces = (
        max(
            min(1, sum(room.furniture.get(k, 0) / (1 + 4 * i) for i, k in enumerate(kin))), kind.rooms.get(room.name, 0)
        )
        for room in known.rooms.values()
    )
    return np.array([log(STRAY_PIECES + n) for n in pieces])


@lru_cache(maxsize=4096)
def _expected_furniture(room: Mixture) -> Iterable[tuple[Holder, float]]:
    pieces: dict[Side, float] = {}
    for name, chance in room:
        for furniture, count in vocabulary().rooms[name].furniture.items() if name in vocabulary().rooms else ():
            for side in (furniture, IN), (furniture, ON):
                pieces[side] = pieces.get(side, 0) + chance * count
    return [(Holder(room, side, None, capacity(side)), n) for side, n in pieces.items() if capacity(side)]
