"""The comparisons that a report makes unasked: each main measure, by each factor in turn."""

from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from cuewise.analysis.findings import Findings
from cuewise.analysis.graded import unit_keys, with_units
from cuewise.analysis.leavers import without_leavers
from cuewise.analysis.study import Study
from cuewise.errors import CuewiseError
from cuewise.log.columns import ordinary_trials

if TYPE_CHECKING:
    from cuewise.analysis.comparison.design import Design

MOST_LEVELS, MOST_PHASES = 12, 4
TIME = "rt_ms"
_IN_TABLES = {
    "effective_share": "learning",
    "strategy": "strategies",
    "followed_right": "reliance",
    "followed_wrong": "reliance",
}
"""The measures that other analyses give for each person, and the table that holds each."""


def findings(study: Study, earlier: Findings) -> Findings:
    """Make `comparisons`: the first test that `compare` gives for each measure and factor.

    `p_holm` is Holm's adjustment for the number of tests. A design that no test fits is noted.
    """
    if "condition" not in study.units.columns:
        return Findings()
    measures, left_out = [], set[str]()
    for measure, phase, table in _measures(study, earlier):
        stayed = without_leavers(study, earlier, table)
        measures.append((measure, phase, stayed))
        left_out |= set(table["participant"]) - set(stayed["participant"])
    tested, levels, skipped = [], [], []
    for factor in study.log.factors or ("condition",):
        units = unit_keys(study).with_columns(level=study.units[factor])
        for measure, phase, table in measures:
            values = table.select("participant", "condition", value=measure)
            rows = values.join(units, ["participant", "condition"], maintain_order="left")
            try:
                design = _design(rows.select("participant", "level", "value"), factor)
                tested.append(_first_test(design, measure, phase))
            # A test that cannot be computed must not cost the user their report.
            except (ValueError, ArithmeticError) as error:
                skipped.append((factor, measure, phase, str(error).split(";")[0]))
            else:
                levels += [(len(tested) - 1, *row) for row in _typical(design, measure)]
    details = {
        "comparisons_left_out": pl.DataFrame({"participant": sorted(left_out)}),
        "comparison_levels": pl.DataFrame(
            levels, {"row": int, "level": str, "category": str, "value": float}, orient="row"
        ),
        "comparisons_skipped": pl.DataFrame(
            skipped, dict.fromkeys(("effect", "measure", "phase", "why"), str), orient="row"
        ),
    }
    return Findings({"comparisons": _with_holm(pl.concat(tested))} if tested else {}, details)


def _measures(study: Study, earlier: Findings) -> Iterator[tuple[str, str | None, pl.DataFrame]]:
    """Yield a measure's name, its phase if it has one, and a table of it by unit."""
    trials = study.trials.with_columns(study.rt_ms)
    scored = ordinary_trials(trials)
    timed = pl.col(TIME) > 0
    by_phase = 1 < trials["phase"].n_unique() <= MOST_PHASES
    means = (
        trials.select(
            unit=pl.Series(study.unit),
            phase=pl.col("phase") if by_phase else pl.lit(None, pl.String),
            accuracy=pl.when(scored).then("correct"),
            rt_ms=pl.when(timed).then(TIME).log(),
        )
        .group_by("unit", "phase", maintain_order=True)
        .agg(pl.mean("accuracy", TIME), trials=pl.len())
    )
    means = with_units(study, means)
    tables = [
        (measure, phase, table)
        for measure in ("accuracy", TIME)
        for (phase,), table in means.partition_by("phase", as_dict=True).items()
    ]
    for measure, name in _IN_TABLES.items():
        # A good adviser would pass for a good use of feedback.
        if name in earlier.tables and not (name == "learning" and study.has_advice):
            tables.append((measure, None, earlier.tables[name]))
    if "scores" in earlier.tables:
        stated = earlier.tables["scores"].filter(
            pl.col("confidence") != "only chose", source="human"
        )
        tables.append(("brier", None, stated))
    for measure, phase, table in tables:
        if table[measure].drop_nulls().n_unique() > 1:
            yield measure, phase, table.drop_nulls(measure)


def _design(table: pl.DataFrame, factor: str) -> "Design":
    """Arrange a table of `participant`, `level` and `value` for the tests."""
    from cuewise.analysis.comparison.design import arrange

    table = table.drop_nulls()
    if table["level"].n_unique() > MOST_LEVELS:
        raise CuewiseError(f"{factor} has more than {MOST_LEVELS} levels")
    # Where most people had one level, the few who had more count for their first only.
    if table.unique(["participant", "level"])["participant"].unique_counts().median() == 1:
        table = table.filter(pl.col("level") == pl.col("level").first().over("participant"))
    who, level, value = table
    return arrange(who, [level.alias(factor)], value, complete=True)


def _first_test(design: "Design", measure: str, phase: str | None) -> pl.DataFrame:
    from cuewise.analysis.comparison.battery import tests  # SciPy's stats are slow to import.
    from cuewise.analysis.comparison.effects import tidy

    row = tidy(islice(tests(design), 1), logged=measure == TIME)
    if row["p"].has_nulls():
        raise CuewiseError("too little varies")
    return row.select(
        pl.lit(measure).alias("measure"), pl.lit(phase, pl.String).alias("phase"), pl.all()
    )


def _typical(design: "Design", measure: str) -> Iterator[tuple[str, str | None, float]]:
    """Yield each level's mean, or its commonest category with that one's share."""
    (levels,) = design.at_level.values()
    for level, values in levels.items():
        if design.categories:
            counts = np.bincount(values.astype(int))
            yield level, design.categories[counts.argmax()], counts.max() / len(values)
        else:
            yield level, None, np.exp(values.mean()) if measure == TIME else values.mean()


def _with_holm(table: pl.DataFrame) -> pl.DataFrame:
    """Add Holm's (1979) step-down adjustment."""
    p = table["p"].to_numpy()
    order, adjusted = np.argsort(p), np.empty_like(p)
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    after_p = table.get_column_index("p") + 1
    return table.insert_column(after_p, pl.Series("p_holm", adjusted.clip(max=1)))
