"""What each source of knowledge says of one type, spread over the places of one home."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..knowledge import Advice, Knowledge, Meaning, vocabulary
from ..scene import Scene
from ..scene.tree import Floats
from .likeness import furniture_likeness, has_one_purpose, is_storage, room_likeness
from .places import Holder, Places, Side, usual_side
from .rooms import RoomTypes

SHARING = 0.75  # n equal pieces together get n^(1 - SHARING) times the chance of one
ANY_ROOM = 0.01  # added to each room's probability
ANY_FURNITURE = 0.1  # the part of each source's weight that goes by capacity alone
ANY_STORAGE = 0.5  # the same in a tidy home, where what has no better place goes to any storage
LEFT_OUT, ADVISED_OUT = 0.1, 0.4  # factors in a tidy home on what is not storage: on its capacity, and on advice
IN_APPLIANCE = 0.1  # the shelf of a fridge holds milk, and few of the things that other shelves hold
ONE_PURPOSE = 0.1  # how much of its capacity a fridge or a shoe rack lends to things in general
FOLLOWS = 0.3  # the fit from which a place counts as the very type that a row names
ANYWHERE = 0.02  # the weight of capacity alone, in any room, so that no place is impossible
UNLISTED = 0.1  # the paper's co-occurrence of a pair that a user's table does not list
TINY = 1e-300


class _Row(NamedTuple):
    source: int
    room: str  # empty for any
    side: Side
    weight: float
    sharing: float


class _RoomFit(NamedTuple):
    chance: Floats  # of this room, by each source
    applies: Floats  # whether each row speaks of this room
    listed: float  # the pooled probability of such a room


class Profile:
    """Each row of each source spreads its weight over the places that fit it. What is left goes by capacity."""

    def __init__(self, sources: Sequence[Advice], room_count: int, tidy: bool) -> None:
        self.is_known = bool(sources)
        self.literal = any(source.literal for source in sources)
        self._sources = [*sources, Advice("capacity", ANYWHERE if sources else 1, {}, {})]
        self._room_count = room_count
        self._tidy = tidy
        self._rows: list[_Row] = []
        left_over = []
        for number, source in enumerate(self._sources):
            sharing = 0 if source.per_piece else 1 if source.literal else SHARING
            for (room, side, name), chance in source.places.items():
                self._rows.append(_Row(number, room, usual_side(name, side), source.weight * chance, sharing))
            extra = 0 if source.literal else ANY_STORAGE if tidy else ANY_FURNITURE
            left_over.append(source.weight * (max(0, 1 - sum(source.places.values())) + extra))
        self._left_over = np.array(left_over)
        self._source = np.array([row.source for row in self._rows], dtype=np.intp)
        self._weight = np.array([row.weight for row in self._rows])
        self._sharing = np.array([row.sharing for row in self._rows])
        self._one_purpose = np.array([has_one_purpose(row.side) for row in self._rows], dtype=bool)
        # A row that names a room is either joint with it, or given it.
        joint = [bool(row.room) and not self._sources[row.source].given_room for row in self._rows]
        self._joint = np.array(joint, dtype=bool)
        self._named = {row.side for row in self._rows}
        self._rooms: dict[RoomTypes, _RoomFit] = {}
        self._holders: dict[Holder, tuple[Floats | None, float]] = {}

    @staticmethod
    def of(scene: Scene, knowledge: Knowledge, meaning: Meaning) -> "Profile":
        places = Places.of(scene)
        rooms = frozenset(name for room in places.room_types for name, _ in room)
        return _profile(knowledge, meaning, scene.tidy, rooms, len(places.rooms))

    def chances(self, places: Places) -> Floats:
        """(nodes, 2) weights of being directly in and on each node."""
        entries = places.entries
        fits, capacities = zip(*map(self._holder, places.holders))
        rooms = [self._room(room) for room in places.room_types]
        room_chances = np.array([room.chance for room in rooms])
        room_chances /= room_chances.max(axis=0)  # it is in one of this home's rooms, however unusual they all are

        spare = np.array(capacities)[entries.holder] * entries.pieces
        totals = np.bincount(entries.room, spare, len(rooms)) @ room_chances
        shares = spare * (room_chances @ (self._left_over / np.maximum(totals, TINY)))[entries.room]

        # Only a few holders fit any row, and equal ones in equal rooms are worked out once.
        fitting = np.flatnonzero(np.array([fit is not None for fit in fits])[entries.holder])
        if len(fitting):
            codes, which = np.unique(entries.holder[fitting] * len(rooms) + entries.room[fitting], return_inverse=True)
            holder, room = np.divmod(codes, len(rooms))
            fit = np.array([fits[number] for number in holder.tolist()])
            fit *= np.array([each.applies for each in rooms])[room]
            room_chance = np.where(self._joint, 1, room_chances[:, self._source])[room]
            pieces = entries.pieces[fitting]
            of_one = self._by_rows(fit, room_chance, np.bincount(which, pieces).astype(float))
            shares[fitting] += pieces * of_one[which]
        return np.bincount(entries.slot, shares, places.holds.size).reshape(-1, 2).astype(float)

    def cooccurrences(self, places: Places, floors: bool = False) -> Floats:
        """(nodes, 2): the paper's P(in) and P(on) by each node's own type; with `floors`, a room's is its floor's."""
        entries = places.entries
        fits = [self._holder(holder._replace(host=None))[0] for holder in places.holders]
        fitting = [number for number, fit in enumerate(fits) if fit is not None]
        by_room = np.zeros((len(fits), len(places.room_types)))
        if fitting:
            applies = np.array([self._room(room).applies for room in places.room_types])
            by_room[fitting] = np.array([fits[number] for number in fitting]) @ (applies * self._weight).T
        chances = np.zeros(places.holds.shape)
        chances.flat[entries.slot] = by_room[entries.holder, entries.room]
        if not floors:
            chances[list(places.rooms), 0] = [self._room(room).listed for room in places.rooms.values()]
        return np.where(chances > 0, chances, UNLISTED) if self.literal else chances + ANY_ROOM

    def _by_rows(self, fit: Floats, room_chance: Floats, pieces: Floats) -> Floats:
        """The weight of one piece of each kind, from (kinds, rows) fits and chances of its room."""
        # Ice cream follows the freezer to any room; a mug does not follow every table.
        follows = self._one_purpose & (fit >= FOLLOWS)
        best_room = np.where(follows, room_chance, TINY).max(axis=0)
        fit = fit * room_chance / np.where(follows, best_room, 1)
        return np.asarray(fit @ (self._weight / np.maximum(pieces @ fit, 1) ** self._sharing))

    def _holder(self, holder: Holder) -> tuple[Floats | None, float]:
        """How well a place fits each row, or None if it fits none; and its capacity for things in general."""
        if holder not in self._holders:
            left_out = self._tidy and not is_storage(holder.own)
            fit = self._side(holder.own)
            if holder.host:
                in_appliance = "appliance" in vocabulary().lineage(holder.host[0])
                fit = np.maximum(fit * (IN_APPLIANCE if in_appliance else 1), self._side(holder.host))
            if left_out and not self.literal:
                fit = fit * ADVISED_OUT
            spare = holder.capacity * (LEFT_OUT if left_out else 1)
            if has_one_purpose(holder.host or holder.own):
                spare *= ONE_PURPOSE
            self._holders[holder] = (fit if fit.any() else None, spare)
        return self._holders[holder]

    def _side(self, side: Side) -> Floats:
        if side not in self._named and not vocabulary().kind(side[0]):
            side = ("", side[1])  # all types that neither the vocabulary nor a row knows are alike
        likeness = {named: furniture_likeness(named, side, self.literal) for named in self._named}
        return np.array([likeness[row.side] for row in self._rows], dtype=float)

    def _room(self, room: RoomTypes) -> _RoomFit:
        if room not in self._rooms:
            named = {row.room for row in self._rows} | {name for source in self._sources for name in source.rooms}
            like = {
                name: min(1, sum(chance * room_likeness(name, own, self.literal) for own, chance in room))
                for name in named
            }
            listed = np.array([sum(p * like[name] for name, p in source.rooms.items()) for source in self._sources])
            unlisted = np.array([max(0, 1 - sum(source.rooms.values())) for source in self._sources])
            total = sum(chance for _, chance in room)
            shares = {name: chance / total for name, chance in room} | {"": 1}
            applies = [
                like[row.room] if joint else shares.get(row.room, 0) for row, joint in zip(self._rows, self._joint)
            ]
            self._rooms[room] = _RoomFit(
                chance=listed + unlisted / self._room_count + ANY_ROOM,
                applies=np.array(applies, dtype=float),
                listed=float(listed @ [source.weight for source in self._sources]),
            )
        return self._rooms[room]


@lru_cache(maxsize=256)
def _profile(knowledge: Knowledge, meaning: Meaning, tidy: bool, rooms: frozenset[str], room_count: int) -> Profile:
    return Profile(knowledge.advice(meaning, tidy, rooms), room_count, tidy)
