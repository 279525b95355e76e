"""The paper's mutual exclusion factor: a thing is in or on at most one of a node's children.

The children's weights w enter by two summaries. `one` is the plus of w: exactly one child. `free` is the product of
1 plus w: any children, or none. So its messages take time linear in the number of children.
"""

import numpy as np

from .semiring import ZERO, Floats
from .soft_constraint import SoftConstraint


class MutualExclusion(SoftConstraint):
    def some(self, one: Floats, free: Floats) -> Floats:
        """The log weight of at least one child's holding the thing."""
        nonempty = free + np.log(-np.expm1(-free)) if self.is_summing else np.where(free > 0, free, ZERO)
        return self.penalised(np.maximum(nonempty, one), lawful=one)  # `free` underflows before `one`
