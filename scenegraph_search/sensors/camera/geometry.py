"""A home's rooms as a camera meets them."""

from collections.abc import Sequence
from functools import lru_cache

import shapely

from ...knowledge import understand, vocabulary
from ...metric.camera import Camera, Pose
from ...metric.grid import Patch
from ...metric.space import FLOOR, TALL, Piece, Space
from ...metric.visibility import see
from ...reasoning.places import is_part
from ...scene import Home, Node
from ...scene.heights import floor_level
from ...scene.home import stop_of
from ...scene.occupancy import OccupancyMap, occupancy

SMALL = 0.5  # metres: a smaller thing that is not furniture lies on the floor, and hides nothing
KEPT_ROOMS = 64

_space = lru_cache(KEPT_ROOMS)(Space)


def space_of(home: Home, room: str, cell: float) -> Space | None:
    """None for a room without an outline, or whose furniture is still to be seen. Equal rooms share one space."""
    outline = home.nodes[room].outline
    children = home.children(room)
    if not (outline and children):
        return None
    level = floor_level(home, room)
    pieces = (piece_of(home.nodes[path], level) for path in children)
    return _space(outline, tuple(filter(None, pieces)), cell, chart_of(home, room), level)


def piece_of(node: Node, level: float) -> Piece | None:
    """Furniture that has a position, with its stated or typical size, on a floor at `level`."""
    kind = vocabulary().kind(understand(node.type, furniture=True).type)
    is_furniture = kind is not None and kind.furniture
    size = node.size if node.size and min(node.size[:2]) > 0 else None
    if kind and is_furniture:
        size = size or kind.size
    if not (node.position and size) or (not is_furniture and max(size) < SMALL):
        return None
    width, depth, height = size
    bottom = node.position[2] - level - height / 2 if len(node.position) == 3 else 0
    is_rack = kind is not None and is_part(kind.name)  # shelves and drawers hold things at any height
    is_cupboard = kind is not None and kind.door and kind.inside > kind.top
    shelved = not node.closed and (is_rack or is_cupboard or height > TALL)
    x, y = node.position[:2]
    return Piece(node.name, x, y, width, depth, node.yaw or 0, bottom, bottom + height, shelved)


@lru_cache(KEPT_ROOMS)
def sight_of(space: Space, camera: Camera, pose: Pose) -> Patch:
    """What a pose shows. It is kept, since a view is traced when it is chosen and again when it is reported."""
    sight = see(space, camera, pose)
    sight.values.flags.writeable = False
    return sight


def surface_of(home: Home, space: Space, path: str) -> str | None:
    """The surface that stands for a place and all that is open on it; None if the place has no geometry."""
    node = home.nodes[stop_of(path)]
    if not node.parent:
        return FLOOR
    if node.name in space.pieces:
        return node.name if node.name in space.surfaces else None
    return FLOOR if node.position and space.contains(*node.position[:2]) else None


def chart_of(home: Home, room: str) -> OccupancyMap | None:
    """The home's map, if it shows this room: a map is of the floor on which the robot starts."""
    return occupancy(home) if home.nodes[room].floor == home.nodes[home.start].floor else None


def room_at(home: Home, point: Sequence[float], near: str, within: float = 0.0) -> str | None:
    """The room at a point, or `within` metres of it, on the floor of the room `near`. That one wins where two meet."""
    spot = shapely.Point(point[:2])
    here = home.nodes[near]
    if here.outline and shapely.Polygon(here.outline).covers(spot):
        return near
    gaps = {}
    for room in home.rooms:
        node = home.nodes[room]
        if node.outline and node.floor == here.floor:
            gaps[room] = shapely.Polygon(node.outline).distance(spot)
    return min((room for room in gaps if gaps[room] <= within), key=gaps.__getitem__, default=None)
