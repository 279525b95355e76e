"""From one belief and a report to the next belief."""

from dataclasses import replace
from math import log
from typing import NamedTuple

from ..errors import Error
from ..language import Match
from ..reasoning import Target
from ..scene.home import is_room, stop_of
from ..sensors import Look, Report
from ..sensors.sensor import OVERWHELMING
from .belief import Belief
from .mapping import MapEdit
from .recognising import Detection, detect

# A detection that may be a false alarm ends the search once it is so firmly believed, and would be even if the place
# had had no better than even odds. So a false alarm where the target is expected does not end it.
CONFIRMED = 0.99


class Step(NamedTuple):
    """A report, and the earlier reports of the same action, whose detections have counted already."""

    report: Report
    is_first: bool = True
    earlier: tuple[Report, ...] = ()


def update(belief: Belief, step: Step) -> Belief:
    """The belief after a report. A bad report raises, and the first belief is as it was."""
    report = step.report
    task = belief.task
    place = belief.scene.resolve(report.action.place)
    wanted = [target for target in task.targets if target not in belief.found]
    doubted = [target for target, rates in zip(task.targets, task.detectors) if rates.false_alarm_rate]

    detections: dict[Target, Detection] = {}
    for target in [*wanted, *belief.candidates]:
        detection = detect(report, target, belief.rejections)
        if detection and (target in wanted or _settles_candidate(report, target, detection, doubted)):
            detections[target] = detection
    holders = dict.fromkeys(detections, place)
    if report.seen:
        edit = _edit(belief, place)
        # What may be a false alarm goes on the map once it is believed.
        unbelieved = [seen for target in detections if target in doubted for seen in detections[target].sightings]
        for seen in report.seen:
            for target, detection in detections.items():
                if detection.sightings and seen is detection.sightings[0]:
                    holders[target] = edit.place_of(seen)
            if seen not in unbelieved:
                edit.see(seen)
        if place not in edit.home.nodes:
            raise Error(f"A report about {place!r} cannot also say that it stands elsewhere.")
        belief = belief.with_map(edit)
        holders = {target: edit.moved(holder) for target, holder in holders.items()}
    if step.is_first:
        belief = _after_action(belief, report, place)

    looks = {target: _look(belief, step, place, target) for target in wanted}
    for target in looks.keys() & detections.keys():
        node = belief.alternatives.scene.tree.index[holders[target]]
        looks[target] = looks[target]._replace(detected=node, sightings=detections[target].sightings)
    coverage = tuple(
        task.sensor.observe(each, looks[target]) if target in looks else each
        for target, each in zip(task.targets, belief.coverage)
    )
    belief = replace(belief, coverage=coverage)
    found = {
        target: holder
        for target, holder in holders.items()
        if target not in doubted or target not in looks or _is_confirmed(belief, target, looks[target])
    }
    return _with_finds(belief, place, found, detections, doubted) if found else belief


def _settles_candidate(report: Report, target: Target, detection: Detection, doubted: list[Target]) -> bool:
    """A later report may show that a candidate is the target, or show the target elsewhere."""
    return detection.match is Match.YES and (target not in doubted or report.says_found(target))


def _edit(belief: Belief, place: str) -> MapEdit:
    is_opened = bool(belief.is_open[belief.alternatives.scene.tree.index[place]])
    return MapEdit(belief.scene, place, is_opened)


def _after_action(belief: Belief, report: Report, place: str) -> Belief:
    """Where the action leaves the robot, and what is open. One that failed is only counted."""
    kind = report.action.action
    failures = dict(belief.failures)
    if report.failed:
        failures[kind, place] = failures.get((kind, place), 0) + 1
        return replace(belief, failures=failures, came_from=belief.at)
    failures.pop((kind, place), None)

    tree = belief.alternatives.scene.tree
    is_open = belief.is_open.copy()
    for node in belief.alternatives.copies_of(place).tolist():
        lid = node if kind == "open" or is_room(place) else tree.around[node]
        while lid:  # all that hides an open thing is open too
            is_open[lid] = True
            lid = tree.around[lid]
    belief = replace(belief, failures=failures, is_open=is_open, came_from=belief.at)
    if kind == "open" and is_room(place) and not belief.task.sensor.sees_rooms:  # a door, on the way
        return belief
    pose = report.action.pose or report.pose
    return replace(belief, at=stop_of(place), point=tuple(pose[:2]) if pose else None)


def _look(belief: Belief, step: Step, place: str, target: Target) -> Look:
    alternatives = belief.alternatives
    return Look(
        report=step.report,
        scene=alternatives.scene,
        place=place,
        nodes=alternatives.copies_of(place),
        is_open=belief.is_open,
        came_from=belief.came_from,
        detector=belief.task.detectors[belief.task.targets.index(target)],
        is_first=step.is_first,
        detected=None,
        is_new_detection=not any(detect(earlier, target, belief.rejections) for earlier in step.earlier),
    )


def _is_confirmed(belief: Belief, target: Target, look: Look) -> bool:
    number = belief.task.targets.index(target)
    chance, log_ratio = belief.task.sensor.support(belief.coverage[number], look, belief.answers[number].located)
    is_believed = chance >= CONFIRMED and log_ratio >= log(CONFIRMED / (1 - CONFIRMED))
    return is_believed or log_ratio >= log(OVERWHELMING)


def _with_finds(
    belief: Belief, place: str, found: dict[Target, str], detections: dict[Target, Detection], doubted: list[Target]
) -> Belief:
    edit = _edit(belief, place)
    withheld = {id(seen): seen for target in found if target in doubted for seen in detections[target].sightings}
    for seen in withheld.values():
        edit.see(seen)
    certain = {target for target in found if detections[target].match is Match.YES}
    for target, holder in found.items():
        if target in certain:
            edit.find(target, holder)
    belief = belief.with_map(edit).with_found({target: edit.moved(holder) for target, holder in found.items()})
    return replace(belief, candidates=belief.candidates.union(found) - certain)
