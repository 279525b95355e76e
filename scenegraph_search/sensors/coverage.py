"""How well each place has been seen, for one target. It is worked out from a belief's looks and pictures."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any, NamedTuple

from ..reasoning import Question
from ..reasoning.factors.search_history import Missed
from ..reasoning.history import History
from ..scene.tree import Floats
from .pictures import Pictures
from .robot import Detector, Robot


class Evidence(NamedTuple):
    """All negative evidence on one target within some time."""

    question: Question  # about the expanded scene
    history: History
    missed: Missed  # by the looks that covered whole slots
    pictures: Pictures
    scopes: tuple[int, ...]  # of the frames that would have reported it
    times: tuple[float, float]  # from which, and before which, frames count
    robot: Robot
    detector: Detector
    kept: dict[Hashable, Any]  # for what a sensor works out, from one step of a search to the next


@dataclass(frozen=True, eq=False)
class Coverage:
    """Arrays are log likelihoods for the target in each slot, against its being absent."""

    evidence: Evidence

    @property
    def missed(self) -> Missed:
        """Of all that the sensor has taken in."""
        return self.evidence.missed

    @property
    def log_missed(self) -> Floats:
        """Of the looks at each slot itself, for a target that may be anywhere in it."""
        return self.evidence.missed.by_now

    def heat_maps(self, chances: Floats) -> dict[str, Any]:
        """The probability of each cell of each room, from those of the slots, if the sensor knows of cells."""
        return {}
