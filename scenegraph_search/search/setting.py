"""The options of a search, and how it begins."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import inf
from numbers import Integral
from typing import TypedDict

from ..errors import Error, suggest
from ..language import resolve_place
from ..reasoning import Assumptions, Evidence, Factor, Hint, Target, Weights
from ..reasoning.assumptions import KnowledgeLike, MemoryLike
from ..reasoning.checking import checked_scene, refuse_people
from ..reasoning.factors.own_prior import PriorLike
from ..reasoning.finds import Finds, with_finds
from ..reasoning.model import searched_paths
from ..scene import Apartment, HomeLike, Scene
from ..sensors import Robot, Sensor
from ..sensors.choosing import sensor_of
from .belief import Belief
from .recognising import Rejection
from .strategies import Strategy
from .task import Task

DEFAULT_ROBOT = Robot()


class SharedOptions(TypedDict, total=False):
    """What real and simulated searches take beside the home and the targets."""

    strategy: Strategy | str  # how to choose the next place; "planner" by default
    robot: Robot | None  # how fast it acts, and how well it sees
    start: str | None  # where the robot is; by default the home's start
    budget: float  # seconds after which to give up
    seed: int
    searched: Iterable[str]  # places that are known not to hold the target
    found: Finds | None  # objects that have just been found, with their places
    knowledge: KnowledgeLike  # these are as for `where`
    prior: PriorLike | None
    memory: MemoryLike
    hints: Iterable[Hint | str]
    weights: Weights | str
    factors: Sequence[Factor]
    evidence: Sequence[Evidence]


class SearchOptions(SharedOptions, total=False):
    """What `Search`, `Collection` and `plan` take."""

    sensor: Sensor | None  # what a look covers, if not what the robot's profile says


@dataclass(frozen=True, eq=False)
class Setting:
    """A search's options, checked, and out of reach of whatever the caller changes afterwards."""

    scene: Scene  # the first map
    task: Task
    strategy: Strategy
    start: str
    searched: list[str]
    found: dict[str, str]
    budget: float
    seed: int

    @staticmethod
    def of(
        home: "HomeLike | None", targets: Sequence[Target], options: SearchOptions, resumed: bool = False
    ) -> "Setting":
        for name in options:
            if name not in SearchOptions.__annotations__:
                raise Error(f"A search has no option {name!r}.{suggest(name, SearchOptions.__annotations__)}")
        scene = _first_map(home)
        budget = options.get("budget", inf)
        seed = options.get("seed", 0)
        if not (budget >= 0 and isinstance(seed, Integral) and seed >= 0):
            raise Error("The budget is in seconds, and the seed a whole number. Neither can be negative.")
        start = options.get("start")
        if not isinstance(start, str | None):
            raise Error(f"The start is the name of a room or a piece of furniture, not {start!r:.60}.")
        assumptions = Assumptions.of(
            knowledge=options.get("knowledge"),
            memory=options.get("memory"),
            hints=options.get("hints", ()),
            weights=options.get("weights", "default"),
            factors=options.get("factors", ()),
            evidence=options.get("evidence", ()),
            prior=options.get("prior"),
        )
        targets = [target.with_labels(assumptions.knowledge) for target in targets]
        if not resumed:  # version 1 began such searches
            refuse_people(scene, targets, assumptions.knowledge)
        robot = options.get("robot") or DEFAULT_ROBOT
        sensor = options.get("sensor") or sensor_of(robot, assumptions.hints)
        if not (isinstance(robot, Robot) and isinstance(sensor, Sensor)):
            raise Error("robot= takes an sgs.Robot, and sensor= an instance of a subclass of sgs.Sensor.")
        task = Task(
            tuple(targets), assumptions, robot.model_copy(deep=bool(robot.detectors or robot.confusions)), sensor
        )
        task.check_labels()
        return Setting(
            scene=scene,
            task=task,
            strategy=Strategy.of(options.get("strategy", "planner")),
            start=resolve_place(scene, start) if start else scene.start,
            searched=searched_paths(scene, options.get("searched", ())),
            found={word: resolve_place(scene, place) for word, place in (options.get("found") or {}).items()},
            budget=budget,
            seed=seed,
        )

    def first_belief(self, rejections: Sequence[Rejection] = ()) -> Belief:
        rejected = {(str(rejection.target), rejection.place) for rejection in rejections}
        finds = {word: place for word, place in self.found.items() if (word, place) not in rejected}
        scene, found = with_finds(self.scene, self.task.targets, finds)
        belief = Belief.at_start(self.task, scene, self.start, self.searched, found).with_rejections(rejections)
        belief.model(self.strategy.weights_for(self.task.assumptions.weights))  # a bad hint or memory is refused now
        return belief


def _first_map(home: "HomeLike | None") -> Scene:
    scene = None if home is None else checked_scene(home)
    if scene is None or not scene.nodes:
        empty = Apartment()
        empty.add("start")
        return empty.snapshot()
    return scene
