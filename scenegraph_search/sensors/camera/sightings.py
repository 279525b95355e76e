"""A frame's detections as sightings."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import chain, count
from typing import Any

from ...errors import Error
from ...metric.camera import Pose
from ...scene import Home
from ..reports import Sighting
from ..robot import CameraSettings
from .detections import MAX_DETECTIONS, Picture, as_point, holder_at, is_on_lid, recognise
from .geometry import room_at, space_of


def as_sighting(detection: Any) -> Sighting:
    """From (name, x, y), (name, x, y, height), or anything that `Sighting.of` takes and that has a position."""
    if isinstance(detection, tuple | list) and detection:
        detection = {"name": detection[0], "position": detection[1:]}
    if not isinstance(detection, Mapping | Sighting):
        raise Error(f"A detection is (name, x, y), or a mapping with 'name' and 'position'; not {detection!r:.80}.")
    seen = Sighting.of(detection)
    return replace(seen, fields={**seen.fields, "position": as_point(seen.fields.get("position"))})


def place_sightings(
    home: Home,
    detections: Sequence[Sighting],
    near: str,
    is_target: Callable[[Sighting], bool],
    camera: CameraSettings,
    pose: Pose | None,
) -> tuple[Sighting, ...]:
    """Give each detection its holder and, if it is of a thing on the map, that thing's name and place.

    `near` is the room of the action, which says what floor the robot is on.
    """
    if len(detections) > MAX_DETECTIONS:
        raise Error(f"A frame is limited to {MAX_DETECTIONS:,} detections.")
    placed: dict[str, Sighting] = {}
    targets = []
    for seen in detections:
        spot = seen.fields["position"]
        room = room_at(home, spot, near, within=camera.radius)
        space = space_of(home, room, camera.cell) if room else None
        if seen.place:
            holder = home.resolve(seen.place)
        elif room:
            holder = holder_at(room, space, spot)
        else:
            raise Error(
                f"The {seen.name!r} at {list(spot)} is in no room's outline. Check its frame, or give a 'place'."
            )
        relation = seen.relation or ("on" if is_on_lid(home, holder, spot) else None)
        picture = Picture(space, camera.frustum, pose) if space and pose else None

        if is_target(seen):
            targets.append(replace(seen, place=holder, relation=relation))
        elif known := recognise(home, holder, seen.type, spot, picture, taken=placed):
            node = home.nodes[known.path]
            fields = dict(seen.fields)
            if not known.moved:  # noise must not move a thing, or every frame would change the map
                fields["position"] = node.position
                if node.yaw is not None:
                    fields["yaw"] = node.yaw
            placed[known.path] = Sighting(node.name, node.parent, node.relation, fields)
        else:
            names = chain([seen.name], (f"{seen.name}_{k}" for k in count(2)))
            name = next(n for n in names if f"{holder}/{n}" not in home.nodes and f"{holder}/{n}" not in placed)
            placed[f"{holder}/{name}"] = Sighting(name, holder, relation, seen.fields, seen.was)
    return *placed.values(), *targets
