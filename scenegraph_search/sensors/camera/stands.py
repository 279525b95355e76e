"""Where a robot can stand to see a room, and the views from there."""

import math
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ...metric.camera import Camera
from ...metric.grid import Array
from ...metric.space import Space
from ...metric.views import ViewSet
from ...metric.visibility import Doorway
from ...scene import Scene
from ...scene.room_geometry import RoomGeometry
from ..floors import floor_of
from .geometry import KEPT_ROOMS

SPACING = 0.5  # metres between stands,
MAX_STANDS = 400  # or more in a room that would have too many
DEPTH_SEEN = 0.7  # metres of the room that a stand beyond a door must have in range


class Outlook(NamedTuple):
    """The useful views of one room, from within it and through its doors."""

    views: ViewSet
    points: Array  # (stands, 2)
    rooms: tuple[str, ...]  # in which each stand lies
    stand_of_view: Array
    doorways: tuple[Doorway, ...]


def outlook_of(
    home: Scene, room: str, space: Space, doorways: Mapping[str, Doorway], camera: Camera, radius: float
) -> Outlook:
    """For a camera on a round base. It is kept for as long as it holds."""
    floors = tuple((name, floor_of(home, name)) for name in (room, *doorways))
    return _outlook(space, floors, tuple(doorways.values()), camera, radius)


@lru_cache(KEPT_ROOMS)
def _outlook(
    space: Space,
    floors: tuple[tuple[str, RoomGeometry], ...],
    doorways: tuple[Doorway, ...],
    camera: Camera,
    radius: float,
) -> Outlook:
    groups = [floor.stands(radius, camera.height, _spacing(floor)) for _, floor in floors]
    for number, doorway in enumerate(doorways, 1):
        to_door = np.hypot(*(groups[number] - (doorway.x, doorway.y)).T)
        groups[number] = groups[number][to_door <= camera.range - DEPTH_SEEN]
    points = np.concatenate(groups)
    views = ViewSet([space], camera, [points], doorways=doorways)
    rooms = tuple(name for (name, _), group in zip(floors, groups) for _ in group)
    return Outlook(views, points, rooms, views.stand_of_view, doorways)


def _spacing(floor: RoomGeometry) -> float:
    return max(SPACING, math.sqrt(floor.shape.area / MAX_STANDS))
