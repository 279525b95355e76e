"""From what a reader found to an apartment, with a note for all that had to change."""

import re
from collections import Counter, deque
from itertools import count

from ..errors import Error
from ..knowledge.spelling import split
from ..scene import Apartment
from ..scene.schema import CONTROL, Relation, default_type, fold
from .containment import holders
from .geometry import Rooms, clean, rounded, usable
from .source import Doorway, Entity, Source

STRUCTURE = frozenset(["wall", "floor", "ceiling"])
MAX_WORD = 100


def repair(source: Source) -> Apartment:
    rooms: list[Entity] = []
    things: list[Entity] = []
    for entity in source.entities.values():
        entity.type = _plain(entity.type)
        if not entity.is_room and entity.type in STRUCTURE:
            source.omitted("Walls, floors and ceilings: what is on them is in the room.", entity.id)
            continue
        clean(entity, source)
        (rooms if entity.is_room else things).append(entity)
    placed = holders(source, rooms, things)
    if not rooms:
        raise Error("It has no rooms and no objects.")
    contents: dict[Entity, list[Entity]] = {}
    for thing in things:
        contents.setdefault(placed[thing][0], []).append(thing)

    home = Apartment(CONTROL.sub(" ", source.name[:MAX_WORD]).strip())
    names, paths = _names(rooms + things), dict[Entity, str]()
    queue = deque(rooms)
    while queue:
        entity = queue.popleft()
        queue += contents.get(entity, ())
        relation: Relation
        parent, relation = (paths[placed[entity][0]], placed[entity][1]) if entity in placed else ("", "in")
        fields = {key: getattr(entity, key) for key in ("position", "size", "yaw", "outline")}
        fields["id"] = entity.id and (CONTROL.sub(" ", entity.id).strip() or None)
        fields["type"] = None if fold(default_type(names[entity])) == fold(entity.type) else entity.type
        holds = any(placed[thing][1] == "in" for thing in contents.get(entity, ()))
        fields["closed"] = _closed(entity, holds, source)
        paths[entity] = home.add(
            names[entity], parent, relation, **{k: v for k, v in fields.items() if v not in (None, "")}
        )
    for thing in things:
        if others := {paths[e]: p for key, p in thing.elsewhere.items() if (e := source.entities[key]) in paths}:
            home.update(paths[thing], elsewhere=others)

    plan = Rooms(rooms)
    start = source.entities.get(source.start) if isinstance(source.start, str) else plan.at(source.start)
    if start in paths:
        home.start = paths[start].partition("/")[0]
    _connect(home, {key: paths[room] for key, room in source.entities.items() if room.is_room}, source)
    _join_islands(home, {paths[room]: room for room in rooms}, plan, source)
    return home


def _plain(word: str) -> str:
    """A type in lower-case words, without numbering. Splitting drops accents, so Küche stays as it is."""
    word = default_type(CONTROL.sub(" ", word[:MAX_WORD]).strip())
    return (" ".join(split(word)) if word.isascii() else word) or "unknown"


def _names(entities: list[Entity]) -> dict[Entity, str]:
    """Names that are unique in the whole home, so that each alone names its place."""
    stems = {e: re.sub(r"[^\w .()-]+", "_", e.name[:MAX_WORD].strip() or e.type.replace(" ", "_")) for e in entities}
    uses = Counter(stems.values())
    taken, numbers = set(uses), {stem: count(1) for stem in uses}
    for entity, stem in stems.items():
        if uses[stem] > 1:
            stems[entity] = next(name for n in numbers[stem] if (name := f"{stem}_{n}") not in taken)
            taken.add(stems[entity])
    return stems


def _closed(entity: Entity, holds: bool, source: Source) -> bool:
    kind = entity.kind
    if entity.closed is None and kind and kind.door:
        source.repaired("Have no open state; taken as closed, as their type usually is.", entity.id)
        return True
    if entity.closed and kind and not (holds or entity.stands or kind.inside or entity.is_a("work surface")):
        source.repaired("Are closed, but hide nothing, as a book or a curtain; the state is dropped.", entity.id)
        return False
    return bool(entity.closed)


def _connect(home: Apartment, rooms: dict[str, str], source: Source) -> None:
    doors: dict[frozenset[str], Doorway] = {}
    for door in sorted(source.doors, key=lambda door: door.closed):
        sides = frozenset(rooms[key] for key in door.rooms if key in rooms)
        if len(sides) != 2:
            source.omitted("Doors and frames that do not join two rooms, such as an outside door.", door.id)
        elif sides in doors:
            source.omitted("Further doors or openings between two rooms that already have one.", door.id)
        else:
            doors[sides] = door
            a, b = sorted(sides)
            home.connect(a, b, rounded(door.position[:2]) if door.position and usable(door.position) else None)
            source.repaired("Doors and openings: each is a link between two rooms, without an id.", door.id)

    # Only a room can be closed, so close those that a robot from the start first enters through a closed door.
    reached, queue = set(), deque[tuple[str, Doorway | None]]([(home.start, None)])
    shut = {door for door in doors.values() if door.closed}
    while queue:
        room, entry = queue.popleft()
        if room in reached:
            continue
        reached.add(room)
        if entry in shut:
            shut.remove(entry)
            home.update(room, closed=True)
            source.repaired("Closed doors: the room behind each is closed.", entry.id)
        for other in home.doors.get(room, ()):
            door = doors[frozenset((room, other))]
            (queue.append if door.closed else queue.appendleft)((other, door))
    source.repaired("Closed doors with a way around them; taken as open.", *(d.id for d in doors.values() if d in shut))


def _join_islands(home: Apartment, rooms: dict[str, Entity], plan: Rooms, source: Source) -> None:
    """A home with no doors has every room in reach. One with some must have a way to each."""
    reached: dict[str, None] = {}
    for room in [home.start, *rooms] if home.doors else []:
        if room in reached:
            continue
        if reached:
            shape = plan.shapes.get(rooms[room])
            gaps = {r: shape.distance(plan.shapes[rooms[r]]) for r in reached if shape and rooms[r] in plan.shapes}
            home.connect(room, min(gaps, key=gaps.__getitem__, default=home.start))
            source.repaired(
                "Rooms with no way in; given a door to the nearest room, or the start.", rooms[room].id or room
            )
        stack = [room]
        while stack:
            reached[here := stack.pop()] = None
            stack += [other for other in home.doors.get(here, ()) if other not in reached]
