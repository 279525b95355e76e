"""An answer by pgmpy's exact inference on plain tables, as a check."""

import numpy as np

from ..errors import Error
from ..inference import DISJOINT, export
from ..inference.families import NONE, summary
from ..progress import track
from .answers import Answer
from .model import TargetModel

QUICK = 20  # nodes for which no progress is shown


def by_elimination(model: TargetModel) -> Answer:
    graph, unary = model.prior.graph(model.observed)
    if not graph.factors:
        raise Error("With exclusion and transitivity both off there is no graph for pgmpy to solve.")
    nodes = [0, *np.flatnonzero(model.prior.possible.any(axis=1)).tolist()]
    queries = [[graph.name(node), summary(graph.name(node))] for node in nodes]
    joints = export.eliminate(graph, np.zeros(graph.size) if unary is None else unary.ravel(), queries)
    absent = float(next(joints)[DISJOINT].sum())
    chances = np.zeros(model.prior.possible.shape)
    for node, joint in zip(nodes[1:], track(joints, "Eliminating", len(nodes) - 1, show=len(nodes) > QUICK)):
        chances[node] = joint[:DISJOINT, NONE]
    total = float(chances.sum()) + absent
    return Answer(model, chances / total, absent / total)
