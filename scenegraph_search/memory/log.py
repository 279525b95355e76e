"""Sightings and misses as people and programs state them: one at a time, or in a CSV log."""

import re
import time
from collections.abc import Iterator
from typing import NamedTuple

from ..errors import Error, FileError
from ..files import StrPath
from ..knowledge.pool import MAX_TARGET
from ..language.places import resolve_place, resolve_places, split_relation
from ..scene import RELATIONS, Home
from ..scene.doors import usual_relation
from ..scene.home import is_room
from ..scene.schema import fold
from ..tables import CONTROL, number, read_rows
from .times import TimeReader, When, iso, seconds

AHEAD = 86_400  # seconds by which a time may lie in the future, as clocks and zones differ
SEEN = dict.fromkeys(["", "yes", "y", "true", "1", "1.0", "seen"], True)
SEEN |= dict.fromkeys(["no", "n", "false", "0", "0.0", "missed"], False)
NOT_TEXT = re.compile(rf"{CONTROL.pattern}|[\ud800-\udfff]")  # a shell passes bad bytes on as surrogates


class Observation(NamedTuple):
    """A sighting or a miss.

    Attributes:
        object: The name of the object, as it was given.
        place: The path of the place.
        relation: "in" or "on". That of a miss may be empty, for both.
        time: Unix seconds.
        seen: True for a sighting, and False for a miss.
        coverage: For a miss, the chance that the looks would have found the object, if that is known.
    """

    object: str
    place: str
    relation: str
    time: float
    seen: bool
    coverage: float | None = None

    @staticmethod
    def of(
        home: Home,
        name: str,
        place: str,
        relation: str | None = None,
        when: When = None,
        seen: bool = True,
        coverage: float | None = None,
    ) -> "Observation":
        """Check the arguments of `Memory.remember`, and resolve the place and the time. Raises `sgs.Error`."""
        name = " ".join(name.split())
        if not name or len(name) > MAX_TARGET or NOT_TEXT.search(name):
            raise Error(f"Name the object, in at most {MAX_TARGET} characters of plain text.")
        if relation and relation not in RELATIONS:
            raise Error(f"A relation is 'in' or 'on', not {relation[:40]!r}.")
        if coverage is not None and (seen or not 0 < coverage <= 1):
            raise Error("Only a miss has a coverage, which is above 0 and at most 1, or a percentage such as 80%.")
        path = place
        if place not in home.nodes:
            path = resolve_place(home, place)
            relation = relation or _said_relation(home, place)
        moment = seconds(when)
        if moment > time.time() + AHEAD:
            raise Error(f"The time {iso(moment)} is in the future.")
        if seen and not relation:
            relation = usual_relation(home.nodes[path])
        if relation and is_room(path):  # a room has only its floor
            relation = "in"
        return Observation(name, path, relation or "", moment, bool(seen), coverage)

    def to_dict(self) -> dict[str, str | float | bool]:
        """Its fields for JSON or CSV, with the time in ISO 8601."""
        fields = self._asdict() | {"time": iso(self.time)}
        return {key: value for key, value in fields.items() if value is not None}


def _said_relation(home: Home, place: str) -> str | None:
    """That of words such as "in the dresser", or of a floor, whose miss says nothing of the room's furniture."""
    relation = split_relation(place)[0]
    found = resolve_places(home, place)
    if is_room(found.paths[0]):
        return "in" if found.floor else None
    return relation if relation in RELATIONS and fold(place) != fold(home.nodes[found.paths[0]].name) else None


def read_log(home: Home, path: StrPath, day_first: bool | None = None) -> Iterator[Observation]:
    """The rows of a CSV file with the columns object, place and time, and perhaps relation, seen and coverage."""
    times = TimeReader(day_first)
    for line, row in read_rows(path, ["object", "place", "time"], ["relation", "seen", "coverage"]):
        try:
            seen = SEEN.get(row["seen"].casefold())
            if seen is None:
                raise Error(f"'seen' is yes or no, not {row['seen'][:40]!r}.")
            when = times.seconds(row["time"])
            coverage = number(row["coverage"]) if row["coverage"] else None
            yield Observation.of(home, row["object"], row["place"], row["relation"].casefold(), when, seen, coverage)
        except (Error, ValueError) as error:
            raise FileError.at(path, line, str(error)) from None
