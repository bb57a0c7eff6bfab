"""The report's section on phases: the tests side by side, and the gain between them."""

from collections.abc import Iterator, Sequence
from itertools import compress

import numpy as np
import polars as pl

from cuewise.analysis.findings import Findings
from cuewise.analysis.graded import condition_key, means_over_people
from cuewise.analysis.leavers import without_leavers
from cuewise.analysis.phases import phase_order, without_part_done_tests
from cuewise.analysis.study import Study
from cuewise.errors import counted, listed
from cuewise.log.columns import ordinary_trials
from cuewise.report.blocks import Block, Column, Figure, Section, Table
from cuewise.report.charts import SERIES, Axis, Dots, Mark, Strokes, plot
from cuewise.report.wording import (
    Row,
    by_condition,
    for_each_unit,
    interval,
    left_out,
    people,
    percent,
    points,
    unit_names,
    with_condition,
)

MOST_PHASES, MOST_COLUMNS, MOST_GAINS, MOST_WORDED = 10, 4, 24, 3


def section(study: Study, findings: Findings, shown: Sequence[int]) -> Section | None:
    """Set the phases side by side, where there are several."""
    phases = findings.tables.get("phases")
    if phases is None or not 1 < len(order := phase_order(phases)) <= MOST_PHASES:
        return None
    begun, counting = phases.height, without_part_done_tests(phases)
    phases = without_leavers(study, findings, counting)
    means = {name: _means(rows, order) for name, rows in by_condition(phases).items()}
    overall = _means(phases, order)
    headline = "Right, on average: " + listed(
        (f"{percent(mean)} in {phase}" for phase, mean in overall.select("phase", "mean").rows()),
        MOST_PHASES,
    )
    sentences = [f"{headline}."]
    gains = findings.tables.get("gains")
    if gains is not None and "condition" not in gains.columns:
        sentences += map(_gain_words, gains.head(MOST_WORDED).iter_rows(named=True))
    cautions = list(_cautions(study, phases, gains))
    if part_done := begun - counting.height:
        cautions.append(f"Left out, as less than half done: {counted(part_done, 'test')}.")
    if leavers := counting.join(phases, counting.columns, "anti", nulls_equal=True)[
        "participant"
    ].n_unique():
        cautions.append(left_out(leavers))
    blocks: list[Block] = [
        " ".join([*sentences, *cautions]),
        *_absences(findings.tables["phases"]),
        _figure(means, order),
        _table(phases, means),
    ]
    if gains is not None:
        blocks.append(_gains(gains))
    tests = set(phases.filter(kind="test")["phase"])
    named = order if len(order) <= MOST_COLUMNS else [name for name in order if name in tests]
    columns = [
        Column(name, for_each_unit(study, counting.filter(phase=name))["accuracy"], "{:.0%}")
        for name in named[:MOST_COLUMNS]
    ]
    title = "What did the tests show?" if tests or gains is not None else "How did each phase go?"
    return Section(title, blocks, " ".join(sentences), {}, columns, ["phases", "gains"])


def _means(phases: pl.DataFrame, order: Sequence[str]) -> pl.DataFrame:
    means = means_over_people(phases, ["phase"], pl.col("accuracy"))
    trials = phases.group_by("phase").agg(pl.sum("trials"))
    place = pl.col("phase").cast(pl.Enum(order)).to_physical()
    return means.join(trials, "phase").with_columns(place=place).sort("place")


def _gain_words(gain: Row) -> str:
    words = (
        f"From {gain['from_phase']} to {gain['to_phase']}, the accuracy of "
        f"{people(gain['participants'])} changed by {points(gain['gain'], 1)} points"
    )
    if gain["gain_low"] is None:
        return f"{words}."
    luck = ", so it may be luck" if gain["gain_low"] <= 0 <= gain["gain_high"] else ""
    return f"{words} (90% interval {interval(gain['gain_low'], gain['gain_high'])}{luck})."


def _cautions(study: Study, phases: pl.DataFrame, gains: pl.DataFrame | None) -> Iterator[str]:
    """Say what keeps two phases from being compared at face value."""
    trials = study.trials
    contrast = trials.select("phase").filter(~ordinary_trials(trials))["phase"]
    if len(contrast):
        yield (
            f"These figures leave out {counted(len(contrast), 'contrast trial')} in "
            f"{listed(contrast.unique(maintain_order=True))}, on which nobody can do better than "
            "chance. The trials that remain there may be easier than those of other phases."
        )
    if gains is None:
        if set(phases["kind"]) == {"practice", "test"}:
            yield "With only one test, there is no gain to measure."
        return
    tests = trials.select(pl.col("phase").cast(pl.String), "scenario").drop_nulls().unique()
    tests = tests.filter(pl.col("phase").is_in([*gains["from_phase"], *gains["to_phase"]]))
    if tests.height < tests["phase"].n_unique() * tests["scenario"].n_unique():
        yield "The tests did not all show the same scenarios, so one may be harder than another."


def _absences(phases: pl.DataFrame) -> Iterator[str]:
    """Name who has no result in a test that most of their condition took."""
    for test in phases.filter(kind="test")["phase"].unique(maintain_order=True):
        took = (pl.col("phase") == test).any()
        units = phases.group_by("participant", *condition_key(phases), maintain_order=True)
        most_took = pl.mean("took").over(condition_key(phases) or True) > 0.5
        table = units.agg(took=took).with_columns(absent=most_took & ~pl.col("took"))
        if table["absent"].any():
            absent = compress(unit_names(table), table["absent"])
            yield f"There is no result in {test} for {listed(absent)}."


def _figure(means: dict[str, pl.DataFrame], order: Sequence[str]) -> Figure:
    marks: list[Mark] = []
    shifts = np.linspace(-0.4, 0.4, len(means) + 2)[1:-1]
    for (name, rows), shift, colour in zip(means.items(), shifts, SERIES, strict=False):
        y = rows["place"] + shift
        marks.append(Strokes(rows["low"], rows["high"], y, y, colour=colour))
        marks.append(Dots(rows["mean"], y, colour=colour, label=name))
    return plot(
        "accuracy-by-phase",
        "Accuracy by phase",
        "A dot is the mean over people, and a line its 90% interval.",
        marks,
        Axis("Right", 0, 1, percent=True),
        Axis(names=order),
        row_height=max(30, 10 * len(means)),
    )


def _table(phases: pl.DataFrame, means: dict[str, pl.DataFrame]) -> Table:
    taught = set(phases.filter(kind="practice")["phase"])
    rows = [
        [
            f"{row['phase']} ({name})" if name else row["phase"],
            "yes" if row["phase"] in taught else "no",
            f"{row['participants']:,}",
            f"{row['trials']:,}",
            percent(row["mean"]),
        ]
        for name, table in means.items()
        for row in table.iter_rows(named=True)
    ]
    return Table("The phases", ["Phase", "Feedback", "People", "Trials", "Right"], rows)


def _gains(gains: pl.DataFrame) -> Table:
    rows = [
        [
            with_condition(f"{row['from_phase']} to {row['to_phase']}", row),
            f"{row['participants']:,}",
            percent(row["before"]),
            percent(row["after"]),
            points(row["gain"], 1),
            interval(row["gain_low"], row["gain_high"]),
        ]
        for row in gains.head(MOST_GAINS).iter_rows(named=True)
    ]
    how = "Each row is of the people who took both tests. The gain is in percentage points."
    if gains.height > MOST_GAINS:
        how += f" These are the first {MOST_GAINS} rows of {gains.height:,}."
    return Table("Gains", ["Tests", "People", "Before", "After", "Gain", "90% interval"], rows, how)
