"""The observe-reason-act loop: costs, strategies and plans."""

from .actions import Action, Outcome, Report, Sighting
from .collecting import Collection
from .loop import Search
from .plans import Plan, plan
from .robot import Detector, Robot
from .situation import Situation
from .strategies import STRATEGIES, Strategy

__all__ = [
    "STRATEGIES",
    "Action",
    "Collection",
    "Detector",
    "Outcome",
    "Plan",
    "Report",
    "Robot",
    "Search",
    "Sighting",
    "Situation",
    "Strategy",
    "plan",
]
