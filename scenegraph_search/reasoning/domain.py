"""Domain knowledge: each source's advice about a type, laid onto the places of one home."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..inference.semiring import Floats, Ints
from ..knowledge import Advice, Knowledge, Meaning, vocabulary
from .likeness import furniture_likeness, has_one_purpose, is_storage, room_likeness
from .places import Holder, Mixture, Places, Side, usual_side

SHARING = 0.75  # n equal pieces together get n^(1 - SHARING) times the chance of one
ANY_ROOM = 0.01  # added to each room's probability
ANY_FURNITURE = 0.1  # the part of each source's say that goes by capacity alone
ANY_STORAGE = 0.5  # the same in a tidy home, where what has no better place goes to any storage
LEFT_OUT, ADVISED_OUT = 0.1, 0.4  # factors in a tidy home on what is not storage: on its capacity, and on advice
IN_APPLIANCE = 0.1  # the shelf of a fridge holds milk, and few of the things that other shelves hold
ONE_PURPOSE = 0.1  # how much of its capacity a fridge or a shoe rack lends to things in general
FOLLOWS = 0.3  # the fit from which a place counts as the very type that a row names
ANYWHERE = 0.02  # the say of capacity alone, in any room, so that no place is impossible
UNLISTED = 0.1  # the paper's co-occurrence of a pair that a user's table does not list


class _Row(NamedTuple):
    source: int
    room: str  # empty for any
    side: Side | None  # None for any furniture, by its capacity
    weight: float
    sharing: float


class _RoomFit(NamedTuple):
    chance: Floats  # of this room, by each row's source
    applies: Floats  # whether each row speaks of this room
    listed: float  # the pooled probability of such a room


class Profile:
    """All advice about one object, as rows that each spread their weight over the places that fit them."""

    def __init__(self, advice: Sequence[Advice], room_count: int, tidy: bool) -> None:
        self.advised, self.literal = bool(advice), any(a.literal for a in advice)
        self.advice = [*advice, Advice("capacity", ANYWHERE if advice else 1, {}, {})]
        self.room_count, self.tidy = room_count, tidy
        self.rows: list[_Row] = []
        for k, a in enumerate(self.advice):
            sharing = 0 if a.per_piece else 1 if a.literal else SHARING
            for (room, side, name), p in a.places.items():
                self.rows.append(_Row(k, room, usual_side(name, side), a.weight * p, sharing))
            rest = max(0, 1 - sum(a.places.values())) + (0 if a.literal else ANY_STORAGE if tidy else ANY_FURNITURE)
            self.rows.append(_Row(k, "", None, a.weight * rest, 1))
        self.weight, self.sharing = np.array([row[3:] for row in self.rows]).T
        self.general = np.array([row.side is None for row in self.rows])
        self.one_purpose = np.array([bool(row.side and has_one_purpose(row.side)) for row in self.rows])
        # A row that names a room is either joint with it, or given it.
        self.joint = np.array([bool(row.room) and not self.advice[row.source].given_room for row in self.rows])
        self._named = {row.side for row in self.rows}
        self._rooms: dict[Mixture, _RoomFit] = {}
        self._holders: dict[Holder, Floats] = {}
        self._sides: dict[Side, Floats] = {}

    def chances(self, places: Places) -> Floats:
        """(nodes, 2) weights of being directly in and on each node."""
        holders, holder = self._distinct(places)
        fit, room = np.array([self._holder(h) for h in holders]), np.array([self._room(h.room).chance for h in holders])
        room /= room.max(axis=0)  # whatever is in this home is in one of its rooms, however unusual they all are for it
        # Ice cream follows the freezer to any room; a mug does not follow every table.
        follows = self.one_purpose & (fit >= FOLLOWS)
        fit *= room / np.where(follows, np.where(follows, room, 1e-300).max(axis=0), 1)
        pieces = np.bincount(holder, places.count) @ fit
        share = fit @ (self.weight / np.maximum(pieces, np.where(self.general, 1e-300, 1)) ** self.sharing)
        weights = np.bincount(places.slot, share[holder] * places.count, places.holds.size)
        return np.asarray(weights, dtype=float).reshape(-1, 2)

    def cooccurrences(self, places: Places, floors: bool = False) -> Floats:
        """(nodes, 2): the paper's P(in) and P(on) by each node's own type; with `floors`, a room's is its floor's."""
        holders, holder = self._distinct(places)
        fit = np.array([self._holder(h._replace(host=None) if h.host else h) for h in holders])
        chances = np.zeros(places.holds.size)
        chances[places.slot] = (fit @ (self.weight * ~self.general))[holder]
        if not floors:
            chances[[2 * i for i in places.rooms]] = [self._room(room).listed for room in places.rooms.values()]
        return (np.where(chances > 0, chances, UNLISTED) if self.literal else chances + ANY_ROOM).reshape(-1, 2)

    def _distinct(self, places: Places) -> tuple[list[Holder], Ints]:
        """The home's holders and each entry's, where all types that neither vocabulary nor advice knows are one."""
        known, numbers = vocabulary().kind, dict[Holder, int]()
        merged = (
            h if known(h.own[0]) or h.own in self._named else h._replace(own=("", h.own[1])) for h in places.holders
        )
        index = np.array([numbers.setdefault(holder, len(numbers)) for holder in merged])
        return list(numbers), index[places.holder]

    def _holder(self, holder: Holder) -> Floats:
        """How well a place fits each row."""
        if holder not in self._holders:
            fit, out = self._side(holder.own), self.tidy and not is_storage(holder.own)
            if holder.host:
                appliance = "appliance" in vocabulary().lineage(holder.host[0])
                fit = np.maximum(fit * (IN_APPLIANCE if appliance else 1), self._side(holder.host))
            fit = fit * (ADVISED_OUT if out and not self.literal else 1) * self._room(holder.room).applies
            spare = (LEFT_OUT if out else 1) * (ONE_PURPOSE if has_one_purpose(holder.host or holder.own) else 1)
            self._holders[holder] = fit + self.general * holder.capacity * spare
        return self._holders[holder]

    def _side(self, side: Side) -> Floats:
        if side not in self._sides:
            fits = [furniture_likeness(row.side, side, self.literal) if row.side else 0.0 for row in self.rows]
            self._sides[side] = np.array(fits)
        return self._sides[side]

    def _room(self, room: Mixture) -> _RoomFit:
        if room not in self._rooms:
            named = {*(row.room for row in self.rows), *(name for a in self.advice for name in a.rooms)}
            like = {n: min(1, sum(p * room_likeness(n, own, self.literal) for own, p in room)) for n in named}
            listed = np.array([sum(p * like[n] for n, p in a.rooms.items()) for a in self.advice])
            rest = np.array([max(0, 1 - sum(a.rooms.values())) / self.room_count for a in self.advice])
            chance = np.where(self.joint, 1, (listed + rest + ANY_ROOM)[[row.source for row in self.rows]])
            own = {name: p / sum(q for _, q in room) for name, p in room} | {"": 1}
            applies = [like[row.room] if joint else own.get(row.room, 0) for row, joint in zip(self.rows, self.joint)]
            self._rooms[room] = _RoomFit(chance, np.array(applies), float(listed @ [a.weight for a in self.advice]))
        return self._rooms[room]


def profile(knowledge: Knowledge, meaning: Meaning, places: Places, tidy: bool) -> Profile:
    rooms = frozenset(name for room in set(places.rooms.values()) for name, _ in room)
    return _profile(knowledge, meaning, tidy, rooms, len(places.rooms))


@lru_cache(maxsize=256)
def _profile(knowledge: Knowledge, meaning: Meaning, tidy: bool, rooms: frozenset[str], room_count: int) -> Profile:
    return Profile(knowledge.advice(meaning, tidy, rooms), room_count, tidy)
