"""The one thing in a world that changes: its latest experience, which searches add to."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from numbers import Real

from ...errors import Error
from ...memory import Memory, Observation
from .experience import Experience

Clock = Callable[[], float]
TICK = 1e-5  # seconds between two events, at least, so that their order is known even while a clock stands still
LATEST_TIME = 1e11  # the year 5138; more is taken for milliseconds
MAX_TASKS = 1_000  # whose rows in a memory are known as the world's own


def read(clock: Clock) -> float:
    time = clock() if callable(clock) else clock
    if not (callable(clock) and isinstance(time, Real) and 0 <= float(time) < LATEST_TIME):
        raise Error(f"A clock is a function that gives Unix seconds, as time.time does; not {time!r:.60}.")
    return float(time)


@dataclass
class Journal:
    past: Experience
    clock: Clock
    memory: Memory | None
    records: bool  # it writes to the memory too

    def now(self) -> float:
        """A clock that is set back makes nothing younger."""
        return max(read(self.clock), self.past.time)

    def next_event(self) -> Experience:
        """The experience at a time of its own. It becomes the journal's once the event has succeeded."""
        return replace(self.past, time=self.now() + TICK)

    def record(self, observations: Sequence[Observation]) -> None:
        if self.memory and self.records and observations:
            self.memory.add(self.past.scene, observations)


def with_task(past: Experience, began: float) -> Experience:
    return past if began in past.tasks else replace(past, tasks=(*past.tasks, began)[-MAX_TASKS:])
