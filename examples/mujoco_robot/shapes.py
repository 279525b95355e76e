"""The shapes of things, from boards. The origin is the middle of a thing's underside, and its front faces -y."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from scenegraph_search.scene import Node

BOARD = 0.02
LEG = 0.05
SEAT_HEIGHT = 0.45
MATTRESS_HEIGHT = 0.55
SHELF_SPACING = 0.4
DRAWER_HEIGHT = 0.15
HIGHEST_DRAWER = 0.85  # so that the camera can look down into it
SWING = 2.0  # radians that a door opens

Span = tuple[float, float]


class Part(NamedTuple):
    """A solid, given by its extent along each axis."""

    x: Span
    y: Span
    z: Span
    form: str = "box"


class Surface(NamedTuple):
    """A level rectangle on which things can rest."""

    x: Span
    y: Span
    height: float
    headroom: float = np.inf


class Lid(NamedTuple):
    """A door on an upright hinge or, without a hinge, a drawer that slides forward with what is in it."""

    parts: Sequence[Part]
    travel: float
    hinge: tuple[float, float] | None = None


class Shape(NamedTuple):
    parts: Sequence[Part]
    on: Sequence[Surface]
    inside: Sequence[Surface] = ()
    lid: Lid | None = None


def shape_of(node: Node, size: Sequence[float], has_contents: bool) -> Shape:
    """The last word of a type that is in the table below decides: a `dining_table` is a table."""
    x = (-size[0] / 2, size[0] / 2)
    y = (-size[1] / 2, size[1] / 2)
    words = node.type.lower().replace("_", " ").split()
    if node.closed:
        build = chest if {"drawer", "drawers", "dresser", "nightstand"} & set(words) else cupboard
    else:
        known = [build for word in words for build, names in BUILDERS.items() if word in names.split()]
        build = known[-1] if known else block
        if has_contents and build not in (shelves, basin):
            build = shelves if size[2] > 2 * SHELF_SPACING else basin
    return build(x, y, size[2])


def block(x: Span, y: Span, height: float) -> Shape:
    return Shape([Part(x, y, (0, height))], [Surface(x, y, height)])


def ball(x: Span, y: Span, height: float) -> Shape:
    return Shape([Part(x, y, (0, height), "ellipsoid")], [Surface(x, y, height)])


def cylinder(x: Span, y: Span, height: float) -> Shape:
    return Shape([Part(x, y, (0, height), "cylinder")], [Surface(x, y, height)])


def table(x: Span, y: Span, height: float) -> Shape:
    underside = height - BOARD
    legs = [Part(across, along, (0, underside)) for across in _ends(x, LEG) for along in _ends(y, LEG)]
    return Shape([*legs, Part(x, y, (underside, height))], [Surface(x, y, height)])


def chair(x: Span, y: Span, height: float) -> Shape:
    return _with_back(table(x, y, min(height, SEAT_HEIGHT)), height, thickness=LEG)


def sofa(x: Span, y: Span, height: float) -> Shape:
    seat = min(height, SEAT_HEIGHT)
    left, right = _ends(x, 0.12)
    arms = [Part(side, y, (0, min(height, seat + 0.15))) for side in (left, right)]
    middle = _with_back(block((left[1], right[0]), y, seat), height, thickness=0.18)
    return middle._replace(parts=[*middle.parts, *arms])


def bed(x: Span, y: Span, height: float) -> Shape:
    return _with_back(block(x, y, min(height, MATTRESS_HEIGHT)), height, thickness=LEG)


def toilet(x: Span, y: Span, height: float) -> Shape:
    bowl, tank = _ends(y, (y[1] - y[0]) / 3)
    seat = block(x, (bowl[0], tank[0]), min(height, SEAT_HEIGHT))
    cistern = block(x, tank, height)
    return Shape([*seat.parts, *cistern.parts], [*seat.on, *cistern.on])


def laptop(x: Span, y: Span, height: float) -> Shape:
    return _with_back(block(x, y, min(height, BOARD)), height, thickness=BOARD)


def basin(x: Span, y: Span, height: float) -> Shape:
    """Open at the top, like a sink or a bin that is mostly full."""
    depth = min(0.15, height / 2)
    parts, floor = _tray(x, y, (height - depth, height))
    return Shape([*parts, Part(x, y, (0, height - depth))], [floor], [floor])


def shelves(x: Span, y: Span, height: float) -> Shape:
    board = min(BOARD, height / 10)
    left, right = _ends(x, board)
    front, back = _ends(y, board)
    levels = np.linspace(board, height, 1 + max(1, round(height / SHELF_SPACING))).tolist()
    parts = [Part(left, y, (0, height)), Part(right, y, (0, height)), Part(x, back, (0, height))]
    parts += [Part(x, y, (level - board, level)) for level in levels]
    within = [
        Surface((left[1], right[0]), (front[1], back[0]), level, above - board - level)
        for level, above in pairwise(levels)
    ]
    return Shape(parts, within, within)


def cupboard(x: Span, y: Span, height: float) -> Shape:
    front, _ = _ends(y, BOARD)
    carcass = shelves(x, (front[1], y[1]), height)
    door = Lid([Part(x, front, (0, height))], SWING, hinge=(x[1], y[0]))
    return Shape(carcass.parts, [Surface(x, y, height)], carcass.inside, door)


def chest(x: Span, y: Span, height: float) -> Shape:
    """One drawer holds all that is in it."""
    top = min(height - BOARD, HIGHEST_DRAWER)
    underside = max(top - DRAWER_HEIGHT, 0)
    parts, floor = _tray(x, y, (underside, top))
    carcass = [Part(x, y, (top, height)), Part(x, y, (0, underside))]
    drawer = Lid(parts, travel=0.9 * (y[1] - y[0]))
    return Shape(carcass, [Surface(x, y, height)], [floor._replace(headroom=top - floor.height)], drawer)


def _ends(span: Span, thickness: float) -> tuple[Span, Span]:
    thickness = min(thickness, (span[1] - span[0]) / 3)
    return (span[0], span[0] + thickness), (span[1] - thickness, span[1])


def _with_back(seat: Shape, height: float, thickness: float) -> Shape:
    surface = seat.on[0]
    _, back = _ends(surface.y, thickness)
    rest = Part(surface.x, back, (surface.height, height))
    return Shape([*seat.parts, rest], [surface._replace(y=(surface.y[0], back[0]))])


def _tray(x: Span, y: Span, z: Span) -> tuple[list[Part], Surface]:
    left, right = _ends(x, BOARD)
    front, back = _ends(y, BOARD)
    base, _ = _ends(z, BOARD)
    parts = [Part(left, y, z), Part(right, y, z), Part(x, front, z), Part(x, back, z), Part(x, y, base)]
    return parts, Surface((left[1], right[0]), (front[1], back[0]), base[1])


BUILDERS = {
    table: "table desk stool bench",
    chair: "chair",
    sofa: "sofa couch armchair",
    bed: "bed",
    toilet: "toilet",
    laptop: "laptop",
    basin: "sink bathtub can bin basket box",
    shelves: "shelf shelves shelving bookshelf bookcase rack",
    ball: "apple orange tomato potato egg lettuce bread ball pillow bear plant",
    cylinder: "mug cup glass bottle vase candle bowl plate pot kettle shaker roll paper lamp statue cd",
}
