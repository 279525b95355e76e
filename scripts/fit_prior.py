"""Fit the prior's weights, and write knowledge/prior/weights.csv.

    pip download --no-deps -d packages procthor==0.0.1.dev2
    python scripts/fit_prior.py CASES packages

CASES has a folder of apartment files for each set of homes. Their listed things are the examples. Tidy homes list
nothing: theirs come from `queries.jsonl`, whose lines have a `home`, a `target` and `weights` over pieces of furniture.
Every third of the AI2-THOR scenes in the `procthor` package is one more set.
"""

import argparse
import json
from collections import Counter
from pathlib import Path
from typing import NamedTuple
from zipfile import ZipFile

import numpy as np
from scipy.special import logsumexp

import scenegraph_search as sgs
from scenegraph_search.importers import import_data
from scenegraph_search.knowledge import understand
from scenegraph_search.progress import track
from scenegraph_search.reasoning.logit.adapting import GeneralWeights
from scenegraph_search.reasoning.logit.choices import Choices
from scenegraph_search.reasoning.logit.contents import PlaceContents
from scenegraph_search.reasoning.logit.examples import examples
from scenegraph_search.reasoning.logit.features import features
from scenegraph_search.reasoning.logit.gaussian import Examples, NormalWeights, posterior
from scenegraph_search.tables import to_csv

OUTPUT = Path(__file__).parents[1] / "knowledge" / "prior" / "weights.csv"
NOT_FITTED_ON = {"hdepic", "epic_storage"}  # their licences are for non-commercial use
# The other tables were counted in the very simulators that these homes come from, and would look better than they are.
COMMON_SENSE = sgs.Knowledge(sources=["commonsense"]).snapshot()

# Each feature's weight before any data: the tables are taken at their word. Where the homes say little, as of two like
# rooms, a weight stays near its guess.
GUESSES = {
    "room": 1.0,
    "furniture": 1.0,
    "guessed type": 0.0,
    "counted tables": 0.0,
    "like places": 0.0,
    "closed": 0.0,
    "storage": 0.0,
    "like its holder": 0.0,
    "floor": 0.0,
    "unmapped": 0.0,
    "co-occurrence": 1.0,
    "busy": 0.0,
    "full room": 0.0,
    "room's contents": 0.5,
}
NAMES = tuple(GUESSES)
UNMAPPED = NAMES.index("unmapped")
OF_FURNITURE = ["furniture", "like places", "closed", "storage", "like its holder", "floor"]
GUESS_PRECISION = 0.2  # beside the information in one average home
FIRST_DEVIATION = 0.4
TIDY_DEVIATION = 1.0  # of a tidy home's weights from the others'
ROUNDS = 12
MEAN_ROUNDS = 2  # the first ones move only the mean, whose distance from the guess is no variance


class Home(NamedTuple):
    examples: Examples
    room: np.ndarray  # of each alternative


def read_sets(cases, packages):
    """Each home, by set and name. Those of tidy homes are returned apart."""
    lived_in = {}
    tidy = {}
    for folder in sorted(path.parent for path in cases.glob("*/queries.jsonl")):
        queries = [json.loads(line) for line in (folder / "queries.jsonl").read_text().splitlines()]
        for path in sorted(folder.glob("*.yaml")) if folder.name not in NOT_FITTED_ON else ():
            scene = sgs.load(path).snapshot()
            if scene.tidy:
                tidy[folder.name, path.stem] = _asked(scene, [each for each in queries if each["home"] == path.stem])
            else:
                lived_in[folder.name, path.stem] = _listed(scene)
    for name, scene in thor_scenes(packages)[::3]:
        lived_in["ai2thor", name] = _listed(scene)
    return lived_in, tidy


def thor_scenes(packages):
    with ZipFile(next(packages.glob("procthor-*.whl"))) as wheel:
        groups = json.loads(wheel.read("procthor/databases/ai2thor-object-metadata.json"))
    del groups["robothor"]
    numbered = [(f"{group}_{number}", data) for group in groups for number, data in enumerate(groups[group])]
    return [(name, import_data(data).home.snapshot()) for name, data in track(numbered, "Importing scenes")]


def fit(lived_in, tidy, without=()):
    """`without` names features whose weights are held at 0."""
    is_used = np.array([name not in without for name in NAMES])
    homes = [_only(home, is_used) for home in lived_in.values()]
    tidy_homes = [_only(home, is_used) for home in tidy.values()]
    # Simulators leave their cupboards bare, and tidy homes their tables. Homes in general lie between the two.
    sets = [name for name, _ in [*lived_in, *tidy]]
    sizes = Counter(sets)
    shares = np.array([1 / sizes[name] / len(sizes) for name in sets])  # each set counts the same
    mean, squares = _empirical_bayes(homes + tidy_homes, shares, np.array([*GUESSES.values()]) * is_used)
    # A tidy home says that it is one, and gets a mean of its own. So the variance is that of the others.
    variance = np.average(squares[: len(homes)], axis=0, weights=shares[: len(homes)])

    if_tidy = mean.copy()
    if tidy_homes:
        if_tidy = posterior(NormalWeights(mean, np.eye(len(NAMES)) / TIDY_DEVIATION**2), _joined(tidy_homes)).mean
    if is_used[UNMAPPED]:
        mean[UNMAPPED] = _unmapped_weight(homes, mean)
        if_tidy[UNMAPPED] = _unmapped_weight(tidy_homes or homes, if_tidy)
    return GeneralWeights(NAMES, mean, if_tidy, np.where(is_used, np.sqrt(variance), 1e-6))


def _empirical_bayes(homes, shares, guesses):
    """The mean of the homes' weights, and each home's expected squared distance from it.

    Each round takes Newton's step for the mean, and EM's for the variance.
    """
    mean = guesses
    variance = np.full(len(mean), FIRST_DEVIATION**2)
    for number in range(ROUNDS):
        precision = np.diag(1 / variance)
        posteriors = [posterior(NormalWeights(mean, precision), home.examples) for home in homes]
        shifts = np.array([each.mean for each in posteriors]) - mean
        covariances = np.array([np.linalg.inv(each.precision) for each in posteriors])
        covariance = np.tensordot(shares, covariances, axes=1)
        information = precision - precision @ covariance @ precision + GUESS_PRECISION * np.eye(len(mean))
        gradient = precision @ (shares @ shifts) - GUESS_PRECISION * (mean - guesses)
        mean = mean + np.linalg.solve(information, gradient)
        squares = shifts**2 + covariances.diagonal(axis1=1, axis2=2)
        if number >= MEAN_ROUNDS:
            variance = shares @ squares
    return mean, squares


def _unmapped_weight(homes, weights):
    """A room whose furniture is not listed gets the mean log weight of the furnished rooms that held the examples."""
    of_furniture = weights * np.isin(NAMES, OF_FURNITURE)
    logs = []
    for home in homes:
        in_same_room = home.room == home.room[home.examples.chosen.argmax(axis=1), None]
        scores = np.tensordot(of_furniture, home.examples.features, axes=1)
        logs.extend(logsumexp(scores, b=in_same_room, axis=1))
    return np.mean(logs)


def _listed(scene):
    return Home(examples(scene, COMMON_SENSE, GUESSES), Choices.of(scene).room)


def _asked(scene, queries):
    """A piece's weight goes to its roomiest slot. Floors are not among the answers, so they are no alternatives."""
    choices = Choices.of(scene)
    meanings = [understand(query["target"]) for query in queries]
    named = features(choices, meanings, COMMON_SENSE, PlaceContents.of(choices, meanings))
    chosen = np.zeros((len(queries), len(choices)))
    for row, query in zip(chosen, queries):
        for path, weight in query["weights"].items():
            slots = np.flatnonzero(choices.nodes == scene.tree.index[path])
            if len(slots):
                row[slots[choices.listing.capacity[slots].argmax()]] = weight
    offset = np.broadcast_to(np.where(scene.tree.is_piece[choices.nodes], 0, -np.inf), chosen.shape)
    return Home(Examples(named.stacked(NAMES), chosen / chosen.sum(axis=1, keepdims=True), offset), choices.room)


def _only(home, is_used):
    used = home.examples.features * is_used[:, None, None]
    return home._replace(examples=home.examples._replace(features=used))


def _joined(homes):
    """As one set of examples, padded with alternatives that are not available."""
    width = max(len(home.room) for home in homes)

    def joined(arrays, padding):
        widths = [[(0, 0)] * (array.ndim - 1) + [(0, width - array.shape[-1])] for array in arrays]
        return np.concatenate([np.pad(*pair, constant_values=padding) for pair in zip(arrays, widths)], axis=-2)

    values, chosen, offsets = zip(*(home.examples for home in homes))
    return Examples(joined(values, 0), joined(chosen, 0), joined(offsets, -np.inf))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", type=Path)
    parser.add_argument("packages", type=Path)
    arguments = parser.parse_args()
    names, *columns = fit(*read_sets(arguments.cases, arguments.packages))
    header = ["feature", *GeneralWeights._fields[1:]]
    rows = [[name, *(round(float(value), 2) or 0.0 for value in values)] for name, *values in zip(names, *columns)]
    OUTPUT.write_text(to_csv(header, (dict(zip(header, row)) for row in rows)))
    print(OUTPUT.read_text())
