"""From a belief to the sites that a strategy may choose among, and from its choice to actions."""

from dataclasses import dataclass
from functools import cached_property, partial
from math import log

import numpy as np
from numpy.random import Generator

from ..reasoning import Target
from ..reasoning.model import TargetModel
from ..reasoning.posterior import condition
from ..reasoning.reasons import Reasons
from ..scene.layout import Layout
from ..scene.tree import Floats, Ints
from ..sensors import Action, Detector
from ..sensors.sensor import ANOTHER_LOOK, Aim
from .belief import Belief
from .prospects import SEARCHED, Prospects
from .routes import Goal, route_to
from .situation import Situation
from .strategies import Strategy
from .task import Outcome

LAST_RESORT = 1e-12  # the chance of a site that knowledge rules out, for knowledge can be wrong


@dataclass(frozen=True)
class Decision:
    """The actions up to the next look, none if the search is over, and the targets that have been given up."""

    route: list[Action]
    given_up: dict[Target, Outcome]


def decide(belief: Belief, strategy: Strategy, rng: Generator) -> Decision:
    options = Options(belief, strategy)
    if not options.wanted:
        return Decision([], options.given_up)
    return Decision(options.route(strategy.choose(options.situation, rng)[0]), options.given_up)


@dataclass(frozen=True, eq=False)
class Wanted:
    """A target that is still searched for, as the strategy believes it."""

    model: TargetModel
    detector: Detector
    prospects: Prospects
    logs: Floats  # the log belief of each slot
    chances: Floats  # of each slot

    @cached_property
    def shares(self) -> Floats:
        """The chance of each of its sites, if it can be found at all."""
        prospects = self.prospects
        chances = np.maximum(prospects.chances(self.chances), LAST_RESORT * np.exp(prospects.log_missed))
        return chances / float(chances.sum())


class Options:
    """The decision at hand. While any target is `wanted`, there is a `situation`, and a `route` to each site."""

    def __init__(self, belief: Belief, strategy: Strategy) -> None:
        task = belief.task
        self.belief = belief
        self.views = belief.alternatives.scene.derived(task.sensor.views)
        self.given_up: dict[Target, Outcome] = {}
        self.wanted: list[Wanted] = []
        if len(belief.found) == len(task.targets):
            return
        model = belief.model(strategy.weights_for(task.assumptions.weights))
        prospects = {
            number: Prospects.of(belief, self.views, model.targets[number], belief.coverage[number])
            for number, target in enumerate(task.targets)
            if target not in belief.found
        }
        coverage = [prospects[k].coverage if k in prospects else each for k, each in enumerate(belief.coverage)]
        conditioned, _ = condition(model, [each.log_likelihood for each in coverage])
        for number, own in prospects.items():
            if own.outcome:
                self.given_up[task.targets[number]] = own.outcome
                continue
            part = conditioned[number]
            marginals = part.prior.solve(part.observed, strategy.maximise)
            self.wanted.append(Wanted(part, task.detectors[number], own, marginals.logs, marginals.normalised()[0]))

    @cached_property
    def situation(self) -> Situation:
        """Each target has an equal share of the chance."""
        task = self.belief.task
        chance = np.zeros(len(self.views))
        travel = np.zeros(len(self.views))
        peak = np.full(len(self.views), -np.inf)
        looks_left = np.zeros(len(self.views), dtype=np.intp)
        for wanted in self.wanted:
            own = wanted.prospects
            chance[own.sites] += wanted.shares
            travel[own.sites] = own.travel
            peak[own.sites] = np.maximum(peak[own.sites], own.peaks(wanted.logs))
            looks_left[own.sites] = np.maximum(looks_left[own.sites], own.looks_left(wanted.detector))
        sites = np.flatnonzero(looks_left)
        scene = self.belief.alternatives.scene
        paths = scene.tree.paths
        places = [paths[node] for node in self.views.node[sites].tolist()]
        chance = chance[sites] * task.sensor.share_shown(scene, places)
        lids = self.views.lids[sites]
        stops = self.belief.alternatives.origin[self.views.stop[sites]]
        layout = min((wanted.prospects.layout for wanted in self.wanted), key=lambda layout: len(layout.blocked))
        question = self.wanted[0].model.question
        is_one_of_many = len(self.wanted) == 1 and not len(question.listed)
        return Situation(
            sites=sites,
            places=places,
            chance=chance / chance.sum(),
            peak=peak[sites],
            looks_left=looks_left[sites],
            lids=np.where(self.belief.is_open[lids], 0, lids),
            travel=travel[sites],
            between=partial(_seconds_between, layout, stops, task.robot.speed),
            open_seconds=task.robot.open_seconds,
            look_seconds=0 if task.sensor.sees_rooms else task.robot.look_seconds,
            hit_rate=min(wanted.detector.hit_rate for wanted in self.wanted),
            instances=question.target.instances if is_one_of_many else 1,
        )

    def route(self, choice: int) -> list[Action]:
        """The way to a site of the situation: doors, the walk, lids, and the look."""
        belief = self.belief
        site = int(self.situation.sites[choice])
        wanted = max(self.wanted, key=lambda each: each.shares[each.prospects.sites == site].sum())
        prospects = wanted.prospects
        slots = self.views.slots_of(site)
        looks = prospects.coverage.log_likelihood.ravel()[slots]
        chances = prospects.unseen.moved(wanted.chances)
        why = _reason(wanted, slots, chances.ravel()[slots])
        if looks.max():
            why = f"{ANOTHER_LOOK}; {why}"
        if len(belief.task.targets) > 1:
            why = f"for the {wanted.model.question.target}: {why}"

        tree = belief.alternatives.scene.tree
        lids = [tree.paths[lid] for lid in self.situation.lids[choice, ::-1].tolist() if lid and not tree.is_room[lid]]
        goal = Goal(
            place=self.situation.places[choice],
            lids=lids,
            travel=float(self.situation.travel[choice]),
            chance=wanted.detector.hit_rate * float(chances.ravel()[slots].sum()),
            reason=why,
        )
        aim = Aim(
            coverage=prospects.coverage,
            chances=chances,
            slots=slots[looks > log(SEARCHED)],
            is_open=belief.is_open,
            is_shut_away=bool(lids),
            layout=prospects.layout,
            at=belief.at,
            point=belief.point,
            robot=belief.task.robot,
        )
        return belief.task.sensor.aim(route_to(goal, belief, prospects.layout), aim)


def _seconds_between(layout: Layout, stops: Ints, speed: float, some: Ints) -> Floats:
    return layout.between(stops[some], stops[some]) / speed


def _reason(wanted: Wanted, slots: Ints, chances: Floats) -> str:
    if not chances.any():
        return "a last resort"
    best = int(slots[chances.argmax()])
    if thing := wanted.prospects.unseen.sought.get(best):
        return f"the {thing} may be there"
    return Reasons(wanted.model).of(*divmod(best, 2))
