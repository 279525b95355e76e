"""Sums and means by group. Groups are numbered from 0, and values have them on their last axis."""

from math import prod

import numpy as np

from ...scene.tree import Bools, Floats, Ints


def totals(values: Floats, groups: Ints, count: int) -> Floats:
    rows = prod(values.shape[:-1])
    cells = groups if rows == 1 else (groups + count * np.arange(rows)[:, None]).ravel()
    sums = np.bincount(cells, values.ravel(), rows * count)
    return np.asarray(sums, dtype=float).reshape(*values.shape[:-1], count)


def centred(values: Floats, groups: Ints) -> Floats:
    """Each value less the mean of its group."""
    sizes = np.bincount(groups)
    means = totals(values, groups, len(sizes)) / np.maximum(sizes, 1)
    return np.asarray(values - means.take(groups, axis=-1))


def renumbered(numbers: Ints) -> Ints:
    """From 0 and without gaps, in the same order. Like `distinct`, it is quick for numbers that are nearly sorted."""
    order = np.argsort(numbers, kind="stable")
    ranks = np.empty_like(numbers)
    ranks[order] = _is_first(numbers[order]).cumsum() - 1
    return ranks


def distinct(numbers: Ints) -> Ints:
    """In order. This is quicker than `np.unique` for numbers that are nearly sorted."""
    in_order = np.sort(numbers, kind="stable")
    return in_order[_is_first(in_order)]


def _is_first(in_order: Ints) -> Bools:
    """Whether each of some sorted numbers is the first of its value."""
    is_first = np.ones(len(in_order), dtype=bool)
    is_first[1:] = in_order[1:] != in_order[:-1]
    return is_first
