"""A rule that may be broken at a cost."""

from dataclasses import dataclass

import numpy as np

from .semiring import Floats, Plus


@dataclass(frozen=True)
class SoftConstraint:
    plus: Plus
    energy: float  # that a state costs if it breaks the rule

    @property
    def is_summing(self) -> bool:
        return self.plus is np.logaddexp

    def penalised(self, every: Floats, lawful: Floats | float) -> Floats:
        """The log weight of some states, from that of `every` one without the rule, and that of the `lawful` ones."""
        if self.is_summing:  # the first term counts the lawful states too, at their penalised weight
            lawful = lawful + np.log(-np.expm1(-self.energy))
        weight: Floats = self.plus(every - self.energy, lawful)
        return weight
