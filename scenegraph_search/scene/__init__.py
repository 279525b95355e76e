"""A home: its schema, reading and writing, its networkx graph, and its immutable snapshot."""

from .apartment import Apartment
from .graph import HomeLike, as_scene, from_graph
from .home import Home, PlaceError
from .reading import bundled_apartments, from_dict, load, loads
from .schema import Node, Relation, json_schema
from .snapshot import Scene
from .tree import IN, ON, RELATIONS, Tree
from .writing import dumps, save, to_dict

__all__ = [
    "IN",
    "ON",
    "RELATIONS",
    "Apartment",
    "Home",
    "HomeLike",
    "Node",
    "PlaceError",
    "Relation",
    "Scene",
    "Tree",
    "as_scene",
    "bundled_apartments",
    "dumps",
    "from_dict",
    "from_graph",
    "json_schema",
    "load",
    "loads",
    "save",
    "to_dict",
]
