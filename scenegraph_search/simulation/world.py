"""The true home, and what a robot's actions show of it."""

import math
from collections import Counter
from collections.abc import Iterator
from random import Random
from typing import NamedTuple

import numpy as np

from ..knowledge import kind_of
from ..reasoning.places import is_part
from ..reasoning.target import Target
from ..scene import Node, Scene
from ..scene.home import is_room, room_of
from ..scene.layout import Layout
from ..scene.positions import position
from ..scene.schema import Point
from ..scene.writing import node_fields
from ..sensors.reports import Action, Report, Sighting
from ..sensors.robot import Robot
from . import travel
from .detector import SimulatedDetector, Verdict
from .luck import Luck, Station
from .optimum import Optimum, optimum

SIDE_STEP = 1.5  # metres to another side of a place that has no geometry


class Conditions(NamedTuple):
    """How a world differs from the plainest one."""

    seed: int = 0
    scores: bool = False  # detections have scores
    clutter: bool = False  # items that have a size hide what is behind them from a camera
    mapped: bool = True  # the robot knows every room's furniture from the start
    goals: bool = True  # the robot drives to each action's goal, and not to the middle of its place


class World:
    """Carries out actions in `truth` with the true `robot`, and counts seconds, metres and opens.

    `seek` says what the robot is after. It may change at any time: the robot stays where it is, what is open stays
    open, and the detector keeps its blind spots.
    """

    drives_around_furniture = False

    def __init__(self, truth: Scene, robot: Robot, conditions: Conditions) -> None:
        self.truth = truth
        self.tree = truth.tree
        self.robot = robot
        self.conditions = conditions
        self.sees_rooms = robot.sees_rooms
        self.layout = Layout(truth, radius=robot.base_radius)
        self.luck = Luck(conditions.seed)
        self.detector = SimulatedDetector(robot, conditions.scores)

        self.is_open = np.arange(len(self.tree)) == 0
        self.at = truth.start
        self.point: Point | None = None  # where the robot stands, once it has driven to a goal
        self.seconds = 0.0
        self.metres = 0.0
        self.opens = 0
        self._visits = Counter[str]()

        self.target: Target | None = None
        self.instances: frozenset[int] = frozenset()
        self._sought_from = self.at
        self._shown: set[str] = set()  # the places at which a real target has been detected

    def seek(self, target: str | Target) -> None:
        """Set what false alarms look like, and what `holds_target` and `optimum` are about."""
        self.target = Target.of(target)
        self.instances = frozenset(self.target.listed(self.tree).tolist())
        self._sought_from = self.at
        self._shown = set()

    def shut(self) -> None:
        """Close all that the robot has opened, as people do between its tasks."""
        self.is_open[1:] = False
        self.is_open[self.tree.index[room_of(self.at)]] = True

    def perform(self, action: Action) -> Report:
        before = self.seconds
        place = self._true_place(action.place)
        goal = self._goal(action)
        has_worked = self._act(action, place, goal)
        report = Report(action, failed=not has_worked, seconds=self.seconds - before)
        if not self.shows(report):
            return report
        station = Station(self.at, self._visits[self.at], goal or self.point)
        return self._look(report._replace(detections=()), self.tree.index[place], station)

    def shows(self, report: Report) -> bool:
        """Whether the action was one that looks."""
        kind = report.action.action
        return not report.failed and (kind == "look" or (kind == "open" and self.sees_rooms))

    def holds_target(self, place: str | None) -> bool:
        """Whether the robot has detected a real target there."""
        return place in self._shown

    def optimum(self) -> Optimum:
        return self.truth.derived(optimum, self._sought_from, tuple(sorted(self.instances)), self.layout.radius)

    # Moving and opening

    def _true_place(self, place: str) -> str:
        """A mistaken detection may put a thing on the robot's map that is not there. What would hold it is."""
        while place not in self.truth.nodes and not is_room(place):
            place = place.rpartition("/")[0]
        return self.truth.resolve(place)

    def _goal(self, action: Action) -> Point | None:
        return action.goal[:2] if action.goal and self.conditions.goals else None

    def _act(self, action: Action, place: str, goal: Point | None) -> bool:
        kind = action.action
        node = self.tree.index[place]
        if not self.is_open[self.tree.around[node]] or (kind == "open" and place != action.place):
            return False
        if kind == "go" or (self.sees_rooms and is_room(place) and place != self.at):
            if not self._drive(place, goal):
                return False
        elif kind == "open" and is_room(place) and goal and not self._drive_to_door(place, goal):
            return False
        if kind == "open":
            self.is_open[node] = True
            self.opens += 1
            self.seconds += self.robot.open_seconds
        if kind == "look":
            self.seconds += self.robot.look_seconds
        return True

    def _drive_to_door(self, room: str, goal: Point) -> bool:
        if self.layout.distances([self.at], [room])[0, 0] == math.inf:
            return False
        way = [room_of(self.at), *self.layout.rooms_between(self.at, room)]
        return self._drive(way[-2] if len(way) > 1 else room, goal)

    def _drive(self, place: str, goal: Point | None) -> bool:
        metres = float(self.layout.distances([self.at], [place])[0, 0])
        if metres == math.inf:
            return False
        start = goal and (self.point or self.layout.point(self.tree.index[self.at]))
        if start and goal:
            metres = travel.metres(self.layout, self.at, start, place, goal, self.drives_around_furniture)
        elif place == self.at:
            metres = SIDE_STEP
        self.at = place
        self.point = goal
        self._visits[place] += 1
        self.metres += metres
        self.seconds += metres / self.robot.speed
        return True

    # Looking

    def _look(self, report: Report, node: int, station: Station) -> Report:
        """The report of a look that covers a whole place."""
        things = self._covered(node)
        seen = (*self._detect(things, node, station), *self._doors(node))
        alarm = self._false_alarm(things, node, station)
        if alarm and self.conditions.scores:
            return report._replace(seen=(*seen, self._look_alike(alarm, self.tree.paths[node])))
        return report._replace(seen=seen, found=alarm is not None)

    def _covered(self, node: int) -> list[int]:
        """All that is in and on a place and not shut away. Of a room that is what stands on its floor."""
        tree = self.tree
        below = np.arange(node + 1, tree.end[node])
        if tree.is_room[node] and not self.sees_rooms:
            below = below[tree.is_piece[below]]
        things: list[int] = below[self.is_open[tree.around[below]]].tolist()
        return things

    def _detect(self, things: list[int], looked_at: int, station: Station) -> list[Sighting]:
        """What the detector reports of some things. To see a thing is to see what holds it, if that has a label."""
        tree = self.tree
        readings = {thing: reading for thing in things if (reading := self._read(thing, station))}
        holders = {thing: self._named_holder(thing, looked_at) for thing in readings}
        for holder in list(holders.values()):
            while holder != looked_at and not self._is_mapped(holder):
                if not (holder in readings and readings[holder].is_right):
                    readings[holder] = self._recognised(holder)
                holders[holder] = self._named_holder(holder, looked_at)
                holder = holders[holder]
        sightings = []
        for thing in sorted(readings):
            place = tree.paths[holders[thing]]
            if thing in self.instances and readings[thing].is_right:
                self._shown.add(place)
            sightings.append(self._sighting(thing, readings[thing], place))
        return sightings

    def _named_holder(self, thing: int, looked_at: int) -> int:
        """The nearest holder that the robot has a name for."""
        tree = self.tree
        holder = int(tree.parent[thing])
        while not (tree.is_room[holder] or holder == looked_at or self._is_fixture(holder)):
            if self.detector.label(tree.nodes[holder]):
                break
            holder = int(tree.parent[holder])
        return holder

    def _recognised(self, thing: int) -> Verdict:
        """The reading of a thing that cannot be missed."""
        name = self.tree.nodes[thing].name
        if self._is_fixture(thing):
            return Verdict(name, is_right=True, score=None)
        return self.detector.reading(name, self.luck.fixed(self.tree.paths[thing]), is_right=True)

    def _read(self, thing: int, station: Station) -> Verdict | None:
        if self._is_fixture(thing):
            return self._recognised(thing)
        luck = self.luck.of_look(self.tree.paths[thing], self._centre(thing), station)
        return self.detector.read(self.tree.nodes[thing], luck)

    def _is_fixture(self, thing: int) -> bool:
        """Furniture is mapped by its shape and not by the detector, unless it is what the detector is asked for."""
        return thing not in self.instances and is_furniture(self.tree.nodes[thing])

    def _is_mapped(self, node: int) -> bool:
        """Whether it is a room, or a piece of furniture that a look at its room reports."""
        return bool(self.tree.is_room[node] or (self.tree.is_piece[node] and self._is_fixture(node)))

    def _centre(self, node: int) -> Point | None:
        path = self.tree.paths[node]
        return position(self.truth, path) or self.layout.point(self.tree.room[node])

    def _sighting(self, thing: int, reading: Verdict, place: str) -> Sighting:
        """What holds things keeps its name, for actions to use. Under another label, a thing has only a shape."""
        node = self.tree.nodes[thing]
        relation = node.relation if place == node.parent else None
        fields = _fields(node)
        is_place = node.closed or self.tree.end[thing] > thing + 1
        if reading.is_right and (is_place or reading.label == node.name):
            return Sighting(node.name, place, relation, fields, score=reading.score)
        shape = {key: value for key, value in fields.items() if key in ("position", "size", "yaw")}
        return Sighting(reading.label, place, relation, shape, score=reading.score)

    def _false_alarm(self, things: list[int], node: int, station: Station) -> Random | None:
        """The luck of a look that shows no target, if it reports one all the same."""
        if self.target is None or not self.instances.isdisjoint(things):
            return None
        rate = self.robot.detector(self.target.word).false_alarm_rate
        if not rate:
            return None
        luck = self.luck.of_look((self.target.word, self.tree.paths[node]), self._centre(node), station)
        return luck if luck.random() < rate else None

    def _look_alike(self, luck: Random, place: str, spot: Point | None = None) -> Sighting:
        assert self.target is not None
        reading = self.detector.reading(self.target.word, luck, is_right=False)
        return Sighting(reading.label, place, fields={"position": spot} if spot else {}, score=reading.score)

    def _doors(self, node: int) -> Iterator[Sighting]:
        if not self.tree.is_room[node]:
            return
        truth = self.truth
        room = self.tree.paths[node]
        doors = truth.doors.get(room, {}) if self.layout.doorways.has_doors else dict.fromkeys(truth.rooms)
        for other, door in doors.items():
            if other != room:
                yield Sighting(other, room, "door", _fields(truth.nodes[other]) | {"door": door})


def is_furniture(node: Node) -> bool:
    """With its shelves and drawers. A thing of an unknown type is furniture if it stands in a room."""
    kind = kind_of(node.type, furniture=True)
    if kind is None:
        return is_room(node.parent)
    return is_part(kind.name) or (kind.furniture and is_room(node.parent))


def _fields(node: Node) -> dict[str, object]:
    return node_fields(node._replace(elsewhere=None) if node.elsewhere else node)
