"""The closing summary of a participant's own learning."""

import polars as pl

from cuewise.core.cla import COUNTS
from cuewise.log.columns import ordinary_trials
from cuewise.server.store.database import Record
from cuewise.task.model import Task

MOST_STRETCHES = 4
FEWEST_IN_STRETCH = 4


def summary(log: pl.DataFrame, task: Task) -> Record:
    """Tell someone how their own run went."""
    judged = log.drop_nulls("answer")
    # Nobody can be right on a contrast trial, whose answer is given by lot.
    scored = judged.filter(ordinary_trials(judged))
    return {
        "trials": scored.height,
        "correct": scored["correct"].sum(),
        "unscored": judged.height - scored.height,
        "blocks": _stretches(scored).to_dicts(),
        "ends_with_test": _ends_with_test(judged, task),
        "categories": _use_of_feedback(scored, task),
    }


def _ends_with_test(trials: pl.DataFrame, task: Task) -> bool:
    """Tell whether the last thing that someone did was a test, and they completed it."""
    if trials.is_empty():
        return False
    condition, name = trials.select("condition", "phase").row(-1)
    done = trials.filter(condition=condition, phase=name).height
    return any(
        phase.name == name and phase.feedback == "none" and done >= phase.trials
        for phase in task.conditions[condition].phases
    )


def _stretches(trials: pl.DataFrame) -> pl.DataFrame:
    """Split each phase with feedback into a few stretches. A test is one stretch.

    A phase's trials are counted from 1. The log's `trial` would not do: it also counts pages of
    questions and second responses.
    """
    phase, place = ("condition", "phase"), pl.int_range(pl.len())
    several = (pl.len() // FEWEST_IN_STRETCH).clip(1, MOST_STRETCHES)
    stretches = pl.when(pl.max("feedback_given") == 1).then(several).otherwise(1)
    numbered = trials.select(
        *phase,
        "correct",
        number=place.over(phase) + 1,
        stretch=(place * stretches // pl.len()).over(phase),
    )
    counted = numbered.group_by(*phase, "stretch", maintain_order=True).agg(
        first=pl.min("number"), last=pl.max("number"), trials=pl.len(), correct=pl.sum("correct")
    )
    return counted.drop("stretch")


def _use_of_feedback(trials: pl.DataFrame, task: Task) -> Record:
    """Count the learning categories among the trials that had feedback, where they apply."""
    from cuewise.analysis.labels import labels
    from cuewise.analysis.learning import by_participant
    from cuewise.analysis.study import study

    if (told := trials.filter(feedback_given=1)).is_empty():
        return {}
    training = study(told, task)
    if (category := labels(training).category) is None:
        return {}
    return by_participant(training, category).select(COUNTS).sum().row(0, named=True)
