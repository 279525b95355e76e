"""From one belief and a report to the next belief."""

from collections.abc import Collection
from dataclasses import replace
from math import log
from typing import NamedTuple

from ..errors import Error
from ..reasoning import Target
from ..scene.home import is_room, stop_of
from ..sensors import Look, Report
from ..sensors.sensor import OVERWHELMING
from .belief import Belief
from .mapping import MapEdit

# A detection that may be a false alarm ends the search once it is so firmly believed, and would be even if the place
# had had no better than even odds. So a false alarm where the target is expected does not end it.
CONFIRMED = 0.99


class Step(NamedTuple):
    """A report, and what earlier reports of the same action have counted already."""

    report: Report
    is_first: bool = True
    detected: Collection[Target] = ()


def update(belief: Belief, step: Step) -> Belief:
    """The belief after a report. A bad report raises, and the first belief is as it was."""
    report = step.report
    task = belief.task
    place = belief.scene.resolve(report.action.place)
    wanted = [target for target in task.targets if target not in belief.found]
    doubted = [target for target, rates in zip(task.targets, task.detectors) if rates.false_alarm_rate]

    holders: dict[Target, str] = {}
    if report.seen:
        edit = _edit(belief, place)
        for seen in report.seen:
            matched = [target for target in wanted if seen.is_of(target)]
            for target in matched:
                holders.setdefault(target, edit.place_of(seen))
            if not any(target in doubted for target in matched):  # those go on the map once they are believed
                edit.see(seen)
        if place not in edit.home.nodes:
            raise Error(f"A report about {place!r} cannot also say that it stands elsewhere.")
        belief = belief.with_map(edit)
        holders = {target: edit.moved(holder) for target, holder in holders.items()}
    holders = {target: place for target in wanted if report.says_found(target)} | holders
    if step.is_first:
        belief = _after_action(belief, report, place)

    looks = {target: _look(belief, step, place, target, holders.get(target)) for target in wanted}
    coverage = tuple(
        task.sensor.observe(each, looks[target]) if target in looks else each
        for target, each in zip(task.targets, belief.coverage)
    )
    belief = replace(belief, coverage=coverage)
    found = {
        target: holder
        for target, holder in holders.items()
        if target not in doubted or _is_confirmed(belief, target, looks[target])
    }
    return _with_finds(belief, report, place, found, doubted) if found else belief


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


def _look(belief: Belief, step: Step, place: str, target: Target, holder: str | None) -> Look:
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
        detected=None if holder is None else alternatives.scene.tree.index[holder],
        is_new_detection=target not in step.detected,
    )


def _is_confirmed(belief: Belief, target: Target, look: Look) -> bool:
    number = belief.task.targets.index(target)
    chance, log_ratio = belief.task.sensor.support(belief.coverage[number], look, belief.answers[number].located)
    is_believed = chance >= CONFIRMED and log_ratio >= log(CONFIRMED / (1 - CONFIRMED))
    return is_believed or log_ratio >= log(OVERWHELMING)


def _with_finds(belief: Belief, report: Report, place: str, found: dict[Target, str], doubted: list[Target]) -> Belief:
    edit = _edit(belief, place)
    for seen in report.seen:
        if any(seen.is_of(target) for target in found if target in doubted):
            edit.see(seen)
    for target, holder in found.items():
        edit.find(target, holder)
    return belief.with_map(edit).with_found({target: edit.moved(holder) for target, holder in found.items()})
