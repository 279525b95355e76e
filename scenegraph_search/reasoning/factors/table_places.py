"""A row of a user's table that names a place of this home means that place, and not all of its type."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...errors import suggest
from ...knowledge import Knowledge, Meaning, Row, Table, Vocabulary, understand, vocabulary
from ...knowledge.roles import is_room
from ...knowledge.words import room_type
from ...language.places import find_places, named_places, of_type
from ...scene import IN, ON, RELATIONS, Scene
from ...scene.tree import Bools, Floats, Ints
from ..logit.looked_at import LookedAt
from ..places import Places
from ..prior import WeightedFactor, product
from ..shares import Claim, allot, slots_within
from ..target import Target
from .domain import DomainKnowledge

MAX_NAMED = 3  # of the places that match nothing, in a note


class TablePlaced(NamedTuple):
    """The nodes that a row's place stands for."""

    nodes: Ints
    is_particular: bool  # they are others than its type would give


@dataclass(frozen=True)
class TablePlaces:
    """It changes nothing unless a row names a particular place, or no row names any. `before` has the knowledge."""

    knowledge: Knowledge
    before: tuple[WeightedFactor, ...]
    looked_at: LookedAt | None = None
    name = "table"

    def log_potential(self, scene: Scene, target: Target) -> Floats:
        return scene.derived(_log_potential, self, target, vocabulary())


def notes(scene: Scene, knowledge: Knowledge, meaning: Meaning) -> Iterator[str]:
    """Which of the rows that were meant for an object are of no use."""
    stated = knowledge.stated(meaning)
    for table, rows in stated:
        lacking = list(dict.fromkeys(row.place for row in rows if not len(_placed(scene, row.place).nodes)))
        if lacking:
            yield _note_on_places(scene, table, lacking)
    if stated and _is_void(scene, stated):
        yield "So the shipped knowledge answers."
    for table in knowledge.replaced(meaning):
        yield f"The rows of {table.name} for {meaning.word!r} are not used, as {stated[0][0].name} replaces them."
    for table in [*knowledge.tables, *knowledge.blend]:
        for label, meant in table.typos().items():
            if meant.type == meaning.type and label != table.label(meaning.word):
                yield f"The rows of {table.name} for {label!r} are not used. Did you mean {meant.read_as!r}?"


def named_slots(scene: Scene, knowledge: Knowledge, meaning: Meaning) -> Bools:
    """The slots that an object's rows speak of."""
    slots = np.zeros((len(scene.tree), 2), dtype=bool)
    for _, rows in knowledge.stated(meaning):
        rooms, furniture = _claims(scene, rows)
        for claim in furniture or rooms:
            slots |= claim.slots
    return slots


def _note_on_places(scene: Scene, table: Table, places: list[str]) -> str:
    more = f" and {len(places) - MAX_NAMED} more" if len(places) > MAX_NAMED else ""
    note = f"No place of this home fits {', '.join(map(repr, places[:MAX_NAMED]))}{more}, in {table.name}."
    for place in places[:MAX_NAMED]:
        found = find_places(scene, place)
        if found.is_respelled:
            return f"{note} Did you mean {scene.nodes[found.paths[0]].name!r}?"
        name = place.rpartition("/")[2]
        if not is_room(name) and understand(name, furniture=True).how == "unknown":
            return note + suggest(name, vocabulary().furniture)
    return note


def _log_potential(scene: Scene, factor: TablePlaces, target: Target, _: Vocabulary) -> Floats:
    knowledge = factor.knowledge
    meaning = target.meaning(scene.tree, knowledge)
    stated = knowledge.stated(meaning)
    is_particular = any(_placed(scene, row.place).is_particular for _, rows in stated for row in rows)
    if not stated or not (is_particular or _is_void(scene, stated)):
        return np.zeros((len(scene.tree), 2))

    prior = product(scene, target, factor.before)
    weights = product(scene, target, tuple(each for each in factor.before if each.factor.name != DomainKnowledge.name))
    parts = [_chances(scene, rows, weights) for _, rows in stated] if is_particular else []
    shipped = Knowledge(sources=knowledge.sources).snapshot()
    if not parts or (not knowledge.overridden(meaning) and shipped.priors(meaning)):
        parts.append(weights * np.exp(DomainKnowledge(shipped, factor.looked_at).log_potential(scene, target)))
    chances = sum((part / part.sum() for part in parts), np.zeros(prior.shape))
    return np.log(np.divide(chances, prior, out=np.ones(prior.shape), where=(prior > 0) & (chances > 0)))


def _is_void(scene: Scene, stated: Sequence[tuple[Table, list[Row]]]) -> bool:
    """Whether no row fits any place, nor can while every room has its furniture on the map."""
    tree = scene.tree
    is_mapped = bool((tree.end > np.arange(len(tree)) + 1)[tree.is_room].all())
    return is_mapped and not any(len(_placed(scene, row.place).nodes) for _, rows in stated for row in rows)


def _chances(scene: Scene, rows: Sequence[Row], weights: Floats) -> Floats:
    """The rows for rooms weigh the places, and those for furniture then take their shares."""
    rooms, furniture = _claims(scene, rows)
    return allot(furniture, allot(rooms, weights), overlapping=True)


def _claims(scene: Scene, rows: Sequence[Row]) -> tuple[list[Claim], list[Claim]]:
    """Those on rooms, and those on furniture."""
    tree = scene.tree
    rooms = []
    furniture = []
    for row in rows:
        nodes = _placed(scene, row.place).nodes
        if len(nodes) and tree.is_room[nodes].all() and not row.place.casefold().endswith("floor"):
            rooms.append(Claim(slots_within(tree, [tree.paths[node] for node in nodes.tolist()]), row.probability))
        elif len(nodes):
            furniture.append(Claim(_slots(scene, nodes, RELATIONS.index(row.relation)), row.probability))
    return rooms, furniture


def _slots(scene: Scene, nodes: Ints, side: int) -> Bools:
    """One side of some nodes, or the other if they lack it, and the shelves and drawers that are inside."""
    tree = scene.tree
    holds = Places.of(scene).holds
    slots = np.zeros(holds.shape, dtype=bool)
    slots[nodes, np.where(holds[nodes, side], side, IN + ON - side)] = True
    is_part = (of_type(tree, "shelf") | of_type(tree, "drawer")) & tree.is_item & (tree.edge == IN)
    slots[is_part & slots[tree.parent, IN]] = True
    bare = nodes[~holds[nodes].any(axis=1)]
    slots.flat[tree.holder[bare]] = True  # what is at a lamp lies where the lamp stands
    return slots


def _placed(scene: Scene, place: str) -> TablePlaced:
    return scene.derived(_nodes_of, place, vocabulary())


def _nodes_of(scene: Scene, place: str, known: Vocabulary) -> TablePlaced:
    tree = scene.tree
    by_type = _by_type(scene, place, known)
    paths = named_places(scene, place)
    # A type's own name is no description: "coffee table" is not just any table.
    if not paths and understand(place, furniture=True).how != "exact":
        found = find_places(scene, place)
        paths = () if found.unused or found.is_respelled else found.paths
    nodes = np.array(sorted(tree.index[path] for path in paths), dtype=np.intp)
    if not len(nodes):
        return TablePlaced(by_type, is_particular=False)
    is_type = understand(place.rpartition("/")[2], furniture=True).how in ("exact", "alias") or bool(
        known.find_room(place.split())
    )
    return TablePlaced(nodes, is_particular=not (is_type and np.array_equal(nodes, by_type)))


def _by_type(scene: Scene, place: str, known: Vocabulary) -> Ints:
    """The nodes that knowledge takes a place for: a type of room, a type of furniture, or one within the other."""
    tree = scene.tree
    room, *below = place.split("/")

    def rooms_of(name: str) -> list[int]:
        types = Places.of(scene).rooms
        return [node for node in types if any(room_type(name) in known.room_lineage(own) for own, _ in types[node])]

    name = below[-1] if below else room
    kind = understand(name, furniture=True).type
    nodes = tree.is_room if kind == "floor" else of_type(tree, kind)
    if below:
        return np.flatnonzero(nodes & np.isin(tree.room, rooms_of(room)))
    if known.find_room(room.split()) or is_room(room):
        return np.array(rooms_of(room), dtype=np.intp) if rooms_of(room) else np.flatnonzero(nodes)
    return np.flatnonzero(nodes)
