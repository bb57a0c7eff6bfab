"""Grades: one row a person, for a spreadsheet or a gradebook."""

from collections.abc import Iterable

import polars as pl
import sqlalchemy as sa

from cuewise.analysis.graded import mean_over_trials
from cuewise.log.columns import judgments
from cuewise.server.board.analysis import Analysis, analysis_of
from cuewise.server.class_kinds import kind_of
from cuewise.server.store import people
from cuewise.server.store.classes import Class
from cuewise.tables.values import as_enum
from cuewise.task.model import Task


def grades(connection: sa.Connection, group: Class) -> pl.DataFrame:
    """Give `participant`, `verdict`, `finished`, and each phase's accuracy under its name.

    Everyone who joined has a row, and every phase with trials has a column. With several
    conditions, a phase's accuracy is over all of them, and the verdict is the one on the board.
    A test that is only part done has no accuracy, since a gradebook would take that for its mark.
    The rows are sorted by name.
    """
    kind_of(group).check_grades()
    roster = people.roster(connection, group.id)
    verdicts: dict[str, str | None] = {}
    accuracies: dict[tuple[str, str], float] = {}
    if analysis := analysis_of(connection, group, roster):
        units = analysis.units.to_dicts()
        verdicts = {name: units[row].get("verdict") for name, row in analysis.neediest.items()}
        pooled = mean_over_trials("accuracy")
        scored = analysis.phases.filter(pl.col("trials") > 0)
        by_phase = scored.group_by("participant", "phase").agg(pooled.round(10))
        part_done = _part_done_tests(analysis, group.task)
        accuracies = {
            (name, phase): accuracy
            for name, phase, accuracy in by_phase.rows()
            if (name, phase) not in part_done
        }

    def finished(person: people.Person) -> bool:
        """A release counts as finishing only if it skipped nothing but practice after mastery."""
        if not (person.finished and person.released):
            return bool(person.finished)
        task, order = group.task, group.task.orders[person.order_number]
        has_marks = all((person.name, phase) in accuracies for _, phase in _tests(task, order))
        length = sum(phase.trials for name in order for phase in task.conditions[name].phases)
        return has_marks and (verdicts.get(person.name) == "stop" or person.done >= length)

    names = [each.name for each in roster]
    columns = {
        "participant": pl.Series(names, dtype=pl.String),
        "verdict": pl.Series([verdicts.get(name) for name in names], dtype=pl.String),
        "finished": pl.Series([int(finished(each)) for each in roster], dtype=pl.Int8),
    }
    planned = (phase for each in group.task.conditions.values() for phase in each.phases)
    for phase in dict.fromkeys(phase.name for phase in planned if phase.trials):
        heading = f"{phase} (phase)" if phase in columns else phase
        shares = [accuracies.get((name, phase)) for name in names]
        columns[heading] = pl.Series(shares, dtype=pl.Float64)
    # With its accent apart, É comes among the Es.
    by_name = as_enum(columns["participant"].str.normalize("NFD"))
    return pl.DataFrame(columns).sort(by_name, maintain_order=True)


def _tests(task: Task, conditions: Iterable[str]) -> dict[tuple[str, str], int]:
    """Give the length of each test in some conditions, by condition and phase."""
    return {
        (name, phase.name): phase.trials
        for name in conditions
        for phase in task.conditions[name].phases
        if phase.trials and phase.feedback == "none" and not phase.stop_early
    }


def _part_done_tests(analysis: Analysis, task: Task) -> set[tuple[str, str]]:
    """Find the tests that people have begun and not completed, as (participant, phase)."""
    lengths = _tests(task, task.conditions)
    done = judgments(analysis.log).group_by("participant", "condition", "phase").len()
    return {
        (participant, phase)
        for participant, condition, phase, trials in done.rows()
        if trials < lengths.get((condition, phase), 0)
    }
