"""Work on a long log, a few people at a time."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import TypeVar

import numpy as np

from cuewise.core.arrays import BATCH, Ints, changes

T = TypeVar("T")


def in_batches(work: Callable[[slice, Ints], T], starts: Ints, rows: int) -> list[T]:
    """Call `work` on batches of whole units, on all cores. `starts` has each unit's first row.

    It is given a batch's rows, and the first row of each of its units within the batch.
    """
    firsts = [*np.flatnonzero(changes(starts // BATCH)), len(starts)]
    edges = np.append(starts, rows)
    batches = [
        (slice(int(edges[first]), int(edges[end])), starts[first:end] - edges[first])
        for first, end in pairwise(firsts)
    ]
    if len(batches) == 1:
        return [work(*batches[0])]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(work, *zip(*batches, strict=True)))


def units_in(rows: slice, starts: Ints) -> Ints:
    """Give each row of a batch its unit, numbered from 0 within the batch."""
    lengths = np.diff(starts, append=rows.stop - rows.start)
    return np.repeat(np.arange(len(starts), dtype=np.int32), lengths)
