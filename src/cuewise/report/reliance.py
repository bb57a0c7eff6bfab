"""The report's section on reliance: who follows advice that is right, and advice that is wrong."""

from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl

from cuewise.analysis.findings import Findings
from cuewise.analysis.graded import means_over_people
from cuewise.analysis.leavers import LEFT_EARLY
from cuewise.analysis.reliance import BLOCKS
from cuewise.analysis.study import Study
from cuewise.report.blocks import Block, Column, Figure, Section, Table
from cuewise.report.charts import GREY, INK, ORANGE, SERIES, Axis, Dots, Line, Mark, plot
from cuewise.report.wording import (
    NOTHING,
    by_condition,
    count_of_units,
    for_each_unit,
    interval,
    left_out,
    people,
    percent,
    points,
)

_ACCURACIES = {
    "accuracy_first": ("Before advice", GREY),
    "accuracy_advice": ("The advice", ORANGE),
    "accuracy_final": ("With advice", INK),
}
_MOST_HEADLINES = 4
_FOLLOWING = {
    "followed": "Following is moving to the advice, where the first response differed from it.",
    "agreed": "There is no response from before the advice, so following is agreeing with it.",
}


def section(study: Study, findings: Findings, shown: Sequence[int]) -> Section | None:
    """Say what advice did to accuracy, and how often it was followed."""
    if "reliance" not in findings.tables:
        return None
    everyone = findings.tables["reliance"]
    reliance = everyone.filter(~pl.col(LEFT_EARLY))
    # People who responded before the advice cannot be averaged with those who did not.
    with_first = reliance.drop_nulls("accuracy_first")
    measure, compared = ("followed", with_first) if with_first.height else ("agreed", reliance)
    lines = [
        " ".join(_headline(study, rows, measure, f" in “{name}”" if name else ""))
        for name, rows in _groups(compared).items()
    ]
    headline = "\n".join(lines)
    if leavers := len(set(everyone["participant"]) - set(reliance["participant"])):
        lines.append(left_out(leavers))
    stayed = findings.tables["reliance_by_block"].filter(~pl.col(LEFT_EARLY))
    parts, by_block = by_condition(reliance), by_condition(stayed)
    blocks: list[Block] = [*lines, _accuracy_figure(parts)]
    blocks += _over_time(by_block, measure)
    blocks += [_following_table(parts), _accuracy_table(parts)]
    own = for_each_unit(study, everyone)
    columns = [
        Column(f"Follows {kind} advice", own[f"{measure}_{kind}"], "{:.0%}", meaning)
        for kind, meaning in (("right", ""), ("wrong", _FOLLOWING[measure]))
    ]
    tables = ["reliance", "reliance_by_block"]
    return Section("Do people follow the advice?", blocks, headline, {}, columns, tables)


def _groups(table: pl.DataFrame) -> dict[str, pl.DataFrame]:
    """Take a few conditions one by one. A mean over two advisers would describe neither."""
    parts = by_condition(table)
    return parts if len(parts) <= _MOST_HEADLINES else {"": table}


def _mean(table: pl.DataFrame, column: str) -> str:
    return percent(table.select(pl.mean(column)).item())


def _gain(table: pl.DataFrame, over: str) -> tuple[float | None, float | None, float | None]:
    """Give the mean gain of final responses over another accuracy, with its interval."""
    gain = pl.col("accuracy_final") - pl.col(over)
    means = means_over_people(table.with_columns(all=0), ["all"], gain)
    mean, low, high = means.select("mean", "low", "high").row(0)
    return mean, low, high


def _beat_both(table: pl.DataFrame) -> str:
    """Say `yes` or `no` only where the 90% intervals of the gains over each alone agree."""
    gains = [_gain(table, alone) for alone in ("accuracy_first", "accuracy_advice")]
    if any(mean is None for mean, _, _ in gains):
        return NOTHING
    if all(low is not None and low > 0 for _, low, _ in gains):
        return "yes"
    return "no" if any(high is not None and high <= 0 for _, _, high in gains) else "unclear"


def _headline(study: Study, table: pl.DataFrame, measure: str, where: str) -> Iterator[str]:
    first, advice, final = (_mean(table, column) for column in _ACCURACIES)
    who = people(table.height) + where if where else count_of_units(study, table.height)
    if measure == "agreed":
        yield f"Over {who}, accuracy with advice was {final}; the advice alone had {advice}."
    else:
        yield (
            f"Over {who}, accuracy went from {first} before advice to {final} with it; the advice "
            f"alone had {advice}."
        )
        yield {
            "yes": "Together, person and adviser beat either alone.",
            "no": "Together, person and adviser did not beat the better of the two alone.",
            "unclear": "It is unclear whether together they beat either alone.",
        }[_beat_both(table)]
    shares = [
        f"{kind} advice {_mean(table, f'{measure}_{kind}')} of the time"
        for kind in ("right", "wrong")
        if table[f"{measure}_{kind}"].count()
    ]
    if shares:
        lead = (
            "Where they first differed, they moved to"
            if measure == "followed"
            else "They agreed with"
        )
        yield f"{lead} {', and '.join(shares)}."


def _accuracy_figure(parts: dict[str, pl.DataFrame]) -> Figure:
    means = pl.concat(rows.select(pl.mean(*_ACCURACIES)) for rows in parts.values())
    marks = [
        Dots(means[column], np.arange(len(parts)) + shift, colour=colour, label=label)
        for (column, (label, colour)), shift in zip(
            _ACCURACIES.items(), (-0.2, 0, 0.2), strict=True
        )
        if means[column].count()
    ]
    return plot(
        "accuracy-with-advice",
        "Accuracy with and without advice",
        "A dot is a mean over people, on the trials that had advice.",
        marks,
        Axis("Right", high=1, percent=True),
        Axis(names=[name or "Everyone" for name in parts]),
        row_height=44,
    )


def _over_time(parts: dict[str, pl.DataFrame], measure: str) -> Iterator[Figure]:
    figures = {
        "accuracy_final": ("Accuracy with advice", "Right"),
        f"{measure}_right": ("Following right advice", "Followed"),
        f"{measure}_wrong": ("Following wrong advice", "Followed"),
    }
    for column, (title, axis) in figures.items():
        marks: list[Mark] = []
        counts = []
        for (name, rows), colour in zip(parts.items(), SERIES, strict=False):
            means = means_over_people(rows, ["block"], pl.col(column)).drop_nulls("mean")
            if means.height > 1:
                means = means.sort("block")
                marks.append(Line(means["block"], means["mean"], colour=colour, label=name))
                counts += means["participants"].to_list()
        if marks:
            how_many = " to ".join(f"{count:,}" for count in sorted({min(counts), max(counts)}))
            yield plot(
                f"reliance-{column.replace('_', '-')}",
                f"{title}, over time",
                f"Each point is the mean of those who had such trials then, {how_many} people.",
                marks,
                Axis("Quarter of the trials with advice", 0.7, BLOCKS + 0.3, whole=True),
                Axis(axis, 0, 1, percent=True),
                height=140,
            )


def _following_table(parts: dict[str, pl.DataFrame]) -> Table:
    columns = "followed_right", "followed_wrong", "agreed_right", "agreed_wrong"
    rows = [
        [name or "Everyone", f"{part.height:,}", *(_mean(part, column) for column in columns)]
        for name, part in parts.items()
    ]
    header = ["Moved to right advice", "Moved to wrong", "Agreed with right", "Agreed with wrong"]
    how = (
        "Means over people. Moving is among the trials on which the first response differed from "
        "the advice. Agreeing is among all trials with such advice, whatever came first."
    )
    return Table("Following the advice", ["Condition", "People", *header], rows, how)


def _accuracy_table(parts: dict[str, pl.DataFrame]) -> Table:
    rows = []
    for name, part in parts.items():
        gains = (_gain(part, alone) for alone in ("accuracy_first", "accuracy_advice"))
        worded = (
            points(mean, 1) + ("" if low is None else f" ({interval(low, high)})")
            for mean, low, high in gains
        )
        means = (_mean(part, column) for column in _ACCURACIES)
        rows.append([name or "Everyone", *means, *worded, _beat_both(part)])
    header = [label for label, _ in _ACCURACIES.values()]
    header += ["Gain over the person", "Gain over the advice", "Beat both"]
    how = "Gains are in points, with 90% intervals. Both intervals must lie above 0 to beat both."
    return Table("Was the pair better than either alone?", ["Condition", *header], rows, how)
