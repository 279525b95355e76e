"""What a household's sightings and misses say of where its things are put, and how soon they are picked up."""

import logging
import os
from math import inf

from ...files import StrPath
from ...memory import Memory
from ...memory.times import When, seconds
from ..recall import Recall


def evidence(memory: Memory | StrPath, now: When = None) -> list[Recall]:
    """A memory at a time, by default the present, for `evidence=`. It does not see what is written later."""
    return [recall(memory, now)]


def recall(memory: Memory | StrPath, now: When = None) -> Recall:
    if not isinstance(memory, Memory):
        if not os.path.exists(memory):
            logging.getLogger(__name__).warning("Nothing is remembered yet: there is no file %s.", memory)
        memory = Memory(memory)
    moment = seconds(now)
    return Recall(memory, moment, until=inf if now is None else moment)  # another writer's clock may be a little ahead
