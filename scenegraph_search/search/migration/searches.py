"""Saved searches of versions 1 and 2. They hold how a search began and all its reports, which are played again."""

import json
import time
from contextlib import suppress
from dataclasses import replace
from hashlib import sha256
from math import log
from pathlib import Path

import numpy as np

from ...belief import Belief, Outcome
from ...memory import Observation
from ...memory.keys import key
from ...memory.store import Recollection
from ...scene import PlaceError, from_dict
from ...sensors import Sensor
from ...sensors.robot import MAX_HEIGHT, MAX_SPEED
from ..blackboard import Blackboard
from ..first_state import begin, first_belief
from ..loop import Loop
from ..policy import Choice, Decision
from ..setting import first_map, start_of
from ..stored_task import Document, OwnParts, StoredTask, progress_of

RETIRED_SOURCES = ("bddl", "textworld-express")
EARLIER_RADIUS = 0.2  # metres, of a robot that was saved without one
SEARCHED = 0.02  # those releases were done with a site once its looks would have missed the target this seldom


def search(old: Document, sensor: Sensor | None) -> Document:
    document = _as_version_2(old) if old["version"] == 1 else old
    began = (document["memory"] and document["memory"]["now"]) or time.time()
    task, loop = replayed(document, sensor, began, past=None)
    return {"id": task.id, "robot": task.robot, "sensor": task.sensor, "belief": loop.board.belief, "task": task}


def replayed(old: Document, sensor: Sensor | None, began: float, past: Belief | None) -> tuple[StoredTask, Loop]:
    """A search of version 2 in today's form, and as it stands. It began on a world's `past`, or on its own map."""
    scene = past.scene if past else first_map(from_dict(old["home"], "."))
    start, point = start_of(scene, old["start"])
    kept = {name: value for name, value in old.items() if name in StoredTask.model_fields}
    memory = old["memory"] and {"path": old["memory"]["path"], "now": began, "read": _what_was_read(old["memory"])}
    changed: Document = {"robot": with_radius(old["robot"]), "memory": memory, "found": {}, "rejections": []}
    task = StoredTask.model_validate(kept | changed | {"began": began, "start": start, "point": point})

    def played(repeats_count: bool) -> Loop:
        # What the reports have shown does not depend on a user's own strategy or factors.
        setting = task.model_copy(update={"strategy": "ratio"}).setting(scene, OwnParts(sensor=sensor))
        setting = replace(setting, searched=old["searched"], found=old["found"])
        state = begin(past or first_belief(scene, setting), setting)
        loop = Loop.on(Blackboard(state.belief), setting, state)
        for report in task.reports:
            if report.action.step == loop.steps:
                _reject_as_then(loop, old)
            if repeats_count:
                loop.board.belief = replace(loop.board.belief, moves=loop.board.belief.moves + 1)
            loop.take(report._replace(detections=() if past else None), is_read=True)
        _reject_as_then(loop, old | {"passed_candidates": False})
        return loop

    # Version 1 counted every look in full, also one from the same spot, so only that tells whether it had ended.
    loop = played(repeats_count=old.get("passed_candidates", False))
    decision = None if task.route else _ending(loop)
    if decision is None and old.get("passed_candidates"):
        loop = played(repeats_count=False)
    if task.route and len(loop.state.found) < len(task.targets):
        decision = Decision(task.route)
    return task.model_copy(update=progress_of(loop, decision)), loop


def with_radius(robot: Document) -> Document:
    return robot | {"radius": EARLIER_RADIUS} if robot.get("radius") is None and not robot["camera"] else robot


def _reject_as_then(loop: Loop, old: Document) -> None:
    """A rejection passed over all that looked like the target at its place. Version 1 walked past any candidate."""
    for number, target in enumerate(loop.setting.task.targets):
        places = [
            each["place"] for each in old["rejections"] if (each["target"], each["steps"]) == (number, loop.steps)
        ]
        while places and loop.places_found().get(target) in places:
            loop.reject_find(target)
        while old.get("passed_candidates") and target in loop.state.found and target in loop.state.sought:
            loop.reject_find(target)


def _ending(loop: Loop) -> Decision | None:
    """How a search had ended by the rule of its release; None if it had not."""
    if not loop.decided().route:
        return loop.decided()
    state = loop.state
    choice = Choice(state, loop.setting.strategy)
    is_new_door = np.array([node.door_guessed for node in state.alternatives.scene.tree.nodes])
    given_up = dict(choice.given_up)
    for wanted in choice.wanted:
        target = wanted.model.question.target
        log_missed = state.views.gather(np.maximum, wanted.left.coverage.log_missed)
        is_left = (log_missed > log(SEARCHED) + 1e-9) & ~is_new_door[state.views.node]
        if is_left[wanted.left.sites].any() or state.doubtful[target]:
            return None
        given_up[target] = Outcome.PROBABLY_ABSENT if choice.access.is_reachable[is_left].all() else Outcome.UNREACHABLE
    return Decision([], given_up) if choice.wanted else None


def _what_was_read(memory: Document) -> dict[str, Recollection]:
    """Nothing if the memory can be read again. Otherwise the latest sightings and misses, which the file has."""
    if Path(memory["path"]).exists():
        return {}
    read = {}
    for word, (habits, marks) in memory["read"].items():
        logs = {}
        for (name, _, _, last, misses), _ in habits:
            rows = [Observation(name, place, relation, at, True) for at, (place, relation) in last]
            rows += [Observation(name, place, relation, at, False, *rest) for at, (place, relation), *rest in misses]
            logs[key(name)] = rows
        read[word] = Recollection(logs, marks)
    return read


def _as_version_2(old: Document) -> Document:
    """Version 1 had one target, and named its memory without saying what it had read there."""
    new = {name: value for name, value in old.items() if name != "target"}
    new |= {
        "version": 2,
        "kind": "Search",
        "id": sha256(json.dumps(old).encode()).hexdigest()[:24],  # the same each time that this file is loaded
        "targets": [old["target"]],
        "sensor": None,
        "weights": {},
        "factors": [],
        "found": {},
        "tables": [[*table, []] for table in old["tables"]],
        "blend": [[*table, []] for table in old["blend"]],
        "sources": [source for source in old["sources"] if source not in RETIRED_SOURCES],
        "unread": [],
        "prior": None,
        "rejections": [],
        "passed_candidates": True,
        "memory": old["memory"] and {"path": old["memory"], "now": None, "read": {}},
    }
    _keep_second_things(new)
    _limit(new["robot"])
    return new


def _limit(robot: Document) -> None:
    """Version 1 took larger values than a robot has in metres, such as a reach of 1,000 for none."""
    robot["speed"] = min(robot["speed"], MAX_SPEED)
    robot["reach"] = min(robot["reach"], MAX_HEIGHT)
    if robot["camera"]:
        robot["camera"]["height"] = min(robot["camera"]["height"], MAX_HEIGHT)


def _keep_second_things(document: Document) -> None:
    """Version 1 took a thing at one of its candidate places for a second one, and later reports may name both."""
    home = from_dict(document["home"], ".")
    candidates = {place for node in home.nodes.values() for place in node.elsewhere or ()}
    for report in document["reports"]:
        for seen in report["seen"]:
            with suppress(PlaceError):
                place = home.resolve(seen.get("place") or report["action"]["place"])
                if place in candidates and "was" not in seen:
                    seen.setdefault("id", f"{place}/{seen['name']}")  # which keeps them apart
