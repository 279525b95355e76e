"""What the drawing can do to a home. Each edit changes a document, and returns the place to select afterwards."""

import math
from typing import Annotated, Literal

import shapely
from pydantic import AfterValidator, Field

from ...errors import Error
from ...knowledge import kind_of, understand
from ...lexicon.words import room_type
from ...scene import Apartment, Home, PlaceError, Relation, schema
from ...scene.home import is_item, is_room, room_of
from ...scene.positions import door_position
from ...scene.schema import Point, default_type
from ..bodies import Body, Coordinate, Text
from . import floors
from .document import Document, Fields
from .shapes import usual_size

MAX_CORNERS = 10_000
MAX_NAMES = 100  # to add at once
DOOR_WIDTH = 0.7  # metres of shared wall from which a new room gets a door
FREE_STANDING = frozenset(["dining table", "coffee table", "kitchen island", "table", "rug", "chair", "office chair"])


def _valid_name(name: str) -> str:
    name = schema.clean_name(name)
    if fault := schema.name_fault(name):
        raise PlaceError(fault)
    return name


Name = Annotated[str, AfterValidator(_valid_name)]
Spot = tuple[Coordinate, Coordinate]
Storey = Annotated[int, Field(ge=-1000, le=1000)]
Outline = Annotated[list[Spot], Field(min_length=3, max_length=MAX_CORNERS)]


class PlaceEdit(Body):
    place: Text

    def path(self, home: Home) -> str:
        return home.resolve(self.place)

    def room(self, home: Home) -> str:
        return room_of(self.path(home))


class Rename(PlaceEdit):
    edit: Literal["rename"]
    name: Name

    def apply(self, document: Document) -> str:
        """A name that says what a place is replaces its type. Any other keeps it, as for "old pine thing"."""
        path = self.path(document.home)
        node = document.home.nodes[path]
        has_type = node.type != default_type(node.name) or _is_known(node.type, path)
        is_kept = has_type and not _is_known(default_type(self.name), path)
        document.set(path, "type", node.type if is_kept else None)
        return document.rename(path, self.name)


class Describe(PlaceEdit):
    edit: Literal["describe"]
    type: str | None = Field(None, max_length=schema.MAX_NAME)
    closed: bool | None = None
    floor: Storey | None = None

    def apply(self, document: Document) -> str:
        path = self.path(document.home)
        for key, value in self.pick("type", "closed", "floor").items():
            document.set(path, key, value or None)
        return path


class Start(PlaceEdit):
    edit: Literal["start"]

    def apply(self, document: Document) -> str:
        room = self.room(document.home)
        document.set("", "start", room)
        return room


class Remove(PlaceEdit):
    edit: Literal["remove"]

    def apply(self, document: Document) -> str:
        path = self.path(document.home)
        if document.home.rooms == [path]:
            raise Error("A home needs a room. Draw another before you remove this one.")
        document.remove(path)
        return document.home.nodes[path].parent


class Add(PlaceEdit):
    edit: Literal["add"]
    names: list[Name] = Field(min_length=1, max_length=MAX_NAMES)
    relation: Relation = "in"

    def apply(self, document: Document) -> str:
        """Furniture gets its usual size and a free spot, and whatever usually has a door is closed."""
        home = Apartment.of(document.home)
        path = self.path(home)
        for name in self.names:
            kind = kind_of(default_type(name), furniture=is_room(path))
            fields: Fields = _standing(home, path, default_type(name)) if is_room(path) else {}
            if kind and kind.door:
                fields["closed"] = True
            document.add(path, self.relation, name, fields)
            home.add(name, path, self.relation, **fields)  # the next one needs another spot
        return path


class Arrange(PlaceEdit):
    """Move, turn or size a piece of furniture. One without a position is given a free spot."""

    edit: Literal["arrange"]
    position: Spot | None = None
    yaw: float | None = None
    size: tuple[Coordinate, Coordinate, Coordinate] | None = None

    def apply(self, document: Document) -> str:
        home = document.home
        path = self.path(home)
        node = home.nodes[path]
        if is_room(path) or is_item(path):
            raise Error("Only furniture can be arranged.")
        if node.position is None and not self.pick("position", "yaw", "size"):
            for key, value in _standing(home, node.parent, node.type, node.size).items():
                document.set(path, key, value)
            return path
        if self.size:
            document.set(path, "size", self.size)
        if self.yaw is not None:
            document.set(path, "yaw", _angle(self.yaw))
        if self.position:
            document.set(path, "position", self.position + (node.position or ())[2:])
        if node.position:
            turn = 0 if self.yaw is None else self.yaw - (node.yaw or 0)
            _carry(document, path, node.position, self.position or node.position, turn)
        room = floors.room_at(home, self.position, node.parent) if self.position else node.parent
        return path if room == node.parent else document.move(path, room, "in")


class Reshape(PlaceEdit):
    edit: Literal["reshape"]
    outline: Outline

    def apply(self, document: Document) -> str:
        room = self.room(document.home)
        if not shapely.Polygon(self.outline).is_valid:
            raise Error("A room's walls cannot cross each other.")
        _set_outline(document, room, floors.corners_of(shapely.Polygon(self.outline)))
        return room


class DrawRoom(Body):
    edit: Literal["draw"]
    outline: list[Spot] = Field(min_length=3, max_length=4)  # a drag makes a rectangle
    floor: Storey = 0

    def apply(self, document: Document) -> str:
        """The part that no room has yet, with a door to the room that it shares most wall with."""
        home = document.home
        others = floors.rooms_on(home, self.floor)
        drawn = shapely.make_valid(shapely.Polygon(self.outline))
        corners = floors.corners_of(drawn.difference(shapely.union_all(list(others.values()))))
        room = _add_room(document, corners, self.floor)
        walls = {other: floors.shared_wall(shapely.Polygon(corners), floor) for other, floor in others.items()}
        if _takes_doors(home) and walls and max(walls.values()) >= DOOR_WIDTH:
            document.set_door(room, max(walls, key=walls.__getitem__))
        return room


class Split(PlaceEdit):
    edit: Literal["split"]
    line: tuple[Spot, Spot]

    def apply(self, document: Document) -> str:
        """The smaller part is a new room, and takes the furniture and the doors that lie in it."""
        home = document.home
        room = self.room(home)
        kept, parted, middle = floors.cut(floors.floor_of(home, room), *self.line)

        def is_parted(point: Point | None) -> bool:
            return point is not None and parted.distance(spot := shapely.Point(point[:2])) < kept.distance(spot)

        _set_outline(document, room, floors.corners_of(kept))
        new = _add_room(document, floors.corners_of(parted), home.nodes[room].floor)
        if _takes_doors(home):
            document.set_door(new, room, middle)
        for other, stated in home.doors.get(room, {}).items():
            if is_parted(door_position(home, room, other)):
                document.set_door(room, other, exists=False)
                document.set_door(new, other, stated)
        for path in home.children(room):
            if is_parted(home.nodes[path].position):
                document.move(path, new, home.nodes[path].relation)
        return new


class Merge(PlaceEdit):
    edit: Literal["merge"]
    other: Text

    def apply(self, document: Document) -> str:
        """The room takes in the other, with its furniture and its doors."""
        home = document.home
        room = self.room(home)
        other = room_of(home.resolve(self.other))
        if room == other or home.nodes[room].floor != home.nodes[other].floor:
            raise Error("Choose another room of the same floor.")
        shapes = floors.floor_of(home, room), floors.floor_of(home, other)
        if not all(shape.is_empty for shape in shapes):
            _set_outline(document, room, floors.joined(*shapes))
        for path in home.children(other):
            document.move(path, room, home.nodes[path].relation)
        for beyond, stated in home.doors.get(other, {}).items():
            if beyond != room and beyond not in home.doors.get(room, {}):
                document.set_door(room, beyond, stated)
        document.remove(other, successor=room)
        return room


class Door(PlaceEdit):
    edit: Literal["door"]
    other: Text
    exists: bool = True
    position: Spot | None = None

    def apply(self, document: Document) -> str:
        room = self.room(document.home)
        document.set_door(room, room_of(document.home.resolve(self.other)), self.position, self.exists)
        return room


Edit = Annotated[
    Rename | Describe | Start | Remove | Add | Arrange | Reshape | DrawRoom | Split | Merge | Door,
    Field(discriminator="edit"),
]


def _is_known(kind: str, path: str) -> bool:
    if is_room(path):
        return room_type(kind) is not None
    return understand(kind, furniture=not is_item(path)).how != "unknown"


def _takes_doors(home: Home) -> bool:
    """In a home without doors every room is in reach, and one door would cut off the rest."""
    return len(home.rooms) == 1 or any(home.doors.values())


def _add_room(document: Document, corners: list[Point], storey: int) -> str:
    names = (f"room {number}" for number in range(1, len(document.home.rooms) + 2))
    name = next(name for name in names if name not in document.home.nodes)
    return document.add("", "in", name, {"floor": storey, "outline": corners} if storey else {"outline": corners})


def _set_outline(document: Document, room: str, corners: list[Point]) -> None:
    document.set(room, "outline", corners)
    for key in "position", "size":  # they were those of the old shape
        document.set(room, key, None)


def _standing(home: Home, room: str, kind: str, size: Point | None = None) -> Fields:
    size = size or usual_size(kind)
    by_wall = understand(kind, furniture=True).type not in FREE_STANDING
    spot = floors.free_spot(home, room, size, by_wall)
    if spot is None:
        return {}
    fields: Fields = {"position": spot[0], "size": size}
    return fields | {"yaw": yaw} if (yaw := _angle(spot[1])) else fields


def _carry(document: Document, piece: str, start: Point, end: Point, turn: float) -> None:
    """Move and turn with a piece whatever has a position in or on it."""
    cos = math.cos(turn)
    sin = math.sin(turn)
    for path in document.home.subtree(piece):
        node = document.home.nodes[path]
        if path != piece and node.position:
            x = node.position[0] - start[0]
            y = node.position[1] - start[1]
            document.set(path, "position", (end[0] + cos * x - sin * y, end[1] + sin * x + cos * y, *node.position[2:]))
            if turn:
                document.set(path, "yaw", _angle((node.yaw or 0) + turn))


def _angle(yaw: float) -> float | None:
    """From -pi to pi, or None for no turn."""
    return round(math.remainder(yaw, math.tau), 3) or None
