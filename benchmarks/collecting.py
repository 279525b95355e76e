"""Five objects by one search, against five searches in a row that share all that they see.

python benchmarks/collecting.py APARTMENT... [--trials N]
"""

import argparse
from functools import partial

import numpy as np

import scenegraph_search as sgs
from scenegraph_search.progress import track
from scenegraph_search.scene.home import stop_of
from scenegraph_search.simulation.comparison import item_types
from scenegraph_search.simulation.episodes import begin


def together(known, world, targets, seed):
    collection = sgs.Collection(known, targets, seed=seed)
    while not collection.done:
        collection.take(world.perform(collection.next_action()))
    return world.seconds, len(collection.found_at)


def in_a_row(known, world, targets, seed, fetch=False):
    """Every search hears every report. An object seen along the way is done with, unless it must `fetch` it."""
    searches = [sgs.Search(known, target, seed=seed) for target in targets]
    for current in searches:
        if fetch and current.found_at:
            report = world.perform(sgs.Action("go", stop_of(current.found_at)))
            for search in searches:
                search.report(*report)
        while not current.done:
            report = world.perform(current.next_action())
            for search in searches:
                search.report(*report)
    return world.seconds, sum(search.found_at is not None for search in searches)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("homes", nargs="+")
    parser.add_argument("--trials", type=int, default=10, help="in each home")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    rng, rows = np.random.default_rng(args.seed), []
    for home in track(list(map(sgs.load, args.homes)) * args.trials, "Collecting"):
        targets, seed, row = rng.choice(item_types(home), 5, replace=False).tolist(), int(rng.integers(2**31)), []
        for method in together, partial(in_a_row, fetch=True), in_a_row:
            search, world = begin(home, sgs.Target.any_of(*targets), seed=seed)
            row += method(search.home, world, targets, seed)
        rows.append(row)
    seconds, found = np.transpose(rows)[::2], np.mean(rows, axis=0)[1::2]
    print(f"one search: {seconds[0].mean():.0f} s, {found[0]:.2f} found, over {len(rows)} trials")
    for k, name in enumerate(["five that go back for what they saw", "five that take what they see"], 1):
        ratio = seconds[0].mean() / seconds[k].mean()
        margin = 1.96 * np.std(seconds[0] - ratio * seconds[k]) / seconds[k].mean() / len(rows) ** 0.5
        print(f"{name}: {seconds[k].mean():.0f} s, {found[k]:.2f} found; ratio {ratio:.2f} ± {margin:.2f}")
