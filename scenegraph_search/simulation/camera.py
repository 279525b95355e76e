"""A world that is seen through a camera."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from ..metric.camera import Pose
from ..metric.grid import OBJECT_HEIGHT, Array
from ..metric.space import Space
from ..metric.visibility import see, visible
from ..reasoning import Target
from ..scene import Scene
from ..scene.home import room_of
from ..scene.schema import Point
from ..sensors import Action, Report, Robot, Sensor, Sighting
from ..sensors.camera.geometry import doorways_of, space_of, surface_of
from ..sensors.camera.ways import metres
from .world import World


class CameraWorld(World):
    """A look with a pose shows what is in the picture. An item without a position gets a seeded one on its holder."""

    def __init__(self, truth: Scene, target: Target, robot: Robot, sensor: Sensor, rng: Generator) -> None:
        super().__init__(truth, target, robot, sensor, rng)
        assert robot.camera
        self.camera = robot.camera
        self.point: Point | None = None
        self._seed = int(rng.integers(2**31))
        self._goal: Point | None = None
        self._spots: dict[str, dict[int, Point]] = {}
        self._in_picture: list[int] | None = None

    def perform(self, action: Action) -> Report:
        tree = self.tree
        node = tree.index[action.place]
        room = room_of(action.place)
        doorways = tuple(doorways_of(self.truth, room, self.is_open, self.camera.cell).values())
        self._goal = action.pose and action.pose[:2]
        self._in_picture = None
        is_opened = tree.closed[node] and self.is_open[node] and not tree.is_room[node]
        space = space_of(self.truth, room, self.camera.cell)
        if not (space and action.action == "look" and action.pose and len(action.pose) > 2) or is_opened:
            return super().perform(action)
        pose = Pose(*action.pose)
        spots = self.spots(room)
        points = np.reshape([space.above_floor(spot) for spot in spots.values()], (-1, 3))
        shown = np.array(list(spots))[visible(space, self.camera.frustum, pose, points, doorways)[0]]
        # To see a thing is to see what holds it.
        things = range(tree.room[node] + 1, tree.end[tree.room[node]])
        self._in_picture = [thing for thing in things if _holds(tree.end, thing, shown)]
        report = super().perform(action)
        seen = list(self._located(report.seen, spots))
        if report.found:
            seen += self._false_alarm(room, space, pose)
        return report._replace(seen=tuple(seen), found=False, pose=pose)

    def spots(self, room: str) -> dict[int, Point]:
        """The point that a view must hold to show each thing in the open, by the thing's index in the tree."""
        if room not in self._spots:
            self._spots[room] = self._place(room)
        return self._spots[room]

    def _place(self, room: str) -> dict[int, Point]:
        space = space_of(self.truth, room, self.camera.cell)
        if space is None:
            return {}
        tree = self.tree
        first = tree.index[room]
        spots: dict[int, Point] = {}
        rng = np.random.default_rng([self._seed, first])
        for j in range(first + 1, tree.end[first]):
            node, wanted = tree.nodes[j], j in self.instances
            name = surface_of(self.truth, space, node.parent)
            is_furniture = tree.depth[j] == 2 and (node.name in space.pieces or not node.position)
            if tree.around[j] > first or name is None or (is_furniture and not wanted):
                continue
            x, y, z = _draw(space, space.surfaces[name], rng)
            drawn = (*(np.array([x, y]) + rng.uniform(-0.5, 0.5, 2) * space.cell), z)
            spot = spots.get(int(tree.parent[j]), drawn)
            own = list(node.position or ())
            if len(own) == 3 and node.size:  # a tall thing is seen by its foot
                own[2] -= max(node.size[2] / 2 - OBJECT_HEIGHT, 0)
            spots[j] = tuple(round(float(v), 3) for v in (*own, *spot[len(own) :]))
        return spots

    def _located(self, sightings: tuple[Sighting, ...], spots: dict[int, Point]) -> Iterator[Sighting]:
        for seen in sightings:
            if seen.relation != "door" and (spot := spots.get(self.tree.index[f"{seen.place}/{seen.name}"])):
                yield replace(seen, fields={"position": spot, **seen.fields})

    def _false_alarm(self, room: str, space: Space, pose: Pose) -> Iterator[Sighting]:
        sight = see(space, self.camera.frustum, pose)
        shown = np.zeros(space.holds.shape, bool)
        shown[sight.window] = sight.values > 0
        if shown.any():
            spot = _draw(space, np.flatnonzero(shown), self.rng)
            yield Sighting(
                self.target.word,
                f"{room}/{space.holder(space.above_floor(spot))}".rstrip("/"),
                fields={"position": spot},
            )

    def _visible(self, node: int) -> list[int]:
        return super()._visible(node) if self._in_picture is None else self._in_picture

    def _distance(self, place: str) -> float:
        length = super()._distance(place)
        if length < np.inf and self._goal:
            return float(metres(self.layout, self.at, self.point, place, np.array([self._goal]), self.camera.cell)[0])
        return length

    def _go(self, place: str) -> bool:
        if went := super()._go(place):
            self.point = self._goal
        return went


def _draw(space: Space, cells: Array, rng: Generator) -> Point:
    """The position, in the home's own numbers, of a thing in one of some cells."""
    x, y, z = space.points(rng.choice(cells, 1))[0].tolist()
    return x, y, z + space.level


def _holds(end: Array, node: int, others: Array) -> bool:
    return bool(((others >= node) & (others < end[node])).any())
