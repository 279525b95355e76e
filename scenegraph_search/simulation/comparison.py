"""Strategies side by side, on the same seeded trials."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from itertools import cycle, islice
from math import sqrt
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from ..errors import Error
from ..knowledge import Knowledge, Row, Table, understand, vocabulary
from ..progress import track
from ..reasoning.model import as_list
from ..reasoning.places import is_part
from ..scene import RELATIONS, Home, HomeLike, Scene, as_scene
from ..scene.graph import is_graph
from ..scene.home import is_room
from ..search import STRATEGIES, Strategy
from .episodes import EpisodeOptions, simulate
from .intervals import wilson

if TYPE_CHECKING:
    import pandas as pd

MAX_TRIALS = 1_000_000
BATCH = 8  # trials sent to a worker at once, which then share one copy of the home
Trial = tuple[str, int]  # a target and a seed
Record = dict[str, Any]


@dataclass(frozen=True)
class Comparison:
    episodes: list[Record]  # one for each trial and strategy

    def records(self) -> list[Record]:
        """One for each strategy. Differences are paired against the first, and intervals are 95%."""
        from scipy.special import stdtrit

        runs: dict[str, list[Record]] = {}
        for episode in self.episodes:
            runs.setdefault(episode["strategy"], []).append(episode)
        first, records = next(iter(runs.values())), []
        for name, episodes in runs.items():
            n, found = len(episodes), sum(e["success"] for e in episodes)
            record: Record = {"strategy": name, "trials": n, "success": found / n}
            record["success_low"], record["success_high"] = wilson(found, n)
            record |= {key: _mean(episodes, key) for key in ("seconds", "metres", "spl", "opens")}
            record["opens_over_optimal"] = record["opens"] / _mean(episodes, "best_opens")
            for key in "seconds", "metres", "spl", "opens":
                paired = np.array([mine[key] - theirs[key] for mine, theirs in zip(episodes, first)])
                record[f"{key}_difference"] = float(paired.mean())
                record[f"{key}_margin"] = float(stdtrit(n - 1, 0.975) * paired.std(ddof=1) / sqrt(n)) if n > 1 else None
            records.append(record)
        return records

    def frame(self, episodes: bool = False) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(self.episodes if episodes else self.records())


def compare(
    homes: "HomeLike | Iterable[HomeLike]",
    strategies: Iterable[Strategy | str] = tuple(STRATEGIES),
    *,
    targets: Sequence[str] = (),
    trials: int | None = None,
    wrong_knowledge: bool = False,
    executor: Executor | None = None,
    progress: bool = False,
    **options: Unpack[EpisodeOptions],
) -> Comparison:
    """Hide each type of item in turn, or each of `targets`, for one round or for `trials` trials a home.

    With `wrong_knowledge`, each target is taken to be kept like some other object. The other options are those of
    `simulate`. Any executor gives the same results.
    """
    seed = options.pop("seed", 0)
    if "strategy" in options:
        raise Error("Give the strategies to compare as a list, after the homes.")
    chosen = [Strategy.of(strategy) for strategy in strategies]
    if len({s.name for s in chosen}) < max(len(chosen), 1):
        raise Error("Give at least one strategy, and each a name of its own.")
    if seed < 0 or not 1 <= (1 if trials is None else trials) <= MAX_TRIALS:
        raise Error(f"The seed cannot be negative, and the number of trials is from 1 to {MAX_TRIALS:,}.")
    jobs = []
    for k, home in enumerate(_scenes(homes)):
        rng = np.random.default_rng([seed, k])
        hidden = as_list(targets) or item_types(home)
        if not hidden:
            raise Error(f"The apartment {home.name or k + 1!r} has no items to hide. List some in or on its furniture.")
        rounds = islice(cycle(rng.permutation(hidden).tolist()), trials or len(hidden))
        todo = [(target, int(rng.integers(2**31))) for target in rounds]
        jobs += [(home, todo[i : i + BATCH]) for i in range(0, len(todo), BATCH)]
    if not jobs:
        raise Error("Give at least one apartment.")
    run = partial(_run, chosen, wrong_knowledge, dict(options))
    batches = track(executor.map(run, jobs) if executor else map(run, jobs), "Searching", len(jobs), progress)
    return Comparison([episode for batch in batches for episode in batch])


def _scenes(homes: "HomeLike | Iterable[HomeLike]") -> list[Scene]:
    is_one = isinstance(homes, Home | str) or is_graph(homes) or not isinstance(homes, Iterable)
    return [as_scene(home) for home in ([homes] if is_one else homes)]  # type: ignore[arg-type, union-attr]


def item_types(home: Home) -> list[str]:
    """The types of what lies in and on the furniture, without the furniture's own shelves and drawers."""
    things = (node.type for node in home.nodes.values() if not is_room(node.parent))
    return [name for name in dict.fromkeys(things) if not is_part(understand(name, True).type)]


def mistaken(target: str, rng: np.random.Generator) -> Knowledge:
    """Knowledge that gives the target the habits of an object of another category."""
    known = vocabulary()
    others = [name for name in known.objects if known.lineage(name)[-1] != known.lineage(understand(target).type)[-1]]
    other = understand(others[rng.integers(len(others))])
    (advice,) = Knowledge(sources=["commonsense"]).advice(other, tidy=True)
    rows = [Row(target, "in", room, p) for room, p in advice.rooms.items()]
    rows += [Row(target, RELATIONS[s], f"{room}/{name}".lstrip("/"), p) for (room, s, name), p in advice.places.items()]
    return Knowledge(Table(rows, f"the habits of {other.type}"))


def _run(strategies: list[Strategy], wrong: bool, options: Record, job: tuple[Scene, list[Trial]]) -> list[Record]:
    return [record for trial in job[1] for record in _trial(strategies, wrong, options, job[0], *trial)]


def _trial(
    strategies: list[Strategy], wrong: bool, options: Record, home: Scene, target: str, seed: int
) -> Iterator[Record]:
    options = options | ({"knowledge": mistaken(target, np.random.default_rng(seed))} if wrong else {})
    # The paper counts the front door, which keeps the optimum above 0.
    front_door = not (home.nodes[home.start].closed or options.get("world") == "paper")
    for strategy in strategies:
        e = simulate(home, target, strategy=strategy, seed=seed, **options)
        yield {
            **{"home": home.name, "target": target, "seed": seed, "strategy": strategy.name, "outcome": e.outcome},
            **{"success": e.success, "seconds": e.seconds, "metres": e.metres},
            "spl": e.success * (min(1, e.best_metres / e.metres) if e.metres else 1.0),
            **{"opens": e.opens + front_door, "best_opens": max(1, e.best_opens + front_door)},
        }


def _mean(episodes: list[Record], key: str) -> float:
    return float(np.mean([episode[key] for episode in episodes]))
