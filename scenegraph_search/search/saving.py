"""A search as a file: how it began and all its reports, which are played again to resume it."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from math import inf
from pathlib import Path
from typing import Any

from ..errors import Error, FileError
from ..files import StrPath, read_text, write_atomically
from ..knowledge import Knowledge, Table
from ..reasoning import Evidence, Hint, Target
from ..scene import from_dict, to_dict
from .actions import Action
from .loop import Search
from .robot import Robot
from .strategies import STRATEGIES, Strategy

FORMAT, VERSION = "scenegraph-search search", 1
MAX_BYTES = 512 * 2**20


def save(search: Search, path: StrPath) -> None:
    knowledge = search.knowledge
    state = {
        "format": FORMAT,
        "version": VERSION,
        "home": to_dict(search.first_home),
        "target": asdict(search.target),
        "strategy": search.strategy.name,
        "robot": search.robot.model_dump(),
        "tables": [[table.name, table.rows] for table in knowledge.tables],
        "blend": [[table.name, table.rows] for table in knowledge.blend],
        "sources": knowledge.sources,
        "evidence": [evidence.name for evidence in search.evidence],
        "hints": [asdict(hint) for hint in search.hints],
        "memory": search.memory and str(Path(getattr(search.memory, "path", search.memory)).absolute()),  # type: ignore[arg-type]
        "searched": search.searched,
        "start": search.start,
        "budget": None if search.budget == inf else search.budget,
        "seed": search.seed,
        "reports": [
            r._asdict() | {"action": r.action._asdict(), "seen": [s.to_dict() for s in r.seen]} for r in search.reports
        ],
        "route": [action._asdict() for action in search.route],
    }
    write_atomically(path, json.dumps(state, default=lambda array: array.tolist()) + "\n")


def load(path: StrPath, strategy: Strategy | None, evidence: Sequence[Evidence]) -> Search:
    text = read_text(path, MAX_BYTES)
    try:
        state = json.loads(text)
        if state["format"] != FORMAT or state["version"] != VERSION:
            raise Error(f"This is not version {VERSION} of a saved search. A later version needs a later release.")
        return _resume(state, strategy, evidence)
    except Error as error:
        raise FileError.at(path, 0, str(error)) from None
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise FileError.at(path, getattr(error, "lineno", 0), f"This is not a whole saved search: {error!r}.") from None


def _resume(state: dict[str, Any], strategy: Strategy | None, evidence: Sequence[Evidence]) -> Search:
    if strategy is None and state["strategy"] not in STRATEGIES:
        raise Error(f"The search used a strategy of your own, {state['strategy']!r}. Pass it as strategy=.")
    if lacking := set(state["evidence"]) - {e.name for e in evidence}:
        raise Error(f"The search used evidence that is not in the file ({', '.join(lacking)}). Pass it as evidence=.")
    tables, blend = ([Table.from_cells(enumerate(rows), name) for name, rows in state[k]] for k in ("tables", "blend"))
    search = Search(
        from_dict(state["home"], "."),
        _target(state["target"]),
        strategy=strategy or state["strategy"],
        robot=Robot(**state["robot"]),
        knowledge=Knowledge(*tables, blend=blend, sources=state["sources"]),
        hints=[Hint(**hint) for hint in state["hints"]],
        evidence=evidence,
        budget=inf if state["budget"] is None else state["budget"],
        **{key: state[key] for key in ("memory", "searched", "start", "seed")},
    )
    for report in state["reports"]:
        search.report(**report | {"action": _action(report["action"])})
    search.route = [_action(action) for action in state["route"]]
    return search


def _target(fields: dict[str, Any]) -> Target:
    return Target(fields["word"], fields["size"], fields["particular"], tuple(map(_target, fields["others"])))


def _action(fields: dict[str, Any]) -> Action:
    return Action(**fields)._replace(pose=fields["pose"] and tuple(fields["pose"]))
