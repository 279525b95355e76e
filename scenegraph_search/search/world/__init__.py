"""One map and one belief over many tasks. docs/world-model.md gives the definition."""

from .model import WorldModel
from .searches import WorldCollection, WorldSearch

__all__ = ["WorldCollection", "WorldModel", "WorldSearch"]
