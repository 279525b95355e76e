"""One room's places laid onto its cells.

A slot s shares its chance among the cells c of its surface as w(c | s). Frames give each cell a likelihood L(c),
so the slot's is the sum of w(c | s) L(c): that is all the scene graph needs, and it is exact.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...metric.belief import GridBelief
from ...metric.camera import Camera, Detection, GridDetector, Pose
from ...metric.grid import SAME_OBJECT, Array, Grid, Patch
from ...metric.space import FLOOR, Space
from ...scene import Home, Node
from .clues import Sought, is_piece, weigh
from .geometry import sight_of, surface_of

SPOTS = 10  # a false alarm falls on one of about this many spots of a picture
GUESSED = 0.15  # the share of a piece's chance that lies beyond its box, if its size is only a typical one
ON_WALLS = 0.05  # the share of a room's own chance that is not on its floor, and is left to an ordinary look
LEAST_MISS = 1e-12  # keeps the logarithm of every likelihood finite


class HeatMap(NamedTuple):
    """The probability of each cell of a room, which sums to the room's."""

    grid: Grid
    probabilities: Array


class Extent(NamedTuple):
    """The cells of some slots, and w(c | s): as landmarks and hints have it, and even."""

    slots: list[int]
    cells: Array
    favoured: Array
    even: Array
    beyond: float  # the share of the slots' chance that no view can show


def grid_detector(hit_rate: float, false_alarm_rate: float) -> GridDetector:
    """A detector's rates for each look, as rates for the cells of a picture."""
    picture = SPOTS * math.pi * SAME_OBJECT**2
    return GridDetector(min(hit_rate, 1 - LEAST_MISS), false_alarm_rate / picture, spread=SAME_OBJECT)


@dataclass(frozen=True, eq=False)
class RoomBelief:
    """What frames have shown of one target in one room. It is a value: taking in a frame gives a new one.

    Slots are flat, and counted from the room's own: 2 * (node - room) + side. The scene graph's belief is no part of
    this, so methods that need it take the `chances` of those slots. With `even`, landmarks and hints favour no cell.
    """

    space: Space
    nodes: Sequence[Node]
    surfaces: Sequence[str]  # of each node; the floor, for one that has no geometry
    extents: Sequence[Extent]  # of the slots in the open
    cells: GridBelief  # never changed in place

    @staticmethod
    def of(
        home: Home,
        room: str,
        space: Space,
        sought: Sought,
        detector: GridDetector,
        can_hold: NDArray[np.bool_],
        earlier: "RoomBelief | None" = None,
    ) -> "RoomBelief":
        """`can_hold` marks the nodes of the home's tree in or on which a thing may be.

        What an `earlier` belief has seen still counts, wherever the furniture stands as it did.
        """
        tree = home.tree
        first = tree.index[room]
        surfaces = {i: surface_of(home, space, tree.paths[i]) for i in range(first, tree.end[first])}
        in_open = {i: name for i, name in surfaces.items() if name is not None and tree.around[i] <= first}
        weights = weigh(home, space, in_open, sought)
        extents: dict[tuple[str, int | None], Extent] = {}
        for i, name in in_open.items():
            has_own = (tree.depth[i] == 2 or can_hold[i]) and _takes_part(space, tree.nodes[i])
            key = name, (i if has_own else None)
            if key not in extents:
                cells = _cells_of(space, tree.nodes[i], name) if has_own else space.surfaces[name]
                beyond = _beyond(tree.nodes[tree.piece[i]], name)
                even = np.full(len(cells), (1 - beyond) / len(cells))
                extents[key] = Extent([], cells, even * weights[cells] / weights[cells].mean(), even, beyond)
            extents[key].slots.extend(2 * (i - first) + side for side in (0, 1) if tree.lid[i, side] <= first)
        return RoomBelief(
            space=space,
            nodes=tree.nodes[first : tree.end[first]],
            surfaces=[name or FLOOR for name in surfaces.values()],
            extents=list(extents.values()),
            cells=_carried_over(space, detector, earlier),
        )

    def fits(self, home: Home, room: str) -> bool:
        """Whether the room is still as this belief has it."""
        first = home.tree.index[room]
        return self.nodes == home.tree.nodes[first : home.tree.end[first]]

    def observe(self, camera: Camera, pose: Pose, spots: Sequence[Sequence[float]] = ()) -> "RoomBelief":
        """The belief after a frame that shows the target at `spots`, as [x, y] or [x, y, z], and nowhere else.

        A cell counts once from each side, so further frames from one pose change nothing.
        """
        cells = self.cells.copy()
        sight = sight_of(self.space, camera, pose)
        if cells.target.detector.false_alarms:
            cells.observe(sight, [detection for detection, _ in self._hits(spots)], eye=pose)
        else:  # a sure sighting is for the map to take in; here its cells are only no misses
            cells.observe(Patch(sight.window, sight.values * ~self.cells_at(spots)[sight.window]))
        return replace(self, cells=cells)

    def dismiss(self, camera: Camera, pose: Pose) -> "RoomBelief":
        """The belief with a view marked as tried. That is no evidence, but the view is not chosen again."""
        cells = self.cells.copy()
        cells.dismiss(sight_of(self.space, camera, pose))
        return replace(self, cells=cells)

    def likelihoods(self, even: bool = False) -> Array:
        """The likelihood of all frames for the target in each slot, relative to its being absent."""
        return np.asarray(self._likelihoods[int(even)])

    def posterior(self, chances: Array, even: bool = False) -> GridBelief:
        """A belief whose weights are the chance in each cell. What no view can show is left out."""
        priors = chances / self.likelihoods(even)  # the chances have the frames in them, and so have the cells
        prior = np.zeros(self.space.holds.size)
        for extent in self.extents:
            prior[extent.cells] += priors[extent.slots].sum() * (extent.even if even else extent.favoured)
        belief = self.cells.copy()
        belief.lay(prior.reshape(self.space.holds.shape))
        return belief

    def cells_at(self, spots: Sequence[Sequence[float]]) -> Array:
        """A mask of the cells that detections at these spots may be of."""
        marked = np.zeros(self.space.holds.shape, bool)
        for _, (window, cells) in self._hits(spots):
            marked[window] |= cells
        return marked

    def heat_map(self, chances: Array) -> HeatMap:
        """A closed inside lies on its furniture, and a place without geometry on the floor."""
        weights = self.posterior(chances).weights()
        unseen = chances / self.likelihoods()
        for extent in self.extents:
            unseen[extent.slots] *= extent.beyond
        for k, chance in enumerate(unseen.reshape(-1, 2).sum(axis=1)):
            if chance:
                cells = _cells_of(self.space, self.nodes[k], self.surfaces[k])
                weights.flat[cells] += chance / len(cells)
        return HeatMap(self.space, self.space.from_above(weights))

    @cached_property
    def _likelihoods(self) -> Array:
        likelihoods = np.ones((2, 2 * len(self.nodes)))
        for extent in self.extents:
            seen = self.cells.target.likelihood.take(extent.cells)
            if (seen != 1).any():  # rounding must not make an unseen place look searched
                likelihoods[0, extent.slots] = extent.beyond + extent.favoured @ seen
                likelihoods[1, extent.slots] = extent.beyond + extent.even @ seen
        likelihoods.flags.writeable = False
        return likelihoods

    def _hits(self, spots: Sequence[Sequence[float]]) -> Iterator[tuple[Detection, Patch]]:
        """The detections that fall in this room, each with its cells."""
        for position in map(self.space.above_floor, spots):
            if found := self.space.around(position, self.cells.target.detector.spread):
                height = position[2] if len(position) == 3 else None
                yield Detection(position[0], position[1], height=height), found[1]


def _takes_part(space: Space, node: Node) -> bool:
    """Whether a node takes up only a part of its surface, as an item with a position does."""
    return bool(node.position and node.parent) and not is_piece(space, node)


def _cells_of(space: Space, node: Node, surface: str) -> Array:
    cells = space.surfaces[surface]
    if not (node.position and _takes_part(space, node)):
        return cells
    distances = np.hypot(*(space.points(cells)[:, :2] - node.position[:2]).T)
    across = math.hypot(*node.size[:2]) if node.size else SAME_OBJECT
    return np.asarray(cells[distances <= distances.min() + across / 2])


def _beyond(piece: Node, surface: str) -> float:
    if surface == FLOOR:
        return ON_WALLS
    return 0.0 if piece.size and min(piece.size) > 0 else GUESSED


def _carried_over(space: Space, detector: GridDetector, earlier: RoomBelief | None) -> GridBelief:
    if earlier and earlier.space is space:
        return earlier.cells
    belief = GridBelief(space, detector=detector)
    if earlier is None or earlier.space.outline != space.outline:
        return belief
    before = earlier.space
    for name in space.surfaces.keys() & before.surfaces.keys():
        if space.pieces.get(name) == before.pieces.get(name):
            theirs, ours = before.surfaces[name], space.surfaces[name]
            _, there, here = np.intersect1d(before.columns(theirs), space.columns(ours), return_indices=True)
            belief.adopt(earlier.cells, theirs[there], ours[here])
    return belief
