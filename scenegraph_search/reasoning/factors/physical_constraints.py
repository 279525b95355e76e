"""Physical constraints: only containers have an inside, only surfaces a top, and the target must fit."""

from dataclasses import dataclass
from math import nan

import numpy as np

from ...inference.semiring import ZERO
from ...knowledge import Knowledge, Vocabulary, vocabulary
from ...scene import IN, ON, Scene
from ...scene.tree import ROOM, Bools, Floats, Typed
from ..places import Places, type_of
from ..target import Target

SIZE_SPREAD = 0.3  # the standard deviation of the log of a real size about a typical one
NEVER = 2.5  # so many times too large does not fit, even by typical sizes
JUST_FITS = 1 + 1e-9  # the limit where both sizes are stated
OVERHANG = 2.0  # a thing can be this much wider than what it lies on


@dataclass(frozen=True)
class Physical:
    knowledge: Knowledge
    name = "physical"

    def log_potential(self, scene: Scene, target: Target) -> Floats:
        kind = vocabulary().kind(target.meaning(scene.tree, self.knowledge).type)
        size = target.size or (kind.size if kind else None)
        return scene.derived(_log_potential, size, JUST_FITS if target.size else NEVER, vocabulary())


def overshoot(thing: Floats, boxes: Floats) -> Floats:
    """By what factor a box `thing` is too large for each of `boxes` (n, 3), in any orientation.

    A box inside another has the smaller thickness, diagonal, edge sum, surface and volume. Using only these
    never rules out a fit, such as that of a rod along a diagonal.
    """

    def measures(sizes: Floats) -> Floats:
        a, b, c = sizes.T
        thickness = np.minimum(np.minimum(a, b), c)
        diagonal = np.sqrt(a * a + b * b + c * c)
        return np.array([thickness, diagonal, a + b + c, np.sqrt(a * b + b * c + a * c), np.cbrt(a * b * c)])

    return np.asarray((measures(thing)[:, None] / measures(boxes)).max(axis=0))


def _log_potential(scene: Scene, size: tuple[float, ...] | None, limit: float, known: Vocabulary) -> Floats:
    """`limit` is the factor by which the target may be too large for a holder whose size is stated."""
    tree = scene.tree
    places = Places.of(scene)
    if size is None:
        return np.where(places.holds, 0.0, ZERO)
    hangs = tree.types.each(_hangs, known)
    by_type = _log_fit(size, tree.types.each(_typical_size, known), hangs, NEVER)
    logs = by_type.take(tree.types.codes, axis=0)
    measured = np.flatnonzero(places.measured & ~tree.is_room)
    if len(measured):
        logs[measured] = _log_fit(size, tree.size[measured], hangs[tree.types.codes[measured]], limit)
        # What does not fit in a cupboard is not in a box in it.
        too_small = np.zeros(len(tree), dtype=bool)
        too_small[measured] = logs[measured, IN] == ZERO
        for child in np.flatnonzero(too_small[tree.parent] & (tree.edge == IN) & tree.is_item).tolist():
            logs[tree.below(child)] = ZERO
    return np.where(places.holds, logs, ZERO)


def _log_fit(size: tuple[float, ...], boxes: Floats, hangs: Bools, limit: float) -> Floats:
    """For the inside and the top of each of (n, 3) boxes. One of unknown size fits."""
    excess = np.ones((len(boxes), 2))
    excess[:, IN] = overshoot(np.array(size), boxes)
    excess[:, ON] = np.where(hangs, 1, sorted(size)[1] / (OVERHANG * boxes.max(axis=1)))
    excess = np.fmax(excess, 1)
    return np.where(excess > limit, ZERO, -0.5 * (np.log(excess) / SIZE_SPREAD) ** 2)


def _typical_size(typed: Typed, known: Vocabulary) -> tuple[float, ...]:
    kind = known.kind(type_of(typed))
    return kind.size if kind and typed.level > ROOM else (nan, nan, nan)


def _hangs(typed: Typed, known: Vocabulary) -> bool:
    return "hanging storage" in known.lineage(type_of(typed))
