"""Settles what an apartment file may leave open: sizes, the fronts of furniture, and where the doors are."""

from itertools import pairwise
from math import cos, pi, sin, tau

import numpy as np
import shapely
from shapely import affinity

import scenegraph_search as sgs
from scenegraph_search.knowledge import understand, vocabulary
from scenegraph_search.scene import Node

DOOR_WIDTH = 0.9
WIDEST_WALL = 0.3  # outlines this close share a wall
PORCH = 0.8  # the depth of the floor that should be free before a door or a container
ROBOT_HEIGHT = 1.3  # it drives under what hangs higher
ROBOT_RADIUS = 0.15
UNKNOWN_SIZE = (0.15, 0.15, 0.15)


def settle(home: sgs.Apartment) -> sgs.Apartment:
    """A copy in which every thing has a size, every piece of furniture a yaw, and every door a position."""
    home = home.copy()
    if len({home.nodes[room].floor for room in home.rooms}) > 1:
        raise sgs.Error("The robot cannot climb stairs. Give a home with one floor.")
    for room in home.rooms:
        if not home.nodes[room].outline:
            raise sgs.Error(f"The room {room!r} needs an outline to be built.")
    for path in furniture(home):
        if not home.nodes[path].position:
            raise sgs.Error(f"{path!r} needs a position to be built.")
    for path, node in list(home.nodes.items()):
        if node.parent and not node.size:
            kind = vocabulary().kind(understand(node.type).type)
            home.update(path, size=kind.size if kind else UNKNOWN_SIZE)
    _turn_furniture(home)
    for room in home.rooms:
        open_floor(home, room)  # refuses a room that is too narrow
    for room, other in doors(home):
        if not home.doors[room][other]:
            home.connect(room, other, _free_doorway(home, room, other))
    return home


def without_items(home: sgs.Apartment) -> sgs.Apartment:
    """The robot's map: rooms, doors and furniture."""
    bare = home.copy()
    for piece in furniture(home):
        for item in home.children(piece):
            bare.remove(item)
    return bare


def furniture(home: sgs.Apartment) -> list[str]:
    return [piece for room in home.rooms for piece in home.children(room)]


def doors(home: sgs.Apartment) -> list[tuple[str, str]]:
    return sorted((room, other) for room in home.rooms for other in home.doors.get(room, ()) if room < other)


def bottom(node: Node) -> float:
    """The height of a piece's underside."""
    return max(0.0, node.position[2] - node.size[2] / 2) if len(node.position) == 3 else 0.0


def rectangle(centre, size, yaw: float) -> shapely.Polygon:
    upright = shapely.box(-size[0] / 2, -size[1] / 2, size[0] / 2, size[1] / 2)
    turned = affinity.rotate(upright, yaw, origin=(0, 0), use_radians=True)
    return affinity.translate(turned, centre[0], centre[1])


def obstacles(home: sgs.Apartment) -> shapely.Geometry:
    """The floor that furniture takes up."""
    nodes = [home.nodes[piece] for piece in furniture(home)]
    standing = [node for node in nodes if bottom(node) < ROBOT_HEIGHT]
    return shapely.union_all([rectangle(node.position, node.size, node.yaw or 0) for node in standing])


def walls(home: sgs.Apartment) -> shapely.Geometry:
    """The lines of all outlines, without the doorways."""
    lines = shapely.union_all([shapely.LinearRing(home.nodes[room].outline) for room in home.rooms])
    for room, other in doors(home):
        lines -= doorway(home, room, other)
    return lines


def doorway(home: sgs.Apartment, room: str, other: str) -> shapely.Polygon:
    return rectangle(home.doors[room][other], (DOOR_WIDTH, 2 * WIDEST_WALL), door_yaw(home, room, other))


def door_yaw(home: sgs.Apartment, room: str, other: str) -> float:
    """The direction of the wall that a door is in."""
    door = shapely.Point(home.doors[room][other][:2])
    sides = segments(shapely.LinearRing(home.nodes[room].outline))
    start, end = min(sides, key=lambda side: shapely.LineString(side).distance(door))
    return heading(end - start)


def segments(lines: shapely.Geometry) -> list[tuple[np.ndarray, np.ndarray]]:
    """The two ends of each straight stretch."""
    parts = shapely.get_parts(shapely.simplify(lines, 0.001))
    return [ends for part in parts for ends in pairwise(shapely.get_coordinates(part))]


def heading(offset) -> float:
    return float(np.arctan2(offset[1], offset[0]))


def forward(yaw: float) -> np.ndarray:
    """The direction in which a thing's front faces."""
    return np.array([sin(yaw), -cos(yaw)])


def _turn_furniture(home: sgs.Apartment) -> None:
    """Turn round what faces a wall. Some files have every yaw the other way, so the rest follows the majority."""
    taken = obstacles(home)
    gains = {}
    for piece in furniture(home):
        node = home.nodes[piece]
        floor = shapely.Polygon(home.nodes[node.parent].outline)
        gains[piece] = _gain_of_turning(node, floor - taken if node.closed else floor)
    most_are_turned = sum(np.sign(gain) for gain in gains.values()) > 0
    for piece, gain in gains.items():
        yaw = home.nodes[piece].yaw or 0
        if gain > 0 or (gain == 0 and most_are_turned):
            yaw = (yaw + pi) % tau
        home.update(piece, yaw=yaw)


def _gain_of_turning(node: Node, floor: shapely.Geometry) -> float:
    """How much more of the floor behind a piece is free than before it, to the nearest half."""
    yaw = node.yaw or 0
    centre = np.array(node.position[:2])
    offset = forward(yaw) * (node.size[1] + PORCH) / 2
    before = rectangle(centre + offset, (node.size[0], PORCH), yaw)
    behind = rectangle(centre - offset, (node.size[0], PORCH), yaw)
    return round(2 * ((behind & floor).area - (before & floor).area) / before.area) / 2


def _free_doorway(home: sgs.Apartment, room: str, other: str) -> tuple[float, float]:
    """The point of the shared wall with the most open floor on both sides, and of those the most central."""
    beside = shapely.Polygon(home.nodes[other].outline).buffer(WIDEST_WALL, join_style="mitre")
    shared = shapely.line_merge(shapely.LinearRing(home.nodes[room].outline) & beside)
    floors = [open_floor(home, room), open_floor(home, other)]
    choices = []
    for start, end in segments(shared):
        length = np.linalg.norm(end - start)
        for along in np.arange(DOOR_WIDTH / 2, length - DOOR_WIDTH / 2, 0.1):
            point = start + (end - start) * along / length
            porches = rectangle(point, (DOOR_WIDTH + 0.2, 2 * PORCH), heading(end - start))
            free = min((porches & floor).area for floor in floors)
            choices.append((-round(free, 2), abs(along - length / 2), tuple(point.round(3).tolist())))
    if not choices:
        raise sgs.Error(f"{room!r} and {other!r} have a door, but share no wall that could hold it.")
    return min(choices)[2]


def open_floor(home: sgs.Apartment, room: str) -> shapely.Geometry:
    """The largest part of a room in which the robot can drive about with ease."""
    clearance = 2 * ROBOT_RADIUS
    free = shapely.Polygon(home.nodes[room].outline) - obstacles(home)
    core = free.buffer(-clearance)
    if core.is_empty:
        raise sgs.Error(f"The room {room!r} has no free floor {2 * clearance:g} m wide, which the robot needs.")
    largest = max(shapely.get_parts(core), key=lambda part: part.area)
    return largest.buffer(clearance, join_style="mitre")
