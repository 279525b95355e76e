"""The place that holds a thing which is seen at a position."""

import math
from typing import NamedTuple

from ..errors import Error
from ..metric.space import FLOOR, resting_on
from ..scene import Relation, Scene
from ..scene.home import is_room, room_of, stop_of
from ..scene.pieces import Piece
from ..scene.schema import Point
from .floors import floor_of, rooms_at
from .furniture import is_holder, rooms_around

IN_THE_WALL = 0.3  # metres beyond an outline at which a thing may be reported
AT_THE_PLACE = 0.3  # metres from a piece within which a thing is where the robot says it is
SLID_OUT = 0.6  # metres before its piece that the contents of an open drawer or door may lie
ABOVE_THE_FLOOR = 0.35  # the height of the middle of a tall thing that stands on the floor
ON_THE_FLOOR = 0.12  # the height below which a thing before a piece is not in its drawer
BEYOND_A_GUESS = 0.5  # the share of its length by which a piece may exceed its typical box; twice that if looked at


class Support(NamedTuple):
    path: str
    relation: Relation | None = None  # None for the usual one


def holder_at(home: Scene, spot: Point, place: str) -> Support:
    """`place` is that of the action: it gives the storey, and is the holder where geometry says nothing."""
    near = room_of(place)
    if _is_inside(home, place, spot):
        return Support(place, "in")
    own = floor_of(home, near)
    rooms = rooms_at(home, spot, near, within=IN_THE_WALL)
    if home.nodes[near].surveys is not None and not rooms_at(home, spot, near):
        rooms = rooms_around(home, spot, near)
    if not rooms and own and own.has_walls:
        raise Error(f"Its position {list(spot)} is in no room. Check its frame, or give a 'place'.")
    if not rooms or own is None:
        return Support(place)
    for room in rooms:
        floor = floor_of(home, room)
        assert floor is not None
        point = (*spot[:2], *(height - floor.level for height in spot[2:]))
        if piece := floor.piece(resting_on(floor.pieces, point)):
            path = f"{room}/{piece.name}"
            if home.nodes[room].surveys is not None and not home.nodes[path].size:
                path = _guessed_holder(home, room, spot, place) or path
                piece = floor.piece(home.nodes[path].name) or piece
            return Support(path, _relation(piece, point) if home.nodes[path].closed else None)
    if home.nodes[rooms[0]].surveys is not None and (guessed := _guessed_holder(home, rooms[0], spot, place)):
        return Support(guessed)
    if len(spot) == 3 and (beside := _nearest_beside(home, rooms[0], spot)):
        return Support(beside, "in" if home.nodes[beside].closed else None)
    is_unplaced = not is_room(place) and own.piece(home.nodes[stop_of(place)].name) is None
    return Support(place if is_unplaced and near in rooms else rooms[0])


def is_at(home: Scene, place: str, spot: Point) -> bool:
    """Whether a position agrees with a place, as far as the home says where that is."""
    room = room_of(place)
    floor = floor_of(home, room)
    if floor is None:
        return True
    piece = floor.piece(home.nodes[stop_of(place)].name) if not is_room(place) else None
    if piece:
        return piece.gap_to(spot) <= AT_THE_PLACE or _is_inside(home, place, spot)
    return not floor.has_walls or room in rooms_at(home, spot, room, within=IN_THE_WALL)


def piece_under(home: Scene, room: str, spot: Point) -> str | None:
    """The piece of a room that a thing at a spot rests on, if any."""
    floor = floor_of(home, room)
    assert floor is not None
    piece = floor.piece(resting_on(floor.pieces, (*spot[:2], *(height - floor.level for height in spot[2:]))))
    return f"{room}/{piece.name}" if piece else _guessed_holder(home, room, spot, room)


def _guessed_holder(home: Scene, room: str, spot: Point, place: str) -> str | None:
    """A detected piece without a size may reach beyond its typical box. A table is likelier than its chair."""
    floor = floor_of(home, room)
    assert floor is not None
    if len(spot) == 3 and spot[2] - floor.level <= ABOVE_THE_FLOOR:
        return None
    misfits = {}
    for piece in floor.pieces:
        path = f"{room}/{piece.name}"
        reach = BEYOND_A_GUESS * max(piece.width, piece.depth) * (2 if path == stop_of(place) else 1)
        is_below = len(spot) == 3 and spot[2] - floor.level < piece.bottom
        if not (home.nodes[path].size or is_below) and is_holder(home.nodes[path].type) and piece.gap_to(spot) <= reach:
            misfits[path] = math.dist(spot[:2], (piece.x, piece.y)) / reach
    return min(misfits, key=misfits.__getitem__, default=None)


def _nearest_beside(home: Scene, room: str, spot: Point) -> str | None:
    """Nothing floats: what is well above the floor beside a piece lies in its open drawer, or at its edge."""
    floor = floor_of(home, room)
    assert floor is not None
    height = spot[2] - floor.level
    beside = [piece for piece in floor.pieces if ABOVE_THE_FLOOR < height < piece.top and piece.gap_to(spot) < SLID_OUT]
    return f"{room}/{min(beside, key=lambda piece: piece.gap_to(spot)).name}" if beside else None


def _is_inside(home: Scene, place: str, spot: Point) -> bool:
    """Whether a spot is in a container that the robot has come to look into."""
    node = home.nodes[place]
    floor = floor_of(home, room_of(place))
    if not (node.closed and node.parent and floor) or node.door_guessed:  # it has not been opened
        return False
    stop = home.nodes[stop_of(place)]
    piece = floor.piece(stop.name)
    if piece and (node is stop or node.relation == "in"):
        gap = piece.gap_to(spot)
        if len(spot) < 3:
            return gap <= AT_THE_PLACE and node is not stop
        height = spot[2] - floor.level
        is_on_another = resting_on(floor.pieces, (*spot[:2], height)) not in (FLOOR, piece.name)
        lowest = piece.bottom + (ON_THE_FLOOR if gap else 0)
        return gap <= SLID_OUT and lowest <= height < piece.top and not is_on_another
    across = max(node.size[:2]) if node.size else AT_THE_PLACE
    return node.position is not None and math.dist(node.position[:2], spot[:2]) <= across / 2


def _relation(piece: Piece, point: Point) -> Relation | None:
    """To a closed piece."""
    if len(point) < 3:
        return None
    return "on" if point[2] >= piece.top else "in"
