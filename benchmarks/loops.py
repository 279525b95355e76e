"""Loopy propagation against enumeration, on small homes with three related targets and two doubtful edges.

python benchmarks/loops.py
"""

import sys
from pathlib import Path

import numpy as np

import scenegraph_search as sgs
from scenegraph_search.progress import track

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from oracles import enumerate_joint, loopy_case

rng, rows = np.random.default_rng(1), []
for _ in track(range(300), "Enumerating"):
    case = loopy_case(rng)
    for answer, exact in zip(sgs.where_all(*case), enumerate_joint(*case)):
        right = exact.flat[answer.chances.argmax()] > exact.max() - 1e-12
        errors = np.abs(answer.chances - exact)[answer.model.possible]
        rows.append((errors.mean(), errors.max(), right, answer.converged))
mean, largest, right, converged = np.mean(rows, axis=0)
print(f"{len(rows)} answers: mean marginal error {mean:.4f}; an answer's largest error {largest:.4f} on average")
print(f"best place right {right:.1%}; converged {converged:.1%}")
