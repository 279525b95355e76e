"""The sensor that a robot's profile describes."""

from collections.abc import Sequence

from ..reasoning import Hint
from .robot import Robot
from .sensor import RoomSensor, Sensor

# What a scene derives for a sensor is kept under that sensor, so searches share these.
PLACES = Sensor()
ROOMS = RoomSensor()


def sensor_of(robot: Robot, hints: Sequence[Hint] = ()) -> Sensor:
    if robot.camera:
        from .camera.sensor import CameraSensor

        return CameraSensor(robot.camera, hints)
    return ROOMS if robot.sees_rooms else PLACES
