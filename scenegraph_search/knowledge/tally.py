"""What the ways in share: telling rooms from furniture, and turning evidence into probabilities."""

from collections import defaultdict
from collections.abc import Iterator

from ..scene import RELATIONS, Relation
from .table import Row, Table
from .vocabulary import vocabulary
from .words import content_words, room_type, understand

MINOR_SIDE = 0.1  # a side that holds less than this share of a piece's contents is not what people mean


def type_name(word: str, furniture: bool = False) -> str:
    """The vocabulary's name for a word, or else its plain spelling: evidence on a paper cup is not about all cups."""
    meaning = understand(word, furniture)
    return meaning.type if meaning.how in ("exact", "alias") else " ".join(content_words(word))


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
    kind = vocabulary().kind(understand(place.rpartition("/")[2], furniture=True).type)
    holds = (kind.inside, kind.top) if kind and kind.inside + kind.top else (1, 1)
    major = {side: amount for side, amount in zip(RELATIONS, holds) if amount >= MINOR_SIDE * sum(holds)}
    return {side: amount / sum(major.values()) for side, amount in major.items()}


class Tally:
    """Evidence on where objects are. An object's rooms make one distribution, and its furniture another."""

    def __init__(self) -> None:
        self._groups: dict[tuple[str, bool], dict[tuple[Relation, str], float]] = defaultdict(dict)

    def add(self, thing: str, relation: Relation, place: str, amount: float, room: bool) -> None:
        group = self._groups[thing, room]
        group[relation, place] = group.get((relation, place), 0) + amount

    def table(self, name: str, doubt: float, most: float = 1) -> Table:
        """Each place gets `most * amount / (total + doubt)`, so that little evidence leaves much for other places."""
        rows: dict[tuple[str, Relation, str], Row] = {}
        for row in self._rows(doubt, most):
            rows.setdefault(row[:3], row)  # "in toilet" may be there as a room and as furniture
        return Table(rows.values(), name)

    def _rows(self, doubt: float, most: float) -> Iterator[Row]:
        for thing, room in sorted(self._groups, key=lambda key: (key[0], not key[1])):
            group = self._groups[thing, room]
            total = sum(group.values()) + doubt
            for (relation, place), amount in sorted(group.items(), key=lambda item: (-item[1], item[0])):
                yield Row(thing, relation, place, float(f"{most * amount / total:.4g}"))
