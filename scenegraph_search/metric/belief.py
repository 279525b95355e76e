"""The belief over one room's cells and the rest of the world (equations 7 to 10 of the masks paper)."""

import copy
import math
from collections.abc import Sequence

import numpy as np

from ..errors import Error, ImpossibleEvidenceError, suggest
from .camera import Detection, GridDetector, Pose
from .grid import Array, Grid, Patch, Window
from .likelihood import MAX_FALL, CellLikelihood, Landmark
from .masks import SpatialRelation

DETECTOR = GridDetector()
MAX_RUNNING = 4  # the running total has 2^n terms for n landmarks; with more, it is summed when it is asked for


class GridBelief:
    """Weights for the target in each cell, and one for `outside`: prior times likelihood, never renormalised.

    Prior and evidence are kept apart, so `lay` can change the prior at any time. An observation costs the same
    in a map of any size, unless it is a sighting by a detector with no false alarms, which rules out every cell.

    Args:
        grid: The room.
        prior: The weight of each cell, in the shape of `grid.holds`. By default the cells share 1 - `outside`.
        outside: The weight of the target's being anywhere else.
        detector: How well the target is detected.
    """

    def __init__(
        self, grid: Grid, prior: Array | None = None, outside: float = 0.0, detector: GridDetector = DETECTOR
    ) -> None:
        self.grid = grid
        self.target = CellLikelihood(grid, detector)
        self.tried: Array = np.zeros(grid.holds.shape, np.uint8)
        self.landmarks: dict[str, Landmark] = {}
        self._terms: Array | None = None
        self._peak = 0.0
        self.lay(grid.holds * (1 - outside) / grid.holds.sum() if prior is None else prior, outside)

    def copy(self) -> "GridBelief":
        """A belief that changes apart from this one. The two share the grid and the masks."""
        twin = copy.copy(self)
        twin.target = self.target.copy()
        twin.tried = self.tried.copy()
        twin.landmarks = {name: landmark.copy() for name, landmark in self.landmarks.items()}
        twin._terms = None if self._terms is None else self._terms.copy()
        return twin

    def lay(self, prior: Array, outside: float = 0.0) -> None:
        """Set the prior weight of each cell, and of everywhere else. They need not sum to 1."""
        shape = self.grid.holds.shape
        if prior.shape != shape or not (min(prior.min(), outside) >= 0 and np.isfinite(prior.sum() + outside)):
            raise Error(f"A prior is an array of shape {shape}; it and `outside` are finite and not negative.")
        self.prior: Array = np.multiply(prior, self.grid.holds, dtype=float)
        self.prior_outside = outside
        self._terms = None

    def relate(
        self,
        name: str,
        relation: SpatialRelation,
        detector: GridDetector = DETECTOR,
        presence: float = 1.0,
        elsewhere: float | None = None,
    ) -> None:
        """Add a landmark: another object, whose sightings and misses say where the target is.

        Args:
            name: The name by which `observe` reports it.
            relation: Where it lies relative to the target, such as `Rings`, a `Mixture` or a learned relation.
            detector: How well it is detected.
            presence: The chance that it is in this room if the target is.
            elsewhere: The same if the target is not. By default it is `presence`.
        """
        elsewhere = presence if elsewhere is None else elsewhere
        self.landmarks[name] = Landmark(self.grid, relation, detector, presence, elsewhere)
        self._terms = None

    def observe(
        self,
        sight: Patch | None,
        detections: Sequence[Detection] = (),
        landmark: str | None = None,
        eye: Pose | None = None,
    ) -> None:
        """Take in the cells seen, if any, and the detections of the target or of a landmark: none is a miss.

        A sighting counts once, and wins over earlier misses of its cells. Given the `eye` that it was made from, it
        counts once from each side, as misses do, so that a look from another side can confirm it.

        Args:
            sight: The cells that were in view, from `visibility.see`.
            detections: Where the object was reported, in metres.
            landmark: The landmark that they are about. By default they are about the target.
            eye: The pose of the camera.

        Raises:
            Error: If the landmark was not related, or a detection lies outside the room. Nothing is then taken in.
        """
        if landmark is not None and landmark not in self.landmarks:
            raise Error(f"No landmark is named {landmark!r}. Relate it first.{suggest(landmark, self.landmarks)}")
        related = None if landmark is None else self.landmarks[landmark]
        evidence = related.evidence if related else self.target
        is_sure = not evidence.detector.false_alarms
        eye = None if is_sure else eye
        for detection in detections:
            evidence.locate(detection)  # refuse a bad report before any of it is taken in
        if sight is not None:
            self._account(related, evidence.miss(sight))
        for hit in map(evidence.locate, detections):
            if not evidence.is_news(hit, eye):
                continue
            if is_sure:
                evidence.settle()
                self._refresh(related)
            # The cells go out under their old mask and come back under the new, as a sighting may bring a yaw.
            self._account(related, evidence.erase(hit))
            self._account(related, evidence.sight(hit, eye))
            if related and evidence.detector.spread and hit.detection.yaw is not None:
                self._refresh(related)  # a turned mask may take over cells of the sightings around it

    def dismiss(self, sight: Patch) -> None:
        """Note that these cells cannot be seen from these sides, as after a look that was blocked or failed.

        It is no evidence of absence, but a planner will not try the same view again.
        """
        self.tried[sight.window] |= sight.values

    def weights(self, window: Window | None = None) -> Array:
        """Prior times likelihood for each cell of the room, or of a window of it."""
        window = window or self.grid.whole
        weights: Array = self.prior[window] * self.target.likelihood[window]
        for landmark in self.landmarks.values():
            weights *= landmark.cross_likelihood(window)
        return weights

    @property
    def total(self) -> float:
        """The sum of the cells' weights."""
        if len(self.landmarks) > MAX_RUNNING:
            return float(self.weights().sum())
        total = None if self._terms is None else self._running_total()
        if total is None or total < self._peak * MAX_FALL:
            self._terms = np.zeros((2,) * len(self.landmarks))
            self._add_terms(Patch(self.grid.whole, self.target.likelihood))
            total = self._peak = self._running_total()
        self._peak = max(self._peak, total)
        return total

    @property
    def outside_likelihood(self) -> float:
        """The likelihood of this room's observations for the target in another room."""
        return self.target.absent * math.prod(landmark.outside for landmark in self.landmarks.values())

    @property
    def outside(self) -> float:
        """The probability that the target is not in this room."""
        return self.prior_outside * self.outside_likelihood / self.normaliser

    def probabilities(self, window: Window | None = None) -> Array:
        """The probability of the target in each cell of the room, or of a window. With `outside` they sum to 1."""
        return self.weights(window) / self.normaliser

    def landmark_probabilities(self, name: str) -> Array:
        """For each cell, the chance that a landmark not yet seen is there and the target is in this room."""
        landmark = self.landmarks[name]
        whole = self.grid.whole
        if landmark.evidence.sightings:
            return np.zeros(self.prior.shape)
        cross = landmark.cross_likelihood(whole)
        others = self.probabilities() * np.divide(landmark.scale, cross, out=np.zeros_like(cross), where=cross > 0)
        near = landmark.mask.reflected().correlate(Patch(whole, self.grid.from_above(others)), self.grid.shape).values
        near = self.grid.stacked(near)
        return np.asarray(landmark.evidence.likelihood * np.maximum(near + landmark.mask.constant * others.sum(), 0))

    @property
    def normaliser(self) -> float:
        """The weight of the room and of everywhere else. Raises ImpossibleEvidenceError if that is 0."""
        normaliser = self.total + self.prior_outside * self.outside_likelihood
        if not normaliser > 0:
            raise ImpossibleEvidenceError(
                "The observations leave the target no place. Allow for it outside the room, or for detector errors."
            )
        return normaliser

    def _account(self, landmark: Landmark | None, change: Patch) -> None:
        """Follow a change in the likelihood of a landmark or, for None, of the target."""
        if not change.values.size:
            return
        if landmark is None:
            self._add_terms(change)
            return
        for window, values in landmark.absorb(change):
            landmark.local[window] += values
            if self._terms is not None:
                self._add_terms(Patch(window, values * self.target.likelihood[window]), landmark)
        if landmark.drifted:
            self._refresh(landmark)

    def _refresh(self, landmark: Landmark | None) -> None:
        if landmark:
            landmark.refresh()
        self._terms = None

    def _add_terms(self, change: Patch, changed: Landmark | None = None) -> None:
        """Keep the running total right. It is a polynomial in the landmarks' totals, with an axis for each, and it is
        linear in the target's likelihood and in each landmark's local part: `change` is what one of them gained."""
        if self._terms is None:
            return
        products = [self.prior[change.window] * change.values]
        for landmark in self.landmarks.values():
            if landmark is not changed:
                products = [p * part[change.window] for p in products for part in (landmark.local, landmark.spread)]
        sums = np.array([product.sum() for product in products])
        axes = [0 if landmark is changed else slice(None) for landmark in self.landmarks.values()]
        terms = self._terms[(*axes, ...)]  # a view, even of one number
        terms += sums.reshape(terms.shape)
        self._peak = max(self._peak, abs(float(sums[0])))

    def _running_total(self) -> float:
        assert self._terms is not None
        value = self._terms
        for landmark in self.landmarks.values():
            value = value[0] + value[1] * landmark.total
        return max(float(value), 0.0)
