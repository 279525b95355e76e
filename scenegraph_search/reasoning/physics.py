"""Physical constraints: only containers have an inside, only surfaces a top, and the target must fit."""

from functools import cache

import numpy as np

from ..inference.semiring import ZERO, Floats
from ..knowledge import vocabulary
from ..scene import IN, ON, Tree
from .places import Places

SIZE_SPREAD = 0.3  # the standard deviation of the log of a real size about a typical one
NEVER = 2.5  # so many times too large does not fit, even by typical sizes
OVERHANG = 2.0  # a thing can be this much wider than what it lies on


def overshoot(thing: Floats, boxes: Floats) -> Floats:
    """By what factor a box `thing` is too large for each of `boxes` (n, 3), in any orientation.

    A box inside another has the smaller thickness, diagonal, edge sum, surface and volume. Using only these
    never rules out a fit, such as that of a rod along a diagonal.
    """

    def measures(s: Floats) -> Floats:
        a, b, c = s.T
        return np.array(
            [s.min(-1), np.sqrt((s * s).sum(-1)), a + b + c, np.sqrt(a * b + b * c + a * c), np.cbrt(a * b * c)]
        )

    return np.asarray((measures(thing)[:, None] / measures(boxes)).max(axis=0))


def log_fit(size: tuple[float, ...] | None, measured: bool, places: Places, tree: Tree) -> Floats:
    """(nodes, 2) log factors for a target of `size`, which is `measured` or typical."""
    logs = np.where(places.holds, 0.0, ZERO)
    if size is None:
        return logs
    hung = np.array([_hangs(name) for name in places.types])[places.type]
    excess = np.ones(logs.shape)
    excess[:, IN] = overshoot(np.array(size), places.size)
    excess[:, ON] = np.where(hung, 1, sorted(size)[1] / (OVERHANG * places.size.max(axis=1)))
    excess = np.fmax(excess, 1)  # an unknown size fits
    limit = np.where(places.measured & measured, 1 + 1e-9, NEVER)[:, None]
    logs = np.where(excess > limit, ZERO, logs - 0.5 * (np.log(excess) / SIZE_SPREAD) ** 2)
    # What does not fit in a cupboard is not in a box in it.
    small = places.measured & (excess[:, IN] > limit[:, 0])
    for child in np.flatnonzero(small[tree.parent] & (tree.edge == IN) & (tree.depth > 2)):
        logs[child : tree.end[child]] = ZERO
    return logs


@cache
def _hung_types() -> frozenset[str]:
    known = vocabulary()
    return frozenset(name for name in known.furniture if "hanging storage" in known.lineage(name))


def _hangs(name: str) -> bool:
    return name in _hung_types()
