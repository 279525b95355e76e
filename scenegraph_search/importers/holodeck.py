"""Holodeck houses: ProcTHOR's layout, with names from a language model and assets from Objaverse."""

import re
from typing import Any

from . import procthor
from .source import Number, Opening, SourceScene

# "sofa-0 (living room)" stands in that room, and "mug-1|desk-0 (study)" lies on "desk-0 (study)".
ID = re.compile(r"(?P<name>[^|(]*)(\|(?P<holder>.*)|\(.*\))", re.DOTALL)


class Object(procthor.Object):
    object_name: str | None = None
    roomId: str | None = None


class Door(procthor.Door):
    doorSegment: tuple[tuple[Number, Number], tuple[Number, Number]] | None = None


class House(procthor.Shell):
    objects: list[Object] | None = None
    doors: list[Door] | None = None
    open_room_pairs: list[tuple[str, str]] | None = None  # rooms whose common wall is left out


def recognises(data: Any) -> bool:
    if not procthor.recognises(data):
        return False
    objects = data["objects"] if isinstance(data.get("objects"), list) else []
    ids = (str(item.get("id")) for item in objects if isinstance(item, dict))
    return "open_room_pairs" in data or any(id_.endswith(")") and " (" in id_ for id_ in ids)


def read(data: Any, source: SourceScene) -> None:
    house = House.model_validate(data)
    walls = procthor.read_shell(house, source)
    for item in house.objects or ():
        _add(item, source)
    for door in house.doors or ():
        doorway = procthor.doorway(door, walls)
        if door.doorSegment:  # its assetPosition counts along the shared part of the wall, not from the wall's corner
            (x0, y0), (x1, y1) = door.doorSegment
            doorway = doorway._replace(position=((x0 + x1) / 2, (y0 + y1) / 2))
        if not door.openable and not door.assetId.startswith("Opening"):  # a bare frame has an openness of 0 too
            doorway = doorway._replace(closed=False)
        source.doors.append(doorway)
    for pair in house.open_room_pairs or ():
        source.doors.append(Opening(None, pair))


def _add(item: Object, source: SourceScene) -> None:
    parts = ID.fullmatch(item.id)
    name = item.object_name or (parts["name"].strip() if parts else procthor.type_of(item))
    if item.id.startswith("ceiling (") and not item.object_name:
        name = "ceiling light"
    holder = parts["holder"] if parts else None
    thing = procthor.entity(item, name, holder)
    if item.roomId:
        thing.holders.append((item.roomId, "in"))
    procthor.add_objects(item.children, source.add(thing), source)
