"""The belief of a robot with a camera: frames enter the same history as looks do."""

from collections.abc import Callable, Iterable, Sequence
from copy import copy
from typing import Any, NamedTuple

import numpy as np
import shapely

from ..metric.camera import Pose
from ..metric.grid import Array, Grid
from ..reasoning import Hint, Model
from ..reasoning.answers import answer
from ..scene import Apartment
from ..scene.layout import room_of
from ..scene.schema import Point
from .actions import Action, Report, Sighting
from .belief import CONFIRMED, OVERWHELMING, Belief
from .detections import as_point, as_pose, as_sighting, place_sightings
from .geometry import space_of, surface_of
from .robot import CameraSettings, Detector
from .surfaces import TRIED, Surfaces


class HeatMap(NamedTuple):
    """The probability of each cell of a room, which sums to the room's."""

    grid: Grid
    probabilities: Array


class CameraBelief(Belief):
    """`point` is where the robot stands, if it is at a pose. A room gets its cells when they are first needed."""

    def __init__(
        self,
        home: Apartment,
        model_of: Callable[[Apartment], Model],
        detector: Detector,
        at: str,
        camera: CameraSettings,
        hints: Sequence[Hint],
    ) -> None:
        super().__init__(home, model_of, detector, at)
        self.camera, self.hints, self.even = camera, hints, False
        self.point: Point | None = None
        self._rooms: dict[str, Surfaces] = {}
        self._applied = np.zeros(self.history.shape)  # the frames' part of the history
        self._spotted: tuple[str, Array] | None = None  # the room and points at which the last frame showed the target
        self._on_stairs = False

    def room(self, name: str) -> Surfaces | None:
        """None for a room without geometry."""
        tree, old = self.model.tree, self._rooms.get(name)
        if old and old.nodes == tree.nodes[tree.index[name] : tree.end[tree.index[name]]]:
            return old
        self._rooms.pop(name, None)
        if space := space_of(self.compiled, name, self.camera.cell):
            self._rooms[name] = Surfaces(self.model, name, space, self.hints, self.detector, old)
        return self._rooms.get(name)

    def slots(self, room: str) -> slice:
        """A room's flat slots."""
        tree = self.model.tree
        return slice(2 * tree.index[room], 2 * int(tree.end[tree.index[room]]))

    def heat_maps(self) -> dict[str, HeatMap]:
        self.refresh()
        chances = answer(self.model, self.history).chances.ravel()
        rooms = ((name, room) for name in self.home.rooms if (room := self.room(name)))
        return {name: HeatMap(room.space.grid, room.heat(chances[self.slots(name)])) for name, room in rooms}

    def evenly(self) -> "CameraBelief":
        """A copy in which no landmark or hint favours any cell of a place."""
        even = copy(self)
        even.even, even.history, even._applied = True, self.history.copy(), self._applied.copy()
        even._apply(list(self._rooms))
        return even

    def refresh(self, items: bool = True, moved: Callable[[str], str] = str) -> None:
        if not self.stale:  # items always matter here, as they are landmarks
            return
        stays = np.array([moved(path) == path for path in self.model.tree.paths])
        self.history[stays] -= self._applied[stays]  # what was carried off takes the views of it along
        super().refresh(True, moved)
        self._applied = np.zeros(self.history.shape)
        self._apply(list(self._rooms))

    def read(
        self, action: Action, pose: Iterable[float] | None, detections: Iterable[Any]
    ) -> tuple[Pose | None, tuple[Sighting, ...]]:
        """Check a frame, and find the place of each detection."""
        taken = None if pose is None else as_pose(pose)
        eye = taken or _planned(action)
        sightings = [
            as_sighting(one) for one in ([detections] if isinstance(detections, dict | str) else detections or ())
        ]
        place = self.home.resolve(action.place)

        def room_at(point: Sequence[float]) -> str | None:
            return self._room_at(place, point, self.camera.radius)

        return taken, place_sightings(self.home, sightings, room_at, self._is_target, self.camera, eye)

    def is_view(self, action: Action, pose: Sequence[float] | None) -> bool:
        """Whether a look covers what its camera shows, and not all of its place as an ordinary one does."""
        if action.action != "look" or len(action.pose or pose or ()) <= 2:
            return False
        self.refresh()
        tree, place = self.model.tree, self.home.resolve(action.place)
        i, room = tree.index[place], self.room(room_of(place))
        opened = tree.depth[i] > 1 and self.is_open[i] and tree.nodes[i].closed
        inside = tree.around[i] > tree.room[i]
        return bool(room and not (opened or inside) and surface_of(self.home, room.space, place) is not None)

    def take(self, action: str, place: str, failed: bool, sees_rooms: bool, missed: bool) -> None:
        floors = {self.home.nodes[room_of(path)].floor for path in (self.at, place)}
        self._on_stairs = action == "go" and len(floors) > 1
        super().take(action, place, failed, sees_rooms, missed)

    def watch(self, report: Report, is_view: bool, is_new: bool) -> None:
        """Take in where a report leaves the robot, and its frame."""
        self.refresh()
        action, planned, self._spotted = report.action, _planned(report.action), None
        place, frustum = self.home.resolve(action.place), self.camera.frustum
        if is_new and not report.failed and (action.action != "open" or "/" in place):
            self.point = tuple(there[:2]) if (there := action.pose or report.pose) else None
        # A view that failed, or was taken from elsewhere, is not asked for again.
        if is_new and planned and (is_view or report.failed) and (room := self.room(room_of(place))):
            room.mark(TRIED, planned, room.space.see(frustum, planned))
        pose = report.pose or (planned if is_view and is_new else None)
        # A pose does not say its floor, and an ordinary look has been counted whole.
        if not pose or report.failed or self._on_stairs or (action.action == "look" and not is_view):
            return
        spots = [seen.fields.get("position") for seen in report.seen if self._is_target(seen)]
        if (report.found and not spots) or any(spot is None for spot in spots):
            return  # the target is somewhere in the picture, so no cell of it is a miss
        if (name := self._room_at(place, pose, 0)) and (room := self.room(name)):
            hit = room.observe(frustum, Pose(*pose), [as_point(spot) for spot in spots])
            self._spotted = (name, hit) if hit.any() else None
            self._apply([name])

    def detect(self, place: str, sees_rooms: bool) -> bool:
        if not (self._spotted and self.detector.false_alarm_rate):
            return super().detect(place, sees_rooms)
        name, hit = self._spotted
        room, chances = self._rooms[name], answer(self.model, self.history).chances.ravel()
        believed = room.masses(chances[self.slots(name)])[hit].sum() >= CONFIRMED
        return bool(believed or room.likelihood[hit].max() >= OVERWHELMING)

    def _is_target(self, seen: Sighting) -> bool:
        return seen.is_of(self.model.target)

    def _apply(self, names: Iterable[str]) -> None:
        for name in names:
            if room := self.room(name):
                logs, slots = np.log(room.likelihoods[int(self.even)]), self.slots(name)
                self.history.flat[slots] += logs - self._applied.flat[slots]
                self._applied.flat[slots] = logs

    def _room_at(self, place: str, point: Sequence[float], within: float) -> str | None:
        """The room at a point, on the floor of a place; that of the place where two meet."""
        nodes, here, spot = self.home.nodes, room_of(place), shapely.Point(point[:2])
        if (outline := nodes[here].outline) and shapely.Polygon(outline).covers(spot):
            return here
        rooms = [room for room in self.home.rooms if nodes[room].floor == nodes[here].floor]
        gaps = {room: shapely.Polygon(outline).distance(spot) for room in rooms if (outline := nodes[room].outline)}
        return min((room for room in gaps if gaps[room] <= within), key=gaps.__getitem__, default=None)


def _planned(action: Action) -> Pose | None:
    return as_pose(action.pose) if action.pose and len(action.pose) > 2 else None
