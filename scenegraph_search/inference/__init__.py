"""Factor graphs and belief propagation. Knows nothing of homes."""

from .agreement import Agreement
from .families import DISJOINT, Families, Hierarchy
from .graph import FactorGraph
from .propagation import Beliefs, propagate
from .tables import Tables

__all__ = ["DISJOINT", "Agreement", "Beliefs", "FactorGraph", "Families", "Hierarchy", "Tables", "propagate"]
