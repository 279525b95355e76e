"""The area searched on real desks before an object is found, holding out one desk at a time.

python benchmarks/real_desks.py real.csv    # desk, scene, desk_length, desk_width, type, x, y, yaw

Each object in turn is the target, and the objects of other types in its scene are known. Cells are searched in order
of probability, with ties in random order. A uniform search covers half the desk on average.
"""

import argparse
from collections import defaultdict

import numpy as np

from scenegraph_search.metric.belief import GridBelief
from scenegraph_search.metric.camera import Detection
from scenegraph_search.metric.fitting import Placed, fit_relations, predict
from scenegraph_search.metric.grid import Grid
from scenegraph_search.metric.relations import rank_landmarks
from scenegraph_search.tables import number, read_rows

CELL = 0.02


def best_landmark(grid, relations, target, scene):
    """The paper's method."""
    return predict(grid, relations, target, scene[1:])


def desk_only(grid, relations, target, scene):
    return predict(grid, relations, target, scene[:1])


def landmark_and_desk(*arguments):
    return best_landmark(*arguments) * desk_only(*arguments)


def all_as_sightings(grid, relations, target, scene):
    """Every object is reported to a belief with a uniform prior."""
    belief = GridBelief(grid)
    for relation in rank_landmarks(relations, target, {other.type for other in scene[1:]}):
        belief.relate(relation.landmark, relation)
        belief.observe(None, [Detection(*o[1:]) for o in scene if o.type == relation.landmark], relation.landmark)
    return belief.weights()


METHODS = landmark_and_desk, best_landmark, desk_only, all_as_sightings


def searched(grid, weights, target):
    own = weights[grid.index(target.x, target.y)]
    tied = np.isclose(weights, own, rtol=1e-9, atol=0)
    return (((weights > own) & ~tied).sum() + (tied.sum() + 1) / 2) * CELL**2


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("csv")
    scenes, grids = defaultdict(list), {}
    columns = ("desk", "scene", "desk_length", "desk_width", "type", "x", "y", "yaw")
    for _, row in read_rows(parser.parse_args().csv, columns):
        key = row["desk"], row["scene"]
        if key not in scenes:  # the desk comes first, as a landmark that faces its user
            length, width = number(row["desk_length"]), number(row["desk_width"])
            grids[key] = Grid.rectangle(length, width, CELL)
            scenes[key].append(Placed("desk", length / 2, width / 2, 0.0))
        scenes[key].append(Placed(row["type"], *(number(row[name]) for name in ("x", "y", "yaw"))))

    areas = defaultdict(list)
    for desk in sorted({desk for desk, _ in scenes}):
        relations = fit_relations(scene for key, scene in scenes.items() if key[0] != desk)
        for key, scene in scenes.items():
            for target in scene[1:] if key[0] == desk else ():
                row = [
                    searched(grids[key], method(grids[key], relations, target.type, scene), target)
                    for method in METHODS
                ]
                for group in ("all", target.type, f"desk {desk}"):
                    areas[group].append([(grids[key].area + CELL**2) / 2, *row])

    print("Mean area searched, as a share of a uniform search's")
    print(f"{'':10}{'objects':>8}{'uniform m2':>12}" + "".join(f"{method.__name__:>20}" for method in METHODS))
    for group in sorted(areas, key=lambda name: (name != "all", name.startswith("desk "), name)):
        uniform, *means = np.mean(areas[group], axis=0)
        print(f"{group:10}{len(areas[group]):8}{uniform:12.3f}" + "".join(f"{mean / uniform:20.3f}" for mean in means))


if __name__ == "__main__":
    main()
