"""The pose from which to look into a container, or at one spot."""

import math
from itertools import product

import numpy as np

from ...metric.camera import Camera, Pose
from ...metric.grid import Array
from ...metric.space import Space
from ...metric.visibility import in_view
from ...scene import Scene
from ...scene.home import stop_of
from ...scene.obstacles import unblocked
from ...scene.pieces import Piece
from ...scene.schema import Point
from ...scene.shapes import turn
from ..floors import floor_of
from ..goals import Stands
from .pictures import with_height

FLOOR_SHOWN = 0.5  # of a view's wedge, as the rest is too near or behind furniture
SMALL_BOX = (0.1, 0.1, 0.1)  # the size of a container that has none
CORNERS = np.array(list(product((-0.4, 0.4), repeat=3)))  # of a unit box, a little way in
WHOLE = 2.0  # metres of driving that it is worth to have all of a container in the picture


def box_of(home: Scene, place: str, space: Space, spot: Point | None) -> Piece | None:
    """The box of a spot or else of a place: furniture, a drawer in it, or a container on it or on the floor."""
    if spot:
        x, y, z = with_height(space, spot)
        return Piece(place, x, y, 0, 0, 0, z, z)
    node = home.nodes[place]
    stop = home.nodes[stop_of(place)]
    piece = space.pieces.get(stop.name) if node.parent else None
    if piece and node is stop:
        return piece
    width, depth, height = node.size or SMALL_BOX
    if node.position and len(node.position) == 3:
        x, y, z = space.above_floor(node.position)
        return Piece(node.name, x, y, width, depth, node.yaw or 0, z - height / 2, z + height / 2)
    if piece and node.relation == "on" and not piece.shelved:
        x, y = (node.position or (piece.x, piece.y))[:2]
        return Piece(node.name, x, y, width, depth, piece.yaw, piece.top, piece.top + height)
    if not piece and stop.position and node.parent:
        return Piece(node.name, stop.position[0], stop.position[1], width, depth, 0, 0, height)
    return piece


def showing(box: Piece, stands: Stands, space: Space, camera: Camera) -> Stands:
    """The stands from which the middle of a box is in sight. The less they show of the rest, the more they cost."""
    centre = np.array([box.x, box.y, (box.bottom + box.top) / 2])
    corners = CORNERS * (box.width, box.depth, box.top - box.bottom)
    corners[:, :2] = turn(corners[:, :2], box.yaw)
    poses = np.reshape([facing(box, point, camera) for point in stands.points.tolist()], (-1, 5))
    held = in_view(camera, poses, *np.vstack([centre, centre + corners]).T)
    lenses = np.column_stack([stands.points, np.full(len(poses), camera.height)])
    is_shown = held[:, 0] & unblocked(space.obstacles, lenses, centre)
    return stands._replace(costs=stands.costs + WHOLE * (1 - held.mean(axis=1))).where(is_shown)


def facing(box: Piece, point: Point | Array, camera: Camera) -> Pose:
    x, y = point[:2]
    rise = (box.bottom + box.top) / 2 - camera.height
    tilt = min(max(math.atan2(rise, math.hypot(box.x - x, box.y - y)), camera.tilt[0]), camera.tilt[1])
    pan = camera.straightest_pan
    return Pose(x, y, math.atan2(box.y - y, box.x - x) - pan, pan, tilt)


def share_shown(home: Scene, place: str, camera: Camera) -> float:
    """About how much of a place one view shows: all of it, unless it is the floor of a room with geometry."""
    node = home.nodes[place]
    floor = floor_of(home, place) if not node.parent and home.children(place) else None
    if not (floor and floor.has_walls):
        return 1.0
    wedge = camera.fov / 2 * camera.range**2
    return float(min(1, FLOOR_SHOWN * wedge / floor.shape.area))
