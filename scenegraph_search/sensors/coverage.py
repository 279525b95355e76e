"""How well each place has been seen, for one target."""

from dataclasses import dataclass, replace
from math import inf
from typing import Any, NamedTuple, Self

import numpy as np

from ..reasoning import Question
from ..scene.tree import Floats, Ints


class Renumbering(NamedTuple):
    """How the nodes of an edited scene follow from those before."""

    source: Ints  # for each node, the one that it was; -1 for a new one
    has_moved: Ints  # the old nodes that were carried elsewhere


@dataclass(frozen=True, eq=False)
class Coverage:
    """A value. `looks` is the log likelihood of all looks for the target in each slot, against its being absent."""

    question: Question
    looks: Floats

    @property
    def log_likelihood(self) -> Floats:
        """Of all that the sensor has taken in."""
        return self.looks

    @property
    def log_missed(self) -> Floats:
        """The part of that which comes from looks at each slot itself."""
        return self.looks

    @property
    def reach(self) -> float:
        """The metres within which the sensor makes out the target."""
        return inf

    def cautious(self) -> Self | None:
        """Another reading, under which less has been seen, to try before a search gives up."""
        return None

    def heat_maps(self, chances: Floats) -> dict[str, Any]:
        """The probability of each cell of each room, from those of the slots, if the sensor knows of cells."""
        return {}

    def with_looks(self, looks: Floats) -> Self:
        return replace(self, looks=looks)

    def in_scene_of(self, question: Question, nodes: Renumbering) -> Self:
        """The coverage after an edit of the scene. A new item was covered by the looks that covered its place."""
        tree = question.tree
        looks = self.looks.take(nodes.source, axis=0)
        for node in np.flatnonzero(nodes.source < 0).tolist():
            is_hidden = (tree.lid[node] == node) | ~tree.is_item[node]
            looks[node] = np.where(is_hidden, 0, looks.flat[tree.holder[node]])
        return replace(self, question=question, looks=looks)
