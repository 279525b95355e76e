"""Factor graphs and belief propagation. Knows nothing of homes."""

from .families import DISJOINT, Families, Hierarchy
from .graph import FactorGraph
from .propagation import Beliefs, propagate
from .tables import Tables

__all__ = ["DISJOINT", "Beliefs", "FactorGraph", "Families", "Hierarchy", "Tables", "propagate"]
