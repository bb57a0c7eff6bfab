"""Who can stop, who should continue and who needs help, and with what."""

import numpy as np
import polars as pl

from cuewise.analysis.findings import Findings
from cuewise.analysis.graded import with_units
from cuewise.analysis.labels import labels
from cuewise.analysis.learner import NO_RESULTS
from cuewise.analysis.study import Settings, Study, study, warn
from cuewise.analysis.unaided import before_advice
from cuewise.analysis.verdicts import grounds, weak_answers
from cuewise.analysis.verdicts.class_state import class_state, teach_again
from cuewise.analysis.verdicts.estimates import Estimates, estimate
from cuewise.analysis.verdicts.habits import habits, most_telling
from cuewise.analysis.verdicts.ignored_cue import ignored_cues
from cuewise.analysis.verdicts.practice import USUAL_LENGTH, Practice
from cuewise.analysis.verdicts.reasons import reasons
from cuewise.core.arrays import NONE, Ints
from cuewise.errors import CuewiseError
from cuewise.log.reader import LogSource
from cuewise.task.loader import TaskSource

VERDICTS = ("intervene", "continue", "stop")
"""From the most need of an instructor to the least."""
_COLUMNS = (
    *("verdict", "stop_trial", "ignored_cue", "reason"),
    *("trials", "planned", "accuracy", "recent_trials", "meter", "threshold"),
    *("skill", "skill_low", "skill_high", "forecast", "forecast_low", "forecast_high"),
    *("weakest_answer", "confused_with", "ground", "test", "test_trials", "test_accuracy", "need"),
)
_ANSWER_COLUMNS = (
    *("answer", "trials", "right", "skill", "class_skill", "confused_with", "confusions", "weak"),
)


def verdicts(
    log: LogSource,
    task: TaskSource | None = None,
    *,
    planned: int | None = None,
    norms: LogSource | None = None,
) -> pl.DataFrame:
    """Say who can stop, who should continue and who needs help, on a finished log or a live one.

    `planned` is the number of trials with feedback planned for one person in one condition.
    `norms` is the log of an earlier class to compare with. What had to be assumed comes as a
    `CuewiseWarning`.

    The table has a row for each person and condition:

    - `verdict`, its `reason`, the `ground` for an intervention, and the rank of their `need`;
    - `skill` and `forecast`, each with a 90% interval from `_low` to `_high`;
    - `weakest_answer`, what it is `confused_with`, and `ignored_cue`, where there is evidence;
    - `trials` of training, `planned`, and `accuracy` over the last `recent_trials`;
    - `stop_trial`, and the `meter` beside its `threshold`;
    - the latest `test` after training, with `test_trials` and `test_accuracy`.

    >>> log = pl.DataFrame({"scenario": [1, 2] * 20, "response": ["a", "b"] * 20, "correct": 1})
    >>> verdicts(log, planned=128).select("verdict", "stop_trial").row(0)
    ('stop', 36)
    """
    trials = study(log, task, Settings(planned=planned, norms=norms))
    if not applies(trials):
        raise CuewiseError(labels(trials).note if trials.counted.any() else NO_RESULTS)
    practice = Practice(before_advice(trials))
    estimates = estimate(practice)
    people = _people(practice, estimates, weak_answers.by_answer(practice, estimates))
    warn(trials, _assumptions(practice, estimates))
    return with_units(trials, people.select("unit", *_COLUMNS))


def applies(study: Study) -> bool:
    """Verdicts need one right option a scenario: a fixed answer, or the one Bayes' rule favours."""
    return bool(study.counted.any()) and (study.has_chances or not labels(study).contradictory)


def by_need(verdicts: pl.DataFrame) -> Ints:
    """Order the rows of a table of verdicts, from whoever needs an instructor most."""
    return np.argsort(verdicts["need"].to_numpy())


def neediest_rows(verdicts: pl.DataFrame) -> Ints:
    """Give each person's row of greatest need, from whoever needs an instructor most."""
    order = by_need(verdicts)
    rows: Ints = order[verdicts["participant"].gather(order).is_first_distinct().to_numpy()]
    return rows


def findings(study: Study) -> Findings:
    """Make the table of verdicts, and the details behind it.

    Those are the `class_state`, the answers to `teach_again`, and each person's `answers`.
    """
    practice = Practice(before_advice(study))
    estimates = estimate(practice)
    answers = weak_answers.by_answer(practice, estimates)
    people = _people(practice, estimates, answers)
    table = with_units(study, people.select("unit", *_COLUMNS))
    to_teach = teach_again(practice, estimates, people)
    details = {
        "class_state": class_state(practice, estimates, people, to_teach),
        "teach_again": to_teach,
        "answers": with_units(study, answers.select("unit", *_ANSWER_COLUMNS)),
    }
    return Findings({"verdicts": table}, details, _assumptions(practice, estimates))


def _people(practice: Practice, estimates: Estimates, answers: pl.DataFrame) -> pl.DataFrame:
    """Give each unit's verdict and its reason, beside the evidence."""
    people = _decided(_evidence(practice, estimates, answers))
    return people.with_columns(
        reason=reasons(people, practice.study, estimates.coding.topic_prefix)
    )


def _evidence(practice: Practice, estimates: Estimates, answers: pl.DataFrame) -> pl.DataFrame:
    """Gather what is known of each unit, in a row."""
    study, stops, units = practice.study, practice.stops, len(practice.done)
    cue, own_habits = ignored_cues(practice), habits(practice)
    guessing, stuck = (
        np.isin(np.arange(units), own_habits.filter(kind)["unit"]) for kind in ("guessing", "stuck")
    )
    skill_low, skill_high = estimates.skill.interval()
    forecast_low, forecast_high = estimates.forecast_interval
    table = pl.DataFrame(
        {
            "unit": np.arange(units),
            "trials": practice.done,
            "planned": practice.planned,
            "accuracy": practice.accuracy,
            "recent_trials": practice.recent,
            "looked_at": np.bincount(practice.unit, practice.looked_at, units),
            "stop_trial": practice.trial_numbers(stops.stop_row),
            "lapsed_stop_trial": practice.trial_numbers(stops.lapsed_stop_row),
            "meter": stops.meter,
            "threshold": stops.threshold,
            "not_found": pl.Series([*study.options, None], dtype=pl.String)[stops.not_found],
            "ignored_cue": pl.Series([*study.log.cues, None], dtype=pl.String)[cue],
            "skill": estimates.skill.mean,
            "skill_low": skill_low,
            "skill_high": skill_high,
            "forecast": estimates.forecast.mean,
            "forecast_low": forecast_low,
            "forecast_high": forecast_high,
            "judged": estimates.judged,
            "class_forecast": estimates.class_forecast,
            "class_accuracy": estimates.class_accuracy,
            "behind": grounds.behind(practice, estimates, guessing, stuck | (cue != NONE)),
            "unmet": weak_answers.unmet(practice, estimates),
        }
    ).hstack(grounds.falls(practice, estimates))
    # Someone who guesses is weak on everything, and one answer would only mislead.
    weakest = weak_answers.weakest(answers).filter(
        pl.col("never_found") | ~pl.col("unit").is_in(np.flatnonzero(guessing))
    )
    missed = answers.filter("always_missed").group_by("unit").agg(always_missed=pl.first("answer"))
    tests = grounds.latest_tests(practice, estimates.norms)
    for more in weakest, missed, tests, most_telling(own_habits, weakest):
        table = table.join(more, "unit", "left", maintain_order="left")
    estimated = pl.selectors.starts_with("skill", "forecast")
    return table.fill_nan(None).with_columns(pl.when(pl.col("trials") > 0).then(estimated))


def _decided(evidence: pl.DataFrame) -> pl.DataFrame:
    """Add each unit's `ground`, `verdict` and `need`."""
    can_stop = pl.col("stop_trial").is_not_null() & pl.col("always_missed").is_null()
    ground = (
        pl.when(can_stop)
        .then(None)
        .when("collapsed")
        .then(pl.lit("collapse"))
        .when("test_calls")
        .then(pl.lit("failed test"))
        .when("behind")
        .then(pl.lit("behind"))
        .when(pl.col("never_found") & pl.col("judged"))
        .then(pl.lit("missed answer"))
    )
    verdict = (
        pl.when(ground.is_not_null())
        .then(pl.lit("intervene"))
        .when(can_stop)
        .then(pl.lit("stop"))
        .otherwise(pl.lit("continue"))
    )
    table = evidence.with_columns(
        ground=ground, verdict=verdict, stop_trial=pl.when(can_stop).then("stop_trial")
    )
    worst = pl.min_horizontal("forecast", pl.when("test_calls").then("test_accuracy"))
    order = pl.arg_sort_by(
        pl.col("verdict").cast(pl.Enum(VERDICTS)),
        (pl.col("verdict") == "continue") & pl.col("ignored_cue").is_null(),
        worst.round(6),
        nulls_last=True,
        maintain_order=True,
    )
    return table.with_columns(need=order.arg_sort().cast(pl.Int64) + 1)


def _assumptions(practice: Practice, estimates: Estimates) -> list[str]:
    notes = []
    if practice.length_is_assumed:
        planned, usual = practice.planned.max(), np.quantile(practice.done, 0.9, method="higher")
        ahead = f" Forecasts look no more than {USUAL_LENGTH} trials ahead."
        notes.append(
            "The log does not say how many trials were planned, so it may be unfinished: verdicts "
            f"allow for {planned:,}, twice the longest run. If it is finished, add "
            f"--planned {max(usual, 1)}.{ahead if planned > USUAL_LENGTH else ''}"
        )
    if practice.study.settings.norms is not None and np.isnan(estimates.class_forecast).all():
        notes.append(
            "The earlier class has too few people to compare with, so the standard alone decides."
        )
    return notes
