"""The one thing that changes: a robot's latest belief, which all of its searches read and add to."""

from collections.abc import Callable
from dataclasses import dataclass
from numbers import Real

from ..belief import Belief
from ..errors import Error
from ..memory import Memory

Clock = Callable[[], float]
LATEST_TIME = 1e11  # the year 5138; more is taken for milliseconds


def read(clock: Clock) -> float:
    time = clock() if callable(clock) else clock
    if not (callable(clock) and isinstance(time, Real) and 0 <= float(time) < LATEST_TIME):
        raise Error(f"A clock is a function that gives Unix seconds, as time.time does; not {time!r:.60}.")
    return float(time)


@dataclass
class Blackboard:
    belief: Belief
    clock: Clock | None = None  # a search by itself has none, and time stands still for it
    memory: Memory | None = None  # that it writes to

    def now(self) -> float:
        """A clock that is set back makes nothing younger."""
        return max(read(self.clock), self.belief.time) if self.clock else self.belief.born
