"""A whole search ahead of time: the route that it takes for as long as nothing is found."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from ..errors import Error
from ..inference.semiring import Floats
from ..progress import track
from ..reasoning import Target
from ..scene import Apartment
from .actions import Action
from .choices import LAST_RESORT
from .loop import Search
from .sites import Sites
from .situation import Situation
from .strategies import Strategy

MAX_LOOKS = 1000
QUICK = 500  # nodes in a home whose plan needs no progress bar


class Plan(NamedTuple):
    """`found[i]` is the chance that the steps up to i find all that is wanted. Both figures assume that it is there."""

    steps: list[Action]
    found: list[float]
    expected_seconds: float
    understood: str

    def to_dict(self) -> dict[str, Any]:
        steps = [step._asdict() | {"found": found} for step, found in zip(self.steps, self.found)]
        return {"understood": self.understood, "steps": steps, "expected_seconds": self.expected_seconds}


def plan(
    home: Apartment,
    target: str | Target | Sequence[str | Target],
    *,
    strategy: Strategy | str = "planner",
    looks: int = MAX_LOOKS,
    progress: bool = False,
    **options: Any,
) -> Plan:
    """Plan up to `looks` looks, for one target or for all of a list. The other options are those of `Search`."""
    targets = [Target.of(t) for t in ([target] if isinstance(target, str | Target) else target)]
    if not targets:
        raise Error("Name at least one object to look for.")
    # Whatever a strategy believes, its plan is costed by the best belief that there is.
    judges = [Search(home, each, **options).belief for each in targets]
    priors = np.array([judge.chances / (judge.chances.sum() or 1) for judge in judges])
    committed = _Committed(Strategy.of(strategy), priors.mean(axis=0))
    committed.search = search = Search(home, Target.any_of(*targets), strategy=committed, **options)
    quick = len(home.nodes) <= QUICK and not search.robot.camera and search.state.detector.hit_rate > 0.8
    steps, found, seconds, done = [], [], 0.0, 0.0
    for _ in track(range(looks), "Planning", show=progress and not quick):
        while not search.done:
            steps.append(action := search.next_action())
            seconds += (1 - done) * action.seconds
            search.report(action)
            if action.action != "go":
                missed = np.minimum(np.exp(search.state.history), 1)
                done = float((priors * (1 - missed)).sum(axis=(1, 2)).prod().clip(0, 1))
            found.append(done)
            if action.action == "look":
                break
    return Plan(steps, found, seconds, " ".join(judge.understood for judge in judges))


class _Committed(Strategy):
    """Follows all of another strategy's order, which stays good while nothing is seen.

    The plan is for one instance of each target, as `where` is, and weighs the targets of a list equally.
    """

    search: Search

    def __init__(self, strategy: Strategy, prior: Floats) -> None:
        self.strategy, self.weights, self.maximise, self.prior = strategy, strategy.weights, strategy.maximise, prior
        self.order: list[int] = []

    def choose(self, situation: Situation, rng: Generator) -> Sequence[int]:
        state = self.search.state
        while True:
            if not self.order:
                sites = Sites.of(state.compiled, self.search.robot.sees_rooms)
                chance = sites.gather(np.add, self.prior * np.exp(state.history))[situation.sites]
                chance += LAST_RESORT * situation.chance
                single = replace(situation, chance=chance / chance.sum(), instances=1)
                self.order = situation.sites[list(self.strategy.choose(single, rng))].tolist()
            if len(at := np.flatnonzero(situation.sites == self.order.pop(0))):
                return [int(at[0])]
