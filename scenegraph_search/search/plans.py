"""A whole search ahead of time: the route that it takes for as long as nothing is found."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from ..progress import track
from ..reasoning import Target
from ..reasoning.answers import answer
from ..scene import Apartment
from .actions import Action
from .loop import Search
from .situation import Situation
from .strategies import Strategy

MAX_LOOKS = 1000
QUICK = 500  # nodes in a home whose plan needs no progress bar


class Plan(NamedTuple):
    """`found[i]` is the chance that steps up to i find a target that is in the home; `expected_seconds` assumes one."""

    steps: list[Action]
    found: list[float]
    expected_seconds: float
    understood: str

    def to_dict(self) -> dict[str, Any]:
        steps = [step._asdict() | {"found": found} for step, found in zip(self.steps, self.found)]
        return {"understood": self.understood, "steps": steps, "expected_seconds": self.expected_seconds}


def plan(
    home: Apartment,
    target: str | Target,
    *,
    strategy: Strategy | str = "planner",
    looks: int = MAX_LOOKS,
    progress: bool = False,
    **options: Any,
) -> Plan:
    """Plan up to `looks` looks. The other options are those of `Search`."""
    search = Search(home, target, strategy=_Committed(Strategy.of(strategy)), **options)
    belief, choice = search.state, search.choice()
    # Whatever a strategy believes, its plan is costed by the best belief that there is.
    judge = answer(search.model_of(belief.home, Strategy.weights), belief.history)
    prior, left = judge.chances / (judge.chances.sum() or 1), 1.0
    steps, found, seconds = [], [], 0.0
    for _ in track(range(looks), "Planning", show=progress and len(home.nodes) > QUICK):
        while not search.done:
            steps.append(action := search.next_action())
            seconds += left * action.seconds
            search.report(action)
            if action.action != "go":
                left = float(choice.situation.survival(1 - (prior * np.exp(belief.history)).sum()))
            found.append(max(0.0, 1 - left))
            if action.action == "look":
                break
    return Plan(steps, found, seconds, judge.understood)


class _Committed(Strategy):
    """Follows all of another strategy's order, which stays good while nothing is seen."""

    def __init__(self, strategy: Strategy) -> None:
        self.strategy, self.weights, self.maximise = strategy, strategy.weights, strategy.maximise
        self.order: list[int] = []

    def choose(self, situation: Situation, rng: Generator) -> Sequence[int]:
        while True:
            self.order = self.order or situation.sites[list(self.strategy.choose(situation, rng))].tolist()
            if len(at := np.flatnonzero(situation.sites == self.order.pop(0))):
                return [int(at[0])]
