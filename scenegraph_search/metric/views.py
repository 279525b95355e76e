"""Views from a standing robot with a pan-tilt camera: the desk paper's sampler, and a planner over several rooms."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from scipy import sparse

from .belief import GridBelief
from .camera import Camera, Pose
from .grid import Array, Grid, Patch
from .visibility import OBJECT_HEIGHT, SIDES, in_view, see, side

OVERLAP = 0.5  # of neighbouring aims, as a share of the field of view
SHORT_LIST = 100  # views kept for their rate from here, and as many for their chance
MIN_SECONDS = 1e-3  # rates divide by the time
Seconds = Callable[[Pose, Array], Array]  # from a pose, to go to each of (n, 5) poses and look; infinite if it cannot


def aims(camera: Camera, x: float, y: float, yaw: float | None = None) -> Array:
    """Overlapping (n, 5) poses at a point: every pan and tilt at this yaw, or with no yaw, every heading and tilt."""

    def spaced(low: float, high: float, fov: float) -> Array:
        return np.linspace(low, high, math.ceil((high - low) / (fov * OVERLAP)) + 1)

    tilts = spaced(*camera.tilt, camera.vertical_fov or math.inf)
    if yaw is None:
        pan = min(max(0.0, camera.pan[0]), camera.pan[1])
        return np.array([(x, y, turn, pan, tilt) for turn in spaced(0, math.tau, camera.fov)[:-1] for tilt in tilts])
    return np.array([(x, y, yaw, pan, tilt) for pan in spaced(*camera.pan, camera.fov) for tilt in tilts])


def panorama(grid: Grid, camera: Camera, x: float, y: float, wanted: Array) -> tuple[Array, Array]:
    """The indices of the `wanted` cells that are in range of a point and not hidden from it."""
    window, sides = see(grid, replace(camera, fov=math.tau, vertical_fov=None), Pose(x, y))
    i, j = np.nonzero((sides > 0) & (wanted[window] > 0))
    return i + window[0].start, j + window[1].start


def sample_views(
    grid: Grid,
    weights: Array,
    camera: Camera,
    points: Array,
    rng: np.random.Generator,
    samples: int = 30,
    views: int = 3,
) -> list[Pose]:
    """The desk paper's choice: of `samples` of the (n, 2) points, the one whose flat cone holds most weight at its
    best heading, and there the `views` pans and tilts that in turn add most."""
    flat = replace(camera, vertical_fov=None)
    stops = []
    for x, y in rng.choice(points, min(samples, len(points)), replace=False):
        i, j = panorama(grid, camera, x, y, weights)
        headings = aims(flat, x, y)
        held = in_view(flat, headings, grid.xs[i], grid.ys[j]) @ weights[i, j]
        stops.append((held.max(), headings[held.argmax(), :3], i, j))
    _, stop, i, j = max(stops, key=lambda stop: stop[0])
    options = aims(camera, *stop)
    seen, left = in_view(camera, options, grid.xs[i], grid.ys[j], grid.heights[i, j] + OBJECT_HEIGHT), weights[i, j]
    chosen = []
    for _ in range(views):
        best = (seen @ left).argmax()
        chosen.append(Pose(*options[best].tolist()))
        left = left * ~seen[best]
    return chosen


class ViewSet:
    """Candidate views of several rooms, with what each sees as a row of one sparse matrix.

    Building it traces sight once for each point. After that, scoring all the views is one product. `wanted` marks
    the cells worth looking at in each room; leave it out for all of them.
    """

    def __init__(
        self, grids: Sequence[Grid], camera: Camera, points: Sequence[Array], wanted: Sequence[Array] | None = None
    ) -> None:
        self.grids, self.camera = list(grids), camera
        poses, rooms = [np.zeros((0, 5))], [np.zeros(0, int)]
        rows, start = [np.zeros(0, np.int32)], 0
        for room, (grid, stops) in enumerate(zip(grids, points, strict=True)):
            for x, y in stops:
                i, j = panorama(grid, camera, x, y, grid.inside if wanted is None else wanted[room])
                options = aims(camera, x, y)
                seen = in_view(camera, options, grid.xs[i], grid.ys[j], grid.heights[i, j] + OBJECT_HEIGHT)
                columns = (start + i * grid.shape[1] + j) * SIDES + side((x, y), grid.xs[i], grid.ys[j])
                useful = undominated(seen)
                rows += [columns[row].astype(np.int32) for row in seen[useful]]
                poses.append(options[useful])
                rooms.append(np.full(len(useful), room))
            start += grid.inside.size
        self.poses: Array = np.concatenate(poses)
        self.rooms: Array = np.concatenate(rooms)
        # A column is a cell seen from one side. Only those that some view sees are kept.
        used, indices = np.unique(np.concatenate(rows), return_inverse=True)
        self._cells, self._sides = used // SIDES, (1 << used % SIDES).astype(np.uint8)
        pointers = np.cumsum([len(row) for row in rows])
        entries = np.ones(len(indices), np.float32), indices.astype(np.int32), pointers.astype(np.int32)
        self._matrix = sparse.csr_array(entries, shape=(len(self.poses), len(used)))

    def sight(self, view: int) -> Patch:
        """What the view should see of its room."""
        return see(self.grids[self.rooms[view]], self.camera, self.poses[view])

    def chances(self, beliefs: Sequence[GridBelief], masses: Sequence[float] | None = None) -> Array:
        """The chance that each view finds the target. `masses` are the rooms' probabilities, by default each
        belief's own. A cell that was already seen from the same side adds nothing."""
        return np.asarray(self._matrix @ self._values(beliefs, masses, 0.0))

    def plan(
        self,
        beliefs: Sequence[GridBelief],
        pose: Pose,
        seconds: Seconds,
        masses: Sequence[float] | None = None,
        curiosity: float = 0.3,
        depth: int = 3,
        width: int = 4,
        patience: float = 120.0,
    ) -> list[int]:
        """Up to `depth` views, by beam search; none if no view in reach has a chance. Take the first and plan again.

        A find after t seconds is worth exp(-t / patience), and a landmark's sighting `curiosity` times that.
        The best plan has the highest rate of worth: what it would earn if the search kept going as well.
        """
        values = self._values(beliefs, masses, curiosity)
        start = self._matrix @ values
        # Later steps choose among a short list, so that their cost does not grow with the home.
        costs = np.maximum(seconds(pose, self.poses), MIN_SECONDS)
        listed = np.union1d(*(np.argsort(-rank)[:SHORT_LIST] for rank in (start / costs, start * np.isfinite(costs))))
        matrix, poses = self._matrix[listed], self.poses[listed]
        hit_rate = max(belief.target.detector.hit_rate for belief in beliefs)
        beam: list[tuple[float, float, list[int], Array]] = [(0.0, 0.0, [], values)]
        for _ in range(depth):
            grown = []
            for worth, elapsed, views, left in beam:
                if views:
                    left = self._after(left, listed[views[-1]], hit_rate)
                gains = matrix @ left
                times = elapsed + (seconds(Pose(*poses[views[-1]]), poses) if views else costs[listed])
                worths = worth + gains * np.exp(-times / patience)
                rates = np.where((gains > 0) & np.isfinite(times), worths / -np.expm1(-times / patience), 0)
                best = [k for k in np.argsort(-rates)[:width] if rates[k] > 0]
                grown += [(rates[k], (worths[k], times[k], [*views, k], left)) for k in best]
            if not grown:
                break
            beam = [plan for _, plan in sorted(grown, key=lambda entry: -entry[0])[:width]]
        return [int(listed[k]) for k in beam[0][2]]

    def _values(self, beliefs: Sequence[GridBelief], masses: Sequence[float] | None, curiosity: float) -> Array:
        rooms = []
        for k, belief in enumerate(beliefs):
            if not belief.total > 0:
                rooms.append(np.zeros(belief.grid.inside.size))
                continue
            values = belief.probabilities() * belief.target.detector.hit_rate
            if curiosity and belief.landmarks:  # landmarks give much the same clue, so they share its worth
                for name, landmark in belief.landmarks.items():
                    share = curiosity * landmark.evidence.detector.hit_rate / len(belief.landmarks)
                    values += share * belief.landmark_probabilities(name)
            scale = 1.0 if masses is None else masses[k] * belief.normaliser / belief.total
            rooms.append(values.ravel() * scale)
        seen = np.concatenate([(b.target.sides | b.tried).ravel() for b in beliefs])[self._cells] & self._sides
        return np.asarray(np.concatenate(rooms)[self._cells] * (seen == 0), np.float32)

    def _after(self, values: Array, view: int, hit_rate: float) -> Array:
        """The values once a view has missed."""
        columns = self._matrix.indices[self._matrix.indptr[view] : self._matrix.indptr[view + 1]]
        seen = np.zeros(self._cells[-1] + 1, bool)
        seen[self._cells[columns]] = True
        values = np.where(seen[self._cells], values * np.float32(1 - hit_rate), values)
        values[columns] = 0
        return values


def undominated(seen: Array) -> Array:
    """The rows that see something, but for those of which another row sees all and more, or an earlier one the same."""
    rows = seen.astype(np.float32)
    within = rows @ rows.T == rows.sum(axis=1)[:, None]
    return np.flatnonzero(seen.any(axis=1) & ~(within & (~within.T | np.tri(len(seen), k=-1, dtype=bool))).any(axis=1))
