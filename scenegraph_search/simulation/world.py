"""The true home, and what a robot's actions show of it."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from ..reasoning import Target
from ..scene import Node, Scene
from ..scene.home import room_of
from ..scene.layout import Layout
from ..scene.tree import Ints
from ..scene.writing import node_fields
from ..sensors import Action, Report, Robot, Sensor, Sighting


class Optimum(NamedTuple):
    """The fewest metres and the fewest opens with which a robot that is told the answer finds an instance."""

    metres: float
    opens: int


class World:
    """Carries out actions in `truth` with the true `robot`, and counts seconds, metres and opens."""

    def __init__(self, truth: Scene, target: Target, robot: Robot, sensor: Sensor, rng: Generator) -> None:
        self.truth = truth
        self.tree = truth.tree
        self.target = target
        self.robot = robot
        self.sensor = sensor
        self.rng = rng
        self.detector = robot.detector(target.word)
        self.instances: list[int] = target.listed(self.tree).tolist()
        # Each instance has draws of its own, so that its k-th look goes the same way under every strategy.
        self._luck = dict(zip(self.instances, rng.spawn(len(self.instances))))
        self.layout = Layout(truth)
        self.is_open = np.arange(len(self.tree)) == 0
        self.at = truth.start
        self.seconds = 0.0
        self.metres = 0.0
        self.opens = 0
        self._shown: set[str] = set()  # the places at which a real target has been detected

    def perform(self, action: Action) -> Report:
        node = self.tree.index[action.place]
        before = self.seconds
        failed = not self.is_open[self.tree.around[node]]
        if not failed and (action.action == "go" or (self.sensor.sees_rooms and self.tree.is_room[node])):
            failed = not self._go(action.place)
        if action.action == "open" and not failed:
            self.is_open[node] = True
            self.opens += 1
            self.seconds += self.robot.open_seconds
        if action.action == "look":
            self.seconds += self.robot.look_seconds
        report = Report(action, failed=failed, seconds=self.seconds - before)
        if not self.sensor.shows(report):
            return report
        visible = self._visible(node)
        seen = (*self._detected(visible), *self._doors(node))
        is_alarm = self.rng.random() < self.detector.false_alarm_rate and self._luck.keys().isdisjoint(visible)
        return report._replace(seen=seen, found=is_alarm)

    def holds_target(self, place: str | None) -> bool:
        return place in self._shown

    def optimum(self) -> Optimum:
        return self.truth.derived(_optimum, tuple(self.instances))

    def _distance(self, place: str) -> float:
        return float(self.layout.distances([self.at], [place])[0, 0])

    def _go(self, place: str) -> bool:
        metres = self._distance(place)
        if metres == np.inf:
            return False
        self.at = place
        self.metres += metres
        self.seconds += metres / self.robot.speed
        return True

    def _visible(self, node: int) -> list[int]:
        """The things that lie in the slots which a look covers."""
        covered = self.truth.derived(self.sensor.views).covered(node, self.is_open)
        below: Ints = np.arange(node + 1, self.tree.end[node])
        is_covered = np.zeros(2 * (len(below) + 1), dtype=bool)
        is_covered[covered - 2 * node] = True
        visible: list[int] = below[is_covered[self.tree.holder[below] - 2 * node]].tolist()
        return visible

    def _detected(self, visible: list[int]) -> Iterator[Sighting]:
        """The detector may miss a target, and then all that it holds."""
        hidden_until = 0
        for index in visible:
            node = self.tree.nodes[index]
            if index < hidden_until:
                continue
            if index in self._luck:
                if self._luck[index].random() >= self.detector.hit_rate:
                    hidden_until = self.tree.end[index]
                    continue
                self._shown.add(node.parent)
            yield Sighting(node.name, node.parent, node.relation, _fields(node))

    def _doors(self, node: int) -> Iterator[Sighting]:
        if not self.tree.is_room[node]:
            return
        truth = self.truth
        room = room_of(self.tree.paths[node])
        doors = truth.doors.get(room, {}) if self.layout.doorways.has_doors else dict.fromkeys(truth.rooms)
        for other, position in doors.items():
            if other != room:
                yield Sighting(other, room, "door", _fields(truth.nodes[other]) | {"door": position})


def _fields(node: Node) -> dict[str, object]:
    return node_fields(node._replace(elsewhere=None) if node.elsewhere else node)


def _optimum(truth: Scene, instances: tuple[int, ...]) -> Optimum:
    tree = truth.tree
    layout = Layout(truth)
    stops = [tree.paths[tree.piece[tree.parent[instance]]] for instance in instances]
    ways = []
    for instance, stop, metres in zip(instances, stops, layout.distances([truth.start], stops)[0].tolist()):
        if metres == np.inf:
            continue
        rooms = [truth.start, *layout.rooms_between(truth.start, stop)]
        lids = {tree.index[room] for room in rooms if truth.nodes[room].closed}
        lid = tree.around[instance]
        while lid:
            lids.add(lid)
            lid = tree.around[lid]
        ways.append(Optimum(metres, len(lids)))
    return Optimum(min((way.metres for way in ways), default=0.0), min((way.opens for way in ways), default=0))
