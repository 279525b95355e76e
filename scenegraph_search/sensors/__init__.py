"""A robot's profile, its reports, and what each of its actions shows."""

from .coverage import Coverage
from .reports import Action, Report, Sighting
from .robot import Detector, Robot
from .sensor import Look, RoomSensor, Sensor
from .views import Views

__all__ = ["Action", "Coverage", "Detector", "Look", "Report", "Robot", "RoomSensor", "Sensor", "Sighting", "Views"]
