"""The one route from a model and its looks to answers."""

import warnings
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..inference.semiring import divide
from ..scene.tree import Floats
from .answers import Answer
from .factors.uncertain_edges import candidate_chances
from .joint import Joint
from .model import Model, TargetModel


def infer(model: Model, looks: Sequence[Floats]) -> list[Answer]:
    """An answer for each target. `looks` gives, for each, the log likelihood of all looks over the expanded slots."""
    targets, converged = condition(model, looks)
    return [Answer.of(target, converged) for target in targets]


def condition(model: Model, looks: Sequence[Floats]) -> tuple[list[TargetModel], bool]:
    """Each target's model with all that has been observed, and whether propagation converged."""
    alternatives = model.alternatives
    weight = model.targets[0].question.weights.history
    looks = [weight * own if weight else np.zeros(own.shape) for own in looks]
    chances = candidate_chances(alternatives, looks)
    converged = True
    if _is_joint(model, looks):
        messages, converged = Joint(model, looks, chances).messages()
    elif alternatives.edges:  # one target and its edges form a star, which needs no iteration
        with np.errstate(divide="ignore"):
            messages = [np.log(alternatives.presence(chances))[:, None]]
    else:
        return [replace(target, observed=own) for target, own in zip(model.targets, looks)], True
    if not converged:
        warnings.warn("Belief propagation did not converge.", stacklevel=2)
    with np.errstate(divide="ignore"):
        log_presence = np.log(alternatives.presence(alternatives.chances))[:, None]  # the prior has this already
    observed = [own + divide(message, log_presence) for own, message in zip(looks, messages)]
    return [replace(target, observed=own) for target, own in zip(model.targets, observed)], converged


def _is_joint(model: Model, looks: Sequence[Floats]) -> bool:
    """Whether one target can say anything of another. Companions do only once there has been a look for one."""
    if len(model.targets) == 1:
        return False
    return bool(model.alternatives.edges) or any(ties and own.any() for ties, own in zip(model.ties, looks))
