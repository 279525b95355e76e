"""A step of a search that sees something new, beside one that does not: CPU milliseconds, as medians.

    python benchmarks/sightings.py [NODES]

A step is the report of a look and the next action. The same search alternates between the kinds of step.
"""

import sys
import time
from collections import defaultdict

import numpy as np
from homes import wide_home

import scenegraph_search as sgs

STEPS = 30  # of each kind
SIGHTINGS = {
    "nothing": lambda number, place: [],
    "a new item": lambda number, place: [f"pen_{number}"],
    "a new closed box": lambda number, place: [{"name": f"box_{number}", "closed": True}],
    "new furniture": lambda number, place: [{"name": f"stool_{number}", "place": place.partition("/")[0]}],
}

home = wide_home(int(sys.argv[1]) if len(sys.argv) > 1 else 20_000)
for strategy in "planner", "ratio":
    search = sgs.Search(home, "wallet", strategy=strategy)
    times = defaultdict(list)
    for number in range(STEPS):
        for kind, sightings in SIGHTINGS.items():
            while (action := search.next_action()).action != "look":
                search.report(action)
            began = time.process_time()
            search.report(action, seen=sightings(number, action.place))
            search.next_action()
            times[kind].append(1000 * (time.process_time() - began))
    plain = np.median(times["nothing"])
    for kind, each in times.items():
        print(f"{strategy:8} {kind:17} {np.median(each):6.1f} ms  {np.median(each) / plain:.2f}x")
