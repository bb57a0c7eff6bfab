"""People who left early. A mean over people would count their few trials as much as a whole run."""

import numpy as np
import polars as pl

from cuewise.analysis.findings import Findings
from cuewise.analysis.graded import condition_key, unit_keys
from cuewise.analysis.study import Study
from cuewise.core.arrays import Bools

LEFT_EARLY = "left_early"


def without_leavers(study: Study, findings: Findings, table: pl.DataFrame) -> pl.DataFrame:
    """Leave out the rows that `with_leavers_marked` marks."""
    marked = with_leavers_marked(study, findings, table)
    return marked.filter(~pl.col(LEFT_EARLY)).drop(LEFT_EARLY)


def with_leavers_marked(study: Study, findings: Findings, table: pl.DataFrame) -> pl.DataFrame:
    """Mark the rows that rest on under half the `trials` that are usual in their condition.

    Those who finished are never marked, nor those whose run was short because of mastery.
    In a table by `phase`, only the phase in which someone left can be marked.
    """
    keys, left = unit_keys(study), left_early(study)
    if "verdicts" in findings.tables:
        left = left & findings.tables["verdicts"]["verdict"].ne("stop").to_numpy()
    if not np.any(left):
        return table.with_columns(pl.lit(False).alias(LEFT_EARLY))
    last_phase = study.trials["phase"].gather(study.starts + study.lengths - 1).cast(pl.String)
    units = keys.with_columns(_left=left, _last_phase=last_phase)
    marked = table.join(units, keys.columns, maintain_order="left")
    left_here, alike = pl.col("_left"), condition_key(table)
    if "phase" in table.columns:
        left_here &= (pl.col("phase").cast(pl.String) == pl.col("_last_phase")).fill_null(True)
        alike = [*alike, "phase"]
    usual = usual_trials(left_here).over(alike or True)
    too_few = left_here & (2 * pl.col("trials") < usual)
    return marked.with_columns(too_few.alias(LEFT_EARLY)).drop("_left", "_last_phase")


def left_early(study: Study) -> Bools:
    """Mark the units whose person did not finish, or was released before the usual end.

    A release cuts `planned` to the trials done, and keeps the task's length in `planned_training`.
    """
    if not study.log.has("planned_training"):
        return study.unfinished
    runs = study.trials.select("participant", "condition", "planned", "planned_training")
    runs = runs[study.starts].with_columns(added=np.bincount(study.unit, study.added))
    runs = runs.with_columns(length=pl.col("planned") - pl.sum("added").over("participant"))
    cut_short = pl.col("length") < pl.median("length").over("condition")
    cut_short &= pl.col("planned_training").is_not_null()
    released: Bools = runs.select(cut_short.fill_null(False)).to_series().to_numpy()
    return study.unfinished | released


def usual_trials(left: pl.Expr) -> pl.Expr:
    """Give the median `trials` of those who stayed, or of everyone if nobody has finished."""
    return pl.col("trials").filter(~left).median().fill_null(pl.median("trials"))
