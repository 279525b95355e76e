"""A factor that favours two variables being in the same state, with messages in time linear in the states."""

from dataclasses import dataclass

import numpy as np

from .semiring import Floats, Ints, Plus, total


@dataclass(frozen=True, eq=False)
class Agreement:
    """The potential of pair f is 1 + bonus[f, s] if both are in state s, and otherwise 1. No bonus is negative."""

    scopes: Ints
    bonus: Floats

    def take(self, rows: Ints) -> "Agreement":
        return Agreement(self.scopes[rows], self.bonus[rows])

    def send(self, incoming: Floats, plus: Plus) -> Floats:
        other = incoming.reshape(len(incoming), 2, self.bonus.shape[1], -1)[:, ::-1]
        same = np.log(self.bonus + (plus is np.maximum))[:, None, :, None]
        messages: Floats = plus(total(plus, other, 2), other + same)
        return messages.reshape(incoming.shape)
