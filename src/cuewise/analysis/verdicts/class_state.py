"""Where the class as a whole stands, and what to teach again."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from cuewise.analysis.multiple_choice import may_be_multiple_choice
from cuewise.analysis.verdicts.estimates import FEWEST_TRIALS, SMALLEST_CLASS, Estimates
from cuewise.analysis.verdicts.practice import Practice
from cuewise.analysis.verdicts.weak_answers import tallied, topic_trials
from cuewise.errors import listed

MOST_NAMED = 3


def teach_again(practice: Practice, estimates: Estimates, people: pl.DataFrame) -> pl.DataFrame:
    """List the answers on which a condition is under the floor, in the later half of training.

    Without feedback, the earlier half counts too. Each person counts once, however many trials
    they did. An answer that only those who need help get wrong is no matter for the whole class.
    """
    later = np.where(practice.has_feedback, -(-practice.done // 2), practice.done)
    trials, keys = topic_trials(practice, estimates, practice.last(later)), ["condition", "topic"]
    needs_help = (people["verdict"] == "intervene").to_numpy()
    own = trials.group_by(*keys, "unit").agg(trials=pl.len(), accuracy=pl.mean("right"))
    rest = ~pl.col("unit").is_in(np.flatnonzero(needs_help))
    table = own.group_by(keys).agg(
        pl.sum("trials"), pl.mean("accuracy"), of_rest=pl.col("accuracy").filter(rest).mean()
    )
    errors = tallied(trials.filter(rest), keys)
    is_common = 4 * pl.col("confusions") >= pl.col("trials") - pl.col("right")
    table = table.join(errors.select(*keys, pl.when(is_common).then("confused_with")), keys, "left")
    highest = pl.max_horizontal("accuracy", "of_rest")
    table = table.filter(highest < practice.study.standard.floor, pl.col("trials") >= FEWEST_TRIALS)
    table = table.sort(pl.col("accuracy").round(9), *keys)
    return table.select(
        pl.Series("condition", practice.study.log.names("condition")).gather(table["condition"]),
        estimates.coding.topics.gather(table["topic"]).alias("answer"),
        "accuracy",
        "confused_with",
    )


def _hardest_scenarios(practice: Practice) -> pl.DataFrame:
    """List the scenarios on which a condition is under the floor, as `teach_again` does answers."""
    trials = practice.study.trials.select("condition", "scenario")[practice.rows]
    return (
        trials.with_columns(right=practice.right)
        .drop_nulls()
        .group_by(pl.col("condition").cast(pl.String), "scenario", maintain_order=True)
        .agg(trials=pl.len(), accuracy=pl.mean("right"), confused_with=pl.lit(None))
        .filter(
            pl.col("accuracy") < practice.study.standard.floor, pl.col("trials") >= SMALLEST_CLASS
        )
        .sort("accuracy", maintain_order=True)
        .with_columns(name=_scenario_name(pl.col("scenario").cast(pl.String)))
    )


def class_state(
    practice: Practice, estimates: Estimates, people: pl.DataFrame, answers: pl.DataFrame
) -> pl.DataFrame:
    """Sum up each condition, from the verdicts with their evidence and the answers to teach."""
    study, standard = practice.study, practice.study.standard
    forecast = pl.col("forecast").filter("judged")
    table = (
        people.with_columns(
            condition=study.trials["condition"].gather(study.starts), taught=practice.has_feedback
        )
        .group_by(pl.col("condition").cast(pl.String), maintain_order=True)
        .agg(
            people=pl.len(),
            mastery=pl.lit(standard.mastery),
            floor=pl.lit(standard.floor),
            skill=pl.col("skill").filter("judged").median(),
            forecast=forecast.median(),
            under_floor=(forecast < standard.floor).sum(),
            scored_under=(pl.col("accuracy").filter("judged").round(9) < standard.floor).sum(),
            judged=pl.sum("judged"),
            finished=(
                (pl.col("trials") >= pl.col("planned")) | (pl.col("verdict") == "stop")
            ).all(),
            short=pl.max("planned") < FEWEST_TRIALS,
            taught=pl.col("taught").any(),
            tested=pl.count("test"),
            failed=pl.sum("test_failed"),
        )
    )
    misses = (pl.col("forecast") < standard.floor) | (2 * pl.col("failed") > pl.col("people"))
    table = table.with_columns(misses_standard=misses & (pl.col("judged") >= SMALLEST_CLASS))
    if estimates.coding.topic is None:
        answers = _hardest_scenarios(practice).with_columns(when=pl.lit("in its training so far"))
    else:
        answers = answers.with_columns(
            name=estimates.coding.topic_prefix + pl.col("answer"),
            when=pl.lit("in the later half of its training so far"),
        )
    summaries = [
        _summary(row, answers.filter(condition=row["condition"]))
        for row in table.iter_rows(named=True)
    ]
    if estimates.coding.topic == "answer" and may_be_multiple_choice(study):
        hardest = _hardest_scenarios(practice)
        summaries = [
            _with_questions(summary, hardest.filter(condition=condition))
            for summary, condition in zip(summaries, table["condition"], strict=True)
        ]
    return table.with_columns(summary=pl.Series(summaries)).drop(
        "scored_under", "finished", "short", "taught", "tested", "failed"
    )


def _scenario_name(name: pl.Expr) -> pl.Expr:
    """Quote a question that is written out, and say what a bare code is."""
    worded = name.str.contains(" ")
    return pl.when(worded).then(pl.format("“{}”", name)).otherwise(pl.format("scenario {}", name))


def _summary(row: Mapping[str, Any], answers: pl.DataFrame) -> str:
    floor, judged = f"the floor of {row['floor']:.0%}", row["judged"]
    if not judged and row["short"]:
        return f"Training has under {FEWEST_TRIALS} trials, which is too few to judge anyone by."
    if not judged:
        return "It is too early to say where training will end."
    stand = "stands at" if row["finished"] else "is heading for"
    if judged == 1:
        who = "This person" if row["people"] == 1 else "The one person who is far enough along"
        return f"{who} {stand} about {row['forecast']:.0%}, against {floor}."
    under, finished = row["under_floor"], row["finished"]
    share = f"all {judged:,}" if under == judged else f"{under:,} of the {judged:,}"
    if not under:
        share = f"none of the {judged:,}"
    people = "people" if judged == row["people"] else "who are far enough along"
    sentences = [
        f"The middle person {stand} about {row['forecast']:.0%}, and {share} {people} "
        f"{'are estimated to be' if finished else 'would end'} under {floor}."
    ]
    if not row["taught"] and row["scored_under"] != under:
        sentences.append(f"That allows for luck; {row['scored_under']:,} scored under it.")
    if row["misses_standard"]:
        verb = "has not reached" if finished else "is unlikely to reach"
        sentences.insert(0, f"The class as a whole {verb} the standard.")
    if 2 * row["failed"] > row["tested"]:
        sentences.append(
            f"Of the {row['tested']:,} who took a later test, {row['failed']:,} failed it."
        )
    if answers.height:
        sentences += _to_teach(answers.head(MOST_NAMED).to_dicts(), row)
    return " ".join(sentences)


def _to_teach(answers: Sequence[Mapping[str, Any]], state: Mapping[str, Any]) -> list[str]:
    when = f" {answers[0]['when']}" if state["taught"] else ""
    sentences = [
        f"{'Teach again' if state['misses_standard'] else 'Worth going over'}: {_named(answers)}.",
        f"In brackets is how often the class was right{when}.",
    ]
    worst = answers[0]
    if worst["confused_with"] is not None:
        sentences.append(f"It often takes {worst['answer']} for {worst['confused_with']}.")
    return sentences


def _with_questions(summary: str, hardest: pl.DataFrame) -> str:
    """Add the hardest scenarios, which are what to teach if the answers are a quiz's letters."""
    if hardest.is_empty():
        return summary
    return (
        f"{summary} If this is a multiple-choice quiz, pay no heed to the letters. The questions "
        f"with the fewest right were {_named(hardest.head(MOST_NAMED).to_dicts())}."
    )


def _named(rows: Sequence[Mapping[str, Any]]) -> str:
    return listed(f"{row['name']} ({row['accuracy']:.0%})" for row in rows)
