"""Shortest ways on the free cells of a grid."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
CELL = 0.1  # metres; finer maps are pooled, which also shuts gaps that no robot fits through
REACH = 1.5  # metres from a point to the free cell that stands for it, at most
POCKET = 2.0  # square metres; a smaller island of free cells is the inside of furniture, or noise
CACHED_BYTES = 256 * 2**20
# With knight's moves, a straight way in any direction comes out at most 2.8% too long.
MOVES = (0, 1), (1, 0), (1, 1), (1, -1), (1, 2), (1, -2), (2, 1), (2, -1)


class TravelGrid:
    """A graph of cells. `centres` and all points are fractional (column, row) of the given grid; -1 is no cell."""

    def __init__(self, free: NDArray[np.bool_], resolution: float) -> None:
        from scipy import ndimage
        from scipy.sparse import coo_array
        from scipy.spatial import KDTree

        k = max(1, min(int(CELL / resolution + 1e-6), *free.shape))
        rows, columns = free.shape[0] // k, free.shape[1] // k
        pooled = free[: rows * k, : columns * k].reshape(rows, k, columns, k).all(axis=(1, 3))
        islands = ndimage.label(pooled)[0]
        areas = np.bincount(islands[pooled], minlength=1) * (k * resolution) ** 2
        r, c = np.nonzero(pooled & (areas >= min(POCKET, areas.max()))[islands])
        self.centres: Floats = (np.column_stack([c, r]) + 0.5) * k
        self._tree, self._reach = KDTree(self.centres), max(REACH / resolution, k)

        index = np.full((rows + 4, columns + 4), -1, dtype=np.int32)  # padded, so that no move leaves it
        r, c = r + 2, c + 2
        index[r, c] = np.arange(len(r))
        starts, ends, metres = [], [], []
        for dr, dc in MOVES:
            # A move needs its whole bounding box free, so that it cuts no corner.
            box = [index[r + i, c + j] >= 0 for i in range(dr + 1) for j in range(min(dc, 0), max(dc, 0) + 1)]
            able = np.flatnonzero(np.all(box, axis=0))
            starts.append(able.astype(np.int32))
            ends.append(index[r[able] + dr, c[able] + dc])
            metres.append(np.full(len(able), np.hypot(dr, dc) * k * resolution))
        edges = np.concatenate(metres * 2), (np.concatenate(starts + ends), np.concatenate(ends + starts))
        self._graph = coo_array(edges, shape=(len(r), len(r))).tocsr()
        self._from = lru_cache(CACHED_BYTES // (8 * len(r) + 1000))(self._search)

    def nearest(self, points: Floats) -> Indices:
        cells = np.full(len(points), -1)
        known = np.isfinite(points).all(axis=1)
        gaps, found = self._tree.query(points[known], distance_upper_bound=self._reach)
        cells[known] = np.where(np.isfinite(gaps), found, -1)
        return cells

    def near(self, point: Floats) -> Indices:
        """The cells in reach of a point, nearest first."""
        cells = np.array(self._tree.query_ball_point(point, self._reach, return_sorted=True), dtype=np.intp)
        return cells[np.argsort(np.hypot(*(self.centres[cells] - point).T), kind="stable")]

    def distances(self, starts: Indices, ends: Indices) -> Floats:
        if len(set(ends.tolist())) < len(set(starts.tolist())):
            return self.distances(ends, starts).T
        metres = np.full((len(starts), len(ends)), np.inf)
        for row in np.flatnonzero(starts >= 0):
            metres[row, ends >= 0] = self._from(int(starts[row]))[ends[ends >= 0]]
        return metres

    def way(self, start: int, end: int) -> list[int]:
        """Empty if there is none."""
        from scipy.sparse.csgraph import dijkstra

        if min(start, end) < 0:
            return []
        towards, cells = dijkstra(self._graph, indices=[end], return_predecessors=True)[1][0], [start]
        while cells[-1] != end and cells[-1] >= 0:
            cells.append(int(towards[cells[-1]]))
        return cells if cells[-1] == end else []

    def _search(self, start: int) -> Floats:
        from scipy.sparse.csgraph import dijkstra

        return np.asarray(dijkstra(self._graph, indices=[start])[0])
