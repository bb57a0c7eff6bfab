"""The table of everyone, and the card of details that opens under a person's row."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl
from markupsafe import Markup, escape

from cuewise.analysis.curves import own_curves
from cuewise.analysis.findings import Findings
from cuewise.analysis.likeness import last_responses
from cuewise.analysis.study import Study
from cuewise.analysis.verdicts import by_need
from cuewise.core.cla import COUNTS
from cuewise.report.blocks import Column, Section
from cuewise.report.scenarios import described
from cuewise.report.wording import NOTHING, Row, condition_words, points, rows_by_unit

EVERYONE_UP_TO, MOST_IN_NEED = 300, 100
MOST_CUE_ROWS, MOST_STILL_WRONG = 8, 3


class Person(NamedTuple):
    """One row of the table: a participant in one condition."""

    unit: int
    name: str
    condition: str
    verdict: str
    reason: str
    cells: Markup


@dataclass(frozen=True)
class Card:
    """The details of one participant in one condition."""

    curve: list[float]
    sentences: list[str]
    learning: Row | None
    cues: list[tuple[Row, Row, list[str]]]
    """The counts at two levels of a cue, and the difference in each category's share."""
    still_wrong: list[Row]
    """The scenarios that they last got wrong, those missed most often first."""


def in_order_of_need(study: Study, findings: Findings) -> list[int]:
    """List every unit, from whoever needs the instructor most."""
    verdicts = findings.tables.get("verdicts")
    order = np.arange(study.units.height) if verdicts is None else by_need(verdicts)
    return list(order.tolist())


def shown_units(order: Sequence[int]) -> Sequence[int]:
    """Choose who gets a card: everyone, unless the class is large."""
    return order if len(order) <= EVERYONE_UP_TO else order[:MOST_IN_NEED]


def columns(study: Study, sections: Sequence[Section]) -> list[Column]:
    """Gather the table's columns: the number of trials, and then what each section adds."""
    added = (column for section in sections for column in section.columns)
    trials = Column("Trials", pl.Series(study.lengths), "{:,}")
    return [trials, *(column for column in added if column.values.count())]


def rows(
    study: Study, findings: Findings, order: Sequence[int], columns: Sequence[Column]
) -> dict[int, Person]:
    """Make every row of the table, by its unit and in order."""
    units, blank = study.units, [""] * study.units.height
    conditions = blank
    if "condition" in units.columns:
        words = {name: condition_words(name) for name in units["condition"].unique()}
        conditions = units["condition"].replace_strict(words).to_list()
    verdicts = findings.tables.get("verdicts")
    verdict, reason = (blank, blank) if verdicts is None else verdicts.select("verdict", "reason")
    cells = (Markup("".join(row)) for row in zip(*map(_cells, columns), strict=True))
    fields = zip(units["participant"], conditions, verdict, reason, cells, strict=True)
    people = [Person(unit, *row) for unit, row in enumerate(fields)]
    return {unit: people[unit] for unit in order}


def _cells(column: Column) -> Iterator[str]:
    """Write a column's cells as HTML. In a large class, the template is too slow for them."""
    numeric = column.values.dtype.is_numeric()
    for value in column.values.to_list():
        if value is None:
            yield f"<td>{NOTHING}</td>"
        elif numeric:
            words = column.form.format(value).replace("-", "\N{MINUS SIGN}")
            yield f'<td data-sort="{round(value, 4)}">{words}</td>'
        else:
            yield f"<td>{escape(column.form.format(value))}</td>"


def cards(
    study: Study, findings: Findings, shown: Sequence[int], sections: Sequence[Section]
) -> dict[int, Card]:
    """Gather the cards of the units shown."""

    def own_rows(table: pl.DataFrame | None) -> dict[int, list[Row]]:
        return {} if table is None else rows_by_unit(study, table, shown)

    curves = own_curves(study, shown)
    learning, by_cue, differences = (
        own_rows(findings.tables.get(name))
        for name in ("learning", "learning_by_cue", "level_differences")
    )
    assessed = {unit: row for unit, (row,) in learning.items() if row["group"]}
    wrong = _still_wrong(study, list(assessed)) if assessed else {}
    return {
        unit: Card(
            curves.get(unit, []),
            [section.people[unit] for section in sections if unit in section.people],
            assessed.get(unit),
            _profile(by_cue.get(unit, []), differences.get(unit, [])) if unit in assessed else [],
            wrong.get(unit, []),
        )
        for unit in shown
    }


def _still_wrong(study: Study, units: Sequence[int]) -> dict[int, list[Row]]:
    last = last_responses(study, np.array(units)).filter("trained", correct=0)
    worst = (
        last.sort("errors", descending=True, maintain_order=True)
        .with_columns(pl.col("scenario").cast(pl.String), of=pl.len().over("unit"))
        .filter(pl.int_range(pl.len()).over("unit") < MOST_STILL_WRONG)
    )
    named = worst.with_columns(name=pl.Series(described(study, worst), dtype=pl.String))
    return named.rows_by_key("unit", named=True)


def _profile(by_cue: list[Row], pairs: list[Row]) -> list[tuple[Row, Row, list[str]]]:
    """Compare levels by their shares of each category, since one may be shown more often."""
    counts = {(row["cue"], row["level"]): row for row in by_cue}
    pairs = [pair for pair in pairs if pair["effective_share"] is not None]
    if len(pairs) > MOST_CUE_ROWS:
        pairs = sorted(pairs, key=lambda pair: -abs(pair["effective_share"]))
    profile = []
    for pair in pairs[:MOST_CUE_ROWS]:
        first, second = (counts[pair["cue"], pair[level]] for level in ("level", "other_level"))
        differences = [points(_share(first, name) - _share(second, name)) for name in COUNTS]
        profile.append((first, second, differences))
    return profile


def _share(counts: Row, category: str) -> float:
    return float(counts[category] / sum(counts[name] for name in COUNTS))
