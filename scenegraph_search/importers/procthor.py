"""ProcTHOR houses."""

import math
from typing import Any

import shapely

from ..knowledge import vocabulary
from ..knowledge.spelling import split
from ..scene.schema import Point
from .source import Doorway, Entity, Number, Record, Source
from .thor import Agent, Vector

HIGHEST_CENTRE = 1.25  # metres; what is centred higher does not stand on the floor


class Object(Record):
    id: str
    assetId: str = ""
    position: Vector | None = None  # the centre of its box
    rotation: Vector | None = None
    openness: Number | None = None
    children: "list[Object] | None" = None


class Room(Record):
    id: str
    roomType: str | None = None
    floorPolygon: tuple[Vector, ...] = ()
    children: list[Object] | None = None


class Wall(Record):
    id: str
    roomId: str = ""
    polygon: tuple[Vector, ...] = ()
    empty: bool | None = None

    @property
    def ends(self) -> list[Point]:
        return [corner.point[:2] for corner in sorted(self.polygon, key=lambda corner: corner.y)[:2]]


class Door(Record):
    id: str
    room0: str = ""
    room1: str = ""
    wall0: str = ""
    assetPosition: Vector | None = None  # x is the way from the first corner of wall0 to the door's centre
    openness: Number | None = None


class Window(Record):
    id: str


class Metadata(Record):
    agent: Agent | None = None


class House(Record):
    rooms: list[Room] | None = None
    objects: list[Object] | None = None
    walls: list[Wall] | None = None
    doors: list[Door] | None = None
    windows: list[Window] | None = None
    metadata: Metadata | None = None


def recognises(data: Any) -> bool:
    marks = {"rooms": "floorPolygon", "objects": "assetId"}
    return isinstance(data, dict) and any(
        isinstance(data.get(key), list) and any(isinstance(item, dict) and mark in item for item in data[key])
        for key, mark in marks.items()
    )


def read(data: Any, source: Source) -> None:
    house = House.model_validate(data)
    for room in house.rooms or ():
        outline = [corner.point[:2] for corner in room.floorPolygon] or None
        key = source.add(Entity(room.id, room.roomType or "room", is_room=True, outline=outline))
        _add(room.children, key, source)
    _add(house.objects, None, source)

    walls = {wall.id: wall for wall in house.walls or ()}
    for door in house.doors or ():
        position = None
        if door.assetPosition and door.wall0 in walls and len(ends := walls[door.wall0].ends) == 2:
            share = door.assetPosition.x / (math.dist(*ends) or math.inf)
            position = tuple(a + share * (b - a) for a, b in zip(*ends))
        source.doors.append(Doorway(door.id, (door.room0, door.room1), position, door.openness == 0))
    _open_plan([wall for wall in walls.values() if wall.empty and len(wall.ends) == 2], source)
    source.omitted(
        "Walls and windows: the rooms' outlines stand for them.", *walls, *(w.id for w in house.windows or ())
    )
    if house.metadata and house.metadata.agent and house.metadata.agent.position:
        source.start = house.metadata.agent.position.point


def _add(objects: list[Object] | None, holder: str | None, source: Source) -> None:
    for o in objects or ():
        thing = Entity(o.id, _type(o), holders=[] if holder is None else [(holder, None)])
        thing.position = o.position.point if o.position else None
        thing.yaw = -math.radians(o.rotation.y) if o.rotation else None  # Unity turns clockwise
        thing.closed = None if o.openness is None else o.openness == 0
        if holder is None and thing.height < HIGHEST_CENTRE:
            thing.top = 2 * thing.height
        _add(o.children, source.add(thing), source)


def _open_plan(walls: list[Wall], source: Source) -> None:
    """Rooms meet without a door where each has an empty wall in the same place."""
    walls = [wall for wall in walls if all(abs(x) < 1e7 for end in wall.ends for x in end)]
    lines = [shapely.LineString(wall.ends) for wall in walls]
    tree = shapely.STRtree(lines)
    for wall, line in zip(walls, lines):
        middle = line.centroid
        for i in tree.query(middle, "dwithin", 0.05):
            if walls[i].roomId != wall.roomId:
                source.doors.append(Doorway(wall.id, (wall.roomId, walls[i].roomId), (middle.x, middle.y)))
                break


def _type(o: Object) -> str:
    """Only some ids start with the type. An asset's name has it among maker and model: RoboTHOR_bed_kritter."""
    find = vocabulary().find
    prefix, asset = ([word for word in split(text[:100]) if word.isalpha()] for text in (o.id.split("|")[0], o.assetId))
    if prefix and find(prefix):
        return " ".join(prefix)
    order = 1 if o.assetId.startswith("RoboTHOR") else -1  # the others end with it: Bathtub_Faucet
    runs = [asset[i : i + n] for n in (3, 2, 1) for i in range(len(asset) - n + 1)[::order]]
    known = (run for run in runs if find(run) not in (None, "wall", "floor", "ceiling"))
    return " ".join(next(known, asset or prefix))
