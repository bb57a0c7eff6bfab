"""The report's section on strategies, and each person's in a sentence."""

from collections.abc import Iterator, Sequence
from typing import Any

import polars as pl

from cuewise.analysis.findings import Findings
from cuewise.analysis.strategies.people import TIED
from cuewise.analysis.study import Study
from cuewise.core.strategies import CUE, WITHOUT_ERRORS
from cuewise.errors import listed
from cuewise.log.columns import PROBABILITY, UNNAMED
from cuewise.report import strategy_figures as figures
from cuewise.report.blocks import Block, Section, Table
from cuewise.report.wording import counted, percent

SURE = 0.75
"""The probability under which a person's strategy is called unsure."""
MEANINGS = {
    "ttb": "follows the most valid cue that decides",
    "add": "counts the cues for each option",
    "wadd": "adds up the cues, weighted by validity",
    "bayes": "chooses as Bayes' rule does",
    "ttb_graded": "follows the most valid cue that decides, erring more on later cues",
    "bayes_graded": "chooses as Bayes' rule does, erring more on close calls",
    "matching": "chooses each option as often as it is right",
    "guess": "guesses",
    "other": "follows none of the listed strategies",
}


def section(study: Study, found: Findings, shown: Sequence[int]) -> Section | None:
    """Say which strategies the class follows, how surely, and what they cost."""
    people = found.tables.get("strategies")
    if people is None:
        return None
    shares, optima = found.tables["strategy_shares"], found.tables["strategy_optima"]
    drawn = figures.worth_drawing(shares)
    blocks: list[Block] = [
        " ".join(_overview(people, found.tables.get("strategy_changes"))),
        *found.details["strategy_ties"]["note"],
        figures.shares(shares, drawn),
        figures.people(people, drawn),
    ]
    if (training := found.tables.get("strategies_over_training")) is not None:
        blocks.append(figures.over_training(training))
    if (contrasts := found.tables.get("contrast_trials")) is not None:
        blocks += figures.by_contrast(contrasts, people)
    blocks.append(_legend(optima, drawn))
    known = optima.rows_by_key(["condition", "strategy"], named=True, unique=True)
    only = shares["condition"][0] if shares.height else UNNAMED
    sentences = {}
    for unit, row in zip(shown, people[list(shown)].iter_rows(named=True), strict=True):
        sentences[unit] = _sentence(row, known.get((row.get("condition", only), row["strategy"])))
    return Section("Which rule does each person follow?", blocks, _headline(people), sentences)


def _meaning(name: str) -> str:
    if name.startswith(CUE):
        return f"goes by {name.removeprefix(CUE)} alone"
    return MEANINGS.get(name, f"follows {name}")


def _headline(people: pl.DataFrame) -> str:
    named = people.filter(pl.col("probability") >= SURE)["strategy"]
    counts = named.value_counts().sort("count", "strategy", descending=[True, False])
    parts = [f"{name} {count:,}" for name, count in counts.head(6).iter_rows()]
    if rest := int(counts["count"][6:].sum()):
        parts.append(f"the rest {rest:,}")
    if unsure := people.height - len(named):
        parts.append(f"unsure {unsure:,}")
    each = " (each person once a condition)" if people["participant"].is_duplicated().any() else ""
    return f"Strategies{each}: {', '.join(parts)}."


def _overview(people: pl.DataFrame, changes: pl.DataFrame | None) -> Iterator[str]:
    yield _headline(people)
    if people["probability"].lt(SURE).any():
        yield f"Unsure means that no strategy reaches a probability of {SURE:.0%}."
    tested = people["basis"] != "all trials"
    if tested.any():
        rest = "" if tested.all() else ", where they have reached them"
        yield f"People are judged on their trials without feedback{rest}."
    else:
        yield "People are judged on all their trials, so early learning counts as error."
    if missed := int(people["no_response"].sum()):
        yield f"Left out: {counted(missed, 'missed trial')}."
    if changes is not None:
        yield (
            f"From one condition to the next, the likeliest strategy stayed the same "
            f"{counted(int(changes['kept'].sum()), 'time')} in {changes.height:,}."
        )
    if people["mlm_strategy"].ne("unclassified").any():
        same = int((people["mlm_strategy"] == people["strategy"]).sum())
        yield (
            f"Bryant's maximum likelihood, which knows only ttb, add, wadd and bayes, agrees on "
            f"{same:,} of {people.height:,}."
        )


def _sure(probability: float) -> str:
    return "over 99%" if probability > 0.99 else f"{probability:.0%}"


def _sentence(row: dict[str, Any], optimum: dict[str, Any] | None) -> str:
    name, trials = row["strategy"], counted(row["trials"], "trial")
    if not row["trials"]:
        return "Strategy: unknown, for want of responses."
    if PROBABILITY + name not in row:
        names = listed(name.split(TIED), most=4)
        return f"Strategy: unsure. {names} explain the {trials} equally well."
    if row["probability"] < SURE:
        ranked = sorted(
            (-p, column.removeprefix(PROBABILITY))
            for column, p in row.items()
            if column.startswith(PROBABILITY)
        )
        return (
            f"Strategy: unsure after {trials}. Most likely {_meaning(name)} ({name}, "
            f"{_sure(row['probability'])}), else {ranked[1][1]} ({_sure(-ranked[1][0])})."
        )
    words = f"Strategy: {_meaning(name)} ({name}; {_sure(row['probability'])} sure)"
    if name not in WITHOUT_ERRORS:
        words += f", with {row['error_rate']:.0%} errors"
    if optimum is None:
        return words + "."
    points = round(100 * optimum["cost"], 1)
    cost = f"{points:g} points under the best" if points else "as good as any"
    return f"{words}. At its best that is right {optimum['optimum']:.1%} of the time, {cost}."


def _legend(optima: pl.DataFrame, names: Sequence[str]) -> Table:
    def span(values: pl.Series, form: str) -> str:
        ends = dict.fromkeys(
            format(end, form) for end in (values.min(), values.max()) if end is not None
        )
        return " to ".join(ends) or percent(None)

    rows = []
    for name in names:
        its = optima.filter(pl.col("strategy") == name)
        rows.append(
            [
                f"{name}: {_meaning(name)}",
                span(its["optimum"], ".1%"),
                span(its["cues_consulted"], ".2g"),
            ]
        )
    return Table(
        "The strategies",
        ["Strategy", "Right at best", "Cues used"],
        rows,
        "What each would achieve if it were followed without errors. A range is over conditions.",
    )
