"""Response times, in milliseconds whatever the file's unit."""

import re

import polars as pl

from cuewise.errors import listed
from cuewise.log.state import Reading
from cuewise.log.tools.tool import MILLISECONDS, SECONDS
from cuewise.tables.cells import blanked
from cuewise.tables.values import numbers

UNIT = re.compile(
    r"(?:(?<=rt)(?!s$)|(?<=time)(?!s$)|[\W_]+(?:in[\W_])?)"
    r"(?:(ms|msecs?|millis\w*)|(s|secs?|seconds))\W*$",
    re.IGNORECASE,
)
"""A unit at the end of a header. The `s` of `RTs` is none."""
MOST_SECONDS = 50
"""Times whose median is under this are in seconds."""
_MIXED = 200
"""Medians that differ by such a factor cannot be in one unit."""
_EITHER = f"{SECONDS} or {MILLISECONDS}"
_SAMPLE = 50_000


def response_times(reading: Reading, participant: pl.Series, missed: pl.Series) -> pl.Series:
    """Read each of the role's columns in its own unit, and take the first that is filled."""
    times, units = [], []
    for column in reading.roles["rt"]:
        written = numbers(reading.sheet, column)
        written = blanked(written, (written < 0) | missed)
        rows = pl.DataFrame({"time": written, "who": participant, "part": reading.sheet.part})
        units.append(unit := _unit(reading, column, rows))
        if unit == _EITHER:
            median = pl.median("time").over("who", "part")
            in_seconds = rows.select(median < MOST_SECONDS).to_series()
            written = (written * 1000).round(6).zip_with(in_seconds, written)
        times.append((written * 1000).round(6) if unit == SECONDS else written)
    if not times:
        return pl.repeat(None, len(missed), dtype=pl.Float64, eager=True).alias("rt_ms")
    reading.units["rt"] = f"in {listed(dict.fromkeys(units))}"
    return pl.select(rt_ms=pl.coalesce(times)).to_series()


def _unit(reading: Reading, column: str, rows: pl.DataFrame) -> str:
    """Take a column's unit from its header, or from its tool, or else from its median."""
    tools_columns, tools_unit = reading.tool.times
    stated = tools_unit if re.fullmatch(tools_columns, column, re.IGNORECASE) else ""
    if named := UNIT.search(column):
        stated = SECONDS if named[2] else MILLISECONDS
    sample = rows.gather_every(rows.height // _SAMPLE + 1).filter(pl.col("time") > 0)
    if sample.is_empty() or reading.is_own:
        return stated or MILLISECONDS
    medians = sample.group_by("who", "part").agg(pl.median("time"))
    quick = medians.filter(pl.col("time") * _MIXED < pl.max("time"))["who"].unique().sort()
    if len(quick):
        taken = f"all were read as {stated}" if stated else "each person's median gave their unit"
        reading.doubts.append(
            f"In {column}, the times of {listed(quick)} are hundreds of times shorter than "
            f"others'; {taken}."
        )
        return stated or _EITHER
    if stated:
        return stated
    median = sample.select(pl.median("time")).item()
    unit = SECONDS if median < MOST_SECONDS else MILLISECONDS
    reading.doubts.append(
        f"{column} was read as {unit}, since its median is {median:,.6g}. To state the unit, end "
        "its header with _s or _ms."
    )
    return unit
