"""The time of one `where` against 1,000 and 1,000,000 stored sightings, opening the file included.

The first question after a write reads and learns that object again, so it is timed apart, as is the write.

python benchmarks/memory_scale.py
"""

import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np

from scenegraph_search import load, where
from scenegraph_search.knowledge import vocabulary
from scenegraph_search.memory import Memory, Observation

SIZES = 1_000, 1_000_000
OBJECTS = 5, 50, 1_000  # few objects have long histories, and many have many neighbours


def fill(path, home, names, size, rng):
    """A year in which each object is mostly in one place, with a tenth of misses."""
    places = [place for place in home.nodes if place.count("/") == 1]
    which, times = rng.integers(len(names), size=size), time.time() - rng.uniform(0, 3e7, size)
    at = np.where(rng.random(size) < 0.7, which % len(places), rng.integers(len(places), size=size))
    rows = zip(which.tolist(), at.tolist(), times.tolist(), (rng.random(size) < 0.9).tolist())
    memory = Memory(path)
    memory.add(home, (Observation(names[i], places[j], "on", when, seen) for i, j, when, seen in rows))
    assert len(memory) == size
    return path


def compare(title, ask, paths, targets, prepare=None):
    """The sizes take turns, so that the machine's load falls on both alike."""
    times = {path: [] for path in paths}
    for target in targets:
        for path in paths:
            if prepare:
                prepare(path, target)
            began = time.perf_counter()
            ask(path, target)
            times[path].append(1000 * (time.perf_counter() - began))
    small, large = map(median, times.values())
    print(f"{title:30} {small:7.2f} ms, {large:7.2f} ms: {large / small:.2f} times")


def in_process(path, target):
    where(home, target, memory=path)


def write(path, target):
    Memory(path).remember(home, target, "kitchen/fridge")


def in_new_process(path, target):
    code = "from scenegraph_search import load, where; "
    code += f"where(load('family-house'), {target!r}, memory={str(path)!r})"
    subprocess.run([sys.executable, "-c", code], check=True)


if __name__ == "__main__":
    home, rng = load("family-house"), np.random.default_rng(0)
    for count in OBJECTS:
        names = rng.choice(vocabulary().objects, count, replace=False).tolist()
        with TemporaryDirectory() as folder:
            paths = [fill(Path(folder, f"{size}.db"), home, names, size, rng) for size in SIZES]
            compare(f"{count} objects, in process", in_process, paths, names[:5] * 40)
            compare(f"{count} objects, new process", in_new_process, paths, names[:3])
            compare(f"{count} objects, after a write", in_process, paths, names[:5] * 8, prepare=write)
            compare(f"{count} objects, the write", write, paths, names[:5] * 8)
