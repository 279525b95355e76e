"""A strategy chooses the place, and this the pose to see it from."""

from dataclasses import replace
from math import dist, log

import numpy as np

from ..metric.camera import Pose
from ..metric.grid import Array
from ..metric.views import ViewSet
from ..scene.layout import room_of
from ..sensors.camera.geometry import surface_of
from ..sensors.camera.poses import best_view, facing, share_shown
from ..sensors.camera.room import RoomBelief
from ..sensors.camera.stands import views_of
from ..sensors.camera.ways import metres
from .actions import Action
from .choices import AGAIN, SEARCHED, Choice
from .frames import CameraBelief
from .robot import Robot

HERE = 0.01  # metres


class ViewChoice(Choice):
    belief: CameraBelief

    def __init__(self, belief: CameraBelief, robot: Robot, maximise: bool = False) -> None:
        super().__init__(belief, robot, maximise)
        if self.outcome:  # a wrong hint or landmark must not end the search with cells unseen
            super().__init__(belief.evenly(), robot, maximise)
        if not self.outcome:  # one view shows only a part of a floor
            camera = belief.camera.frustum
            shown = [share_shown(belief.compiled, place, camera) for place in self.situation.places]
            chance = self.situation.chance * shown
            self.situation = replace(self.situation, chance=chance / chance.sum())

    def route(self, choice: int) -> list[Action]:
        *before, look = super().route(choice)
        belief, site = self.belief, self.situation.sites[choice]
        stop, room = self.model.tree.paths[self.sites.stop[site]], belief.room(room_of(look.place))
        if room is None or surface_of(belief.compiled, room.space, stop) is None:
            return [*before, look]
        views = views_of(belief.compiled, room_of(stop), room.space, belief.camera.frustum, belief.camera.radius)
        chance, why = look.chance, look.reason
        if self.situation.lids[choice].max() > self.model.tree.index[room_of(stop)] or not self._is_view(look):
            pose = facing(belief.compiled, look.place, room.space, views)
        elif view := self._view(room, views, stop, self.sites.slots_of(site)):
            pose, chance = view
            why = why.replace(AGAIN, "another view")
        else:
            pose = None
        if pose is None:
            return [*before, look._replace(reason=f"no view holds the rest of it, so look closely; {why}")]

        doors = [step for step in before if step.action == "open" and "/" not in step.place]
        lids = [step for step in before if step.action == "open" and "/" in step.place]
        go = Action("go", stop, seconds=float(self._seconds(stop, np.array([pose[:2]]))[0]))
        here = belief.point and room_of(belief.at) == room_of(stop) and dist(belief.point, pose[:2]) < HERE
        steps = [*lids, look] if here else [go, *lids, look]
        return [*doors, *(step._replace(pose=pose, chance=chance, reason=why) for step in steps)]

    def _is_view(self, look: Action) -> bool:
        return self.belief.is_view(look._replace(pose=Pose(0, 0)), None)

    def _view(self, room: RoomBelief, views: ViewSet, stop: str, slots: Array) -> tuple[Pose, float] | None:
        """The best view of those of a site's slots that are still to be searched."""
        span = self.belief.slots(room_of(stop))
        left = slots[self.belief.history.ravel()[slots] > log(SEARCHED)]

        def seconds(points: Array) -> Array:
            return self._seconds(stop, points) + self.robot.look_seconds

        return best_view(room, views, self.chances.ravel()[span], left - span.start, seconds, self.belief.even)

    def _seconds(self, stop: str, points: Array) -> Array:
        belief = self.belief
        return metres(belief.layout, belief.at, belief.point, stop, points, belief.camera.cell) / self.robot.speed
