"""Hidden truth, sensors, episodes and comparisons. Only this package knows where the target is."""

from .comparison import Comparison, compare
from .episodes import Episode, begin, run, simulate, tell, world_of
from .staging import furnished
from .world import World

__all__ = ["Comparison", "Episode", "World", "begin", "compare", "furnished", "run", "simulate", "tell", "world_of"]
