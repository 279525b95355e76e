"""Five objects by one search, against five searches in a row that share all that they see.

python benchmarks/collecting.py APARTMENT... [--trials N]
"""

import argparse

import numpy as np

import scenegraph_search as sgs
from scenegraph_search.progress import track
from scenegraph_search.simulation.comparison import item_types
from scenegraph_search.simulation.episodes import begin


def together(known, world, targets, seed):
    collection = sgs.Collection(known, targets, seed=seed)
    while not collection.done:
        action, seen, _, failed, seconds = world.perform(collection.next_action())
        collection.report(action, seen, failed=failed, seconds=seconds)
    return world.seconds, len(collection.found_at)


def in_a_row(known, world, targets, seed):
    """Every search hears every report, and an object that was seen along the way counts as collected."""
    searches = [sgs.Search(known, target, seed=seed) for target in targets]
    for current in searches:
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
        for method in together, in_a_row:
            search, world = begin(home, sgs.Target.any_of(*targets), seed=seed)
            row += method(search.home, world, targets, seed)
        rows.append(row)
    one, found, five, found_apart = np.mean(rows, axis=0)
    margin = 1.96 * np.std([row[0] - one / five * row[2] for row in rows]) / five / len(rows) ** 0.5
    print(f"one search: {one:.0f} s, {found:.2f} found; five searches: {five:.0f} s, {found_apart:.2f} found")
    print(f"ratio {one / five:.2f} ± {margin:.2f} over {len(rows)} trials")
