"""Saved searches of version 1, as documents of version 2."""

import json
from contextlib import suppress
from hashlib import sha256
from typing import Any

from ..scene import PlaceError, from_dict
from ..sensors.robot import MAX_HEIGHT, MAX_SPEED

RETIRED_SOURCES = ("bddl", "textworld-express")


def from_version_1(old: dict[str, Any]) -> dict[str, Any]:
    """Version 1 had one target, and named its memory without saying what it had read there."""
    new = {key: value for key, value in old.items() if key != "target"}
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


def _limit(robot: dict[str, Any]) -> None:
    """Version 1 took larger values than a robot has in metres, such as a reach of 1,000 for none."""
    robot["speed"] = min(robot["speed"], MAX_SPEED)
    robot["reach"] = min(robot["reach"], MAX_HEIGHT)
    if robot["camera"]:
        robot["camera"]["height"] = min(robot["camera"]["height"], MAX_HEIGHT)


def _keep_second_things(document: dict[str, Any]) -> None:
    """Version 1 took a thing at one of its candidate places for a second one, and later reports may name both."""
    home = from_dict(document["home"], ".")
    candidates = {place for node in home.nodes.values() for place in node.elsewhere or ()}
    for report in document["reports"]:
        for seen in report["seen"]:
            with suppress(PlaceError):
                place = home.resolve(seen.get("place") or report["action"]["place"])
                if place in candidates and "was" not in seen:
                    seen.setdefault("id", f"{place}/{seen['name']}")  # which keeps them apart
