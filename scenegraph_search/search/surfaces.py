"""One room's places laid onto its cells.

A slot s shares its chance among the points c of its surface as w(c | s). Frames give each point a likelihood L(c),
so the slot's is the sum of w(c | s) L(c): that is all the scene graph needs, and it is exact.
"""

from collections.abc import Sequence
from math import hypot

import numpy as np

from ..metric.camera import Camera, Pose
from ..metric.evidence import SAME_OBJECT
from ..metric.grid import Array
from ..metric.space import FLOOR, Space
from ..metric.visibility import SIDES, side
from ..reasoning import Hint, Model
from .clues import weigh
from .geometry import surface_of
from .robot import Detector

SPOTS = 10  # a false alarm falls on one of about this many spots of a picture
GUESSED = 0.15  # the share of a piece's chance that lies beyond its box, if its size is only a typical one
ON_WALLS = 0.05  # the share of a room's own chance that is not on its floor, and is left to an ordinary look
LEAST_MISS = 1e-12  # keeps logs finite, so that a room's part of the history can be taken out again
MISSED, HIT, TRIED = range(3)


class Surfaces:
    """Slots are flat, and counted from the room's own. Those in `shares` are in the open."""

    def __init__(
        self, model: Model, room: str, space: Space, hints: Sequence[Hint], detector: Detector, old: "Surfaces | None"
    ) -> None:
        tree, self.space, self.detector = model.tree, space, detector
        first = tree.index[room]
        self.nodes = tree.nodes[first : tree.end[first]]
        names = {i: surface_of(model.home, space, tree.paths[i]) for i in range(first, tree.end[first])}
        self.spans = [space.surfaces[FLOOR if name is None else name] for name in names.values()]
        in_open = {i: n for i, n in names.items() if n is not None and tree.around[i] <= first}
        weights = weigh(model, space, in_open, hints)
        self.shares: dict[int, tuple[Array, Array]] = {}  # w(c | s), and the same without landmarks and hints
        self.beyond = np.ones(2 * len(self.nodes))  # the share of each slot that no view can show
        for i, name in in_open.items():
            span = self.spans[i - first]
            holds = tree.depth[i] == 2 or model.places.holds[i].any()
            extent = self._extent(i - first) if holds else space.usable[span]
            beyond = ON_WALLS if name == FLOOR else GUESSED * (not model.places.measured[tree.piece[i]])
            favoured, even = ((1 - beyond) * part / part.sum() for part in (weights[span] * extent, extent))
            for slot in (2 * (i - first) + k for k in (0, 1) if tree.lid[i, k] <= first):
                self.shares[slot], self.beyond[slot] = (favoured, even), beyond

        self.sides = np.zeros((3, len(space.points)), np.uint8)  # for each point, a bit for each side it was seen from
        if old and old.space.grid.outline == space.grid.outline:
            for name in space.surfaces.keys() & old.space.surfaces.keys():
                if space.pieces.get(name) == old.space.pieces.get(name):
                    self.sides[:, space.surfaces[name]] = old.sides[:, old.space.surfaces[name]]
        self._update()

    def observe(self, camera: Camera, pose: Pose, spots: Sequence[Sequence[float]] = ()) -> Array:
        """Take in a frame that shows the target at `spots` and nowhere else. Returns a mask of the points at those.

        A point counts once from each side, so further frames from one pose change nothing.
        """
        self.mark(MISSED, pose, self.space.see(camera, pose))
        hit = np.zeros(len(self.space.points), bool)
        for spot in spots:
            span = self.space.surfaces.get(self.space.holder(spot), self.space.surfaces[FLOOR])
            hit[span] |= np.hypot(*(self.space.points[span, :2] - spot[:2]).T) <= SAME_OBJECT
        self.mark(HIT, pose, np.flatnonzero(hit))
        self._update()
        return hit

    def mark(self, row: int, pose: Pose, points: Array) -> None:
        self.sides[row, points] |= np.uint8(1) << side(pose, *self.space.points[points, :2].T)

    def unseen(self, camera: Camera, pose: Pose) -> Array:
        """The points that a pose shows from a new side."""
        points = self.space.see(camera, pose)
        return np.asarray(points[self.sides[MISSED, points] >> side(pose, *self.space.points[points, :2].T) & 1 == 0])

    def masses(self, chances: Array, even: bool = False) -> Array:
        """The chance at each point, from those of the room's slots. What no view can show is left out."""
        masses = np.zeros(len(self.space.points))
        for slot, shares in self.shares.items():
            if chances[slot]:
                masses[self.spans[slot // 2]] += shares[even] * (chances[slot] / self.likelihoods[int(even), slot])
        return np.asarray(masses * self.likelihood)

    def heat(self, chances: Array) -> Array:
        """The chance in each cell. A closed inside lies on its furniture, and a place without geometry on the floor."""
        masses, space, rest = self.masses(chances), self.space, chances * self.beyond / self.likelihoods[0]
        for slot in np.flatnonzero(rest).tolist():
            extent = self._extent(slot // 2)
            masses[self.spans[slot // 2]] += rest[slot] * extent / extent.sum()
        return np.bincount(space.cells, masses, space.grid.inside.size).reshape(space.grid.shape)

    def _extent(self, k: int) -> Array:
        """The points of its surface that a node takes up: all, unless it is an item with a position."""
        node, span = self.nodes[k], self.spans[k]
        usable = self.space.usable[span]
        if not (node.position and node.parent) or ("/" not in node.parent and node.name in self.space.pieces):
            return usable
        distance = np.where(usable, np.hypot(*(self.space.points[span, :2] - node.position[:2]).T), np.inf)
        return np.asarray(distance <= distance.min() + (hypot(*node.size[:2]) if node.size else SAME_OBJECT) / 2)

    def _update(self) -> None:
        hit, alarm, times = self.detector.hit_rate, self.detector.false_alarm_rate, np.arange(SIDES + 1)
        misses = np.bitwise_count(self.sides[MISSED] & ~self.sides[HIT])
        self.likelihood: Array = (max(1 - hit, LEAST_MISS) ** times)[misses]
        if alarm:
            self.likelihood *= ((SPOTS * hit / alarm) ** times)[np.bitwise_count(self.sides[HIT])]
        self.likelihoods = np.ones((2, 2 * len(self.nodes)))  # of each slot, by each of its two shares
        for slot, shares in self.shares.items():
            if (seen := self.likelihood[self.spans[slot // 2]]).min() < 1 or seen.max() > 1:
                self.likelihoods[:, slot] = [self.beyond[slot] + share @ seen for share in shares]
