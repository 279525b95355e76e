"""Where things and doors are, as far as a home says or implies."""

import numpy as np

from .home import Home, is_item
from .schema import Point

WALL = 0.3  # metres: outlines this close share a wall


def position(home: Home, path: str) -> Point | None:
    """The [x, y] of a node: its own, a point inside a room's outline, or that of the furniture that holds it."""
    node = home.nodes[path]
    if node.position:
        return node.position[:2]
    if node.outline:
        import shapely

        room = shapely.Polygon(node.outline)
        centre = room.centroid if room.contains(room.centroid) else room.representative_point()
        return centre.x, centre.y
    if node.parent:
        return position(home, node.parent) if is_item(path) else None
    placed = [point[:2] for child in home.children(path) if (point := home.nodes[child].position)]
    return tuple(np.mean(placed, axis=0).tolist()) if placed else None


def door_position(home: Home, room: str, other: str) -> Point | None:
    """As the file gives it, else the middle of the wall that the rooms share, else between them."""
    if given := home.doors[room][other]:
        return given[:2]
    first, second = (home.nodes[name] for name in sorted((room, other)))
    if first.outline and second.outline and first.floor == second.floor:
        import shapely

        beside = shapely.Polygon(second.outline).buffer(WALL, join_style="mitre")
        shared = shapely.LinearRing(first.outline).intersection(beside)
        if shared.length:
            walls = shapely.get_parts(shapely.line_merge(shared))
            middle = max(walls, key=lambda wall: wall.length).interpolate(0.5, normalized=True)
            return middle.x, middle.y
    here = position(home, room)
    there = position(home, other)
    if here is None or there is None:
        return None
    return (here[0] + there[0]) / 2, (here[1] + there[1]) / 2
