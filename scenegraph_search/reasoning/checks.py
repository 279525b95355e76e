"""A home as every question takes it."""

from collections.abc import Iterable
from itertools import islice

from ..errors import Error
from ..knowledge import Knowledge, Vocabulary, vocabulary
from ..knowledge.sizes import unit_faults
from ..language import Request, is_person
from ..language.gazetteer import vehicle_parts
from ..scene import Apartment, HomeLike, Scene, as_scene
from .target import Target

MAX_FAULTS = 20


def checked_scene(home: HomeLike) -> Scene:
    """The snapshot of a home whose lengths can be metres. Only knowledge can tell, as they depend on each type."""
    scene = as_scene(home)
    if faults := scene.derived(_faults, vocabulary()):
        raise Error("\n".join(faults))
    return scene.derived(_with_vehicle_parts, vocabulary()) or scene


def _with_vehicle_parts(scene: Scene, _: Vocabulary) -> Scene | None:
    """The home in which a car's "boot" has the type of that part, and not of a shoe. None if it has no such thing."""
    parts = vehicle_parts(scene.tree)
    if not parts:
        return None
    home = Apartment.of(scene)
    for path, kind in parts.items():
        home.update(path, type=kind)
    return home.snapshot()


def _faults(scene: Scene, _: Vocabulary) -> list[str]:
    return list(islice(unit_faults(scene), MAX_FAULTS))


def refuse_people(scene: Scene, targets: Iterable[Target], knowledge: Knowledge) -> None:
    """Unless the home or a table says where a person is, any answer would be that for a thing."""
    for target in targets:
        for member in target.members:
            asks_for_person = is_person(member.word) or Request.parse(member.text).is_person
            if not asks_for_person or len(member.listed(scene.tree)):
                continue
            if not knowledge.stated(knowledge.understand(member.word)):
                raise Error(f"{member.word!r} is taken for a person. This tool does not search for people.")
