"""A scene as knowledge sees it: which nodes have an inside or a top, of what type, and in what kind of room."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..knowledge import Vocabulary, understand, vocabulary
from ..knowledge.vocabulary import word_cache
from ..scene import IN, ON, Scene, Tree
from ..scene.tree import ITEM, PIECE, ROOM, Floats, Ints, Mask, Typed
from .rooms import RoomTypes, guessed_room, named_room

UNKNOWN_CAPACITY = (1.5, 3.0)  # inside and top of furniture that the vocabulary lacks
UNKNOWN_ITEM = 0.05  # of that: an unknown thing that lies on furniture is seldom a holder
PARTS = frozenset(["shelf", "drawer"])  # inside other furniture, these are part of its inside

Side = tuple[str, int]  # a type, and IN or ON


class Holder(NamedTuple):
    """All but its room that decides a slot's share of domain knowledge."""

    own: Side
    host: Side | None  # what a shelf or drawer is part of
    capacity: float


class Entries(NamedTuple):
    """One for each slot that holds, and for each piece that a room without furniture is expected to have."""

    slot: Ints
    holder: Ints  # of `Places.holders`
    room: Ints  # of `Places.room_types`
    pieces: Floats


@dataclass(frozen=True, eq=False)
class Places:
    types: list[str]  # the distinct types of the nodes, as the vocabulary names them
    type: Ints  # each node's, as an index
    holds: Mask  # (nodes, 2)
    measured: Mask  # the node's size is stated
    rooms: dict[int, RoomTypes]  # by node
    room_types: list[RoomTypes]  # distinct
    holders: list[Holder]  # distinct
    entries: Entries

    @staticmethod
    def of(scene: Scene) -> "Places":
        return scene.derived(_places, vocabulary())


def type_of(typed: Typed, _: Vocabulary | None = None) -> str:
    """A node's type in the vocabulary. "In a room" is on its floor."""
    return "floor" if typed.level <= ROOM else understand(typed.type, furniture=typed.level == PIECE).type


@word_cache
def usual_side(name: str, side: int) -> Side:
    """People say "in the shelf" and "on the shelf" for one place: the side that the type has."""
    if not capacity((name, side)) and capacity((name, 1 - side)):
        return name, 1 - side
    return name, side


def capacity(side: Side) -> float:
    kind = vocabulary().kind(side[0])
    return (kind.inside, kind.top)[side[1]] if kind else 0


@word_cache
def is_part(name: str) -> bool:
    return not PARTS.isdisjoint(vocabulary().lineage(name))


def _places(scene: Scene, known: Vocabulary) -> Places:
    tree = scene.tree
    types, type_numbers = np.unique(tree.types.each(type_of, known), return_inverse=True)
    names: list[str] = types.tolist()
    node_types = type_numbers[tree.types.codes]

    holds = tree.types.per_node(_capacities, known) > 0
    holds.flat[tree.holder] = True  # the file says that it holds, so it does
    holds[:, IN] |= tree.closed
    holds[0] = False

    rooms = _rooms(tree, names, node_types)
    room_numbers = {room: number for number, room in enumerate(dict.fromkeys(rooms.values()))}
    room_of_node = np.zeros(len(tree), dtype=np.intp)
    room_of_node[list(rooms)] = [room_numbers[room] for room in rooms.values()]

    slots = np.flatnonzero(holds)
    holders, holder = _holders(tree, slots, known)
    parts = [Entries(slots, holder, room_of_node[tree.room[slots // 2]], np.ones(len(slots)))]
    for node, room in rooms.items():
        if tree.end[node] == node + 1:
            expected = _expected_furniture(room)
            numbers = np.array([holders.setdefault(piece, len(holders)) for piece in expected], dtype=np.intp)
            same = np.ones_like(numbers)
            parts.append(Entries(2 * node * same, numbers, room_numbers[room] * same, np.array([*expected.values()])))
    entries = Entries._make(map(np.concatenate, zip(*parts)))
    measured = (tree.size[:, 0] > 0) & (tree.size[:, 1] > 0) & (tree.size[:, 2] > 0)
    return Places(names, node_types, holds, measured, rooms, list(room_numbers), list(holders), entries)


def _rooms(tree: Tree, types: list[str], node_types: Ints) -> dict[int, RoomTypes]:
    rooms = {}
    for node in np.flatnonzero(tree.is_room).tolist():
        name = tree.nodes[node].type
        room = named_room(name)
        if room is None:
            held = (types[number] for number in set(node_types[node + 1 : tree.end[node]].tolist()))
            room = guessed_room(name, frozenset(filter(vocabulary().is_furniture, held)))
        rooms[node] = room
    return rooms


def _holders(tree: Tree, slots: Ints, known: Vocabulary) -> tuple[dict[Holder, int], Ints]:
    """The distinct holders with their numbers, and the number of each slot's."""
    nodes = slots // 2
    own = tree.types.codes[nodes]
    is_hosted = tree.is_item[nodes] & (tree.edge[nodes] == IN) & tree.types.each(_is_part, known)[own]
    host = np.where(is_hosted, tree.types.codes[tree.parent[nodes]], -1)
    typed = tree.types.values
    codes, which = np.unique(((host + 1) * len(typed) + own) * 2 + slots % 2, return_inverse=True)
    holders: dict[Holder, int] = {}
    numbers = []
    for code in codes.tolist():
        host_code, own_code = divmod(code // 2, len(typed))
        holder = _holder(typed[own_code], code % 2, typed[host_code - 1] if host_code else None)
        numbers.append(holders.setdefault(holder, len(holders)))
    return holders, np.array(numbers, dtype=np.intp)[which]


@word_cache
def _holder(typed: Typed, side: int, host: Typed | None) -> Holder:
    own = usual_side(type_of(typed), side)
    amount = _capacities(typed, vocabulary())[side] or capacity(own) / 2 or UNKNOWN_CAPACITY[side]
    return Holder(own, host and usual_side(type_of(host), IN), amount)


def _capacities(typed: Typed, known: Vocabulary) -> tuple[float, float]:
    """How much a type's inside and top hold."""
    kind = known.kind(type_of(typed))
    if kind is None:
        share = UNKNOWN_ITEM if typed.level == ITEM else 1
        return share * UNKNOWN_CAPACITY[IN], share * UNKNOWN_CAPACITY[ON]
    return (kind.top, 0.0) if typed.level <= ROOM else (kind.inside, kind.top)


def _is_part(typed: Typed, _: Vocabulary) -> bool:
    return is_part(type_of(typed))


@word_cache
def _expected_furniture(room: RoomTypes) -> dict[Holder, float]:
    """How many insides and tops of each type such a room has."""
    known = vocabulary().rooms
    pieces: dict[Holder, float] = {}
    for name, chance in room:
        usual = known[name].furniture if name in known else {}
        for furniture, count in usual.items():
            for side in (furniture, IN), (furniture, ON):
                if capacity(side):
                    holder = Holder(side, None, capacity(side))
                    pieces[holder] = pieces.get(holder, 0) + chance * count
    return pieces
