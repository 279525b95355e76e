"""From one belief and a report to the next belief."""

from collections.abc import Sequence
from dataclasses import replace
from math import dist
from typing import NamedTuple

import numpy as np

from ..errors import Error
from ..language import Match
from ..reasoning import Target
from ..scene.positions import position
from ..sensors import Look, Report, Sighting
from ..sensors.sides import Stand
from .acting import after_action
from .belief import Belief
from .checking import is_confirmed
from .looking import after_look
from .mapping import MapEdit
from .recognising import Resemblance, detect
from .surveying import add_survey, with_finished_rooms
from .suspects import Suspect, suspect_of

BELIEVED = 0.5  # the score from which a thing other than a target goes on the map
VERY_SPOT = 0.06  # metres, within which two positions are not of neighbours
IN_DETAIL = 3.5  # metres within which a depth image shows the clutter around a suspect


class Step(NamedTuple):
    report: Report
    is_first: bool = True  # no earlier report of its action has counted


def update(belief: Belief, step: Step) -> Belief:
    """The belief after a report. A bad report raises, and the first belief is as it was."""
    report = step.report
    task = belief.task
    place = belief.scene.resolve(report.action.place)
    detections = {
        target: detect(report, target, task.errors[target], belief.rejections)
        for target in task.targets
        if target not in belief.found or target in belief.candidates
    }
    for target in belief.candidates:  # a later report may show that it is the target, or show the target elsewhere
        detections[target] = [each for each in detections[target] if each.match is Match.YES]

    edit = _edit(belief, place)
    doubted = [each.sighting for own in detections.values() for each in own if not each.is_sure]
    for seen in report.seen:
        if seen in doubted or (seen.score is not None and seen.score < BELIEVED):
            edit.hold_back(seen)
        else:
            edit.see(seen)
    if place not in edit.home.nodes:
        raise Error(f"A report about {place!r} cannot also say that it stands elsewhere.")
    detected = [
        (each, _suspect(belief, target, each, edit, place)) for target, own in detections.items() for each in own
    ]
    add_survey(edit, belief, report, place, step.is_first)
    belief = belief.with_map(edit)
    if step.is_first:
        belief = after_action(belief, report, place)
    belief = with_finished_rooms(belief)

    look = look_at(belief, step, place)
    stand = Stand(tuple(report.pose[:2]) if report.pose else belief.point, belief.moves)
    belief = after_look(belief, look, stand)
    belief = _with_suspects(belief, look, stand, [suspect for each, suspect in detected if not each.is_sure])

    sure = [suspect for each, suspect in detected if each.is_sure]
    confirmed = [each for each in belief.suspects if _is_open(belief, each) and is_confirmed(belief, each)]
    return _with_finds(belief, place, sure, confirmed) if sure or confirmed else belief


def _edit(belief: Belief, place: str) -> MapEdit:
    is_opened = bool(belief.is_open[belief.alternatives.scene.tree.index[place]])
    return MapEdit(belief.scene, place, is_opened)


def _suspect(belief: Belief, target: Target, detection: Resemblance, edit: MapEdit, place: str) -> Suspect:
    holder = edit.place_of(detection.sighting) if detection.sighting else place
    size = edit.home.nodes[holder].size
    area = size[0] * size[1] if size else 1.0
    return suspect_of(target, holder, detection.sighting, detection.match, belief.task.errors[target], area)


def look_at(belief: Belief, step: Step, place: str) -> Look:
    """A report at a place, as the sensor has it, for the belief that has its sightings and its action."""
    return Look(
        report=step.report,
        scene=belief.alternatives.scene,
        place=place,
        nodes=belief.alternatives.copies_of(place),
        is_open=belief.is_open,
        came_from=belief.came_from,
        robot=belief.task.robot,
        detector=belief.task.detectors[0],
        is_first=step.is_first,
    )


def _with_suspects(belief: Belief, look: Look, stand: Stand, detected: Sequence[Suspect]) -> Belief:
    """Each suspect that the report shows is detected again or missed, and each other detection is a new one."""
    if not (belief.suspects or detected):
        return belief
    is_check = look.is_first and look.report.action.action == "look" and not look.report.failed
    owners = [_owner(belief.suspects, each, stand) for each in detected]
    suspects = []
    for number, suspect in enumerate(belief.suspects):
        errors = belief.task.errors[suspect.target]
        centre = suspect.position or position(look.scene, suspect.place)
        again = [each for each, owner in zip(detected, owners) if owner == number]
        is_at_place = is_check and belief.site_of(suspect).place == look.place
        if is_at_place:
            suspect = replace(suspect, visits=(*suspect.visits, Stand(belief.point, belief.moves)))
        if again:
            suspect = suspect.detected(stand, centre, again[0], errors)
        elif other := _other_label(look, suspect):
            suspect = suspect.missed(stand, centre, errors, other.score)
        elif _is_shown(belief, look, suspect, is_at_place):
            suspect = suspect.missed(stand, centre, errors)
        suspects.append(suspect)
    left = [each for each, owner in zip(detected, owners) if owner is None]
    suspects += [each.detected(stand, None, each, belief.task.errors[each.target]) for each in left]
    return replace(belief, suspects=tuple(_with_surroundings(each, look.report) for each in suspects))


def _owner(suspects: Sequence[Suspect], detected: Suspect, stand: Stand) -> int | None:
    """The number of the suspect that a detection is of, if any."""
    misfits = {
        k: each.misfit(detected, stand.point) for k, each in enumerate(suspects) if each.target == detected.target
    }
    return min((k for k in misfits if misfits[k] <= 1), key=misfits.__getitem__, default=None)


def _with_surroundings(suspect: Suspect, report: Report) -> Suspect:
    spot = suspect.position
    if not (report.depth and report.pose and spot and len(spot) == 3) or dist(report.pose[:2], spot[:2]) > IN_DETAIL:
        return suspect
    return replace(suspect, surroundings=suspect.surroundings.with_image(report.depth, spot))


def _other_label(look: Look, suspect: Suspect) -> Sighting | None:
    """The detection of a thing at a suspect's own position, which calls it something else."""
    spot = suspect.position
    for seen in look.report.seen if spot and len(spot) == 3 else ():
        mapped = look.scene.nodes.get(f"{seen.place}/{seen.name}")
        there = seen.position or (mapped.position if mapped else None)
        is_there = spot and there and len(there) == 3 and dist(there, spot) <= VERY_SPOT
        if is_there and not seen.match(suspect.target):
            return seen
    return None


def _is_shown(belief: Belief, look: Look, suspect: Suspect, is_at_place: bool) -> bool:
    """Whether a report would have had a suspect. Depth says so of any position; without it, no lid is seen into."""
    sensor = belief.task.sensor
    is_measured = suspect.position is not None and look.report.depth is not None
    if not is_measured and np.isin(belief.slots_of(suspect), sensor.covered(look)).any():
        return True
    if suspect.position is None:
        return is_at_place
    eye = look.report.pose or belief.point
    reach = belief.coverage[belief.task.targets.index(suspect.target)].reach
    if (belief.site_of(suspect).is_inside and not is_measured) or (eye and dist(eye[:2], suspect.position[:2]) > reach):
        return False
    return sensor.shows_point(look.scene, look.report, look.place, suspect.position, suspect.body)


def _is_open(belief: Belief, suspect: Suspect) -> bool:
    """Whether its target is still wanted, or has only a candidate that this would settle."""
    return suspect.target not in belief.found or (suspect.target in belief.candidates and suspect.match is Match.YES)


def _with_finds(belief: Belief, place: str, sure: Sequence[Suspect], confirmed: Sequence[Suspect]) -> Belief:
    """What was sure is on the map already."""
    finds: dict[Target, Suspect] = {}
    for find in sorted([*sure, *confirmed], key=lambda each: (-each.match, each not in sure, -each.odds)):
        finds.setdefault(find.target, find)
    edit = _edit(belief, place)
    withheld: list[Sighting] = []
    for find in finds.values():
        if find.sighting and find not in sure and find.sighting not in withheld:
            withheld.append(find.sighting)
            edit.see(replace(find.sighting, place=find.place))
    certain = {target for target, find in finds.items() if find.match is Match.YES}
    for target in certain:
        edit.find(target, finds[target].place)
    belief = belief.with_map(edit).with_found({target: edit.moved(find.place) for target, find in finds.items()})
    return replace(
        belief,
        candidates=belief.candidates.union(finds) - certain,
        suspects=tuple(each for each in belief.suspects if each.target not in finds),
    )
