"""What stays the same throughout a search."""

from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property

from ..reasoning import Assumptions, Question, Target, Weights
from ..scene import Scene
from ..sensors import Detector, Robot, Sensor


class Outcome(StrEnum):
    FOUND = "found"
    CANDIDATE = "candidate"  # something that may be it was seen
    PROBABLY_ABSENT = "probably absent"
    UNREACHABLE = "unreachable"
    OUT_OF_BUDGET = "out of budget"


@dataclass(frozen=True, eq=False)
class Task:
    targets: tuple[Target, ...]
    assumptions: Assumptions
    robot: Robot
    sensor: Sensor

    @cached_property
    def detectors(self) -> list[Detector]:
        """The robot's rates for each target."""
        return [self.robot.detector(target.word) for target in self.targets]

    def assuming(self, weights: Weights) -> Assumptions:
        return replace(self.assumptions, weights=weights, sees_rooms=self.sensor.sees_rooms)

    def question(self, scene: Scene, target: Target) -> Question:
        return self.assumptions.question(scene, target)
