"""One search in a simulated world."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ..errors import Error
from ..reasoning import Target
from ..scene import Apartment
from ..search import Report, Robot, Search
from .world import PAPER_ROBOT, Rules, World, first_map, staged


class Episode(NamedTuple):
    outcome: str
    success: bool  # it ended as found, and the target really is there
    found_at: str | None
    seconds: float
    metres: float
    opens: int
    best_metres: float
    best_opens: int
    trace: list[Report]

    def to_dict(self) -> dict[str, Any]:
        trace = [
            r.action._asdict() | {"seconds": r.seconds, "seen": [s.name for s in r.seen], "failed": r.failed}
            for r in self.trace
        ]
        return self._asdict() | {"trace": trace}


def begin(
    home: Apartment,
    target: str | Target,
    *,
    world: Rules = "default",
    mapped: bool = True,
    robot: Robot | None = None,
    sensor: Robot | None = None,
    seed: int = 0,
    **options: Any,
) -> tuple[Search, World]:
    """A search and its world. `robot` is what the search assumes, and `sensor` what is true of it, if that differs."""
    wanted, truth = Target.of(target), staged(home, world)
    robot = robot or (PAPER_ROBOT if world == "paper" else Robot())
    if world == "paper" and robot.camera:
        raise Error("In the paper's world a robot sees whole rooms. Use the default world for one with a camera.")
    robot = robot.model_copy(update={"sees_rooms": True}) if world == "paper" and not robot.sees_rooms else robot
    search = Search(first_map(truth, wanted, mapped), wanted, robot=robot, seed=seed, **options)
    true_robot = sensor.model_copy(update={"sees_rooms": robot.sees_rooms}) if sensor else robot
    rng = np.random.default_rng([seed, 1 << 31])
    if not robot.camera:
        return search, World(truth, wanted, true_robot, rng)
    from .camera import CameraWorld

    true_robot = true_robot.model_copy(update={"camera": true_robot.camera or robot.camera})
    return search, CameraWorld(truth, wanted, true_robot, rng)


def simulate(
    home: Apartment, target: str | Target, *, watch: Callable[[Search], None] | None = None, **options: Any
) -> Episode:
    """Search `home`, which is the truth. `watch` is called before each action, and at the end.

    The options are those of `begin` and of `Search`.

    >>> from scenegraph_search import load
    >>> simulate(load("studio"), "milk").found_at
    'kitchen/fridge'
    """
    search, world = begin(home, target, **options)
    while True:
        if watch:
            watch(search)
        if search.done:
            break
        search.report(*world.perform(search.next_action()))
    totals = world.seconds, world.metres, world.opens, *world.best()
    return Episode(str(search.outcome), world.holds_target(search.found_at), search.found_at, *totals, search.reports)
