"""The planner's distance from the optimum, its time for a decision, and whole episodes a second, in CPU time.

python benchmarks/planning.py
"""

import time
from itertools import permutations

import numpy as np
from homes import wide_home

import scenegraph_search as sgs
from scenegraph_search.search import STRATEGIES, Situation, planner
from scenegraph_search.search.policy import Choice
from scenegraph_search.simulation.comparison import item_types


def problem(rng, n):
    """Places in a few rooms, some behind lids that are nested and shared."""
    points = (rng.uniform(0, 15, (3, 2))[rng.integers(3, size=n + 1)] + rng.normal(0, 1.5, (n + 1, 2))) / 0.5
    travel = np.linalg.norm(points[:, None] - points, axis=2)
    outer = rng.integers(1, 4, n) * (rng.random(n) < 0.3)
    lids = np.c_[np.arange(4, n + 4) * (rng.random(n) < 0.4), outer]
    chance, ones = rng.dirichlet(np.full(n, 0.7)), np.ones(n, dtype=int)
    between = lambda some: travel[np.ix_(some, some)]  # noqa: E731
    return Situation(np.arange(n), [""] * n, chance, np.log(chance), ones, lids, travel[n, :n], between, 8, 3, 1.0)


def expected(s, orders):
    """Straight from the definition, for each row of `orders`."""
    travel, rows = s.between(s.sites), np.arange(len(orders))
    opened = np.zeros((len(orders), s.lids.max() + 1), dtype=bool)
    opened[:, 0] = True
    clock = total = 0
    for k, site in enumerate(orders.T):
        clock = clock + (travel[orders[:, k - 1], site] if k else s.travel[site]) + s.look_seconds
        for lid in s.lids[site].T:
            clock = clock + s.open_seconds * ~opened[rows, lid]
            opened[rows, lid] = True
        total = total + s.chance[site] * clock
    return total


def optimality():
    rng, gaps = np.random.default_rng(0), {"planner": [], "its search for large problems alone": []}
    for n, count in (4, 20), (6, 20), (8, 20), (9, 10), (10, 4):
        orders = np.array(list(permutations(range(n))), dtype=np.int8)
        for s in (problem(rng, n) for _ in range(count)):
            best = expected(s, orders).min()
            for gap, tour in zip(gaps.values(), [planner.best_tour(s, 1), planner.good_tour(s, 1)]):
                gap.append(expected(s, tour[None])[0] / best - 1)
    for name, gap in gaps.items():
        print(f"{name}: {np.mean(gap):.3%} above brute force on average, at most {max(gap):.2%}")


def decisions():
    """From one report of what was seen to the next action, which includes compiling the changed map."""
    for places in 40, 1000:
        times = []
        for seed, target in enumerate(["passport", "mug", "remote control", "hammer"]):
            home = wide_home(places * 25 // 13, seed)
            search = sgs.Search(home, sgs.Target(f"{target} of mine", particular=True))
            sites = len(Choice(search.state, search.setting.strategy).situation.chance)
            for _ in range(12):
                while (action := search.next_action()).action != "look":
                    search.report(action)
                began = time.process_time()
                search.report(action, seen=["pencil"])
                search.next_action()
                times.append(1000 * (time.process_time() - began))
        median, high = np.quantile(times, [0.5, 0.95])
        print(f"a decision at {places} places ({sites} in the last home): median {median:.1f} ms, 95% {high:.1f} ms")


def episodes():
    home = sgs.load("paper")
    for name in "greedy", "propagation":
        trials, began = [(target, seed) for seed in range(4) for target in item_types(home)], time.process_time()
        for target, seed in trials:
            sgs.simulate(home, target, strategy=STRATEGIES[name], world="paper", seed=seed)
        print(f"{name}: {len(trials) / (time.process_time() - began):.0f} episodes a second")


if __name__ == "__main__":
    optimality()
    decisions()
    episodes()
