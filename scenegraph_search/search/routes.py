"""The actions that lead to one look."""

from itertools import pairwise
from typing import NamedTuple

from ..scene.home import room_of, stop_of
from ..scene.layout import Layout
from ..sensors import Action
from .belief import Belief


class Goal(NamedTuple):
    place: str  # to look at
    lids: list[str]  # the containers to open first, outermost first
    travel: float  # seconds
    chance: float
    reason: str


def route_to(goal: Goal, belief: Belief, layout: Layout) -> list[Action]:
    robot = belief.task.robot
    tree = belief.alternatives.scene.tree
    stop = stop_of(goal.place)
    here = room_of(belief.at)
    route = []
    for before, room in pairwise([here, here, *layout.rooms_between(belief.at, stop)]):
        node = tree.index[room]
        if not tree.closed[node] or belief.is_open[node]:
            continue
        door = layout.doorways.door(before, room)
        if belief.task.sensor.sees_rooms:  # it goes in and sees the room, which may change its mind
            walk = float(layout.distances([belief.at], [room])[0, 0]) / robot.speed
            return [Action("open", room, door, goal.chance, walk + robot.open_seconds, goal.reason)]
        route.append(Action("open", room, door, goal.chance, robot.open_seconds, f"on the way to {goal.place}"))
    point = layout.point(belief.scene.tree.index[stop])
    if stop != belief.at:
        route.append(Action("go", stop, point, goal.chance, goal.travel, goal.reason))
    route += [Action("open", lid, point, goal.chance, robot.open_seconds, goal.reason) for lid in goal.lids]
    return [*route, Action("look", goal.place, point, goal.chance, robot.look_seconds, goal.reason)]
