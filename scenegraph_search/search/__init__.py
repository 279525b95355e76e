"""The observe-reason-act loop: states, strategies and plans."""

from ..belief import Belief, Outcome
from ..sensors import Action, Detector, Report, Robot, Sighting
from .collection import Collection
from .plans import Plan, plan
from .policy import decide
from .setting import SearchOptions
from .single import Search
from .situation import Situation
from .state import State
from .strategies import STRATEGIES, Strategy
from .update import Step, update

__all__ = [
    "STRATEGIES",
    "Action",
    "Belief",
    "Collection",
    "Detector",
    "Outcome",
    "Plan",
    "Report",
    "Robot",
    "Search",
    "SearchOptions",
    "Sighting",
    "Situation",
    "State",
    "Step",
    "Strategy",
    "decide",
    "plan",
    "update",
]
