"""A strategy chooses the place, and this the pose to see it from."""

from dataclasses import replace
from math import dist, log

import numpy as np
import shapely

from ..metric.camera import Pose
from ..metric.grid import Array
from ..metric.space import Piece
from ..scene.layout import room_of
from .actions import Action
from .choices import AGAIN, SEARCHED, Choice
from .frames import CameraBelief
from .geometry import metres, surface_of, vantages_of
from .robot import Robot
from .surfaces import MISSED, TRIED, Surfaces

GOOD_VIEW = 0.8  # a view shows at least this share of what the best view shows of its place
IN_SIGHT = 0.5  # once views can show less than this share of a place's chance, it gets an ordinary look
SLIGHT = 0.02  # the weight of a slot that has no chance, but has not been seen
FLOOR_SHOWN = 0.5  # of a view's wedge, as the rest is too near or behind furniture
HERE = 0.01  # metres


class ViewChoice(Choice):
    belief: CameraBelief

    def __init__(self, belief: CameraBelief, robot: Robot, maximise: bool = False) -> None:
        super().__init__(belief, robot, maximise)
        if self.outcome:  # a wrong hint or landmark must not end the search with cells unseen
            super().__init__(belief.evenly(), robot, maximise)
        if not self.outcome:  # one view shows only a part of a floor
            chance = self.situation.chance * [self._share_shown(place) for place in self.situation.places]
            self.situation = replace(self.situation, chance=chance / chance.sum())

    def route(self, choice: int) -> list[Action]:
        *before, look = super().route(choice)
        belief, site = self.belief, self.situation.sites[choice]
        stop, room = self.model.tree.paths[self.sites.stop[site]], belief.room(room_of(look.place))
        if room is None or surface_of(belief.compiled, room.space, stop) is None:
            return [*before, look]
        chance, why = look.chance, look.reason
        if self.situation.lids[choice].max() > self.model.tree.index[room_of(stop)] or not self._is_view(look):
            pose = self._facing(room, stop, look.place)
        elif view := self._view(room, stop, self.sites.slots_of(site)):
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
        steps = [*[go] * (not here), *lids, look]
        return [*doors, *(step._replace(pose=pose, chance=chance, reason=why) for step in steps)]

    def _is_view(self, look: Action) -> bool:
        return self.belief.is_view(look._replace(pose=Pose(0, 0)), None)

    def _view(self, room: Surfaces, stop: str, slots: Array) -> tuple[Pose, float] | None:
        """Of the views that show a site well, the one with the most chance in the whole picture for each second."""
        belief, span = self.belief, self.belief.slots(room_of(stop))
        vantages = vantages_of(belief.compiled, room_of(stop), room.space, belief.camera)
        chances, wanted = self.chances.ravel()[span], np.zeros(span.stop - span.start)
        left = slots[belief.history.ravel()[slots] > log(SEARCHED)] - span.start
        wanted[left] = chances[left] / (chances[left].sum() or 1) + SLIGHT / len(left)
        need, sides = room.masses(wanted, belief.even), room.sides[MISSED] | room.sides[TRIED]
        shown, offered = vantages.gains(need, sides)
        if not offered > IN_SIGHT * wanted.sum():
            return None
        good, masses = np.flatnonzero(shown >= GOOD_VIEW * shown.max()), room.masses(chances, belief.even)
        worth = vantages.gains(masses / (masses.sum() or 1), sides)[0][good] + SLIGHT * shown[good]
        seconds = self._seconds(stop, vantages.poses[good, :2]) + self.robot.look_seconds
        pose = Pose(*vantages.poses[good[(worth / (seconds + 1e-6)).argmax()]].tolist())
        return pose, belief.detector.hit_rate * float(masses[room.unseen(belief.camera.frustum, pose)].sum())

    def _facing(self, room: Surfaces, stop: str, place: str) -> Pose | None:
        """The pose at which to open a container and look into it."""
        home = self.belief.compiled
        piece, node = room.space.pieces.get(home.nodes[stop].name), home.nodes[place]
        if place != stop or not piece:  # a box on the furniture or the floor, or a drawer in it
            size = node.size or (0.1, 0.1, 0.1)
            if node.position and len(node.position) == 3:
                x, y, z = node.position
                piece = Piece(node.name, x, y, size[0], size[1], node.yaw or 0, z - size[2] / 2, z + size[2] / 2)
            elif piece and node.relation == "on" and not piece.shelved:
                piece = piece._replace(bottom=piece.top, top=piece.top + size[2])
            elif not piece and (spot := home.nodes[stop].position):
                piece = Piece(node.name, spot[0], spot[1], size[0], size[1], 0, 0, size[2])
        return piece and vantages_of(home, room_of(stop), room.space, self.belief.camera).facing(piece)

    def _seconds(self, stop: str, points: Array) -> Array:
        belief = self.belief
        return metres(belief.layout, belief.at, belief.point, stop, points, belief.camera.cell) / self.robot.speed

    def _share_shown(self, place: str) -> float:
        home, camera = self.belief.compiled, self.belief.camera
        if not ((outline := home.nodes[place].outline) and home.children(place)):
            return 1.0
        area = home.cached(("area", place), lambda: shapely.Polygon(outline).area)
        return float(min(1, FLOOR_SHOWN * camera.fov / 2 * camera.range**2 / area))
