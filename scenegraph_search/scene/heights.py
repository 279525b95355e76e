"""The level from which a room's heights count."""

from .apartment import Apartment

OVERHEAD = 2.2  # metres: a room whose every centre is higher has nothing that stands on the ground
CEILING = 2.9  # what hangs from a wall or a ceiling of the ground floor ends below this
UNDERGROUND = -0.5  # a centre that is lower is no error of measurement
USUAL_CENTRE = 0.4  # above the floor, for furniture of unknown size


def floor_level(home: Apartment, room: str) -> float:
    """The height of a room's floor in the home's own numbers: 0, unless its furniture stands on another storey."""
    centres, bottoms, tops = [], [], []
    for path in home.children(room):
        node = home.nodes[path]
        if node.position and len(node.position) == 3:
            centre = node.position[2]
            half = node.size[2] / 2 if node.size else 0
            centres.append(centre)
            bottoms.append(centre - half)
            tops.append(centre + half)
    if not centres:
        return 0.0
    upstairs = min(centres) > OVERHEAD and max(tops) > CEILING
    if not upstairs and min(centres) > UNDERGROUND:
        return 0.0
    if bottoms == centres:  # no piece has a size
        return min(centres) - USUAL_CENTRE
    return min(bottoms)
