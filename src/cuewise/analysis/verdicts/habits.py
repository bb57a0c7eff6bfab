"""Habits that an instructor can act on. Each is named only where luck would not explain it.

Every function gives a `unit` and a sentence, the `habit`, for those who show it. Two habits are not
mended by more of the same practice, and are marked `guessing` and `stuck`.
"""

import numpy as np
import polars as pl
from scipy.special import bdtr, bdtrc

from cuewise.analysis.labels import labels
from cuewise.analysis.multiple_choice import is_multiple_choice
from cuewise.analysis.study import Study
from cuewise.analysis.verdicts.estimates import class_quantile
from cuewise.analysis.verdicts.practice import Practice
from cuewise.core import cla
from cuewise.core.arrays import NONE, Floats, Ints, tally

LUCK = 0.01
"""How often luck alone may show a habit."""
FEWEST = 5
"""The trials that must show a habit."""
_NEUTRAL = 20
"""With few others to go by, the class is taken to have had so many trials without the habit."""


def habits(practice: Practice) -> pl.DataFrame:
    """List each unit's habits, the most telling first.

    `about` has the options of a habit that comes down to one confusion.
    """
    study, rows = practice.study, practice.rows
    trials = study.trials.select("response", study.rt_ms)[rows].with_columns(
        unit=practice.unit,
        right=practice.right,
        sure=pl.lit(None, pl.Boolean),
        answer=pl.Series([*study.options, None], dtype=pl.Enum(study.options)).gather(
            study.best[rows]
        ),
    )
    if study.log.has("confidence"):
        level = pl.lit(study.trials["confidence"].to_physical().cast(pl.Float64))
        top_fifth = level > level.max() - (level.max() - level.min()) / 5
        trials = trials.with_columns(sure=top_fifth.gather(rows))
    recent = trials.filter(practice.last(np.maximum(practice.quarter, 24)))
    trials = trials.filter(practice.looked_at)
    # In a log with only right and wrong, an empty response is no missed trial.
    responded = recent if study.log.has_responses else recent.clear()
    errors = trials.filter(~pl.col("right")).drop_nulls(["response", "answer"])
    # Whoever is at mastery lately has got over the errors of their earlier trials.
    lately = recent.group_by("unit").agg(pl.mean("right"))
    still_errs = pl.col("unit").is_in(
        lately.filter(pl.col("right") < study.standard.mastery)["unit"].implode()
    )
    # Two letters of a quiz are not two things that someone could confuse.
    of_subjects = errors.clear() if is_multiple_choice(study) else errors
    tables = [
        _too_late(responded),
        _rushing(practice, recent),
        _lean(errors).filter(still_errs),
        _guessing(study, responded),
        _pair_confused(of_subjects, len(study.options)).filter(still_errs),
        _confident_errors(trials).filter(still_errs),
        _repeated_errors(practice),
    ]
    return pl.concat(tables, how="diagonal_relaxed")


def most_telling(habits: pl.DataFrame, weakest: pl.DataFrame) -> pl.DataFrame:
    """Give each unit's `habit` and `second_habit`, but for any that its weakest answer tells of."""
    table = habits.join(weakest, "unit", "left", maintain_order="left")
    told = pl.col("about").list.contains(pl.col("confused_with"), nulls_equal=False)
    return (
        table.filter(~told.fill_null(False))
        .group_by("unit")
        .agg(pl.first("habit"), second_habit=pl.col("habit").slice(1).first())
    )


def _rarely_as_many(table: pl.DataFrame, count: str, among: str, chance: pl.Expr) -> Floats:
    """Give the chance of at least `count` in `among` trials."""
    columns = table.select(count, among, chance.alias("chance")).to_numpy().T
    tail: Floats = bdtrc(columns[0] - 1, columns[1].astype(np.int64), columns[2])
    return tail


def _others_share(count: str, among: str, neutral: float, *by: str) -> pl.Expr:
    """Give the share that `count` is of `among` for everyone else, drawn towards a neutral one."""
    others, all_others = (
        (pl.sum(name).over(by) if by else pl.sum(name)) - pl.col(name) for name in (count, among)
    )
    return (others + neutral * _NEUTRAL) / (all_others + _NEUTRAL)


def _too_late(recent: pl.DataFrame) -> pl.DataFrame:
    """Find whose errors are mostly trials with no response."""
    table = recent.group_by("unit").agg(
        trials=pl.len(), missed=pl.col("response").null_count(), errors=(~pl.col("right")).sum()
    )
    often = table.filter(pl.col("missed") >= FEWEST, 2 * pl.col("missed") > pl.col("errors"))
    sentence = "Often too late: no response on {} of the last {} trials."
    return often.select("unit", habit=pl.format(sentence, "missed", "trials"))


def _rushing(practice: Practice, recent: pl.DataFrame) -> pl.DataFrame:
    """Find who takes under a third of the class's time, and is less accurate than it."""
    table = recent.group_by("unit").agg(time=pl.median("rt_ms"), accuracy=pl.mean("right"))
    table = table.drop_nulls()
    unit = table["unit"].to_numpy()
    time, accuracy = (
        pl.Series(
            class_quantile(table[name].to_numpy(), practice.study.conditions[unit], unit >= 0),
            nan_to_null=True,
        )
        for name in ("time", "accuracy")
    )
    quick = table.with_columns(usual=time).filter(
        3 * pl.col("time") < pl.col("usual"),
        pl.col("accuracy") < accuracy.clip(upper_bound=practice.study.standard.floor),
        practice.done[unit] >= 2 * FEWEST,
    )
    seconds = (
        (pl.col(name) / 1000).round_sig_figs(2).cast(pl.String).str.strip_suffix(".0")
        for name in ("time", "usual")
    )
    sentence = "May be rushing: about {} s a trial lately, where the class takes {} s."
    return quick.select("unit", habit=pl.format(sentence, *seconds))


def _guessing(study: Study, recent: pl.DataFrame) -> pl.DataFrame:
    """Find who is not clearly better than chance, and clearly short of half-way to mastery."""
    by_answer = (
        recent.drop_nulls("response")
        .group_by("unit", "answer")
        .agg(trials=pl.len(), right=pl.sum("right"))
    )
    # Adaptive practice dwells on a weak answer, so each answer is also given an equal weight.
    # That balanced accuracy is as exact as a plain one over `worth` trials.
    table = by_answer.group_by("unit").agg(
        pl.sum("trials", "right"),
        balanced=pl.when(~pl.col("answer").has_nulls()).then(
            (pl.col("right") / pl.col("trials")).mean()
        ),
        worth=pl.len() ** 2 / (1 / pl.col("trials")).sum(),
    )
    unit, right, trials = table.select("unit", "right", "trials").cast(pl.Int64).to_numpy().T
    chance = 1 / np.maximum(_options_in_use(study), 2)[study.conditions[unit]]
    near_chance = right <= trials * chance + np.sqrt(trials * chance * (1 - chance))
    balanced, worth = table.select("balanced", "worth").to_numpy().T
    knows_some = balanced > chance + 2 * np.sqrt(chance * (1 - chance) / worth)
    short = bdtr(right, trials, (chance + study.standard.mastery) / 2) <= 0.05
    worse = pl.Series(bdtr(right, trials, chance) <= LUCK)
    sentence = (
        pl.when(worse)
        .then(pl.lit("Worse than guessing lately: may have the options mixed up."))
        .otherwise(pl.lit("No better than guessing lately."))
    )
    return table.select("unit", habit=sentence, guessing=True).filter(
        near_chance & ~knows_some & short & (trials >= 2 * FEWEST)
    )


def _options_in_use(study: Study) -> Ints:
    """Count each condition's options. Without a task, a key pressed by a rare slip is not one."""
    conditions, options = len(study.log.names("condition")), len(study.options)
    if study.task is not None:
        return np.full(conditions, options)
    given, answers = (
        tally(study.codes("condition"), conditions, study.codes(column) - NONE, options + 1)[:, 1:]
        for column in ("response", "answer")
    )
    in_use: Ints = ((answers > 0) | (given > given.sum(axis=1, keepdims=True) / 100)).sum(axis=1)
    return in_use


def _lean(errors: pl.DataFrame) -> pl.DataFrame:
    """Find who wrongly chooses an option far more often than they miss it."""
    chosen = errors.group_by("unit", option="response").agg(
        wrongly=pl.len(), answers=pl.n_unique("answer")
    )
    missed = errors.group_by("unit", option="answer").len("missed")
    table = chosen.join(missed, ["unit", "option"], "full", coalesce=True).fill_null(0)
    table = table.with_columns(
        either=pl.col("wrongly") + pl.col("missed"), errors=pl.sum("wrongly").over("unit")
    )
    usual = _others_share("wrongly", "either", 0.5, "option").clip(lower_bound=0.5)
    table = table.with_columns(usual=usual, options=pl.n_unique("option").clip(lower_bound=2))
    table = table.filter(pl.col("wrongly") >= FEWEST, 4 * pl.col("wrongly") >= pl.col("errors"))
    leaning = table.filter(
        _rarely_as_many(table, "wrongly", "either", pl.col("usual"))
        <= 2 * LUCK / table["options"].to_numpy()
    )
    sentence = "Leans towards {}: it was {} of their last {} wrong choices."
    return _most(leaning, "wrongly", "option").select(
        "unit",
        about=pl.when(pl.col("answers") == 1).then(
            pl.concat_list(pl.col("option").cast(pl.String))
        ),
        habit=pl.format(sentence, "option", "wrongly", "errors"),
    )


def _pair_confused(errors: pl.DataFrame, options: int) -> pl.DataFrame:
    """Find whose errors on two answers are each other, more than the class's are."""
    on_answer = errors.group_by("unit", "answer").len("errors")
    answer, response = pl.col("answer"), pl.col("response")
    ordered = answer.to_physical() < response.to_physical()
    first, second = (
        pl.when(ordered).then(a).otherwise(b) for a, b in ((answer, response), (response, answer))
    )
    table = errors.group_by("unit", one=first, other=second).len("swapped")
    for side in "one", "other":
        on_side = on_answer.rename({"answer": side, "errors": f"on_{side}"})
        table = table.join(on_side, ["unit", side], "left")
    table = table.fill_null(0).with_columns(errors=pl.col("on_one") + pl.col("on_other"))
    usual = _others_share("swapped", "errors", 1 / max(options - 1, 1), "one", "other")
    pairs = max(options * (options - 1) / 2, 1)
    table = table.with_columns(usual=usual).filter(pl.col("swapped") >= FEWEST, options > 2)
    confused = table.filter(
        _rarely_as_many(table, "swapped", "errors", pl.col("usual")) <= LUCK / pairs**0.5
    )
    sentence = "Confuses {} with {}: took one for the other in {} of their last {} errors on them."
    return _most(confused, "swapped", "one", "other").select(
        "unit",
        about=pl.concat_list(pl.col("one", "other").cast(pl.String)),
        habit=pl.format(sentence, "one", "other", "swapped", "errors"),
    )


def _confident_errors(trials: pl.DataFrame) -> pl.DataFrame:
    """Find who is sure of more of their errors than the class is."""
    errors = trials.filter(~pl.col("right")).drop_nulls("sure")
    table = errors.group_by("unit").agg(errors=pl.len(), sure=pl.sum("sure"))
    sure = table.filter(
        _rarely_as_many(table, "sure", "errors", _others_share("sure", "errors", 0.4)) <= LUCK,
        pl.col("sure") >= FEWEST,
    )
    sentence = "Sure when wrong: gave high confidence to {} of their last {} errors."
    return sure.select("unit", habit=pl.format(sentence, "sure", "errors"))


def _repeated_errors(practice: Practice) -> pl.DataFrame:
    """Find whose recent errors are mostly choices that they had been told were wrong."""
    category = labels(practice.study).category
    if category is None:
        return pl.DataFrame(schema={"unit": pl.Int64, "habit": pl.String, "stuck": pl.Boolean})
    trials = pl.DataFrame(
        {"unit": practice.unit, "category": category[practice.rows], "right": practice.right}
    ).filter(practice.last(practice.recent))
    table = trials.group_by("unit").agg(
        errors=(~pl.col("right")).sum(),
        repeated=(pl.col("category") == cla.REPEATED_ERROR).sum(),
    )
    repeating = table.filter(
        pl.col("repeated") >= FEWEST, 2 * pl.col("repeated") > pl.col("errors")
    )
    sentence = "Repeats mistakes: {} of their last {} errors were choices already marked wrong."
    return repeating.select("unit", habit=pl.format(sentence, "repeated", "errors"), stuck=True)


def _most(table: pl.DataFrame, count: str, *ties: str) -> pl.DataFrame:
    """Keep each unit's row with the highest count."""
    return table.sort(count, *ties, descending=True).unique("unit", keep="first")
