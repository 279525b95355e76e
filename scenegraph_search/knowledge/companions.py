"""Which types of object are kept together."""

from typing import NamedTuple

from ..lexicon.vocabulary import vocabulary, word_cache
from .shipped import groups, listed_groups

SIBLING = 1.0  # affinity by the hierarchy, where a group of companions gives 1 to 3
COUSIN = 0.25


class Group(NamedTuple):
    """Objects that are kept together. They gather where the `head` type would be."""

    name: str
    head: str


@word_cache
def affinity(one: str, other: str) -> float:
    """How strongly two types are kept together, from 0 to 3."""
    known = vocabulary()
    if not (known.kind(one) and known.kind(other)):
        return 0
    mine = groups(one)
    listed = max((mine[group] for group in mine.keys() & groups(other).keys()), default=0)
    if not (is_object(one) and is_object(other)):
        return listed
    my_lineage = known.lineage(one)
    their_lineage = known.lineage(other)
    if one in their_lineage or other in my_lineage:
        return max(listed, 2 * SIBLING)
    if my_lineage[1:2] == their_lineage[1:2]:
        return max(listed, SIBLING)
    return max(listed, COUSIN if set(my_lineage[1:3]) & set(their_lineage[1:3]) else 0)


@word_cache
def memberships(name: str) -> dict[Group, float]:
    """The groups of a type with their strengths, from 1 to 3: its companions', and that of its category."""
    kind = vocabulary().kind(name)
    if kind is None or kind.furniture:
        return {}
    strengths = {Group(group, _head(group)): strength for group, strength in groups(name).items()}
    category = kind.parent or name
    return strengths | {Group(f"any {category}", category): SIBLING}


@word_cache
def is_object(name: str) -> bool:
    """Whether a type is known, and is not furniture."""
    kind = vocabulary().kind(name)
    return kind is not None and not kind.furniture


@word_cache
def _head(group: str) -> str:
    """The member that belongs to the fewest other groups."""
    members = [name for name, theirs in listed_groups().items() if group in theirs and is_object(name)]
    return min(members, key=lambda name: len(listed_groups()[name]))
