"""The observe-reason-act loop that a robot drives."""

from collections.abc import Iterable, Mapping, Sequence
from math import inf
from typing import TYPE_CHECKING, Any

import numpy as np

from ..errors import Error
from ..files import StrPath
from ..knowledge import Knowledge
from ..knowledge.pool import TableLike
from ..reasoning import Answer, Evidence, Model, Target, Weights
from ..reasoning.answers import answer
from ..reasoning.doubts import WhereToLook, doubts
from ..reasoning.hints import Hint, parse_hints
from ..reasoning.model import as_list
from ..reasoning.queries import MemoryLike, gather
from ..scene import Apartment
from .actions import Action, Outcome, Report, Sighting
from .belief import Belief
from .choices import Choice
from .robot import Robot
from .situation import Situation
from .strategies import Strategy

if TYPE_CHECKING:
    from ..sensors.camera.room import HeatMap
    from .frames import CameraBelief

DEFAULT_ROBOT = Robot()


class Search:
    """A search for `target` that starts from what `home` says, be that a full map or one empty room.

    >>> from scenegraph_search import load
    >>> search = Search(load("studio"), "yoghurt")
    >>> while not search.done:
    ...     action = search.next_action()
    ...     search.report(action, found=action.action == "look" and action.place == "kitchen/fridge")
    >>> search.outcome.value, search.found_at
    ('found', 'kitchen/fridge')
    """

    def __init__(
        self,
        home: Apartment | None,
        target: str | Target,
        *,
        strategy: Strategy | str = "planner",
        robot: Robot | None = None,
        knowledge: "Knowledge | TableLike | None" = None,
        memory: "MemoryLike | None" = None,
        hints: Iterable[Hint | str] = (),
        evidence: Sequence[Evidence] = (),
        searched: Iterable[str] = (),
        start: str | None = None,
        budget: float = inf,
        seed: int = 0,
    ) -> None:
        if home is None or not home.nodes:
            home = Apartment()
            home.add("start")
        if not budget >= 0 or seed < 0:
            raise Error("The budget, in seconds, and the seed cannot be negative.")
        self.target, self.strategy, self.robot = Target.of(target), Strategy.of(strategy), robot or DEFAULT_ROBOT
        self.knowledge, self.evidence, self.budget, self.seed = Knowledge.of(knowledge), evidence, budget, seed
        self.memory, self.hints = memory, parse_hints(hints)
        self._factors = [*evidence, *gather(self.hints, memory)]
        self.start = home.resolve(start) if start else home.start
        self.searched = [home.resolve(place) for place in as_list(searched)]
        basis = home, self.model_of, self.robot.detector(self.target.word), self.start
        self._camera: CameraBelief | None = None
        if self.robot.camera:
            from . import frames

            self._camera = frames.CameraBelief(*basis, self.robot.camera, self.hints)
        self.state: Belief = self._camera or Belief(*basis)
        self.state.history += self.state.model.history(self.searched)
        self.first_home = self.state.home
        self.reports: list[Report] = []
        self.route: list[Action] = []  # what is left of the way to the next look
        self.seconds = 0.0
        self.found_at: str | None = None
        self._steps: list[Action] = []
        self._detections: set[int] = set()  # the steps that reported the target
        self._outcome: Outcome | None = None

    @property
    def home(self) -> Apartment:
        """The map, with all that has been seen."""
        return self.state.home.copy()

    @property
    def steps(self) -> int:
        """How many actions have been reported."""
        return len(self._steps)

    @property
    def at(self) -> str:
        """The room or piece of furniture where the robot is."""
        return self.state.at

    @property
    def belief(self) -> Answer:
        self.state.refresh()
        return answer(self.state.model, self.state.history)

    @property
    def heat_maps(self) -> dict[str, "HeatMap"]:
        """With a camera, the belief over the cells of each room that has geometry."""
        return self._camera.heat_maps() if self._camera else {}

    @property
    def outcome(self) -> Outcome | None:
        """How the search ended; None while it goes on."""
        if self.found_at is not None:
            return Outcome.FOUND
        if not self.route and not self._outcome:
            choice = self.choice()
            self._outcome = choice.outcome
            self.route = [] if choice.outcome else choice.route(self.choose(choice.situation))
        if self.route and self.seconds + self.route[0].seconds > self.budget:
            return Outcome.OUT_OF_BUDGET
        return self._outcome

    @property
    def done(self) -> bool:
        return self.outcome is not None

    def next_action(self) -> Action:
        """What to do next. Until it is reported, asking again gives the same."""
        if outcome := self.outcome:
            raise Error(f"The search has ended: {outcome}.")
        return self.route[0]._replace(step=self.steps)

    def report(
        self,
        action: Action,
        seen: Iterable[Sighting | str | Mapping[str, Any]] = (),
        found: bool = False,
        failed: bool = False,
        seconds: float | None = None,
        pose: Sequence[float] | None = None,
        detections: Iterable[Any] = (),
    ) -> None:
        """Say what came of an action: what was `seen`, that the target was `found`, or that it `failed`.

        Further reports of one action add what they newly saw, and nothing else. `seconds` is the time that
        it really took. The action may also be one of the robot's own choosing, without a `step`.
        With a camera, a report is a frame: the `pose` that it was taken from, and `detections` such as (name, x, y).
        """
        took = action.seconds if seconds is None else seconds
        if action.action not in ("go", "open", "look") or not 0 <= took < inf:
            raise Error("An action is 'go', 'open' or 'look', and takes a finite time that is not negative.")
        sightings, camera = Sighting.all_of(seen), self._camera
        if camera:
            pose, located = camera.read(action, pose, detections)
            sightings += located
        elif pose is not None or detections:
            raise Error("A pose and detections need a camera, such as Robot(camera={}).")
        step, belief = self._step_of(action), self.state
        report, is_new = (
            Report(action._replace(step=step), sightings, bool(found), failed, seconds, pose),
            step == len(self._steps),
        )
        if not is_new and report in reversed(self.reports):
            return
        place = belief.home.resolve(action.place)
        holder = belief.see(sightings, place) or (place if found else None)
        self.reports.append(report)
        as_planned = is_new and self.route and self.route[0][:2] == (action.action, place) and not (failed or holder)
        is_view = camera is not None and camera.is_view(action, pose)
        if is_new:
            self._steps.append(action)
            self.seconds += took
            belief.take(action.action, place, failed, self.robot.sees_rooms, missed=holder is None and not is_view)
        if camera:
            camera.watch(report, is_view, is_new)
        if holder and step not in self._detections:
            self._detections.add(step)
            self.found_at = self.found_at or (holder if belief.detect(holder, self.robot.sees_rooms) else None)
        learned = sightings or (self.robot.sees_rooms and action.action == "open")
        self.route, self._outcome = self.route[1:] if as_planned and not learned else [], None

    def choice(self) -> Choice:
        """The decision at hand."""
        self.state.refresh(items=bool(self.strategy.weights.context))
        if self._camera:
            from .viewing import ViewChoice

            return ViewChoice(self._camera, self.robot, self.strategy.maximise)
        return Choice(self.state, self.robot, self.strategy.maximise)

    def choose(self, situation: Situation) -> int:
        # A generator for each step makes a resumed search choose as the original would.
        return self.strategy.choose(situation, np.random.default_rng([self.seed, self.steps]))[0]

    def save(self, path: StrPath) -> None:
        """Write the search to a file, from which `Search.load` resumes it."""
        from .saving import save

        save(self, path)

    @staticmethod
    def load(path: StrPath, *, strategy: Strategy | None = None, evidence: Sequence[Evidence] = ()) -> "Search":
        """Resume a saved search. A strategy or evidence of your own is not in the file: pass it again."""
        from .saving import load

        return load(path, strategy, evidence)

    def model_of(self, home: Apartment, weights: Weights | None = None) -> Model:
        factors = [*self._factors, WhereToLook()] if doubts(home) else self._factors
        return Model.of(home, self.target, self.knowledge, weights or self.strategy.weights, factors)

    def _step_of(self, action: Action) -> int:
        steps = self._steps
        if action.step is None:
            return len(steps) - bool(steps and steps[-1][:2] == action[:2])
        if not 0 <= action.step <= len(steps) or (action.step < len(steps) and steps[action.step][:2] != action[:2]):
            raise Error(f"Step {action.step} of this search is not to {action.action} {action.place!r}.")
        return action.step
