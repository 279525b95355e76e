"""AI2-THOR object metadata: a list of objects, or an event's metadata that holds one."""

import re
from typing import Any

from ..scene.schema import Point
from .source import Entity, Number, Record, Source, rectangle, z_up

ROOMS = {0: "kitchen", 2: "living room", 3: "bedroom", 4: "bathroom"}  # iTHOR's scenes, by their hundreds


class Vector(Record):
    x: Number = 0
    y: Number = 0
    z: Number = 0

    @property
    def point(self) -> Point:
        return z_up((self.x, self.y, self.z))


class Agent(Record):
    position: Vector | None = None


class Box(Record):
    center: Vector
    size: Vector


class Object(Record):
    objectId: str
    objectType: str = ""
    position: Vector | None = None  # a pivot, which may lie at an edge
    axisAlignedBoundingBox: Box | None = None
    parentReceptacles: list[str] | None = None
    receptacleObjectIds: list[str] | None = None
    pickupable: bool = True
    openable: bool | None = None
    isOpen: bool | None = None


class Metadata(Record):
    objects: list[Object]
    sceneName: str | None = None
    agent: Agent | None = None


def recognises(data: Any) -> bool:
    objects = data.get("objects") if isinstance(data, dict) else data
    return isinstance(objects, list) and any(isinstance(o, dict) and "objectId" in o for o in objects[:10])


def read(data: Any, source: Source) -> None:
    scene = Metadata.model_validate(data if isinstance(data, dict) else {"objects": data})
    source.name = scene.sceneName or source.name
    source.spare_room = _room_type(source.name)
    source.start = scene.agent.position.point if scene.agent and scene.agent.position else None
    types = [o.objectType or o.objectId.split("|")[0] for o in scene.objects]
    floors = {o.objectId for o, kind in zip(scene.objects, types) if kind == "Floor"}
    listed_by: dict[str, list[str]] = {}
    for o in scene.objects:
        for child in o.receptacleObjectIds or ():
            listed_by.setdefault(child, []).append(o.objectId)

    for o, kind in zip(scene.objects, types):
        box = o.axisAlignedBoundingBox
        if kind == "Floor":
            outline = rectangle(box.center.point, box.size.point) if box else None
            source.add(Entity(o.objectId, source.spare_room, is_room=True, outline=outline))
            continue
        thing = Entity(o.objectId, kind)
        if box and any(box.size.point):
            thing.position, thing.size = box.center.point, box.size.point
        elif o.position:
            thing.position = o.position.point
        if o.openable is not None or o.isOpen is not None:
            thing.closed = o.openable is not False and not o.isOpen
        # Parents are the receptacles whose trigger boxes it touches, so a table lists the chairs under it.
        parents = o.parentReceptacles or listed_by.get(o.objectId, [])
        if not o.pickupable and floors.intersection(parents) and not floors.issuperset(parents):
            source.repaired("Stand on the floor; other parents that they merely touch are dropped.", o.objectId)
            parents = [parent for parent in parents if parent in floors]
        if not parents and not (o.pickupable and thing.position) and len(floors) == 1:
            source.repaired("Have no parent, and are fixed or have no position; put in the only room.", o.objectId)
            parents = list(floors)
        thing.holders = [(parent, None) for parent in parents]
        source.add(thing)


def _room_type(scene: str) -> str:
    if number := re.search(r"FloorPlan(\d{1,3})(?!\d)", scene):
        return ROOMS.get(int(number[1]) // 100, "room")
    return next((room for room in ROOMS.values() if f"{room}s/" in scene.replace("_", " ")), "room")
