"""What a robot knows in one search: its map, where it is, what is open, and how well each place has been seen."""

from collections import Counter
from collections.abc import Callable, Sequence
from math import log

import numpy as np
from numpy.typing import NDArray

from ..errors import Error
from ..inference.semiring import ZERO, Floats, Ints
from ..reasoning import Model
from ..reasoning.answers import answer
from ..scene import Apartment
from ..scene.layout import Layout, door_position, room_of, stop_of
from ..scene.schema import Point
from .actions import Sighting
from .mapping import MapUpdate
from .robot import Detector

CONFIRMED = 0.99  # the belief at which a detection that may be a false alarm ends the search
OVERWHELMING = 1e8  # the likelihood ratio that ends it even where knowledge says that the target cannot be


class Belief:
    """`home` takes each sighting at once. `model` is made from it, as `compiled`, only when that can matter.

    `history` is the log likelihood of all looks for each slot of the model, relative to the target being absent.
    """

    def __init__(self, home: Apartment, model_of: Callable[[Apartment], Model], detector: Detector, at: str) -> None:
        self.home, self._model_of, self.detector = home.copy(), model_of, detector
        self.compiled, self.model = self.home, model_of(self.home)
        self.history = np.zeros((len(self.model.tree), 2))
        self.is_open = np.arange(len(self.model.tree)) == 0
        self.at = stop_of(at)
        self.failures = Counter[tuple[str, str]]()
        self.blocked: frozenset[str] = frozenset()  # rooms that cannot be entered
        self._ground = self.home  # rooms and furniture change seldom, and distances are dear
        self.stale = False
        self._columns: tuple[Model | None, Apartment | None, Ints] = None, None, np.zeros(0, dtype=np.intp)

    @property
    def layout(self) -> Layout:
        return Layout.of(self._ground, self.blocked)

    def metres(self, nodes: Ints) -> Floats:
        """From the robot to rooms and pieces of furniture of the model."""
        ground, layout = self._ground, self.layout
        stops = ground.cached(
            "stops", lambda: {p: i for i, p in enumerate(p for p in ground.nodes if p.count("/") < 2)}
        )
        spots = ground.cached(("spots", self.blocked), lambda: layout.spots(list(stops)))
        row = ground.cached(("metres", self.blocked, self.at), lambda: layout.distances([self.at], spots)[0])
        if self._columns[0] is not self.model or self._columns[1] is not ground:
            self._columns = self.model, ground, np.array([stops.get(path, -1) for path in self.model.tree.paths])
        return np.asarray(row[self._columns[2][nodes]])

    def rooms_between(self, origin: str, goal: str) -> list[str]:
        ways = self._ground.cached(("ways", self.blocked, origin), dict[str, list[str]])
        if goal not in ways:
            ways[goal] = self.layout.rooms_between(origin, goal)
        return ways[goal]

    def door(self, room: str, other: str) -> Point | None:
        home = self._ground
        linked = other in home.doors.get(room, ())
        return home.cached(("door", room, other), lambda: door_position(home, room, other)) if linked else None

    def see(self, sightings: Sequence[Sighting], place: str) -> str | None:
        """Put sightings on the map, all or none. Returns the place that holds the target, if that is among them."""
        if not sightings:
            return None
        index = self.model.tree.index
        opened = place in index and bool(self.is_open[index[place]])
        update = MapUpdate(self.home, place, opened, self.model.target, trusted=not self.detector.false_alarm_rate)
        for sighting in sightings:
            update.see(sighting)
        if place not in update.home.nodes:
            raise Error(f"A report about {place!r} cannot also say that it stands elsewhere.")
        if update.changed:
            self.refresh(items=bool(update.moves))  # what moves takes along the history that it had before
            self.home, self.stale = update.home, True
            self._ground = update.home if update.new_ground else self._ground
            if update.new_sites or update.new_ground:
                self.refresh(moved=update.moved)
        return update.holder

    def refresh(self, items: bool = True, moved: Callable[[str], str] = str) -> None:
        """Compile the map again if it has changed, unless new `items` are all that it has, and do not matter."""
        if not (self.stale and items):
            return
        before = {moved(path): i for i, path in enumerate(self.model.tree.paths)}
        self.compiled, self.model, self.stale = self.home, self._model_of(self.home), False
        tree = self.model.tree
        source = np.array([before.get(path, -1) for path in tree.paths])
        self.history, self.is_open = self.history[source], self.is_open[source] & (source >= 0)
        for i in np.flatnonzero(source < 0).tolist():  # an item was covered by the looks that covered its place
            hidden = (tree.lid[i] == i) | (tree.depth[i] <= 2)
            self.history[i] = np.where(hidden, 0, self.history[tree.parent[i], tree.edge[i]])
        self.at = self.at if self.at in tree.index else room_of(self.at)

    def take(self, action: str, place: str, failed: bool, sees_rooms: bool, missed: bool) -> None:
        """Take in an action. One that failed is no evidence."""
        if failed:
            self.failures[action, place] += 1
            return
        self.refresh(items=place not in self.model.tree.index)
        tree = self.model.tree
        i = tree.index[place]
        is_door = action == "open" and tree.depth[i] == 1 and not sees_rooms
        self.at = self.at if is_door else stop_of(place)
        self.failures.pop((action, place), None)
        self._open(i if action == "open" or tree.depth[i] == 1 else tree.around[i])
        if missed and (action == "look" or (action == "open" and sees_rooms)):
            hit, alarm = self.detector.hit_rate, self.detector.false_alarm_rate
            self.history[self._covered(place, sees_rooms)] += log((1 - hit) / (1 - alarm)) if hit < 1 else ZERO

    def detect(self, place: str, sees_rooms: bool) -> bool:
        """Take in a report of the target, and say whether it can be believed."""
        if not self.detector.false_alarm_rate:
            return True
        self.refresh()
        covered = self._covered(place, sees_rooms)
        ratio = log(self.detector.hit_rate / self.detector.false_alarm_rate)
        self.history[covered] = np.nan_to_num(self.history[covered], neginf=-log(OVERWHELMING)) + ratio
        believed = answer(self.model, self.history).chances[covered].sum() >= CONFIRMED
        return bool(believed or (self.history[covered] >= log(OVERWHELMING)).any())

    def _open(self, i: int) -> None:
        """A node is open, and so must be all that hides it."""
        tree = self.model.tree
        while i:
            self.is_open[i] = True
            i = tree.around[i]

    def _covered(self, place: str, sees_rooms: bool) -> NDArray[np.bool_]:
        tree = self.model.tree
        i = tree.index[place]
        end = tree.end[i] if sees_rooms or tree.depth[i] > 1 else i + 1
        covered = np.zeros(self.history.shape, dtype=bool)
        covered[i:end] = self.is_open[tree.lid[i:end]]
        return covered
