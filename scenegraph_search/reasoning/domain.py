"""Domain knowledge: each source's advice about a type, laid onto the places of one home."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from ..inference.semiring import Floats
from ..knowledge import Advice, Knowledge, Meaning, vocabulary
from ..scene import IN
from .places import Holder, Mixture, Places, Side, capacity, usual_side

# Advice about one type of furniture or room carries over to its relatives, by a factor for each step.
TO_SUBTYPE, TO_SUPERTYPE = 0.7, 0.25
SHARING = 0.5  # n equal pieces together get n^(1 - SHARING) times the chance of one
ANY_ROOM = 0.01  # added to each room's probability
ANY_FURNITURE = 0.1  # added to the share of each source that goes by capacity alone
# In a tidy home, what has no better place goes to any storage, and less lies out than habit alone would say.
ANY_STORAGE, LEFT_OUT, ADVISED_OUT = 0.5, 0.1, 0.4
STORAGE = frozenset(["closed storage", "open storage", "hanging storage", "container"])
UNLIKE_KIN = frozenset(["appliance", "fixture", "plumbing fixture"])  # an oven does not stand in for a fridge
ANYWHERE = 0.02  # the share that ignores all knowledge, so that no place is impossible
UNLISTED = 0.1  # the paper's co-occurrence of a pair that a user's table does not list


class Profile:
    """All advice about one object as rows, with a last row for each source that goes by capacity alone."""

    def __init__(self, advice: Sequence[Advice], room_count: int, tidy: bool) -> None:
        self.advised, self.literal = bool(advice), any(a.literal for a in advice)
        self.advice = [*advice, Advice("capacity", ANYWHERE if advice else 1, {}, {})]
        self.room_count, self.tidy = room_count, tidy
        rows = []
        for k, a in enumerate(self.advice):
            for (room, side, name), p in a.places.items():
                sharing = 0 if a.per_piece else 1 if a.literal else SHARING
                rows.append((k, room, usual_side(name, side), a.weight * p, sharing))
            rest = max(0, 1 - sum(a.places.values())) + (0 if a.literal else ANY_STORAGE if tidy else ANY_FURNITURE)
            rows.append((k, "", None, a.weight * rest, 1))
        source, self.rooms, self.sides, weight, sharing = zip(*rows)
        self.source, self.weight, self.sharing = np.array(source), np.array(weight), np.array(sharing)
        self.given = np.array([self.advice[k].given_room for k in source])
        self.tied = np.array([bool(room) for room in self.rooms]) & ~self.given
        self.general = np.array([side is None for side in self.sides])
        self._rooms: dict[Mixture, tuple[Floats, Floats, float]] = {}
        self._holders: dict[Holder, Floats] = {}
        self._sides: dict[Side, Floats] = {}

    def chances(self, places: Places) -> Floats:
        """(nodes, 2) weights of being directly in and on each node."""
        fit, room = self._match(places)
        count = np.bincount(places.holder, places.count)
        x = fit * room / np.where(self.tied, 1, room.max(axis=0))  # what is in this home is in one of its rooms
        pieces = np.where(self.general, count @ x, np.maximum(count @ x, 1))
        share = x @ (self.weight / pieces**self.sharing)
        return np.bincount(places.slot, share[places.holder] * places.count, places.holds.size).reshape(-1, 2)

    def cooccurrences(self, places: Places) -> Floats:
        """(nodes, 2): the paper's P(in) and P(on), from each node's own type alone."""
        fit, room = self._match(places, parts=False)
        listed = (fit * np.where(self.tied, room, 1)) @ (self.weight * ~self.general)
        chances = np.zeros(places.holds.size)
        chances[places.slot[::-1]] = listed[places.holder[::-1]]  # a room's own entry is its first
        chances[[2 * i for i in places.rooms]] = [self._room(room)[2] for room in places.rooms.values()]
        unlisted = UNLISTED if self.literal else ANY_ROOM
        return np.where(chances > 0, chances if self.literal else chances + unlisted, unlisted).reshape(-1, 2)

    def _match(self, places: Places, parts: bool = True) -> tuple[Floats, Floats]:
        """(holders, rows): how well the furniture fits each row, and how well the room does."""
        holders = places.holders if parts else [h._replace(host=None) if h.host else h for h in places.holders]
        room, applies = (np.array([self._room(h.room)[k] for h in holders]) for k in (0, 1))
        return np.array([self._holder(h) for h in holders]) * applies, room

    def _holder(self, holder: Holder) -> Floats:
        if holder not in self._holders:
            fit = self._side(holder.own)
            if holder.host:  # the shelf of a fridge holds milk, and no books
                appliance = "appliance" in vocabulary().lineage(holder.host[0])
                fit = np.maximum(fit * (0.1 if appliance else 1), self._side(holder.host))
            out = self.tidy and not _is_storage(holder.own)
            fit = fit * (ADVISED_OUT if out and not self.literal else 1)
            self._holders[holder] = fit + self.general * holder.capacity * (LEFT_OUT if out else 1)
        return self._holders[holder]

    def _side(self, side: Side) -> Floats:
        if side not in self._sides:
            fits = [_furniture_likeness(row, side, self.literal) if row else 0 for row in self.sides]
            self._sides[side] = np.array(fits, dtype=float)
        return self._sides[side]

    def _room(self, room: Mixture) -> tuple[Floats, Floats, float]:
        """How likely a room is by each row's source, whether the row speaks of it, and the probability of being in such a room."""
        if room not in self._rooms:
            named = {*self.rooms, *(name for a in self.advice for name in a.rooms)}
            like = {n: min(1, sum(p * _room_likeness(n, own, self.literal) for own, p in room)) for n in named}
            listed = np.array([sum(p * like[n] for n, p in a.rooms.items()) for a in self.advice])
            rest = np.array([max(0, 1 - sum(a.rooms.values())) / self.room_count for a in self.advice])
            fit = np.where(self.tied, [like[n] for n in self.rooms], (listed + rest + ANY_ROOM)[self.source])
            within = np.array([dict(room).get(n, 0) / sum(p for _, p in room) if n else 1 for n in self.rooms])
            self._rooms[room] = fit, np.where(self.given, within, 1), float(listed @ [a.weight for a in self.advice])
        return self._rooms[room]


@lru_cache(maxsize=2**14)
def _is_storage(side: Side) -> bool:
    """Whether things are put away there: inside what has a door, or on what has nothing but shelves or hooks."""
    kind, kin = vocabulary().kind(side[0]), vocabulary().lineage(side[0])
    if not kind or not kind.furniture:
        return not kind
    if side[1] == IN and kind.door:
        return "appliance" not in kin
    return not STORAGE.isdisjoint(kin) and (side[1] == IN or not kind.inside)


def profile(knowledge: Knowledge, meaning: Meaning, places: Places, tidy: bool) -> Profile:
    rooms = frozenset(name for room in set(places.rooms.values()) for name, _ in room)
    return _profile(knowledge, meaning, tidy, rooms, len(places.rooms))


@lru_cache(maxsize=256)
def _profile(knowledge: Knowledge, meaning: Meaning, tidy: bool, rooms: frozenset[str], room_count: int) -> Profile:
    return Profile(knowledge.advice(meaning, tidy, rooms), room_count, tidy)


@lru_cache(maxsize=2**16)
def _furniture_likeness(advised: Side, found: Side, literal: bool) -> float:
    if advised[1] != found[1]:
        return 0
    kin, others = vocabulary().lineage(advised[0]), vocabulary().lineage(found[0])
    if advised[0] in others or literal:
        return _likeness(kin, others, literal)
    if kin[-1] in UNLIKE_KIN:
        kin = kin[:-1]
    # A relative stands in only as far as it holds as much: a bin is a poor toy box.
    size = min(1, capacity(found) / (capacity(advised) or 1))
    return size * _likeness([*kin, *_wider(advised)], [*others, *_wider(found)], literal)


def _wider(side: Side) -> list[str]:
    return ["storage"] * _is_storage(side)


@lru_cache(maxsize=2**14)
def _room_likeness(advised: str, found: str, literal: bool) -> float:
    return _likeness(vocabulary().room_lineage(advised), vocabulary().room_lineage(found), literal)


def _likeness(advised: list[str], found: list[str], literal: bool) -> float:
    for up, common in enumerate(advised[:1] if literal else advised):
        if common in found:
            return TO_SUPERTYPE**up * TO_SUBTYPE ** found.index(common)
    return 0
