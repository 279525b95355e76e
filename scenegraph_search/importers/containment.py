"""One holder for each thing, from the none, several or circular ones that a source gives."""

import math

from ..scene.schema import Relation
from .geometry import RESTING, Rooms, Supports
from .source import Entity, Source

Link = tuple[Entity, Relation | None]
FREESTANDING = "work surface", "seat", "bed"


def holders(source: Source, rooms: list[Entity], things: list[Entity]) -> dict[Entity, tuple[Entity, Relation]]:
    """The holder of each thing. A spare room is appended to `rooms` if one is needed."""
    kept, supports = {*rooms, *things}, Supports(things)
    claims = {thing: _claims(thing, source, kept) for thing in things}
    chosen: dict[Entity, Link] = {}
    for thing in things:
        links = [link for link in claims[thing] if not link[0].is_room]
        unplaced = not claims[thing] or (source.rooms_only and not links)
        if unplaced and (links := [(piece, None) for piece in supports.under(thing) if _can_hold(piece, thing)]):
            source.repaired("Have no holder; placed in or on the furniture at their position.", thing.id)
        elif len({holder for holder, _ in links}) > 1:
            source.repaired("Have several holders; the innermost that can hold them is kept.", thing.id)
        if links:
            chosen[thing] = _innermost(thing, links, claims)
    _break_cycles(chosen, source)

    # What stands directly in a room may have said which only through what it holds, or through a dropped holder.
    hints: dict[Entity, Entity] = {}
    for thing, (holder, _) in chosen.items():
        if named := [room for room, _ in claims[thing] if room.is_room]:
            hints.setdefault(holder, named[0])
    plan, spare = Rooms(rooms), Entity(None, source.spare_room, is_room=True)
    placed = {thing: (holder, _relation(thing, holder, how, source)) for thing, (holder, how) in chosen.items()}
    for thing in (thing for thing in things if thing not in chosen):
        named = list(dict.fromkeys(room for room, _ in claims[thing] if room.is_room))
        if len(named) > 1:
            source.repaired("Are listed in several rooms; one is kept, by position if there is any.", thing.id)
            room = Rooms(named).at(thing.position) or named[0]
        elif named:
            room = named[0]
        elif found := plan.at(thing.position):
            source.repaired("Are listed in no room; put in the one at their position.", thing.id)
            room = found
        elif found := hints.get(thing) or _room_of_holders(thing, source):
            source.repaired("Are listed in no room; put in that of their contents or holder.", thing.id)
            room = found
        else:
            source.repaired("Have no room, and no geometry tells one; kept in an unnamed room.", thing.id)
            room = spare
        placed[thing] = room, "in"
    if any(holder is spare for holder, _ in placed.values()):
        rooms.append(spare)
    return placed


def _claims(thing: Entity, source: Source, kept: set[Entity]) -> list[Link]:
    links: list[Link] = []
    for key, relation in thing.holders:
        holder = source.entities.get(key)
        if holder is None or holder is thing:
            source.repaired("Name a holder that is missing, or themselves; that link is dropped.", thing.id)
        elif holder in kept and (holder.is_room or _can_hold(holder, thing)):
            links.append((holder, relation))
        elif holder in kept:
            source.repaired("Furniture listed on a rug, or in other furniture; it stands in the room.", thing.id)
    return links


def _room_of_holders(thing: Entity, source: Source) -> Entity | None:
    listed = (source.entities[key] for key, _ in thing.holders if key in source.entities)
    outer = (source.entities[key] for holder in listed for key, _ in holder.holders if key in source.entities)
    return next((room for room in outer if room.is_room), None)


def _can_hold(holder: Entity, thing: Entity) -> bool:
    """Simulators derive links from touching boxes, which puts a coffee table inside a corner sofa."""
    return not (thing.is_a(*FREESTANDING) or (thing.is_furniture and holder.is_a("floor", "rug")))


def _innermost(thing: Entity, links: list[Link], claims: dict[Entity, list[Link]]) -> Link:
    def fits(holder: Entity, relation: Relation | None) -> bool:
        if holder.type == thing.type and relation != "in":  # a drawer above another, not on it
            return False
        inside, top = (holder.kind.inside, holder.kind.top) if holder.kind else (1, 1)
        return bool({"in": inside or holder.closed, "on": top, None: inside or top}[relation])

    fitting = [link for link in links if fits(*link)] or links
    outer = {holder for inner, _ in fitting for holder, _ in claims[inner]} if len(fitting) > 1 else set()
    best = min((holder for holder, _ in fitting), key=lambda holder: (holder in outer, holder.volume))
    relations = {relation for holder, relation in fitting if holder is best}
    return best, relations.pop() if len(relations) == 1 else None


def _break_cycles(chosen: dict[Entity, Link], source: Source) -> None:
    reached_from: dict[Entity, Entity] = {}
    for first in list(chosen):
        trail, thing = [], first
        while thing in chosen and thing not in reached_from:
            reached_from[thing] = first
            trail.append(thing)
            thing = chosen[thing][0]
        if reached_from.get(thing) is first and trail:
            cycle = trail[trail.index(thing) :]
            del chosen[max(cycle, key=lambda member: member.volume)]
            source.repaired(
                "Hold each other in a cycle; it is broken by size, the largest outside.", *(m.id for m in cycle)
            )


def _relation(thing: Entity, holder: Entity, given: Relation | None, source: Source) -> Relation:
    if given is None:
        source.repaired("Are not said to be in or on their holder; inferred from its type and their height.", thing.id)
        return "in" if _seems_inside(thing, holder) else "on"
    kind = holder.kind
    solid = kind and not kind.inside and (kind.top or kind.furniture)
    has_drawers = holder.closed and (holder.stands or holder.is_a("work surface"))
    if given == "in" and ((solid and not has_drawers) or (has_drawers and thing.is_a("plumbing fixture"))):
        source.repaired("Are listed in something that has no inside for them; put on it.", thing.id)
        return "on"
    return given


def _seems_inside(thing: Entity, holder: Entity) -> bool:
    kind, (bottom, top) = holder.kind, holder.span
    if kind and not (kind.inside and kind.top):
        return bool(kind.inside)
    if kind and holder.is_a("work surface"):  # its box may include a hutch or a mirror
        top = min(top, bottom + kind.size[2] - RESTING)
    mostly = kind.inside >= kind.top if kind else bool(holder.closed)
    if math.isnan(thing.height + top):
        return mostly
    hollow = mostly or bool(kind and kind.door) or holder.is_a("plumbing fixture")  # not a sofa, with its high back
    return thing.height < top and hollow
