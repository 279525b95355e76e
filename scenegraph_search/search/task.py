"""What stays the same throughout a search."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

from ..errors import Error, suggest
from ..reasoning import Assumptions, Question, Target, Weights
from ..scene import Scene
from ..sensors import Detector, Robot, Sensor, Sighting


class Outcome(StrEnum):
    """How a search has ended. Each is equal to its text, so `search.outcome == "found"` works."""

    FOUND = "found"
    CANDIDATE = "candidate"  # something that may be it was seen
    PROBABLY_ABSENT = "probably absent"
    UNREACHABLE = "unreachable"
    OUT_OF_BUDGET = "out of budget"


class Errors(NamedTuple):
    """How a detector errs about one target."""

    hit_rate: float
    false_alarm_rate: float
    fooled: float  # how often a false alarm or a look-alike passes for the target
    mistaken_for: Mapping[str, float]  # how often the target gets each other label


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

    @cached_property
    def errors(self) -> dict[Target, Errors]:
        return {target: _errors(target, self.robot, rates) for target, rates in zip(self.targets, self.detectors)}

    def check_labels(self) -> None:
        """Refuse a search that could only end as `probably absent`."""
        labels = self.robot.labels
        if labels is None:
            return
        for target, rates in zip(self.targets, self.detectors):
            kinds = [target, *target.kinds]
            has_label = any(_names(label, kind) for label in labels for kind in kinds)
            if not (has_label or any(_errors(kind, self.robot, rates).mistaken_for for kind in kinds)):
                words = " or ".join(repr(member.word) for member in target.members)
                raise Error(
                    f"The detector cannot report {words}: none of the robot's labels is that."
                    + suggest(target.word, labels)
                )

    def assuming(self, weights: Weights) -> Assumptions:
        return replace(self.assumptions, weights=weights, sees_rooms=self.sensor.sees_rooms)

    def question(self, scene: Scene, target: Target) -> Question:
        return self.assumptions.question(scene, target)


def _errors(target: Target, robot: Robot, rates: Detector) -> Errors:
    fooled = rates.false_alarm_rate
    mistaken_for = {}
    for thing, shares in robot.confusions.items():
        for label, share in shares.items():
            if _names(label, target) and not _names(thing, target):
                fooled = max(fooled, share)
            elif share and _names(thing, target) and not _names(label, target):
                mistaken_for[label] = share
    return Errors(rates.hit_rate, rates.false_alarm_rate, fooled, mistaken_for)


def _names(label: str, target: Target) -> bool:
    return bool(Sighting(label).match(target))
