"""The robot's camera and detector, as plain values. Lengths are metres, and angles radians, anticlockwise."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from ..errors import Error


class Pose(NamedTuple):
    """The base's position and heading, and the camera's pan from that heading and tilt (up is positive)."""

    x: float
    y: float
    yaw: float = 0.0
    pan: float = 0.0
    tilt: float = 0.0


@dataclass(frozen=True)
class Camera:
    """A view frustum. Without a `vertical_fov` it is a flat wedge that holds every height."""

    fov: float = math.radians(60)
    range: float = 2.0  # along the floor, as is `near`
    near: float = 0.0
    height: float = 1.2
    vertical_fov: float | None = None
    pan: tuple[float, float] = (0.0, 0.0)  # lowest and highest
    tilt: tuple[float, float] = (0.0, 0.0)

    def __post_init__(self) -> None:
        if self.vertical_fov is None:
            if not 0 < self.fov <= math.tau:
                raise Error(f"A camera's fov is in radians, above 0 and at most 2 pi, not {self.fov}.")
        elif not (0 < self.fov < math.pi and 0 < self.vertical_fov < math.pi):
            raise Error("A camera's fov and vertical_fov are in radians, between 0 and pi.")
        if not (0 <= self.near < self.range < math.inf and 0 <= self.height < math.inf):
            raise Error("A camera needs 0 <= near < range and a height of 0 or more, in metres.")
        for name, (low, high), limit in ("pan", self.pan, math.tau), ("tilt", self.tilt, math.pi / 2):
            if not -limit <= low <= high <= limit:
                raise Error(f"A camera's {name} is (lowest, highest) in radians, within {limit:.2f} of 0.")

    @property
    def straightest_pan(self) -> float:
        return min(max(0.0, self.pan[0]), self.pan[1])


@dataclass(frozen=True)
class GridDetector:
    """The chance of reporting an object in view, and the false reports expected in a square metre looked at.

    A report may lie `spread` metres from its object. With 0, it is in the object's own cell.
    """

    hit_rate: float = 0.9
    false_alarms: float = 0.001
    spread: float = 0.0

    def __post_init__(self) -> None:
        if not (0 < self.hit_rate <= 1 and 0 <= self.false_alarms < math.inf and 0 <= self.spread < math.inf):
            raise Error("A detector needs a hit_rate above 0 and at most 1, and false_alarms and spread of 0 or more.")

    def likelihood_ratio(self, cell: float) -> float:
        """How much likelier a report is where the object is than where it is not.

        It is 1 without false alarms, as a report then rules out all other cells.
        """
        false_reports = self.false_alarms * max(cell**2, math.pi * self.spread**2)
        return 1 + self.hit_rate / false_reports if false_reports else 1.0


class Detection(NamedTuple):
    """Where an object was reported. At a `yaw` of 0 its front faces -y; None if its front is not known."""

    x: float
    y: float
    yaw: float | None = None
    height: float | None = None  # above the floor; it tells apart surfaces that lie above each other

    @property
    def position(self) -> tuple[float, ...]:
        return (self.x, self.y) if self.height is None else (self.x, self.y, self.height)


PERFECT = GridDetector(hit_rate=1.0, false_alarms=0.0)
