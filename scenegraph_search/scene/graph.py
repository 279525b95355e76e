"""Apartments as networkx graphs.

An edge runs from a holder to what it holds, with `relation` in or on. A node has the keys of a file, and a
room has its `doors`. The graph's own attributes are the file's header.
"""

from typing import TYPE_CHECKING, Any, NoReturn

from .apartment import Apartment, PlaceError
from .reading import KEYS, from_dict
from .schema import Room, Thing
from .tree import RELATIONS
from .writing import node_fields

if TYPE_CHECKING:
    import networkx as nx


class _ReadOnly(dict[str, Any]):
    """Attributes that refuse an edit which the apartment would never see. `nx.freeze` guards only the structure."""

    def _refuse(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise PlaceError("home.graph is read-only. Use home.update(), or from_graph() on an edited home.graph.copy().")

    __setitem__ = __delitem__ = update = pop = clear = setdefault = _refuse

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)


def to_graph(home: Apartment) -> "nx.DiGraph[str]":
    import networkx as nx

    graph: Any = nx.DiGraph(name=home.name, tidy=home.tidy, start=home.start, map=home.map and str(home.map))
    graph.add_nodes_from(home.nodes)
    graph.add_edges_from((n.parent, path, {"relation": n.relation}) for path, n in home.nodes.items() if n.parent)
    for path, node in home.nodes.items():
        doors = {} if node.parent else {"doors": dict(home.doors.get(path, {}))}
        graph._node[path] = _ReadOnly(name=node.name, closed=node.closed, **doors)
        dict.update(graph._node[path], node_fields(node), type=node.type)
    frozen: nx.DiGraph[str] = nx.freeze(graph)
    return frozen


def from_graph(graph: "nx.DiGraph[Any]") -> Apartment:
    """Build an apartment from a forest whose roots are rooms.

    A node is named by its `name`, or else by the end of its id. Attributes that a file cannot hold stay behind.
    """
    import networkx as nx

    if not graph.is_directed() or not len(graph) or not nx.is_branching(graph):
        raise PlaceError("The graph should be directed from holders to contents, with one holder each and no cycle.")
    entries: dict[Any, dict[str, Any]] = {}
    bodies: dict[Any, dict[str, Any]] = {}
    for node, data in graph.nodes(data=True):
        keys = KEYS[Thing if graph.in_degree(node) else Room] - set(RELATIONS)
        bodies[node] = {key: value for key, value in data.items() if key in keys}
        entries[node] = {data.get("name", str(node).rpartition("/")[2]): bodies[node]}
    for holder, held, data in graph.edges(data=True):
        bodies[holder].setdefault(data.get("relation", "in"), []).append(entries[held])
    header = {key: graph.graph[key] for key in ("name", "tidy", "start", "map") if graph.graph.get(key)}
    return from_dict(header | {"rooms": [entries[node] for node in graph if not graph.in_degree(node)]}, ".")
