"""Lengths that would do for a warehouse, but that a mug or a kitchen has only in another unit than metres."""

from collections.abc import Iterator, Sequence

from ..lexicon.vocabulary import vocabulary
from ..lexicon.words import room_type, understand
from ..scene import Home
from ..scene.units import METRES, bounds, show

# Times the typical size. The nearest wrong unit, inches, makes it 39.
ITEM_RATIO = 15
FURNITURE_RATIO = 25
MIN_LENGTH = 1.5  # metres; below it, a "pill" may well be the box of them
DOMESTIC_ROOMS = frozenset(["kitchen", "living room", "bedroom", "bathroom", "dining room"])
MAX_SPAN = 100  # metres across such a room
MAX_SPAN_PER_PIECE = 10  # metres; a hall full of furniture is as large as it says


def size_fault(word: str, size: Sequence[float]) -> str | None:
    """What is wrong with a size that is far too large for the type which `word` names.

    An item's two longest sides must both be, so a cable may have any length. Furniture must be on every side, since a
    warehouse's rack is both long and tall.
    """
    if max(size) < MIN_LENGTH:
        return None
    meaning = understand(word)
    kind = vocabulary().kind(meaning.type)
    if kind is None or meaning.how not in ("exact", "alias", "head noun"):
        return None
    sides = list(zip(sorted(size), sorted(kind.size)))
    judged = sides if kind.furniture else sides[1:]
    ratio = FURNITURE_RATIO if kind.furniture else ITEM_RATIO
    if all(side > ratio * typical for side, typical in judged):
        return (
            f"Sizes are metres, and {show(size)} is too large for {word!r}, which is about {show(kind.size)}. "
            f"{METRES.advice}"
        )
    return None


def unit_faults(home: Home) -> Iterator[str]:
    """A message for each thing and room of a home whose lengths cannot be metres."""
    for path, node in home.nodes.items():
        if not node.parent:
            span = _span(home, path)
            is_vast = span > max(MAX_SPAN, MAX_SPAN_PER_PIECE * len(home.children(path)))
            if is_vast and not DOMESTIC_ROOMS.isdisjoint(_room_lineage(node.type)):
                yield f"{path}: Outlines and positions are metres, and these span {span:g} m. {METRES.advice}"
        # What has an id was measured by another tool, which is likelier to have mislabelled it.
        elif node.size and not node.id and (fault := size_fault(node.type, node.size)):
            yield f"{path}: {fault}"


def _span(home: Home, room: str) -> float:
    """The longer side of the box around a room's outline or, without one, around its furniture and doors."""
    points = home.nodes[room].outline
    if not points:
        pieces = [home.nodes[piece].position for piece in home.children(room)]
        points = tuple(point[:2] for point in [*pieces, *home.doors.get(room, {}).values()] if point)
    return max((high - low for low, high in bounds(points)), default=0)


def _room_lineage(word: str) -> list[str]:
    name = room_type(word)
    return vocabulary().room_lineage(name) if name else []
