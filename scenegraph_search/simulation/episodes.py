"""One search in a simulated world."""

from collections.abc import Callable
from typing import Any, NamedTuple, Unpack

import numpy as np

from ..errors import Error
from ..knowledge import Knowledge
from ..reasoning import Target
from ..reasoning.checking import checked_scene
from ..scene import HomeLike
from ..search import Search
from ..search.setting import DEFAULT_ROBOT, SharedOptions
from ..sensors import Report, Robot, Sensor
from .staging import Rules, first_map, staged
from .world import World

PAPER_ROBOT = Robot(sees_rooms=True, hit_rate=1)
WORLD_STREAM = 1 << 31  # keeps the world's random numbers apart from those of the search's steps


class EpisodeOptions(SharedOptions, total=False):
    """Those of a search, and those of its world."""

    world: Rules
    mapped: bool  # the robot starts with the rooms and the furniture, as by default; or else with one room
    sensor: Robot | Sensor | None  # the profile that is true, if `robot` is only assumed; or a sensor of your own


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
            report.action._asdict()
            | {"seconds": report.seconds, "seen": [seen.name for seen in report.seen], "failed": report.failed}
            for report in self.trace
        ]
        return self._asdict() | {"trace": trace}


def begin(home: HomeLike, target: str | Target, **options: Unpack[EpisodeOptions]) -> tuple[Search, World]:
    """A search, and the world in which `home` is the truth. `EpisodeOptions` describes the options."""
    knowledge = Knowledge.of(options.get("knowledge")).snapshot()
    wanted = Target.of(target).with_labels(knowledge)
    rules = options.pop("world", "default")
    mapped = options.pop("mapped", True)
    sensor = options.pop("sensor", None)
    truth = staged(checked_scene(home), rules)
    robot = _robot_in(rules, options.get("robot"))
    own_sensor = sensor if isinstance(sensor, Sensor) else None
    search_options: Any = {**options, "robot": robot, "sensor": own_sensor, "knowledge": knowledge}
    search = Search(first_map(truth, wanted, mapped), wanted, **search_options)

    true_robot = sensor if isinstance(sensor, Robot) else robot
    rng = np.random.default_rng([search.setting.seed, WORLD_STREAM])
    if own_sensor or not robot.camera:
        world = World(truth, wanted, true_robot, search.setting.task.sensor, rng)
    else:
        from .camera import CameraWorld

        true_robot = true_robot.model_copy(update={"camera": true_robot.camera or robot.camera})
        world = CameraWorld(truth, wanted, true_robot, search.setting.task.sensor, rng)
    world.at = search.start
    return search, world


def simulate(
    home: HomeLike,
    target: str | Target,
    *,
    watch: Callable[[Search], None] | None = None,
    **options: Unpack[EpisodeOptions],
) -> Episode:
    """Search `home`, which is the truth. `watch` is called before each action, and at the end.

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
        tell(search, world, world.perform(search.next_action()))
    optimum = world.optimum()
    return Episode(
        outcome=str(search.outcome),
        success=world.holds_target(search.found_at),
        found_at=search.found_at,
        seconds=world.seconds,
        metres=world.metres,
        opens=world.opens,
        best_metres=optimum.metres,
        best_opens=optimum.opens,
        trace=search.reports,
    )


def tell(search: Search, world: World, report: Report) -> None:
    """Give the search a report. Where the home has the very thing, whatever only may be it is checked and rejected."""
    search.take(report)
    while search.state.candidates and world.instances:
        search.reject()


def _robot_in(rules: Rules, robot: Robot | None) -> Robot:
    if rules != "paper":
        return robot or DEFAULT_ROBOT
    if robot is None:
        return PAPER_ROBOT
    if robot.camera:
        raise Error("In the paper's world a robot sees whole rooms. Use the default world for one with a camera.")
    return robot.model_copy(update={"sees_rooms": True})
