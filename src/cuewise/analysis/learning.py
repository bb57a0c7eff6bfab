"""The learning categories, counted by participant, answer, cue level and scenario."""

import warnings
from typing import Literal

import numpy as np
import polars as pl

from cuewise.analysis import likeness
from cuewise.analysis.findings import Findings
from cuewise.analysis.graded import condition_key, means_over_people, with_units
from cuewise.analysis.labels import labels, trials_table
from cuewise.analysis.study import Study, study
from cuewise.core.arrays import NONE, Ints, first_rows, pair_key, tally
from cuewise.core.batches import in_batches, units_in
from cuewise.core.cla import CATEGORIES, COUNTS, upper_group
from cuewise.errors import CuewiseError, CuewiseWarning, UsageError, suggestion
from cuewise.log.reader import LogSource
from cuewise.tables.values import from_codes
from cuewise.task.loader import TaskSource
from cuewise.task.model import ACCEPTABLE

_FEW_VALUES = 16
EFFECTIVE = pl.col(COUNTS[0]) + pl.col(COUNTS[1])
INEFFECTIVE = pl.col(COUNTS[2]) + pl.col(COUNTS[3])
EFFECTIVE_SHARE = (EFFECTIVE / (EFFECTIVE + INEFFECTIVE)).fill_nan(None).alias("effective_share")


def learning(
    log: LogSource,
    task: TaskSource | None = None,
    *,
    by: Literal["participant", "answer", "cue", "scenario", "trial"] = "participant",
) -> pl.DataFrame:
    """Count how people use feedback: Nesbitt and Kennedy's Consequential Learning Assessment.

    Every table has `trials`, the four categories, `no_response` and `unlabelled`, for each
    participant, or each participant and `answer`, or each participant, `cue` and `level`, or
    each `scenario`. By participant it also has `proficiency` (effective over ineffective trials),
    `effective_share`, `group` and, with a task, `acceptable`. By trial it has `category`.

    It needs scenarios that come back after feedback. With too few, the trials are still counted,
    but there is no `proficiency`, `effective_share` or `group`.

    >>> log = pl.DataFrame({"scenario": 1, "response": list("BCBABA"), "answer": "A"})
    >>> learning(log).select(*COUNTS, "proficiency").row(0)
    (2, 2, 1, 1, 2.0)
    """
    if by not in (*_TABLES, "trial"):
        raise UsageError(f"by={by!r} is not known; {suggestion(str(by), [*_TABLES, 'trial'])}")
    trials = study(log, task)
    labelled = labels(trials)
    category = labelled.withheld if labelled.category is None else labelled.category
    if category is None:
        raise CuewiseError(labelled.note)
    if labelled.note:
        warnings.warn(labelled.note, CuewiseWarning, stacklevel=2)
    if by == "trial":
        return trials_table(trials, category).cast({pl.selectors.enum(): pl.String})
    return _TABLES[by](trials, category)


def applies(study: Study) -> bool:
    """Every log gets either the categories or a note on why it cannot."""
    return True


def findings(study: Study) -> Findings:
    """Make every learning table that the log allows."""
    labelled = labels(study)
    notes = [labelled.note] if labelled.note else []
    if (category := labelled.category) is None:
        return Findings(notes=notes)
    tables = {
        "learning": by_participant(study, category),
        "learning_by_answer": _by_answer(study, category),
        "learning_by_scenario": _by_scenario(study, category),
    }
    if study.log.cues:
        tables["learning_by_cue"] = by_cue = _by_cue(study, category)
        tables["level_differences"] = differences = _level_differences(by_cue)
        tables["cue_differences"] = _cue_differences(differences)
    return Findings(tables, notes=notes) | likeness.findings(study)


def _count_categories(group: Ints, groups: int, category: Ints) -> pl.DataFrame:
    return _as_table(tally(group, groups, category, len(CATEGORIES)))


def _as_table(counts: Ints) -> pl.DataFrame:
    return pl.DataFrame(
        {"trials": counts.sum(axis=1), **dict(zip(CATEGORIES, counts.T, strict=True))}
    )


def by_participant(study: Study, category: Ints) -> pl.DataFrame:
    """Count each unit's categories, and give their proficiency and group."""

    def of_some_units(rows: slice, starts: Ints) -> Ints:
        return tally(units_in(rows, starts), len(starts), category[rows], len(CATEGORIES))

    assessed = pl.when(pl.Series(labels(study).assessed))
    counts = np.concatenate(in_batches(of_some_units, study.starts, len(category)))
    table = _as_table(counts).with_columns(
        proficiency=assessed.then((EFFECTIVE / INEFFECTIVE).fill_nan(None)),
        effective_share=assessed.then(EFFECTIVE_SHARE),
    )
    # Proficiency has no upper bound, so one flawless person would make a group alone.
    share = table["effective_share"].to_numpy()
    known = ~np.isnan(share)
    side = np.full(table.height, NONE)
    side[known] = upper_group(share[known])
    table = table.with_columns(
        group=from_codes(side, ["lower", "higher"]), acceptable=_acceptable(study)
    )
    return with_units(study, table.with_row_index("unit"))


def _acceptable(study: Study) -> pl.Series:
    if study.grades is None:
        return pl.Series(dtype=pl.Int64).clear(len(study.starts))
    (grades, row), response = study.grades, study.codes("response")
    chosen = (response != NONE) & (grades[row, response] == ACCEPTABLE)
    return pl.Series(np.bincount(study.unit[chosen], minlength=len(study.starts)))


def _count_by_value(
    study: Study, category: Ints, owner: Ints, column: str, heading: str
) -> tuple[Ints, pl.DataFrame]:
    """Count the categories for each owner, such as a person, at each value of a column.

    Where the column has few values, every owner gets a row for each, even one that they never met.
    Also gives each row's owner.
    """
    names = pl.Series(heading, [*study.log.names(column), None], pl.String)
    value = study.codes(column) % len(names)
    owners = int(owner.max()) + 1
    if len(names) <= _FEW_VALUES:
        cell, cells = owner * len(names) + value, np.arange(owners * len(names))
        cell_owner, cell_value = np.divmod(cells, len(names))
        counts = _count_categories(cell, len(cells), category)
        used = np.bincount(cell_value, counts["trials"].to_numpy()) > 0
        kept = np.flatnonzero(used[cell_value])
        return cell_owner[kept], counts[kept].insert_column(0, names.gather(cell_value[kept]))
    key, size = pair_key(owner, value)
    first = first_rows(key, size)
    kept = np.flatnonzero(first < len(key))
    counts = _count_categories(key, size, category)[kept]
    return owner[first[kept]], counts.insert_column(0, names.gather(value[first[kept]]))


def _by_answer(study: Study, category: Ints) -> pl.DataFrame:
    unit, counts = _count_by_value(study, category, study.unit, "answer", "answer")
    return with_units(study, counts.with_columns(unit=unit))


def _by_cue(study: Study, category: Ints) -> pl.DataFrame:
    if not study.log.cues:
        raise CuewiseError(
            "the log has no cues to count by; name them with columns={'cues': [...]}."
        )
    tables = []
    for cue in study.log.cues:
        unit, counts = _count_by_value(study, category, study.unit, cue, "level")
        tables.append(counts.select(pl.lit(cue).alias("cue"), pl.all(), unit=unit))
    by_unit = pl.concat(tables).drop_nulls("level").sort("unit", maintain_order=True)
    return with_units(study, by_unit)


def _by_scenario(study: Study, category: Ints) -> pl.DataFrame:
    condition = study.codes("condition").astype(np.int64)
    code, counts = _count_by_value(study, category, condition, "scenario", "scenario")
    if "condition" in study.units.columns:
        counts.insert_column(0, pl.Series("condition", study.log.names("condition")).gather(code))
    assessed = pl.when(labels(study).withheld is None)
    return counts.filter(pl.col("trials") > 0).with_columns(assessed.then(EFFECTIVE_SHARE))


_TABLES = {
    "participant": by_participant,
    "answer": _by_answer,
    "cue": _by_cue,
    "scenario": _by_scenario,
}


def _level_differences(by_cue: pl.DataFrame) -> pl.DataFrame:
    """Subtract each later level's counts from those of its cue's first, as in Figure 4b."""
    keys = by_cue.columns[: by_cue.columns.index("level")]
    table = by_cue.with_columns(EFFECTIVE_SHARE)
    new_cue = table.select(pl.any_horizontal(pl.col(keys).ne_missing(pl.col(keys).shift())))
    starts = new_cue.to_series().to_numpy()
    first = table[np.flatnonzero(starts)[np.cumsum(starts)[~starts] - 1]]
    later = table.filter(~starts)
    measures = [*COUNTS, "effective_share"]
    named = later.select(*keys, level=first["level"], other_level="level")
    return named.hstack(first.select(measures) - later.select(measures))


def _cue_differences(differences: pl.DataFrame) -> pl.DataFrame:
    """The class's mean difference in effective share, with its 95% t interval over people."""
    keys = [*condition_key(differences), "cue", "level", "other_level"]
    means = means_over_people(differences, keys, pl.col("effective_share"), level=0.95)
    return means.rename({"mean": "difference"})
