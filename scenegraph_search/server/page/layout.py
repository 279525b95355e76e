"""Changes to the rooms of a floor plan: drawing, reshaping, splitting and merging them."""

from collections.abc import Sequence

import shapely
from scipy.cluster.hierarchy import DisjointSet
from shapely.geometry.base import BaseGeometry

from ...errors import Error
from ...scene.plan_review import overlap
from ...scene.positions import door_position
from ...scene.schema import Point
from . import floors, walls
from .document import Document
from .floors import Plan


def draw(document: Document, outline: Sequence[Point], storey: int, room: str | None = None) -> str:
    """Give a new room, or one that had no shape, the part of an outline that no room has yet."""
    others = floors.rooms_on(document.home, storey)
    others.pop(room or "", None)
    drawn = shapely.make_valid(shapely.Polygon(outline))
    corners = floors.corners_of(drawn.difference(shapely.union_all(list(others.values()))))
    floor = shapely.Polygon(corners)
    _refuse_overlaps(floor, others)
    if room:
        _set_outline(document, room, corners)
    else:
        room = _add_room(document, corners, storey)
        _connect(document, room, others | {room: floor})
    _rehouse(document, others, {room: floor})
    return room


def reshape(document: Document, room: str, outline: Sequence[Point]) -> None:
    """Shared walls move for both their rooms, with their doors. Furniture stays, in whichever room that then is."""
    home = document.home
    floor = shapely.Polygon(outline)
    if not floor.is_valid:
        raise Error("A room's walls cannot cross each other.")
    if floor.area < floors.SMALLEST_ROOM:
        raise Error("That leaves too little for a room.")
    old = home.nodes[room].outline or ()
    is_dragged = len(old) == len(outline) and shapely.LinearRing(old).is_ccw == floor.exterior.is_ccw
    moved = walls.moves(old, outline) if is_dragged else []
    if is_dragged:
        corners = {i: corner for i, corner in enumerate(outline) if corner != outline[i - 1]}
        document.set_outline(room, list(corners.values()), [(room, i) for i in corners])
    else:
        _set_outline(document, room, outline)

    before = floors.rooms_on(home, home.nodes[room].floor)
    after = before | {room: floor}
    gained = floor.difference(before.get(room, shapely.Polygon()))
    for other in before:
        if other != room and home.nodes[other].outline:
            area = walls.following(before[other], moved, floor).difference(gained)
            if area.symmetric_difference(before[other]).area > floors.PRECISION**2:
                _give_way(document, other, after, area.difference(floor))
    changed = {each: shape for each, shape in after.items() if shape is not before.get(each)}
    _move_doors(document, room, moved, before, changed)
    _rehouse(document, before, changed)


def split(document: Document, room: str, start: Point, end: Point) -> str:
    """The smaller part is a new room, and takes the furniture and the doors that lie in it."""
    home = document.home
    kept, parted, middle = floors.cut(floors.floor_of(home, room), start, end)

    def is_parted(point: Point | None) -> bool:
        return point is not None and parted.distance(spot := shapely.Point(point[:2])) < kept.distance(spot)

    _set_outline(document, room, floors.corners_of(kept))
    new = _add_room(document, floors.corners_of(parted), home.nodes[room].floor)
    _connect(document, new, floors.rooms_on(home, home.nodes[room].floor) | {room: kept, new: parted}, (room, middle))
    for other in home.doors.get(room, ()):
        if is_parted(door_position(home, room, other)):
            document.move_door(room, other, new)
    for path in home.children(room):
        if is_parted(home.nodes[path].position):
            document.move(path, new, home.nodes[path].relation)
    return new


def merge(document: Document, room: str, other: str) -> None:
    """The room takes in the other, with its furniture, its doors and its comments."""
    home = document.home
    if room == other or home.nodes[room].floor != home.nodes[other].floor:
        raise Error("Choose another room of the same floor.")
    rest = floors.rooms_on(home, home.nodes[room].floor)
    shapes = [rest.pop(each) for each in (room, other) if each in rest]
    if shapes:
        corners = floors.joined(shapes, list(rest.values()))
        _refuse_overlaps(shapely.Polygon(corners).difference(shapely.union_all(shapes)), rest)
        _set_outline(document, room, corners, other)
    for path in home.children(other):
        document.move(path, room, home.nodes[path].relation)
    for beyond in home.doors.get(other, ()):
        if beyond != room and beyond not in home.doors.get(room, {}):
            document.move_door(other, beyond, room)
    document.remove(other, successor=room)


def _give_way(document: Document, room: str, plan: Plan, area: BaseGeometry) -> None:
    """Give a room a new area, in the document and in the plan. It grows only where no other room is."""
    old = plan[room]
    taken = shapely.union_all([floor for other, floor in plan.items() if other != room]).difference(old)
    parts = floors.parts_of(area.difference(taken))
    if not parts or parts[0].area < floors.SMALLEST_ROOM:
        raise Error(f"That leaves too little of {room!r}. To join two rooms, use Merge.")
    if parts[0].interiors or any(overlap(part, old) for part in parts[1:]):
        raise Error(f"That would cut {room!r} in two.")
    in_straight_walls = shapely.extract_unique_points(old).difference(shapely.extract_unique_points(old.simplify(0)))
    plan[room] = shapely.snap(shapely.Polygon(floors.corners_of(parts[0])), in_straight_walls, floors.GRID)
    _set_outline(document, room, plan[room].exterior.coords[:-1])


def _rehouse(document: Document, before: Plan, changed: Plan) -> None:
    """Furniture stays where it stands, and goes to the room that has come to cover it."""
    home = document.home
    after = before | changed

    def holders(plan: Plan, point: Point) -> list[str]:
        return [room for room, floor in plan.items() if shapely.intersects_xy(floor, *point[:2])]

    for room in before:
        for path in home.children(room):
            at = home.nodes[path].position
            if at and holders(changed, at) and room not in (now := holders(after, at)) and now != holders(before, at):
                document.move(path, now[0], home.nodes[path].relation)


def _move_doors(document: Document, room: str, moved: list[walls.Move], before: Plan, changed: Plan) -> None:
    """A door that was in the wall between its rooms stays in it."""
    home = document.home
    after = before | changed
    pairs = {(min(each, other), max(each, other)) for each in changed for other in home.doors.get(each, ())}
    for here, there in sorted(pairs):
        stated = home.doors[here][there]
        if not (stated and here in before and there in before):
            continue
        if walls.is_between(stated, before[here], before[there]):
            carried = walls.carried_door(stated, moved) if room in (here, there) else stated
            if (door := walls.door_between(carried, after[here], after[there])) != stated:
                document.set_door(here, there, door)


def _connect(document: Document, room: str, plan: Plan, given: tuple[str, Point] | None = None) -> None:
    """Give a new room the door that is `given`, or else one into each group of connected rooms that it adjoins.

    In a home without doors every room is in reach, and a first door would cut off the rest. So there all rooms that
    adjoin get doors at once. If some are not on this plan, none does.
    """
    home = document.home
    has_doors = any(home.doors.values())
    if not has_doors and not plan.keys() >= set(home.rooms):
        return
    groups = DisjointSet([*home.rooms, room])
    for here, doors in home.doors.items():
        for there in doors:
            groups.merge(here, there)
    if given:
        document.set_door(room, *given)
        groups.merge(room, given[0])
    if given and has_doors:
        return
    for here, there in floors.adjoining(plan):
        if (room in (here, there) or not has_doors) and groups.merge(here, there):
            document.set_door(there, here)


def _refuse_overlaps(floor: BaseGeometry, others: Plan) -> None:
    """An outline has no holes."""
    for other, shape in others.items():
        if overlap(floor, shape):
            raise Error(f"A room cannot go all the way round {other!r}.")


def _add_room(document: Document, corners: list[Point], storey: int) -> str:
    names = (f"room {number}" for number in range(1, len(document.home.rooms) + 2))
    name = next(name for name in names if name not in document.home.nodes)
    return document.add("", "in", name, {"floor": storey, "outline": corners} if storey else {"outline": corners})


def _set_outline(document: Document, room: str, corners: Sequence[Point], *absorbed: str) -> None:
    """The corners keep their order and their comments, as far as they can be traced to those of the old rooms."""
    home = document.home
    old = {(each, i): at for each in (room, *absorbed) for i, at in enumerate(home.nodes[each].outline or ())}
    own = home.nodes[room].outline
    if own and shapely.LinearRing(own).is_ccw != shapely.LinearRing(corners).is_ccw:
        corners = corners[::-1]
    origins = floors.traced(corners, old)
    first = min((i for i, origin in origins.items() if origin[0] == room), key=origins.__getitem__, default=0)
    order = [*range(first, len(corners)), *range(first)]
    document.set_outline(room, [corners[i] for i in order], [origins.get(i) for i in order])
