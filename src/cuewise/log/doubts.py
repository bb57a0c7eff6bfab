"""Data that looks wrong. It is pointed out, and never dropped."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from cuewise.core.arrays import NONE, changes
from cuewise.errors import counted, listed
from cuewise.tables.cells import keys
from cuewise.tables.values import categories, codes_of

TOO_FAST_MS = 150
"""Quicker than a person can see cues and choose."""
ONE_KEY = 0.95
_FEWEST = 10


def doubts(table: pl.DataFrame) -> Iterator[str]:
    """Word each doubt about a log's table."""
    yield from _too_fast(table)
    yield from _one_key(table)
    if table["correct"].has_nulls() and table["correct"].count():
        made = table["response"].is_not_null() | (table["response"].count() == 0)
        if unknown := int((made & table["correct"].is_null()).sum()):
            yield f"Nothing says whether the response was right on {counted(unknown, 'trial')}."
    for column in ("participant", "scenario"):
        names = categories(table[column])
        if alike := listed(names.filter(keys(names).is_duplicated()).sort()):
            yield f"The {column}s {alike} differ only in case or spaces, and were kept apart."


def _too_fast(table: pl.DataFrame) -> Iterator[str]:
    # Where a mask held the response back, the person had already had time to look.
    time = pl.coalesce(c for c in ("rt_onset_ms", "rt_ms") if c in table.schema)
    too_fast = time < TOO_FAST_MS
    if table.schema.get("first_rt_ms") == pl.Float64:
        unmasked = pl.col("rt_onset_ms").is_null() if "rt_onset_ms" in table.schema else True
        too_fast |= (pl.col("first_rt_ms") < TOO_FAST_MS) & unmasked
    fast = table.lazy().filter(too_fast).group_by("participant").len().collect()
    if fast.height:
        worst = fast.sort("len", "participant", descending=[True, False])
        who = listed((f"{name} ({count:,})" for name, count in worst.rows()), most=5)
        total = counted(int(fast["len"].sum()), "response")
        yield f"Too fast to be a choice, at under {TOO_FAST_MS} ms: {total}, by {who}."


def _one_key(table: pl.DataFrame) -> Iterator[str]:
    person, response = codes_of(table["participant"]), codes_of(table["response"])
    # Whoever changes their response often is cleared at once, which saves most of the work.
    starts = np.flatnonzero(changes(person))
    switches = np.add.reduceat(changes(response) & (response != NONE), starts, dtype=np.int32)
    gaps = np.add.reduceat(response == NONE, starts, dtype=np.int32)
    sizes = np.diff(starts, append=len(person))
    suspects = switches <= 2 * (1 - ONE_KEY) * sizes + gaps + 2
    if not suspects.any():
        return
    steady = table.filter(np.repeat(suspects, sizes))
    count = pl.col("count")
    stuck = (
        steady.drop_nulls("response")
        .group_by("participant", "response")
        .agg(count=pl.len(), right=pl.col("correct").mean())
        .filter(count >= _FEWEST, count >= ONE_KEY * count.sum().over("participant"))
        .filter(pl.col("right").fill_null(0) < 0.9)
        .sort("participant")
    )
    if stuck.height:
        who = listed((f"{name} ({response})" for name, response, *_ in stuck.rows()), most=5)
        yield f"The same response throughout, as when one key is pressed: {who}."
