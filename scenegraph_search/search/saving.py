"""A search as a file: how it began and all its reports, which are played again to resume it."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from math import inf
from typing import Any, NamedTuple

from ..errors import Error, FileError
from ..files import StrPath, read_text, write_atomically
from ..knowledge import Knowledge, Table
from ..knowledge.table import TableLine
from ..memory import Memory
from ..memory.learning import Habit
from ..memory.store import Recollection
from ..reasoning import Evidence, Factor, Hint, Target, Weights
from ..reasoning.factors.own_prior import PriorLike
from ..reasoning.recall import Recall
from ..scene import from_dict, to_dict
from ..scene.schema import clean_name
from ..sensors import Action, Report, Robot, Sensor, Sighting
from ..sensors.choosing import sensor_of
from ..sensors.depth import Depth
from ..sensors.detections import as_pose, with_position
from ..sensors.reports import Goal
from .migrating import from_version_1
from .recognising import Rejection
from .setting import SearchOptions, Setting
from .strategies import STRATEGIES, Strategy

FORMAT = "scenegraph-search search"
VERSION = 2
EARLIER_RADIUS = 0.2  # metres, of a robot that releases up to 0.2.0 saved without one
MAX_BYTES = 512 * 2**20

Document = dict[str, Any]


class Saved(NamedTuple):
    kind: str
    id: str
    setting: Setting
    reports: list[Report]
    route: list[Action]  # what is left of the way to the next look
    rejections: Sequence[Rejection] = ()
    passed_candidates: bool = False  # version 1 walked past what only may be the target


class OwnParts(NamedTuple):
    """A user's own code, of which a file has only the names."""

    strategy: Strategy | None
    sensor: Sensor | None
    factors: Sequence[Factor]
    evidence: Sequence[Evidence]
    prior: PriorLike | None


def save(saved: Saved, path: StrPath) -> None:
    write_atomically(path, json.dumps(to_document(saved), default=lambda array: array.tolist()) + "\n")


def to_document(saved: Saved) -> Document:
    setting = saved.setting
    task = setting.task
    assumed = task.assumptions
    is_own_sensor = type(task.sensor) is not type(sensor_of(task.robot))
    return {
        "format": FORMAT,
        "version": VERSION,
        "kind": saved.kind,
        "id": saved.id,
        "home": to_dict(setting.scene),
        "targets": [_target_document(target) for target in task.targets],
        "strategy": setting.strategy.name,
        "robot": _robot_document(task.robot),
        "sensor": type(task.sensor).__name__ if is_own_sensor else None,
        "tables": [[table.name, table.rows, table.categories] for table in assumed.knowledge.tables],
        "blend": [[table.name, table.rows, table.categories] for table in assumed.knowledge.blend],
        "sources": assumed.knowledge.sources,
        "weights": {name: None if weight == inf else weight for name, weight in asdict(assumed.weights).items()},
        "factors": [factor.name for factor in assumed.own_factors],
        "evidence": [evidence.name for evidence in assumed.own_evidence],
        "hints": [asdict(hint) for hint in assumed.hints],
        "unread": assumed.unread,
        "prior": assumed.prior and ("function" if assumed.prior.function else assumed.prior.chances),
        "rejections": [_rejection_document(rejection, task.targets) for rejection in saved.rejections],
        "memory": assumed.recall and _recall_document(assumed.recall),
        "searched": setting.searched,
        "found": setting.found,
        "start": setting.point or setting.start,
        "budget": None if setting.budget == inf else setting.budget,
        "seed": setting.seed,
        "reports": [_report_document(report) for report in saved.reports],
        "route": [action._asdict() for action in saved.route],
    }


@contextmanager
def reading(path: StrPath) -> Iterator[Document]:
    """A file's document, in the present version. Whatever goes wrong within the block is a fault of that file."""
    text = read_text(path, MAX_BYTES)
    try:
        document = json.loads(text)
        if document["format"] != FORMAT or document["version"] not in (1, VERSION):
            raise Error(f"This is not a saved search of version 1 to {VERSION}. A later version needs a later release.")
        yield from_version_1(document) if document["version"] == 1 else document
    except Error as error:
        raise FileError.at(path, 0, str(error)) from None
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise FileError.at(path, getattr(error, "lineno", 0), f"This is not a whole saved search: {error!r}.") from None


def restore(document: Document, own: OwnParts) -> Saved:
    _check_own_parts(document, own)
    options: SearchOptions = {
        "strategy": own.strategy or document["strategy"],
        "robot": _robot(document["robot"]),
        "sensor": own.sensor,
        "knowledge": Knowledge(
            *_tables(document["tables"]), blend=_tables(document["blend"]), sources=document["sources"]
        ),
        "weights": _weights(document["weights"]),
        "factors": own.factors,
        "evidence": own.evidence,
        "hints": [Hint(**hint) for hint in document["hints"]],
        "prior": own.prior if document["prior"] == "function" else document["prior"],
        "searched": document["searched"],
        "found": document["found"],
        "start": document["start"],
        "budget": inf if document["budget"] is None else document["budget"],
        "seed": document["seed"],
    }
    targets = list(map(_target, document["targets"]))
    setting = Setting.of(from_dict(document["home"], "."), targets, options, resumed=True)
    recall = _recall(document["memory"]) if document["memory"] else None
    assumptions = replace(setting.task.assumptions, recall=recall, unread=tuple(document["unread"]))
    setting = replace(setting, task=replace(setting.task, assumptions=assumptions))
    return Saved(
        kind=document["kind"],
        id=document["id"],
        setting=setting,
        reports=list(map(_report, document["reports"])),
        route=list(map(_action, document["route"])),
        rejections=[_rejection(each, setting.task.targets) for each in document["rejections"]],
        passed_candidates=document.get("passed_candidates", False),
    )


def _robot_document(robot: Robot) -> Document:
    """The radius is written out, so that a search keeps it whatever a later release takes for the usual one."""
    return robot.model_dump() | ({} if robot.camera else {"radius": robot.base_radius})


def _robot(document: Document) -> Robot:
    if document.get("radius") is None and not document["camera"]:
        document = document | {"radius": EARLIER_RADIUS}
    return Robot(**document)


def _check_own_parts(document: Document, own: OwnParts) -> None:
    if own.strategy is None and document["strategy"] not in STRATEGIES:
        raise Error(f"The search used a strategy of your own, {document['strategy']!r}. Pass it as strategy=.")
    if own.sensor is None and document["sensor"]:
        raise Error(f"The search used a sensor of your own, {document['sensor']}. Pass it as sensor=.")
    if own.prior is None and document["prior"] == "function":
        raise Error("The search used a function as its prior. Pass it as prior=.")
    for key, given in ("factors", own.factors), ("evidence", own.evidence):
        if lacking := set(document[key]) - {part.name for part in given}:
            raise Error(f"The search used {key} that the file does not hold ({', '.join(lacking)}). Pass {key}= again.")


def _recall_document(recall: Recall) -> Document:
    """What was read, so that the search resumes as it was, whatever has been remembered or forgotten since."""
    return {"path": str(recall.memory.path.absolute()), "now": recall.now, "read": recall.read}


def _recall(document: Document) -> Recall:
    read = {
        word: Recollection([(Habit.from_json(habit), likeness) for habit, likeness in habits], marks)
        for word, (habits, marks) in document["read"].items()
    }
    return Recall(Memory(document["path"]), document["now"], read)


def _report_document(report: Report) -> Document:
    return report._asdict() | {
        "action": report.action._asdict(),
        "seen": [seen.to_dict() for seen in report.seen],
        "depth": report.depth and report.depth.to_dict(),
    }


def _report(document: Document) -> Report:
    found = document["found"] if isinstance(document["found"], bool) else tuple(document["found"])
    action = _action(document["action"])
    pose = document["pose"] and as_pose(document["pose"])
    seen = [with_position(each, image=None) for each in Sighting.all_of(document["seen"])]
    report = Report.of(action, seen, found, document["failed"], document["seconds"], pose)
    return report._replace(depth=Depth.from_dict(document["depth"])) if document.get("depth") else report


def _action(document: Document) -> Action:
    pose = document["pose"] and tuple(document["pose"])
    goal = Goal(*document["goal"]) if document.get("goal") else None
    return Action(**document)._replace(place=clean_name(document["place"]), pose=pose, goal=goal)


def _target_document(target: Target) -> Document:
    others = [_target_document(other) for other in target.others]
    return {
        "word": target.word,
        "size": target.size,
        "particular": target.particular,
        "others": others,
        "text": target.text,
    }


def _target(document: Document) -> Target:
    fields: Document = document | {"others": tuple(map(_target, document["others"]))}
    return Target(**fields)


def _rejection_document(rejection: Rejection, targets: Sequence[Target]) -> Document:
    sightings = [seen.to_dict() for seen in rejection.sightings]
    return rejection._asdict() | {"target": targets.index(rejection.target), "sightings": sightings}


def _rejection(document: Document, targets: Sequence[Target]) -> Rejection:
    sightings = Sighting.all_of(document["sightings"])
    return Rejection(targets[document["target"]], document["place"], sightings, document["steps"])


def _weights(document: Document) -> Weights:
    """JSON has no infinity."""
    weights: Document = {name: inf if weight is None else weight for name, weight in document.items()}
    return Weights(**weights)


def _tables(documents: list[Any]) -> list[Table]:
    tables = []
    for name, rows, categories in documents:
        cells = [*rows, *(TableLine(thing, category=category) for thing, category in categories)]
        tables.append(Table.from_cells(enumerate(cells), name))
    return tables
