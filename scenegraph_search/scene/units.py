"""The units of what users type, and how to tell a value that was given in another."""

from collections.abc import Sequence
from math import inf
from typing import NamedTuple

# A warehouse's rack is long and tall, a hedge long, a rug wide: but nothing in a room is very large every way.
MAX_SIDES = 15, 50, 300  # metres, for a thing's shortest, middle and longest side
MAX_HEIGHT = 50  # metres, of a thing or a room: the tallest high-bay warehouses
MAX_ROOM_WIDTH = 1000  # metres, across the narrower way: the largest factory halls
FAR_OUTSIDE = 20  # metres from a room, which no mapping error explains
PER_METRE = 100, 1000, 39.37  # centimetres, millimetres and inches

Bounds = list[tuple[float, float]]  # the lowest and highest on each axis


class Unit(NamedTuple):
    name: str
    advice: str  # for a value in a unit that is often taken for this one


METRES = Unit("metres", "Divide centimetres by 100, millimetres by 1000 and inches by 39.37.")
RADIANS = Unit("radians", "Divide degrees by 57.3.")
SPEED = Unit("metres a second", "Divide cm/s by 100, mm/s by 1000 and km/h by 3.6.")
SECONDS = Unit("seconds", "Divide milliseconds by 1000, and multiply minutes by 60.")
CHANCE = Unit("a probability", "Divide a percentage by 100.")


def mend(unit: Unit, value: object) -> str:
    """A sentence to append to a message about a value that was refused; empty unless its unit may be the cause."""
    text = str(value).strip()
    try:
        return f" {unit.advice}" if 1 < abs(float(text)) < inf else ""
    except ValueError:
        has_unit = text.lstrip("+-.")[:1].isdigit() and not text[-1].isdigit()
        return f" Write a bare number, without its unit. {unit.advice}" if has_unit else ""


def show(numbers: Sequence[float]) -> str:
    return f"[{', '.join(f'{number:.10g}' for number in numbers)}]"


def thing_size(size: tuple[float, ...]) -> tuple[float, ...]:
    """A validator that refuses a size which nothing in a room has in metres."""
    if any(side > limit for side, limit in zip(sorted(size), MAX_SIDES)):
        raise ValueError(f"{show(size)} is too large for anything in a room. {METRES.advice}")
    return room_size(size)


def room_size(size: tuple[float, ...]) -> tuple[float, ...]:
    if size[2] > MAX_HEIGHT:
        raise ValueError(f"{show(size)} is higher than any room. {METRES.advice}")
    return size


def room_outline(outline: tuple[tuple[float, ...], ...]) -> tuple[tuple[float, ...], ...]:
    width = min(high - low for low, high in bounds(outline))
    if width > MAX_ROOM_WIDTH:
        raise ValueError(f"no room is {width:g} metres wide. {METRES.advice}")
    return outline


def bounds(points: Sequence[Sequence[float]]) -> Bounds:
    return [(min(axis), max(axis)) for axis in zip(*points)]


def position_fault(position: Sequence[float], room: Bounds) -> str | None:
    """What is wrong with a position that lies far from its room as metres, but at the room in another unit."""

    def metres_outside(per_metre: float) -> float:
        return max(max(low - at / per_metre, at / per_metre - high) for at, (low, high) in zip(position, room))

    distance = metres_outside(1)
    if distance > FAR_OUTSIDE and any(metres_outside(per_metre) < 1 for per_metre in PER_METRE):
        return f"{show(position)} lies {distance:.0f} m outside its room. Positions are metres. {METRES.advice}"
    return None
