"""VirtualHome environment graphs."""

from typing import Any

from ..knowledge.words import room_type
from ..scene.schema import Relation
from .source import Doorway, Entity, Record, Source, Triple, rectangle, z_up

RELATIONS: dict[str, Relation] = {"INSIDE": "in", "ON": "on"}


class Box(Record):
    center: Triple
    size: Triple


class Transform(Record):
    position: Triple | None = None


class Node(Record):
    id: str
    class_name: str
    category: str | None = None
    states: list[str] | None = None
    bounding_box: Box | None = None
    obj_transform: Transform | None = None


class Edge(Record):
    from_id: str
    to_id: str
    relation_type: str


class Graph(Record):
    nodes: list[Node]
    edges: list[Edge] | None = None
    trimmed_nodes: list[Node] | None = None


def recognises(data: Any) -> bool:
    nodes = data.get("nodes") if isinstance(data, dict) else None
    return isinstance(nodes, list) and any(isinstance(node, dict) and "class_name" in node for node in nodes)


def read(data: Any, source: Source) -> None:
    graph = Graph.model_validate(data)
    edges: dict[str, list[tuple[str, str]]] = {}
    for edge in graph.edges or ():
        edges.setdefault(edge.from_id, []).append((edge.to_id, edge.relation_type.upper()))
    source.omitted("Edges from nodes that the file does not have.", *sorted(edges.keys() - {n.id for n in graph.nodes}))
    source.omitted(
        "Trimmed nodes: the file has taken them out of its graph.", *(n.id for n in graph.trimmed_nodes or ())
    )

    for node in graph.nodes:
        links, states = edges.pop(node.id, []), {state.upper() for state in node.states or ()}
        category, word = (node.category or "").casefold(), node.class_name.casefold()
        entity = Entity(node.id, node.class_name)
        entity.holders = [(other, RELATIONS[relation]) for other, relation in links if relation in RELATIONS]
        entity.closed = "CLOSED" in states if states & {"OPEN", "CLOSED"} else None
        if box := node.bounding_box:
            entity.position, entity.size = z_up(box.center), z_up(box.size)
        elif node.obj_transform and node.obj_transform.position:
            entity.position = z_up(node.obj_transform.position)

        if word in ("door", "doorjamb"):
            rooms = tuple(other for other, relation in links if relation == "BETWEEN")
            source.doors.append(Doorway(node.id, rooms, entity.position, bool(entity.closed)))
        elif category == "characters" or word == "character":
            source.omitted("Characters: the first one's room is the start.", node.id)
            source.start = source.start or next((key for key, how in entity.holders if how == "in"), entity.position)
        elif category == "rooms" or (not category and not entity.kind and room_type(word)):
            outline = rectangle(entity.position, entity.size) if entity.position and entity.size else None
            source.add(Entity(node.id, node.class_name, is_room=True, outline=outline))
        else:
            source.add(entity)
