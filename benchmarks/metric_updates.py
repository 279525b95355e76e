"""The time of a belief update against pomdp-py and whole-map convolution, and of a frame in a whole house.

python benchmarks/metric_updates.py    # needs: pip install pomdp-py
"""

import argparse
import math
import statistics
import time

import numpy as np
import pomdp_py
from scipy.signal import fftconvolve

from scenegraph_search import scene
from scenegraph_search.metric.belief import GridBelief
from scenegraph_search.metric.camera import Camera, Detector, Pose
from scenegraph_search.metric.grid import Grid, Patch, footprint
from scenegraph_search.metric.masks import Rings
from scenegraph_search.metric.views import ViewSet
from scenegraph_search.metric.visibility import see
from scenegraph_search.simulation.masks_paper import CELL, LANDMARK_CAMERA, TABLE_1

DETECTOR = Detector(hit_rate=0.9)
KEYBOARD = Rings(TABLE_1["keyboard"])
REPEATS = 15


def median_ms(make, repeats=REPEATS):
    """Time the function that `make` returns; making it is not timed."""
    times = []
    for _ in range(repeats):
        run = make()
        start = time.perf_counter()
        run()
        times.append(time.perf_counter() - start)
    return 1000 * statistics.median(times)


class Lookup(pomdp_py.ObservationModel):
    """The cheapest model there can be: the likelihoods are worked out beforehand, outside the timing."""

    def __init__(self, table):
        self.table = table

    def probability(self, observation, state, action):
        return self.table[state]


def compare(side):
    """One miss, of the target or of a landmark. Ours includes the new total; sights are worked out beforehand."""
    grid = Grid.rectangle(side * CELL, side * CELL, CELL)
    sight = see(grid, LANDMARK_CAMERA, Pose(2.0, 3.0, 0.3))
    likelihood = np.ones(grid.shape)
    likelihood[sight.window] -= DETECTOR.hit_rate * (sight.values > 0)

    def ours(landmark):
        belief = GridBelief(grid, detector=DETECTOR)
        if landmark:
            belief.relate(landmark, KEYBOARD, DETECTOR)
        assert belief.total > 0
        # Each repeat sees the same cells from a side of its own, so that none is passed over as already counted.
        sights = (Patch(sight.window, (sight.values > 0).astype(np.uint8) << k) for k in range(8))

        def update(fresh):
            belief.observe(fresh, landmark=landmark)
            return belief.total

        update(next(sights))
        first = belief.probabilities()
        return first, median_ms(lambda: lambda fresh=next(sights): update(fresh), 7)  # noqa: B008

    mask = KEYBOARD.mask(CELL, grid.area)

    def convolve(values):
        return fftconvolve(values, mask.kernel[::-1, ::-1], "same") + mask.constant * values.sum()

    cross = convolve(likelihood) / convolve(np.ones(grid.shape))
    for name, landmark, factor in ("target", None, likelihood), ("landmark", "keyboard", cross):
        posterior, ms = ours(landmark)
        assert np.allclose(posterior, factor / factor.sum(), rtol=1e-9, atol=0)
        line = f"{side}x{side}, miss of the {name}: {ms:.3f} ms"
        if side <= 100:
            histogram = pomdp_py.Histogram(dict.fromkeys(np.ndindex(grid.shape), 1 / grid.count))
            arguments = histogram, None, None, Lookup({cell: float(factor[cell]) for cell in histogram}), None
            other = median_ms(lambda a=arguments: lambda: pomdp_py.update_histogram_belief(*a, static_transition=True))
            line += f"; pomdp-py {other:.2f} ms, {other / ms:.1f}x"
        if landmark:
            other = median_ms(lambda: lambda: fftconvolve(likelihood, mask.kernel, "same"))
            line += f"; fftconvolve {other:.2f} ms, {other / ms:.1f}x"
        print(line)


def house(name, frames=60):
    """Each frame: sight, misses of the target and three landmarks, and a plan of three views over all the rooms."""
    home, grids, points = scene.load(scene.bundled_apartments()[name]), [], []
    for room in home.rooms:
        grids.append(grid := Grid(home.nodes[room].outline, 0.05))
        for node in (home.nodes[path] for path in home.children(room)):
            if node.position and node.size:
                grid.furnish(footprint(*node.position[:2], *node.size[:2], node.yaw or 0), node.size[2])
        i, j = np.nonzero(grid.free(0.2)[7::15, 7::15])
        points.append(np.column_stack([grid.xs[7::15][i], grid.ys[7::15][j]]))
    camera = Camera(vertical_fov=math.radians(45), range=2.5, pan=(-1.5, 1.5), tilt=(-0.7, 0.0))
    start = time.perf_counter()
    views = ViewSet(grids, camera, points)
    built = time.perf_counter() - start
    beliefs = [GridBelief(grid, outside=1 - 1 / len(grids)) for grid in grids]
    for belief in beliefs:
        for landmark, shares in TABLE_1.items():
            belief.relate(landmark, Rings(shares), presence=0.8, elsewhere=0.2)

    def seconds(pose, poses):
        return 2 + np.hypot(poses[:, 0] - pose.x, poses[:, 1] - pose.y) / 0.5

    view, times = 0, []
    for _ in range(frames):
        start = time.perf_counter()
        sight, belief = views.sight(view), beliefs[views.rooms[view]]
        for landmark in (None, *TABLE_1):
            belief.observe(sight, landmark=landmark)
        odds = np.array([belief.total / belief.outside_likelihood for belief in beliefs])
        view = views.plan(beliefs, Pose(*views.poses[view]), seconds, (odds / odds.sum()).tolist())[0]
        times.append(1000 * (time.perf_counter() - start))
    print(f"{name}: {len(grids)} rooms, {sum(g.count for g in grids)} cells, {len(views.poses)} views in {built:.1f} s")
    print(f"frame: median {np.median(times):.1f} ms, p95 {np.percentile(times, 95):.1f} ms; the limit is 66.7")


if __name__ == "__main__":
    argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter).parse_args()
    compare(100)
    compare(1000)
    house("family-house")
