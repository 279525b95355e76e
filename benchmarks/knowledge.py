"""Ranking and calibration on sets of homes with queries, and what each source and prior adds.

    python benchmarks/knowledge.py FOLDER [--plot PICTURE]

Each subfolder of FOLDER holds apartments and `queries.jsonl`, whose lines have a `home`, a `target`, and either its
`holders` or `weights` over pieces of furniture. Log loss is over the queries with weights or a single holder.
"""

import argparse
import json
import os
from pathlib import Path
from unittest.mock import patch
from zlib import crc32

import numpy as np
from matplotlib.figure import Figure

import scenegraph_search as sgs
from scenegraph_search.knowledge import embeddings, shipped
from scenegraph_search.plots import canvas
from scenegraph_search.progress import track
from scenegraph_search.reasoning import domain

BINS = np.array([0, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.55, 0.7, 1.0001])


def cases(folder):
    """The home without the target, the target, and the truth over its furniture."""
    homes = {path.stem: sgs.load(path) for path in folder.glob("*.yaml")}
    for query in map(json.loads, (folder / "queries.jsonl").read_text().splitlines()):
        home = homes[query["home"]].copy()
        for path, node in reversed(list(home.nodes.items())):
            if node.type == query["target"] and "/" in node.parent:
                home.remove(path)
        truth = query.get("weights") or dict.fromkeys(query["holders"], 1)
        pieces = np.flatnonzero(home.tree.depth == 2)
        yield (
            home,
            query["target"],
            pieces,
            np.array([truth.get(home.tree.paths[i], 0) for i in pieces]),
            "weights" in query,
        )


def predict(case, **options):
    home, target, pieces, *_ = case
    chances = np.bincount(home.tree.piece, sgs.where(home, target, **options).chances.sum(axis=1))[pieces]
    return chances / chances.sum()


def looks(chances, truth, weighted):
    """The expected number of pieces looked at, best first, with ties in random order."""
    chances = np.array([float(f"{chance:.9g}") for chance in chances])
    ahead, tied = (chances > chances[:, None]).sum(axis=1), chances == chances[:, None]
    if weighted:
        return truth @ (ahead + (tied.sum(axis=1) + 1) / 2) / truth.sum()
    best = np.argmax(chances * truth + truth)
    return ahead[best] + (tied[best].sum() + 1) / (truth[tied[best]].sum() + 1)


def score(some, **options):
    """Mean looks, mean log loss, and the pairs of a chance and its outcome."""
    options.setdefault("knowledge", sgs.Knowledge())
    rows = [(predict(case, **options), *case[3:]) for case in some]
    single = [(p, truth / truth.sum()) for p, truth, weighted in rows if weighted or truth.sum() == 1]
    loss = np.mean([-truth @ np.log(np.maximum(p, 1e-6)) for p, truth in single])
    return np.mean([looks(*row) for row in rows]), loss, np.concatenate(single, axis=1)


def reliability(results, path):
    figure = Figure((5, 4.6), layout="constrained")
    axes = figure.subplots()
    axes.plot([0, 1], [0, 1], color=canvas.FAINT, linestyle="--")
    for name, (*_, (chance, outcome)) in results.items():
        which = np.digitize(chance, BINS)
        full = [b for b in np.unique(which) if (which == b).sum() >= 15]
        axes.plot(
            *np.transpose([(chance[which == b].mean(), outcome[which == b].mean()) for b in full]), "o-", label=name
        )
    axes.set(xlabel="probability given to a piece of furniture", ylabel="how often it held the target", aspect="equal")
    axes.legend(frameon=False)
    canvas.save(figure, path)


def row(label, results):
    print(f"| {label} |", " | ".join(f"{r[0]:.2f} / {r[1]:.2f}" for r in results.values()), "|")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--plot")
    args = parser.parse_args()
    os.environ[embeddings.SETTING] = "off"
    sets = {queries.parent.name: list(cases(queries.parent)) for queries in sorted(args.folder.glob("*/queries.jsonl"))}
    print("| looks / log loss |", " | ".join(sets), "|")
    row("default", results := {name: score(some) for name, some in sets.items()})
    for half, label in enumerate(["targets whose CRC-32 is even", "targets whose CRC-32 is odd"]):
        row(label, {name: score([c for c in some if crc32(c[1].encode()) % 2 == half]) for name, some in sets.items()})
    variants = {
        f"without {s}": {"knowledge": sgs.Knowledge(sources=shipped.WEIGHTS.keys() - {s})} for s in shipped.WEIGHTS
    }
    variants["commonsense alone"] = {"knowledge": sgs.Knowledge(sources=["commonsense"])}
    variants |= {
        f"without {prior}": {"weights": sgs.Weights(**{prior: 0})} for prior in ("knowledge", "context", "physical")
    }
    variants |= {f"the {preset} preset": {"weights": preset} for preset in ("paper", "greedy")}
    for label, options in track(variants.items(), "Scoring"):
        row(label, {name: score(some, **options) for name, some in sets.items()})
    for sharing in 0, 0.5, 1:
        with patch.object(domain, "SHARING", sharing):
            row(f"sharing {sharing}", {name: score(some) for name, some in sets.items()})
    del os.environ[embeddings.SETTING]
    if embeddings.available():
        row("with embeddings", {name: score(some) for name, some in sets.items()})
    for name, (*_, (chance, outcome)) in results.items():
        near = np.abs(chance - 0.3) < 0.05
        print(f"{name}: the {near.sum()} pieces given 25 to 35% were right {outcome[near].mean():.0%} of the time")
    if args.plot:
        reliability(results, args.plot)
