"""Object search as a Gymnasium environment: the `gym` extra."""

import os
from typing import Any, Unpack

import numpy as np
from numpy.typing import NDArray

from ..errors import Error, MissingExtraError
from ..files import StrPath
from ..scene import HomeLike, as_scene, load
from ..search.policy import Choice
from ..sensors import Sensor
from .design import item_types
from .episodes import EpisodeOptions, begin, tell

try:
    import gymnasium
except ImportError:
    raise MissingExtraError("gym") from None

Arrays = dict[str, NDArray[Any]]
LONGEST = 1e9  # seconds, as a finite bound for the observation space


class SearchEnv(gymnasium.Env[Arrays, np.int64]):
    """An action searches one site: the walk, the openings and the look. Its reward is minus the seconds taken.

    The observation gives each site's `chance`, its cost in `seconds`, and the `action_mask`; `info["places"]` names
    the sites. A masked action costs a look and changes nothing. `reset(options={"target": ...})` picks the target;
    otherwise it is any of the home's items. The other options are those of `simulate`.
    """

    def __init__(
        self, home: "HomeLike | StrPath" = "family-house", render_mode: None = None, **options: Unpack[EpisodeOptions]
    ) -> None:
        self.home = as_scene(load(home) if isinstance(home, str | os.PathLike) else home)
        self.options = options
        self.targets = item_types(self.home)
        if not self.targets:
            raise Error("The apartment has no items to hide. List some in or on its furniture.")
        size = len(Sensor().views(self.home))
        self.action_space = gymnasium.spaces.Discrete(size)
        self.observation_space = gymnasium.spaces.Dict(  # type: ignore[assignment]
            chance=gymnasium.spaces.Box(0, 1, (size,)),
            seconds=gymnasium.spaces.Box(0, LONGEST, (size,)),
            action_mask=gymnasium.spaces.MultiBinary(size),
        )
        self._mask = np.zeros(size, dtype=np.int8)

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Arrays, dict[str, Any]]:
        super().reset(seed=seed)
        target = (options or {}).get("target") or str(self.np_random.choice(self.targets))
        episode: EpisodeOptions = {**self.options, "seed": int(self.np_random.integers(2**31))}
        self.search, self.world = begin(self.home, target, **episode)
        return self._observe()

    def step(self, action: np.int64) -> tuple[Arrays, float, bool, bool, dict[str, Any]]:
        before = self.world.seconds
        if self._mask[action]:
            for step in self._choice.route(int(self._mask[:action].sum())):
                report = self.world.perform(step._replace(step=self.search.steps))
                tell(self.search, self.world, report)
                if report.failed or self.world.shows(report):
                    break
        else:
            self.world.seconds += self.search.robot.look_seconds
        observation, info = self._observe()
        terminated = not self._mask.any()
        truncated = not terminated and self.world.seconds > self.search.setting.budget
        return observation, before - self.world.seconds, terminated, truncated, info

    def action_masks(self) -> NDArray[np.bool_]:
        return self._mask > 0

    def _observe(self) -> tuple[Arrays, dict[str, Any]]:
        self._choice = Choice(self.search.state, self.search.setting.strategy)
        self._mask = np.zeros_like(self._mask)
        chance = np.zeros(len(self._mask), dtype=np.float32)
        seconds = np.zeros(len(self._mask), dtype=np.float32)
        places = [""] * len(self._mask)
        if self._choice.wanted:
            situation = self._choice.situation
            self._mask[situation.sites] = 1
            chance[situation.sites] = situation.chance
            seconds[situation.sites] = situation.cost
            for site, place in zip(situation.sites, situation.places):
                places[site] = place
        success = self.world.holds_target(self.search.found_at)
        info = {"target": self.search.target.word, "places": places, "success": success}
        return {"chance": chance, "seconds": seconds, "action_mask": self._mask.copy()}, info


gymnasium.register("scenegraph_search/Search-v0", f"{__name__}:SearchEnv")
