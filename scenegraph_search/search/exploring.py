"""Where to look for furniture. In a strategy's situation, a few surveys take the place of each unexplored room."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from ..metric.camera import Pose
from ..reasoning.unexplored import unknown_furniture
from ..scene.home import is_room
from ..scene.layout import Layout
from ..scene.schema import Point
from ..scene.surveys import Progress, progress
from ..scene.tree import Bools, Floats, Ints
from ..sensors import Action, Views
from ..sensors.floors import floor_of
from ..sensors.goals import stands_around
from ..sensors.reports import Goal
from ..sensors.sides import SIDE_STEP
from .belief import Belief
from .outlooks import TILT, ahead, has_survey_left, offer
from .routes import route_to
from .situation import Situation
from .strategies import Strategy, choices
from .surveying import room_types

ROOMS = 6  # the most promising ones, in which surveys are planned
SURVEYS = 4  # in each
ROOM_SECONDS = 15  # about what the first looks in a room take, for ranking the rooms
TO_A_PIECE = 2.5  # metres from a survey to the best piece that it finds,
ON_THE_BEST = 0.5  # and the share of the survey's chance that lies on that one
SLIGHT = 0.02  # the share of what is unknown in a room below which a further survey is not planned yet
PATIENCE = 3.0  # seconds that a survey is charged beside its own, so that one good stand is preferred to two poor ones
FRESH = 0.1  # a survey that shows this share of a room for the first time is of an unseen place
AT_A_THING = 0.9  # the share of a room's chance at a thing that is listed on its floor,
TRIES = 2  # until it has had this many looks,
NEAR_A_THING = 1.8  # from within these metres


class Vantage(NamedTuple):
    """A survey that may be made."""

    room: str
    goal: Goal
    share: float  # of the room's own chance
    travel: float  # seconds
    is_fresh: bool
    tilt: float = TILT


class Leftovers(NamedTuple):
    """`spent` marks the sites that no look can add to. `is_hidden` if an unexplored room is among them."""

    spent: Bools
    is_hidden: bool


def leftovers(belief: Belief, views: Views, spent: Bools) -> Leftovers:
    """An unexplored room is spent when no survey is left, whatever `spent` says of the sides of its floor."""
    index = belief.alternatives.scene.tree.index
    is_hidden = False
    for room, own in _unexplored(belief).items():
        is_untried = not own.surveys and room not in belief.visits.surveyed
        is_worth_a_try = is_untried and own.ground.central_stand(belief.task.robot.base_radius)
        is_spent = not is_worth_a_try and not has_survey_left(belief, room, own)
        spent = np.where(views.node == index[room], is_spent, spent)
        is_hidden |= is_spent
    return Leftovers(spent, is_hidden)


class Explorer:
    """The surveys of one decision. `listed` are the nodes that are a target, and `chances` those of the sites."""

    def __init__(self, belief: Belief, views: Views, layout: Layout, listed: Sequence[int], chances: Floats) -> None:
        self._belief = belief
        self._views = views
        self._layout = layout
        self._tree = belief.alternatives.scene.tree
        self._listed = [self._tree.nodes[node] for node in listed]
        self._chances = chances
        self.rooms = _unexplored(belief)

    def choose(
        self, strategy: Strategy, places: Situation, poses: Sequence[tuple[str, Point]], rng: Generator
    ) -> Vantage | int:
        """A strategy's choice: a survey, or one of `places`. `poses` has the room and pose of each view among those."""
        if self.rooms.keys().isdisjoint(places.places[len(poses) :]):
            return choices(strategy, places, rng)[0]
        situation, vantages, kept = self._with_surveys(places, poses, looks_ahead=strategy.plans_views)
        choice = choices(strategy, situation, rng)[0]
        return vantages[choice] if choice < len(vantages) else int(kept[choice - len(vantages)])

    def route(self, vantage: Vantage) -> list[Action]:
        belief = self._belief
        return route_to(self._look(vantage), belief, self._layout, is_repeat=belief.point is None)

    def _with_surveys(
        self, places: Situation, poses: Sequence[tuple[str, Point]], looks_ahead: bool
    ) -> tuple[Situation, list[Vantage], Ints]:
        """A situation whose first sites are surveys, those surveys, and which of `places` its other sites are.

        A survey finds furniture, which must then be searched: a strategy that `looks_ahead` is given the chance
        and the time of the survey together with a look at the best piece.
        """
        belief = self._belief
        speed = belief.task.robot.speed
        index = belief.scene.tree.index
        is_view = np.arange(len(places.sites)) < len(poses)
        is_unexplored = np.array([place in self.rooms for place in places.places]) & ~is_view
        sites = np.where(is_view, 0, places.sites)  # a view is no site, and has a stand-in here
        known = np.where(is_unexplored, 0, places.chance)
        unknown = np.where(is_unexplored, self._chances[sites], 0)
        chance = known * max(1 - unknown.sum(), 1e-9) / (known.sum() or 1) + unknown

        # Each of the most promising rooms gives way to its surveys. `rows` has each new site's row in `places`.
        best = np.argsort(-unknown / (places.travel + ROOM_SECONDS), kind="stable")[: min(ROOMS, is_unexplored.sum())]
        planned = {row: self.vantages(places.places[row]) for row in best.tolist() if is_unexplored[row]}
        vantages = [each for own in planned.values() for each in own]
        source = np.array([row for row, own in planned.items() for _ in own], dtype=np.intp)
        kept = np.setdiff1d(np.arange(len(chance)), source)
        rows = np.concatenate([source, kept])

        # Where each site is: at a node and, if it is a survey or a view, at a point.
        nodes = belief.alternatives.origin[self._views.stop[sites]]
        nodes[is_view] = [index[room] for room, _ in poses]
        points = np.full((len(nodes), 2), np.nan)
        points[is_view] = np.reshape([point[:2] for _, point in poses], (-1, 2))
        points = np.vstack([np.reshape([each.goal[:2] for each in vantages], (-1, 2)), points[kept]])
        travel = places.travel[kept]
        if belief.point and is_room(belief.at) and not belief.task.robot.camera:  # it is not at the room's middle
            start = np.array([belief.point])
            travel = self._layout.between(np.array([index[belief.at]]), nodes[kept], starts=start)[0] / speed

        is_unknown = is_unexplored[rows] & looks_ahead & (belief.task.robot.camera is None)
        follow_up = np.where(is_unknown, TO_A_PIECE / speed + belief.task.robot.look_seconds, 0)
        chance = np.where(is_unexplored & looks_ahead, ON_THE_BEST, 1) * chance
        chances = np.concatenate([chance[source] * [each.share for each in vantages], chance[kept]])
        looks_left = [places.looks_left[row] if each.is_fresh else 1 for row, each in zip(source, vantages)]
        situation = replace(
            places,
            sites=places.sites[rows],
            places=[places.places[row] for row in rows.tolist()],
            chance=chances / chances.sum(),
            peak=places.peak[rows] + np.log([*(each.share for each in vantages), *np.ones(len(kept))]),
            looks_left=np.concatenate([looks_left, places.looks_left[kept]]).astype(np.intp),
            lids=places.lids[rows],
            travel=np.concatenate([[each.travel for each in vantages], travel]) + follow_up,
            between=partial(_seconds_between, self._layout, nodes[rows], points, follow_up, speed),
        )
        return situation, vantages, kept

    def vantages(self, room: str) -> list[Vantage]:
        """A room's next few surveys, chosen greedily by the furniture that they should find in each second."""
        belief = self._belief
        robot = belief.task.robot
        own = self.rooms[room]
        outlook, worth, is_useful = offer(belief, room, own)
        if not is_useful.any():
            return [self._anywhere(room, own)]
        travel = self._travel(room, outlook.points)[outlook.stand]
        seconds = travel - travel.min()  # the way to the room is the same for all
        left = unknown_furniture(belief.scene, room)
        unknown = left.sum()
        vantages = self._at_listed(room)
        rest = 1 - sum(each.share for each in vantages)
        for _ in range(SURVEYS):
            found = np.where(is_useful, worth @ left, 0)
            best = int((found / (seconds + robot.look_seconds + PATIENCE)).argmax())
            if found[best] <= SLIGHT * unknown and vantages:
                break
            point = outlook.points[outlook.stand[best]]
            yaw = outlook.yaws[best] if robot.camera else _towards(point, own.ground.cells, worth[best] * left)
            share = rest * found[best] / unknown / robot.hit_rate
            is_fresh = own.ground.weights @ (outlook.shows[best] & own.never_seen) >= FRESH
            goal = Goal(float(point[0]), float(point[1]), float(yaw))
            vantages.append(Vantage(room, goal, float(share), float(travel[best]), bool(is_fresh)))
            left = np.where(outlook.shows[best], 0, left)
            seconds = np.linalg.norm(outlook.points[outlook.stand] - point, axis=1) / robot.speed
        return vantages

    def _look(self, vantage: Vantage) -> Action:
        (site,) = self._views.sites_of(np.array([2 * self._tree.index[vantage.room]]))
        robot = self._belief.task.robot
        pose = None
        goal = vantage.goal
        if robot.camera:
            pan = ahead(robot)
            goal = goal._replace(yaw=goal.yaw - pan)
            pose = Pose(*goal, pan, float(np.clip(vantage.tilt, *robot.camera.tilt)))
        kind, chance = next(iter(room_types(self._belief.scene)[vantage.room].items()))
        guess = f"; its type is probably {kind}" if 0.5 < chance < 1 else ""
        return Action(
            action="look",
            place=vantage.room,
            pose=pose,
            chance=robot.hit_rate * min(vantage.share, 1) * float(self._chances[site]),
            reason=f"to find its furniture, {self.rooms[vantage.room].unexplored:.0%} of which is not known{guess}",
            goal=goal,
        )

    def _at_listed(self, room: str) -> list[Vantage]:
        """A target that is listed on the room's floor is looked for where it stands."""
        belief = self._belief
        floor = floor_of(belief.scene, room)
        for node in self._listed:
            if node.parent != room or not (node.position and floor):
                continue
            tried = [
                goal[:2]
                for goal in belief.visits.surveyed.get(room, ())
                if math.dist(goal[:2], node.position[:2]) <= NEAR_A_THING
            ]
            stands = stands_around(floor, node.position, belief.task.robot)
            stands = stands.away_from([*tried, *belief.visits.refused_near(belief.scene, room)])
            stands = stands.where(np.hypot(*(stands.points - node.position[:2]).T) <= NEAR_A_THING)
            if len(tried) < TRIES and (goal := stands.best(belief.point, tried)):
                travel = float(self._travel(room, np.array([goal[:2]]))[0])
                camera = belief.task.robot.camera
                below = camera.height - (*node.position, 0)[2] + floor.level if camera else 0
                tilt = -math.atan2(below, math.dist(goal[:2], node.position[:2]))
                return [Vantage(room, goal, AT_A_THING, travel, is_fresh=True, tilt=tilt)]
        return []

    def _anywhere(self, room: str, own: Progress) -> Vantage:
        """For a room with no stand that shows anything. The robot's report settles whether it can be seen."""
        point = own.ground.central_stand(self._belief.task.robot.base_radius)
        assert point is not None  # else the room is spent
        travel = self._travel(room, np.array([point]))
        return Vantage(room, Goal(point[0], point[1], 0), 1, float(travel[0]), is_fresh=True)

    def _travel(self, room: str, points: Floats) -> Floats:
        from ..sensors.camera.ways import metres

        belief = self._belief
        robot = belief.task.robot
        cell = robot.camera.cell if robot.camera else 0.1
        return np.asarray(metres(self._layout, belief.at, belief.point, room, points, cell) / robot.speed)


def _unexplored(belief: Belief) -> dict[str, Progress]:
    if belief.task.sensor.sees_rooms:  # any look at a room shows all of it
        return {}
    return {room: own for room, own in progress(belief.scene).items() if not own.is_explored}


def _towards(point: Floats, cells: Floats, weights: Floats) -> float:
    x, y = weights @ (cells - point)
    return math.atan2(y, x)


def _seconds_between(
    layout: Layout, nodes: Ints, points: Floats, follow_up: Floats, speed: float, some: Ints
) -> Floats:
    metres = layout.between(nodes[some], nodes[some], starts=points[some], ends=points[some])
    return np.asarray((metres + SIDE_STEP * np.eye(len(some))) / speed + follow_up[some])
