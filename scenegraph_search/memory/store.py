"""A household's memory in an SQLite file.

Each write is one transaction. A question reads the latest rows of a few objects, however long the log has grown.
"""

import json
import sqlite3
from collections.abc import Iterable, Sequence
from math import inf
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from ..errors import Error, FileError
from ..files import StrPath, write_atomically
from ..progress import track
from ..scene import Home, HomeLike, as_scene
from ..scene.schema import fold
from ..tables import to_csv
from . import likeness
from .database import transaction
from .keys import key as key_of
from .log import Observation, read_log
from .marks import marks
from .recollection import Recollection, recollect
from .times import When, seconds

__all__ = ["Memory", "Observer", "Recollection"]

UPDATE_COVERAGE = """UPDATE log INDEXED BY once SET coverage = :coverage
    WHERE source = :source AND key = :key AND seen = :seen AND place = :place AND relation = :relation"""


class _Row(NamedTuple):
    """Of the table `log`."""

    key: str
    seen: bool
    time: float
    place: str
    relation: str
    object: str
    coverage: float | None
    source: str | None

    def observation(self) -> Observation:
        return Observation(self.object, self.place, self.relation, self.time, bool(self.seen), self.coverage)


class Observer(Protocol):
    """Whatever has seen and missed things in a home, as a search has. Its `id` tells it from all others."""

    @property
    def id(self) -> str: ...

    @property
    def home(self) -> Home: ...

    def observations(self, when: When = None) -> list[Observation]: ...


class Memory:
    """What was seen and missed in one household, and when. Pass it as `memory=` to a question or a search.

    Args:
        path: An SQLite file. It is made by the first write, and may be shared by processes.

    Each method raises `sgs.Error` if the file is not a memory, or is of a later format.
    """

    def __init__(self, path: StrPath) -> None:
        self.path = Path(path)

    def __len__(self) -> int:
        with transaction(self.path) as database:
            return int(database.execute("SELECT count(*) FROM log").fetchone()[0])

    def __bool__(self) -> bool:
        return True  # `if memory:` asks whether there is one, and need not count

    def remember(
        self,
        home: HomeLike,
        object: str,
        place: str,
        relation: str | None = None,
        when: When = None,
        seen: bool = True,
        coverage: float | None = None,
    ) -> Observation:
        """Store a sighting or a miss. It is on disk when this returns.

        Args:
            home: The home that has the place.
            object: The name of the object.
            place: A path, or a person's words for one place.
            relation: "in" or "on". By default a sighting has the place's usual one, and a miss has both.
            when: A datetime, Unix seconds, or a text such as "yesterday at 6 pm". By default it is now.
            seen: False for a miss.
            coverage: For a miss, the chance that the looks would have found the object, above 0 and at most 1.

        Returns:
            The observation as it was stored.

        Raises:
            Error: If the place is unknown or ambiguous, or if the time is unreadable or over a day ahead.
        """
        scene = as_scene(home)
        observation = Observation.of(scene, object, place, relation, when, seen, coverage)
        self.add(scene, [observation])
        return observation

    def record(self, search: Observer, when: When = None) -> int:
        """Store what a search saw, and how well it saw each place where it missed.

        Args:
            search: A `Search` or a `Collection`. Recording it again adds only what is new.
            when: The time of its observations. By default it is now.

        Returns:
            How many sightings and misses were new.
        """
        return self.add(search.home, search.observations(when), source=search.id)

    def import_log(self, home: HomeLike, path: StrPath, day_first: bool | None = None, progress: bool = False) -> int:
        """Store all rows of a CSV log or, if one is bad, none.

        Args:
            home: The home that has the log's places.
            path: A file with the columns object, place and time, and perhaps relation, seen and coverage.
            day_first: Whether a date such as 01/02/2025 has the day first. By default such a date is refused.
            progress: Whether to show a progress bar.

        Returns:
            How many rows were new.

        Raises:
            Error: With the line of the first bad row.
        """
        scene = as_scene(home)
        return self.add(scene, track(read_log(scene, path, day_first), "Reading the log", show=progress))

    def add(self, home: HomeLike, observations: Iterable[Observation], source: str | None = None) -> int:
        """Store many results of `Observation.of` in one transaction. Returns how many were new.

        What one `source` says again of an object and a place keeps its first time, and takes the new coverage.
        """
        scene = as_scene(home)
        rows = [
            _Row(key_of(o.object), o.seen, o.time, o.place, o.relation, o.object, o.coverage, source)
            for o in observations
        ]
        rows.sort(key=lambda row: row[:5])  # in the order of the primary key, which is quicker to insert
        places = [(place, json.dumps(marks(scene, place))) for place in {row.place for row in rows}]
        with transaction(self.path, write=True, create=True) as database:
            if source:
                database.executemany(UPDATE_COVERAGE, map(_Row._asdict, rows))
            added = database.executemany("INSERT OR IGNORE INTO log VALUES (?, ?, ?, ?, ?, ?, ?, ?)", rows).rowcount
            database.executemany("REPLACE INTO places VALUES (?, ?)", places)
            _index(database, {row.key for row in rows})
        return added

    def observations(
        self, object: str | None = None, place: str | None = None, before: When = None, limit: int | None = None
    ) -> list[Observation]:
        """List the stored sightings and misses, newest first.

        Args:
            object: Only those of this object.
            place: Only those in and below the places with this name or path.
            before: Only those before this time.
            limit: At most this many.
        """
        with transaction(self.path) as database:
            chosen, values = _choose(database, object, place, before)
            query = f"SELECT * FROM log WHERE {chosen} ORDER BY time DESC LIMIT ?"
            rows = map(_Row._make, database.execute(query, [*values, -1 if limit is None else limit]))
            return [row.observation() for row in rows]

    def export(self, path: StrPath | None = None) -> str:
        """Return everything as a CSV log that `import_log` reads, oldest first, and write it to `path` if given."""
        if path and Path(path).exists() and self.path.exists() and self.path.samefile(path):
            raise FileError.at(path, 0, "This is the memory itself. Name another file.")
        text = to_csv(Observation._fields, (o.to_dict() for o in reversed(self.observations())))
        if path:
            write_atomically(path, text)
        return text

    def forget(
        self, object: str | None = None, place: str | None = None, before: When = None, everything: bool = False
    ) -> int:
        """Erase what `observations` lists for the same arguments, and all that was learned from it.

        Give any of `object`, `place` and `before`, or else `everything=True`. Returns how many rows were erased.
        """
        if everything != (object is None and place is None and before is None):
            raise Error("Say what to forget: an object, a place or a time, or else everything.")
        with transaction(self.path, write=True) as database:
            chosen, values = _choose(database, object, place, before)
            return _erase(database, chosen, values)

    def retract(self, source: str) -> int:
        """Erase what one `source` has added, such as a find that was a mistake. Returns how many rows were erased."""
        with transaction(self.path, write=True) as database:
            return _erase(database, "source = ?", [source])

    def recall(self, word: str, now: float = inf) -> Recollection:
        """The rows that bear on a question about `word`, as they were known at a time."""
        with transaction(self.path) as database:
            return recollect(database, word, now)


def _choose(
    database: sqlite3.Connection, name: str | None, place: str | None, before: When
) -> tuple[str, Sequence[Any]]:
    """An SQL condition on the log, with its values. A place is any part of a path, and need not exist any more."""
    conditions: dict[str, Any] = {"time < ?": inf if before is None else seconds(before)}
    if name is not None:
        # A row keeps the key that it was given, though the vocabulary may since have learned its word.
        keys = [key for key, own in database.execute("SELECT key, object FROM habits") if key_of(own) == key_of(name)]
        conditions["key IN (SELECT value FROM json_each(?))"] = json.dumps([key_of(name), *keys])
    if place is not None:
        part = fold(f"/{place.strip().strip('/')}/")
        paths = [path for (path,) in database.execute("SELECT place FROM places") if part in fold(f"/{path}/")]
        conditions["place IN (SELECT value FROM json_each(?))"] = json.dumps(paths)
    return " AND ".join(conditions), list(conditions.values())


def _erase(database: sqlite3.Connection, condition: str, values: Sequence[Any]) -> int:
    """Delete the rows that meet an SQL condition."""
    keys = {key for (key,) in database.execute(f"SELECT DISTINCT key FROM log WHERE {condition}", values)}
    erased = database.execute(f"DELETE FROM log WHERE {condition}", values).rowcount
    database.execute("DELETE FROM places WHERE place NOT IN (SELECT place FROM log)")
    _index(database, keys)
    return erased


def _index(database: sqlite3.Connection, keys: set[str]) -> None:
    """Bring up to date the tables by which a question finds the objects that bear on its target."""
    for key in sorted(keys):
        database.execute("DELETE FROM habits WHERE key = ?", [key])
        database.execute("DELETE FROM traits WHERE key = ?", [key])
        query = "SELECT object, time FROM log WHERE key = ? AND seen = ? ORDER BY time DESC LIMIT 1"
        rows = [row for seen in (True, False) for row in database.execute(query, [key, seen])]
        if rows:
            name = rows[0][0]
            latest = max(time for _, time in rows)
            database.execute("INSERT INTO habits VALUES (?, ?, ?, randomblob(16))", [key, name, latest])
            traits = [(trait, key, name) for trait in likeness.traits(name)]
            database.executemany("INSERT OR IGNORE INTO traits VALUES (?, ?, ?)", traits)
