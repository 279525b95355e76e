"""What an action shows: a whole place, a whole room, or whatever a subclass says."""

from collections.abc import Iterable, Sequence
from math import log
from typing import Any, NamedTuple

import numpy as np

from ..errors import Error
from ..inference.semiring import ZERO
from ..reasoning import Question, Target
from ..scene import Scene
from ..scene.layout import Layout
from ..scene.schema import Point
from ..scene.tree import Floats, Ints, Mask
from .coverage import Coverage
from .reports import Action, Report, Sighting
from .robot import Detector, Robot
from .views import Views

OVERWHELMING = 1e8  # the likelihood ratio of a detection that is believed even where the target cannot be
ANOTHER_LOOK = "another look, as the detector can err"


class Look(NamedTuple):
    """One report, as it bears on one target. Its sightings are on the map already."""

    report: Report
    scene: Scene  # the expanded one
    place: str  # the action's, as a full path
    nodes: Ints  # that place, and its copies if it may stand elsewhere
    is_open: Mask
    came_from: str  # where the robot was before the action
    detector: Detector
    is_first: bool  # no earlier report of this action has counted
    detected: int | None  # the node in or on which the target was reported
    is_new_detection: bool  # no earlier report of this action had the target
    sightings: Sequence[Sighting] = ()  # those of the report that are, or may be, of the target


class Aim(NamedTuple):
    """The site that a route leads to, and all that a sensor may need to choose a pose."""

    coverage: Coverage
    chances: Floats  # of all slots
    slots: Ints  # those of the site that are still to be searched
    is_open: Mask
    is_shut_away: bool  # a lid must be opened first
    layout: Layout
    at: str
    point: Point | None
    robot: Robot


class Sensor:
    """A look covers all of one piece of furniture that is open, or a room's floor.

    For a sensor of your own, subclass this and write `views`, and `likelihood` too if its errors are not a detector's.
    A sensor keeps nothing: what it has seen is in a `Coverage`.
    """

    name = "places"
    sees_rooms = False  # opening shows what a look would, and the robot enters a room to open or look at it

    def views(self, scene: Scene) -> Views:
        """Where one can look, and what each look covers."""
        return Views(scene, seen_from=scene.tree.piece)

    def likelihood(self, look: Look) -> Floats:
        """The log chance of a report for the target in each slot, (nodes, 2), over that for its being absent."""
        hit_rate = look.detector.hit_rate
        false_alarm_rate = look.detector.false_alarm_rate
        logs = np.zeros((len(look.scene.tree), 2))
        if look.detected is None and look.is_first and self.shows(look.report):
            missed = log((1 - hit_rate) / (1 - false_alarm_rate)) if hit_rate < 1 else ZERO
            logs.flat[self.covered(look, look.nodes.tolist())] = missed
        elif look.detected is not None and look.is_new_detection and false_alarm_rate:
            logs.flat[self.covered(look, [look.detected])] = log(hit_rate / false_alarm_rate)
        return logs

    def shows(self, report: Report) -> bool:
        """Whether the action was one that looks."""
        kind = report.action.action
        return not report.failed and (kind == "look" or (kind == "open" and self.sees_rooms))

    def covered(self, look: Look, nodes: Iterable[int]) -> Ints:
        views = look.scene.derived(self.views)
        return np.concatenate([views.covered(node, look.is_open) for node in nodes])

    def nothing_seen(self, question: Question, searched: Floats, detector: Detector) -> Coverage:
        """The coverage with which a search starts."""
        return Coverage(question, searched)

    def locate(self, scene: Scene, report: Report, detections: Sequence[Any], targets: Sequence[Target]) -> Report:
        """The report with its pose checked, and with its raw detections among the things seen."""
        if report.pose is not None or detections:
            raise Error("A pose and detections need a camera, such as Robot(camera={}).")
        return report

    def observe(self, coverage: Coverage, look: Look) -> Coverage:
        """The coverage after a report."""
        logs = self.likelihood(look)
        if not logs.any():
            return coverage
        # What was ruled out comes back if the target is then reported there.
        revived = np.where((logs > 0) & (coverage.looks == ZERO), -log(OVERWHELMING), coverage.looks)
        return coverage.with_looks(revived + logs)

    def support(self, coverage: Coverage, look: Look, chances: Floats) -> tuple[float, float]:
        """For a detection: the belief that the target is where it was reported, and the looks' log likelihood there."""
        assert look.detected is not None
        slots = self.covered(look, [look.detected])
        return float(chances.ravel()[slots].sum()), float(coverage.log_likelihood.ravel()[slots].max(initial=ZERO))

    def share_shown(self, scene: Scene, places: Sequence[str]) -> Floats | float:
        """How much of each place one look shows."""
        return 1.0

    def aim(self, route: list[Action], aim: Aim) -> list[Action]:
        """The route to a look, with poses if the sensor needs them."""
        return route


class RoomSensor(Sensor):
    """The paper's: one look, or opening a door, shows all of a room that is not inside something closed."""

    name = "rooms"
    sees_rooms = True

    def views(self, scene: Scene) -> Views:
        return Views(scene, seen_from=scene.tree.room)
