"""What the page draws. These requests belong to it, and may change with it."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from fastapi import APIRouter

from ..language import resolve_place
from ..reasoning import where
from ..scene import Apartment, Home, dumps
from ..scene.home import room_of
from ..scene.layout import Layout
from ..scene.positions import door_position, position
from ..scene.shapes import footprint, has_geometry, outline
from ..search import plan
from . import bodies
from .queries import SLOW, SLOWEST, episode
from .service import Json, Served

PLACES, LOOKS = 300, 24  # the most that are listed, and planned
RIVALS = "greedy", "propagation", "planner"
router = APIRouter(prefix="/page", include_in_schema=False)


@router.get("/text")
def text(service: Served) -> Json:
    """The home to start editing from. A request cannot name a map, so that is left out."""
    if service.text and not service.scene.map:
        return Json({"text": service.text, "has_map": False})
    home = Apartment.of(service.scene)
    home.map = None
    return Json({"text": dumps(home), "has_map": bool(service.scene.map)})


@router.post("/shapes", dependencies=SLOW)
def shapes(body: bodies.About, service: Served) -> Json:
    home = service.home_of(body)

    def shape(path: str, corners: Any) -> dict[str, Any]:
        node = home.nodes[path]
        points = None if corners is None else corners.tolist()
        return {"place": path, "name": node.name, "corners": points, "at": position(home, path)}

    rooms = [
        shape(room, outline(home, room))
        | {
            "floor": home.nodes[room].floor,
            "doors": [[other, door_position(home, room, other)] for other in home.doors.get(room, ())],
            "pieces": [shape(path, footprint(home, path)) for path in home.children(room)],
        }
        for room in home.rooms
    ]
    return Json({"name": home.name, "start": home.start, "geometry": has_geometry(home), "rooms": rooms})


@router.post("/belief", dependencies=SLOW)
def belief(body: bodies.Route, service: Served) -> Json:
    home = service.home_of(body)
    answer = where(home, body.wanted, **service.clues(body))
    tree = answer.model.scene.tree
    route = plan(home, body.wanted, looks=LOOKS, **service.route(body)).to_dict()["steps"]
    start = resolve_place(home, body.start or home.start)
    totals = np.bincount(tree.piece, answer.chances.sum(axis=1))
    return Json(
        answer.to_dict(1)
        | {
            "places": [
                p._asdict() | {"reason": answer.reason(p), "label": answer.label(p)}
                for p in answer.best(PLACES)
                if p.probability
            ],
            "pieces": [[tree.paths[i], totals[i]] for i in np.flatnonzero(totals)],
            "start": start,
            "route": list(_with_ways(home, start, route)),
        }
    )


@router.post("/race", dependencies=SLOWEST)
def race(body: bodies.Race, service: Served) -> Json:
    """Each rival's search of the home, with the target at one place and nowhere else."""
    truth = Apartment.of(service.home_of(body))
    target = body.wanted
    for path, node in reversed(list(truth.nodes.items())):
        if target.matches(node):
            truth.remove(path)
    truth.add(target.word, body.place, body.relation)
    runs = []
    for name in RIVALS:
        run = episode(truth, target, **service.searching(body) | {"strategy": name}).to_dict()
        runs.append(run | {"strategy": name, "trace": list(_with_ways(truth, truth.start, run["trace"]))})
    return Json(runs)


def _with_ways(home: Home, at: str, steps: Iterable[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    """Give each walk the rooms that it leads through, from the first to the last."""
    layout = Layout(home)
    for step in steps:
        if step["action"] == "go" and not step.get("failed"):
            step, at = step | {"rooms": [room_of(at), *layout.rooms_between(at, step["place"])]}, step["place"]
        yield step
