"""Who can stop, who should continue and who needs help, and with what."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import polars as pl

from cuewise.analysis.findings import Findings
from cuewise.analysis.labels import labels
from cuewise.analysis.reasons import reason
from cuewise.analysis.study import Settings, Study, TaskSource, condition_of, study
from cuewise.core import cla
from cuewise.core import verdicts as rule
from cuewise.core.arrays import (
    NONE,
    Bools,
    Floats,
    Ints,
    distinct_rows,
    first_rows,
    pair_key,
    tally,
)
from cuewise.core.twins import ignored_cues
from cuewise.errors import CuewiseError, UsageError
from cuewise.log.reader import LogSource
from cuewise.task.model import BEST, Condition, Task

VERDICTS = ("intervene", "continue", "stop")
"""From the most need of an instructor to the least."""
MOST_PLANNED = 10**9


def verdicts(
    log: LogSource, task: TaskSource = None, *, planned: int | None = None
) -> pl.DataFrame:
    """Say who can stop, who should continue and who needs help, on a finished log or a live one.

    `planned` is the number of trials with feedback planned for one person in one condition.
    Returns `verdict`, `stop_trial`, `ignored_cue` and `reason`, and the figures behind them:
    `trials`, `planned`, `accuracy` (over the last quarter of the planned length), `meter`,
    `threshold`, and the last `checkpoint` with its `checkpoint_accuracy` and `line`.

    >>> log = pl.DataFrame({"scenario": [1, 2] * 20, "response": ["a", "b"] * 20, "correct": 1})
    >>> verdicts(log, planned=128).select("verdict", "stop_trial").row(0)
    ('stop', 35)
    """
    trials = study(log, task, Settings(planned=planned))
    if not applies(trials):
        raise CuewiseError(labels(trials).note)
    return findings(trials).tables["verdicts"]


def applies(study: Study) -> bool:
    """Verdicts need one right option a scenario: a fixed answer, or the one Bayes' rule favours."""
    return study.has_chances or labels(study).category is not None


def by_need(verdicts: pl.DataFrame) -> Ints:
    """Order the rows of a table of verdicts, from whoever needs an instructor most."""
    need = pl.col("verdict").cast(pl.Enum(VERDICTS))
    order = pl.arg_sort_by(need, "accuracy", nulls_last=True, maintain_order=True)
    return verdicts.select(order).to_series().to_numpy().astype(np.int64)


@dataclass(frozen=True)
class _Practice:
    """The trials that verdicts rest on: those with feedback, or all of a condition with none."""

    rows: Ints
    unit: Ints
    starts: Ints
    done: Ints
    right: Bools

    def share(self, marks: Bools, end: Ints, width: Ints) -> Floats:
        """Give each unit's share of marked trials among the `width` that end with its `end`-th."""
        total = np.concatenate([[0], np.cumsum(marks)])
        begin = np.maximum(end - width, 0)
        with np.errstate(invalid="ignore"):
            share: Floats = np.divide(
                total[self.starts + end] - total[self.starts + begin], end - begin
            )
            return share


def _practice(study: Study) -> _Practice:
    rows = np.flatnonzero(study.taught | ~_with_feedback(study)[study.unit])
    if not study.has_chances:
        rows = rows[study.trials["correct"].is_not_null().to_numpy()[rows]]
    done = np.bincount(study.unit[rows], minlength=len(study.starts))
    return _Practice(rows, study.unit[rows], np.cumsum(done) - done, done, study.right[rows])


def _with_feedback(study: Study) -> Bools:
    """Mark the units whose condition gives feedback. An instructor's added trials do not count."""
    if study.task is not None:
        return _by_condition(study, study.task, lambda condition: condition.taught) > 0
    taught, condition = study.taught, study.conditions
    if "action" in study.trials.columns:
        taught = taught & study.trials["action"].is_null().to_numpy()
    return np.isin(condition, condition[np.logical_or.reduceat(taught, study.starts)])


def findings(study: Study) -> Findings:
    """Make the table of verdicts."""
    practice = _practice(study)
    standard = study.task.verdict if study.task else rule.Standard()
    planned, assumed = _planned(study, practice)
    lengths, length = np.unique(planned, return_inverse=True)
    threshold = np.array([rule.stop_threshold(int(n), standard) for n in lengths])[length]
    reading = rule.meter(practice.right, practice.unit, standard)
    unmet, all_met = _coverage(study, practice)
    stop = rule.stop_rows(reading, practice.unit, threshold, all_met)

    at, width = rule.last_checkpoint(practice.done, planned), rule.window(planned)
    then = practice.share(practice.right, at, width)
    adaptive = practice.share(_picked_as_weak(study)[practice.rows], at, width)
    chance = _chance(study)
    line = rule.line(at, planned, chance, adaptive, standard)
    # Accuracy that is exactly on the line must not fall under it by rounding.
    verdict = np.where(stop != NONE, 2, np.where(then < line - 1e-9, 0, 1))

    trial = np.pad(study.trials["trial"].to_numpy()[practice.rows], (0, 1))
    cue = _ignored(study, practice, (planned // 2 if assumed else planned) // 4)
    table = study.units.with_columns(
        verdict=pl.Series(VERDICTS).gather(verdict),
        stop_trial=pl.when(pl.Series(stop != NONE)).then(pl.Series(trial[stop], dtype=pl.Int64)),
        ignored_cue=pl.Series([None, *study.log.cues], dtype=pl.String).gather(cue - NONE),
        reason=pl.lit(""),
        trials=practice.done,
        planned=planned,
        accuracy=practice.share(practice.right, practice.done, width),
        meter=np.where(
            practice.done > 0, np.pad(reading, (0, 1))[practice.starts + practice.done - 1], 0
        ),
        threshold=threshold,
        checkpoint=pl.when(pl.Series(at > 0)).then(pl.Series(at)),
        checkpoint_accuracy=then,
        line=line,
    ).fill_nan(None)
    evidence = table.with_columns(
        window=width,
        unmet=unmet,
        error=_usual_error(study, practice, width),
        before=practice.share(practice.right, np.maximum(at - width, 0), width),
    )
    rows, has_chances = evidence.iter_rows(named=True), study.has_chances
    reasons = [reason(row, chance, bool(assumed), has_chances) for row in rows]
    return Findings(
        {"verdicts": table.with_columns(reason=pl.Series(reasons))}, notes=[assumed] * bool(assumed)
    )


def _planned(study: Study, practice: _Practice) -> tuple[Ints, str]:
    """Find each unit's planned length; where it has to be assumed, also the note that says so."""
    units, given = len(study.starts), study.settings.planned
    if given is not None:
        if not 1 <= given <= MOST_PLANNED:
            raise UsageError(
                f"--planned {given}: give a number of trials from 1 to {MOST_PLANNED:,}."
            )
        return np.full(units, given), ""
    if study.task is not None:
        return _by_condition(study, study.task, lambda condition: condition.training), ""
    whole_run = study.trials["planned"].gather(study.starts).fill_null(strategy="max")
    if not whole_run.has_nulls():
        # The column counts the whole run: every condition, and the trials without feedback.
        conditions = int(np.bincount(study.codes("participant")[study.starts]).max())
        untaught = int((study.lengths - practice.done)[practice.done > 0].max(initial=0))
        planned = np.maximum(whole_run.to_numpy().astype(np.int64) // conditions - untaught, 1)
        if "planned_training" in study.trials.columns:
            stated = study.trials["planned_training"].fill_null(0).to_numpy()
            own = np.maximum.reduceat(stated, study.starts)
            code = study.conditions
            np.maximum.at(shared := np.zeros(code.max() + 1, np.int64), code, own)
            planned = np.where(shared[code] > 0, shared[code], planned)
        return planned, ""
    longest = max(int(practice.done.max()), 1)
    return np.full(units, 2 * longest), (
        "The log does not say how many trials were planned, so it may be unfinished: verdicts "
        f"allow for {2 * longest:,}, twice the longest run. If it is finished, add "
        f"--planned {longest}."
    )


def _by_condition(study: Study, task: Task, value: Callable[[Condition], int]) -> Ints:
    """Look something up for each unit in its task's condition."""
    codes, place = np.unique(study.conditions, return_inverse=True)
    conditions = (condition_of(task, study.log.names("condition")[code]) for code in codes)
    found: Ints = np.array([value(condition) for condition in conditions])[place]
    return found


def _coverage(study: Study, practice: _Practice) -> tuple[Ints, Bools]:
    """Count the scenarios that each unit has yet to meet, and mark the rows with none left."""
    units, rows = len(study.starts), len(practice.rows)
    if study.has_chances:
        return np.zeros(units, np.int64), np.ones(rows, bool)
    scenario = study.codes("scenario") - NONE if study.grades is None else study.grades[1]
    first = first_rows(*pair_key(practice.unit, scenario[practice.rows]))
    first = first[first < rows]
    met = np.bincount(practice.unit[first], minlength=units)
    wanted = met
    if study.task is not None:
        wanted = np.full(
            units,
            min(np.prod([float(len(each)) for each in study.task.cues.values()]), 2**62),
            np.int64,
        )
    last_new = np.zeros(units, np.int64)
    np.maximum.at(last_new, practice.unit[first], first)
    last_new[met < wanted] = rows
    return wanted - met, np.arange(rows) >= last_new[practice.unit]


def _picked_as_weak(study: Study) -> Bools:
    if "pick" not in study.trials.columns:
        return np.zeros(len(study.unit), bool)
    return study.trials["pick"].cast(pl.String).eq_missing("weakest").to_numpy()


def _chance(study: Study) -> float:
    """The accuracy of guessing. Without a task, a key pressed by a rare slip is not an option."""
    if study.task is not None:
        return 1 / len(study.options)
    options = len(study.options) + 1
    given = np.bincount(study.codes("response") - NONE, minlength=options)[1:]
    answers = np.bincount(study.codes("answer") - NONE, minlength=options)[1:]
    return 1 / max(int(((answers > 0) | (given > given.sum() / 100)).sum()), 2)


def _usual_error(study: Study, practice: _Practice, width: Ints) -> pl.Series:
    """Name the category that holds most of each unit's recent errors, if one does."""
    category = labels(study).category
    if category is None:
        category = np.where(study.codes("response") == NONE, cla.MISSED, cla.UNLABELLED)
    recent = (
        np.arange(len(practice.rows)) >= (practice.starts + practice.done - width)[practice.unit]
    )
    wrong = recent & ~practice.right
    counts = tally(
        practice.unit[wrong], len(width), category[practice.rows[wrong]], len(cla.CATEGORIES)
    )
    usual = np.where(
        2 * counts.max(axis=1) > counts.sum(axis=1), counts.argmax(axis=1), cla.UNLABELLED
    )
    return pl.Series(cla.CATEGORIES).gather(usual)


def _ignored(study: Study, practice: _Practice, warm_up: Ints) -> Ints:
    """Find each unit's ignored cue, from its trials after the warm-up."""
    units = len(study.starts)
    if not study.log.cues:
        return np.full(units, NONE)
    answer, response = study.codes("answer"), study.codes("response")
    if study.grades is not None:
        grades, row = study.grades
        alone = (grades == BEST).sum(axis=1) == 1
        answer = np.where(alone, grades.argmax(axis=1), NONE).astype(response.dtype)[row]
    # People share an answer key with their condition, unless the log shows that they do not.
    for group in (study.codes("condition"), study.unit):
        scenarios, scenario = distinct_rows(np.vstack([group, study.levels.T]).T)
        key, several = cla.settle(scenario, len(scenarios), answer)
        if not several.any():
            break
    known = (key != NONE) & ~several
    late = np.arange(len(practice.rows)) >= (practice.starts + warm_up)[practice.unit]
    rows = practice.rows[late]
    rows = rows[known[scenario[rows]] & (response[rows] != NONE)]
    if not len(rows):
        return np.full(units, NONE)
    trials = study.unit[rows], (np.cumsum(known) - 1)[scenario[rows]], response[rows]
    return ignored_cues(scenarios[known, 1:], scenarios[known, 0], key[known], trials, units)
