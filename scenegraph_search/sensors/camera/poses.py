"""The pose from which to see a place."""

from collections.abc import Callable
from functools import lru_cache
from itertools import product

import numpy as np
import shapely

from ...metric.camera import Camera, Pose
from ...metric.grid import Array, turn
from ...metric.space import Piece, Space
from ...metric.views import ViewSet
from ...metric.visibility import in_sight, in_view
from ...scene import Home
from ...scene.home import stop_of
from ...scene.schema import Point
from .geometry import sight_of
from .room import RoomBelief

GOOD_VIEW = 0.8  # a view shows at least this share of what the best view shows of its place
IN_SIGHT = 0.5  # once views can show less than this share of a place's chance, it gets an ordinary look
SLIGHT = 0.02  # the weight of a slot that has no chance, but has not been seen
FLOOR_SHOWN = 0.5  # of a view's wedge, as the rest is too near or behind furniture
SMALL_BOX = (0.1, 0.1, 0.1)  # the size of a container that has none
INSTANT = 1e-6  # seconds: rates divide by the time
CORNERS = np.array(list(product((-0.4, 0.4), repeat=3)))  # of a unit box, a little way in


def best_view(
    room: RoomBelief,
    views: ViewSet,
    chances: Array,
    slots: Array,
    seconds: Callable[[Array], Array],
    even: bool = False,
) -> tuple[Pose, float] | None:
    """Of the views that show some slots well, the one with the most chance in its whole picture for each second.

    `chances` are those of all the room's slots, and `seconds` is the time to go to each of (n, 2) points and look.
    Returns the pose and its chance of a find, or None if no view is left that shows the slots.
    """
    wanted = np.zeros(len(chances))
    wanted[slots] = chances[slots] / (chances[slots].sum() or 1) + SLIGHT / len(slots)
    need = room.posterior(wanted, even)
    hit_rate = need.target.detector.hit_rate
    if not views.coverage([need], masses=[need.total]) > IN_SIGHT * hit_rate * wanted.sum():
        return None
    shown = views.chances([need], masses=[need.total])
    good = np.flatnonzero(shown >= GOOD_VIEW * shown.max())
    belief = room.posterior(chances, even)
    worth = views.chances([belief], masses=[1.0])[good] + SLIGHT * shown[good]
    rates = worth / (seconds(views.poses[good, :2]) + INSTANT)
    pose = Pose(*views.poses[good[rates.argmax()]].tolist())

    window, sides = sight_of(room.space, views.camera, pose)
    is_fresh = sides & ~belief.target.sides[window] > 0
    return pose, hit_rate * float(belief.weights(window)[is_fresh].sum())


def facing(home: Home, place: str, space: Space, views: ViewSet) -> Pose | None:
    """The pose at which to open a container and look into it.

    It holds the container's centre in view, and best combines being near it with showing all of it.
    """
    box = _box_of(home, place, space)
    if box is None:
        return None
    camera = views.camera
    (stands,) = views.stands
    centre = np.array([box.x, box.y, (box.bottom + box.top) / 2])
    corners = CORNERS * (box.width, box.depth, box.top - box.bottom)
    corners[:, :2] = turn(corners[:, :2], box.yaw)
    dx, dy = (centre[:2] - stands).T
    distances = np.hypot(dx, dy)
    pans = np.full(len(stands), camera.straightest_pan)
    tilts = np.clip(np.arctan2(centre[2] - camera.height, distances), *camera.tilt)
    poses = np.column_stack([stands, np.arctan2(dy, dx) - pans, pans, tilts])
    held = in_view(camera, poses, *np.vstack([centre, centre + corners]).T)
    for k in np.argsort(distances - held.mean(axis=1), kind="stable"):
        if held[k, 0] and in_sight(space, camera, poses[k], centre[None])[0]:
            return Pose(*poses[k].tolist())
    return None


def share_shown(home: Home, place: str, camera: Camera) -> float:
    """About how much of a place one view shows: all of it, unless it is the floor of a room with geometry."""
    outline = home.nodes[place].outline
    if not (outline and home.children(place)):
        return 1.0
    wedge = camera.fov / 2 * camera.range**2
    return float(min(1, FLOOR_SHOWN * wedge / _area(outline)))


@lru_cache(maxsize=4096)
def _area(outline: tuple[Point, ...]) -> float:
    return shapely.Polygon(outline).area


def _box_of(home: Home, place: str, space: Space) -> Piece | None:
    """The box of a piece of furniture, of a drawer in it, or of a container on it or on the floor."""
    node = home.nodes[place]
    stop = home.nodes[stop_of(place)]
    piece = space.pieces.get(stop.name)
    if piece and node is stop:
        return piece
    width, depth, height = node.size or SMALL_BOX
    if node.position and len(node.position) == 3:
        x, y, z = space.above_floor(node.position)
        return Piece(node.name, x, y, width, depth, node.yaw or 0, z - height / 2, z + height / 2)
    if piece and node.relation == "on" and not piece.shelved:
        return piece._replace(bottom=piece.top, top=piece.top + height)
    if not piece and stop.position:
        return Piece(node.name, stop.position[0], stop.position[1], width, depth, 0, 0, height)
    return piece
