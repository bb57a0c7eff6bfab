"""People who left early. A mean over people would count their few trials as much as a whole run."""

import numpy as np
import polars as pl

from cuewise.analysis.findings import Findings
from cuewise.analysis.graded import condition_key, unit_keys
from cuewise.analysis.study import Study
from cuewise.core.arrays import Bools


def without_leavers(study: Study, findings: Findings, table: pl.DataFrame) -> pl.DataFrame:
    """Leave out the rows that rest on under half the `trials` that are usual in their condition.

    A table with a `phase` is taken a phase at a time.
    Those who finished stay, and so do those whose run was short because they showed mastery.
    """
    keys, left = unit_keys(study), left_early(study)
    if "verdicts" in findings.tables:
        left = left & findings.tables["verdicts"]["verdict"].ne("stop").to_numpy()
    if not np.any(left):
        return table
    marked = table.join(keys.with_columns(_left=left), keys.columns, maintain_order="left")
    alike = [*condition_key(table), *(["phase"] if "phase" in table.columns else [])]
    usual = usual_trials(pl.col("_left")).over(alike or True)
    return marked.filter(~pl.col("_left") | (2 * pl.col("trials") >= usual)).drop("_left")


def left_early(study: Study) -> Bools:
    """Mark the units whose person did not finish, or was released before the usual end.

    A release shortens the planned length, and so does `stop_early`. Without the task, a log of
    chances cannot tell the two apart, since it may have stopped once the strategy was clear.
    """
    may_stop_early = study.has_chances
    if study.task is not None:
        conditions = study.task.conditions.values()
        may_stop_early = any(phase.stop_early for each in conditions for phase in each.phases)
    if may_stop_early:
        return study.unfinished
    runs = study.trials.select("planned", "condition")[study.starts]
    cut_short = (pl.col("planned") < pl.median("planned").over("condition")).fill_null(False)
    released: Bools = runs.select(cut_short).to_series().to_numpy()
    return study.unfinished | released


def usual_trials(left: pl.Expr) -> pl.Expr:
    """Give the median `trials` of those who stayed, or of everyone if nobody has finished."""
    return pl.col("trials").filter(~left).median().fill_null(pl.median("trials"))
