"""The true home, and what a robot's actions show of it."""

from collections.abc import Iterator
from typing import Literal

import numpy as np
from numpy.random import Generator

from ..errors import Error
from ..knowledge import understand
from ..reasoning import Target
from ..reasoning.places import is_part
from ..scene import Apartment, Node
from ..scene.layout import Layout, room_of
from ..scene.writing import node_fields
from ..search import Action, Report, Robot, Sighting

Rules = Literal["default", "paper"]
PAPER_ROBOT = Robot(sees_rooms=True, hit_rate=1)


def staged(home: Apartment, rules: Rules) -> Apartment:
    """The home as a world has it: in the paper's, every room starts closed."""
    if rules not in ("default", "paper"):
        raise Error(f"The world is 'default' or 'paper', not {rules!r}.")

    def shut() -> Apartment:
        closed = home.copy()
        for room in home.rooms:
            closed.update(room, closed=True)
        return closed

    return home.cached(f"world {rules}", shut if rules == "paper" else home.copy)


def first_map(truth: Apartment, target: Target, mapped: bool = True) -> Apartment:
    """What the robot starts with: the rooms and the furniture in plain view, or only the room where it stands."""

    def draw() -> Apartment:
        known, tree = Apartment(truth.name, truth.tidy), truth.tree
        known.map = truth.map
        for i, node in enumerate(tree.nodes[1:], 1):
            fixed = tree.depth[i] <= 2 or (tree.around[i] <= tree.room[i] and _is_built_in(node))
            wanted = fixed and not target.matches(node) if mapped else tree.paths[i] == truth.start
            if wanted and (not node.parent or node.parent in known.nodes):
                known.insert(node._replace(elsewhere=None))
        for room, doors in truth.doors.items() if mapped else ():
            for other, position in doors.items():
                known.connect(room, other, position)
        known.start = truth.start
        return known

    return truth.cached(("map", target, mapped), draw)


def _is_built_in(node: Node) -> bool:
    return is_part(understand(node.type, True).type)


class World:
    """Carries out actions in `truth` with the true `robot`, and counts seconds, metres and opens."""

    def __init__(self, truth: Apartment, target: Target, robot: Robot, rng: Generator) -> None:
        self.truth, self.tree, self.target, self.robot, self.rng = truth, truth.tree, target, robot, rng
        self.detector = robot.detector(target.word)
        self.instances: list[int] = truth.cached(
            ("instances", target), lambda: [i for i, node in enumerate(self.tree.nodes) if target.matches(node)]
        )
        # Each instance has draws of its own, so that its k-th look goes the same way under every strategy.
        self._luck = dict(zip(self.instances, rng.spawn(len(self.instances))))
        self.layout = Layout.of(truth)
        self.is_open = np.arange(len(self.tree)) == 0
        self.at, self.seconds, self.metres, self.opens = truth.start, 0.0, 0.0, 0
        self.shown: set[str] = set()  # the places at which a real target has been detected

    def perform(self, action: Action) -> Report:
        robot, tree, before = self.robot, self.tree, self.seconds
        i = tree.index[action.place]
        failed = not self.is_open[tree.around[i]]
        if not failed and (action.action == "go" or (robot.sees_rooms and tree.depth[i] == 1)):
            failed = not self._go(action.place)
        if not failed and action.action == "open":
            self.is_open[i] = True
            self.opens += 1
            self.seconds += robot.open_seconds
        self.seconds += robot.look_seconds * (action.action == "look")
        sees = not failed and (action.action == "look" or (action.action == "open" and robot.sees_rooms))
        seen = list(self._look(i)) if sees else []
        alarm = sees and self.rng.random() < self.detector.false_alarm_rate and not self._in_view(i)
        return Report(action, tuple(seen), alarm, failed, self.seconds - before)

    def holds_target(self, place: str | None) -> bool:
        return place in self.shown

    def best(self) -> tuple[float, int]:
        """The fewest metres and the fewest opens with which a robot that is told the answer finds an instance."""
        return self.truth.cached(("best", self.target), self._best)

    def _best(self) -> tuple[float, int]:
        tree, start, ways = self.tree, self.truth.start, []
        for i in self.instances:
            stop = tree.paths[tree.piece[tree.parent[i]]]
            if (metres := self._metres(start, stop)) < np.inf:
                rooms = [start, *self.layout.rooms_between(start, stop)]
                lids = {tree.index[room] for room in rooms if self.truth.nodes[room].closed}
                while i := tree.around[i]:
                    lids.add(i)
                ways.append((metres, len(lids)))
        return (min(m for m, _ in ways), min(n for _, n in ways)) if ways else (0.0, 0)

    def _metres(self, origin: str, goal: str) -> float:
        row = self.truth.cached(("true metres", origin), dict[str, float])
        if goal not in row:
            row[goal] = float(self.layout.distances([origin], [goal])[0, 0])
        return row[goal]

    def _distance(self, place: str) -> float:
        return self._metres(self.at, place)

    def _go(self, place: str) -> bool:
        if (metres := self._distance(place)) == np.inf:
            return False
        self.at = place
        self.metres += metres
        self.seconds += metres / self.robot.speed
        return True

    def _in_view(self, i: int) -> list[int]:
        return [j for j in self._visible(i) if j in self.instances]

    def _visible(self, i: int) -> list[int]:
        """From afar, a look at a room shows what stands in it, but nothing that lies on that."""
        tree = self.tree
        below = np.arange(i + 1, tree.end[i])
        visible = self.is_open[tree.around[below]]
        if tree.depth[i] == 1 and not self.robot.sees_rooms:
            visible &= tree.depth[below] == 2
        nodes: list[int] = below[visible].tolist()
        return nodes

    def _look(self, i: int) -> Iterator[Sighting]:
        tree, truth, hidden_until = self.tree, self.truth, 0
        sightings = truth.cached("sightings", dict[int, Sighting])
        for j in self._visible(i):
            node = tree.nodes[j]
            if j < hidden_until:
                continue
            if j in self.instances:
                if self._luck[j].random() >= self.detector.hit_rate:
                    hidden_until = tree.end[j]
                    continue
                self.shown.add(node.parent)
            if j not in sightings:
                sightings[j] = Sighting(node.name, node.parent, node.relation, _looks(node))
            yield sightings[j]
        if tree.depth[i] == 1:
            room = room_of(tree.paths[i])
            doors = truth.doors.get(room, {}) if any(truth.doors.values()) else dict.fromkeys(truth.rooms)
            for other, position in doors.items():
                if other != room:
                    yield Sighting(other, room, "door", _looks(truth.nodes[other]) | {"door": position})


def _looks(node: Node) -> dict[str, object]:
    return node_fields(node._replace(elsewhere=None))
