"""The poses that one search has tried."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Annotated, Any, NamedTuple, Self

from pydantic import BeforeValidator, WrapSerializer

from ..scene import Scene
from ..sensors import Views
from ..sensors.correlation import Stand
from ..sensors.reports import Goal


class Site(NamedTuple):
    """A site by a name that outlasts changes to the map."""

    place: str
    is_inside: bool

    @staticmethod
    def of(scene: Scene, views: Views, number: int) -> "Site":
        return Site(scene.tree.paths[views.node[number]], bool(views.is_inside[number]))


def _from_pairs(pairs: Any) -> dict[Any, Any]:
    return {tuple(site): stands for site, stands in pairs}


# JSON's keys are text, so it is stored as pairs.
Stands = Annotated[
    dict[Site, tuple[Stand, ...]],
    BeforeValidator(_from_pairs),
    WrapSerializer(lambda each, write: [*write(each).items()]),
]


@dataclass(frozen=True, eq=False)
class Visits:
    stands: Stands = field(default_factory=dict)  # from which it has looked at each site
    spent: frozenset[Site] = frozenset()  # no side of them is left to look from
    aborts: Mapping[str, int] = field(default_factory=dict)  # how many goals in a row have failed at each place
    stuck: Mapping[str, int] = field(default_factory=dict)  # how often the robot had moved when each lid failed
    surveyed: Mapping[str, tuple[Goal, ...]] = field(default_factory=dict)  # the looks at each room to be explored

    def with_surveyed(self, room: str, goal: Goal) -> Self:
        return replace(self, surveyed={**self.surveyed, room: (*self.surveyed.get(room, ()), goal)})

    def with_aborts(self, place: str, count: int) -> Self:
        return self if count == self.aborts.get(place, 0) else replace(self, aborts={**self.aborts, place: count})
