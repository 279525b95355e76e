"""Sightings and misses as people and programs state them: one at a time, in a CSV log, or by a search."""

import re
import time
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from ..errors import Error, FileError
from ..files import StrPath
from ..knowledge.pool import MAX_TARGET
from ..knowledge.vocabulary import vocabulary
from ..knowledge.words import understand, usual_relation
from ..scene import RELATIONS, Apartment
from ..scene.schema import default_type
from ..tables import CONTROL, read_rows
from .learning import DAY
from .times import When, iso, seconds

if TYPE_CHECKING:
    from ..search import Search

SEEN = dict.fromkeys(["", "yes", "y", "true", "1", "1.0", "seen"], True)
SEEN |= dict.fromkeys(["no", "n", "false", "0", "0.0", "missed"], False)
NOT_TEXT = re.compile(rf"{CONTROL.pattern}|[\ud800-\udfff]")  # a shell passes bad bytes on as surrogates
_RECORDED: "WeakKeyDictionary[Search, dict[tuple[str, str, str, bool], float]]" = WeakKeyDictionary()


class Observation(NamedTuple):
    """A sighting or a miss. The relation of a miss may be empty, for both in and on."""

    object: str
    place: str
    relation: str
    time: float  # Unix seconds
    seen: bool

    @staticmethod
    def of(
        home: Apartment, name: str, place: str, relation: str | None = None, when: When = None, seen: bool = True
    ) -> "Observation":
        name = " ".join(name.split())
        if not name or len(name) > MAX_TARGET or NOT_TEXT.search(name):
            raise Error(f"Name the object, in at most {MAX_TARGET} characters of plain text.")
        if relation and relation not in RELATIONS:
            raise Error(f"A relation is 'in' or 'on', not {relation[:40]!r}.")
        path, moment = home.resolve(place), seconds(when)
        if moment > time.time() + DAY:
            raise Error(f"The time {iso(moment)} is in the future.")
        relation = (relation or usual_relation(home.nodes[path])) if seen else relation or ""
        relation = "in" if relation and "/" not in path else relation  # a room has only its floor
        return Observation(name, path, relation, moment, bool(seen))

    def to_dict(self) -> dict[str, str | float | bool]:
        return self._asdict() | {"time": iso(self.time)}


def read_log(home: Apartment, path: StrPath, day_first: bool | None = None) -> Iterator[Observation]:
    """The rows of a CSV file with the columns object, place and time, and perhaps relation and seen."""
    for line, row in read_rows(path, ["object", "place", "time"], ["relation", "seen"]):
        try:
            if (seen := SEEN.get(row["seen"].casefold())) is None:
                raise Error(f"'seen' is yes or no, not {row['seen'][:40]!r}.")
            when = seconds(row["time"], day_first)
            yield Observation.of(home, row["object"], row["place"], row["relation"].casefold(), when, seen)
        except Error as error:
            raise FileError.at(path, line, str(error)) from None


def observed(search: "Search", when: When = None) -> list[Observation]:
    """What a search saw, and where it missed its target. Each keeps the time at which it was first asked for."""
    home, word, found = search.home, search.target.word, search.found_at
    facts, named = list[tuple[str, str, str, bool]](), False
    for report in search.reports:
        for seen in report.seen:
            try:
                node = home.nodes[home.resolve(f"{home.resolve(seen.place or report.action.place)}/{seen.name}")]
            except Error:  # a door, a doubted detection, or a thing that was later seen elsewhere
                continue
            kind, is_target = vocabulary().kind(understand(node.type).type), search.target.matches(node)
            if is_target or not (kind.furniture if kind else "/" not in node.parent):
                name = node.type if understand(node.name).how == "unknown" else default_type(node.name)
                facts.append((word if is_target and search.target.particular else name, *node[1:3], True))
                named |= is_target
    if found and not named and not search.target.others:  # of several, it is not known which
        facts.append((word, found, usual_relation(home.nodes[found]), True))
    model = search.state.model
    for i, side in np.argwhere((search.state.history < 0) & model.possible).tolist():
        if (place := model.tree.paths[i]) != found and place in home.nodes:
            facts += [(member.word, place, RELATIONS[side], False) for member in search.target.members]
    times, moment = _RECORDED.setdefault(search, {}), seconds(when)
    return [Observation.of(home, *fact[:3], times.setdefault(fact, moment), fact[3]) for fact in facts]
