"""The report's section on probabilities: people beside the aids, and what advice did."""

from collections.abc import Iterator, Sequence

import polars as pl

from cuewise.analysis.findings import Findings
from cuewise.analysis.graded import mean_over_trials
from cuewise.analysis.scores import in_days
from cuewise.analysis.study import Study
from cuewise.errors import counted
from cuewise.report import score_figures as figures
from cuewise.report.blocks import Block, Column, Figure, Folded, Section, Table
from cuewise.report.score_figures import SOURCE_WORDS
from cuewise.report.wording import (
    MOST_CONDITIONS,
    Row,
    condition_words,
    count_of_units,
    for_each_unit,
    number,
    percent,
    points,
)

_BIASES = ("overconfident", "conservative")
TABLES = (
    "scores",
    "scores_by_day",
    "scores_by_trial",
    "score_correlations",
    "agreement",
    "advice",
)


def section(study: Study, findings: Findings, shown: Sequence[int]) -> Section | None:
    """Say how good the probabilities were."""
    details = findings.details
    if "scores" not in details:
        return None
    scores = details["scores"]
    people = scores.filter(pl.col("source") == "human")
    if _only_chose(people) and scores.height == people.height:
        return None  # Nobody gave a probability, and there is no aid to set them beside.
    headline = _headline(study, scores, people)
    if "reliance" in findings.tables and (scores["source"] == "aid").any():
        headline += (
            " That aid is Bayes' rule on this log, and need not be the adviser who was shown."
        )
    blocks: list[Block] = [_by_source(study, scores)]
    blocks += _figures(study, details, people)
    if "score_correlations" in details:
        blocks.append(_correlations(details["score_correlations"]))
    if "advice" in details:
        blocks += _advice(details["advice"])
    title = "How good were the probabilities?"
    if _only_chose(people):
        return Section(title, [headline, Folded("The scores", blocks)], tables=TABLES)
    cards = people.filter(pl.col("unit").is_in(list(shown))).iter_rows(named=True)
    sentences = {row["unit"]: _sentence(row) for row in cards}
    columns = _columns(for_each_unit(study, findings.tables["scores"].filter(source="human")))
    return Section(title, [headline, *blocks], headline, sentences, columns, TABLES)


def _figures(
    study: Study, details: dict[str, pl.DataFrame], people: pl.DataFrame
) -> Iterator[Figure]:
    trials, by_tenth = details["scores_by_trial"], details["scores_by_tenth"]
    yield figures.reliability(by_tenth)
    if people.height > 2 and not _only_chose(people):
        yield figures.confidence(people)
    if (details["scores"]["source"] == "aid").any():
        yield from figures.by_day(details["scores_by_day"], "day" if in_days(study) else "block")
        yield figures.certainties(trials)
        yield figures.all_estimates(by_tenth)
        yield figures.thirds(trials)
    if "agreement" in details:
        yield figures.agreement(details["agreement"])


def _columns(people: pl.DataFrame) -> list[Column]:
    stated = pl.when(pl.col("confidence") != "only chose")
    brier, gap, word = people.select(
        stated.then("brier"), stated.then(100 * pl.col("overconfidence")), "confidence"
    )
    return [
        Column("Brier", brier, "{:.3f}", "The error of their probabilities; lower is better."),
        Column("Confidence", word, meaning="Overconfident or conservative, where that is clear."),
        Column(
            "Gap", gap, "{:z.0f}", "By how many points they gave a choice more than it deserved."
        ),
    ]


def _headline(study: Study, scores: pl.DataFrame, people: pl.DataFrame) -> str:
    brier = dict(scores.group_by("source").agg(mean_over_trials("brier")).iter_rows())
    if "human" not in brier:
        return "Nobody gave probabilities on a trial with an answer."
    beside = f", beside the aid's {brier['aid']:.3f}" if "aid" in brier else ""
    if _only_chose(people):
        return (
            f"People only chose, which counts as being certain: Brier {brier['human']:.3f}{beside}."
        )
    over, under = ((people["confidence"] == kind).sum() for kind in _BIASES)
    whole = count_of_units(study, people.height)
    if study.log.has("role"):
        return f"The evaluators' Brier score was {brier['human']:.3f}{beside} (lower is better)."
    return (
        f"People's Brier score was {brier['human']:.3f}{beside} (lower is better). "
        f"Of {whole}: {over:,} overconfident, {under:,} conservative."
    )


def _only_chose(people: pl.DataFrame) -> bool:
    return bool((people["confidence"] == "only chose").all())


def _sentence(row: Row) -> str:
    if row["confidence"] == "only chose":
        return f"{percent(row['hit_rate'])} of choices were the answer."
    gap = counted(abs(round(row["overconfidence"] * 100)), "point")
    kind = f"{row['confidence'].capitalize()} by {gap}."
    if row["confidence"] not in _BIASES:
        kind = "Not clearly overconfident or conservative."
    wrong = row["certain_and_wrong"]
    slips = f" Gave the answer no chance {counted(wrong, 'time')}." if wrong else ""
    return (
        f"Brier score {row['brier']:.3f}, with {percent(row['hit_rate'])} of first choices right. "
        f"{kind}{slips}"
    )


def _by_source(study: Study, scores: pl.DataFrame) -> Table:
    by = ["source"]
    if "condition" in study.units.columns:
        scores = scores.with_columns(study.units["condition"].gather(scores["unit"]))
        by = ["condition", *by] if scores["condition"].n_unique() <= MOST_CONDITIONS else by
    measures = "brier", "log_loss", "verified_certainty", "hit_rate", "overconfidence"
    means = scores.group_by(by, maintain_order=True).agg(
        pl.sum("trials"),
        *map(mean_over_trials, measures),
        only_chose=(pl.col("confidence") == "only chose").fill_null(False).all(),
    )
    rows = [
        [
            *(condition_words(row[name]) for name in by[:-1]),
            SOURCE_WORDS[row["source"]],
            *(number(row[name], 3) for name in measures[:3]),
            percent(row["hit_rate"]),
            points(None if row["only_chose"] else row["overconfidence"]),
            f"{row['trials']:,}",
        ]
        for row in means.iter_rows(named=True)
    ]
    header = "Brier", "Log loss", "Verified certainty", "Hits", "Overconfidence", "Trials"
    how = (
        "Judge by Brier or log loss, where lower is better. Verified certainty, the probability "
        "given to the answer, rewards overconfidence. Overconfidence is by how many points the "
        "first choice was given more than it deserved."
    )
    sources = set(scores["source"])
    if "aid" in sources:
        how += " The aid and Dodson's rule learned only what each person was told."
    if "aided" in sources:
        how += " Own chances is Dodson's rule on the chances that the person had last estimated."
    return Table("Scores", [*(name.capitalize() for name in by), *header], rows, how)


def _correlations(correlations: pl.DataFrame) -> Table:
    rho = pl.col("rho")
    spread = correlations.group_by("first", "second", maintain_order=True).agg(
        median=rho.median(), lowest=rho.min(), highest=rho.max()
    )
    return Table(
        "Which sources found the same cases easy",
        ["Sources", "Median", "Lowest", "Highest"],
        [
            [f"{SOURCE_WORDS[first]} and {SOURCE_WORDS[second]}", *(number(v) for v in values)]
            for first, second, *values in spread.iter_rows()
        ],
        "Rank correlations between two sources' verified certainties, within each person.",
    )


def _advice(advice: pl.DataFrame) -> Iterator[Block]:
    rows = []
    words = {"first": "First estimate", "advice": "The advice", "final": "Final estimate"}
    for (when,), part in advice.group_by("shown", maintain_order=True):
        for stage, word in words.items():
            means = (
                mean_over_trials(f"{score}_{stage}") for score in ("brier", "log_loss", "hit_rate")
            )
            brier, loss, hits = part.select(means).row(0)
            if stage != "first" or when == "after":
                shown = "After a first estimate" if when == "after" else "Beforehand"
                rows.append([shown, word, number(brier, 3), number(loss, 3), percent(hits)])
    revised = advice.filter(pl.col("shown") == "after")
    if revised.height:
        gain = revised["brier_first"] - revised["brier_final"]
        weight = revised.select(pl.median("weight_of_advice")).item()
        yield (
            f"After the advice, the Brier score was better for {(gain > 0).sum():,} of "
            f"{revised.height:,} and worse for {(gain < 0).sum():,}. Typically, people moved "
            f"{percent(weight)} of the way to the advice."
        )
    yield Table("Did the advice help?", ["Shown", "Scored", "Brier", "Log loss", "Hits"], rows)
