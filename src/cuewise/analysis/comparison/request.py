"""Compare conditions in a table with a row for each participant, or several."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from cuewise.analysis.comparison.battery import tests
from cuewise.analysis.comparison.design import Design, arrange
from cuewise.analysis.comparison.effects import tidy
from cuewise.analysis.findings import Findings
from cuewise.analysis.comparison.questions import against_standard, carry_overs, standards
from cuewise.analysis.study import TaskSource
from cuewise.errors import CuewiseError, UsageError, listed
from cuewise.log.sheets import Sheet, read_sheet
from cuewise.log.values import flags, names, numbers

Columns = str | Sequence[str] | None
MOST_FACTORS = 3
LOGARITHMS = "natural logarithms"
_TIME = re.compile(r"(^|[^a-z])(rts?|(response|reaction).?times?|latency)($|[^a-z])")
_ALREADY_LOGGED = re.compile(r"(^|[^a-z])(log|ln|z)($|[^a-z])")


def compare(
    table: Any,
    *,
    measure: str,
    by: Columns = None,
    unit: Columns = None,
    against: float | str | None = None,
    task: TaskSource = None,
    carry_over: str | None = None,
    complete: bool = False,
    where: Sequence[str] | Mapping[str, Any] | None = None,
) -> pl.DataFrame:
    """Test whether a measure differs between the levels of up to three factors.

    `table` is a file or a frame. Whether a factor is within or between units follows from it; the
    unit is the participant unless `unit` names other columns. A unit's rows in one cell are
    averaged, response times as logarithms. Tests are two-sided.

    `against` tests the measure against a number, or against the accuracy of a strategy in `task`,
    instead. `carry_over` tests whether that category in a unit's first condition predicts it in the
    second. `complete` leaves out units that lack a cell, and `where` chooses rows.

    Returns a row for each effect and test: `effect`, `test`, `statistic`, `df`, `df_error`, `p`,
    `effect_size`, its 95% interval `ci_low` and `ci_high`, `size_name`, `n` and `note`.

    >>> table = pl.DataFrame({"participant": [1, 2, 3] * 2, "aid": ["no"] * 3 + ["yes"] * 3,
    ...                       "hits": [30, 35, 31, 34, 36, 33]})
    >>> compare(table, measure="hits", by="aid").select("test", "p").row(1)
    ('sign flips', 0.25)
    """
    sheet = read_sheet(table, where=where, header=[measure])
    found = comparison(sheet, measure, by, unit, against, task, carry_over, complete)
    return found.tables["comparisons"]


def comparison(
    sheet: Sheet,
    measure: str,
    by: Columns,
    unit: Columns,
    against: float | str | None,
    task: TaskSource,
    carry_over: str | None,
    complete: bool,
) -> Findings:
    """Give `compare`'s table, and notes on the design and on what was left out."""
    measure, factors = sheet.column(measure), _columns(sheet, by)
    units = _columns(sheet, unit or "participant")
    _check_request([measure, *factors, *units], len(factors), against, carry_over)
    value = _measure(sheet, measure)
    known = value.is_not_null()
    if not known.any():
        raise CuewiseError(f"{sheet.name}: {measure} is empty; name a column that has values.")
    notes = [] if known.all() else [f"Rows left out for an empty {measure}: {(~known).sum():,}."]
    who = pl.select(pl.concat_str([_filled(sheet, one, known) for one in units], separator=", "))
    person = who.to_series().alias(" and ".join(units))
    columns = [_filled(sheet, one, known) for one in factors]
    logged = value.dtype.is_numeric() and is_time(measure)
    if logged:
        value = _logarithms(sheet, value)
        notes.append(f"{measure} is a response time, so its {LOGARITHMS} are compared.")
    value = value.filter(known)

    if against is not None:
        condition = sheet.find("condition")
        standard = standards(against, task, _filled(sheet, condition, known) if condition else None)
        if logged and standard.min() <= 0:
            raise UsageError(f"--against is {against}; give a response time above 0.")
    if carry_over is not None:
        position = _filled(sheet, sheet.column("position"), known)
    try:
        if against is not None:
            standard = np.log(standard) if logged else standard
            rows = list(against_standard(person, columns, value, standard, str(against)))
        elif carry_over is not None:
            rows = list(carry_overs(person, position, columns, value, carry_over))
        else:
            designs = _designs(person, columns, value, complete)
            notes += dict.fromkeys(line for one in designs for line in _told(one, person.name))
            rows = [row for one in designs for row in tests(one)]
    except CuewiseError as error:
        raise CuewiseError(f"{sheet.name}: {error}") from None
    return Findings({"comparisons": tidy(rows, LOGARITHMS if logged else "")}, notes=notes)


def is_time(measure: str) -> bool:
    """Tell from its name whether a column holds response times, such as `rt_ms` or `meanRT`."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", measure).lower()
    return bool(_TIME.search(words)) and not _ALREADY_LOGGED.search(words)


def _columns(sheet: Sheet, asked: Columns) -> list[str]:
    if isinstance(asked, str):
        asked = [asked] if sheet.find(asked) else [part.strip() for part in asked.split(",")]
    return [sheet.column(name) for name in asked or ()]


def _check_request(columns: list[str], factors: int, against: object, carry_over: object) -> None:
    for name in columns:
        if columns.count(name) > 1:
            raise UsageError(f"{name} is named twice among measure, by and unit; name it once.")
    if against is not None and carry_over is not None:
        raise UsageError("--against and --carry-over are different questions; ask one at a time.")
    if factors > MOST_FACTORS or not (factors or against is not None or carry_over is not None):
        raise UsageError(f"--by names {factors} columns; name from 1 to {MOST_FACTORS}.")


def _filled(sheet: Sheet, column: str, known: pl.Series) -> pl.Series:
    values = names(sheet, column).alias(column)
    for row in (known & values.is_null()).arg_true().head(1):
        raise CuewiseError(
            f"{sheet.place(row)}: {column} is empty; fill it in, or leave such rows out with "
            f"--where {column}!=."
        )
    return values.filter(known)


def _measure(sheet: Sheet, column: str) -> pl.Series:
    """Read numbers where most values look like them, so that one typo makes no categories."""
    text = sheet.table[column]
    for row in text.str.contains(r"(?i)^[-+]?inf(inity)?$").arg_true().head(1):
        raise CuewiseError(
            f"{sheet.place(row)}: {column} is infinite; compare a bounded measure, such as a share."
        )
    said = text.filter(~text.str.contains(r"(?i)^(na|nan|n/a|null|\.)$"))
    if 2 * said.str.contains(r"^[-+\u2212]?[.,]?\d[-+\d.,eE %]*$").sum() >= len(said):
        return numbers(sheet, column).alias(column)
    if said.str.contains(r"(?i)^(true|false|yes|no)$").all():
        return flags(sheet, column).cast(pl.Float64).alias(column)
    return names(sheet, column).alias(column).set(~text.is_in(said.unique().implode()), None)


def _logarithms(sheet: Sheet, times: pl.Series) -> pl.Series:
    for row in (times <= 0).arg_true().head(1):
        raise CuewiseError(
            f"{sheet.place(row)}: {times.name} is {times[row]:g}, and response times are compared "
            "as logarithms; correct it or leave it empty."
        )
    return times.log()


def _designs(
    unit: pl.Series, by: list[pl.Series], value: pl.Series, complete: bool
) -> list[Design]:
    """Categories are compared factor by factor. Zeros and ones are both categories and numbers."""
    if value.n_unique() < 2:
        raise CuewiseError(f"{value.name} never varies; name a measure that does.")
    if not value.dtype.is_numeric():
        return [arrange(unit, [one], value, complete=complete) for one in by]
    design = arrange(unit, by, value, complete=complete)
    if len(by) == 1 and set(np.unique(design.values)) == {0, 1}:
        return [replace(design, categories=["0", "1"]), design]
    return [design]


def _told(design: Design, unit: str) -> Iterator[str]:
    for at, (name, levels) in enumerate(design.factors.items()):
        side = "within" if at < design.within else "between"
        yield f"{name} ({listed(levels)}) varies {side} units; the unit is {unit}."
    yield from design.notes
