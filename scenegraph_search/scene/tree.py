"""An apartment as flat arrays."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from .schema import Node, Relation

IN, ON = 0, 1
RELATIONS: tuple[Relation, Relation] = ("in", "on")
ROOT = Node("", "", "in", "")


@dataclass(frozen=True, eq=False)
class Tree:
    """Nodes in depth-first order, so that the subtree of node i is `i:end[i]`. Node 0 is the apartment itself."""

    paths: list[str]
    nodes: list[Node]
    index: dict[str, int]
    parent: NDArray[np.intp]  # -1 for the root
    edge: NDArray[np.intp]  # IN or ON
    end: NDArray[np.intp]
    depth: NDArray[np.intp]  # 1 for rooms, 2 for their furniture
    room: NDArray[np.intp]
    piece: NDArray[np.intp]  # the ancestor that stands directly in the room; a room is its own
    lid: NDArray[np.intp]  # (n, 2): the nearest closed node that hides this inside or top; 0 if none

    @classmethod
    def of(cls, nodes: Mapping[str, Node], children: Mapping[str, list[str]]) -> "Tree":
        paths, records, index = [""], [ROOT], {"": 0}
        rows = [(-1, IN, 0, 0, 0, 0, 0)]
        stack = children.get("", [])[::-1]
        while stack:
            node = nodes[path := stack.pop()]
            i = index[path] = len(paths)
            parent, edge = index[node.parent], node.relation == "on"
            _, _, depth, room, piece, *lids = rows[parent]
            lid = lids[edge]
            inner = i if node.closed else lid
            # What lies on a room's floor is behind its door too.
            outer = lid if depth else inner
            rows.append((parent, edge, depth + 1, room or i, piece if depth > 1 else i, inner, outer))
            paths.append(path)
            records.append(node)
            if path in children:  # in before on, as in a file, so that saving a home does not renumber it
                stack += sorted(children[path], key=lambda child: nodes[child].relation)[::-1]
        end = list(range(1, len(paths) + 1))
        for i in range(len(paths) - 1, 0, -1):
            end[rows[i][0]] = max(end[rows[i][0]], end[i])
        t = np.array(rows, dtype=np.intp).T.copy()
        return cls(paths, records, index, t[0], t[1], np.array(end), t[2], t[3], t[4], t[5:].T.copy())

    def __len__(self) -> int:
        return len(self.paths)

    @cached_property
    def around(self) -> NDArray[np.intp]:
        """The nearest closed node that hides each node itself; 0 if none."""
        return np.where(self.depth > 1, self.lid[self.parent, self.edge], 0)

    def covered(self, searched: Iterable[int]) -> NDArray[np.bool_]:
        """(nodes, 2): the insides and tops that searches of some nodes cover. A search stops at closed things."""
        covered = np.zeros((len(self), 2), dtype=bool)
        for i in searched:
            covered[i : self.end[i]] |= self.lid[i : self.end[i]] <= i
        return covered
