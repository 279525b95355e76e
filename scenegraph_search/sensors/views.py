"""Where a sensor can look, and what each look covers."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..inference.semiring import Plus
from ..scene import Scene
from ..scene.heights import floor_level
from ..scene.tree import Bools, Floats, Ints


class Views:
    """A scene's slots, grouped into sites. A site is all that one look newly covers.

    `seen_from[node]` is the room or piece of furniture that must be looked at to see into and onto a node. What lies
    in a closed thing is a site of its own, behind that lid, unless the sensor sees `through_lids`.
    """

    def __init__(self, scene: Scene, seen_from: Ints, through_lids: bool = False) -> None:
        tree = scene.tree
        self._tree = tree
        self._seen_from = seen_from
        self._lid = np.zeros_like(tree.lid) if through_lids else tree.lid
        is_inside = self._lid > tree.room[:, None]
        codes = np.where(is_inside, 2 * self._lid + 1, 2 * seen_from[:, None]).ravel()
        self._slots = codes.argsort(kind="stable")[2:]  # the root is no site
        sorted_codes = codes[self._slots]
        self._starts = np.flatnonzero(np.diff(sorted_codes, prepend=-1))
        self._code_of_slot = codes
        self._codes = sorted_codes[self._starts]

        self.node: Ints = self._codes // 2  # for each site, what to look at
        self.is_inside: Bools = self._codes % 2 == 1  # or into
        self.stop: Ints = tree.piece[self.node]  # what to go to
        lids = [self._lid.ravel()[self._slots[self._starts]]]
        while (outer := tree.around[lids[-1]]).any():
            lids.append(outer)
        self.lids: Ints = np.stack(lids, axis=1)  # (sites, most lids): what must be open, innermost first, or 0
        self.height: Floats = np.max([_bottoms(scene, column) for column in lids], axis=0)  # of its highest lid

    def __len__(self) -> int:
        return len(self.node)

    def gather(self, plus: Plus, values: NDArray[Any]) -> NDArray[Any]:
        """Reduce values over slots, (nodes, 2), to one for each site."""
        return np.asarray(plus.reduceat(values.ravel().take(self._slots), self._starts))

    def slots_of(self, site: int) -> Ints:
        """A site's flat slots."""
        end = self._starts[site + 1] if site + 1 < len(self) else None
        return self._slots[self._starts[site] : end]

    def sites_of(self, slots: Ints) -> Ints:
        """The site of each of some flat slots."""
        return self._codes.searchsorted(self._code_of_slot[slots])

    def are(self, nodes: Ints, is_inside: Bools) -> Bools:
        """Marks the sites that are at, or inside, some nodes."""
        return np.isin(self._codes, 2 * nodes + is_inside)

    def covered(self, node: int, is_open: Bools) -> Ints:
        """The flat slots that a look at a node covers, while some nodes are open."""
        below = self._tree.below(node)
        in_sight = is_open[self._lid[below]] & (self._seen_from[below] <= node)[:, None]
        return 2 * node + np.flatnonzero(in_sight)


def _bottoms(scene: Scene, nodes: Ints) -> Floats:
    """The height of each thing's bottom above its room's floor; 0 where that is not known."""
    tree = scene.tree
    bottoms = tree.position[nodes, 2] - np.nan_to_num(tree.size[nodes, 2]) / 2
    is_known = ~np.isnan(bottoms) & ~tree.is_room[nodes]
    if not is_known.any():
        return np.zeros(len(nodes))
    levels = np.zeros(len(tree))
    for room in set(tree.room[nodes[is_known]].tolist()):
        levels[room] = floor_level(scene, tree.paths[room])
    return np.where(is_known, bottoms - levels[tree.room[nodes]], 0)
