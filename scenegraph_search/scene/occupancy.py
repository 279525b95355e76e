"""A ROS map_server map: travel on its free cells, and lines of sight past its occupied ones."""

import io
import math
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from ..errors import FileError, Problem
from ..files import StrPath, read_bytes
from .document import line_of, parse
from .graph import HomeLike, as_scene
from .schema import Point
from .snapshot import Scene
from .travel import TravelGrid

Floats = NDArray[np.float64]
Bools = NDArray[np.bool_]
MAX_PIXELS = 8192**2
MAX_IMAGE_BYTES = 256 * 2**20
MAX_FREE_AREA = 20_000  # square metres


class OccupancyMap:
    """Cell [row, column] has its lower left corner at `origin` + (column, row) * `resolution`, turned by the yaw.

    A cell that is neither free nor occupied is unknown: a robot does not drive there, but may see across it.
    """

    def __init__(self, free: Bools, occupied: Bools, resolution: float, origin: Point = (0, 0, 0)) -> None:
        self.free, self.occupied, self.resolution, self.origin = free, occupied, resolution, origin
        cos, sin = math.cos(origin[2]), math.sin(origin[2])
        self._axes = np.array([[cos, -sin], [sin, cos]])

    def to_grid(self, points: ArrayLike) -> Floats:
        """(..., 2) positions as fractional (column, row)."""
        return np.asarray((np.asarray(points, float)[..., :2] - self.origin[:2]) @ self._axes / self.resolution)

    def to_world(self, cells: ArrayLike) -> Floats:
        return np.asarray(np.asarray(cells) * self.resolution @ self._axes.T + self.origin[:2])

    def is_free(self, points: ArrayLike) -> Bools:
        cells = self.to_grid(points)
        inside = self._inside(cells)
        index = np.where(inside[..., None], cells, 0).astype(np.intp)
        return np.asarray(inside & self.free[index[..., 1], index[..., 0]])

    def approach(self, point: Point, outline: tuple[Point, ...] | None = None) -> Point | None:
        """Where a robot gets nearest to a point, inside a room's outline if it can. None if that is far."""
        near = self._travel.near(self.to_grid(point))
        spots = self.to_world(self._travel.centres[near])
        if outline and len(spots):
            import shapely

            inside = shapely.contains_xy(shapely.Polygon(outline), spots[:, 0], spots[:, 1])
            spots = spots[inside] if inside.any() else spots
        return tuple(spots[0].tolist()) if len(spots) else None

    def distances(self, origins: ArrayLike, goals: ArrayLike) -> Floats:
        """(origins, goals) metres between the free cells nearest to the points; infinite where there is no way."""
        starts, ends = (self._travel.nearest(self.to_grid(np.reshape(p, (-1, 2)))) for p in (origins, goals))
        return self._travel.distances(starts, ends)

    def way(self, origin: Point, goal: Point) -> Floats | None:
        """(n, 2) waypoints of a shortest way between the free cells nearest to two points; None if there is none."""
        start, end = self._travel.nearest(self.to_grid([origin[:2], goal[:2]]))
        cells = self._travel.way(start, end)
        return self.to_world(self._travel.centres[cells]) if cells else None

    def visible(self, origins: ArrayLike, targets: ArrayLike, margin: ArrayLike = 0.0) -> Bools:
        """Whether no occupied cell lies between (..., 2) points, which broadcast. Nothing is seen off the map.

        The last `margin` metres are not checked, since furniture is an obstacle on the map itself; nor are the
        cells of the two ends. All rays step from cell to cell together (Amanatides and Woo, 1987).
        """
        a, b, spare = np.broadcast_arrays(self.to_grid(origins), self.to_grid(targets), np.asarray(margin)[..., None])
        clear = np.array(self._inside(a) & self._inside(b)).reshape(-1)
        rays = np.flatnonzero(clear)
        start, end, spare = (values.reshape(-1, 2)[rays] for values in (a, b, spare))
        cell, last, step = start.astype(np.intp), end.astype(np.intp), np.sign(end - start).astype(np.intp)
        stop = 1 - spare[:, 0] / self.resolution / np.maximum(np.hypot(*(end - start).T), 1e-9)
        stride = 1 / np.maximum(np.abs(end - start), 1e-12)
        crossing = np.abs(cell + (step > 0) - start) * stride  # the share of the ray at the next column and row
        going = (cell != last).any(axis=1)
        while going.any():
            rays, cell, last, step, stop, stride, crossing = (
                values[going] for values in (rays, cell, last, step, stop, stride, crossing)
            )
            crossing[cell == last] = np.inf
            turn = np.arange(len(rays)), crossing.argmin(axis=1)
            cell[turn] += step[turn]
            going = (crossing[turn] < stop) & (cell != last).any(axis=1)
            crossing[turn] += stride[turn]
            hit = going & self.occupied[cell[:, 1], cell[:, 0]]
            clear[rays[hit]] = False
            going &= ~hit
        return clear.reshape(a.shape[:-1])

    def _inside(self, cells: Floats) -> Bools:
        return np.asarray(((cells >= 0) & (cells < self.free.shape[::-1])).all(axis=-1))

    @cached_property
    def _travel(self) -> TravelGrid:
        return TravelGrid(self.free, self.resolution)


def occupancy(home: HomeLike) -> OccupancyMap | None:
    """The map of a home, if it names one."""
    return as_scene(home).floor_plan.derived(_own_map)


def _own_map(scene: Scene) -> OccupancyMap | None:
    return read_map(scene.map) if scene.map else None


_Share = Annotated[float, Field(ge=0, le=1)]
_Coordinate = Annotated[float, Field(ge=-1e7, le=1e7)]


class _Settings(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

    image: Annotated[str, Field(pattern=r"^[^\x00]+$")]
    resolution: Annotated[float, Field(ge=1e-3, le=10)]
    origin: tuple[_Coordinate, _Coordinate, _Coordinate]
    negate: bool
    occupied_thresh: _Share
    free_thresh: _Share
    mode: Annotated[Literal["trinary", "scale", "raw"], BeforeValidator(lambda mode: str(mode).lower())] = "trinary"


def read_map(path: StrPath) -> OccupancyMap:
    """Read a map_server YAML file and its image."""
    data, problems = parse(read_bytes(path), str(path))
    if not isinstance(data, dict):
        raise FileError.at(path, 1, "A map_server file is a mapping with 'image:', 'resolution:' and 'origin:'.")
    try:
        settings = _Settings.model_validate(data)
    except ValidationError as error:
        for fault in error.errors():
            key = fault["loc"][0]
            problems.append(Problem(str(path), line_of(data, key) if key in data else 0, f"{key!r}: {fault['msg']}."))
    if problems:
        raise FileError(problems)
    if settings.free_thresh > settings.occupied_thresh:
        raise FileError.at(path, line_of(data, "free_thresh"), "'free_thresh' is above 'occupied_thresh'. Swap them.")
    image = Path(path).parent / settings.image
    return _decode(settings, image, read_bytes(image, MAX_IMAGE_BYTES))


@lru_cache(maxsize=2)  # an edit of a home empties its cache, but the ways on its map still hold
def _decode(settings: _Settings, path: Path, data: bytes) -> OccupancyMap:
    grey, opaque = _pixels(path, data)
    # In raw mode a pixel is a percentage, and anything above 100 is unknown.
    chance = grey / 100 if settings.mode == "raw" else (grey if settings.negate else 255 - grey) / 255
    known = {"trinary": True, "scale": opaque, "raw": grey <= 100}[settings.mode]
    free, occupied = known & (chance < settings.free_thresh), known & (chance > settings.occupied_thresh)
    if not free.any():
        raise FileError.at(path, 0, "The map has no free cell. Check 'negate' and 'free_thresh'.")
    if free.sum() * settings.resolution**2 > MAX_FREE_AREA:
        message = f"The map has more than the limit of {MAX_FREE_AREA:,} square metres of free space. Crop it."
        raise FileError.at(path, 0, message)
    return OccupancyMap(free[::-1], occupied[::-1], settings.resolution, settings.origin)  # an image starts at the top


def _pixels(path: Path, data: bytes) -> tuple[NDArray[Any], Any]:
    """The mean of the colour channels, from 0 to 255, and which pixels are opaque."""
    from PIL import Image

    too_large = f"The image has more than the limit of {MAX_PIXELS:,} pixels. Crop it."
    try:
        with Image.open(io.BytesIO(data), formats=["PPM", "PNG", "BMP", "JPEG", "TIFF", "GIF"]) as image:
            if image.width * image.height > MAX_PIXELS:
                raise FileError.at(path, 0, too_large)
            if image.mode.startswith("I"):  # 16 bits
                return np.asarray(image) / 257, True
            if image.mode == "L" and not image.has_transparency_data:
                return np.asarray(image), True
            pixels = np.asarray(image.convert("RGBA"))
            return pixels[..., :3].mean(axis=2), pixels[..., 3] == 255
    except Image.DecompressionBombError:
        raise FileError.at(path, 0, too_large) from None
    except (OSError, ValueError, SyntaxError):
        raise FileError.at(path, 0, "Not a whole PGM, PNG, BMP, JPEG, TIFF or GIF image.") from None
