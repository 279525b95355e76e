"""From a belief to the sites that a strategy may choose, and from its choice to actions."""

from math import inf, isnan, log

import numpy as np
from numpy.typing import NDArray

from ..inference import DISJOINT
from ..inference.semiring import Floats, Ints
from ..reasoning.reasons import reason
from ..scene.layout import room_of
from .actions import Action, Outcome
from .belief import Belief
from .robot import Robot
from .sites import Sites
from .situation import Situation

SEARCHED = 0.02  # a site is done with once its looks would have missed the target this seldom
ATTEMPTS = 2  # what failed is tried again once all else is done
LAST_RESORT = 1e-12  # the chance of a site that knowledge rules out, for knowledge can be wrong
AGAIN = "another look, as the detector can err"
TINY = 1e-300


class Choice:
    """The decision at hand: a `situation`, or else the `outcome` that ends the search."""

    def __init__(self, belief: Belief, robot: Robot, maximise: bool = False) -> None:
        self.belief, self.robot, self.model = belief, robot, belief.model
        self.sites = sites = Sites.of(belief.compiled, robot.sees_rooms)
        missed = sites.gather(np.maximum, belief.history)
        possible = sites.gather(np.maximum, self.model.possible) > 0
        left = missed > log(SEARCHED) + 1e-9
        which, travel = self._reachable(left & (sites.lowest <= robot.reach))
        self.outcome = None
        if not len(which):
            self.outcome = Outcome.UNREACHABLE if (left & possible).any() else Outcome.PROBABLY_ABSENT
            return
        if (possible[which] & (missed[which] >= 0)).any():  # last resorts wait until all else has had a look
            which, travel = which[possible[which]], travel[possible[which]]

        evidence = belief.history if robot.sees_rooms else belief.history + self.model.floors
        logs, relations = self.model.infer(evidence, maximise)
        chances = np.exp(logs)
        self.chances = chances / ((chances.sum() + np.exp(relations[0, DISJOINT])) or 1)
        chance = np.maximum(sites.gather(np.add, self.chances)[which], LAST_RESORT * np.exp(missed[which]))
        hit, alarm = belief.detector.hit_rate, belief.detector.false_alarm_rate
        looks = (log(SEARCHED) - missed[which]) / log((1 - hit) / (1 - alarm) or TINY)
        self.situation = Situation(
            sites=which,
            places=self._paths(sites.node[which]),
            chance=chance / chance.sum(),
            peak=np.maximum(sites.gather(np.maximum, logs)[which], log(TINY) + missed[which]),
            looks_left=np.maximum(np.ceil(looks - 1e-9), 1).astype(np.intp),
            lids=np.where(belief.is_open[sites.lids[which]], 0, sites.lids[which]),
            travel=travel,
            between=lambda some: self.metres_between(which[some]) / robot.speed,
            open_seconds=robot.open_seconds,
            look_seconds=0 if robot.sees_rooms else robot.look_seconds,
            hit_rate=hit,
            instances=1 if self.model.listed else self.model.target.instances,
        )

    def route(self, choice: int) -> list[Action]:
        """The way to a site of the situation: doors, the walk, lids, and the look."""
        belief, robot, tree, site = self.belief, self.robot, self.model.tree, self.situation.sites[choice]
        stop, place, slots = tree.paths[self.sites.stop[site]], self.situation.places[choice], self.sites.slots_of(site)
        chances = self.chances.ravel()[slots]
        chance = belief.detector.hit_rate * float(chances.sum())
        why = reason(self.model, *divmod(int(slots[chances.argmax()]), 2)) if chances.any() else "a last resort"
        if belief.history.ravel()[slots].max():
            why = f"{AGAIN}; {why}"

        route, here = [], room_of(belief.at)
        for room in [here, *belief.rooms_between(belief.at, stop)]:
            if tree.nodes[tree.index[room]].closed and not belief.is_open[tree.index[room]]:
                door = belief.door(here, room)
                if robot.sees_rooms:  # it goes in and sees the room, which may change its mind
                    walk = float(belief.metres(np.array([tree.index[room]]))[0]) / robot.speed
                    return [Action("open", room, door, chance, walk + robot.open_seconds, why)]
                route.append(Action("open", room, door, chance, robot.open_seconds, f"on the way to {place}"))
            here = room
        x, y = belief.layout.points([stop])[0].tolist()
        pose = (x, y) if not isnan(x) else None
        if stop != belief.at:
            route.append(Action("go", stop, pose, chance, float(self.situation.travel[choice]), why))
        for lid in self.situation.lids[choice, ::-1].tolist():
            if tree.depth[lid] > 1:
                route.append(Action("open", tree.paths[lid], pose, chance, robot.open_seconds, why))
        return [*route, Action("look", place, pose, chance, robot.look_seconds, why)]

    def _reachable(self, wanted: NDArray[np.bool_]) -> tuple[Ints, Floats]:
        """The wanted sites that can be reached, and the travel to each. What failed is left for last."""
        belief, sites, index = self.belief, self.sites, self.model.tree.index
        for attempt in range(1, ATTEMPTS + 1):
            failed = [(kind, place) for (kind, place), n in belief.failures.items() if n >= attempt and place in index]
            belief.blocked = frozenset(place for kind, place in failed if kind != "look" and "/" not in place)
            belief.blocked -= {room_of(belief.at)}
            allowed = wanted.copy()
            for kind, place in failed:
                needs = {"go": sites.stop[:, None], "open": sites.lids, "look": sites.node[:, None]}[kind]
                allowed &= (needs != index[place]).all(axis=1)
            which = np.flatnonzero(allowed)
            travel = belief.metres(sites.stop[which]) / self.robot.speed
            if (travel < inf).any():
                break
        return which[travel < inf], travel[travel < inf]

    def metres_between(self, sites: Ints) -> Floats:
        stops = self._paths(self.sites.stop[sites])
        return self.belief.layout.distances(stops, stops)

    def _paths(self, nodes: Ints) -> list[str]:
        paths = self.model.tree.paths
        return [paths[i] for i in nodes.tolist()]
