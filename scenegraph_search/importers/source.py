"""What a reader finds in another tool's file, before any repair."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated, Literal, NamedTuple

from pydantic import BaseModel, BeforeValidator, ConfigDict

from ..errors import Error
from ..knowledge import Kind, understand, vocabulary
from ..scene.schema import MAX_NODES, Point, Relation

Action = Literal["repaired", "omitted"]
Number = Annotated[float, BeforeValidator(lambda value: math.nan if value is None else value)]  # JSON has no NaN
Triple = tuple[Number, Number, Number]


class Record(BaseModel):
    """The part of a file that a reader needs. Ids become text, so that none loses a digit."""

    model_config = ConfigDict(coerce_numbers_to_str=True, defer_build=True)


class Note(NamedTuple):
    """One kind of repair or omission, and the source's ids of all that it concerns."""

    action: Action
    message: str
    ids: list[str]


@dataclass(eq=False)
class Entity:
    """A room or a thing, in metres with z up. None stands for what the source does not say."""

    id: str | None
    type: str
    name: str = ""  # if the source has one that people use
    is_room: bool = False
    holders: list[tuple[str, Relation | None]] = field(default_factory=list)  # keys of Source.entities
    closed: bool | None = None
    position: Point | None = None
    size: Point | None = None
    yaw: float | None = None
    top: float | None = None  # the height of what stands on the floor, where there is no size to tell it
    outline: list[Point] | None = None
    stands: bool = False  # the source vouches that it is furniture, whatever its type suggests
    elsewhere: dict[str, float] = field(default_factory=dict)

    @cached_property
    def kind(self) -> Kind | None:
        return None if self.is_room else vocabulary().kind(understand(self.type, furniture=True).type)

    def is_a(self, *types: str) -> bool:
        return bool(self.kind and set(types).intersection(vocabulary().lineage(self.kind.name)))

    @property
    def is_furniture(self) -> bool:
        return self.stands or bool(self.kind and self.kind.furniture)

    @property
    def volume(self) -> float:
        """As measured, else as is typical of its type."""
        return math.prod(max(side, 0.01) for side in self.size or (self.kind.size if self.kind else (0.3,) * 3))

    @property
    def height(self) -> float:
        """Of its centre; NaN if unknown, so that every comparison fails."""
        return self.position[2] if self.position and len(self.position) > 2 else math.nan

    @property
    def span(self) -> tuple[float, float]:
        """The heights of its bottom and its top."""
        if self.size:
            return self.height - self.size[2] / 2, self.height + self.size[2] / 2
        return (0, self.top) if self.top else (self.height, math.nan)


class Doorway(NamedTuple):
    id: str | None
    rooms: tuple[str, ...]
    position: Point | None = None
    closed: bool = False


@dataclass
class Source:
    name: str = ""
    entities: dict[str, Entity] = field(default_factory=dict)
    doors: list[Doorway] = field(default_factory=list)
    start: str | Point | None = None  # the key of a room or thing, or a position
    rooms_only: bool = False  # the format never says which furniture holds a thing
    spare_room: str = "room"  # the type of the room for things that have none
    _notes: dict[tuple[Action, str], list[str]] = field(default_factory=dict)

    def add(self, entity: Entity) -> str:
        """Returns the key by which others refer to it: its id, unless that is taken."""
        if len(self.entities) >= MAX_NODES:
            raise Error(f"More than the limit of {MAX_NODES:,} rooms and things.")
        key = entity.id or ""
        if key in self.entities:
            self.repaired("Share an id with another; both are kept.", entity.id)
            key = f"{key}\0{len(self.entities)}"
        self.entities[key] = entity
        return key

    def repaired(self, message: str, *ids: str | None) -> None:
        self._note("repaired", message, ids)

    def omitted(self, message: str, *ids: str | None) -> None:
        self._note("omitted", message, ids)

    def _note(self, action: Action, message: str, ids: Iterable[str | None]) -> None:
        if given := [id_ for id_ in ids if id_ is not None]:
            self._notes.setdefault((action, message), []).extend(given)

    @property
    def notes(self) -> list[Note]:
        return [Note(action, message, list(dict.fromkeys(ids))) for (action, message), ids in self._notes.items()]


def z_up(point: Point) -> Point:
    """From Unity's left-handed frame with y up. Swapping two axes keeps the view from above unmirrored."""
    return point[0], point[2], point[1]


def rectangle(centre: Point, size: Point) -> list[Point]:
    return [(centre[0] + i * size[0] / 2, centre[1] + j * size[1] / 2) for i, j in ((-1, -1), (1, -1), (1, 1), (-1, 1))]


def quaternion_yaw(w: float, x: float, y: float, z: float) -> float:
    return math.atan2(2 * (w * z + x * y), w * w + x * x - y * y - z * z)
