"""Hidden truth, sensors, episodes and comparisons. Only this package knows where the target is."""

from .arms import Arm
from .comparison import Comparison, compare, repeat
from .episodes import Episode, begin, run, simulate, tell, world_of
from .placements import Sample
from .truth import furnished
from .world import World

__all__ = [
    "Arm",
    "Comparison",
    "Episode",
    "Sample",
    "World",
    "begin",
    "compare",
    "furnished",
    "repeat",
    "run",
    "simulate",
    "tell",
    "world_of",
]
