"""From a scene, knowledge and observations to factors, and from marginals to answers."""

from .answers import Answer, Place, where, where_each
from .explanation import Explanation, explain
from .model import PRESETS, Evidence, Model, Weights
from .target import Target

__all__ = [
    "PRESETS",
    "Answer",
    "Evidence",
    "Explanation",
    "Model",
    "Place",
    "Target",
    "Weights",
    "explain",
    "where",
    "where_each",
]
