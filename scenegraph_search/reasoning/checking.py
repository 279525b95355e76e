"""A home as every question takes it."""

from itertools import islice

from ..errors import Error
from ..knowledge import Vocabulary, vocabulary
from ..knowledge.sizes import unit_faults
from ..scene import HomeLike, Scene, as_scene

MAX_FAULTS = 20


def checked_scene(home: HomeLike) -> Scene:
    """The snapshot of a home whose lengths can be metres. Only knowledge can tell, as they depend on each type."""
    scene = as_scene(home)
    if faults := scene.derived(_faults, vocabulary()):
        raise Error("\n".join(faults))
    return scene


def _faults(scene: Scene, _: Vocabulary) -> list[str]:
    return list(islice(unit_faults(scene), MAX_FAULTS))
