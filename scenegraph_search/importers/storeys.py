"""The height of each room's floor in the source's frame, and the storeys that those heights make."""

import math
from bisect import bisect_right
from collections.abc import Iterable
from statistics import median

from .source import Entity, SourceScene

# Types that stand on the floor. A cabinet, a shelf or a sink may hang on a wall.
STANDING = (
    "bathtub",
    "bed",
    "desk",
    "dishwasher",
    "dresser",
    "fridge",
    "seat",
    "table",
    "toilet",
    "wardrobe",
    "washing machine",
)
MIN_STOREY = 1.5  # metres; floors that differ by less are a few steps apart on one storey
HEADROOM = 2.4  # metres above a floor, below which the next storey does not start
SLACK = 0.3  # metres by which a measured height may lie below its floor
SLAB = 0.15  # metres below a floor that still count to its storey; a ceiling lamp hangs lower
ROOM_CENTRE = 1.0  # metres above the floor, for a room of which only a point is known
FLUSH = 0.05  # metres; a floor this close to 0 is at 0, so that the source's heights stay as they are
UNSIZED_ERROR = 0.4  # metres by which the typical size of its type may misplace the foot of a piece


class Storeys:
    """Heights of floors, grouped into storeys. The storey nearest to height 0 has the number 0."""

    def __init__(self, grounds: Iterable[float]) -> None:
        groups: list[list[float]] = []
        for ground in sorted(grounds) or [0.0]:
            if not groups or ground - groups[-1][0] > MIN_STOREY:
                groups.append([])
            groups[-1].append(ground)
        self._lowest = [group[0] for group in groups]
        self.grounds = [median(group) for group in groups]
        self._zero = min(range(len(groups)), key=lambda i: abs(self.grounds[i]))

    def number(self, height: float) -> int:
        """The storey that a height lies on; 0 for NaN."""
        if math.isnan(height):
            return 0
        return self.number_of_floor(height + SLAB)

    def number_of_floor(self, ground: float) -> int:
        return max(bisect_right(self._lowest, ground) - 1, 0) - self._zero

    def ground(self, height: float) -> float:
        """The height of the floor below a height."""
        return self.grounds[self.number(height) + self._zero]


def find_grounds(source: SourceScene, rooms: list[Entity], things: list[Entity]) -> None:
    """Give every room and thing its `ground`."""
    contents: dict[Entity, list[Entity]] = {room: [] for room in rooms}
    room_of: dict[Entity, Entity] = {}
    for thing in things:
        named = {holder for key, _ in thing.holders if (holder := source.entities.get(key)) in contents}
        if len(named) == 1 and (room := named.pop()):
            room_of[thing] = room
            contents[room].append(thing)
    strays = [thing for thing in things if thing not in room_of]

    for room in rooms:
        if math.isnan(room.ground):
            room.ground = _measured_ground(room, contents[room])
        room.ground = _flush(room.ground)
    known = [room.ground for room in rooms if not math.isnan(room.ground)]
    if not known:
        known = _grounds_of_furniture(strays) if math.isnan(source.ground) else [source.ground]
    unknown = {room: _upper_bound(room, contents[room]) for room in rooms if math.isnan(room.ground)}
    for room in sorted(unknown, key=unknown.__getitem__):
        room.ground = _likely_ground(room, unknown[room], known)
        if room.ground not in known:
            known.append(room.ground)

    storeys = Storeys(known)
    for thing in things:
        thing.ground = room_of[thing].ground if thing in room_of else storeys.ground(thing.height)


def _flush(ground: float) -> float:
    return 0.0 if abs(ground) < FLUSH else ground


def _feet(things: list[Entity]) -> list[float]:
    """The heights at which furniture meets the floor. Measured boxes are preferred to typical sizes."""
    standing = [thing for thing in things if not math.isnan(thing.height) and thing.is_a(*STANDING)]
    if measured := [thing.bottom for thing in standing if _is_seen_whole(thing)]:
        return measured
    estimated = [thing.bottom for thing in standing if not thing.size]
    return [0.0 if abs(foot) < UNSIZED_ERROR else foot for foot in estimated]


def _is_seen_whole(thing: Entity) -> bool:
    """A map often has a table's top without its legs."""
    return bool(thing.size and thing.kind and thing.size[2] > thing.kind.size[2] / 2)


def _measured_ground(room: Entity, contents: list[Entity]) -> float:
    """By the lowest furniture, unless something lies well below that; NaN if nothing tells."""
    feet = _feet(contents)
    lowest_foot = min(feet, default=math.inf)
    if room.free_bottom + SLACK < lowest_foot:
        return min(room.free_bottom, _upper_bound(room, contents))
    if not feet or _upper_bound(room, contents) + SLACK < lowest_foot:
        return math.nan
    return median(foot for foot in feet if foot < lowest_foot + SLACK)


def _grounds_of_furniture(things: list[Entity]) -> list[float]:
    feet = _feet(things)
    return [_flush(ground) for ground in Storeys(feet).grounds] if feet else []


def _upper_bound(room: Entity, contents: list[Entity]) -> float:
    """The floor is no higher than anything in the room."""
    heights = [room.height, *(thing.bottom if thing.size else thing.height for thing in contents)]
    return min((height for height in heights if not math.isnan(height)), default=math.inf)


def _likely_ground(room: Entity, bound: float, known: list[float]) -> float:
    """That of other rooms if the room fits on their storey, else 0 if that fits, else that of a new storey."""
    if math.isinf(bound):
        return min(known, key=abs, default=0.0)
    if fitting := [ground for ground in known if -SLACK <= bound - ground < HEADROOM]:
        return max(fitting)
    if -SLACK <= bound < HEADROOM:
        return 0.0
    return bound if math.isnan(room.height) else min(bound, room.height - ROOM_CENTRE)
