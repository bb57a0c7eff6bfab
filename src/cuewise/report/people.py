"""Each person's card: the verdict, the curve, the categories and the cue profile."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from cuewise.analysis.findings import Findings
from cuewise.analysis.likeness import last_responses
from cuewise.analysis.study import Study
from cuewise.analysis.verdicts import by_need
from cuewise.report.blocks import Section

Row = dict[str, Any]

EVERYONE_UP_TO, MOST_IN_NEED = 300, 100
MOST_CUE_ROWS, MOST_STILL_WRONG = 8, 3


@dataclass(frozen=True)
class Card:
    """What the report shows of one participant in one condition."""

    unit: int
    who: Row
    verdict: Row | None
    learning: Row | None
    curve: list[float]
    cues: list[tuple[Row, Row, Row]]
    """For each pair of levels, their difference and the counts at each."""
    still_wrong: list[Row]
    more_wrong: int
    sentences: list[str]


def shown_units(study: Study, found: Findings) -> list[int]:
    """Choose who gets a card, most in need first: everyone, unless the class is large."""
    verdicts = found.tables.get("verdicts")
    order = np.arange(study.units.height) if verdicts is None else by_need(verdicts)
    return [
        int(unit) for unit in order[: len(order) if len(order) <= EVERYONE_UP_TO else MOST_IN_NEED]
    ]


def cards(
    study: Study, found: Findings, shown: Sequence[int], sections: Sequence[Section]
) -> list[Card]:
    """Gather the cards of the units shown."""
    keys = [key for key in ("participant", "condition") if key in study.units.columns]
    units = study.units[list(shown)].select(keys).with_columns(unit=pl.Series(shown))

    def rows(name: str) -> dict[int, list[Row]]:
        table = found.tables.get(name)
        return _by_unit(
            units.clear() if table is None else table.join(units, keys, maintain_order="left")
        )

    verdicts, learning, blocks = rows("verdicts"), rows("learning"), rows("blocks")
    by_cue, differences = rows("learning_by_cue"), rows("level_differences")
    wrong = _still_wrong(study, shown) if learning else {}
    return [
        Card(
            unit,
            study.units.row(unit, named=True),
            verdicts.get(unit, [None])[0],
            learning.get(unit, [None])[0],
            [block["accuracy"] for block in blocks.get(unit, []) if block["accuracy"] is not None],
            _profile(by_cue.get(unit, []), differences.get(unit, [])),
            wrong.get(unit, [])[:MOST_STILL_WRONG],
            len(wrong.get(unit, [])[MOST_STILL_WRONG:]),
            [section.people[unit] for section in sections if unit in section.people],
        )
        for unit in shown
    ]


def _by_unit(table: pl.DataFrame) -> dict[int, list[Row]]:
    return table.rows_by_key("unit", named=True)


def _still_wrong(study: Study, shown: Sequence[int]) -> dict[int, list[Row]]:
    """List the scenarios that each person last got wrong, those missed most often first."""
    last = last_responses(study, np.array(shown)).filter(pl.col("correct") == 0)
    levels = (
        pl.concat_str(study.log.cues, separator=", ", ignore_nulls=True)
        if 0 < len(study.log.cues) <= 6
        else None
    )
    last = last.select("unit", "scenario", "response", "answer", "errors", levels=levels)
    return _by_unit(last.sort("errors", descending=True, maintain_order=True))


def _profile(by_cue: list[Row], differences: list[Row]) -> list[tuple[Row, Row, Row]]:
    counts = {(row["cue"], row["level"]): row for row in by_cue}
    if len(differences) > MOST_CUE_ROWS:
        differences = sorted(differences, key=lambda row: -abs(row["effective_share"] or 0))
    return [
        (row, counts[row["cue"], row["level"]], counts[row["cue"], row["other_level"]])
        for row in differences[:MOST_CUE_ROWS]
    ]
