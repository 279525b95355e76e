"""What a search asks of a robot, and what the robot says back."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Literal, NamedTuple

from ..errors import Error
from ..reasoning import Target
from ..scene.schema import Node, default_type


class Outcome(StrEnum):
    FOUND = "found"
    PROBABLY_ABSENT = "probably absent"
    UNREACHABLE = "unreachable"
    OUT_OF_BUDGET = "out of budget"


class Action(NamedTuple):
    """One step. A look at furniture covers all that is in and on it and open; a look at a room, its floor."""

    action: Literal["go", "open", "look"]
    place: str
    pose: tuple[float, ...] | None = None  # [x, y] of the place or door; with a camera, (x, y, yaw, pan, tilt)
    chance: float = 0.0  # that the look which this step leads to finds the target
    seconds: float = 0.0
    reason: str = ""
    step: int | None = None  # numbers the actions of a search, so that a repeated report counts once


@dataclass(frozen=True)
class Sighting:
    """A thing in or on `place` or, with the relation `door`, a room that a door of `place` leads to.

    `place` defaults to that of the action, and `relation` to the usual one. `fields` are a file's keys for a
    node, and for a room also `door`, its position. A mapped thing that was carried here is known by its `id`
    among the fields, or by the place where it `was`.
    """

    name: str
    place: str | None = None
    relation: Literal["in", "on", "door"] | None = None
    fields: Mapping[str, Any] = field(default_factory=dict)
    was: str | None = None

    @staticmethod
    def of(seen: "Sighting | str | Mapping[str, Any]") -> "Sighting":
        """From a name, or from a mapping in which the fields stand beside `name`, `place`, `relation` and `was`."""
        if isinstance(seen, Sighting):
            return seen
        fields: dict[str, Any]
        fields = {"name": seen} if isinstance(seen, str) else dict(seen) if isinstance(seen, Mapping) else {}
        given: list[Any] = [fields.pop(key, None) for key in ("name", "place", "relation", "was")]
        name, place, relation, was = given
        if not isinstance(name, str) or not all(isinstance(text, str | None) for text in (place, relation, was)):
            raise Error(f"A sighting is a name, or a mapping whose 'name' and 'place' are text; not {repr(seen)[:80]}.")
        return Sighting(name, place, relation, fields, was)

    @staticmethod
    def all_of(seen: "Iterable[Sighting | str | Mapping[str, Any]]") -> tuple["Sighting", ...]:
        return tuple(map(Sighting.of, [seen] if isinstance(seen, str | Mapping | Sighting) else seen))

    @property
    def type(self) -> str:
        return str(self.fields.get("type") or default_type(self.name))

    def is_of(self, target: Target) -> bool:
        return self.relation != "door" and target.matches(Node(self.name, "/", "in", self.type))

    def to_dict(self) -> dict[str, Any]:
        own = {"name": self.name, "place": self.place, "relation": self.relation, "was": self.was}
        return {key: value for key, value in own.items() if value is not None} | dict(self.fields)


class Report(NamedTuple):
    """The arguments of `Search.report`."""

    action: Action
    seen: tuple[Sighting, ...] = ()
    found: bool = False
    failed: bool = False
    seconds: float | None = None
    pose: tuple[float, ...] | None = None
