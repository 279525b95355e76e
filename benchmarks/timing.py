"""Each feature through Python, the command and HTTP, on inputs of three sizes: time, peak memory and growth.

    python benchmarks/timing.py [FEATURE]...

Every measurement has a process of its own. Python's time leaves out imports but not reading the input; the command's
is the whole process; HTTP's is one first request to a running server. Growth is the largest size's time over the
middle one's, for ten times the input. Memory is the command's peak, or else Python's. Needs a Unix.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from homes import deep_home, wide_home
from serving import serving

import scenegraph_search as sgs
from scenegraph_search.knowledge import Row, vocabulary
from scenegraph_search.memory import Memory

NODES, SEED = (1_000, 10_000, 100_000), 7
WARM_UP = (
    "import scenegraph_search as sgs, time, sys; sgs.plan(sgs.load('studio'), 'mug'); sgs.simulate, sgs.import_file"
)


def wide(size, path):
    home = wide_home(size, SEED)
    home.add("zither", home.children(home.start)[-1], "on")
    sgs.save(home, path)


def deep(size, path):
    sgs.save(deep_home(size), path)


def table(size, path):
    rng, known = np.random.default_rng(SEED), vocabulary()
    names = [f"{known.objects[k // 20 % 1500]} {'x' * (k // 30_000)}".strip() for k in range(size)]
    sgs.Table(Row(name, "on", known.furniture[k % 20 * 9], rng.uniform(0, 0.1)) for k, name in enumerate(names)).save(
        path
    )


def graph(size, path):
    """A VirtualHome graph: rooms of ten tables, with a mug on each."""
    kinds = [("kitchen", "Rooms"), *[("table", "Furniture"), ("mug", "Props")] * 10]
    nodes = [{"id": i, "class_name": kinds[i % 21][0], "category": kinds[i % 21][1]} for i in range(size)]
    edges = [
        {"from_id": i, "to_id": i - i % 21 if i % 21 % 2 else i - 1, "relation_type": "INSIDE" if i % 21 % 2 else "ON"}
        for i in range(size)
        if i % 21
    ]
    Path(path).write_text(json.dumps({"nodes": nodes, "edges": edges}))


def history(size, path):
    search, places = sgs.Search(sgs.load("family-house"), "wallet"), ["sofa", "coffee table", "armchair"]
    for step in range(size):
        search.report(sgs.Action("look", places[step % 3]), seen=["magazine"])
    search.save(path)


def sightings(size, path):
    rng, home = np.random.default_rng(SEED), sgs.load("family-house")
    pieces = [place for place in home.nodes if place.count("/") == 1]
    times = np.datetime64("2024-01-01") + np.sort(rng.integers(0, 3 * 10**7, size)).astype("timedelta64[s]")
    rows = [f"{vocabulary().objects[k]},{rng.choice(pieces)},{t}" for k, t in zip(rng.integers(200, size=size), times)]
    (log := Path(f"{path}.log.csv")).write_text("object,place,time\n" + "\n".join(rows))
    Memory(path).import_log(home, log)


def hall(size, path):
    """One room with `size` cells of 5 cm."""
    side = 0.05 * size**0.5
    tables = {f"table_{k}": {"position": [side * k / 5, side / 2], "size": [1, 0.7, 0.75]} for k in range(1, 5)}
    outline = [[0, 0], [side, 0], [side, side], [0, side]]
    sgs.save(sgs.from_dict({"rooms": {"office": {"outline": outline, "in": tables}}}), path)


class Feature(NamedTuple):
    make: Callable
    python: str  # with `f`, the input's path
    command: str = ""
    http: tuple | None = None  # a path, a body, and the options of `serve`; by default it serves the input
    sizes: tuple = NODES
    suffix: str = "yaml"


def ask(path, target="wallet", serve="{f}", **body):
    return path, {"target": target, **body}, serve


FRAME = "s = sgs.Search(sgs.load(f), 'pen', robot=sgs.Robot(camera={})); [s.report(s.next_action()) for _ in range(8)]"
FEATURES = {
    "check": Feature(wide, "sgs.load(f)", "check {f}"),
    "where, wide": Feature(wide, "sgs.where(sgs.load(f), 'wallet').places", "where {f} wallet", ask("/where", top=8)),
    "where, deep": Feature(deep, "sgs.where(sgs.load(f), 'wallet').places", "where {f} wallet", ask("/where", top=8)),
    "where, hinted": Feature(
        wide,
        "sgs.where(sgs.load(f), 'wallet', hints=['near a sofa'])",
        "where {f} wallet --hint near\\ a\\ sofa",
        ask("/where", hints=["near a sofa"], top=8),
    ),
    "where, three objects": Feature(
        wide,
        "sgs.where_all(sgs.load(f), ['zither', 'lute', 'my red pen'])",
        "where {f} zither --and lute --and my\\ red\\ pen",
    ),
    "where, table rows": Feature(
        table,
        "sgs.where(sgs.load('paper'), 'apple', knowledge=f)",
        "where paper apple --knowledge {f}",
        ask("/where", "apple", "paper --knowledge {f}"),
        suffix="csv",
    ),
    "where, sightings": Feature(
        sightings,
        "sgs.where(sgs.load('family-house'), 'pear', memory=f)",
        "where family-house pear --memory {f}",
        ask("/where", "pear", "family-house --memory {f}"),
        suffix="db",
    ),
    "remember": Feature(
        sightings,
        "sgs.Memory(f).remember(sgs.load('family-house'), 'pear', 'sofa')",
        "remember family-house pear sofa --memory {f}",
        suffix="db",
    ),
    "explain": Feature(wide, "sgs.explain(sgs.load(f), 'wallet')", "explain {f} wallet", ask("/explain")),
    "show": Feature(wide, "", "show {f} wallet -o {f}.png"),
    "plan, 50 looks": Feature(
        wide, "sgs.plan(sgs.load(f), 'lute', looks=50)", "plan {f} lute --looks 50", ask("/plan", "lute", looks=50)
    ),
    "simulate, 300 s": Feature(
        wide,
        "sgs.simulate(sgs.load(f), 'lute', budget=300)",
        "simulate {f} lute --budget 300",
        ask("/simulate", "lute", budget=300),
    ),
    "compare, 2 trials": Feature(
        wide,
        "sgs.compare(sgs.load(f), ['ratio'], trials=2, budget=100)",
        "compare {f} --strategy ratio --trials 2 --budget 100",
    ),
    "resume, reports": Feature(history, "sgs.Search.load(f).next_action()", sizes=(100, 1_000, 10_000), suffix="json"),
    "camera, cells": Feature(hall, FRAME, sizes=(10_000, 100_000, 1_000_000)),
    "import": Feature(graph, "sgs.import_file(f)", "import {f} -o {f}.yaml --force", suffix="json"),
}


def run(command):
    """Seconds, peak megabytes and standard output."""
    began = time.perf_counter()
    with subprocess.Popen(
        command, shell=isinstance(command, str), stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as p:
        output, (_, status, usage) = p.stdout.read(), os.wait4(p.pid, 0)
    if status:
        raise RuntimeError(f"{command} failed")
    return time.perf_counter() - began, usage.ru_maxrss / 1024, output


def measure(feature, path):
    times, peak = dict.fromkeys(["python", "command", "http"]), 0
    if feature.python:
        code = f"{WARM_UP}; f = sys.argv[1]; t = time.perf_counter(); {feature.python}; print(time.perf_counter() - t)"
        _, peak, output = run([sys.executable, "-c", code, path])
        times["python"] = float(output)
    if feature.command:
        times["command"], peak, _ = run(f"exec {sys.executable} -m scenegraph_search {feature.command.format(f=path)}")
    if feature.http:
        route, body, (home, *options) = *feature.http[:2], feature.http[2].format(f=path).split()
        with serving(*options, home=home) as connect:
            request = connect()
            request("/openapi.json")
            began = time.perf_counter()
            try:
                request(route, body)
                times["http"] = time.perf_counter() - began
            except RuntimeError:  # past a limit of the service
                pass
    return times, peak


def cell(times):
    shown = " / ".join("refused" if t is None else f"{t:.2g}" if t < 10 else f"{t:.0f}" for t in times)
    return "" if times[0] is None else shown + (f" ({times[2] / times[1]:.0f}x)" if times[2] else "")


if __name__ == "__main__":
    if sys.argv[1:2] == ["--make"]:  # in a process of its own, as a child inherits its parent's peak memory
        FEATURES[sys.argv[2]].make(int(sys.argv[3]), sys.argv[4])
        sys.exit()
    print("| Feature | Largest size | Python, s | Command, s | HTTP, s | Peak MB |\n|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for name, feature in FEATURES.items():
            if sys.argv[1:] and name not in sys.argv[1:]:
                continue
            rows = []
            for size in feature.sizes:
                path = f"{folder}/{feature.make.__name__}{size}.{feature.suffix}"
                if not Path(path).exists():
                    run([sys.executable, __file__, "--make", name, str(size), path])
                rows.append(measure(feature, path))
            cells = [cell([times[interface] for times, _ in rows]) for interface in rows[0][0]]
            print(f"| {name} | {feature.sizes[-1]:,} | {' | '.join(cells)} | {rows[-1][1]:.0f} |", flush=True)
