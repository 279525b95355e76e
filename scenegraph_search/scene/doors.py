"""A thing whose type has a door or a lid is closed, unless its home says otherwise."""

from ..lexicon.vocabulary import DOOR_CHANCES, vocabulary
from ..lexicon.words import kind_of
from .home import is_room
from .schema import Node, Relation


def door_chance(node: Node) -> float:
    """The share of things of a node's type that have a door, by the vocabulary's table. A room's type says nothing."""
    if not node.parent:
        return 0
    kind = kind_of(node.type, furniture=is_room(node.parent))
    return kind.door if kind else 0


def with_door(node: Node, closed: bool | None) -> Node:
    """A node that is `closed` as stated or, if that is None, as its type says."""
    is_guessed = closed is None and door_chance(node) > 0
    return node._replace(closed=bool(closed) or is_guessed, door_guessed=is_guessed)


def is_door_of(part: Node, piece: Node) -> bool:
    """Whether a drawer is what a piece's guessed door stood for, as in a desk, but not in a wardrobe."""
    if not (piece.door_guessed and part.relation == "in" and _is_drawer(part)):
        return False
    return _is_drawer(piece) or door_chance(piece) <= DOOR_CHANCES["sometimes"]


def _is_drawer(node: Node) -> bool:
    kind = kind_of(node.type, furniture=True)
    return kind is not None and "drawer" in vocabulary().lineage(kind.name)


def stated_door(node: Node) -> bool | None:
    """What a file must say under `closed` for a node to be as it is. None if it need say nothing."""
    if node.closed:
        return None if node.door_guessed else True
    return False if door_chance(node) else None


def usual_relation(holder: Node, opened: bool | None = None) -> Relation:
    """How a node holds a thing, where nothing says. A robot that looks at a closed one knows if it is `opened`."""
    if holder.closed and holder.parent and opened is not None:
        return "in" if opened else "on"
    if holder.closed and not holder.door_guessed:
        return "in"
    kind = kind_of(holder.type, furniture=True)
    return "in" if not holder.parent or (kind and kind.inside > kind.top) else "on"
