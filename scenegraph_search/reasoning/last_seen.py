"""A sighting, as a home's file, a robot or a memory has it."""

from typing import NamedTuple

from ..language import Match
from ..scene import Relation
from ..scene.schema import Point

# The most that sightings count for, if the thing is in the home at all: it may have been picked up at once. Guessed.
STILL_THERE = {Match.YES: 0.97, Match.MAYBE: 0.5}
SETTLED = 3600.0  # seconds after which a robot's sightings count towards habits; until then its map speaks for them


class LastSeen(NamedTuple):
    """Where and when a thing that is the target, or may be, was last seen."""

    place: str
    relation: Relation
    time: float
    trust: float = 1  # the chance that it was really there
    match: Match = Match.YES
    elsewhere: tuple[tuple[str, float], ...] = ()  # other places where it may have been, with their chances
    is_listed: bool = False  # only the home's file says so
    is_remembered: bool = False  # only a memory says so
    position: Point | None = None
