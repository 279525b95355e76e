"""Several targets in one factor graph, which has loops where they share two groups or uncertain edges.

Here a target's tree is one variable, with a state for each slot and a last one for "absent". Each uncertain edge is a
variable over its candidates, and each group of companions one over the places where it may gather.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from ..inference import Copying, FactorGraph, Factors, Original, Tables, propagate
from ..inference.semiring import ZERO, divide
from ..scene.alternatives import ANY
from ..scene.tree import Floats, Ints
from .model import Model, TargetModel

DAMPING = 0.1
MAX_ITERATIONS = 200


class Joint:
    """The variables are the targets, then the uncertain edges, then the groups."""

    def __init__(self, model: Model, looks: Sequence[Floats], candidate_chances: Sequence[Floats]) -> None:
        self._model = model
        self._slots = np.flatnonzero(np.any([target.prior.possible for target in model.targets], axis=0))
        alternatives = model.alternatives
        listed_slots = 2 * alternatives.origin[self._slots // 2] + self._slots % 2
        self._places, self._place_of_slot = np.unique(listed_slots, return_inverse=True)
        self._groups = list(dict.fromkeys(group for ties in model.ties for group in ties))
        self._gatherings = [_shares(model.prior_of(group).ravel()[self._places]) for group in self._groups]

        with np.errstate(divide="ignore"):
            unaries = [self._unary(target, own) for target, own in zip(model.targets, looks)]
            unaries += [np.log(chances) for chances in (*candidate_chances, *self._gatherings)]
        self.unary = np.concatenate(unaries)
        names = [f"the place of {target.question.target.word!r}" for target in model.targets]
        names += [f"the place of {edge.path!r}" for edge in alternatives.edges]
        names += [f"the group {group.name!r}" for group in self._groups]
        factors: list[Factors] = [*self._existence(), *self._following()]
        self.graph = FactorGraph([len(unary) for unary in unaries], factors, names)

    def messages(self) -> tuple[list[Floats], bool]:
        """What all else says of each target, as a log likelihood over its slots; and whether propagation converged."""
        beliefs = propagate(self.graph, self.unary, damping=DAMPING, max_iterations=MAX_ITERATIONS)
        received = divide(beliefs.logs[:, 0], self.unary)
        messages = []
        for own in np.split(received, self.graph.offsets[1:])[: len(self._model.targets)]:
            message = np.full((len(self._model.alternatives.scene.tree), 2), ZERO)
            message.flat[self._slots] = divide(own[:-1], own[-1:])
            messages.append(message)
        return messages, beliefs.converged

    def _unary(self, target: TargetModel, looks: Floats) -> Floats:
        """The chance that a copy of a place is there comes from the edges' own variables, so it is taken out."""
        alternatives = self._model.alternatives
        log_presence = np.log(alternatives.presence(alternatives.chances))
        logs, log_absent = target.prior.solve(looks)
        return np.append(divide(logs, log_presence[:, None]).ravel()[self._slots], log_absent)

    def _existence(self) -> Iterator[Tables]:
        """A target can be in a copy of a thing only if the thing stands there."""
        alternatives = self._model.alternatives
        targets = len(self._model.targets)
        for number, edge in enumerate(alternatives.edges):
            needed = np.append(alternatives.needs[alternatives.case[self._slots // 2], number], ANY)[:, None]
            allowed = (needed == ANY) | (needed == np.arange(len(edge.candidates)))
            scopes = np.array([[target, targets + number] for target in range(targets)])
            yield Tables(scopes, np.broadcast_to(np.where(allowed, 0, ZERO), (targets, *allowed.shape)))

    def _following(self) -> Iterator[Copying]:
        first_group = len(self._model.targets) + len(self._model.alternatives.edges)
        values: Ints = np.append(self._place_of_slot, -1)
        for number, (target, ties) in enumerate(zip(self._model.targets, self._model.ties)):
            if ties:
                own = np.bincount(self._place_of_slot, target.prior.shares.ravel()[self._slots]).astype(float)
                originals = [
                    Original(first_group + row, ties[group], self._gatherings[row])
                    for row, group in enumerate(self._groups)
                    if group in ties
                ]
                yield Copying(number, values, _shares(own), originals)


def _shares(weights: Floats) -> Floats:
    return np.asarray(weights / weights.sum() if weights.any() else np.full(len(weights), 1 / len(weights)))
