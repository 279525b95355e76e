"""Hydra's Spark-DSG scene graphs in JSON, with or without the header of later versions."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import shapely

from .source import Doorway, Entity, Number, Record, Source, Triple, quaternion_yaw

OBJECTS, PLACES, ROOMS = 2, 3, 4  # layers
SYMBOL = re.compile(r"[A-Za-z]?\(?\d*\)?")  # a name such as O(12) only repeats the id


class Quaternion(Record):
    w: Number = 1
    x: Number = 0
    y: Number = 0
    z: Number = 0


class Box(Record):
    type: str | None = None
    dimensions: Triple | None = None
    min: Triple | None = None  # the old layout has corners in place of dimensions
    max: Triple | None = None
    world_P_center: Triple | None = None
    world_R_center: Quaternion | None = None


class Attributes(Record):
    type: str = ""
    name: str | None = None
    position: Triple | None = None
    semantic_label: int | None = None
    bounding_box: Box | None = None
    distance: Number = 0  # of a place from the nearest obstacle


class Node(Record):
    id: str
    layer: int
    prefix: str | None = None  # only robot poses have one, in the old layout
    attributes: Attributes


class Edge(Record):
    source: str
    target: str


class Metadata(Record):
    labelspaces: dict[str, list[tuple[int, str]]] | None = None


class Graph(Record):
    nodes: list[Node]
    edges: list[Edge] | None = None
    metadata: Metadata | None = None


def recognises(data: Any) -> bool:
    nodes = data.get("nodes") if isinstance(data, dict) else None
    return isinstance(nodes, list) and any(isinstance(node, dict) and "layer" in node for node in nodes)


def read(data: Any, source: Source, labels: Mapping[int, str]) -> None:
    graph = Graph.model_validate(data)
    spaces = (graph.metadata and graph.metadata.labelspaces) or {}
    object_labels = dict(spaces.get("_l2p0") or spaces.get("OBJECTS", [])) | dict(labels)
    room_labels = dict(spaces.get("_l4p0") or spaces.get("ROOMS", []))
    source.rooms_only = True
    rooms, things, places = {}, {}, {}
    for node in graph.nodes:
        if node.prefix is not None or "Agent" in node.attributes.type:
            source.omitted("Robot poses: the last one is the start.", node.id)
            source.start = node.attributes.position
        elif node.layer == OBJECTS:
            thing = _thing(node, object_labels, source)
            things[source.add(thing)] = thing
        elif node.layer == ROOMS:
            kind = _word(node, room_labels) or "room"
            room = Entity(node.id, kind, is_room=True, position=node.attributes.position)
            rooms[source.add(room)] = room
        else:
            source.omitted("Places and buildings: they only tell the rooms' extent and doors.", node.id)
            if node.layer == PLACES:
                places[node.id] = node.attributes

    links = [pair for e in graph.edges or () for pair in ((e.source, e.target), (e.target, e.source))]
    room_of = {a: b for a, b in links if a in places and b in rooms} | {key: key for key in rooms}
    for a, b in links:
        if a in things and b in room_of:
            things[a].holders.append((room_of[b], "in"))
    # A door is where two rooms' places are linked with the most clearance.
    crossings = [(a, b) for a, b in links if a < b and a in room_of and b in room_of and room_of[a] != room_of[b]]
    doors: dict[frozenset[str], Doorway] = {}
    for a, b in sorted(crossings, key=lambda pair: -min(places[p].distance if p in places else -1 for p in pair)):
        p, q = (places[end].position if end in places else None for end in (a, b))
        middle = ((p[0] + q[0]) / 2, (p[1] + q[1]) / 2) if p and q else None
        sides = room_of[a], room_of[b]
        doors.setdefault(frozenset(sides), Doorway(None, sides, middle))
    source.doors += doors.values()
    _extend(rooms, things, [(room_of[id_], place) for id_, place in places.items() if id_ in room_of], source)


def _extend(
    rooms: dict[str, Entity], things: dict[str, Entity], places: list[tuple[str, Attributes]], source: Source
) -> None:
    """Give stray objects the room of the nearest place, and rooms an outline."""
    from scipy.spatial import KDTree

    places = [(room, p) for room, p in places if p.position and all(abs(x) < 1e7 for x in (*p.position, p.distance))]
    if not places:
        return
    tree = KDTree(np.array([place.position for _, place in places]))
    shapes: dict[str, list[Any]] = {}
    for room, place in places:
        shapes.setdefault(room, []).append(shapely.Point(place.position or ()).buffer(max(place.distance, 0.1), 2))
    for thing in things.values():
        if thing.position and all(abs(x) < 1e7 for x in thing.position):
            if not thing.holders:
                thing.holders = [(places[int(tree.query(thing.position)[1])][0], "in")]
                source.repaired("Reach no room through their places; put in the room of the nearest place.", thing.id)
            shapes.get(thing.holders[0][0], []).append(shapely.Point(thing.position).buffer(0.1, 2))
    for room, parts in shapes.items():
        hull = shapely.GeometryCollection(parts).convex_hull.simplify(0.05)
        rooms[room].outline = shapely.get_coordinates(hull).tolist()
        source.repaired("Rooms whose outline is estimated: the convex hull of their places and objects.", room)


def _word(node: Node, labels: Mapping[int, str]) -> str:
    label, name = node.attributes.semantic_label, node.attributes.name or ""
    return labels[label] if label is not None and label in labels else "" if SYMBOL.fullmatch(name) else name


def _thing(node: Node, labels: Mapping[int, str], source: Source) -> Entity:
    thing = Entity(node.id, _word(node, labels), position=node.attributes.position)
    if not thing.type:
        source.repaired("Have an integer label with no name, so their type is unknown. Give a label map.", node.id)
        thing.type = "unknown"
    box = node.attributes.bounding_box
    if box and box.type != "INVALID":
        thing.size = box.dimensions or (tuple(b - a for a, b in zip(box.min, box.max)) if box.min and box.max else None)
        thing.position = box.world_P_center or thing.position
        if (q := box.world_R_center) and box.type != "AABB":
            thing.yaw = quaternion_yaw(q.w, q.x, q.y, q.z)
    return thing
