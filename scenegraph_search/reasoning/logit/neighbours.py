"""Which pieces of furniture stand beside which."""

from typing import NamedTuple

import numpy as np

from ...scene import Tree
from ...scene.tree import Floats, Ints
from .arrays import distinct, renumbered, totals

NEAR = 1.0  # metres between centres, at which a neighbour counts 1/e
MAX_PIECES = 64  # in one room; the pairs of a larger one would cost too much, and are left out


class Neighbours(NamedTuple):
    """Pairs of a piece that has a twin and a piece of another type in its room."""

    piece_of_slot: Ints  # pieces are numbered from 0
    piece: Ints
    other: Ints
    nearness: Floats

    def around(self, values: Floats) -> Floats:
        """For each slot, the sum of the values of its neighbours' slots, each weighted by its nearness."""
        count = int(self.piece_of_slot.max()) + 1
        of_pieces = totals(values, self.piece_of_slot, count)
        of_pairs = of_pieces.take(self.other, axis=-1) * self.nearness
        return totals(of_pairs, self.piece, count).take(self.piece_of_slot, axis=-1)


def neighbours(tree: Tree, nodes: Ints, twins: Ints) -> Neighbours:
    """For the slots of some `nodes`, which are in the tree's order. `twins` numbers the groups of equal slots."""
    pieces = distinct(tree.piece[nodes])
    piece_of_slot = renumbered(tree.piece[nodes])
    x = tree.position[pieces, 0]
    y = tree.position[pieces, 1]
    room = tree.room[pieces]
    placed = np.flatnonzero(tree.is_piece[pieces] & ~np.isnan(x))
    in_room = np.bincount(room[placed], minlength=room.max() + 1)
    has_twin = np.zeros(len(pieces), dtype=bool)
    has_twin[piece_of_slot[(np.bincount(twins)[twins] > 1) & tree.is_piece[nodes]]] = True
    asking = placed[has_twin[placed] & (in_room[room[placed]] <= MAX_PIECES)]

    # The pieces of a room are consecutive.
    counts = in_room[room[asking]]
    first = room[placed].searchsorted(room[asking])
    piece = np.repeat(asking, counts)
    other = placed[np.arange(counts.sum()) + np.repeat(first - counts.cumsum() + counts, counts)]
    types = tree.types.codes[pieces]
    squares = (x[piece] - x[other]) ** 2 + (y[piece] - y[other]) ** 2
    near = np.flatnonzero((squares < (3 * NEAR) ** 2) & (types[piece] != types[other]))
    return Neighbours(piece_of_slot, piece[near], other[near], np.exp(-squares[near] / NEAR**2))
