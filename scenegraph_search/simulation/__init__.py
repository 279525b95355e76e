"""Hidden truth, sensors, episodes and comparisons. Only this package knows where the target is."""

from .comparison import Comparison, compare
from .episodes import Episode, simulate
from .world import World

__all__ = ["Comparison", "Episode", "World", "compare", "simulate"]
