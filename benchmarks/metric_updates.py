"""The time of a belief update against pomdp-py and whole-map convolution, and of a frame in a whole house.

python benchmarks/metric_updates.py    # needs: pip install pomdp-py
"""

import argparse
import statistics
import time

import numpy as np
import pomdp_py
from scipy.signal import fftconvolve

import scenegraph_search as sgs
from scenegraph_search.experiments.masks_paper import CELL, LANDMARK_CAMERA, TABLE_1
from scenegraph_search.metric.belief import GridBelief
from scenegraph_search.metric.camera import GridDetector, Pose
from scenegraph_search.metric.grid import Grid, Patch
from scenegraph_search.metric.masks import Rings
from scenegraph_search.metric.visibility import see
from scenegraph_search.simulation.episodes import begin

DETECTOR = GridDetector(hit_rate=0.9)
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


def house(name, targets=("guitar", "headphones", "wallet"), frames=150):
    """Whole frames through `Search`: the report of a look with its detections, and the choice of the next action."""
    home, robot = sgs.load(name), sgs.Robot(camera={"cell": 0.05})
    for run, wanted in ("first search, which sets each room up", targets[:1]), ("later searches", targets):
        times = []
        for target in wanted:
            search, world = begin(home, target, robot=robot)
            stop = len(times) + frames
            while not search.done and len(times) < stop:
                report = world.perform(search.next_action())
                detections = [{"name": seen.name, **seen.fields} for seen in report.seen]
                start = time.perf_counter()
                if report.pose:
                    search.report(report.action, pose=report.pose, detections=detections)
                else:
                    search.report(*report)
                if not search.done and report.action.action == "look":  # `done` makes the choice
                    times.append(1000 * (time.perf_counter() - start))
        print(
            f"{name}, {run}: {len(times)} frames, mean {np.mean(times):.1f} ms, median {np.median(times):.1f},"
            f" p95 {np.percentile(times, 95):.1f}, worst {max(times):.0f}; 15 frames a second allow 66.7"
        )


if __name__ == "__main__":
    argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter).parse_args()
    compare(100)
    compare(1000)
    house("family-house")
