"""What an action shows: a whole place, a whole room, or whatever a subclass says."""

from collections.abc import Collection
from math import inf, log
from typing import NamedTuple

import numpy as np

from ..inference.semiring import ZERO
from ..scene import Scene
from ..scene.schema import Point
from ..scene.surveys import unexplored_rooms
from ..scene.tree import Bools, Floats, Ints
from .coverage import Coverage, Evidence
from .goals import Stands
from .pictures import Pictures
from .reports import Action, Goal, Report
from .robot import Detector, Robot
from .views import Views


class Look(NamedTuple):
    """One report, for a sensor to say what it has covered. Its sightings are on the map already."""

    report: Report
    scene: Scene  # the expanded one
    place: str  # the action's, as a full path
    nodes: Ints  # that place, and its copies if it may stand elsewhere
    is_open: Bools
    came_from: str  # where the robot was before the action
    robot: Robot
    detector: Detector
    is_first: bool  # no earlier report of this action has counted


class Sensor:
    """A look covers all of one piece of furniture that is open, or a room's floor.

    For a sensor of your own, subclass this and write `views`, and `likelihood` too if its misses are not a detector's.
    A sensor keeps nothing: what it has seen is in the belief.
    """

    name = "places"
    sees_rooms = False  # opening shows what a look would, and the robot enters a room to open or look at it

    def views(self, scene: Scene) -> Views:
        """Where one can look, and what each look covers."""
        return Views(scene, seen_from=scene.tree.piece)

    def likelihood(self, look: Look) -> Floats:
        """The log chance that a look misses the target in each slot, (nodes, 2), over that for its being absent."""
        hit_rate = look.detector.hit_rate
        logs = np.zeros((len(look.scene.tree), 2))
        missed = log((1 - hit_rate) / (1 - look.detector.false_alarm_rate)) if hit_rate < 1 else ZERO
        logs.flat[self.covered(look)] = missed
        logs[unexplored_rooms(look.scene)] = 0  # its slot stands for unknown furniture, and its surveys count instead
        return logs

    def shows(self, report: Report) -> bool:
        """Whether the action was one that looks."""
        kind = report.action.action
        return not report.failed and (kind == "look" or (kind == "open" and self.sees_rooms))

    def covered(self, look: Look) -> Ints:
        """The flat slots that a report has covered whole."""
        if not (look.is_first and self.shows(look.report)):
            return np.zeros(0, dtype=np.intp)
        views = look.scene.derived(self.views)
        return np.concatenate([views.covered(node, look.is_open) for node in look.nodes.tolist()])

    def beyond_sight(self, look: Look) -> Ints:
        """The flat slots of which a report shows that no look will see the rest."""
        return np.zeros(0, dtype=np.intp)

    def shows_point(self, scene: Scene, report: Report, place: str, point: Point, body: float = 0.0) -> bool:
        """Whether a picture held a thing that reaches `body` metres from a position. A look at a place gives none."""
        return False

    def with_frame(self, pictures: Pictures, look: Look, time: float, scope: int, began: float) -> Pictures:
        """The pictures after a report, in a task that `began` at some time. Only a camera takes any."""
        return pictures

    def coverage(self, evidence: Evidence) -> Coverage:
        """What all looks and pictures say of one target."""
        return Coverage(evidence)

    def reach(self, pictures: Pictures, size: Point | None) -> float:
        """The metres within which it makes out a thing of some size."""
        return inf

    def frames_of(self, pictures: Pictures, scene: Scene, path: str, scopes: Collection[int], after: float) -> Floats:
        """The effective number of looks that some pictures have had at each spot where a thing may lie."""
        return np.zeros(1)

    def share_shown(self, scene: Scene, places: list[str]) -> Floats | float:
        """How much of each place one look shows."""
        return 1.0

    def fit_stands(self, scene: Scene, place: str, stands: Stands, spot: Point | None) -> Stands:
        """The stands from which it can look into a place, or at a spot there."""
        return stands

    def posed(self, scene: Scene, look: Action, goal: Goal, spot: Point | None) -> Action:
        """A look into a place, or at a spot there, from a goal."""
        return look._replace(goal=goal)


class RoomSensor(Sensor):
    """The paper's: one look, or opening a door, shows all of a room that is not inside something closed."""

    name = "rooms"
    sees_rooms = True

    def views(self, scene: Scene) -> Views:
        return Views(scene, seen_from=scene.tree.room)
