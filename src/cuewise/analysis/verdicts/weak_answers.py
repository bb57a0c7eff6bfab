"""Each person's results on each answer, and the answers on which they are weak."""

import numpy as np
import polars as pl
from scipy.special import ndtri

from cuewise.analysis.verdicts.estimates import SMALLEST_CLASS, Estimates
from cuewise.analysis.verdicts.practice import Practice
from cuewise.core.arrays import NONE, Bools, Floats, changes, pair_key, places, tally
from cuewise.models.learner.ridge import logistic

FEWEST_ERRORS = 3
MANY_TRIALS, HARDLY_EVER = 20, 0.25
"""Over so many trials, this share right is luck, and the answer still counts as never found."""
NEVER_FOUND_MARGIN = 0.3
"""An answer that is never found must fall short by so many more standard errors than a weak one."""
LATEST_OF_TOPIC = 10
"""So many of a topic's trials count, even if some came before the stretch that is looked at."""


def topic_trials(practice: Practice, estimates: Estimates, chosen: Bools) -> pl.DataFrame:
    """List some training trials that have a topic.

    The columns are `place` in training, `unit`, `condition`, `topic`, `right`, and the option that
    the answer was wrongly `taken_for`.
    """
    study, by_answer = practice.study, estimates.coding.topic == "answer"
    known = study.best[practice.rows] != NONE if by_answer else True
    rows = np.flatnonzero(chosen & known & (estimates.topic < len(estimates.coding.topics)))
    unit, right = practice.unit[rows], practice.right[rows]
    response = study.trials["response"].gather(practice.rows[rows])
    return pl.DataFrame(
        {
            "place": rows,
            "unit": unit,
            "condition": study.conditions[unit],
            "topic": estimates.topic[rows],
            "right": right,
        }
    ).with_columns(taken_for=pl.when(~pl.col("right") & by_answer).then(response))


def tallied(trials: pl.DataFrame, keys: list[str], **more: pl.Expr) -> pl.DataFrame:
    """Count `trials` and `right` in each group of `topic_trials`, and find its commonest error."""
    counts = trials.group_by(keys).agg(trials=pl.len(), right=pl.sum("right"), **more)
    errors = trials.drop_nulls("taken_for").group_by(*keys, "taken_for").len("confusions")
    commonest = errors.sort("confusions", "taken_for", descending=[True, False]).unique(
        keys, keep="first"
    )
    table = counts.join(commonest, keys, "left").rename({"taken_for": "confused_with"})
    return table.cast({"confused_with": pl.String}).sort(keys)


def by_answer(practice: Practice, estimates: Estimates) -> pl.DataFrame:
    """Give a row for each unit and topic met, and say if it is `weak` or even `never_found`.

    An answer is weak if the person is under the floor on it, and further from the class on it than
    on the others by more than luck. `score` is that shortfall in standard errors.
    `always_missed` rests on the person's own trials alone.
    """
    trials = topic_trials(practice, estimates, _with_latest_of_topics(practice, estimates))
    trials = trials.with_columns(looked_at=practice.looked_at[trials["place"]])
    expected = _expected(practice, estimates, trials)
    table = tallied(
        trials.with_columns(expected=expected),
        ["unit", "topic"],
        condition=pl.first("condition"),
        expected=pl.sum("expected"),
        variance=(pl.col("expected") * (1 - pl.col("expected"))).sum(),
        always_missed=(~pl.col("right").filter("looked_at").any())
        & (pl.sum("looked_at") >= FEWEST_ERRORS),
        is_current=pl.col("looked_at").any(),
        mended=pl.col("right").tail(4).all(),
    ).filter("is_current")
    unit, topic = table["unit"].to_numpy(), table["topic"].to_numpy()
    right, count, variance = pl.col("right"), pl.col("trials"), pl.col("variance")
    peers = ("condition", "topic")
    has_class = pl.len().over(peers) >= SMALLEST_CLASS
    # The person's level was fitted to the same trials, which takes up some of the variance.
    error = (variance * (1 - variance / variance.sum().over("unit")) + 1e-3).sqrt()
    table = table.with_columns(
        answer=estimates.coding.topics.gather(topic),
        skill=pl.Series(estimates.skill_by_topic[unit, topic], nan_to_null=True),
        score=(pl.col("expected") - right - 0.5) / error,
        class_accuracy=pl.when(has_class).then((right.sum() / count.sum()).over(peers)),
        others_accuracy=pl.when(has_class).then(
            ((right.sum() - right) / (count.sum() - count)).over(peers)
        ),
        others_find_it=~has_class | ((right / count > HARDLY_EVER).mean().over(peers) > 0.5),
    )
    clear = ndtri(1 - 0.23 / max(len(estimates.coding.topics), 10))  # 2, or more for many answers.
    lowest_usual = pl.min_horizontal(pl.col("class_accuracy") - 0.05, practice.study.standard.floor)
    low = (count - right >= FEWEST_ERRORS) & (right / count < lowest_usual) & ~pl.col("mended")
    hardly_ever = (right == 0) | (count >= MANY_TRIALS) & (right / count <= HARDLY_EVER)
    clearer = pl.col("score") >= clear + NEVER_FOUND_MARGIN
    never = low & hardly_ever & pl.col("others_find_it") & clearer
    return table.with_columns(
        class_skill=pl.median("skill").over(peers),
        weak=never | low & (pl.col("score") >= clear),
        never_found=never,
    )


def _with_latest_of_topics(practice: Practice, estimates: Estimates) -> Bools:
    """Mark the trials that are looked at, and each topic's latest ones.

    In a course that goes from topic to topic, the later half may hold only the end of one.
    """
    if practice.looked_at.all():
        return practice.looked_at
    topic, _ = pair_key(practice.unit, estimates.topic)
    return practice.looked_at | (places(topic[::-1])[::-1] < LATEST_OF_TOPIC)


def weakest(answers: pl.DataFrame) -> pl.DataFrame:
    """Keep each unit's weakest answer, with the option that it is mostly taken for if any is."""
    table = answers.filter("weak").sort(
        "never_found", "score", descending=True, maintain_order=True
    )
    usual = (pl.col("confusions") >= FEWEST_ERRORS) & (
        2 * pl.col("confusions") > pl.col("trials") - pl.col("right")
    )
    return table.unique("unit", keep="first").select(
        "unit",
        "never_found",
        weakest_answer="answer",
        confused_with=pl.when(usual).then("confused_with"),
        weak_trials="trials",
        weak_right="right",
        weak_in_class="others_accuracy",
    )


def unmet(practice: Practice, estimates: Estimates) -> pl.Series:
    """Name for each unit an answer that others in its condition have met and it has not, if any."""
    names, (units, topics) = estimates.coding.topics, estimates.skill_by_topic.shape
    missing = tally(practice.unit, units, estimates.topic, topics) == 0
    missing &= ~np.isnan(estimates.skill_by_topic) & (np.arange(topics) < len(names))
    named = missing.any(axis=1) & (estimates.coding.topic == "answer")
    return names.gather(
        pl.Series(np.where(named, missing.argmax(axis=1), NONE)).replace(NONE, None)
    )


def _expected(practice: Practice, estimates: Estimates, trials: pl.DataFrame) -> Floats:
    """Give each trial's chance of being right for a person of this level with no weak answer."""
    place, unit, right = (trials[name].to_numpy() for name in ("place", "unit", "right"))
    # With no class, nothing but the person's own errors would say that a trial is hard.
    has_class = ~np.isnan(estimates.class_forecast)
    usual = (estimates.usual[place] * has_class[unit]).astype(np.float32)
    starts = np.flatnonzero(changes(unit))
    lengths, level = np.diff(starts, append=len(unit)), np.zeros(len(starts), np.float32)
    for _ in range(5):
        expected = logistic(usual + level.repeat(lengths))
        error, weight = (
            np.add.reduceat(each, starts) for each in (right - expected, expected * (1 - expected))
        )
        level += np.clip(error / (weight + 0.1), -1.5, 1.5)
    return logistic(usual + level.repeat(lengths))
