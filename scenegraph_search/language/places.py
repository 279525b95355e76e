"""The one reader of places: from a user's words or a path to the places of one home.

`find_places` gives all that fit, as a hint means them. `read_place` narrows those to what the words name, and
`resolve_place` and `resolve_places` also refuse whatever it had to guess.
"""

from collections.abc import Collection, Mapping

from ..scene import Home, PlaceError
from ..scene.home import is_room
from .gazetteer import Found, Gazetteer, names_several
from .relations import PREPOSITION, RELATION_OF, tidy

RoomGuesses = Mapping[str, Collection[str]]  # the types that rooms are taken for, beside what their names say
PLACING = ("", "in", "on", "at", "under")  # "near the sofa" is no one place


def find_places(home: Home, text: str, room_types: RoomGuesses | None = None) -> Found:
    """All places that the words may mean: "upstairs", "dad's nightstand", "the desk in the study", "a drawer".

    `room_types` says what the rooms are taken for whose names do not say.
    """
    found = Gazetteer(home, room_types).find(text)
    if (not found.paths or found.unused or found.is_respelled) and (paths := home.matches(text)):
        return Found(tuple(paths))  # a name need not be made of words
    return found


def read_place(home: Home, text: str, room_types: RoomGuesses | None = None, twins: bool = False) -> Found:
    """The places that a path or a person's words name, which may start with "in", "on", "at" or "under".

    A name goes before a type: where one is called the table, "the table" is not the coffee table.

    Args:
        home: The home whose places are meant.
        text: A path, the end of one, or words.
        room_types: What the rooms are taken for whose names do not say.
        twins: Whether "drawer" also means "drawer 2", where one is called just "drawer".

    Returns:
        The places, of which there may be none, with any words that were passed over or respelled.
    """
    if twins and (paths := Gazetteer(home, room_types).namesakes(text)):
        return Found(tuple(paths))
    if len(paths := home.matches(text)) == 1:
        return Found(tuple(paths))
    relation, words = split_relation(text)
    if relation not in PLACING:
        return Found()
    found = find_places(home, words, room_types)._replace(relation=relation)
    if len(found.paths) > 1 and not names_several(words):
        namesakes = set(Gazetteer(home, room_types).namesakes(words))
        found = found._replace(paths=tuple(path for path in found.paths if path in namesakes) or found.paths)
    if relation != "under" or not found.paths:
        return found
    holders = tuple(dict.fromkeys(home.nodes[path].parent or path for path in found.paths))
    return found._replace(paths=holders, floor=all(map(is_room, holders)))


def resolve_place(home: Home, text: str) -> str:
    """The path of the one node that a path or a person's words name; for a floor, its room.

    A full path costs one look-up. Raises PlaceError if nothing fits, or with the choices if several do.
    """
    if text in home.nodes:
        return text
    paths = resolve_places(home, text).paths
    if len(paths) > 1:
        raise PlaceError.ambiguous(text, paths)
    return paths[0]


def resolve_places(home: Home, text: str) -> Found:
    """The place that is named, or all that a plural or a storey names. Raises PlaceError."""
    found = read_place(home, text)
    if not found.paths or found.unused or found.is_respelled:  # nothing here could say that it had guessed
        return Found((home.resolve(text),))  # this raises, with the nearest name
    if len(found.paths) > 1 and not names_several(split_relation(text)[1]):
        raise PlaceError.ambiguous(text, found.paths)
    return found


def split_relation(text: str) -> tuple[str, str]:
    """The relation that a text starts with, if any, and the words for the place."""
    text = tidy(text)
    said = PREPOSITION.match(text)
    return (RELATION_OF[said[0].lower()], text[said.end() :].strip()) if said else ("", text)
