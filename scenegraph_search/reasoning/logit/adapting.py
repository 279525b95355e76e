"""The weights for one home: those of homes in general, adapted to the things that this one lists."""

from functools import cache, lru_cache
from typing import NamedTuple
from zlib import crc32

import numpy as np

from ...knowledge import Knowledge, Vocabulary, understand, vocabulary
from ...knowledge.vocabulary import shipped_rows
from ...scene import Apartment, Node, Scene, Tree
from ...scene.tree import Floats, Named, Typed
from .choices import Choices
from .features import features
from .gaussian import Examples, NormalWeights, posterior

# These bound the cost. A logit holds within any subset of its alternatives, so a sample only teaches less.
MAX_NODES = 400
MAX_EXAMPLES = 64
# The things in the few places that a robot has looked into say more of its route than of the home. So the examples
# count in full only once things are listed in this share of the home's capacity.
FULL_COVERAGE = 0.5
TRUST_POWER = 4


class GeneralWeights(NamedTuple):
    """The weights of homes in general: their mean, and how much one home differs from it."""

    names: tuple[str, ...]
    mean: Floats
    mean_if_tidy: Floats
    deviation: Floats


@cache
def general_weights() -> GeneralWeights:
    rows = shipped_rows("prior/weights.csv")
    columns = [np.array([float(row[column]) for row in rows]) for column in GeneralWeights._fields[1:]]
    return GeneralWeights(tuple(row["feature"] for row in rows), *columns)


def adapted_weights(scene: Scene, shipped: Knowledge) -> dict[str, float]:
    """They depend on the scene alone: not on the target, nor on the order in which things were seen."""
    if len(scene.tree) > MAX_NODES:
        scene = scene.derived(_sample)
    return scene.derived(_adapted_weights, shipped)


def examples(choices: Choices, shipped: Knowledge, names: tuple[str, ...]) -> Examples | None:
    """Each type of thing that is listed, as if it were the target and the others were its context."""
    types = choices.tree.types
    contents = choices.listing.contents
    # The tables put furniture on the floor, so they would seem wrong about every lamp on a desk.
    is_example = contents.is_thing & ~types.each(_is_furniture, vocabulary())[contents.type]
    listed = set(contents.type[is_example].tolist())
    if not listed:
        return None
    in_order = sorted(listed, key=lambda code: (_hash(types.values[code].type), types.values[code]))
    codes = np.array(in_order[:MAX_EXAMPLES])

    example, entry = np.nonzero((contents.type == codes[:, None]) & is_example)
    chosen = np.zeros((len(codes), len(choices)))
    chosen[example, contents.choice[entry]] = 1
    is_itself = types.codes[choices.nodes] == codes[:, None]  # a bowl is not in itself
    available = ~(is_itself | choices.listing.is_hidden) | (chosen > 0)

    meanings = [understand(types.values[code].type) for code in codes.tolist()]
    named = features(choices, meanings, shipped, hidden=codes)
    values = named.knowledge | named.context
    stacked = np.empty((len(names), *chosen.shape))
    for layer, name in zip(stacked, names):
        layer[:] = values[name]
    return Examples(stacked, chosen / chosen.sum(axis=1, keepdims=True), available)


def _adapted_weights(scene: Scene, shipped: Knowledge) -> dict[str, float]:
    general = general_weights()
    weights = general.mean_if_tidy if scene.tidy else general.mean
    choices = Choices.of(scene)
    trust = min(1, choices.listing.coverage / FULL_COVERAGE) ** TRUST_POWER
    if trust and (listed := examples(choices, shipped, general.names)):
        weights = posterior(NormalWeights(weights, np.diag(general.deviation**-2) / trust), listed).mean
    return dict(zip(general.names, weights.tolist()))


def _sample(scene: Scene) -> Scene:
    """Some of a large home's rooms, picked by their names. A sighting elsewhere gives the very same scene."""
    tree = scene.tree
    nodes: list[Node] = []
    for path in scene.floor_plan.derived(_shuffled_rooms):
        room = tree.index[path]
        if len(nodes) + tree.end[room] - room > MAX_NODES:
            nodes = nodes or _part_of_room(tree, room)
            break
        nodes += tree.nodes[tree.below(room)]
    return _scene_of(
        tuple(node._replace(elsewhere=None) if node.elsewhere is not None else node for node in nodes), scene.tidy
    )


def _part_of_room(tree: Tree, room: int) -> list[Node]:
    """A room that is too large, with as many whole pieces as fit."""
    pieces = tree.children(room)
    pieces = pieces[np.argsort(tree.names.per_node(_hash_of_name)[pieces], kind="stable")]
    fits = np.cumsum(tree.end[pieces] - pieces) < MAX_NODES
    return [tree.nodes[room], *(node for piece in pieces[fits].tolist() for node in tree.nodes[tree.below(piece)])]


def _shuffled_rooms(scene: Scene) -> list[str]:
    return sorted(scene.rooms, key=lambda path: (_hash(path), path))


@lru_cache(maxsize=8)
def _scene_of(nodes: tuple[Node, ...], tidy: bool) -> Scene:
    home = Apartment("sample", tidy)
    for node in nodes:
        home.insert(node)
    return home.snapshot()


def _hash(text: str) -> int:
    return crc32(text.encode())


def _hash_of_name(named: Named) -> int:
    return _hash(named.name)


def _is_furniture(typed: Typed, known: Vocabulary) -> bool:
    return known.is_furniture(understand(typed.type).type)
