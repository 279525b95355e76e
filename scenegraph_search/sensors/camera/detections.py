"""A frame's numbers, checked, and what a detection at a position means on the map."""

import math
from collections.abc import Collection, Iterable
from typing import Any, NamedTuple

import numpy as np

from ...errors import Error
from ...knowledge import understand
from ...metric.camera import Camera, Pose
from ...metric.grid import OBJECT_HEIGHT, SAME_OBJECT
from ...metric.space import FLOOR, Space
from ...metric.visibility import visible
from ...scene import Home
from ...scene.heights import floor_level
from ...scene.home import room_of
from ...scene.schema import Point

MAX_DETECTIONS = 1000  # in one frame
MAX_COORDINATE = 1e7


class Picture(NamedTuple):
    """A camera at a pose in a room."""

    space: Space
    camera: Camera
    pose: Pose

    def shows(self, position: Point) -> bool:
        """Whether a position of the home is in view. Without a height, it is on the floor."""
        point = (*self.space.above_floor(position), OBJECT_HEIGHT)[:3]
        return bool(visible(self.space, self.camera, self.pose, np.array([point])).any())


class Recognised(NamedTuple):
    """The mapped thing that a detection is of. It has not `moved` if noise can explain the difference."""

    path: str
    moved: bool


def as_pose(pose: Iterable[float]) -> Pose:
    return Pose(*_numbers(pose, (3, 4, 5), "A pose is (x, y, yaw, pan, tilt) in metres and radians"))


def as_point(position: Any) -> Point:
    return _numbers(position, (2, 3), "A detection's position is [x, y] or [x, y, height] in metres")


def holder_at(room: str, space: Space | None, spot: Point) -> str:
    """The path of the piece of furniture on which a thing at this spot rests, or else that of the room."""
    surface = space.holder(space.above_floor(spot)) if space else FLOOR
    return room if surface == FLOOR else f"{room}/{surface}"


def is_on_lid(home: Home, holder: str, spot: Point) -> bool:
    """Whether a spot is above a closed holder, and not within it."""
    node = home.nodes[holder]
    if len(spot) < 3 or not (node.closed and node.parent and node.position and node.size):
        return False
    if len(node.position) == 3:
        return spot[2] >= node.position[2] + node.size[2] / 2
    return spot[2] >= floor_level(home, room_of(holder)) + node.size[2]


def recognise(
    home: Home, holder: str, name: str, spot: Point, picture: Picture | None, taken: Collection[str] = ()
) -> Recognised | None:
    """The nearest thing of a type on a holder, unless that is elsewhere and out of the picture. None if it is new.

    `taken` are the things that other detections of the frame are of.
    """
    kind = understand(name).type
    around = home.subtree(holder) if "/" in holder else home.children(holder)
    alike = [path for path in around if path not in taken and understand(home.nodes[path].type).type == kind]
    misfits = {path: _misfit(home, path, spot, picture) for path in alike}
    best = min(misfits, key=misfits.__getitem__, default=None)
    if best is None or misfits[best] == math.inf:
        return None
    return Recognised(best, moved=misfits[best] > SAME_OBJECT)


def _misfit(home: Home, path: str, spot: Point, picture: Picture | None) -> float:
    """How ill a mapped thing fits a detection: up to SAME_OBJECT if it is there, and infinite if it is another."""
    node = home.nodes[path]
    reach = max(SAME_OBJECT, min(node.size[:2]) / 2 if node.size else 0)
    gap = math.dist(node.position[:2], spot[:2]) if node.position else math.inf
    if gap <= reach:
        return gap * SAME_OBJECT / reach
    if node.relation == "in" and "/" in node.parent and home.nodes[node.parent].closed:
        return math.inf
    if not node.position:
        return 2 * SAME_OBJECT
    there = (*node.position, *spot[2:])[:3]
    return 2 * SAME_OBJECT + gap if picture and picture.shows(there) else math.inf


def _numbers(values: Any, lengths: tuple[int, ...], rule: str) -> tuple[float, ...]:
    try:
        numbers = np.array(values, dtype=float)
    except (TypeError, ValueError):
        numbers = np.zeros(0)
    if numbers.ndim != 1 or len(numbers) not in lengths or not (np.abs(numbers) <= MAX_COORDINATE).all():
        raise Error(f"{rule}; not {values!r:.80}.")
    return tuple(numbers.tolist())
