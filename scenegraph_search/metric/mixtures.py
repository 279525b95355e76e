"""Gaussian mixtures of qualitative relations (Kunze, Burbridge and Hawes): where the target is, given a landmark."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..errors import Error
from ..scene.shapes import turn
from . import calculus
from .grid import Array
from .masks import Mask, offsets

PRIOR_SPREAD = 0.15  # metres: each Gaussian gets one made-up sample this far out, so that none is a spike
FLOOR = 0.05  # the share of a mask that is spread over the whole room, so that a wrong peak cannot trap the search
SIGMAS = 3.5  # a kernel ends this far beyond its Gaussians
YAWS = 360  # over which a mixture is averaged, where its landmark may face any way
ENTROPY_REGION = (4.0, 2.4)  # metres
ENTROPY_CELL = 0.05


class Gaussian(NamedTuple):
    """One combination of relations: its weight, mean and covariance in the landmark's frame."""

    relations: str
    weight: float
    x: float
    y: float
    xx: float
    xy: float
    yy: float


@dataclass(frozen=True)
class Mixture:
    """The target's offset from a landmark whose front faces -y: right is +x, as someone facing it sees it."""

    components: tuple[Gaussian, ...]

    def __post_init__(self) -> None:
        if not self.components:
            raise Error("A mixture needs at least one sample or Gaussian.")
        for part in self.components:
            if not (math.isfinite(sum(part[1:])) and min(part.weight, part.xx, part.xx * part.yy - part.xy**2) > 0):
                raise Error(f"{part.relations!r} needs a weight above 0 and a positive definite covariance.")

    @classmethod
    def fit(cls, points: ArrayLike, labels: Sequence[str] | None = None) -> "Mixture":
        """One Gaussian for each combination of relations: the calculus labels the offsets, unless `labels` does."""
        samples = np.reshape(points, (-1, 2)).tolist()
        groups = defaultdict(list)
        for point, label in zip(samples, labels or map(calculus.describe, samples), strict=True):
            groups[label].append(point)
        components = []
        for label, group in sorted(groups.items()):
            mean = np.mean(group, axis=0)
            deviations = group - mean
            covariance = (deviations.T @ deviations + PRIOR_SPREAD**2 * np.eye(2)) / len(group)
            x, y = mean.tolist()
            (xx, xy), (_, yy) = covariance.tolist()
            components.append(Gaussian(label, len(group) / len(samples), x, y, xx, xy, yy))
        return cls(tuple(components))

    def density(self, points: ArrayLike, yaw: float = 0.0) -> Array:
        """Equation 1 at (..., 2) offsets, in the room's axes, from a landmark that is turned by `yaw`."""
        local = turn(points, -yaw)
        density = np.zeros(local.shape[:-1])
        for _, weight, x, y, xx, xy, yy in self.components:
            dx, dy = local[..., 0] - x, local[..., 1] - y
            determinant = xx * yy - xy**2
            squared = (yy * dx**2 - 2 * xy * dx * dy + xx * dy**2) / determinant
            density += weight * np.exp(-squared / 2) / (math.tau * math.sqrt(determinant))
        return density / sum(part.weight for part in self.components)

    def pruned(self, relations: Iterable[str]) -> "Mixture":
        """Only the Gaussians in which the relations hold; the whole region if no sample ever lay there."""
        wanted = calculus.matching(relations)
        kept = [part for part in self.components if part.relations in wanted]
        if not kept:
            rng = np.random.default_rng(0)
            return Mixture.fit([calculus.locate(name, rng) for name in wanted for _ in range(100)])
        total = sum(part.weight for part in kept)
        return Mixture(tuple(part._replace(weight=part.weight / total) for part in kept))

    def entropy(self) -> float:
        """Equation 2, in bits, over 5 cm cells in 4.0 by 2.4 m around the landmark."""
        axes = (np.arange(ENTROPY_CELL / 2, side, ENTROPY_CELL) - side / 2 for side in ENTROPY_REGION)
        density = self.density(np.stack(np.meshgrid(*axes), axis=-1))
        shares = density[density > 1e-300] / density.sum()
        return float(-(shares * np.log2(shares)).sum()) if shares.size else math.log2(density.size)

    def mask(self, cell: float, area: float, yaw: float | None = None, floor: float = FLOOR) -> Mask:
        """The mixture reflected, since a mask gives the landmark's offset from the target."""
        return Mask((1 - floor) * _kernel(self, cell, yaw), floor * cell**2 / area)


@lru_cache(maxsize=256)
def _kernel(mixture: Mixture, cell: float, yaw: float | None) -> Array:
    reach = max(math.hypot(part.x, part.y) + SIGMAS * math.sqrt(max(part.xx, part.yy)) for part in mixture.components)
    points = offsets(reach, cell)
    blur = cell**2 / 12  # a cell's own variance: a Gaussian narrower than a cell must not fall between centres
    mixture = Mixture(tuple(part._replace(xx=part.xx + blur, yy=part.yy + blur) for part in mixture.components))
    if yaw is None:
        radii = np.arange(0, reach + cell, cell / 4)
        angles = np.linspace(0, math.tau, YAWS, endpoint=False)
        profile = mixture.density(radii[:, None, None] * np.column_stack([np.cos(angles), np.sin(angles)])).mean(axis=1)
        kernel = np.interp(np.linalg.norm(points, axis=-1), radii, profile, right=0)
    else:
        kernel = mixture.density(-points, yaw)
    return np.asarray(kernel / kernel.sum())
