"""A room's floor as a robot meets it: its outline, its furniture as boxes, and where there is room to stand."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import shapely

from ..knowledge import kind_of, vocabulary
from ..metric.grid import Array, group_in_squares
from ..metric.space import TALL, Piece
from ..reasoning.places import is_part
from ..scene import Node, Scene
from ..scene.heights import floor_level
from ..scene.home import room_of
from ..scene.occupancy import OccupancyMap, occupancy
from ..scene.positions import door_position, position
from ..scene.schema import Point

SMALL = 0.5  # metres: a smaller thing that is not furniture lies on the floor, and hides nothing
SEAT = 0.47  # metres above the floor
MATTRESS = 0.6
WITH_A_BACK = frozenset({"sofa", "armchair", "chair"})
MARGIN = 1.5  # metres of floor around the furniture of a room that has no outline
DOORWAY = 0.6  # metres: free floor this near a door can be entered by it
STEP = 0.1  # metres between the points at which a stand is tried, so that a narrow passage has its stands,
MAX_TRIED = 10_000  # or more in a room that would have too many
KEPT_ROOMS = 256


class Start(NamedTuple):
    """The place at which the robot starts, and the outline of its room."""

    point: Point
    outline: tuple[Point, ...] | None


class Floor(NamedTuple):
    """Heights count from `level`. A `chart` is a map that shows the room, and `start` the robot's first room."""

    outline: tuple[Point, ...]
    is_guessed: bool  # the home gives no outline, so this one only surrounds the furniture
    pieces: tuple[Piece, ...]
    doors: tuple[Point, ...]
    level: float
    chart: OccupancyMap | None
    start: Start | None

    @property
    def shape(self) -> shapely.Polygon:
        return _polygon(self.outline)

    @property
    def has_walls(self) -> bool:
        """Whether it is known where the floor ends."""
        return not self.is_guessed or self.chart is not None

    def piece(self, name: str) -> Piece | None:
        return next((piece for piece in self.pieces if piece.name == name), None)

    def is_free(self, points: Array, radius: float, height: float) -> Array:
        """Whether a round robot of this height can drive to each of (n, 2) points, and stand there."""
        is_free = shapely.contains_xy(_free_floor(self, radius, height), points[:, 0], points[:, 1])
        if self.chart:
            chart = self.chart.for_robot(radius)
            is_free[is_free] = chart.keeps_clear(points[is_free], _clearance(radius))
            is_free[is_free] = chart.island_at(points[is_free]) == _island(self.outline, chart, self.start)
        return np.asarray(is_free)

    def stands(self, radius: float, height: float, spacing: float) -> Array:
        """(n, 2) free points: the one nearest the middle of each square of this many metres that has any."""
        corner = self.shape.bounds[:2]
        lattice = _lattice(self.shape)
        points = lattice[self.is_free(lattice, radius, height)]
        return np.asarray(points[group_in_squares(points - corner, spacing)[0]]) if len(points) else points

    def is_clear(self, starts: Array, ends: Array) -> Array:
        """Whether no wall and no tall furniture lies between each pair of (n, 2) points."""
        lines = shapely.linestrings(np.stack([starts, ends], axis=1))
        is_clear = shapely.covers(_open_space(self), lines)
        if self.chart:
            is_clear &= self.chart.visible(starts, ends, margin=2 * self.chart.resolution + 0.1)
        return np.asarray(is_clear)


def floor_of(home: Scene, room: str) -> Floor | None:
    """None for a room that has no outline, and no furniture with a position."""
    return home.derived(_floor, room)


def floors_to_stand_on(home: Scene, room: str, radius: float, height: float) -> list[Floor]:
    """A room's own floor or, if the robot fits nowhere on that, those of the rooms from which it can look in."""
    own = floor_of(home, room)
    if own is None or _has_space(own, radius, height):
        return [own] if own else []
    beside = (other for other in home.doors.get(room, ()) if home.nodes[other].floor == home.nodes[room].floor)
    return [floor for other in beside if (floor := floor_of(home, other))]


@lru_cache(KEPT_ROOMS)
def _has_space(floor: Floor, radius: float, height: float) -> bool:
    return bool(floor.is_free(_lattice(floor.shape), radius, height).any())


def rooms_at(home: Scene, point: Sequence[float], near: str, within: float = 0.0) -> list[str]:
    """The rooms at a point, or `within` metres of it, on the storey of the room `near`. That one wins a tie."""
    names, shapes = home.floor_plan.derived(_storey, home.nodes[near].floor)
    gaps = shapely.distance(shapes, shapely.Point(point[:2]))
    close = np.flatnonzero(gaps <= within).tolist()
    close.sort(key=lambda number: (gaps[number], names[number] != near))
    return [names[number] for number in close]


def chart_of(home: Scene, room: str) -> OccupancyMap | None:
    """The home's map, if it shows this room: a map is of the floor on which the robot starts."""
    return occupancy(home) if home.nodes[room].floor == home.nodes[home.start].floor else None


def piece_of(node: Node, level: float) -> Piece | None:
    """Furniture that has a position, with its stated or typical size, on a floor at `level`."""
    if not node.position:
        return None
    kind = kind_of(node.type, furniture=True)
    is_furniture = kind is not None and kind.furniture
    size = node.size if node.size and min(node.size[:2]) > 0 else None
    if kind and is_furniture:
        size = size or kind.size
    if not size or (not is_furniture and max(size) < SMALL):
        return None
    width, depth, height = size
    bottom = node.position[2] - level - height / 2 if len(node.position) == 3 else 0
    is_rack = kind is not None and is_part(kind.name)  # shelves and drawers hold things at any height
    is_cupboard = kind is not None and kind.door and kind.inside > kind.top
    x, y = node.position[:2]
    box = Piece(node.name, x, y, width, depth, node.yaw or 0, bottom, bottom + height)
    if kind and kind.name == "bed":  # what is higher is its headboard
        return box._replace(top=bottom + min(height, MATTRESS))
    if kind and height > SEAT and not WITH_A_BACK.isdisjoint(vocabulary().lineage(kind.name)):
        return box._replace(seat=bottom + SEAT)
    return box._replace(shelved=not node.closed and (is_rack or is_cupboard or height > TALL))


def _floor(home: Scene, room: str) -> Floor | None:
    outline = _outline(home, room)
    if outline is None:
        return None
    level = floor_level(home, room)
    pieces = (piece_of(home.nodes[path], level) for path in home.children(room))
    chart = chart_of(home, room)
    return Floor(
        outline=outline,
        is_guessed=not home.nodes[room].outline,
        pieces=tuple(filter(None, pieces)),
        doors=home.floor_plan.derived(_doors, room),
        level=level,
        chart=chart,
        start=home.derived(_start) if chart else None,
    )


def _start(home: Scene) -> Start | None:
    point = position(home, home.start)
    return Start(point, home.nodes[room_of(home.start)].outline) if point else None


def _outline(home: Scene, room: str) -> tuple[Point, ...] | None:
    if outline := home.nodes[room].outline:
        return outline
    nodes = [home.nodes[path] for path in home.children(room) if home.nodes[path].position]
    if not nodes:
        return None
    centres = np.array([node.position[:2] for node in nodes if node.position])
    reaches = np.array([MARGIN + (max(node.size[:2]) / 2 if node.size else 0) for node in nodes])[:, None]
    left, bottom = (centres - reaches).min(axis=0).tolist()
    right, top = (centres + reaches).max(axis=0).tolist()
    return (left, bottom), (right, bottom), (right, top), (left, top)


def _doors(home: Scene, room: str) -> tuple[Point, ...]:
    return tuple(filter(None, (door_position(home, room, other) for other in home.doors.get(room, ()))))


def _storey(home: Scene, floor: int) -> tuple[list[str], Array]:
    outlines = {room: _outline(home, room) for room in home.rooms if home.nodes[room].floor == floor}
    shapes = {room: shapely.Polygon(outline) for room, outline in outlines.items() if outline}
    return list(shapes), np.array(list(shapes.values()), dtype=object)


@lru_cache(KEPT_ROOMS)
def _polygon(outline: tuple[Point, ...]) -> shapely.Polygon:
    return shapely.Polygon(outline)


def _clearance(radius: float) -> float:
    return 1.02 * radius + 0.005  # a buffer's arcs are chords, and Nav2 pads a footprint


def _lattice(shape: shapely.Polygon) -> Array:
    left, bottom, right, top = shape.bounds
    step = max(STEP, math.sqrt(shape.area / MAX_TRIED))
    return np.asarray(
        np.mgrid[left + step / 2 : right : step, bottom + step / 2 : top : step].reshape(2, -1).T.round(3)
    )


@lru_cache(KEPT_ROOMS)
def _island(outline: tuple[Point, ...], chart: OccupancyMap, start: Start | None) -> int | None:
    """The part of a map on which the robot is in a room: that of its start or, behind a shut door, the largest."""
    lattice = _lattice(_polygon(outline))
    inner = _polygon(outline).buffer(-_clearance(chart.radius))
    islands = chart.island_at(lattice[shapely.contains_xy(inner, lattice[:, 0], lattice[:, 1])])
    islands = islands[islands >= 0]
    spot = chart.approach(*start) if start else None
    if spot and (own := int(chart.island_at([spot])[0])) in islands:
        return own
    return int(np.bincount(islands).argmax()) if len(islands) else None


@lru_cache(KEPT_ROOMS)
def _free_floor(floor: Floor, radius: float, height: float) -> shapely.Geometry:
    """Where the robot's centre can be: without a map, the parts that join a door, or else the largest."""
    in_the_way = [piece.outline for piece in floor.pieces if piece.is_in_the_way(height)]
    clearance = _clearance(radius)
    furniture = shapely.union_all(shapely.buffer(np.array(in_the_way, dtype=object), clearance, quad_segs=4))
    parts = shapely.get_parts(floor.shape.buffer(-clearance).difference(furniture))
    if len(parts) > 1 and not floor.chart:
        at_a_door = shapely.distance(parts, shapely.MultiPoint(floor.doors)) < DOORWAY + radius
        parts = parts[at_a_door] if at_a_door.any() else parts[[shapely.area(parts).argmax()]]
    free = shapely.MultiPolygon(list(parts))
    shapely.prepare(free)
    return free


@lru_cache(KEPT_ROOMS)
def _open_space(floor: Floor) -> shapely.Geometry:
    screens = [piece.outline for piece in floor.pieces if piece.top > TALL > piece.bottom]
    space = floor.shape.buffer(0.01, join_style="mitre").difference(shapely.union_all(screens))
    shapely.prepare(space)
    return space
