"""What a floor plan may say, but no home can have."""

import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING

from .home import Home
from .units import MAX_SIDES, METRES, bounds, show

if TYPE_CHECKING:
    from shapely.geometry.base import BaseGeometry

SLIVER = 0.04  # metres: a thinner overlap comes from rounding
CEILING = 5  # metres: only a room that is wider than this is likely to be higher
MAX_OVERLAPS = 20  # their number may grow with the square of the rooms


def plan_notes(home: Home) -> list[str]:
    return [*islice(_overlaps(home), MAX_OVERLAPS), *_odd_sizes(home)]


def overlap(floor: "BaseGeometry", other: "BaseGeometry") -> float:
    """The square metres that two rooms share, or 0 if that is only a sliver."""
    shared = floor.intersection(other)
    return 0.0 if shared.buffer(-SLIVER / 2).is_empty else shared.area


def _overlaps(home: Home) -> Iterator[str]:
    import shapely

    storeys = defaultdict(list)
    for room in home.rooms:
        if home.nodes[room].outline:
            storeys[home.nodes[room].floor].append(room)
    for rooms in storeys.values():
        floors = [shapely.Polygon(home.nodes[room].outline) for room in rooms]
        tree = shapely.STRtree(floors)
        for first, inner in enumerate(shapely.buffer(floors, -SLIVER / 2)):
            for second in sorted(tree.query(inner, "intersects").tolist()):
                if first < second and (area := overlap(floors[first], floors[second])):
                    yield (
                        f"The rooms {rooms[first]!r} and {rooms[second]!r} overlap by {area:.2f} square metres. "
                        "Move a wall, or give one of them another 'floor:'."
                    )


def _odd_sizes(home: Home) -> Iterator[str]:
    """What has an id was measured by another tool, whose pictures and rugs may well be flat."""
    for room in home.rooms:
        outline = home.nodes[room].outline
        longest = math.hypot(*(high - low for low, high in bounds(outline))) if outline else MAX_SIDES[0]
        for path in home.subtree(room):
            node = home.nodes[path]
            if path == room or node.id or not node.size:
                continue
            if not all(node.size):
                yield f"The size of {path!r} is {show(node.size)}, but nothing has a side of 0."
            elif max(node.size[:2]) > longest or node.size[2] > max(longest, CEILING):
                yield f"The size of {path!r} is {show(node.size)}, which seems too large for its room. {METRES.advice}"
