"""Sums and means by group. Groups are numbered from 0, and values have them on their last axis."""

import numpy as np

from ...scene.tree import Floats, Ints


def totals(values: Floats, groups: Ints, count: int) -> Floats:
    rows = np.atleast_2d(values)
    cells = groups + count * np.arange(len(rows))[:, None]
    sums = np.bincount(cells.ravel(), rows.ravel(), count * len(rows))
    return np.asarray(sums, dtype=float).reshape(*values.shape[:-1], count)


def centred(values: Floats, groups: Ints) -> Floats:
    """Each value less the mean of its group. NaN stands for an unknown value, which is taken to be at the mean."""
    is_known = ~np.isnan(values)
    if not is_known.any():
        return np.zeros(values.shape)
    count = int(groups.max()) + 1
    sums = totals(np.where(is_known, values, 0), groups, count)
    means = sums / np.maximum(totals(is_known.astype(float), groups, count), 1)
    return np.where(is_known, values - means.take(groups, axis=-1), 0)


def renumbered(numbers: Ints) -> Ints:
    """From 0 and without gaps, in the same order. Like `distinct`, it is quick for numbers that are nearly sorted."""
    order = np.argsort(numbers, kind="stable")
    ranks = np.empty_like(numbers)
    ranks[order] = np.cumsum(np.diff(numbers[order], prepend=-1) > 0) - 1
    return ranks


def distinct(numbers: Ints) -> Ints:
    """In order. This is quicker than `np.unique` for numbers that are nearly sorted."""
    in_order = np.sort(numbers, kind="stable")
    return in_order[np.diff(in_order, prepend=-1) > 0]
