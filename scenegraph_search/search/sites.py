"""The units of a search. A site is all that one look newly covers: a piece of furniture, or a closed inside."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..inference.semiring import Floats, Ints, Plus
from ..scene import Apartment


@dataclass(frozen=True, eq=False)
class Sites:
    node: Ints  # what to look at
    stop: Ints  # what to go to
    lids: Ints  # (sites, most lids): what must be open, innermost first, padded with 0
    lowest: Floats  # the height of the lowest handle that is hardest to reach
    slots: Ints  # flat slots, sorted by site
    starts: Ints

    @staticmethod
    def of(home: Apartment, sees_rooms: bool) -> "Sites":
        return home.cached(f"sites {sees_rooms}", lambda: _compile(home, sees_rooms))

    def gather(self, plus: Plus, values: NDArray[Any]) -> Floats:
        """Reduce values over slots, (nodes, 2), to one for each site."""
        gathered: Floats = plus.reduceat(values.ravel()[self.slots], self.starts)
        return gathered

    def slots_of(self, site: int) -> Ints:
        return self.slots[self.starts[site] : self.starts[site + 1] if site + 1 < len(self.starts) else None]


def _compile(home: Apartment, sees_rooms: bool) -> Sites:
    tree = home.tree
    outside = (tree.room if sees_rooms else tree.piece)[:, None]
    codes = np.where(tree.lid > tree.room[:, None], 2 * tree.lid + 1, 2 * outside).ravel()[2:]  # the root is no site
    slots = codes.argsort(kind="stable") + 2
    distinct, starts = np.unique(codes[slots - 2], return_index=True)
    node = distinct // 2
    lids = [tree.lid.ravel()[slots[starts]]]
    while (outer := tree.around[lids[-1]]).any():
        lids.append(outer)
    chains, bottom = np.stack(lids, axis=1), np.zeros(len(tree))
    for i in np.unique(chains).tolist():
        thing = tree.nodes[i]
        if thing.parent and thing.position and len(thing.position) == 3:
            bottom[i] = thing.position[2] - (thing.size[2] / 2 if thing.size else 0)
    return Sites(node, tree.piece[node], chains, bottom[chains].max(axis=1), slots, starts)
