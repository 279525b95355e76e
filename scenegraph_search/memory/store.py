"""A household's memory in an SQLite file.

Each write is one transaction that also learns the habits which it touches, so a question reads a few summaries
however long the log has grown.
"""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import islice
from math import inf
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from ..errors import Error, FileError
from ..files import StrPath, write_atomically
from ..progress import track
from ..scene import Apartment
from ..scene.schema import fold
from ..tables import to_csv
from . import likeness, log
from .learning import WINDOW, Event, Habit, learn
from .log import Observation
from .marks import marks
from .times import When, seconds

if TYPE_CHECKING:
    from ..search import Search

VERSION = 1
APPLICATION = int.from_bytes(b"sgsm")  # tells our files from other SQLite databases
PATIENCE = 120  # seconds to wait for another writer
CANDIDATES = 32  # the objects that are compared with a target: those with a trait in common, then the latest
MANY = 200  # objects to learn, above which progress is shown
SCHEMA = (
    """CREATE TABLE log (key TEXT, seen INTEGER, time REAL, place TEXT, relation TEXT, object TEXT,
        PRIMARY KEY (key, seen, time, place, relation)) WITHOUT ROWID""",
    "CREATE TABLE habits (key TEXT PRIMARY KEY, object TEXT, time REAL, habit TEXT)",
    "CREATE INDEX latest ON habits (time, key, object)",
    "CREATE TABLE traits (trait TEXT, key TEXT, object TEXT, PRIMARY KEY (trait, key)) WITHOUT ROWID",
    "CREATE INDEX owners ON traits (key)",
    "CREATE TABLE places (place TEXT PRIMARY KEY, marks TEXT) WITHOUT ROWID",
    f"PRAGMA application_id = {APPLICATION}",
    f"PRAGMA user_version = {VERSION}",
)


class Memory:
    """Sightings and misses with their times. The file is made by the first write, and may be shared by processes."""

    def __init__(self, path: StrPath) -> None:
        self.path = Path(path)

    def __len__(self) -> int:
        with self._transaction() as database:
            return int(database.execute("SELECT count(*) FROM log").fetchone()[0])

    def __bool__(self) -> bool:
        return True  # `if memory:` asks whether there is one, and need not count

    def remember(
        self,
        home: Apartment,
        object: str,
        place: str,
        relation: str | None = None,
        when: When = None,
        seen: bool = True,
    ) -> Observation:
        """Store a sighting or, if not `seen`, a miss. It is on disk when this returns."""
        observation = Observation.of(home, object, place, relation, when, seen)
        self.add(home, [observation])
        return observation

    def record(self, search: "Search", when: When = None) -> int:
        """Store the objects that a search saw and the places where it missed its target. Returns how many were new."""
        return self.add(search.home, log.observed(search, when))

    def import_log(self, home: Apartment, path: StrPath, day_first: bool | None = None, progress: bool = False) -> int:
        """Store all rows of a CSV log or, if one is bad, none. Returns how many were new."""
        return self.add(home, track(log.read_log(home, path, day_first), "Reading the log", show=progress))

    def add(self, home: Apartment, observations: Iterable[Observation]) -> int:
        """Store many results of `Observation.of` in one transaction. Returns how many were new."""
        rows = sorted((likeness.key(o.object), o.seen, o.time, o.place, o.relation, o.object) for o in observations)
        places = [(place, json.dumps(marks(home, place))) for place in {row[3] for row in rows}]
        with self._transaction(write=True, create=True) as database:
            added = database.executemany("INSERT OR IGNORE INTO log VALUES (?, ?, ?, ?, ?, ?)", rows).rowcount
            database.executemany("REPLACE INTO places VALUES (?, ?)", places)
            _summarise(database, {row[0] for row in rows})
        return added

    def observations(
        self, object: str | None = None, place: str | None = None, before: When = None, limit: int | None = None
    ) -> list[Observation]:
        """What is stored, newest first: all, or that of one object, in and below a place, or before a time."""
        with self._transaction() as database:
            chosen, values = _choose(database, object, place, before)
            query = f"SELECT object, place, relation, time, seen FROM log WHERE {chosen} ORDER BY time DESC LIMIT ?"
            rows = database.execute(query, [*values, -1 if limit is None else limit])
            return [Observation(name, path, side, time, bool(seen)) for name, path, side, time, seen in rows]

    def export(self, path: StrPath | None = None) -> str:
        """Everything as a CSV log, oldest first, which is also written to `path` if one is given."""
        if path and Path(path).exists() and self.path.exists() and self.path.samefile(path):
            raise FileError.at(path, 0, "This is the memory itself. Name another file.")
        text = to_csv(Observation._fields, (o.to_dict() for o in reversed(self.observations())))
        if path:
            write_atomically(path, text)
        return text

    def forget(
        self, object: str | None = None, place: str | None = None, before: When = None, everything: bool = False
    ) -> int:
        """Erase what `observations` would list, and all that was learned from it. Returns how many were erased."""
        if everything != (object is None and place is None and before is None):
            raise Error("Say what to forget: an object, a place or a time, or else everything.")
        with self._transaction(write=True) as database:
            chosen, values = _choose(database, object, place, before)
            keys = {key for (key,) in database.execute(f"SELECT DISTINCT key FROM log WHERE {chosen}", values)}
            erased = database.execute(f"DELETE FROM log WHERE {chosen}", values).rowcount
            database.execute("DELETE FROM places WHERE place NOT IN (SELECT place FROM log)")
            _summarise(database, keys)
        return erased

    def recall(self, word: str, now: float = inf) -> "Recollection":
        """The habits of the objects that are most like `word`, as they were known at a time."""
        with self._transaction() as database:
            names = dict(_candidates(database, word))
            alike = dict(zip(names, likeness.likeness(word, list(names.values()))))
            keys = sorted(names, key=lambda key: (key != likeness.key(word), -alike[key]))[: likeness.NEAREST]
            habits = [(habit, alike[key]) for key in keys if (habit := _habit(database, key, now))]
            spots = {spot for h, _ in habits for spot in (*dict(h.shares), *(s for _, s in h.last + h.misses))}
            query = "SELECT place, marks FROM places WHERE place IN (SELECT value FROM json_each(?))"
            return Recollection(habits, dict(database.execute(query, [json.dumps([path for path, _ in spots])])))

    @contextmanager
    def _transaction(self, write: bool = False, create: bool = False) -> Iterator[sqlite3.Connection]:
        # Readers open it for writing too, so that they can roll back what a killed writer left half done.
        exists = create or self.path.exists()
        address = f"{self.path.absolute().as_uri()}?mode={'rwc' if create else 'rw'}" if exists else ":memory:"
        try:
            with closing(sqlite3.connect(address, PATIENCE, isolation_level=None, uri=True)) as database:
                if write:
                    database.executescript("PRAGMA synchronous = EXTRA; PRAGMA secure_delete = ON")
                database.execute("BEGIN IMMEDIATE" if write else "BEGIN")
                self._prepare(database, exists)
                yield database
                database.execute("COMMIT" if write else "ROLLBACK")
        except sqlite3.Error as error:
            raise FileError.at(self.path, 0, f"Cannot use it as a memory: {error}.") from None

    def _prepare(self, database: sqlite3.Connection, exists: bool) -> None:
        application, version = (
            database.execute(f"PRAGMA {p}").fetchone()[0] for p in ("application_id", "user_version")
        )
        if not application and not (exists and self.path.stat().st_size):
            for statement in SCHEMA:
                database.execute(statement)
        elif application != APPLICATION:
            raise FileError.at(self.path, 0, "This is not a memory file. Name another.")
        elif version != VERSION:
            raise FileError.at(self.path, 0, f"This memory has format {version}; this release reads {VERSION}.")


class Recollection(NamedTuple):
    habits: list[tuple[Habit, float]]  # each with its object's likeness to the target
    marks: dict[str, str]  # of their places, as JSON


def _choose(
    database: sqlite3.Connection, name: str | None, place: str | None, before: When
) -> tuple[str, Sequence[Any]]:
    """An SQL condition on the log, with its values. A place is any end of a path, and need not exist any more."""
    conditions: dict[str, Any] = {"time < ?": inf if before is None else seconds(before)}
    if name is not None:
        conditions["key = ?"] = likeness.key(name)
    if place is not None:
        part = fold(f"/{place.strip().strip('/')}/")
        paths = [path for (path,) in database.execute("SELECT place FROM places") if part in fold(f"/{path}/")]
        conditions["place IN (SELECT value FROM json_each(?))"] = json.dumps(paths)
    return " AND ".join(conditions), list(conditions.values())


def _candidates(database: sqlite3.Connection, word: str) -> Iterable[tuple[str, str]]:
    names = dict(database.execute("SELECT key, object FROM habits WHERE key = ?", [likeness.key(word)]))
    for trait in likeness.traits(word):
        names.update(
            database.execute("SELECT key, object FROM traits WHERE trait = ? LIMIT ?", [trait, CANDIDATES // 2])
        )
    names.update(database.execute("SELECT key, object FROM habits ORDER BY time DESC LIMIT ?", [CANDIDATES]))
    return islice(names.items(), CANDIDATES)


def _habit(database: sqlite3.Connection, key: str, now: float) -> Habit | None:
    time, text = database.execute("SELECT time, habit FROM habits WHERE key = ?", [key]).fetchone()
    if time > now:
        return _learn(database, key, now)
    name, shares, pace, *events = json.loads(text)
    last, misses = ([(time, tuple(spot)) for time, spot in some] for some in events)
    return Habit(name, [(tuple(spot), share) for spot, share in shares], pace, last, misses)


def _learn(database: sqlite3.Connection, key: str, now: float) -> Habit | None:
    query = """SELECT time, place, relation, object FROM log WHERE key = ? AND seen = ? AND time > ? AND time <= ?
        ORDER BY time DESC LIMIT ?"""
    seen = database.execute(query, [key, True, -inf, now, WINDOW]).fetchall()
    missed = database.execute(query, [key, False, seen[0][0] if seen else -inf, now, WINDOW]).fetchall()
    events: list[list[Event]] = [[(row[0], row[1:3]) for row in reversed(rows)] for rows in (seen, missed)]
    return learn((seen or missed)[0][3], *events) if seen or missed else None


def _summarise(database: sqlite3.Connection, keys: set[str]) -> None:
    for key in track(sorted(keys), "Learning habits", show=len(keys) > MANY):
        database.execute("DELETE FROM habits WHERE key = ?", [key])
        database.execute("DELETE FROM traits WHERE key = ?", [key])
        if habit := _learn(database, key, inf):
            time = (habit.last + habit.misses)[-1][0]
            database.execute("INSERT INTO habits VALUES (?, ?, ?, ?)", [key, habit.name, time, json.dumps(habit)])
            traits = [(trait, key, habit.name) for trait in likeness.traits(habit.name)]
            database.executemany("INSERT OR IGNORE INTO traits VALUES (?, ?, ?)", traits)
