"""A household's memory as evidence."""

import logging
import os

from ..files import StrPath
from ..memory import Memory
from ..memory.times import When
from .factors.habit import OwnHabit
from .factors.recent_miss import RecentMiss
from .factors.recent_sighting import RecentSighting
from .factors.similar_objects import SimilarObjects
from .question import Evidence
from .recall import Recall


def evidence(memory: Memory | StrPath, now: When = None) -> list[Evidence]:
    """The factors of a memory at a time, by default the present. They do not see what is written later."""
    return records(recall(memory, now))


def recall(memory: Memory | StrPath, now: When = None) -> Recall:
    if isinstance(memory, Memory):
        return Recall(memory, now)
    if not os.path.exists(memory):
        logging.getLogger(__name__).warning("Nothing is remembered yet: there is no file %s.", memory)
    return Recall(Memory(memory), now)


def records(source: Recall) -> list[Evidence]:
    return [SimilarObjects(source), OwnHabit(source), RecentSighting(source), RecentMiss(source)]
