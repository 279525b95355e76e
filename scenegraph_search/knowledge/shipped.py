"""The tables that travel with the package."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from functools import cache, lru_cache
from typing import NamedTuple, TypeVar

from ..scene import RELATIONS
from .vocabulary import amounts, shipped_rows, vocabulary

K = TypeVar("K")
Place = tuple[str, int, str]  # a room type or "", IN or ON, and a furniture type


class Advice(NamedTuple):
    """What one source says of one object."""

    source: str
    weight: float  # its say among the sources
    rooms: Mapping[str, float]  # probabilities; the remainder is spread over all rooms
    places: Mapping[Place, float]  # the same, for furniture
    per_piece: bool = False  # each piece of a type has this chance; otherwise equal pieces share it
    given_room: bool = False  # a place's probability is that within its room
    literal: bool = False  # a user's word for furniture means that type, not its relatives


# The say of each source where it has many sightings. Spawn tables and games are further from real homes.
WEIGHTS = {"commonsense": 1.0, "ai2thor": 0.7, "procthor": 0.7, "bddl": 0.2, "textworld-express": 0.2}
BY_ROOM = 0.5  # of the two opinions on where things are put away, the say of the one that is given for each room
HALF_SAY = 10  # sightings at which a counted source has half its say
PRIOR_PIECES = 10  # keeps a rate from a few pieces of furniture from looking certain


def advice(source: str, name: str, tidy: bool, rooms: Collection[str]) -> Iterator[Advice]:
    """What a shipped source says of a vocabulary type, for a home with these types of room."""
    return _commonsense(name, tidy, rooms) if source == "commonsense" else _counted(source, name, tidy)


def _commonsense(name: str, tidy: bool, home_rooms: Collection[str]) -> Iterator[Advice]:
    table, kind = _by_object("commonsense"), vocabulary().kind(name)
    rows = [row for kin in vocabulary().lineage(name)[::-1] for row in table.get(kin, ())]
    cells = {key: cell for row in rows for key, cell in row.items() if cell}
    if not cells:
        if kind and kind.rooms:  # furniture stands on the floor of its rooms
            yield Advice("commonsense", 1, kind.rooms, {("", 1, "floor"): 1})
        return
    left_out = 0 if tidy else float(cells["left_out"]) / 100
    for state, share in ("stored", 1 - left_out), ("used", left_out):
        rooms, places = amounts(cells[f"{state}_rooms"], 0.01), cells[f"{state}_places"]
        by_room = BY_ROOM * (state == "stored" and bool(home_rooms))
        if share:
            yield Advice(f"commonsense, {state}", share * (1 - by_room), rooms, _places(places))
        if share and by_room:
            tied = {
                k: p for room in sorted(home_rooms) for k, p in _places(_in_room(name, room) or places, room).items()
            }
            yield Advice("commonsense, stored by room", share * by_room, rooms, tied, given_room=True)


def _places(cell: str, room: str = "") -> dict[Place, float]:
    """Read a cell such as `in drawer:60;on shelf:40`."""
    return {(room, RELATIONS.index(text[:2]), text[3:]): p for text, p in amounts(cell, 0.01).items()}


def _in_room(name: str, room: str) -> str | None:
    """Where a type is put away within a type of room, by the nearest category and room that have a row."""
    table, known = _by_object("commonsense", "by-room"), vocabulary()
    rows = [row for kin in known.lineage(name) for row in table.get(kin, ())]
    return next((row["places"] for kin in known.room_lineage(room) for row in rows if row["room"] == kin), None)


def _counted(source: str, name: str, tidy: bool) -> Iterator[Advice]:
    rows = [row for row in _by_object(source).get(name, ()) if row["state"] == "stored" or not tidy]
    rooms: dict[str, float] = defaultdict(float)
    places: dict[Place, float] = defaultdict(float)
    sightings = 0.0
    for row in rows:
        count = float(row["count"])
        if row["furniture"]:
            sightings += count
            rate = count / (float(row["pieces"]) + PRIOR_PIECES) if row["pieces"] else count
            places[row["room"], RELATIONS.index(row["relation"]), row["furniture"]] += rate
        else:
            rooms[row["room"]] += count
    if places:
        weight = WEIGHTS[source] * sightings / (sightings + HALF_SAY)
        yield Advice(source, weight, _shares(rooms), _shares(places), per_piece=any(row["pieces"] for row in rows))


def _shares(counts: Mapping[K, float]) -> dict[K, float]:
    total = sum(counts.values())
    return {key: count / total for key, count in counts.items()}


@cache
def _by_object(source: str, file: str = "places") -> dict[str, list[dict[str, str]]]:
    table = defaultdict(list)
    for row in shipped_rows(f"{source}/{file}.csv"):
        table[row["object"]].append(row)
    return dict(table)


@cache
def company() -> dict[str, dict[str, float]]:
    """For each type, the groups that it keeps company in, with strengths from 1 (often) to 3 (nearly always)."""
    groups: dict[str, dict[str, float]] = defaultdict(dict)
    for row in shipped_rows("commonsense/company.csv"):
        for member in row["members"].split(";"):
            groups[member][row["group"]] = float(row["strength"])
    return dict(groups)


@lru_cache(maxsize=2**14)
def groups(name: str) -> dict[str, float]:
    """A type's groups of companions, with those of its categories."""
    return {group: n for kin in vocabulary().lineage(name) for group, n in company().get(kin, {}).items()}
