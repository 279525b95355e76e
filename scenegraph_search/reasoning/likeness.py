"""How far advice about one type of furniture or room carries over to another."""

from ..knowledge import vocabulary
from ..knowledge.vocabulary import word_cache
from ..scene import IN
from .places import Side, capacity

TO_SUBTYPE, TO_SUPERTYPE = 0.7, 0.25  # a factor for each step through the hierarchy
STORAGE = frozenset(["closed storage", "open storage", "hanging storage", "container"])
ALL_PURPOSE = frozenset(["shelf", "cart", "hook", "box", "basket", "bag", "mantel", "windowsill"])
UNLIKE_KIN = frozenset(["appliance", "fixture", "plumbing fixture"])  # an oven does not stand in for a fridge


@word_cache
def furniture_likeness(advised: Side, found: Side, literal: bool) -> float:
    """From 0 to 1. `literal` advice holds only for the type itself and its subtypes."""
    if advised[1] != found[1]:
        return 0
    kin, others = vocabulary().lineage(advised[0]), vocabulary().lineage(found[0])
    if advised[0] in others or literal:
        return _likeness(kin, others, literal)
    kin = [name for name in kin if name not in UNLIKE_KIN] + ["storage"] * is_storage(advised)
    # A relative stands in only as far as it holds as much: a bin is a poor toy box.
    size = min(1, capacity(found) / (capacity(advised) or 1))
    return size * _likeness(kin, others + ["storage"] * is_storage(found), literal)


@word_cache
def room_likeness(advised: str, found: str, literal: bool) -> float:
    return _likeness(vocabulary().room_lineage(advised), vocabulary().room_lineage(found), literal)


@word_cache
def is_storage(side: Side) -> bool:
    """Whether things are put away there: inside what has a door, or on what has nothing but shelves or hooks."""
    kind, kin = vocabulary().kind(side[0]), vocabulary().lineage(side[0])
    if not kind or not kind.furniture:
        return not kind
    if side[1] == IN and kind.door:
        return "appliance" not in kin
    return not STORAGE.isdisjoint(kin) and (side[1] == IN or not kind.inside)


@word_cache
def has_one_purpose(side: Side) -> bool:
    """Whether a place is made for certain things, as a freezer, a toolbox or a shoe rack is."""
    kin = vocabulary().lineage(side[0])
    if "appliance" in kin:
        return side[1] == IN
    return kin[-1] in STORAGE - {"closed storage"} and ALL_PURPOSE.isdisjoint(kin) and len(kin) > 1


def _likeness(advised: list[str], found: list[str], literal: bool) -> float:
    for up, common in enumerate(advised[:1] if literal else advised):
        if common in found:
            return TO_SUPERTYPE**up * TO_SUBTYPE ** found.index(common)
    return 0
