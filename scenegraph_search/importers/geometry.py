"""Placing things by where they are."""

import math
from collections.abc import Iterable

import shapely
from shapely import affinity

from ..scene import schema
from ..scene.schema import Point
from .source import Entity, Source, rectangle

FLOOR = 0.03  # metres; what is no higher than this above the foot of a chair lies under it
RESTING = 0.1  # metres between a thing's bottom and a top that it lies on: boxes are rough


def rounded(values: Iterable[float]) -> Point:
    """To the millimetre, and without -0.0."""
    return tuple(round(value, 3) + 0.0 for value in values)


def usable(point: Point) -> bool:
    return all(abs(value) < 1e7 for value in point)


def clean(entity: Entity, source: Source) -> None:
    """Round an entity's geometry, and drop what an apartment cannot hold."""
    if entity.yaw is not None and math.isfinite(entity.yaw):
        entity.yaw = rounded([math.remainder(entity.yaw, math.tau)])[0]
    entity.position, entity.size = (point and rounded(point) for point in (entity.position, entity.size))
    if entity.outline:
        entity.outline = corners = [rounded(corner) for corner in entity.outline]
        if corners[0] == corners[-1]:
            corners.pop()
    geometry = {
        key: value for key in ("position", "size", "yaw", "outline") if (value := getattr(entity, key)) is not None
    }
    for key, _ in schema.convert(schema.Room, geometry)[1]:
        source.repaired(f"Have no valid {key}; it is dropped.", entity.id)
        setattr(entity, key, None)


class Rooms:
    """Finds the room at, or nearest to, a position."""

    def __init__(self, rooms: Iterable[Entity]) -> None:
        self.shapes = {room: shape for room in rooms if (shape := _extent(room))}
        self._rooms, self._tree = list(self.shapes), shapely.STRtree(list(self.shapes.values()))

    def at(self, position: Point | None) -> Entity | None:
        if not position or not usable(position) or not self._rooms:
            return None
        point = shapely.Point(position[:2])
        # Where outlines overlap, the point belongs to the room that it lies deepest in.
        nearest: Iterable[Entity] = (self._rooms[i] for i in sorted(self._tree.query_nearest(point)))
        return max(nearest, key=lambda room: self.shapes[room].boundary.distance(point) if room.outline else 0)


class Supports:
    """Finds the furniture that a thing lies in or on."""

    def __init__(self, things: Iterable[Entity]) -> None:
        self._pieces = [t for t in things if t.position and t.size and t.kind and t.is_furniture]
        self._pieces = [t for t in self._pieces if t.kind and (t.kind.inside or t.kind.top) and not t.is_a("floor")]
        self._tree = shapely.STRtree([_footprint(piece) for piece in self._pieces])

    def under(self, thing: Entity) -> list[Entity]:
        if not thing.position:
            return []
        above = (self._pieces[i] for i in sorted(self._tree.query(shapely.Point(thing.position[:2]), "intersects")))
        return [piece for piece in above if piece is not thing and _holds(piece, thing)]


def _holds(piece: Entity, thing: Entity) -> bool:
    bottom, top = piece.span
    if thing.is_furniture and not thing.is_a("container", "bag"):  # a microwave, but not the chair under a table
        return piece.is_a("work surface") and abs(thing.span[0] - top) < RESTING
    reach = RESTING if thing.size else 3 * RESTING
    return thing.volume < piece.volume and bottom + FLOOR < thing.span[0] < top + reach


def _extent(room: Entity) -> shapely.Polygon | shapely.Point | None:
    return (
        shapely.Polygon(room.outline) if room.outline else shapely.Point(room.position[:2]) if room.position else None
    )


def _footprint(piece: Entity) -> shapely.Polygon:
    assert piece.position and piece.size
    return affinity.rotate(shapely.Polygon(rectangle(piece.position, piece.size)), piece.yaw or 0, use_radians=True)
