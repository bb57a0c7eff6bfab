"""The columns that a comparison uses, read from a sheet and checked."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from cuewise.analysis.leavers import LEFT_EARLY
from cuewise.errors import CuewiseError, UsageError, counted, listed
from cuewise.tables.cells import blanked, keys
from cuewise.tables.sheet import Sheet
from cuewise.tables.values import flags, labels, numbers, truths
from cuewise.tables.words import NO_NUMBER

Columns = str | Sequence[str] | None
MOST_FACTORS = 3
_TIME = re.compile(r"(^|[^a-z])(rts?|(response|reaction).?times?|latency)($|[^a-z])")
_TRANSFORMED = re.compile(r"(^|[^a-z])(log|ln|z|diff|difference|effect|slope)($|[^a-z])")
_NUMBER = r"^[-+\u2212]?[.,]?\d[-+\d.,eE %]*$"
# Beyond this size, or its inverse, the powers in a test's formulas leave a float's range.
_EXTREME = 1e60


@dataclass(frozen=True, eq=False)
class Observations:
    """The rows of a sheet that have a value."""

    sheet: Sheet
    unit: pl.Series
    by: list[pl.Series]
    value: pl.Series
    """Numbers, or an Enum of categories."""
    logged: bool
    """Whether the values are the logarithms of response times."""
    notes: list[str]

    def factor(self, column: str) -> pl.Series:
        """Read a further column's levels."""
        return _levels(self.sheet, self.sheet.column(column))


def observations(
    sheet: Sheet, measure: str, by: Columns, unit: Columns, *, with_leavers: bool
) -> Observations:
    """Read the measure, the factors and the unit. Response times become logarithms."""
    if not unit and not sheet.find("participant"):
        raise CuewiseError(
            f"{sheet.name}: there is no column participant; name the column of people with --unit "
            f"(the table has {listed(sheet.raw.columns)})."
        )
    measure, factors = sheet.column(measure), _named(sheet, by)
    units = _named(sheet, unit or "participant")
    for name in (named := [measure, *factors, *units]):
        if named.count(name) > 1:
            raise UsageError(f"{name} is named twice among measure, by and unit; name it once.")
    if len(factors) > MOST_FACTORS:
        raise UsageError(f"--by names {len(factors)} columns; name at most {MOST_FACTORS}.")

    notes: list[str] = []
    if (
        not with_leavers
        and LEFT_EARLY in sheet.raw.columns
        and LEFT_EARLY not in (measure, *factors)
    ):
        sheet, notes = _those_who_stayed(sheet)
    value = _measure(sheet, measure).alias(measure)
    if logged := value.dtype.is_numeric() and _is_time(measure):
        value = _logarithms(sheet, value)
        notes.append(f"{measure} is a response time, so its natural logarithms are compared.")
    if not value.count():
        raise CuewiseError(f"{sheet.name}: {measure} is empty; name a column that has values.")
    if empty := value.null_count():
        lack = "empty or 0" if logged else "empty"
        notes.append(f"Left out {counted(empty, 'row')}: {measure} is {lack}.")
        sheet, value = sheet.keep(value.is_not_null(), "no value"), value.drop_nulls()

    who = [_refuse_gaps(sheet, labels(sheet, name, fold=False, empty=())) for name in units]
    if len(who) > 1:
        who = [pl.select(pl.concat_str(who, separator=", ").alias(listed(units))).to_series()]
    levels = {name: _levels(sheet, name) for name in factors}
    notes += _pooling(sheet, levels, named)
    return Observations(sheet, who[0], list(levels.values()), value, logged, notes)


def _those_who_stayed(sheet: Sheet) -> tuple[Sheet, list[str]]:
    """Leave out the people whom the report leaves out, with a note if there are any."""
    left = flags(sheet, LEFT_EARLY).eq_missing(1)
    if not left.any():
        return sheet, []
    if left.all():
        raise CuewiseError(f"{sheet.name}: everyone left early; add --with-leavers.")
    note = (
        f"Left out {counted(int(left.sum()), 'row')} of people who left early, as the report "
        "does; to count them, add --with-leavers."
    )
    return sheet.keep(~left, "left early"), [note]


def _named(sheet: Sheet, asked: Columns) -> list[str]:
    return sheet.columns(asked.split(",") if isinstance(asked, str) else list(asked or ()))


def _levels(sheet: Sheet, column: str) -> pl.Series:
    return _refuse_gaps(sheet, labels(sheet, column))


def _refuse_gaps(sheet: Sheet, cells: pl.Series) -> pl.Series:
    if cells.has_nulls():
        remedy = f"fill it in, or leave such rows out with --where {cells.name}!="
        raise sheet.fault(cells.is_null().arg_true()[0], cells.name, f"; {remedy}.")
    return cells


def _is_time(measure: str) -> bool:
    """Tell from its name whether a column holds response times, such as `rt_ms` or `meanRT`."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", measure).lower()
    return bool(_TIME.search(words)) and not _TRANSFORMED.search(words)


def _measure(sheet: Sheet, column: str) -> pl.Series:
    """Read the measure as numbers, as yes and no, or as categories.

    It is numbers if most cells look like numbers. One typo then gets a message, and does not turn
    the whole column into categories.
    """
    sample = sheet.raw[column].drop_nulls()
    filled = sheet.tidy(sample.gather_every(len(sample) // 5000 + 1)).drop_nulls()
    filled = filled.filter(~keys(filled).is_in(NO_NUMBER))
    if column == "proficiency" and keys(sheet.text(column)).eq("inf").any():
        raise CuewiseError(
            f"{sheet.name}: proficiency is infinite where no trial was ineffective; compare "
            "effective_share, which orders people alike and is bounded."
        )
    if 2 * filled.str.contains(_NUMBER).sum() < len(filled):
        if truths(filled).has_nulls():
            return labels(sheet, column)
        return flags(sheet, column).cast(pl.Float64)
    values = numbers(sheet, column)
    for row in (values.abs() > _EXTREME).arg_true().head(1):
        raise sheet.fault(row, column, ", which is too large to test; correct it.")
    # A value too near 0 for the formulas becomes 0.
    return values * (values.abs() > 1 / _EXTREME).cast(pl.Float64)


def _logarithms(sheet: Sheet, times: pl.Series) -> pl.Series:
    """Take logarithms. A time of 0 is how E-Prime and others mark a missed trial."""
    for row in (times < 0).arg_true().head(1):
        raise sheet.fault(row, times.name, ", which is no response time; leave it empty.")
    return blanked(times, times == 0).log()


def _pooling(sheet: Sheet, factors: dict[str, pl.Series], named: list[str]) -> list[str]:
    """Give a note for each of `phase` and `source` whose values are pooled.

    Block 1 of one phase is not block 1 of another. So where `block` is one of the `factors`, its
    levels there are given their phase's name.
    """
    notes = []
    for name in ("phase", "source"):
        if name in named or name not in sheet.raw.columns:
            continue
        kinds = labels(sheet, name).cast(pl.String).fill_null("")
        known = kinds.unique(maintain_order=True)
        if len(known) < 2:
            continue
        treatment = f"Every {name} is pooled"
        if name == "phase" and "block" in factors:
            factors["block"] = (kinds + " " + factors["block"].cast(pl.String)).alias("block")
            treatment = "Each phase's blocks are levels of their own"
        notes.append(f"{treatment} ({listed(known)}); for one, add --where {name}={known[0]}.")
    return notes
