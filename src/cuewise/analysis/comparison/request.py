"""Compare conditions in a table with a row for each participant, or several."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from cuewise.analysis.comparison.battery import tests
from cuewise.analysis.comparison.design import Design, arrange
from cuewise.analysis.comparison.effects import ResultRow, tidy
from cuewise.analysis.comparison.observations import Columns, Observations, observations
from cuewise.analysis.comparison.questions import (
    carry_over_tests,
    standard_tests,
    standards,
)
from cuewise.errors import CuewiseError, UsageError, listed
from cuewise.log.tools import read_with_tools
from cuewise.tables.inputs import Source, Where
from cuewise.tables.sheet import Sheet
from cuewise.task.loader import TaskSource


def compare(
    table: Source,
    *,
    measure: str,
    by: Columns = None,
    unit: Columns = None,
    against: float | str | None = None,
    task: TaskSource | None = None,
    carry_over: str | None = None,
    complete: bool = False,
    with_leavers: bool = False,
    where: Where = None,
) -> pl.DataFrame:
    """Test whether a measure differs between the levels of up to three factors.

    `table` is a file or a frame. Whether a factor is within or between units follows from it; the
    unit is the participant unless `unit` names other columns. A unit's rows in one cell are
    averaged, response times as logarithms. Tests are two-sided.

    `against` tests the measure against a number, or against the accuracy of a strategy in `task`,
    instead. `carry_over` tests whether that category in a unit's first condition predicts it in the
    second. `complete` leaves out units that lack a cell, and `where` chooses rows. Rows that
    a report's table marks as `left_early` are left out, unless `with_leavers` is set.

    Returns a row for each effect and test: `effect`, `test`, `statistic`, `df`, `df_error`, `p`,
    `effect_size`, its 95% interval `ci_low` and `ci_high`, `size_name`, `n` and `note`.

    >>> table = pl.DataFrame({"participant": [1, 2, 3] * 2, "aid": ["no"] * 3 + ["yes"] * 3,
    ...                       "hits": [30, 35, 31, 34, 36, 33]})
    >>> compare(table, measure="hits", by="aid").select("test", "p").row(1)
    ('sign flips', 0.25)
    """
    request = Request(measure, by, unit, against, task, carry_over, complete, with_leavers)
    return request.answer(read_with_tools(table, where=where, header=[measure]))[0]


@dataclass(frozen=True)
class Request:
    """What `compare` is asked."""

    measure: str
    by: Columns
    unit: Columns
    against: float | str | None
    task: TaskSource | None
    carry_over: str | None
    complete: bool
    with_leavers: bool

    def __post_init__(self) -> None:
        if self.against is not None and self.carry_over is not None:
            raise UsageError("--against and --carry-over are two questions; ask one at a time.")
        if not self.by and self.against is None and self.carry_over is None:
            raise UsageError("there is nothing to compare by; name a factor with --by COLUMN.")

    def answer(self, sheet: Sheet) -> tuple[pl.DataFrame, list[str]]:
        """Give the tests, and sentences on the design and on what was left out."""
        observed = observations(
            sheet, self.measure, self.by, self.unit, with_leavers=self.with_leavers
        )
        notes = list(observed.notes)
        if self.against is not None:
            standard = standards(self.against, self.task, observed)
            rows = standard_tests(observed, standard, str(self.against))
        elif self.carry_over is not None:
            rows = carry_over_tests(observed, observed.factor("position"), self.carry_over)
        else:
            rows = self._by_factors(observed, notes)
        try:
            return tidy(rows, observed.logged), notes
        except CuewiseError as error:
            raise CuewiseError(f"{sheet.name}: {error}") from None

    def _by_factors(self, observed: Observations, notes: list[str]) -> Iterator[ResultRow]:
        """Test the factors: all at once for numbers, and one at a time for categories.

        A measure of zeros and ones is tested in both ways.
        """
        if observed.value.n_unique() < 2:
            raise CuewiseError(f"{observed.value.name} never varies; name a measure that does.")
        for by in (
            [observed.by] if observed.value.dtype.is_numeric() else [[one] for one in observed.by]
        ):
            design = arrange(observed.unit, by, observed.value, complete=self.complete)
            notes += _design_notes(design, observed)
            if len(by) == 1 and not design.categories and set(np.unique(design.values)) == {0, 1}:
                yield from tests(replace(design, categories=["0", "1"]))
            yield from tests(design)


def _design_notes(design: Design, observed: Observations) -> Sequence[str]:
    lines, within = [], [*list(design.factors)[: design.within], *design.counterbalanced]
    for name, levels in design.at_level.items():
        how = "within" if name in within else "between"
        line = f"{name} varies {how} units ({observed.unit.name})"
        if design.categories:
            lines.append(f"{line}: {listed(levels)}.")
        else:
            means = np.array([values.mean() for values in levels.values()])
            by_level = zip(levels, np.exp(means) if observed.logged else means, strict=True)
            kind = "Geometric means" if observed.logged else "Means"
            lines.append(
                f"{line}. {kind}: {listed(f'{at} = {mean:.4g}' for at, mean in by_level)}."
            )
    if design.counterbalanced:
        lines.append(
            f"{listed(design.counterbalanced)} are counterbalanced, so their pairing is taken as "
            "a factor between units."
        )
    return lines + design.notes
