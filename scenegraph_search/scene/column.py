"""A column of values that many nodes share, such as their types."""

from collections.abc import Callable, Hashable, Iterable
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

Value = TypeVar("Value", bound=Hashable)
MAX_KEPT = 128  # results of `each`; a server is asked about any number of targets


class Column(Generic[Value]):
    """Node i has the value `values[codes[i]]`. After an edit, `values` may hold some that no node has any more.

    A revised column only appends to `values`, so what was computed for the old values stays right.
    """

    def __init__(self, values: Iterable[Value] = ()) -> None:
        self._numbers: dict[Value, int] = {}
        self._kept: dict[Hashable, NDArray[Any]] = {}
        self.codes = self._encode(values)
        self.values: list[Value] = list(self._numbers)

    def revised(self, source: NDArray[np.intp], added: Iterable[Value]) -> "Column[Value]":
        """The column whose row i is row `source[i]` of this one's rows, followed by the `added` ones."""
        column: Column[Value] = Column()
        column._numbers = self._numbers.copy()
        column._kept = self._kept.copy()
        column.codes = np.concatenate([self.codes, column._encode(added)])[source]
        column.values = list(column._numbers)
        return column

    def each(self, function: Callable[..., Any], *arguments: Hashable) -> NDArray[Any]:
        """`function(value, *arguments)` for each of `values`. It must be pure: it is called once for each value."""
        key = (function, *arguments)
        known = self._kept.get(key)
        if known is not None and len(known) == len(self.values):
            return known
        done = 0 if known is None else len(known)
        results = np.array([function(value, *arguments) for value in self.values[done:]])
        if known is not None:
            results = np.concatenate([known, results])
        results.flags.writeable = False
        if len(self._kept) >= MAX_KEPT:
            self._kept = {}
        self._kept[key] = results
        return results

    def per_node(self, function: Callable[..., Any], *arguments: Hashable) -> NDArray[Any]:
        """The results of `each`, with a row for each node."""
        return self.each(function, *arguments).take(self.codes, axis=0)

    def _encode(self, values: Iterable[Value]) -> NDArray[np.intp]:
        numbers = self._numbers
        return np.array([numbers.setdefault(value, len(numbers)) for value in values], dtype=np.intp)
