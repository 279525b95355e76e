"""A camera's frames: when each cell was last seen from each side, and how likely that was to miss a thing."""

from collections.abc import Mapping
from dataclasses import replace
from zlib import crc32

import numpy as np

from ...metric.grid import Array
from ...metric.likelihood import LOOKS
from ...metric.space import Space
from ...metric.visibility import SIDES
from ...scene import RELATIONS, Scene
from ...scene.home import room_of
from ...scene.tree import Floats
from ...sensors import Coverage, Look, Sensor
from ...sensors.camera.coverage import CameraCoverage
from ...sensors.camera.geometry import space_of, surface_of
from ...sensors.camera.room import LEAST_MISS, RoomBelief
from ...sensors.camera.sensor import CameraSensor
from .experience import Experience, Lead, Pictured
from .fading import Fading, missed_by_now

Rooms = Mapping[str, Mapping[str, Pictured]]
BITS = 1 << np.arange(SIDES)
JUST_SEEN = 0.99  # while a thing has stayed with this chance, a view from the same side is not planned again


def after_frame(rooms: Rooms, coverage: Coverage, sensor: Sensor, look: Look, time: float) -> Rooms:
    """The rooms that a report has shown any cell of, at the camera's full range, with those cells seen at `time`."""
    report = look.report
    eye = report.pose or report.action.planned_pose
    if not (isinstance(coverage, CameraCoverage) and isinstance(sensor, CameraSensor) and eye):
        return {}
    if report.depth:
        look = look._replace(report=report._replace(depth=replace(report.depth, focal_length=None)))
    shown = sensor.observe(replace(coverage, rooms={}, camera=sensor.camera), look, np.ones(coverage.looks.shape))
    assert isinstance(shown, CameraCoverage)
    changed: dict[str, dict[str, Pictured]] = {}
    for name, room in shown.rooms.items():
        space = room.space
        kept = {surface: each for surface, each in rooms.get(name, {}).items() if surface in space.surfaces}
        for surface, cells in space.surfaces.items():
            sides = room.cells.target.sides.take(cells)
            if sides.any():
                earlier = _as_it_is(space, surface, kept)
                is_shown = sides[:, None] & BITS
                metres = np.hypot(*(space.points(cells)[:, :2] - eye[:2]).T).round(2)
                changed.setdefault(name, kept)[surface] = earlier._replace(
                    times=np.where(is_shown, time, earlier.times),
                    metres=np.where(is_shown, metres[:, None], earlier.metres),
                )
    return changed


class Frames:
    """Earlier frames as they bear on one target. Those of a surface count only after the last of `leads` there."""

    def __init__(self, past: Experience, blank: Coverage, fading: Fading, leads: list[Lead]) -> None:
        assert isinstance(blank, CameraCoverage)
        self._rooms = past.pictured
        self._reach = blank.at_resolution_of(past.focal_length, blank.camera).reach if past.focal_length else np.inf
        self._misses = max(1 - blank.detector.hit_rate, LEAST_MISS) ** LOOKS
        self._fading = fading
        self._leads = leads

    def laid_on(self, coverage: Coverage, before: Coverage | None = None) -> Coverage:
        """A first coverage with these frames in it, or one that follows `before` with its own frames weighed anew."""
        if not isinstance(coverage, CameraCoverage):
            return coverage
        earlier = before.rooms if isinstance(before, CameraCoverage) else {}
        rooms = dict(coverage.rooms)
        for name in self._rooms:
            room = coverage.room(name) if name in coverage.question.scene.nodes else None
            if room and not (name in earlier and earlier[name].cells is room.cells):
                rooms[name] = self._laid(coverage.question.scene, name, room)
        return replace(coverage, rooms=rooms)

    def missed(self, scene: Scene, cell: float, lead: Lead, fades: bool) -> float:
        """The likelihood of the frames since a sighting, for a thing that is where it was seen."""
        room = room_of(lead.place)
        space = space_of(scene, room, cell) if room in self._rooms else None
        surface = _surface_under(scene, space, lead) if space else None
        if space is None or surface is None:
            return 1.0
        times = self._times(space, room, surface)
        if lead.position:
            offsets = space.points(space.surfaces[surface])[:, :2] - lead.position[:2]
            times = times[[np.hypot(*offsets.T).argmin()]]
        times = np.where(times > lead.seen.time, times, -np.inf)
        stays = self._fading.stays(times) if fades else np.isfinite(times).astype(float)
        return float(self._likelihood(stays, np.zeros(len(times), dtype=np.intp)).mean())

    def _laid(self, scene: Scene, name: str, room: RoomBelief) -> RoomBelief:
        space = room.space
        leads = [lead for lead in self._leads if room_of(lead.place) == name]
        belief = room.cells.copy()
        for surface in space.surfaces.keys() & self._rooms[name].keys():
            there = (lead.seen.time for lead in leads if _surface_under(scene, space, lead) == surface)
            times = self._times(space, name, surface)
            counts = times > max(there, default=-np.inf)
            is_seen = counts.any(axis=1)
            cells = space.surfaces[surface][is_seen]
            stays = self._fading.stays(np.where(counts, times, -np.inf)[is_seen])
            recent: Array = (stays >= JUST_SEEN) @ BITS
            own = belief.target.sides.take(cells) & ~recent
            belief.target.likelihood.flat[cells] = self._likelihood(stays, own)
            belief.target.sides.flat[cells] = own | recent
        return replace(room, cells=belief)

    def _times(self, space: Space, room: str, surface: str) -> Floats:
        """(cells, sides): when each was seen from near enough to make the target out."""
        pictured = _as_it_is(space, surface, self._rooms[room])
        return np.where(pictured.metres <= self._reach, pictured.times, -np.inf)

    def _likelihood(self, stays: Floats, own: Array) -> Floats:
        """`stays` is (cells, sides), and `own` has the sides from which the present search has seen each cell."""
        order = stays.argsort(axis=1)
        later = BITS[order][:, ::-1].cumsum(axis=1)[:, ::-1]  # the sides that were seen at each time or after it
        sides = np.pad(later, ((0, 0), (0, 1))) | own[:, None]
        return missed_by_now(np.take_along_axis(stays, order, axis=1), self._misses[sides])


def _surface_under(scene: Scene, space: Space, lead: Lead) -> str | None:
    """None for a thing that is shut away, or on furniture without geometry."""
    tree = scene.tree
    node = tree.index.get(lead.place)
    if node is None or tree.lid[node, RELATIONS.index(lead.relation)] > tree.room[node]:
        return None
    return surface_of(scene, space, lead.place)


def _as_it_is(space: Space, surface: str, room: Mapping[str, Pictured]) -> Pictured:
    """For the cells that a surface has now. What was seen counts wherever the furniture stands as it did."""
    columns = space.columns(space.surfaces[surface])
    cells = (len(columns), SIDES)
    now = Pictured(_shape(space, surface), columns, times=np.full(cells, -np.inf), metres=np.zeros(cells))
    pictured = room.get(surface)
    if pictured is None or pictured.shape != now.shape:
        return now
    if np.array_equal(columns, pictured.columns):
        return pictured
    _, here, there = np.intersect1d(columns, pictured.columns, return_indices=True)
    now.times[here] = pictured.times[there]
    now.metres[here] = pictured.metres[there]
    return now


def _shape(space: Space, surface: str) -> int:
    box = space.pieces[surface][1:] if surface in space.pieces else ()
    numbers = np.array([space.cell, *space.outline.bounds, *box], dtype="<f8")
    return crc32((numbers.round(4) + 0.0).tobytes())  # adding 0 turns -0 into 0
