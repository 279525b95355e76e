"""What people say: requests, hints, the names of places, and whether a label is the thing that was asked for."""

from .hints import Hint, read_hints
from .identity import Match, identify
from .people import is_person
from .places import find_places, resolve_place, resolve_places
from .requests import Request

__all__ = [
    "Hint",
    "Match",
    "Request",
    "find_places",
    "identify",
    "is_person",
    "read_hints",
    "resolve_place",
    "resolve_places",
]
