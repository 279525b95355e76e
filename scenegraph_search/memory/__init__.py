"""What has been seen in one household, and the habits that are learned from it."""

from .log import Observation
from .store import Memory

__all__ = ["Memory", "Observation"]
