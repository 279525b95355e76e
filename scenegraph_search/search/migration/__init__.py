"""What earlier releases have stored, as the fields of today's stored form."""

from .searches import search
from .worlds import world

__all__ = ["search", "world"]
