"""The time of a belief update against pomdp-py and whole-map convolution, and of a frame in a whole house.

A miss of the target is timed as `Search` runs it: on a furnished room, with the copy that makes its belief a value,
and the sum for each place. Only the masks experiment takes in misses of landmarks. Times are CPU time.

python benchmarks/metric_updates.py    # needs: pip install pomdp-py
"""

import argparse
import statistics
import time
from functools import partial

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
from scenegraph_search.sensors.camera.geometry import space_of
from scenegraph_search.simulation.episodes import begin

DETECTOR = GridDetector(hit_rate=0.9)
KEYBOARD = Rings(TABLE_1["keyboard"])
POSE = Pose(2.0, 3.0, 0.3)
REPEATS = 15


def median_ms(make, repeats=REPEATS):
    """Time the function that `make` returns; making it is not timed."""
    times = []
    for _ in range(repeats):
        run = make()
        start = time.process_time()
        run()
        times.append(time.process_time() - start)
    return 1000 * statistics.median(times)


class Lookup(pomdp_py.ObservationModel):
    """The cheapest model there can be: the likelihoods are worked out beforehand, outside the timing."""

    def __init__(self, table):
        self.table = table

    def probability(self, observation, state, action):
        return self.table[state]


def histogram_ms(likelihood):
    """pomdp-py's update of a uniform belief over the same cells."""
    table = dict(enumerate(likelihood.ravel().tolist()))
    arguments = pomdp_py.Histogram(dict.fromkeys(table, 1 / len(table))), None, None, Lookup(table), None
    return median_ms(lambda: lambda: pomdp_py.update_histogram_belief(*arguments, static_transition=True))


def target_miss(side):
    """One miss on a room's grid, and a whole frame of a search with the new belief."""
    metres = side * CELL
    home = sgs.Apartment()
    home.add("study", outline=[(0, 0), (metres, 0), (metres, metres), (0, metres)])
    home.add("desk", "study", position=[3.5, 3.5], size=[1.6, 0.8, 0.75])
    space = space_of(home.snapshot(), "study", CELL)
    sight = see(space, LANDMARK_CAMERA, POSE)
    likelihood = np.ones(space.holds.shape)
    likelihood[sight.window] -= DETECTOR.hit_rate * (sight.values > 0)

    def miss():
        belief = GridBelief(space, detector=DETECTOR)
        return lambda: belief.observe(sight)

    def frame():
        search = sgs.Search(home, "wallet", robot=sgs.Robot(camera={"cell": CELL}))
        search.report(sgs.Action("look", "study", step=0), pose=(3.5, 1.8, 1.6, 0, -0.4))
        assert search.belief.absent > 0.05

        def take():
            search.report(sgs.Action("look", "study", step=1), pose=(2, 3, 0.3, 0, -0.4))
            return search.belief

        return take

    update = median_ms(miss)
    other = histogram_ms(likelihood)
    print(f"{side}x{side}, miss of the target: {update:.3f} ms; pomdp-py {other:.2f} ms, {other / update:.1f}x")
    print(f"{side}x{side}, a search's report and new belief: {median_ms(frame):.3f} ms")


def landmark_miss(side):
    """One miss of a landmark, with the new total. Sights are worked out beforehand."""
    grid = Grid.rectangle(side * CELL, side * CELL, CELL)
    sight = see(grid, LANDMARK_CAMERA, POSE)
    likelihood = np.ones(grid.shape)
    likelihood[sight.window] -= DETECTOR.hit_rate * (sight.values > 0)
    belief = GridBelief(grid, detector=DETECTOR)
    belief.relate("keyboard", KEYBOARD, DETECTOR)
    assert belief.total > 0
    mask = KEYBOARD.mask(CELL, grid.area)

    def convolve(values):
        return fftconvolve(values, mask.kernel[::-1, ::-1], "same") + mask.constant * values.sum()

    def update(fresh):
        belief.observe(fresh, landmark="keyboard")
        return belief.total

    # Each repeat sees the same cells from a side of its own, so that none is passed over as already counted.
    sights = (Patch(sight.window, (sight.values > 0).astype(np.uint8) << k) for k in range(8))
    update(next(sights))
    cross = convolve(likelihood) / convolve(np.ones(grid.shape))
    assert np.allclose(belief.probabilities(), cross / cross.sum(), rtol=1e-9, atol=0)

    ms = median_ms(lambda: partial(update, next(sights)), 7)
    line = f"{side}x{side}, miss of a landmark, which no Search takes in: {ms:.3f} ms"
    if side <= 100:
        other = histogram_ms(cross)
        line += f"; pomdp-py {other:.2f} ms, {other / ms:.1f}x"
    other = median_ms(lambda: lambda: fftconvolve(likelihood, mask.kernel, "same"))
    print(f"{line}; fftconvolve {other:.2f} ms, {other / ms:.1f}x")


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
                start = time.process_time()
                if report.pose:
                    search.report(report.action, pose=report.pose, detections=detections)
                else:
                    search.report(*report)
                if not search.done and report.action.action == "look":  # `done` makes the choice
                    times.append(1000 * (time.process_time() - start))
        print(
            f"{name}, {run}: {len(times)} frames, mean {np.mean(times):.1f} ms, median {np.median(times):.1f},"
            f" p95 {np.percentile(times, 95):.1f}, worst {max(times):.0f}; 15 frames a second allow 66.7"
        )


if __name__ == "__main__":
    argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter).parse_args()
    target_miss(100)
    landmark_miss(100)
    landmark_miss(1000)
    house("family-house")
