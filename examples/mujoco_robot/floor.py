"""The robot's own occupancy grid, and the lengths of paths on it."""

from math import hypot

import numpy as np
import shapely
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

import scenegraph_search as sgs

from . import layout

CELL = 0.05
# With knight's moves, a path is at most 3% longer than the straight line.
STEPS = [(0, 1), (1, 0), (1, 1), (1, -1), (1, 2), (2, 1), (1, -2), (2, -1)]


class Floor:
    """`points` are the centres of the cells in which the base touches nothing, while the `shut` doors are shut."""

    def __init__(self, home: sgs.Apartment, shut: frozenset[tuple[str, str]]) -> None:
        self.home = home
        rooms = shapely.union_all([shapely.Polygon(home.nodes[room].outline) for room in home.rooms])
        ways = [layout.doorway(home, *door) for door in layout.doors(home)]
        leaves = [layout.doorway(home, *door) for door in shut]
        blocked = shapely.union_all([layout.walls(home), layout.obstacles(home)]).buffer(layout.ROBOT_RADIUS)
        area = shapely.union_all([rooms, *ways]) - blocked - shapely.union_all(leaves)

        left, bottom, right, top = rooms.bounds
        x, y = np.meshgrid(np.arange(left + CELL / 2, right, CELL), np.arange(bottom + CELL / 2, top, CELL))
        free = shapely.contains_xy(area, x, y)
        self.points = np.column_stack([x[free], y[free]])
        self._links = _links(free)

    def cell_at(self, point) -> int | None:
        """None if the point is not on free floor."""
        gaps = np.hypot(*(self.points - point[:2]).T)
        return int(gaps.argmin()) if gaps.min() <= CELL else None

    def metres_from(self, point) -> np.ndarray:
        """To each cell; infinite where there is no way."""
        return dijkstra(self._links, indices=self.cell_at(point))

    def in_room(self, room: str) -> np.ndarray:
        return shapely.contains_xy(shapely.Polygon(self.home.nodes[room].outline), *self.points.T)

    def middle(self, room: str) -> np.ndarray:
        """The free point nearest to the middle of a room's open floor."""
        floor = layout.open_floor(self.home, room)
        points = self.points[shapely.contains_xy(floor, *self.points.T)]
        return points[np.hypot(*(points - floor.centroid.coords[0]).T).argmin()]


def _links(free: np.ndarray) -> sparse.csr_array:
    count = int(free.sum())
    numbers = np.full(free.shape, -1, dtype=np.int32)
    numbers[free] = np.arange(count)
    numbers = np.pad(numbers, 2, constant_values=-1)
    rows, columns = np.nonzero(numbers >= 0)
    links = sparse.csr_array((count, count))
    for down, across in STEPS:
        neighbours = numbers[rows + down, columns + across]
        cells = np.flatnonzero(neighbours >= 0).astype(np.int32)
        lengths = np.full(len(cells), CELL * hypot(down, across))
        links += sparse.csr_array((lengths, (cells, neighbours[cells])), shape=(count, count))
    return links + links.T
