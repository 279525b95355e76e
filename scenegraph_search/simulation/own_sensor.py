"""A world that is seen through a user's own sensor, which alone can say what a look covers."""

import numpy as np

from ..scene import Scene
from ..sensors import Report, Robot, Sensor
from .world import Conditions, World


class SensorWorld(World):
    def __init__(self, truth: Scene, robot: Robot, conditions: Conditions, sensor: Sensor) -> None:
        super().__init__(truth, robot, conditions)
        self.sensor = sensor
        self.sees_rooms = sensor.sees_rooms

    def shows(self, report: Report) -> bool:
        return self.sensor.shows(report)

    def _covered(self, node: int) -> list[int]:
        slots = self.truth.derived(self.sensor.views).covered(node, self.is_open)
        below = np.arange(node + 1, self.tree.end[node])
        things: list[int] = below[np.isin(self.tree.holder[below], slots)].tolist()
        return things
