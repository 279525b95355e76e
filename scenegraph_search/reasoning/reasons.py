"""Why a place is likely or not, in a few words."""

from math import log

import numpy as np

from . import context
from .model import Model

USUALNESS = (2.5, "a usual place"), (12, "sometimes there")  # within these factors of the best place
NOTABLE = 1.5  # a factor of evidence is named if it raises a place so much above the median one
PRIORS = "physical", "knowledge", "context", "listed"


def reason(model: Model, node: int, side: int) -> str:
    if (node, side) not in model.reasons:
        model.reasons[node, side] = _reason(model, node, side)
    return model.reasons[node, side]


def _reason(model: Model, node: int, side: int) -> str:
    tree, possible = model.tree, model.possible
    if not possible[node, side]:
        return "it would not fit" if model.places.holds[node, side] else f"it has no {('inside', 'top')[side]}"
    below = slice(node + 1, tree.end[node])
    held = (node + 1 + np.flatnonzero((tree.parent[below] == node) & (tree.edge[below] == side))).tolist()
    if not set(held).isdisjoint(model.listed):
        return "listed there"
    evidence = {name: logs for name, logs in model.factors.items() if name not in PRIORS}
    reasons = [name for name, logs in evidence.items() if logs[node, side] > np.median(logs[possible]) + log(NOTABLE)]
    if not model.advised:
        reasons = reasons or ["holds things in general"]
    elif (known := model.factors.get("knowledge")) is not None:
        behind = (known[possible].max() - known[node, side]) / model.weights.knowledge
        reasons.append(next((text for most, text in USUALNESS if behind < log(most)), "an unusual place"))
    if model.weights.context and tree.depth[node] > 1 and held:
        affinity = {i: context.affinity_of(model.meaning, model.places.types[model.places.type[i]]) for i in held}
        near = sorted((i for i in held if affinity[i] >= context.SIBLING), key=lambda i: -affinity[i])
        if company := list(dict.fromkeys(tree.nodes[i].name for i in near))[:2]:
            reasons.append(f"with the {' and the '.join(company)}")
    return "; ".join(reasons)
