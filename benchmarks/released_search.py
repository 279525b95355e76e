"""The camera search of commit 4dacdd3 behind today's API, for mujoco_search.py.

It runs in a process of its own, since both versions have one name. That API takes neither scores, boxes nor depth, so
this does what a careful user would. It drops weak detections and those of mapped furniture, turns boxes into positions,
names the furniture that a position lies in, and steps to the front of a container before it opens it.
"""

import os
import pickle
import subprocess
import sys
from math import dist
from pathlib import Path
from typing import NamedTuple

import numpy as np
import shapely

import scenegraph_search as sgs
from scenegraph_search.scene import to_dict
from scenegraph_search.scene.shapes import footprint

SAME_THING = 0.2  # metres between two detections in one sweep
MARGIN = 0.05  # metres around furniture, and above the floor, for the error of a position


def as_version_1(home: sgs.Apartment) -> dict:
    """That format has no doors by type, so each is stated."""
    stated = home.copy()
    for path, node in home.nodes.items():
        if node.door_guessed:
            stated.update(path, closed=True)
    return to_dict(stated) | {"version": 1}


class Action(NamedTuple):
    action: str
    place: str
    pose: tuple[float, ...] | None
    goal: tuple[float, ...] | None


class ReleasedSearch:
    """One process serves one search after another. Use it in a `with` statement."""

    def __init__(self, checkout: Path, threshold: float, false_alarm_rate: float) -> None:
        if not (checkout / "scenegraph_search" / "__init__.py").exists():
            raise SystemExit(f"{checkout} is no checkout of scenegraph-search.")
        self.threshold = threshold
        self.false_alarm_rate = false_alarm_rate
        environment = os.environ | {"PYTHONPATH": str(checkout.resolve()), "PYTHONDONTWRITEBYTECODE": "1"}
        self._process = subprocess.Popen(
            [sys.executable, __file__], stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment
        )

    def __enter__(self) -> "ReleasedSearch":
        return self

    def __exit__(self, *_: object) -> None:
        self._process.communicate()

    def begin(self, home: sgs.Apartment, target: str, profile: dict, start: str) -> "ReleasedSearch":
        self._furniture = {node.type for node in home.nodes.values() if node.parent}
        self._floor = shapely.union_all([shapely.Polygon(home.nodes[room].outline) for room in home.rooms])
        pieces = [piece for room in home.rooms for piece in home.children(room)]
        self._footprints = {piece: shapely.Polygon(footprint(home, piece)).buffer(MARGIN) for piece in pieces}
        self._pending = None
        self._approach = None  # the seconds of the step to a container's front, once that is made
        self._ask("begin", as_version_1(home), target, profile | {"false_alarm_rate": self.false_alarm_rate}, start)
        return self

    @property
    def done(self) -> bool:
        if self._pending:
            self._ask("report", self._pending)
            self._pending = None
        return self._action is None

    def next_action(self) -> Action:
        kind, place, pose = self._action
        if kind == "open" and "/" in place and self._approach is None:
            return Action("go", place, None, None)
        return Action(kind, place, pose, pose[:3] if len(pose or ()) > 2 else None)

    def report(self, action, failed=False, seconds=None, pose=None, depth=None, intrinsics=None, detections=()) -> None:
        """The frames of a sweep become one report, since that version takes such a look to cover its whole place."""
        if action.action != self._action[0]:
            self._approach = seconds
            return
        if self._pending is None:
            self._pending = {"failed": failed, "seconds": seconds + (self._approach or 0), "detections": []}
            self._approach = None
            if pose is not None and action.goal and dist(pose[:2, 3], action.goal[:2]) > MARGIN:
                self._pending["pose"] = (*pose[:2, 3].tolist(), *action.pose[2:])
        earlier = list(self._pending["detections"])
        for detection in detections:
            name = detection["name"]
            if detection["score"] < self.threshold or name in self._furniture:
                continue
            point = _position(detection["box"], depth, intrinsics, pose)
            if point is None or not shapely.contains_xy(self._floor, *point[:2]):
                continue
            if not any(name == other["name"] and dist(point, other["position"]) < SAME_THING for other in earlier):
                self._pending["detections"].append({"name": name, "position": point, "place": self._holder(point)})

    def _holder(self, point: list[float]) -> str | None:
        """That version would put on the floor what lies far below a piece's top, as on a bed with a headboard."""
        pieces = [piece for piece, area in self._footprints.items() if shapely.contains_xy(area, *point[:2])]
        return pieces[0] if len(pieces) == 1 and point[2] > MARGIN else None

    def _ask(self, *request: object) -> None:
        pickle.dump(request, self._process.stdin)
        self._process.stdin.flush()
        self._action, self.outcome, self.found_at = pickle.load(self._process.stdout)


def _position(box, depth: np.ndarray, intrinsics, transform: np.ndarray) -> list[float] | None:
    """The middle of a box, at the median depth of its central half."""
    left, top, right, bottom = box
    across = (right - left) // 4
    down = (bottom - top) // 4
    patch = depth[top + down : bottom - down, left + across : right - across]
    if not patch.any():
        return None
    metres = np.median(patch[patch > 0])
    fx, fy, cx, cy = intrinsics
    ray = np.array([((left + right - 1) / 2 - cx) / fx, ((top + bottom - 1) / 2 - cy) / fy, 1])
    return (transform @ [*(metres * ray), 1])[:3].tolist()


def _serve() -> None:
    """The other end, at which `sgs` is the released version."""
    while sys.stdin.buffer.peek(1):
        kind, *arguments = pickle.load(sys.stdin.buffer)
        if kind == "begin":
            home, target, profile, start = arguments
            search = sgs.Search(sgs.from_dict(home), target, robot=sgs.Robot(**profile), start=start)
        else:
            search.report(search.next_action(), **arguments[0])
        action = None if search.done else search.next_action()
        step = action and (action.action, action.place, action.pose and tuple(action.pose))
        pickle.dump((step, search.outcome and str(search.outcome), search.found_at), sys.stdout.buffer)
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    _serve()
