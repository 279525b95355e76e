"""What has been seen of one object in one room, and what a landmark's record says about the target."""

import copy
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..errors import Error
from .camera import Detection, GridDetector, Pose
from .grid import SAME_OBJECT, Array, Cell, Grid, Patch, Window
from .masks import SpatialRelation
from .visibility import SIDES, side_bits

MAX_FALL = 1e-4  # a running sum that falls by this factor has lost four digits, and is summed afresh


def _looks(sides: int) -> float:
    """Looks from two neighbouring eighths may be only a step apart, so the second counts half."""
    turned = (sides << 1 | sides >> (SIDES - 1)) & 0xFF
    return sides.bit_count() - (sides & turned).bit_count() / 2


LOOKS = np.array([_looks(sides) for sides in range(256)])  # what the looks from each set of sides are worth


class Hit(NamedTuple):
    """A detection on a grid: the cell at its centre, and a mask of the cells that it raises."""

    detection: Detection
    centre: Cell
    cells: Patch


class CellLikelihood:
    """The likelihood of all reports so far, for the object in each cell and for the object `absent` from the room.

    Frames are not independent, so a cell counts once from each side. `sides` has a bit for each that it was seen from.
    Each method that changes `likelihood` returns the change.
    """

    def __init__(self, grid: Grid, detector: GridDetector) -> None:
        self.grid = grid
        self.detector = detector
        self.likelihood: Array = grid.holds.astype(float)
        self.absent = 1.0
        self.sides: Array = np.zeros(grid.holds.shape, np.uint8)
        self.sightings: dict[Cell, Detection] = {}
        self._excused: Array = np.zeros_like(self.sides)  # the sides that are no misses, because of a sighting
        self._hits: Array = np.zeros_like(self.sides)
        self._misses: Array = (1 - detector.hit_rate) ** LOOKS  # the likelihood of a miss from each set of sides

    def copy(self) -> "CellLikelihood":
        twin = copy.copy(self)
        twin.likelihood = self.likelihood.copy()
        twin.sides = self.sides.copy()
        twin.sightings = dict(self.sightings)
        twin._excused = self._excused.copy()
        twin._hits = self._hits.copy()
        return twin

    def miss(self, sight: Patch) -> Patch:
        """Lower the cells of a sight, for each side that is new."""
        window = sight.window
        missed = self.sides[window] & ~self._excused[window]
        self.sides[window] |= sight.values
        looks = LOOKS.take(self.sides[window] & ~self._excused[window]) - LOOKS.take(missed)
        factors = (1 - self.detector.hit_rate) ** (np.arange(2 * SIDES) / 2)  # for each number of half looks
        return self._set(window, self.likelihood[window] * factors.take((2 * looks).astype(np.intp)))

    def worth_of(self, sight: Patch) -> Array:
        """The share of a look that a sight would add in each cell of the grid."""
        worth = np.zeros(self.sides.shape)
        sides = self.sides[sight.window]
        worth[sight.window] = LOOKS.take(sides | sight.values) - LOOKS.take(sides)
        return worth

    def locate(self, detection: Detection) -> Hit:
        """Where a detection falls. One that raises a single cell falls on that of an earlier sighting nearby."""
        position = detection.position
        if not self.detector.spread:  # wider sightings overlap, and so count once as they are
            earlier = (one.position for one in self.sightings.values())
            position = next((at for at in earlier if math.dist(at[:2], position[:2]) <= SAME_OBJECT), position)
        is_finite = math.isfinite(sum(detection.position) + (detection.yaw or 0))
        found = self.grid.around(position, self.detector.spread) if is_finite else None
        if found is None:
            raise Error(f"{detection} is not in this room. Give its position in the apartment's frame, in metres.")
        return Hit(detection._replace(x=position[0], y=position[1]), *found)

    def is_news(self, hit: Hit, eye: Pose | None) -> bool:
        """Whether a hit adds a cell, a side or a yaw to the earlier ones."""
        window, cells = hit.cells
        earlier = self.sightings.get(hit.centre)
        if hit.detection.yaw is not None and (earlier is None or earlier.yaw is None):
            return True
        unexcused = self._overruled(hit, eye) & ~self._excused[window]
        return bool(unexcused.any() or not self._hits[window][cells].all())

    def erase(self, hit: Hit) -> Patch:
        """Set the cells of a hit to 0, until `sight` gives them their new values."""
        window, cells = hit.cells
        return self._set(window, self.likelihood[window] * ~cells)

    def sight(self, hit: Hit, eye: Pose | None) -> Patch:
        """Raise the cells of a hit: once from each side or, with no `eye`, once in all."""
        window, cells = hit.cells
        fresh = self._overruled(hit, eye) & ~self._excused[window]
        self._excused[window] |= fresh
        self.sides[window] |= fresh
        self._hits[window] += cells & (self._hits[window] == 0 if eye is None else fresh > 0)
        earlier = self.sightings.get(hit.centre)
        if earlier is None or hit.detection.yaw is not None:
            self.sightings[hit.centre] = hit.detection
        misses = self._misses[self.sides[window] & ~self._excused[window]]
        raised = misses * self.detector.likelihood_ratio(self.grid.cell) ** self._hits[window].astype(float)
        return self._set(window, np.where(cells, raised, self.likelihood[window]))

    def settle(self) -> None:
        """Rule out every place, as a detector that is never wrong does before it names one."""
        self.likelihood[:] = 0.0
        self.absent = 0.0
        self._hits[:] = 0
        self.sightings.clear()

    def _overruled(self, hit: Hit, eye: Pose | None) -> Array:
        """The sides whose misses a hit overrules: its own or, if that is not known, all so far."""
        window, cells = hit.cells
        sides = self.sides[window] if eye is None else self.grid.stacked(side_bits(eye, *self.grid.centres(window)))
        return np.asarray(sides * cells)

    def _set(self, window: Window, values: Array) -> Patch:
        change = values - self.likelihood[window]
        self.likelihood[window] = values
        return Patch(window, change)


class Landmark:
    """The cross-likelihood of a landmark's reports (equations 11 to 15), kept up to date near each change.

    For the target in cell a, with the mask R = c + K and its mass Z(a) inside the room, it is

        (1 - presence) absent + presence sum_b likelihood(b) R(b - a) / Z(a)  =  local(a) + total * spread(a),

    where `total` sums the likelihood. A view changes `local` within the kernel's reach, and one number elsewhere.
    """

    def __init__(
        self, grid: Grid, relation: SpatialRelation, detector: GridDetector, presence: float, elsewhere: float
    ) -> None:
        if not (0 <= presence <= 1 and 0 <= elsewhere <= 1):
            raise Error("A landmark's presence and elsewhere are probabilities, from 0 to 1.")
        self.grid = grid
        self.relation = relation
        self.presence = presence
        self.elsewhere = elsewhere
        self.evidence = CellLikelihood(grid, detector)
        self.mask = relation.mask(grid.cell, grid.area)
        self._count = int(grid.holds.sum())
        everywhere = Patch(grid.whole, grid.from_above(self.evidence.likelihood))
        near = grid.stacked(self.mask.correlate(everywhere, grid.shape).values)
        mass = near + self.mask.constant * self._count
        fits = mass > 1e-12  # elsewhere the room has no place for the landmark, which then says nothing
        self.scale: Array = np.divide(presence, mass, out=np.zeros_like(mass), where=fits)
        self.spread: Array = self.scale * self.mask.constant
        self._unrelated = np.where(fits, 1 - presence, 1.0)
        self.local: Array = self._unrelated + self.scale * near
        self.total = self._peak = float(self._count)

    def copy(self) -> "Landmark":
        twin = copy.copy(self)
        twin.evidence = self.evidence.copy()
        twin.local = self.local.copy()
        return twin

    def cross_likelihood(self, window: Window) -> Array:
        return np.asarray(np.maximum(self.local[window] + self.total * self.spread[window], 0))

    @property
    def outside(self) -> float:
        """The cross-likelihood for the target in another room (equation 14)."""
        return (1 - self.elsewhere) * self.evidence.absent + self.elsewhere * self.total / self._count

    @property
    def drifted(self) -> bool:
        return self.total < self._peak * MAX_FALL

    def absorb(self, change: Patch) -> Iterator[Patch]:
        """Take in a change of the likelihood, and yield what is to be added to `local`."""
        self.total += float(change.values.sum())
        self._peak = max(self._peak, self.total)
        return self._correlate(change)

    def refresh(self) -> None:
        """Compute `local` and `total` from the whole likelihood."""
        self.total = self._peak = float(self.evidence.likelihood.sum())
        self.local = self._unrelated * self.evidence.absent
        for window, values in self._correlate(Patch(self.grid.whole, self.evidence.likelihood)):
            self.local[window] += values

    def _correlate(self, change: Patch) -> Iterator[Patch]:
        """A sighting takes the mask turned with it; where the landmark has not been seen, it may face any way."""
        grid = self.grid
        rest = grid.from_above(change.values)
        parts = []
        for (i, j), sighting in self.evidence.sightings.items():
            if sighting.yaw is not None:
                x, y = grid.centres(change.window)
                own = np.hypot(x - grid.xs[i], y - grid.ys[j]) <= self.evidence.detector.spread
                parts.append((self.relation.mask(grid.cell, grid.area, sighting.yaw), rest * own))
                rest = rest * ~own
        for mask, weights in [*parts, (self.mask, rest)]:
            part = Patch(change.window, weights).trimmed()
            if part.values.size:
                window, values = mask.correlate(part, grid.shape)
                yield Patch(window, grid.stacked(values) * self.scale[window])
