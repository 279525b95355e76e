"""The apartment: its schema, reading and writing, and its graph."""

from .apartment import Apartment, PlaceError
from .graph import from_graph
from .reading import bundled_apartments, from_dict, load, loads
from .schema import Node, Relation, json_schema
from .tree import IN, ON, RELATIONS, Tree
from .writing import dumps, save, to_dict

__all__ = [
    "IN",
    "ON",
    "RELATIONS",
    "Apartment",
    "Node",
    "PlaceError",
    "Relation",
    "Tree",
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
