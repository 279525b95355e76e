"""From a scene, knowledge and observations to factors, and from marginals to answers."""

from .answers import Answer, Place
from .explanation import Explanation, explain
from .hints import Hint
from .model import PRESETS, Evidence, Model, Weights
from .queries import where, where_all
from .target import Target

__all__ = [
    "PRESETS",
    "Answer",
    "Evidence",
    "Explanation",
    "Hint",
    "Model",
    "Place",
    "Target",
    "Weights",
    "explain",
    "where",
    "where_all",
]
