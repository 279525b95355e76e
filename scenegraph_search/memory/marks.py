"""Knowing a place again after the apartment was edited."""

from collections.abc import Iterator, Sequence
from zlib import crc32

from ..lexicon.vocabulary import Vocabulary, vocabulary
from ..lexicon.words import room_type, understand
from ..scene import Scene
from ..scene.schema import clean_name, fold


def marks(home: Scene, path: str) -> list[str]:
    """What tells a place from all others in this home, surest first."""
    index = home.derived(_index, vocabulary())
    return [mark for mark in _marks(home, path) if index[mark] == path]


def locate(home: Scene, path: str, known_by: Sequence[str]) -> str | None:
    """Today's path of a remembered place, or None if it is gone."""
    path = clean_name(path)
    if path in home.nodes:
        return path
    index = home.derived(_index, vocabulary())
    return next((index[mark] for mark in known_by if index.get(mark)), None)


def _index(home: Scene, _: Vocabulary) -> dict[str, str | None]:
    """The place that has each mark, or None if several have it."""
    index: dict[str, str | None] = {}
    for path in home.nodes:
        for mark in _marks(home, path):
            index[mark] = None if mark in index else path
    return index


def _marks(home: Scene, path: str) -> Iterator[str]:
    node = home.nodes[path]
    room, _, rest = path.partition("/")
    inside = fold(rest)
    kind = understand(node.type, furniture=True).type if rest else "room"
    if node.id:
        yield f"id {node.id}"
    yield f"path {fold(path)}"
    if rest:  # it was carried elsewhere
        yield f"inside {inside}"
        yield f"name {fold(node.name)}"
    # Its room was renamed.
    yield f"room {room_type(room) or fold(room)}/{inside}"
    yield f"among {home.derived(_furnishings)[room]}/{inside}"
    # It was renamed itself.
    if node.position:
        yield f"at {node.position[0]:.2f} {node.position[1]:.2f} {home.nodes[room].floor} {kind}"
    if rest:
        yield f"type {fold(node.parent)}/{kind}"


def _furnishings(home: Scene) -> dict[str, int]:
    def digest(room: str) -> int:
        return crc32("/".join(sorted(home.nodes[path].name for path in home.children(room)) or [room]).encode())

    return {room: digest(room) for room in home.rooms}
