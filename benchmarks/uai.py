"""The engine's largest marginal error on UAI models that come with exact marginals (.uai, .uai.evid, .uai.MAR).

python benchmarks/uai.py FOLDER
"""

import sys
import time
from itertools import islice
from pathlib import Path

import numpy as np

from scenegraph_search.inference import FactorGraph, Tables, propagate


def counted(words, kind):
    """The format gives each list as its length and then its entries."""
    return [kind(word) for word in islice(words, int(next(words)))]


def read(path):
    words = iter(path.read_text().split()[1:])
    states = np.array(counted(words, int))
    scopes = [counted(words, int) for _ in range(int(next(words)))]
    graph = FactorGraph(states, Tables.group((s, np.reshape(counted(words, float), states[s])) for s in scopes))
    unary, evidence = np.zeros(states.sum()), Path(f"{path}.evid")
    seen = [int(word) for word in evidence.read_text().split()[1:]] if evidence.exists() else []
    for variable, state in zip(seen[::2], seen[1::2]):
        unary[graph.offsets[variable] : graph.offsets[variable + 1]] = -np.inf
        unary[graph.offsets[variable] + state] = 0
    words = iter(Path(f"{path}.MAR").read_text().split()[1:])
    return graph, unary, np.concatenate([counted(words, float) for _ in range(int(next(words)))])


if __name__ == "__main__":
    for path in sorted(Path(sys.argv[1]).glob("*.uai")):
        graph, unary, exact = read(path)
        began = time.perf_counter()
        beliefs = propagate(graph, unary)
        error = np.abs(beliefs.probabilities[:, 0] - exact).max()
        state = "converged" if beliefs.converged else "NOT converged"
        seconds = time.perf_counter() - began
        print(f"{path.stem:20} error {error:.2g}  {state}, {beliefs.iterations} iterations, {seconds:.2f} s")
