"""Uncertain edges: things that a home lists in one place, but that may stand `elsewhere`.

Each is a variable over its candidate places. The expanded scene has a copy of the thing, with all that it holds, at
every candidate, so that whatever is said or seen of a place needs no special case for what may stand there.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..errors import Error
from .apartment import Apartment
from .doors import usual_relation
from .schema import MAX_CANDIDATES, MAX_NODES, TOO_MANY_CANDIDATES, Relation
from .snapshot import Scene
from .tree import Bools, Floats, Ints

ANY = -1

Choices = tuple[tuple[int, int], ...]  # pairs of an uncertain edge and one of its candidates


class Candidate(NamedTuple):
    holder: str
    relation: Relation
    chance: float


class UncertainEdge(NamedTuple):
    """A thing, by its listed path, and where it may stand. The first candidate is the listed place."""

    path: str
    candidates: list[Candidate]


@dataclass(frozen=True, eq=False)
class Alternatives:
    """Whichever candidates are the true ones, they leave one copy of each listed node in `scene`."""

    scene: Scene  # the expanded one; the listed one itself if nothing is uncertain
    edges: list[UncertainEdge]
    origin: Ints  # for each node, the listed node of which it is a copy
    case: Ints  # for each node, its row of `needs`
    needs: Ints  # (cases, edges): the candidate that each edge must take for a node to be there, or ANY

    @cached_property
    def copies(self) -> list[list[tuple[int, int]]]:
        """For each edge, the candidate and the node of each copy of its thing. Those that need least come first."""
        copies = []
        for number, edge in enumerate(self.edges):
            listed = self.origin[self.scene.tree.index[edge.path]]
            nodes = np.flatnonzero(self.origin == listed)
            needs = self.needs[self.case[nodes]]
            order = np.argsort((needs > 0).sum(axis=1), kind="stable")
            copies.append(list(zip(needs[order, number].tolist(), nodes[order].tolist())))
        return copies

    @cached_property
    def is_listed(self) -> Bools:
        """Whether each node is the copy that stands where the home lists it."""
        return np.asarray((self.needs <= 0).all(axis=1))[self.case]

    @property
    def chances(self) -> list[Floats]:
        """For each edge, the probabilities of its candidates as the home states them."""
        return [np.array([candidate.chance for candidate in edge.candidates]) for edge in self.edges]

    def presence(self, chances: list[Floats]) -> Floats:
        """The probability that each node is there, if the edges take their candidates with these chances."""
        of_case = np.ones(len(self.needs))
        for needed, of_candidate in zip(self.needs.T, chances):
            of_case *= np.where(needed == ANY, 1, of_candidate[needed])
        return of_case[self.case]

    def fold(self, amounts: Floats) -> Floats:
        """Sum an array over the expanded scene's slots into one over the listed scene's."""
        if not self.edges:
            return amounts
        folded = np.zeros((self.origin.max() + 1, 2))
        np.add.at(folded, self.origin, amounts)
        return folded

    def copies_of(self, path: str) -> Ints:
        """The nodes that stand for a listed place."""
        node = self.scene.tree.index[path]
        return np.flatnonzero(self.origin == self.origin[node]) if self.edges else np.array([node])


def expand(scene: Scene) -> Alternatives:
    if scene.tree.uncertain.any():
        return scene.derived(_expand)
    nodes = np.arange(len(scene.tree))
    return Alternatives(scene, [], nodes, np.zeros_like(nodes), np.zeros((1, 0), dtype=np.intp))


def _edges(scene: Scene) -> list[UncertainEdge]:
    edges = []
    for index in np.flatnonzero(scene.tree.uncertain).tolist():
        node = scene.tree.nodes[index]
        others = [
            Candidate(place, usual_relation(scene.nodes[place]), chance)
            for place, chance in (node.elsewhere or {}).items()
        ]
        listed = Candidate(node.parent, node.relation, max(0, 1 - sum(other.chance for other in others)))
        edges.append(UncertainEdge(scene.tree.paths[index], [listed, *others]))
    if sum(len(edge.candidates) - 1 for edge in edges) > MAX_CANDIDATES:
        raise Error(TOO_MANY_CANDIDATES)
    return edges


def _expand(scene: Scene) -> Alternatives:
    edges = _edges(scene)
    as_listed = {edge.path: ((number, 0),) for number, edge in enumerate(edges)}
    guests: dict[str, list[tuple[int, int]]] = {}  # for each place, what may stand there without being listed there
    for number, edge in enumerate(edges):
        for choice, candidate in enumerate(edge.candidates[1:], 1):
            guests.setdefault(candidate.holder, []).append((number, choice))

    # Each path of the expanded scene is a copy of a listed path, and is there under some choices.
    made: dict[str, tuple[str, Choices]] = {}
    for edge in edges:
        for path in scene.subtree(edge.path):
            above = made.get(scene.nodes[path].parent, ("", ()))[1]
            made[path] = (path, above + as_listed.get(path, ()))

    home = Apartment.of(scene)
    waiting = list(guests)
    while waiting:
        holder = waiting.pop()
        listed_holder, above = made.get(holder, (holder, ()))
        for number, choice in guests[listed_holder]:
            thing, candidates = edges[number]
            if number in dict(above):  # nothing holds itself
                continue
            new_paths = {scene.nodes[thing].parent: holder}
            for path in scene.subtree(thing):
                node = scene.nodes[path]
                parent = new_paths.get(node.parent)
                if parent is None or (path != thing and any(edges[k].path == path for k, _ in above)):
                    continue
                copy = node._replace(parent=parent, position=None)
                if path == thing:
                    copy = copy._replace(name=home.free_name(holder, node.name), relation=candidates[choice].relation)
                    choices = (*above, (number, choice))
                else:
                    choices = made[parent][1] + as_listed.get(path, ())
                new_paths[path] = home.insert(copy)
                made[new_paths[path]] = (path, choices)
                if path in guests:
                    waiting.append(new_paths[path])
            if len(home.nodes) > MAX_NODES:
                raise Error(f"With each thing at all its places under 'elsewhere', there are over {MAX_NODES:,} nodes.")
    return _as_arrays(scene, home.snapshot(), edges, made)


def _as_arrays(
    listed: Scene, expanded: Scene, edges: list[UncertainEdge], made: dict[str, tuple[str, Choices]]
) -> Alternatives:
    tree = expanded.tree
    origin = np.zeros(len(tree), dtype=np.intp)
    case = np.zeros(len(tree), dtype=np.intp)
    is_added = np.zeros(len(tree), dtype=bool)
    cases: dict[Choices, int] = {(): 0}
    for path, (listed_path, choices) in made.items():
        node = tree.index[path]
        origin[node] = listed.tree.index[listed_path]
        case[node] = cases.setdefault(choices, len(cases))
        is_added[node] = path != listed_path
    origin[~is_added] = np.arange(len(listed.tree))  # adding nodes keeps the order of the others
    needs = np.full((len(cases), len(edges)), ANY)
    for row, choices in enumerate(cases):
        for number, choice in choices:
            needs[row, number] = choice
    return Alternatives(expanded, edges, origin, case, needs)
