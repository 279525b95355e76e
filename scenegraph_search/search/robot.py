"""A robot's profile: how fast it acts, and how well it sees."""

from math import radians
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from ..errors import Error, FileError, Problem, suggest
from ..files import StrPath, read_bytes
from ..knowledge import understand, vocabulary
from ..metric.camera import Camera
from ..scene.document import line_of, parse

Seconds = Annotated[float, Field(ge=0, le=1e5)]


class Settings(BaseModel):
    """Values that users type, in code or in YAML."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    def __init__(self, /, **values: Any) -> None:
        try:
            super().__init__(**{key.strip().casefold().replace(" ", "_"): value for key, value in values.items()})
        except ValidationError as error:
            raise SettingsError([(e["loc"], self._message(e)) for e in error.errors()]) from None

    @classmethod
    def _message(cls, error: Any) -> str:
        key = ".".join(map(str, error["loc"]))
        if error["type"] == "extra_forbidden":
            return f"Unknown key {key!r}.{suggest(key, cls.model_fields)}"
        return f"{key}: {error['msg'].removeprefix('Value error, ').removesuffix('.')}.".lstrip(": ")

    @classmethod
    def load(cls, path: StrPath) -> Self:
        document, problems = parse(read_bytes(path, 2**20), str(path))
        if not isinstance(document, dict):
            raise FileError.at(path, 1, f"Expected keys such as {next(iter(cls.model_fields))!r}.")
        lines = {key.casefold(): line_of(document, key) for key in document}
        try:
            settings = cls(**document)
        except SettingsError as error:
            problems += [
                Problem(str(path), lines.get(where[0], 1) if where else 1, text) for where, text in error.args[0]
            ]
        if problems:
            raise FileError(problems)
        return settings


class SettingsError(Error, ValueError):
    """Holds pairs of a key's path and a message. Being a ValueError, it is collected by the settings around it."""

    def __str__(self) -> str:
        return " ".join(message for _, message in self.args[0])


class Detector(Settings):
    """The chance that one look reports the target where it is, and where it is not."""

    hit_rate: float = Field(default=0.9, ge=0.01, le=1)
    false_alarm_rate: float = Field(default=0, ge=0, lt=1)

    @model_validator(mode="after")
    def _informative(self) -> Self:
        if self.hit_rate < 1.5 * self.false_alarm_rate:
            raise ValueError("the hit rate should be at least 1.5 times the false alarm rate")
        return self


class CameraSettings(Settings):
    """A camera on a round base. Lengths are metres, and angles radians, with up and anticlockwise positive."""

    fov: float = Field(radians(60), ge=0.1)
    vertical_fov: float | None = Field(radians(45), ge=0.1)  # None for a flat wedge that holds every height
    near: float = 0.3
    range: float = Field(2.5, le=30)  # within which the detector has its hit rate
    height: float = 1.2
    pan: tuple[float, float] = (0, 0)  # lowest and highest
    tilt: tuple[float, float] = (-1, 0.5)
    radius: float = Field(0.2, ge=0, le=2)  # of the base
    cell: float = Field(0.05, ge=0.01, le=0.2)

    @property
    def frustum(self) -> Camera:
        return Camera(self.fov, self.range, self.near, self.height, self.vertical_fov, self.pan, self.tilt)

    @model_validator(mode="after")
    def _possible(self) -> Self:
        try:
            self.frustum  # noqa: B018
        except Error as error:
            raise ValueError(str(error)) from None
        return self


class Robot(Detector):
    """A robot. Its own rates hold for every type that has none under `detectors`."""

    speed: float = Field(default=0.5, ge=1e-3, le=100)  # metres a second
    open_seconds: Seconds = 8
    look_seconds: Seconds = 3
    reach: float = Field(default=2.0, gt=0)  # it opens nothing that lies wholly above this height
    sees_rooms: bool = False  # one look, or opening a door, shows all that is not inside something closed
    detectors: dict[str, Detector] = Field(default_factory=dict)
    camera: CameraSettings | None = None  # with one, a look covers only what its picture shows

    @model_validator(mode="after")
    def _one_way_to_see(self) -> Self:
        if self.camera and self.sees_rooms:
            raise ValueError("a robot has a camera or sees whole rooms, not both")
        return self

    def detector(self, name: str) -> Detector:
        """The rates for a type, or for its nearest category that has any."""
        by_type = {understand(word).type: detector for word, detector in self.detectors.items()}
        return next((by_type[kin] for kin in vocabulary().lineage(understand(name).type) if kin in by_type), self)
