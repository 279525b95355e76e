"""How often `probably absent` and `found` are wrong in the simulator, against the 2% and 1% that a search claims.

Each trial hides one of a home's items. In every fourth trial the home has none, and any `found` is then wrong.
"""

import argparse
from collections import Counter

import numpy as np

import scenegraph_search as sgs
from scenegraph_search.progress import track
from scenegraph_search.simulation.comparison import item_types
from scenegraph_search.simulation.intervals import wilson

ABSENT_EVERY = 4
DETECTORS = ("usual", "poor", "false alarms", "scores", "confusions")


def options_for(detector, camera, target, others):
    """The options of `simulate`. The search is told the true rates, except where scores must do without them."""
    if detector == "scores":
        true = sgs.Robot(false_alarm_rate=0.05, camera=camera)
        return {"robot": sgs.Robot(camera=camera), "sensor": true, "scores": True}
    rates = {
        "usual": {},
        "poor": {"hit_rate": 0.6},
        "false alarms": {"false_alarm_rate": 0.05},
        "confusions": {"confusions": {other: {target: 0.3} for other in others[:1]}},
    }
    return {"robot": sgs.Robot(camera=camera, **rates[detector]), "scores": detector == "confusions"}


def trial(home, detector, camera, number, rng):
    """Whether the target is there, and the episode."""
    target, *others = rng.permutation(item_types(home)).tolist()
    instances = [path for path, node in home.nodes.items() if sgs.Target(target).matches(node)]
    is_there = number % ABSENT_EVERY > 0
    if not is_there:
        home = home.copy()
        for path in reversed(instances):
            home.remove(path)
    others = [other for other in others if not sgs.Target(target).matches(sgs.scene.Node(other, "room", "in", other))]
    options = options_for(detector, camera, target, others)
    return is_there, sgs.simulate(home, target, seed=int(rng.integers(2**31)), **options)


def share(count, total):
    low, high = wilson(count, total)
    return f"{count} of {total}: {100 * count / max(total, 1):.1f} ({100 * low:.1f} to {100 * high:.1f})"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("homes", nargs="*", default=["studio"])
    parser.add_argument("--trials", type=int, default=200, help="for each row")
    parser.add_argument("--cameras", nargs="+", choices=["no", "yes"], default=["no", "yes"])
    parser.add_argument("--detectors", nargs="+", choices=DETECTORS, default=DETECTORS)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    homes = [sgs.load(home) for home in args.homes]
    print("| Camera | Detector | `probably absent`, % of targets that are there | Wrong, % of `found` | Undecided |")
    print("|---|---|---|---|---|")
    for has_camera in args.cameras:
        for detector in args.detectors:
            counts = Counter()
            for number in track(range(args.trials), detector):
                rng = np.random.default_rng([args.seed, number])
                home = homes[rng.integers(len(homes))]
                is_there, episode = trial(home, detector, {} if has_camera == "yes" else None, number, rng)
                counts["there"] += is_there
                counts["wrongly absent"] += is_there and episode.outcome == "probably absent"
                counts["found"] += episode.outcome == "found"
                counts["wrongly found"] += episode.outcome == "found" and not episode.success
                counts["undecided"] += episode.outcome not in ("found", "probably absent")
            absent = share(counts["wrongly absent"], counts["there"])
            found = share(counts["wrongly found"], counts["found"])
            print(f"| {has_camera} | {detector} | {absent} | {found} | {counts['undecided']} |", flush=True)
