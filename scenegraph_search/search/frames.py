"""The belief of a robot with a camera: frames enter the same history as looks do."""

from collections.abc import Callable, Iterable, Sequence
from copy import copy
from typing import Any

import numpy as np

from ..metric.camera import Pose
from ..metric.grid import Array
from ..reasoning import Hint, Model
from ..reasoning.answers import answer
from ..scene import Apartment
from ..scene.layout import room_of
from ..scene.schema import Point
from ..sensors.camera.clues import KINDS, Clue, Sought
from ..sensors.camera.detections import as_point, as_pose
from ..sensors.camera.geometry import room_at, space_of, surface_of
from ..sensors.camera.room import HeatMap, RoomBelief, grid_detector
from .actions import Action, Report, Sighting
from .belief import CONFIRMED, OVERWHELMING, Belief
from .detections import as_sighting, place_sightings
from .robot import CameraSettings, Detector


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
        self.camera = camera
        self.hints = hints
        self.even = False
        self.point: Point | None = None
        self._rooms: dict[str, RoomBelief] = {}
        self._applied = np.zeros(self.history.shape)  # the frames' part of the history
        self._spotted: tuple[str, Array] | None = None  # the room and cells at which the last frame showed the target
        self._on_stairs = False

    def room(self, name: str) -> RoomBelief | None:
        """None for a room without geometry."""
        earlier = self._rooms.get(name)
        if earlier and earlier.fits(self.compiled, name):
            return earlier
        self._rooms.pop(name, None)
        if space := space_of(self.compiled, name, self.camera.cell):
            model = self.model
            clues = [Clue(hint.kind, hint.nodes(model), hint.confidence) for hint in self.hints if hint.kind in KINDS]
            self._rooms[name] = RoomBelief.of(
                self.compiled,
                name,
                space,
                sought=Sought(model.meaning.type, model.listed, clues),
                detector=grid_detector(self.detector.hit_rate, self.detector.false_alarm_rate),
                can_hold=np.asarray(model.places.holds.any(axis=1)),
                earlier=earlier,
            )
        return self._rooms.get(name)

    def slots(self, room: str) -> slice:
        """A room's flat slots."""
        tree = self.model.tree
        return slice(2 * tree.index[room], 2 * int(tree.end[tree.index[room]]))

    def heat_maps(self) -> dict[str, HeatMap]:
        self.refresh()
        chances = answer(self.model, self.history).chances.ravel()
        rooms = ((name, room) for name in self.home.rooms if (room := self.room(name)))
        return {name: room.heat_map(chances[self.slots(name)]) for name, room in rooms}

    def evenly(self) -> "CameraBelief":
        """A copy in which no landmark or hint favours any cell of a place."""
        even = copy(self)
        even.even = True
        even.history = self.history.copy()
        even._applied = self._applied.copy()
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
        if isinstance(detections, dict | str):
            detections = [detections]
        sightings = [as_sighting(one) for one in detections or ()]
        near = room_of(self.home.resolve(action.place))
        return taken, place_sightings(self.home, sightings, near, self._is_target, self.camera, eye)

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
        self._spotted = None
        action = report.action
        planned = _planned(action)
        place = self.home.resolve(action.place)
        if is_new and not report.failed and (action.action != "open" or "/" in place):
            self.point = tuple(there[:2]) if (there := action.pose or report.pose) else None
        # A view that failed, or was taken from elsewhere, is not asked for again.
        if is_new and planned and (is_view or report.failed) and (room := self.room(room_of(place))):
            self._rooms[room_of(place)] = room.dismiss(self.camera.frustum, planned)
        pose = report.pose or (planned if is_view and is_new else None)
        # A pose does not say its floor, and an ordinary look has been counted whole.
        if not pose or report.failed or self._on_stairs or (action.action == "look" and not is_view):
            return
        spots = [seen.fields.get("position") for seen in report.seen if self._is_target(seen)]
        if (report.found and not spots) or any(spot is None for spot in spots):
            return  # the target is somewhere in the picture, so no cell of it is a miss
        if (name := room_at(self.home, pose, near=room_of(place))) and (room := self.room(name)):
            points = [as_point(spot) for spot in spots]
            self._rooms[name] = room.observe(self.camera.frustum, Pose(*pose), points)
            hit = room.cells_at(points)
            self._spotted = (name, hit) if hit.any() else None
            self._apply([name])

    def detect(self, place: str, sees_rooms: bool) -> bool:
        if not (self._spotted and self.detector.false_alarm_rate):
            return super().detect(place, sees_rooms)
        name, hit = self._spotted
        room, chances = self._rooms[name], answer(self.model, self.history).chances.ravel()
        believed = room.posterior(chances[self.slots(name)]).weights()[hit].sum() >= CONFIRMED
        return bool(believed or room.cells.target.likelihood[hit].max() >= OVERWHELMING)

    def _is_target(self, seen: Sighting) -> bool:
        return seen.is_of(self.model.target)

    def _apply(self, names: Iterable[str]) -> None:
        for name in names:
            if room := self.room(name):
                logs, slots = np.log(room.likelihoods(self.even)), self.slots(name)
                self.history.flat[slots] += logs - self._applied.flat[slots]
                self._applied.flat[slots] = logs


def _planned(action: Action) -> Pose | None:
    return as_pose(action.pose) if action.pose and len(action.pose) > 2 else None
