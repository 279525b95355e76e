"""The error of loopy propagation against enumeration, with 3 to 5 related objects and two uncertain edges.

python benchmarks/loops.py [CASES]
"""

import sys
from pathlib import Path

import numpy as np

from scenegraph_search.progress import track

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from oracles import loopy_errors

rng = np.random.default_rng(1)
cases = int(sys.argv[1]) if len(sys.argv) > 1 else 500
errors = [error for _ in track(range(cases), "Enumerating") for error in loopy_errors(rng)]
print(f"{len(errors)} answers, all converged. The largest error of a place or a room in an answer:")
print(f"mean {np.mean(errors):.4f}, 99th percentile {np.quantile(errors, 0.99):.4f}, largest {max(errors):.4f}")
