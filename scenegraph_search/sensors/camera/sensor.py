"""A camera as a sensor: a look covers what its picture shows."""

from collections.abc import Sequence
from math import dist, log
from typing import Any

import numpy as np

from ...metric.camera import Pose
from ...reasoning import Hint, Question, Target
from ...scene import Scene
from ...scene.home import is_room, room_of, stop_of
from ...scene.schema import Point
from ...scene.tree import Floats, Mask
from ..coverage import Coverage
from ..reports import Action, Report, Sighting
from ..robot import CameraSettings, Detector
from ..sensor import ANOTHER_LOOK, Aim, Look, Sensor
from .coverage import CameraCoverage
from .detections import as_point, as_pose
from .geometry import room_at, space_of, surface_of
from .poses import best_view, facing, share_shown
from .room import grid_detector
from .sightings import as_sighting, place_sightings
from .stands import views_of
from .ways import metres

HERE = 0.01  # metres


class CameraSensor(Sensor):
    """Where a place has no geometry, or lies behind a lid, a look is an ordinary one and covers all of it."""

    name = "camera"

    def __init__(self, settings: CameraSettings, hints: Sequence[Hint] = ()) -> None:
        self.settings = settings
        self.camera = settings.frustum
        self.hints = tuple(hints)

    def nothing_seen(self, question: Question, searched: Floats, detector: Detector) -> Coverage:
        for_cells = grid_detector(detector.hit_rate, detector.false_alarm_rate)
        return CameraCoverage(question, searched, self.settings.cell, for_cells, self.hints)

    def locate(self, scene: Scene, report: Report, detections: Sequence[Any], targets: Sequence[Target]) -> Report:
        def is_target(seen: Sighting) -> bool:
            return any(seen.match(target) for target in targets)

        pose = None if report.pose is None else as_pose(report.pose)
        near = room_of(scene.resolve(report.action.place))
        sightings = [as_sighting(detection) for detection in detections]
        located = place_sightings(scene, sightings, near, is_target, self.settings, pose or _planned(report.action))
        return report._replace(seen=report.seen + located, pose=pose)

    def observe(self, coverage: Coverage, look: Look) -> Coverage:
        assert isinstance(coverage, CameraCoverage)
        report = look.report
        is_view = self._is_view(look)
        planned = _planned(report.action)
        if look.is_first and planned and (is_view or report.failed):
            # A view that failed, or was taken from elsewhere, is not asked for again.
            name = room_of(look.place)
            if room := coverage.room(name):
                coverage = coverage.with_room(name, room.dismiss(self.camera, planned))
        if frame := self._frame(coverage, look):
            name, pose, spots = frame
            if room := coverage.room(name):
                coverage = coverage.with_room(name, room.observe(self.camera, pose, spots))
                if room.cells_at(spots).any():
                    return coverage
        if is_view and look.detected is None:
            return coverage
        return super().observe(coverage, look)

    def support(self, coverage: Coverage, look: Look, chances: Floats) -> tuple[float, float]:
        assert isinstance(coverage, CameraCoverage)
        if frame := self._frame(coverage, look):
            name, _, spots = frame
            room = coverage.room(name)
            if room and (cells := room.cells_at(spots)).any():
                weights = room.posterior(chances.ravel()[coverage.slots(name)]).weights()
                return float(weights[cells].sum()), log(room.cells.target.likelihood[cells].max())
        return super().support(coverage, look, chances)

    def share_shown(self, scene: Scene, places: Sequence[str]) -> Floats:
        return np.array([share_shown(scene, place, self.camera) for place in places])

    def aim(self, route: list[Action], aim: Aim) -> list[Action]:
        """A strategy has chosen the place, and this chooses the pose to see it from."""
        *before, look = route
        coverage = aim.coverage
        assert isinstance(coverage, CameraCoverage)
        scene = coverage.question.scene
        stop = stop_of(look.place)
        name = room_of(stop)
        room = coverage.room(name)
        if room is None or surface_of(scene, room.space, stop) is None:
            return route

        def seconds_to(points: Floats) -> Floats:
            return metres(aim.layout, aim.at, aim.point, stop, points, self.settings.cell) / aim.robot.speed

        def seconds_to_see(points: Floats) -> Floats:
            return seconds_to(points) + aim.robot.look_seconds

        views = views_of(scene, name, room.space, self.camera, self.settings.radius)
        slots = coverage.slots(name)
        pose = None
        if aim.is_shut_away or not self._has_views(scene, look.place, aim.is_open):
            pose = facing(scene, look.place, room.space, views)
        elif view := best_view(
            room, views, aim.chances.ravel()[slots], aim.slots - slots.start, seconds_to_see, coverage.even
        ):
            pose, chance = view
            look = look._replace(chance=chance, reason=look.reason.replace(ANOTHER_LOOK, "another view"))
        if pose is None:
            return [*before, look._replace(reason=f"no view holds the rest of it, so look closely; {look.reason}")]

        opens = [step for step in before if step.action == "open"]
        steps = [*(step for step in opens if not is_room(step.place)), look]
        is_there = aim.point is not None and room_of(aim.at) == name and dist(aim.point, pose[:2]) < HERE
        if not is_there:
            steps.insert(0, Action("go", stop, seconds=float(seconds_to(np.array([pose[:2]]))[0])))
        doors = [step for step in opens if is_room(step.place)]
        return [*doors, *(step._replace(pose=pose, chance=look.chance, reason=look.reason) for step in steps)]

    def _frame(self, coverage: Coverage, look: Look) -> tuple[str, Pose, list[Point]] | None:
        """A report's room and pose, and the spots at which it shows the target; None if it says nothing of cells."""
        report = look.report
        action = report.action
        is_view = self._is_view(look)
        pose = report.pose or (_planned(action) if is_view and look.is_first else None)
        if not pose or report.failed or (action.action == "look" and not is_view):  # an ordinary look counts whole
            return None
        floors = {look.scene.nodes[room_of(place)].floor for place in (look.came_from, look.place)}
        if action.action == "go" and len(floors) > 1:  # a pose does not say its floor
            return None
        spots = [seen.fields.get("position") for seen in look.sightings]
        if (look.detected is not None and not spots) or any(spot is None for spot in spots):
            return None  # the target is somewhere in the picture, so no cell of it is a miss
        name = room_at(look.scene, pose, near=room_of(look.place))
        return (name, Pose(*pose), [as_point(spot) for spot in spots]) if name else None

    def _is_view(self, look: Look) -> bool:
        """Whether a look covers what its camera shows, and not all of its place as an ordinary one does."""
        report = look.report
        has_heading = len(report.action.pose or report.pose or ()) > 2
        return report.action.action == "look" and has_heading and self._has_views(look.scene, look.place, look.is_open)

    def _has_views(self, scene: Scene, place: str, is_open: Mask) -> bool:
        """Whether a place is seen in pictures: it has geometry, and is no container that was opened, nor inside one."""
        tree = scene.tree
        node = tree.index[place]
        is_opened = tree.closed[node] and is_open[node] and not tree.is_room[node]
        if is_opened or tree.around[node] > tree.room[node]:
            return False
        space = space_of(scene, room_of(place), self.settings.cell)
        return space is not None and surface_of(scene, space, place) is not None


def _planned(action: Action) -> Pose | None:
    return as_pose(action.pose) if action.pose and len(action.pose) > 2 else None
