"""Which of a report's sightings are of a target, or may be."""

from collections.abc import Sequence
from dataclasses import replace
from math import dist
from typing import NamedTuple

from ..language import Match, identify
from ..reasoning import Target
from ..scene.schema import fold
from ..sensors import Report, Sighting
from .task import Errors

MISTAKEN = 0.35  # the score, at most, that another label is worth as a detection of the target
SAME_SPOT = 0.5  # metres within which a label is of the thing that was rejected


class Rejection(NamedTuple):
    """The robot has said that what was found at a place is not the target."""

    target: Target
    place: str
    sightings: tuple[Sighting, ...]  # all that looked like the target there
    steps: int  # how many actions had been reported by then

    @staticmethod
    def of(target: Target, errors: Errors, place: str, reports: Sequence[Report], steps: int) -> "Rejection":
        sightings: list[Sighting] = []
        for report in reports:
            for seen in report.seen:
                is_there = _names(seen.place or report.action.place, place)
                if is_there and resemblance(seen, target, errors) and seen not in sightings:
                    sightings.append(seen)
        return Rejection(target, place, tuple(sightings), steps)

    def covers(self, seen: Sighting, place: str) -> bool:
        """Whether a sighting at a place is of a rejected thing, which an `id` tells wherever it is carried."""
        for rejected in self.sightings:
            if "id" in seen.fields and "id" in rejected.fields:
                if seen.fields["id"] == rejected.fields["id"]:
                    return True
            elif _names(place, self.place) and seen.name == rejected.name and _is_near(seen, rejected):
                return True
        return False


class Resemblance(NamedTuple):
    sighting: Sighting | None  # None if the report only says `found`
    match: Match
    is_sure: bool


def detect(report: Report, target: Target, errors: Errors, rejections: Sequence[Rejection]) -> list[Resemblance]:
    """What a report shows of a target, the best match first, without what has been rejected."""
    own = [rejection for rejection in rejections if rejection.target == target]
    place = report.action.place
    detections = [
        detection
        for seen in report.seen
        if (detection := resemblance(seen, target, errors))
        and not any(rejection.covers(seen, seen.place or place) for rejection in own)
    ]
    detections.sort(key=lambda detection: detection.match, reverse=True)
    if report.says_found(target) and not any(_takes_back(rejection, report) for rejection in own):
        seen = next((seen for seen, _, _ in detections if seen and seen.match(target)), None)
        return [Resemblance(seen, Match.YES, is_sure=not errors.false_alarm_rate), *detections[bool(seen) :]]
    return detections


def resemblance(seen: Sighting, target: Target, errors: Errors) -> Resemblance | None:
    """A sighting as a detection of the target: by its label, or as one that the target is sometimes given."""
    if match := seen.match(target):
        return Resemblance(seen, match, is_sure=seen.score is None and not errors.fooled)
    for label, share in errors.mistaken_for.items():
        if seen.relation != "door" and identify(label, seen.name, seen.type):
            return Resemblance(replace(seen, score=min(share, MISTAKEN)), Match.MAYBE, is_sure=False)
    return None


def _takes_back(rejection: Rejection, report: Report) -> bool:
    """Whether a rejection is of what an earlier report called found."""
    places = [report.action.place, *(seen.place for seen in report.seen if seen.place and seen in rejection.sightings)]
    is_earlier = (report.action.step or 0) < rejection.steps
    return is_earlier and any(_names(place, rejection.place) for place in places)


def _names(place: str, path: str) -> bool:
    """A report may name a place by any end of its path."""
    return fold(f"/{path}").endswith(fold(f"/{place.strip().strip('/')}"))


def _is_near(a: Sighting, b: Sighting) -> bool:
    here = a.fields.get("position")
    there = b.fields.get("position")
    return here is None or there is None or dist(here[:2], there[:2]) <= SAME_SPOT
