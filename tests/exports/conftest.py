from datetime import UTC, datetime

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import cuewise

# Names that differ in case or accents only, have no Latin letter, or would run as a formula.
NAMES = ["007", "Zoë", "zoe", "李", '=1+1, "x"']
ESTIMATES = """
title: Sorting
options: [friend, foe]
response: probabilities
cues:
  duration: [short, long]
  nose: [round, cone]
chances:
  duration: {friend: [90, 10], foe: [10, 90]}
  nose: {friend: [60, 40], foe: [40, 60]}
phases:
  training: {trials: 10, feedback: answer, estimate_chances: 5}
"""
TEAM = ESTIMATES.partition("phases:")[0] + (
    "team: {days: 2, ending: 2, verified: 1, evaluators: 2, observers: {a: [duration], b: [nose]}}"
)


@pytest.fixture(scope="session", params=["platoon-formation", "soldier-id", "estimates", "team"])
def log(request, tmp_path_factory):
    """A class's log as the server holds it, with times and a missed trial."""
    task = request.param
    if text := {"estimates": ESTIMATES, "team": TEAM}.get(task):
        task = tmp_path_factory.mktemp("task") / f"{task}.yaml"
        task.write_text(text)
    table = cuewise.simulate(task, participants=len(NAMES), seed=1)
    table = table.cast({pl.Enum: pl.String}).filter(pl.col("trial") % 400 < 25)
    people = table["participant"].unique(maintain_order=True)
    missed = pl.col("trial") == 1
    return table.with_columns(
        pl.col("participant").replace(people, NAMES),
        pl.when(~missed).then(pl.col("response", "rt_ms", "^p:.*$")),
        correct=pl.when(missed).then(0).otherwise("correct"),
        time=pl.lit(datetime(2026, 3, 1, 9, tzinfo=UTC), pl.Datetime("ms", "UTC"))
        + pl.duration(milliseconds=pl.col("trial") * 1501, time_unit="ms"),
    )


@pytest.fixture
def reads_back(log, tmp_path):
    """Check that an export reads as the log's CSV does."""

    def check(path):
        cuewise.write_table(log, tmp_path / "log.csv")
        ours, plain = (
            cuewise.read_log(it).cast({pl.Enum: pl.String}) for it in (path, tmp_path / "log.csv")
        )
        assert plain.height == log.height
        order = ["participant", "trial"]
        assert_frame_equal(
            ours.sort(order), plain.sort(order), check_exact=True, check_column_order=False
        )

    return check
