"""From runs to tables: the log, and the answers to questions."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import TYPE_CHECKING, Any

import polars as pl

from cuewise.core.arrays import NONE
from cuewise.errors import CuewiseError
from cuewise.log.columns import ADVICE, ALWAYS, FIRST_ESTIMATE, PROBABILITY
from cuewise.run.stage import Estimate, Trial
from cuewise.task.model import Task

if TYPE_CHECKING:
    from cuewise.run.loop import Run

Row = dict[str, Any]
Types = dict[str, type[pl.DataType] | pl.DataType]
ANSWER_COLUMNS = dict.fromkeys(
    ("participant", "condition", "phase", "question", "answer"), pl.String
)
BATCH = 10_000
"""How many rows are held as Python objects at a time."""


def columns(task: Task) -> Types:
    """Give every column that a log of this task can have, in order, with its type."""
    phases = [phase for condition in task.conditions.values() for phase in condition.phases]
    levels = [level for levels in task.cues.values() for level in levels]
    estimated = levels if any(phase.estimate_chances for phase in phases) else []
    shares = [PROBABILITY + name for name in (*task.options, *estimated)]
    shares += [start + option for start in (FIRST_ESTIMATE, ADVICE) for option in task.options]
    groups: list[tuple[Iterable[str], type[pl.DataType] | pl.DataType]] = [
        (("participant", "condition", *task.factors), pl.String),
        (("position",), pl.Int32),
        (("phase",), pl.String),
        (("trial",), pl.Int32),
        (("scenario", *task.cues, "response", "answer"), pl.String),
        (("correct",), pl.Int8),
        (("rt_ms", "rt_onset_ms", "exposure_ms"), pl.Float64),
        (("planned", "planned_training", "feedback_at"), pl.Int32),
        (("feedback_given", "hidden"), pl.Int8),
        (("contrast", "pick", "action", "about", "given"), pl.String),
        (("time",), pl.Datetime("ms", "UTC")),
        (shares, pl.Float64),
    ]
    return {name: kind for names, kind in groups for name in names}


def row_of(entry: Trial | Estimate, participant: str, planned: int) -> Row:
    """Write one row of the log, without the columns that do not apply to it."""
    stage = entry.block.stage
    row: Row = {
        "participant": participant,
        "condition": stage.pool.condition.name,
        "phase": entry.block.phase.name,
        "trial": entry.number,
        "planned": planned,
    }
    if (training := stage.pool.condition.training) != planned:
        row["planned_training"] = training
    if levels := stage.pool.condition.levels:
        row.update(levels, position=stage.position)
    if entry.time is not None:
        row["time"] = entry.time
    if isinstance(entry, Estimate):
        row.update(about=entry.about, given=entry.given, feedback_given=0)
        row.update({PROBABILITY + level: share for level, share in entry.chances.items()})
    else:
        _add_judgment(row, entry)
        _add_details(row, entry)
    return row


def _add_judgment(row: Row, trial: Trial) -> None:
    pool = trial.block.stage.pool
    options = pool.task.options
    row["scenario"], cues = pool.named(trial.scenario)
    row.update(cues)
    row["response"] = None if trial.response == NONE else options[trial.response]
    row["answer"] = options[trial.answer]
    row["correct"] = int(trial.response == trial.answer)
    row["rt_ms"] = trial.rt_ms
    row["feedback_given"] = int(trial.block.phase.feedback != "none")
    if trial.probabilities or trial.advice:
        sets = {PROBABILITY: trial.probabilities, FIRST_ESTIMATE: trial.first, ADVICE: trial.advice}
        for start, shares in sets.items():
            row.update(zip((start + name for name in options), shares or (), strict=False))


def _add_details(row: Row, trial: Trial) -> None:
    block, phase = trial.block, trial.block.phase
    if trial.contrast != NONE:
        row["contrast"] = block.stage.pool.contrasts[0][trial.contrast]
    if phase.pick != "shuffled":
        row["pick"] = phase.pick
    if block.action:
        row["action"] = block.action
    if trial.feedback_at:
        row["feedback_at"] = trial.feedback_at
    if trial.hidden is not None:
        row["hidden"] = int(trial.hidden)
    if phase.exposure_ms:
        row["exposure_ms"] = trial.exposure_ms
        if phase.mask_ms and trial.rt_ms is not None:
            shown = trial.exposure_ms or phase.exposure_ms
            row["rt_onset_ms"] = shown + phase.mask_ms + trial.rt_ms


def as_table(
    rows: Iterable[Mapping[str, Any]], task: Task, types: Types | None = None
) -> pl.DataFrame:
    """Make a log from rows. A column that applies to none of them is left out."""
    types, waiting = types or columns(task), iter(rows)
    always = {*ALWAYS, *task.cues, *task.factors}
    parts = [pl.DataFrame(schema={name: types[name] for name in types if name in always})]
    while batch := list(islice(waiting, BATCH)):
        used = set().union(*batch)
        parts.append(pl.from_dicts(batch, {name: types[name] for name in types if name in used}))
    table = pl.concat(parts, how="diagonal")
    return table.select(name for name in types if name in table.columns)


def log_of(runs: Sequence["Run"]) -> pl.DataFrame:
    """Make one log of several runs of one task."""
    if not runs:
        raise CuewiseError("there are no runs to make a log of; give at least one.")
    return as_table((row for run in runs for row in run.rows()), runs[0].task)


def answers_of(runs: Iterable["Run"]) -> pl.DataFrame:
    """Make one table of the runs' answers to questions, with a row for each answer."""
    return pl.DataFrame([row for run in runs for row in run.answer_rows()], ANSWER_COLUMNS)
