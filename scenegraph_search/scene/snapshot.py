"""A home that cannot change, and so can keep what is derived from it."""

from collections.abc import Callable, Hashable
from typing import Any, NoReturn, TypeVar, TypeVarTuple

from .home import Home, PlaceError
from .schema import MAX_NODES
from .tree import Tree

Result = TypeVar("Result")
Arguments = TypeVarTuple("Arguments")
MAX_DERIVED = 1024  # a server is asked about any number of targets
MAX_DERIVED_NODES = 32 * MAX_NODES  # a derived value is mostly an array over the nodes


class Scene(Home):
    """An apartment as it was at one moment. `Apartment.snapshot` makes one, and `Apartment.of` edits a copy."""

    _tree: Tree
    _floor_plan: "Scene | None"
    _derived: dict[Hashable, Any]

    def __init__(self, home: Home, tree: Tree, floor_plan: "Scene | None" = None) -> None:
        vars(self).update(
            name=home.name,
            tidy=home.tidy,
            map=home.map,
            _start=home._start,
            _contents=home._contents,
            _tree=tree,
            _floor_plan=floor_plan,
            _derived={},
        )

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise PlaceError("A scene cannot change. Edit the apartment, and take a new snapshot.")

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_derived": {}, "_floor_plan": None}

    @property
    def tree(self) -> Tree:
        return self._tree

    @property
    def floor_plan(self) -> "Scene":
        """The earliest scene whose rooms and doors lie as these do. What is derived from it outlasts a sighting."""
        return self._floor_plan or self

    def derived(self, derive: Callable[["Scene", *Arguments], Result], *arguments: *Arguments) -> Result:
        """`derive(scene, *arguments)`, computed once. It must be pure, and its arguments hashable."""
        kept = self._derived
        key = (derive, *arguments)
        try:
            result: Result = kept.pop(key)  # and put back, so that the first key is the one longest unused
        except KeyError:
            result = derive(self, *arguments)
            if len(kept) >= min(MAX_DERIVED, MAX_DERIVED_NODES // len(self._tree)):
                kept.pop(next(iter(kept.copy())), None)
        kept[key] = result
        return result
