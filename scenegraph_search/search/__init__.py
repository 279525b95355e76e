"""The observe-reason-act loop: beliefs, strategies and plans."""

from ..sensors import Action, Detector, Report, Robot, Sighting
from .belief import Belief
from .collecting import Collection
from .deciding import decide
from .plans import Plan, plan
from .setting import SearchOptions
from .single import Search
from .situation import Situation
from .strategies import STRATEGIES, Strategy
from .task import Outcome
from .updating import Step, update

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
    "Step",
    "Strategy",
    "decide",
    "plan",
    "update",
]
