"""What has been seen of one object in one room, and what a landmark's record says about the target."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from ..errors import Error
from .camera import Detection, GridDetector
from .grid import Array, Grid, Patch, Window
from .masks import SpatialRelation

SAME_OBJECT = 0.2  # metres: reports this near each other are one sighting
MAX_FALL = 1e-4  # a running sum that falls by this factor has lost four digits, and is summed afresh
Cell = tuple[int, int]


class Evidence:
    """The likelihood of all reports so far, for the object in each cell and for the object `absent` from the room.

    Frames are not independent, so a cell is missed once from each side, and a sighting counts once.
    """

    def __init__(self, grid: Grid, detector: GridDetector) -> None:
        self.grid = grid
        self.detector = detector
        self.likelihood: Array = grid.inside.astype(float)
        self.absent = 1.0
        self.sides: Array = np.zeros(grid.shape, np.uint8)
        self.sightings: dict[Cell, Detection] = {}

    def missed(self, sight: Patch, detections: Sequence[Detection]) -> Patch:
        """Note the sight, and return the change that it makes to the likelihood, away from the detections."""
        fresh = sight.values & ~self.sides[sight.window]
        self.sides[sight.window] |= fresh
        for i, j in map(self.cell, detections):
            i, j = i - sight.window[0].start, j - sight.window[1].start
            if 0 <= i < fresh.shape[0] and 0 <= j < fresh.shape[1]:
                fresh[i, j] = 0
        loss = (1 - self.detector.hit_rate) ** np.arange(9) - 1
        return Patch(sight.window, self.likelihood[sight.window] * loss[np.bitwise_count(fresh)]).trimmed()

    def cell(self, detection: Detection) -> Cell:
        """The cell of the earlier sighting that this one repeats, or else its own."""
        for cell, earlier in self.sightings.items():
            if math.dist(earlier[:2], detection[:2]) <= SAME_OBJECT:
                return cell
        x, y, yaw = detection
        if math.isfinite(x + y + (yaw or 0)):
            reach = SAME_OBJECT + self.grid.cell  # a thing against a wall may be reported just beyond it
            window = self.grid.window(x - reach, y - reach, x + reach, y + reach)
            i, j = (found + span.start for found, span in zip(np.nonzero(self.grid.inside[window]), window))
            if i.size:
                nearest = np.hypot(self.grid.xs[i] - x, self.grid.ys[j] - y).argmin()
                return int(i[nearest]), int(j[nearest])
        raise Error(f"{detection} is not in this room. Give its position in the apartment's frame, in metres.")

    @property
    def strength(self) -> float:
        """How much likelier a report is from a cell that holds the object than from one that does not."""
        false = self.detector.false_alarms * self.grid.cell**2
        return 1 + self.detector.hit_rate / false if false else 1.0

    def settle(self) -> None:
        """Rule out every place, as a detector that is never wrong does before it names one."""
        self.likelihood[:] = self.absent = 0.0
        self.sightings.clear()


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
        self.grid, self.relation, self.presence, self.elsewhere = grid, relation, presence, elsewhere
        self.evidence = Evidence(grid, detector)
        self.mask = relation.mask(grid.cell, grid.area)
        near = self.mask.correlate(Patch(grid.whole, self.evidence.likelihood), grid.shape).values
        mass = near + self.mask.constant * grid.count
        fits = mass > 1e-12  # elsewhere the room has no place for the landmark, which then says nothing
        self.scale: Array = np.divide(presence, mass, out=np.zeros(grid.shape), where=fits)
        self.spread: Array = self.scale * self.mask.constant
        self._unrelated = np.where(fits, 1 - presence, 1.0)
        self.local: Array = self._unrelated + self.scale * near
        self.total = self._peak = float(grid.count)

    def cross_likelihood(self, window: Window) -> Array:
        return np.asarray(np.maximum(self.local[window] + self.total * self.spread[window], 0))

    @property
    def outside(self) -> float:
        """The cross-likelihood for the target in another room (equation 14)."""
        return (1 - self.elsewhere) * self.evidence.absent + self.elsewhere * self.total / self.grid.count

    @property
    def drifted(self) -> bool:
        return self.total < self._peak * MAX_FALL

    def absorb(self, change: Patch) -> Iterator[Patch]:
        """Add a change to the likelihood, and yield what is to be added to `local`."""
        self.evidence.likelihood[change.window] += change.values
        self.total += float(change.values.sum())
        self._peak = max(self._peak, self.total)
        return self._correlate(change)

    def refresh(self) -> None:
        """Compute `local` and `total` from the whole likelihood."""
        self.total = self._peak = float(self.evidence.likelihood.sum())
        self.local = self._unrelated * self.evidence.absent
        for window, values in self._correlate(Patch(self.grid.whole, self.evidence.likelihood).trimmed()):
            self.local[window] += values

    def _correlate(self, change: Patch) -> Iterator[Patch]:
        """A sighting takes the mask turned with it; where the landmark has not been seen, it may face any way."""
        rest = change.values.copy()
        parts = []
        for (i, j), sighting in self.evidence.sightings.items():
            u, v = i - change.window[0].start, j - change.window[1].start
            if sighting.yaw is not None and 0 <= u < rest.shape[0] and 0 <= v < rest.shape[1] and rest[u, v]:
                mask = self.relation.mask(self.grid.cell, self.grid.area, sighting.yaw)
                parts.append((mask, Patch.at(i, j, np.array([[rest[u, v]]]))))
                rest[u, v] = 0
        if rest.any():
            parts.append((self.mask, Patch(change.window, rest)))
        for mask, part in parts:
            window, values = mask.correlate(part, self.grid.shape)
            yield Patch(window, values * self.scale[window])
