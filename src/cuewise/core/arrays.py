"""The array types of the formulas, and grouping on integer keys."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.float64]
Bools = NDArray[np.bool_]

NONE = -1
"""The code of a cue that was not observed, a response not given or an answer not known."""
BATCH = 2**17
"""Arrays of this length stay in the processor's cache, and their memory is used again."""


def pair_key(first: Ints, second: Ints) -> tuple[Ints, int]:
    """Number the pairs of two non-negative codes, in their order; also give a bound on the numbers.

    The bound stays in proportion to the rows, so that an array indexed by the key is affordable.
    """
    width = int(second.max(initial=0)) + 1
    key = np.multiply(first, width, dtype=np.int64)
    key += second
    return _bounded(key, (int(first.max(initial=0)) + 1) * width)


def _bounded(key: Ints, size: int) -> tuple[Ints, int]:
    """Number keys afresh, in their order, if their bound is out of proportion to the rows."""
    if size <= 4 * len(key) + 1024:
        return key, size
    distinct, key = np.unique(key, return_inverse=True)
    return key, len(distinct)


def changes(key: Ints) -> Bools:
    """Mark the first row, and each whose key differs from the one before."""
    marks = np.ones(len(key), bool)
    np.not_equal(key[1:], key[:-1], out=marks[1:])
    return marks


def first_rows(key: Ints, size: int, where: Bools | None = None) -> Ints:
    """Find each key's first row, among the rows `where`; the number of rows if it has none."""
    rows = np.arange(len(key)) if where is None else np.flatnonzero(where)
    first = np.full(size, len(key))
    np.minimum.at(first, key if where is None else key[rows], rows)
    return first


def distinct_rows(levels: Ints) -> tuple[Ints, Ints]:
    """Give the distinct rows of a matrix of codes, and each row's place among them."""
    key: Ints = np.zeros(len(levels), np.int64)
    size = 1
    for column in levels.T:
        width = int(column.max(initial=0)) + 2
        # Numbering the keys afresh needs a sort, so it waits until they would overflow.
        if size * width >= 2**62:
            key, size = _bounded(key, int(key.max(initial=0)) + 1)
        key *= width
        key += column
        key -= NONE
        size *= width
    key, size = _bounded(key, int(key.max(initial=0)) + 1)
    first = first_rows(key, size)
    present = first < len(key)
    return levels[first[present]], (np.cumsum(present) - 1)[key]


def settle(key: Ints, size: int, value: Ints) -> tuple[Ints, Bools]:
    """Give one value for each key, and mark the keys whose rows disagree. NONE is passed over."""
    known = value != NONE
    key, value = (key, value) if known.all() else (key[known], value[known])
    settled = np.full(size, NONE, value.dtype)
    settled[key] = value
    several = np.zeros(size, bool)
    several[key[settled.take(key) != value]] = True
    return settled, several


def tally(group: Ints, groups: int, kind: Ints, kinds: int) -> Ints:
    """Count the rows of each kind in each group, as a (groups, kinds) table."""
    counts = np.zeros(groups * kinds, np.int64)
    for start in range(0, len(group), BATCH):
        key = np.multiply(group[start : start + BATCH], kinds, dtype=np.int64)
        key += kind[start : start + BATCH]
        np.add.at(counts, key, 1)
    return counts.reshape(groups, kinds)


def places(key: Ints) -> Ints:
    """Number each row from 0 among the rows with its key."""
    order = np.argsort(key, kind="stable")
    counts = np.bincount(key)
    place = np.empty(len(key), np.int64)
    place[order] = np.arange(len(key)) - np.repeat(np.cumsum(counts) - counts, counts)
    return place


def sums(key: Ints, values: NDArray[Any], size: int = 0) -> Floats:
    """Add up the values of the rows with each key, for at least `size` keys."""
    return np.bincount(key, values, size).astype(np.float64, copy=False)
