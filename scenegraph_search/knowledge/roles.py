"""What a word in a table stands for: a type of thing, a room, or furniture with an inside and a top."""

from ..lexicon.vocabulary import vocabulary
from ..lexicon.words import content_words, kind_of, room_type, understand
from ..scene import RELATIONS, Relation

MINOR_SIDE = 0.1  # a side that holds less than this share of a piece's contents is not what people mean


def type_name(word: str, furniture: bool = False) -> str:
    """The vocabulary's name for a word, or else its plain spelling: evidence on a paper cup is not about all cups."""
    meaning = understand(word, furniture)
    if meaning.how not in ("exact", "alias"):
        return " ".join(content_words(word))
    return meaning.variety or meaning.type


def is_room(word: str) -> bool:
    """Whether a place is a room. A word for both, such as "closet", is taken for the furniture."""
    how = understand(word, furniture=True).how
    if vocabulary().find_room(content_words(word)):
        return not (how in ("exact", "alias") and is_furniture(word))
    return how in ("unknown", "modifier") and room_type(word) is not None


def is_furniture(word: str) -> bool:
    return vocabulary().is_furniture(understand(word, furniture=True).type)


def sides(place: str) -> dict[Relation, float]:
    """How what is at a place divides between in and on.

    >>> sides("kitchen"), sides("kitchen/table")
    ({'in': 1.0}, {'on': 1.0})
    """
    if "/" not in place and is_room(place):
        return {"in": 1.0}
    kind = kind_of(place.rpartition("/")[2], furniture=True)
    holds = (kind.inside, kind.top) if kind and kind.inside + kind.top else (1, 1)
    major = {side: amount for side, amount in zip(RELATIONS, holds) if amount >= MINOR_SIDE * sum(holds)}
    return {side: amount / sum(major.values()) for side, amount in major.items()}
