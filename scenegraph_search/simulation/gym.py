"""Object search as a Gymnasium environment: the `gym` extra."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import Error, MissingExtraError
from ..scene import Apartment, load
from ..search.sites import Sites
from .comparison import item_types
from .episodes import begin

try:
    import gymnasium
except ImportError:
    raise MissingExtraError("gym") from None

Observation = dict[str, NDArray[Any]]
LONGEST = 1e9  # seconds, as a finite bound for the observation space


class SearchEnv(gymnasium.Env[Observation, np.int64]):
    """An action searches one site: the walk, the openings and the look. Its reward is minus the seconds taken.

    The observation gives each site's `chance`, its cost in `seconds`, and the `action_mask`; `info["places"]` names
    the sites. A masked action costs a look and changes nothing. `reset(options={"target": ...})` picks the target;
    otherwise it is any of the home's items. The other options are those of `simulate`.
    """

    def __init__(self, home: Apartment | str = "family-house", render_mode: None = None, **options: Any) -> None:
        self.home, self.options = load(home) if isinstance(home, str) else home, options
        self.targets, size = item_types(self.home), len(Sites.of(self.home, False).node)
        if not self.targets:
            raise Error("The apartment has no items to hide. List some in or on its furniture.")
        self.action_space = gymnasium.spaces.Discrete(size)
        self.observation_space = gymnasium.spaces.Dict(  # type: ignore[assignment]
            chance=gymnasium.spaces.Box(0, 1, (size,)),
            seconds=gymnasium.spaces.Box(0, LONGEST, (size,)),
            action_mask=gymnasium.spaces.MultiBinary(size),
        )
        self._mask = np.zeros(size, dtype=np.int8)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        target = (options or {}).get("target") or str(self.np_random.choice(self.targets))
        self.search, self.world = begin(self.home, target, seed=int(self.np_random.integers(2**31)), **self.options)
        return self._observe()

    def step(self, action: np.int64) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        search, before = self.search, self.world.seconds
        if self._mask[action]:
            search.route = self._choice.route(int(self._mask[:action].sum()))
            while search.route:
                search.report(*self.world.perform(search.route[0]._replace(step=len(search.reports))))
        else:
            self.world.seconds += search.robot.look_seconds
        observation, info = self._observe()
        ended = not self._mask.any()
        return observation, before - self.world.seconds, ended, not ended and self.world.seconds > search.budget, info

    def action_masks(self) -> NDArray[np.bool_]:
        return self._mask > 0

    def _observe(self) -> tuple[Observation, dict[str, Any]]:
        self._choice, self._mask = self.search.choice(), np.zeros_like(self._mask)
        chance, seconds = np.zeros((2, len(self._mask)), dtype=np.float32)
        places = [""] * len(self._mask)
        if not self._choice.outcome and self.search.found_at is None:
            s = self._choice.situation
            chance[s.sites], seconds[s.sites], self._mask[s.sites] = s.chance, s.cost, 1
            for site, place in zip(s.sites, s.places):
                places[site] = place
        success = self.world.holds_target(self.search.found_at)
        info = {"target": self.search.target.word, "places": places, "success": success}
        return {"chance": chance, "seconds": seconds, "action_mask": self._mask.copy()}, info


gymnasium.register("scenegraph_search/Search-v0", f"{__name__}:SearchEnv")
