"""The report's section on probabilities: people beside the aids, and what advice did."""

from collections.abc import Iterator, Sequence
from typing import Any

import polars as pl

from cuewise.analysis.findings import Findings
from cuewise.analysis.scores import in_days
from cuewise.analysis.study import Study
from cuewise.errors import counted
from cuewise.report import score_figures as figures
from cuewise.report.blocks import Block, Section, Table
from cuewise.report.score_figures import SOURCE_WORDS, pooled
from cuewise.report.wording import percent, unit_names

_MOST_CONDITIONS = 8
_BEST = 10
_KINDS = ("overconfident", "conservative")


def section(study: Study, found: Findings, shown: Sequence[int]) -> Section | None:
    """Say how good the probabilities were."""
    details = found.details
    if "scores" not in details:
        return None
    scores, trials = details["scores"], details["scores_by_trial"]
    people = scores.filter(pl.col("source") == "human")
    aids = "aid" in scores["source"].cast(pl.String)
    headline = _headline(study, scores, people)
    blocks: list[Block] = [headline, _by_source(study, scores)]
    blocks.append(figures.reliability(details["scores_by_tenth"]))
    if people.height > 2 and not _only_chose(people):
        blocks.append(figures.confidence(people))
    if aids:
        day = "day" if in_days(study) else "block"
        blocks += figures.by_day(details["scores_by_day"], day)
        blocks += [figures.certainties(trials), figures.all_estimates(details["scores_by_tenth"])]
        blocks.append(figures.thirds(trials))
    if "agreement" in details:
        blocks.append(figures.agreement(details["agreement"]))
    if "score_correlations" in details:
        blocks.append(_correlations(details["score_correlations"]))
    if "advice" in details:
        blocks += _advice(details["advice"])
    if people.height > 1:
        blocks.append(_best(study, people))
    cards = people.filter(pl.col("unit").is_in(list(shown))).iter_rows(named=True)
    sentences = {row["unit"]: _sentence(row) for row in cards}
    return Section("How good were the probabilities?", blocks, headline, sentences)


def _number(value: float | None, digits: int = 3) -> str:
    return "\N{EN DASH}" if value is None else f"{value:.{digits}f}"


def _points(share: float) -> str:
    return f"{round(share * 100):+d}".replace("+0", "0").replace("-", "\N{MINUS SIGN}")


def _headline(study: Study, scores: pl.DataFrame, people: pl.DataFrame) -> str:
    brier = dict(scores.group_by("source").agg(pooled("brier")).iter_rows())
    if "human" not in brier:
        return "Nobody gave probabilities on a trial with an answer."
    beside = f", beside the aid's {brier['aid']:.3f}" if "aid" in brier else ""
    if _only_chose(people):
        return (
            f"People only chose, which counts as being certain: Brier {brier['human']:.3f}{beside}."
        )
    over, under = ((people["confidence"] == kind).sum() for kind in _KINDS)
    whole = (
        f"{people.height:,} pairings of person and condition"
        if "condition" in study.units.columns
        else counted(people.height, "person", "people")
    )
    return (
        f"People's Brier score was {brier['human']:.3f}{beside} (lower is better). "
        f"Of {whole}: {over:,} overconfident, {under:,} conservative."
    )


def _only_chose(people: pl.DataFrame) -> bool:
    return bool((people["confidence"] == "only chose").all())


def _sentence(row: dict[str, Any]) -> str:
    if row["confidence"] == "only chose":
        return f"{percent(row['hit_rate'])} of choices were the answer."
    gap = counted(abs(round(row["overconfidence"] * 100)), "point")
    kind = f"{row['confidence'].capitalize()} by {gap}."
    if row["confidence"] not in _KINDS:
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
        by = ["condition", *by] if scores["condition"].n_unique() <= _MOST_CONDITIONS else by
    measures = "brier", "log_loss", "verified_certainty", "hit_rate", "overconfidence"
    means = scores.group_by(by, maintain_order=True).agg(pl.sum("trials"), *map(pooled, measures))
    rows = [
        [
            *(row[name] for name in by[:-1]),
            SOURCE_WORDS[row["source"]],
            *(_number(row[name]) for name in measures[:3]),
            percent(row["hit_rate"]),
            _points(row["overconfidence"]),
            f"{row['trials']:,}",
        ]
        for row in means.iter_rows(named=True)
    ]
    header = "Brier", "Log loss", "Verified certainty", "Hits", "Overconfidence", "Trials"
    sources = set(scores["source"])
    return Table(
        "Scores",
        [*(name.capitalize() for name in by), *header],
        rows,
        "Judge by Brier or log loss, where lower is better. Verified certainty, the probability "
        "given to the answer, rewards overconfidence. Overconfidence is by how many points the "
        "first choice was given more than it deserved."
        + " The aid and Dodson's rule learned only what each person was told." * ("aid" in sources)
        + " Own chances is Dodson's rule on the chances that the person had last estimated."
        * ("aided" in sources),
    )


def _correlations(correlations: pl.DataFrame) -> Table:
    rho = pl.col("rho")
    spread = correlations.group_by("first", "second", maintain_order=True).agg(
        median=rho.median(), lowest=rho.min(), highest=rho.max()
    )
    return Table(
        "Which sources found the same cases easy",
        ["Sources", "Median", "Lowest", "Highest"],
        [
            [f"{SOURCE_WORDS[first]} and {SOURCE_WORDS[second]}", *(_number(v, 2) for v in values)]
            for first, second, *values in spread.iter_rows()
        ],
        "Rank correlations between two sources' verified certainties, within each person.",
    )


def _advice(advice: pl.DataFrame) -> Iterator[Block]:
    rows = []
    words = {"first": "First estimate", "advice": "The advice", "final": "Final estimate"}
    for (when,), part in advice.group_by("shown", maintain_order=True):
        for stage, word in words.items():
            means = (pooled(f"{score}_{stage}") for score in ("brier", "log_loss", "hit_rate"))
            brier, loss, hits = part.select(means).row(0)
            if stage != "first" or when == "after":
                shown = "After a first estimate" if when == "after" else "Beforehand"
                rows.append([shown, word, _number(brier), _number(loss), percent(hits)])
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


def _best(study: Study, people: pl.DataFrame) -> Table:
    best = people.sort("brier", maintain_order=True).head(_BEST)
    rows = [
        [
            name,
            _number(row["brier"]),
            percent(row["hit_rate"]),
            _points(row["overconfidence"]),
            f"{row['trials']:,}",
        ]
        for name, row in zip(
            unit_names(study.units[best["unit"]]), best.iter_rows(named=True), strict=True
        )
    ]
    header = ["Participant", "Brier", "Hits", "Overconfidence", "Trials"]
    return Table("The best Brier scores", header, rows, "Everyone's scores are in scores.csv.")
