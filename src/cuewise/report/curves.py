"""The class's learning curves, and who is left on them."""

from collections.abc import Iterator, Sequence
from math import floor

import numpy as np
import polars as pl

from cuewise.analysis.findings import Findings
from cuewise.analysis.study import Study
from cuewise.errors import listed
from cuewise.log.columns import ordinary_trials
from cuewise.report.blocks import Block, Figure, Section
from cuewise.report.charts import RED, SERIES, Axis, Band, Line, Mark, Rule, plot
from cuewise.report.wording import both_responses, by_condition, count_of_units, people, percent


def section(study: Study, findings: Findings, shown: Sequence[int]) -> Section | None:
    """Draw accuracy and response time as practice goes on."""
    if "curve" not in findings.tables:
        return None
    curve, across, breaks = _laid_out(findings.tables["curve"])
    lines = by_condition(curve)
    if "" in lines:
        lines = {"": _pooled(curve)}
    blocks: list[Block] = []
    if curve["x"].n_unique() > 1:
        if curve["accuracy"].count():
            blocks += [
                *_change(lines),
                *_same_order(study),
                _accuracy(study, lines, across, breaks),
            ]
        if _people_left(lines):
            left = Axis("People", low=0, whole=True)
            how = "The people who had got as far as each stretch of trials."
            marks = [*breaks, *_lines(lines, "participants")]
            blocks.append(plot("people-left", "Who is left", how, marks, across, left))
        if curve["seconds"].count():
            how = "Each point is the geometric mean of the response times in a stretch of trials."
            how += both_responses(study)
            marks, up = [*breaks, *_lines(lines, "seconds")], Axis("Seconds", low=0)
            blocks.append(plot("response-time-by-block", "Response time", how, marks, across, up))
    if findings.details["meetings"].height > 1:
        blocks.append(_by_meeting(findings.details["meetings"]))
    return (
        Section("Is the class improving?", blocks, tables=["curve", "blocks"]) if blocks else None
    )


def _same_order(study: Study) -> Iterator[str]:
    """Say so if everyone met the same scenarios in one order, as in a quiz."""
    scenario, length = study.codes("scenario"), int(study.lengths.min())
    first = scenario[:length]
    if len(study.starts) > 1 and len(np.unique(first)) == length > 1:
        rows = study.starts[:, None] + np.arange(length)
        if (scenario[rows] == first).all():
            yield (
                "Everyone met the same scenarios in the same order, so a rise or a fall may only "
                "show that the later ones are easier or harder."
            )


def _laid_out(curve: pl.DataFrame) -> tuple[pl.DataFrame, Axis, list[Mark]]:
    """Put the phases end to end; give each stretch's `x`, the axis and the lines between phases."""
    phases = curve.group_by("phase", maintain_order=True).agg(length=pl.max("last_trial"))
    phases = phases.with_columns(start=pl.col("length").cum_sum() - pl.col("length"))
    curve = curve.join(phases, "phase", nulls_equal=True, maintain_order="left").with_columns(
        x=pl.col("start") + (pl.col("first_trial") + pl.col("last_trial")) / 2,
        seconds=pl.col("rt_ms") / 1000,
    )
    end = float(phases["length"].sum())
    if phases.height == 1:
        return curve, Axis("Trial", 0, end, whole=True), []
    names = {start + length / 2: phase for phase, length, start in phases.iter_rows()}
    lengths = listed(f"{length:,}" for length in phases["length"])
    axis = Axis(f"{lengths} trials", 0, end, ticks=names)
    return curve, axis, [Rule(x=start) for start in phases["start"][1:]]


def _pooled(curve: pl.DataFrame) -> pl.DataFrame:
    """Make one line of more conditions than a figure can show."""
    if "condition" not in curve.columns:
        return curve
    begun = pl.col("participants").first().over("condition", "phase")
    weights = {
        "accuracy": "begun",
        "accuracy_of_present": "participants",
        "seconds": "participants",
    }
    means = [
        ((pl.col(column) * pl.col(weight)).sum() / pl.sum(weight)).fill_nan(None)
        for column, weight in weights.items()
    ]
    stretches = curve.with_columns(begun=begun).group_by("phase", "first_trial", "last_trial", "x")
    return stretches.agg(pl.sum("participants"), *means).sort("x")


def _lines(lines: dict[str, pl.DataFrame], column: str) -> Iterator[Mark]:
    for (name, rows), colour in zip(lines.items(), SERIES, strict=False):
        for phase in rows.partition_by("phase"):
            yield Line(phase["x"], phase[column], colour=colour, label=name)


def _people_left(lines: dict[str, pl.DataFrame]) -> bool:
    present = pl.col("participants")
    fewer = (present < present.first().over("phase")).any()
    return any(rows.select(fewer).item() for rows in lines.values())


def _change(lines: dict[str, pl.DataFrame]) -> Iterator[str]:
    """Say where the longest phase began and ended, if the class is one line."""
    if "" in lines:
        phases = lines[""].partition_by("phase")
        rows = max(phases, key=lambda rows: rows["last_trial"][-1]).rows(named=True)
        if len(rows) > 1:
            first, last = (
                f"{percent(row['accuracy'])} (trials {row['first_trial']:,} to "
                f"{row['last_trial']:,})"
                for row in (rows[0], rows[-1])
            )
            where = f" in {rows[0]['phase']}" if len(phases) > 1 else ""
            held = ""
            if rows[-1]["participants"] < rows[0]["participants"]:
                held = (
                    f" Only {rows[-1]['participants']:,} of {rows[0]['participants']:,} got that "
                    "far; the others count at their last accuracy."
                )
            yield f"Accuracy{where} went from {first} to {last}.{held}"


def _accuracy(
    study: Study, lines: dict[str, pl.DataFrame], across: Axis, breaks: list[Mark]
) -> Figure:
    marks, whole_class = list(breaks), lines.get("", pl.DataFrame())
    phases = (phase for rows in lines.values() for phase in rows.partition_by("phase"))
    begun = sorted(phase["participants"].to_numpy().max() for phase in phases)
    who = count_of_units(study, begun[-1]) if "" in lines else people(begun[-1])
    if begun[0] < begun[-1]:
        who = f"{begun[0]:,} to {who}"
    how = f"Each point is the mean of {who} over a stretch of trials."
    if "accuracy_low" in whole_class.columns and begun[-1] > 3:
        for rows in whole_class.partition_by("phase"):
            marks.append(Band(rows["x"], rows["accuracy_low"], rows["accuracy_high"]))
        how += " The band is its 90% interval."
    if _people_left(lines):
        how += " Whoever has left a phase is held at the accuracy of their last stretch."
        for rows in whole_class.partition_by("phase") if "" in lines else ():
            present, label = rows["accuracy_of_present"], "Only those who are left"
            marks.append(Line(rows["x"], present, dashed=True, colour=RED, label=label))
    if not ordinary_trials(study.trials).all():
        how += " Phases with contrast trials are left out."
    marks += _lines(lines, "accuracy")
    drawn = ["accuracy", "accuracy_of_present"] if "" in lines else ["accuracy"]
    lowest = min(np.nanmin(rows.select(drawn).to_numpy()) for rows in lines.values())
    up = Axis("Right", max(floor(10 * lowest) / 10 - 0.1, 0), 1, percent=True)
    return plot("accuracy-by-block", "Accuracy by block", how, marks, across, up)


def _by_meeting(meetings: pl.DataFrame) -> Figure:
    return plot(
        "accuracy-by-meeting",
        "Accuracy by repetition",
        f"Every point is of the same {meetings['trials'][0]:,} pairs of a person and a scenario "
        f"that they met at least {meetings.height} times. A rise shows learning.",
        [Line(meetings["meeting"], meetings["accuracy"])],
        Axis("Times the scenario has been met", whole=True),
        Axis("Right", 0, 1, percent=True),
    )
