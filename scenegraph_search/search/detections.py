"""A frame's pose and detections, checked and turned into sightings."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import count
from math import dist, inf
from typing import Any

import numpy as np

from ..errors import Error
from ..knowledge import understand
from ..metric.camera import Pose
from ..metric.evidence import SAME_OBJECT
from ..metric.space import FLOOR, Space
from ..metric.visibility import OBJECT_HEIGHT
from ..scene import Apartment, Node
from ..scene.schema import Point
from .actions import Sighting
from .geometry import space_of
from .robot import CameraSettings

MAX_DETECTIONS = 1000  # in one frame


def as_pose(pose: Iterable[float]) -> Pose:
    return Pose(*_numbers(pose, (3, 4, 5), "A pose is (x, y, yaw, pan, tilt) in metres and radians"))


def as_point(position: Any) -> Point:
    return _numbers(position, (2, 3), "A detection's position is [x, y] or [x, y, height] in metres")


def as_sighting(detection: Any) -> Sighting:
    """From (name, x, y), (name, x, y, height), or anything that `Sighting.of` takes and that has a position."""
    if isinstance(detection, tuple | list) and detection:
        detection = {"name": detection[0], "position": detection[1:]}
    if not isinstance(detection, Mapping | Sighting):
        raise Error(f"A detection is (name, x, y), or a mapping with 'name' and 'position'; not {detection!r:.80}.")
    seen = Sighting.of(detection)
    return replace(seen, fields={**seen.fields, "position": as_point(seen.fields.get("position"))})


def place_sightings(
    home: Apartment,
    detections: Sequence[Sighting],
    room_at: Callable[[Point], str | None],
    is_target: Callable[[Sighting], bool],
    camera: CameraSettings,
    pose: Pose | None,
) -> tuple[Sighting, ...]:
    """Give each detection its holder and, if it is of a thing on the map, that thing's name and place.

    It is of the nearest thing of its type on that holder, unless that is elsewhere and out of the picture.
    """
    if len(detections) > MAX_DETECTIONS:
        raise Error(f"A frame is limited to {MAX_DETECTIONS:,} detections.")
    placed: dict[str, Sighting] = {}
    targets = []
    for seen in detections:
        spot, kind = seen.fields["position"], understand(seen.type).type
        room = room_at(spot)
        space = space_of(home, room, camera.cell) if room else None
        if seen.place:
            holder = home.resolve(seen.place)
        elif room:
            holder = room if not space or (name := space.holder(spot)) == FLOOR else f"{room}/{name}"
        else:
            raise Error(
                f"The {seen.name!r} at {list(spot)} is in no room's outline. Check its frame, or give a 'place'."
            )

        relation = seen.relation or ("on" if _on_lid(home.nodes[holder], spot) else None)
        if is_target(seen):
            targets.append(replace(seen, place=holder, relation=relation))
            continue
        around = home.subtree(holder) if "/" in holder else home.children(holder)
        alike = [path for path in around if path not in placed and understand(home.nodes[path].type).type == kind]
        gaps = {path: _gap(home, path, spot, space, camera, pose) for path in alike}
        if gaps and gaps[path := min(gaps, key=gaps.__getitem__)] < inf:
            node = home.nodes[path]
            # Noise must not move a thing, or every frame would change the map.
            still = {"position": node.position} | ({} if node.yaw is None else {"yaw": node.yaw})
            fields = {**seen.fields, **(still if gaps[path] <= SAME_OBJECT else {})}
            placed[path] = Sighting(node.name, node.parent, node.relation, fields)
        else:
            names = (f"{holder}/{seen.name}" + f"_{k}" * (k > 1) for k in count(1))
            path = next(path for path in names if path not in home.nodes and path not in placed)
            placed[path] = Sighting(path[len(holder) + 1 :], holder, relation, seen.fields, seen.was)
    return *placed.values(), *targets


def _gap(
    home: Apartment, path: str, spot: Point, space: Space | None, camera: CameraSettings, pose: Pose | None
) -> float:
    """How ill a mapped thing fits a detection: infinite if it must be another."""
    node = home.nodes[path]
    reach = max(SAME_OBJECT, min(node.size[:2]) / 2 if node.size else 0)
    if node.position and (gap := dist(node.position[:2], spot[:2])) <= reach:
        return gap * SAME_OBJECT / reach
    if node.relation == "in" and "/" in node.parent and home.nodes[node.parent].closed:
        return inf
    if not node.position:
        return 2 * SAME_OBJECT
    there = np.array([(*node.position, *spot[2:], OBJECT_HEIGHT)[:3]])
    return 2 * SAME_OBJECT + gap if space and pose and len(space.see(camera.frustum, pose, there)) else inf


def _on_lid(holder: Node, spot: Point) -> bool:
    if len(spot) < 3 or not (holder.closed and holder.parent and holder.position and holder.size):
        return False
    return spot[2] >= (holder.position[2] + holder.size[2] / 2 if len(holder.position) == 3 else holder.size[2])


def _numbers(values: Any, lengths: tuple[int, ...], rule: str) -> tuple[float, ...]:
    try:
        numbers = np.array(values, dtype=float)
    except (TypeError, ValueError):
        numbers = np.zeros(0)
    if numbers.ndim != 1 or len(numbers) not in lengths or not (np.abs(numbers) <= 1e7).all():
        raise Error(f"{rule}; not {values!r:.80}.")
    return tuple(numbers.tolist())
