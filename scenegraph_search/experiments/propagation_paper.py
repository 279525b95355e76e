"""The factor-graph paper's experiments: greedy against propagation, with and without a map."""

from concurrent.futures import Executor
from itertools import product
from typing import Any

from ..knowledge import Knowledge, Row, Table
from ..progress import track
from ..scene import load
from ..simulation.comparison import compare

USUALLY, LESS_OFTEN = 0.8, 0.6  # a pair that a table does not list has 0.1
HAND_CODED = [
    Row("ice cream", "in", "kitchen", USUALLY),
    Row("ice cream", "in", "freezer", USUALLY),
    Row("ice cream", "in", "storage", LESS_OFTEN),
    *(Row("book", "in", room, LESS_OFTEN) for room in ("living room", "bedroom", "kitchen")),
    Row("book", "in", "shelf", USUALLY),
    Row("knife", "in", "drawer", USUALLY),
    Row("knife", "in", "kitchen", USUALLY),
]
SCENARIOS = {"ice cream": "about 1/2 of greedy", "book": "about 1/2 of greedy", "knife": "about 1/4 of greedy"}
# The paper names eight of its fifteen targets. With a map, it found all but the shoes sooner by propagation.
NAMED = ["remote control", "book", "candle", "knife", "plate", "glass", "shirt", "shoes"]
OTHERS = ["cup", "soap", "socks", "milk", "towel", "key", "pillow"]


def reproduce(
    trials: int = 30, seed: int = 0, executor: Executor | None = None, progress: bool = False
) -> list[dict[str, Any]]:
    """A scenario with hand-coded knowledge is named by its target; the others end in "(shipped)"."""
    home, stated, records = load("paper"), Knowledge(Table(HAND_CODED, "the paper's scenarios")), []
    cases = [*((target, stated) for target in SCENARIOS), *((target, Knowledge.of(None)) for target in NAMED + OTHERS)]
    for (target, knowledge), mapped in track(list(product(cases, [True, False])), "Searching", show=progress):
        options: dict[str, Any] = {"targets": [target], "trials": trials, "seed": seed, "executor": executor}
        result = compare(home, ["greedy", "propagation"], world="paper", mapped=mapped, knowledge=knowledge, **options)
        for record in result.records():
            says = _paper_says(target, knowledge is stated, mapped) if record["strategy"] == "propagation" else ""
            records.append(
                {"scenario": target if knowledge is stated else f"{target} (shipped)", "map": mapped, "paper": says}
                | {key: record[key] for key in ("strategy", "opens_over_optimal", "opens", "opens_margin", "success")}
            )
    return records


def _paper_says(target: str, hand_coded: bool, mapped: bool) -> str:
    if hand_coded:
        return SCENARIOS[target] if mapped else "neither is optimal"
    if target not in NAMED:
        return ""
    if mapped and target in NAMED[:3]:
        return "optimal"
    return "no better than greedy" if target in (["shoes"] if mapped else NAMED[5:]) else "better than greedy"
