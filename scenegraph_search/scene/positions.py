"""Where things and doors are, as far as a home says or implies."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from .home import Home, is_item
from .schema import Point
from .tree import Floats

WALL = 0.3  # metres: outlines this close share a wall


def position(home: Home, path: str) -> Point | None:
    """The [x, y] of a node: its own, a point inside a room's outline, or that of the furniture that holds it."""
    node = home.nodes[path]
    if not node.parent:
        return as_point(room_positions(home, [path])[0])
    if node.position:
        return node.position[:2]
    return position(home, node.parent) if is_item(path) else None


def door_position(home: Home, room: str, other: str) -> Point | None:
    return as_point(door_positions(home, [(room, other)])[0])


def as_point(row: Floats) -> Point | None:
    return None if np.isnan(row[0]) else tuple(row.tolist())


def room_positions(home: Home, rooms: Sequence[str]) -> Floats:
    """(rooms, 2): as the file gives it, else a point inside the outline, else amid the furniture, else NaN."""
    points = np.full((len(rooms), 2), np.nan)
    outlined = []
    for row, room in enumerate(rooms):
        node = home.nodes[room]
        if node.position:
            points[row] = node.position[:2]
        elif node.outline:
            outlined.append(row)
        elif placed := [point[:2] for child in home.children(room) if (point := home.nodes[child].position)]:
            points[row] = np.mean(placed, axis=0)
    if outlined:
        import shapely

        floors = _polygons(home, [rooms[row] for row in outlined])
        centres = shapely.centroid(floors)
        outside = ~shapely.contains(floors, centres)
        centres[outside] = shapely.point_on_surface(floors[outside])
        points[outlined] = shapely.get_coordinates(centres)
    return points


def door_positions(home: Home, doors: Sequence[tuple[str, str]]) -> Floats:
    """(doors, 2): as the file gives it, else the middle of the wall that the rooms share, else between them."""
    points = np.full((len(doors), 2), np.nan)
    adjoining = []
    for row, (room, other) in enumerate(doors):
        first = home.nodes[room]
        second = home.nodes[other]
        if given := home.doors[room][other]:
            points[row] = given[:2]
        elif first.outline and second.outline and first.floor == second.floor:
            adjoining.append(row)
    if adjoining:
        points[adjoining] = _shared_walls(home, [sorted(doors[row]) for row in adjoining])
    unknown = np.flatnonzero(np.isnan(points[:, 0])).tolist()
    if unknown:
        rooms, ends = np.unique([doors[row] for row in unknown], return_inverse=True)
        points[unknown] = room_positions(home, rooms.tolist())[ends.reshape(-1, 2)].mean(axis=1)
    return points


def _shared_walls(home: Home, pairs: list[list[str]]) -> Floats:
    """The middle of the longest wall of each first room that lies beside the second; NaN if there is none."""
    import shapely

    rooms, ends = np.unique(pairs, return_inverse=True)
    first, second = ends.reshape(-1, 2).T
    floors = _polygons(home, rooms.tolist())
    beside = shapely.buffer(floors, WALL, join_style="mitre")
    shared = shapely.intersection(shapely.get_exterior_ring(floors)[first], beside[second])
    walls, pair = shapely.get_parts(shapely.line_merge(shared), return_index=True)
    by_length = np.argsort(-shapely.length(walls), kind="stable")
    with_wall, longest = np.unique(pair[by_length], return_index=True)
    middles = np.full((len(pairs), 2), np.nan)
    middles[with_wall] = shapely.get_coordinates(
        shapely.line_interpolate_point(walls[by_length[longest]], 0.5, normalized=True)
    )
    return middles


def _polygons(home: Home, rooms: Sequence[str]) -> Any:
    import shapely

    outlines = [home.nodes[room].outline or () for room in rooms]
    corners = [corner for outline in outlines for corner in outline]
    room_of_corner = np.arange(len(rooms)).repeat([len(outline) for outline in outlines])
    return shapely.polygons(shapely.linearrings(corners, indices=room_of_corner))
