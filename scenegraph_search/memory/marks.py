"""Knowing a place again after the apartment was edited."""

from collections.abc import Iterator, Sequence
from zlib import crc32

from ..knowledge.words import room_type, understand
from ..scene import Apartment
from ..scene.schema import fold


def marks(home: Apartment, path: str) -> list[str]:
    """What tells a place from all others in this home, surest first."""
    index = _index(home)
    return [mark for mark in _marks(home, path) if index[mark] == path]


def locate(home: Apartment, path: str, known_by: Sequence[str]) -> str | None:
    """Today's path of a remembered place, or None if it is gone."""
    return path if path in home.nodes else next(filter(None, map(_index(home).get, known_by)), None)


def _index(home: Apartment) -> dict[str, str | None]:
    def make() -> dict[str, str | None]:
        index: dict[str, str | None] = {}
        for path in home.nodes:
            for mark in _marks(home, path):
                index[mark] = None if mark in index else path
        return index

    return home.cached("marks", make)


def _marks(home: Apartment, path: str) -> Iterator[str]:
    node, (room, *rest) = home.nodes[path], path.split("/")
    inside, kind = fold("/".join(rest)), understand(node.type, True).type if rest else "room"
    if node.id:
        yield f"id {node.id}"
    yield f"path {fold(path)}"
    if rest:  # it was carried elsewhere
        yield f"inside {inside}"
        yield f"name {fold(node.name)}"
    # Its room was renamed.
    yield f"room {room_type(room) or fold(room)}/{inside}"
    yield f"among {_furnishings(home)[room]}/{inside}"
    # It was renamed itself.
    if node.position:
        yield f"at {node.position[0]:.2f} {node.position[1]:.2f} {home.nodes[room].floor} {kind}"
    if rest:
        yield f"type {fold(node.parent)}/{kind}"


def _furnishings(home: Apartment) -> dict[str, int]:
    def digest(room: str) -> int:
        return crc32("/".join(sorted(home.nodes[path].name for path in home.children(room)) or [room]).encode())

    return home.cached("furnishings", lambda: {room: digest(room) for room in home.rooms})
