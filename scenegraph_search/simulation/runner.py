"""The episodes of a comparison."""

from collections.abc import Iterator
from concurrent.futures import Executor
from functools import partial
from itertools import groupby
from typing import Any

import numpy as np

from ..knowledge import Knowledge, Row, Table, understand, vocabulary
from ..progress import track
from ..scene import RELATIONS, Scene
from .arms import Arm
from .design import Design, Trial
from .episodes import simulate
from .placements import hidden

BATCH = 8  # trials sent to a worker at once, which then share one copy of the home

Record = dict[str, Any]
Batch = tuple[Scene, list[Trial]]


def run_design(design: Design, executor: Executor | None, progress: bool) -> list[Record]:
    """One record for each trial and arm, in that order."""
    batches = list(_batches(design))
    run = partial(_run_batch, design.arms)
    results = executor.map(run, batches) if executor else map(run, batches)
    return [episode for result in track(results, "Searching", len(batches), progress) for episode in result]


def mistaken(target: str, rng: np.random.Generator) -> Knowledge:
    """Knowledge that gives the target the habits of an object of another category."""
    known = vocabulary()
    category = known.lineage(understand(target).type)[-1]
    others = [name for name in known.objects if known.lineage(name)[-1] != category]
    other = understand(others[rng.integers(len(others))])
    (prior,) = Knowledge(sources=["commonsense"]).priors(other, tidy=True)
    rows = [Row(target, "in", room, chance) for room, chance in prior.rooms.items()]
    for (room, side, name), chance in prior.places.items():
        rows.append(Row(target, RELATIONS[side], f"{room}/{name}" if room else name, chance))
    return Knowledge(Table(rows, f"the habits of {other.type}"))


def _batches(design: Design) -> Iterator[Batch]:
    for home, own in groupby(design.trials, key=lambda trial: trial.home):
        trials = list(own)
        for first in range(0, len(trials), BATCH):
            yield design.homes[home], trials[first : first + BATCH]


def _run_batch(arms: list[Arm], batch: Batch) -> list[Record]:
    home, trials = batch
    episodes = []
    for trial in trials:
        truth = hidden(home, trial.target, trial.hiding_place) if trial.hiding_place else home
        episodes += [_episode(truth, trial, arm) for arm in arms]
    return episodes


def _episode(truth: Scene, trial: Trial, arm: Arm) -> Record:
    options: Any = arm.options | {"seed": trial.seed}
    if options.pop("wrong_knowledge", False):
        options["knowledge"] = mistaken(trial.target, np.random.default_rng(trial.seed))
    # The paper counts the front door, which keeps the optimum above 0.
    is_shut_out = truth.nodes[truth.start].closed or options.get("world") == "paper"
    front_door = 0 if is_shut_out else 1
    episode = simulate(truth, trial.target, **options)
    directness = min(1.0, episode.best_metres / episode.metres) if episode.metres else 1.0
    return {
        "home": trial.home,
        "target": trial.target,
        "seed": trial.seed,
        "strategy": arm.name,
        "outcome": episode.outcome,
        "success": episode.success,
        "seconds": episode.seconds,
        "metres": episode.metres,
        "spl": directness if episode.success else 0.0,
        "opens": episode.opens + front_door,
        "best_opens": max(1, episode.best_opens + front_door),
        "hidden": str(trial.hiding_place or "as listed"),
    }
