"""The rows that one question reads. Their number has a bound, however long the log has grown."""

import json
import sqlite3
from itertools import islice
from math import inf
from typing import NamedTuple

from . import likeness
from .keys import key as key_of
from .log import Observation

CANDIDATES = 32  # the objects that are compared with a target: those with a trait in common, then the latest
LATEST = 32  # the objects that were seen or missed last, which say where this household's things turn up
LONG = 400  # sightings of each object that may be the target,
SHORT = 4  # and of each other one
MISSES = 1000  # of an object: one search of a house leaves hundreds
MOST_CACHED = 256  # logs
# A long history is thinned, so that a camera that reports every second does not fill it with the last five minutes.
SPACING = 1 / 20  # the least time between two sightings, as a share of their age at the latest one,
MOST_SPACING = 1200  # up to so many seconds

ROWS = "SELECT object, place, relation, time, seen, coverage FROM log WHERE key = :key"
SIGHTINGS = f"{ROWS} AND seen = 1 AND time <= :now ORDER BY time DESC LIMIT :count"
THINNED_SIGHTINGS = f"""
    WITH RECURSIVE kept(moment, latest) AS (
        SELECT max(time), max(time) FROM log WHERE key = :key AND seen = 1 AND time <= :now
        UNION ALL
        SELECT (
            SELECT max(time) FROM log
            WHERE key = :key AND seen = 1 AND time < moment - min((latest - moment) * {SPACING}, {MOST_SPACING})
        ), latest FROM kept WHERE moment IS NOT NULL LIMIT :count
    )
    {ROWS} AND seen = 1 AND time IN (SELECT moment FROM kept) ORDER BY time DESC LIMIT :count"""
MISSES_AFTER = f"{ROWS} AND seen = 0 AND time > :after AND time <= :now ORDER BY time DESC LIMIT :count"
# An older file has no stamps, and a stamp does not stand for the rows up to an earlier time.
STAMPS = """SELECT key, habit FROM habits
    WHERE key IN (SELECT value FROM json_each(?)) AND time <= ? AND typeof(habit) = 'blob'"""
MARKS = "SELECT place, marks FROM places WHERE place IN (SELECT value FROM json_each(?))"

_cache: dict[tuple[bytes, bool], list[Observation]] = {}


class Recollection(NamedTuple):
    logs: dict[str, list[Observation]]  # by each object's key, oldest first
    marks: dict[str, str]  # of their places, as JSON


def recollect(database: sqlite3.Connection, word: str, now: float) -> Recollection:
    """The rows up to a time of the objects that are most like `word`, and of those that were noted last."""
    latest = dict(database.execute("SELECT key, object FROM habits ORDER BY time DESC LIMIT ?", [LATEST]))
    names = dict(islice((_with_a_trait_of(database, word) | latest).items(), CANDIDATES))
    alike = dict(zip(names, likeness.likeness(word, list(names.values()))))
    own = key_of(word)
    nearest = sorted(names, key=lambda key: (key != own, -alike[key]))[: likeness.NEAREST]
    keys = list(dict.fromkeys([*nearest, *latest]))
    stamps = dict(database.execute(STAMPS, [json.dumps(keys), now]))
    logs = {}
    for key in keys:
        in_full = key in nearest and (key == own or likeness.is_kind_of(names[key], word))
        if log := _cached_log(database, key, now, in_full, stamps.get(key)):
            logs[key] = list(log)
    paths = {row.place for log in logs.values() for row in log}
    return Recollection(logs, dict(database.execute(MARKS, [json.dumps(list(paths))])))


def _with_a_trait_of(database: sqlite3.Connection, word: str) -> dict[str, str]:
    """The names of some objects by their keys, the word's own first."""
    names = dict(database.execute("SELECT key, object FROM habits WHERE key = ?", [key_of(word)]))
    for trait in likeness.traits(word):
        query = "SELECT key, object FROM traits WHERE trait = ? LIMIT ?"
        names.update(database.execute(query, [trait, CANDIDATES // 2]))
    return names


def _cached_log(
    database: sqlite3.Connection, key: str, now: float, in_full: bool, stamp: bytes | None
) -> list[Observation]:
    """An object's rows are read again only if a write has renewed its stamp."""
    if stamp is None:
        return _log(database, key, now, in_full)
    log = _cache.get((stamp, in_full))
    if log is None:
        if len(_cache) >= MOST_CACHED:
            _cache.clear()
        log = _cache[stamp, in_full] = _log(database, key, now, in_full)
    return log


def _log(database: sqlite3.Connection, key: str, now: float, in_full: bool) -> list[Observation]:
    """An object's latest sightings, with its misses since the last of them or, `in_full`, since the first."""

    def rows(query: str, count: int, after: float = -inf) -> list[Observation]:
        found = database.execute(query, {"key": key, "now": now, "count": count, "after": after})
        return [
            Observation(name, place, side, time, bool(seen), cover) for name, place, side, time, seen, cover in found
        ]

    sightings = rows(THINNED_SIGHTINGS, LONG) if in_full else rows(SIGHTINGS, SHORT)
    since = sightings[-1 if in_full else 0].time if sightings else -inf
    return sorted(sightings + rows(MISSES_AFTER, MISSES, after=since), key=in_order)


def in_order(row: Observation) -> tuple[float, bool, str, str]:
    """The key by which a log is sorted. A search that ends in a find has its misses first."""
    return row.time, row.seen, row.place, row.relation
