"""A memory's SQLite file: its tables, its versions, and transactions on it."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from ..errors import FileError

VERSION = 3
APPLICATION = int.from_bytes(b"sgsm")  # tells our files from other SQLite databases
PATIENCE = 120  # seconds to wait for another writer

# What makes a file of each version from one of the version before.
MIGRATIONS = {
    1: [
        """CREATE TABLE log (key TEXT, seen INTEGER, time REAL, place TEXT, relation TEXT, object TEXT,
            PRIMARY KEY (key, seen, time, place, relation)) WITHOUT ROWID""",
        "CREATE TABLE habits (key TEXT PRIMARY KEY, object TEXT, time REAL, habit TEXT)",
        "CREATE INDEX latest ON habits (time, key, object)",
        "CREATE TABLE traits (trait TEXT, key TEXT, object TEXT, PRIMARY KEY (trait, key)) WITHOUT ROWID",
        "CREATE INDEX owners ON traits (key)",
        "CREATE TABLE places (place TEXT PRIMARY KEY, marks TEXT) WITHOUT ROWID",
        f"PRAGMA application_id = {APPLICATION}",
    ],
    2: [
        "ALTER TABLE log ADD COLUMN coverage REAL",
        "ALTER TABLE log ADD COLUMN source TEXT",
        "CREATE UNIQUE INDEX once ON log (source, key, seen, place, relation) WHERE source IS NOT NULL",
    ],
    # In place of a summary, `habit` has a random stamp, which every change to the object's rows renews.
    3: ["UPDATE habits SET habit = randomblob(16)"],
}
# A question leaves an older file as it is, and reads it through this view, which hides the table of the same name.
VIEW_OF_VERSION_1 = "CREATE TEMP VIEW log AS SELECT *, NULL AS coverage, NULL AS source FROM main.log"


@contextmanager
def transaction(path: Path, write: bool = False, create: bool = False) -> Iterator[sqlite3.Connection]:
    """A file that does not exist is an empty memory, unless it is to be created."""
    try:
        with closing(_connect(path, create) if create or path.exists() else _empty()) as database:
            if write:
                database.executescript("PRAGMA synchronous = EXTRA; PRAGMA secure_delete = ON")
            database.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            # SQLite keeps the tables' layout from before the wait, in which another writer may have changed it.
            database.execute("SELECT count(*) FROM sqlite_master").fetchone()
            version = _version(database, path)
            if write:
                _migrate(database, version)
            elif version == 1:
                database.execute(VIEW_OF_VERSION_1)
            if write or version:
                yield database
            else:  # its first writer has not committed yet, and a reader changes no file
                with closing(_empty()) as empty:
                    yield empty
            database.execute("COMMIT" if write else "ROLLBACK")
    except sqlite3.Error as error:
        raise FileError.at(path, 0, f"Cannot use it as a memory: {error}.") from None


def _connect(path: Path, create: bool) -> sqlite3.Connection:
    # Readers open it for writing too, so that they can roll back what a killed writer left half done.
    address = f"{path.absolute().as_uri()}?mode={'rwc' if create else 'rw'}"
    return sqlite3.connect(address, PATIENCE, isolation_level=None, uri=True)


def _empty() -> sqlite3.Connection:
    database = sqlite3.connect(":memory:", isolation_level=None)
    _migrate(database, version=0)
    return database


def _version(database: sqlite3.Connection, path: Path) -> int:
    """0 for an empty file."""
    (application,) = database.execute("PRAGMA application_id").fetchone()
    (version,) = database.execute("PRAGMA user_version").fetchone()
    if not application and not (path.exists() and path.stat().st_size):
        return 0
    if application != APPLICATION:
        raise FileError.at(path, 0, "This is not a memory file. Name another.")
    if version not in MIGRATIONS:
        raise FileError.at(path, 0, f"This memory has format {version}; this release reads up to {VERSION}.")
    return int(version)


def _migrate(database: sqlite3.Connection, version: int) -> None:
    for later in range(version + 1, VERSION + 1):
        for statement in MIGRATIONS[later]:
            database.execute(statement)
        database.execute(f"PRAGMA user_version = {later}")
