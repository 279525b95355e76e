"""The paper's transitivity factor: what a child holds has that child's own relation to their parent."""

from .mutual_exclusion import MutualExclusion
from .semiring import Floats
from .soft_constraint import SoftConstraint


class Transitivity(SoftConstraint):
    def family(self, exclusion: MutualExclusion, one: Floats, free: Floats, direct: Floats) -> tuple[Floats, Floats]:
        """The log weight below parents that are in or on, (n, 2, batch), and below those that are disjoint.

        `one` and `free` summarise the children by their edge, and `direct` is the weight of the parent's own slots.
        """
        either = exclusion.some(self.plus(one[:, :1], one[:, 1:]), free[:, :1] + free[:, 1:])
        held = self.plus(direct, self.penalised(either, lawful=exclusion.some(one, free)))
        return held, self.plus(0, either - self.energy)
