"""The columns that have no role: the log's optional ones, and the rest, which are kept."""

from collections.abc import Sequence
from contextlib import suppress

import polars as pl

from cuewise.errors import CuewiseError
from cuewise.log.columns import OF_FEATURES, RESERVED, SHARES, TYPES
from cuewise.log.design import unreserved
from cuewise.log.state import Reading
from cuewise.tables import values
from cuewise.tables.cells import is_text, keys
from cuewise.tables.contents import holds
from cuewise.tables.sheet import Sheet
from cuewise.tables.text import key
from cuewise.tables.words import NO, NO_NUMBER, NOTHING, RIGHT, WRONG, YES

_TEAM_ROLES = ["chief", "observer", "evaluator"]
_PLAIN_NUMBER = r"^-?(0|[1-9][0-9]{0,14})([.,][0-9]+)?(e[+-]?[0-9]+)?$"
"""A number without leading zeros, so that `007` stays text."""


def other_columns(reading: Reading, columns: Sequence[str], table: pl.DataFrame) -> list[pl.Series]:
    """Read the remaining columns as numbers or text.

    Another tool's column that only shares a name with one of the log's becomes `source_<name>`.
    """
    sheet, read = reading.sheet, {}
    for column in columns:
        usual = key(column).replace(" ", "_")
        name = usual if usual in RESERVED and usual not in sheet.raw.columns else column
        cells = None if name in table.columns else _optional(reading, column, name, table)
        if cells is None:
            cells, name = _plain(sheet, column), unreserved(column)
            if name in OF_FEATURES or name.startswith(tuple(SHARES)):
                name = f"source_{name}"
        elif not reading.is_own and name in TYPES:
            reading.roles[name] = [column]
        while name in table.columns or name in read:
            name = f"source_{name}"
        read[name] = cells.alias(name)
    return list(read.values())


def _optional(reading: Reading, column: str, name: str, table: pl.DataFrame) -> pl.Series | None:
    """Read one of the log's optional columns; None if it is none, or holds something else."""
    sheet = reading.sheet
    if name == "feedback_given":
        if holds(sheet, column, {*RIGHT, *WRONG} - {*YES, *NO}).any():
            raise reading.refusal(
                f"{column} says what the feedback was, not whether there was any; rename it."
            )
        return values.flags(sheet, column, advice=", or rename the column")
    if name in ("first_confidence", "standard:best"):
        return _plain(sheet, column) if name == "first_confidence" else sheet.text(column)
    if name == "time":
        return _time(sheet, column)
    kind = pl.Float64() if name.startswith(tuple(SHARES)) else TYPES.get(name)
    if kind is not None and kind.is_numeric() and name not in ("trial", "correct"):
        numbers, unread = values.parsed(sheet, column)
        cells = numbers.cast(kind, strict=False)
        is_number = unread is None and cells.equals(numbers)
        if is_number and (reading.is_own or _fits(name, cells, table)):
            return cells
        if name == "planned":
            reading.doubts.append(
                f"Column {column} does not hold each run's number of trials, so it was not used."
            )
        return None
    if name not in RESERVED:
        return None
    distinct = sheet.distinct(column)
    texts = values.without(distinct.texts, NOTHING)
    if name == "role":
        texts = keys(texts)
        return distinct.in_rows(texts) if texts.is_in(_TEAM_ROLES).all() else None
    fits = {
        "contrast": texts.str.contains(" vs |guess").all(),
        "about": bool(reading.roles["probability"]),
        "given": "about" in sheet.raw.columns,
    }
    return distinct.in_rows(texts) if reading.is_own or fits.get(name) else None


def _fits(name: str, cells: pl.Series, table: pl.DataFrame) -> bool:
    """Tell whether numbers can be a trial's, a condition's position, or the length of a run."""
    if name == "feedback_at":
        return cells.is_between(1, table.height).all()
    if name not in ("position", "planned", "planned_training"):
        return True
    rows = table.select("participant", "condition").with_columns(value=cells)
    value = pl.col("value")
    fits = value.drop_nulls().n_unique() <= 1
    if name == "position":
        fits &= ~value.has_nulls()
    else:  # Practice may be added to a plan, but a flag of 0 or 1 is no plan.
        fits &= (value.max() > 1) & (4 * value.max() >= pl.len())
    return rows.group_by("participant", "condition").agg(fits=fits)["fits"].all()


def _time(sheet: Sheet, column: str) -> pl.Series | None:
    cells = sheet.raw[column]
    if cells.dtype == pl.Datetime:
        return cells.dt.convert_time_zone("UTC")
    if not sheet.tidy(cells.drop_nulls().head(1)).str.contains(r"^\d{4}-\d\d-\d\d[T ]\d\d:").all():
        return None
    texts = sheet.text(column)
    try:
        times = texts.str.to_datetime(time_unit="ms", time_zone="UTC", strict=False)
    except pl.exceptions.PolarsError:
        return None
    return times if times.count() == texts.count() else None


def _plain(sheet: Sheet, column: str) -> pl.Series:
    cells = sheet.raw[column]
    if not is_text(cells):
        return cells
    start = values.without(sheet.tidy(cells.drop_nulls().head(50)), NO_NUMBER)
    if start.count() and start.str.contains(_PLAIN_NUMBER).all():
        with suppress(CuewiseError):  # Its commas are ambiguous, so it stays text.
            numbers, unread = values.parsed(sheet, column, whole=True)
            if unread is None:
                return numbers
    return sheet.text(column)
