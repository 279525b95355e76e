"""An object that has been found goes on the map, where it is the context of those that are kept with it."""

from collections.abc import Mapping, Sequence

from ..errors import Error
from ..language import resolve_place
from ..scene import Apartment, Relation, Scene
from ..scene.doors import usual_relation
from ..scene.schema import clean_name, name_fault
from .target import Target

Finds = Mapping[str, str]  # the place of each object, by its name


def with_finds(scene: Scene, targets: Sequence[Target], found: Finds) -> tuple[Scene, dict[Target, str]]:
    """The scene with the objects that were found, and the places of those that are among the targets."""
    if not found:
        return scene, {}
    if not isinstance(found, Mapping):
        raise Error("found= maps each object to its place, as in {'fork': 'kitchen/drawer'}.")
    places = {word: resolve_place(scene, place) for word, place in found.items()}
    by_word = {str(target): target for target in targets}
    home = Apartment.of(scene)
    for word in sorted(places):
        place = places[word]
        add_find(home, by_word.get(word) or Target(word), place, usual_relation(scene.nodes[place]))
    return home.snapshot(), {target: places[word] for word, target in by_word.items() if word in places}


def add_find(home: Apartment, target: Target, place: str, relation: Relation) -> str | None:
    """Add a target to a place and return its path, unless it is there already or it is not known which it is."""
    name = clean_name(target.word)
    held = [home.nodes[path] for path in home.children(place)]
    is_there = any(target.matches(node) or node.name == name for node in held)
    if is_there or target.others or name_fault(name):
        return None
    return home.add(name, place, relation)
