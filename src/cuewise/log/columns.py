"""The log's columns: the contract between runs, readers and analyses."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import polars as pl

from cuewise.log.doubts import doubts

ALWAYS = {
    "participant": "Who responded.",
    "condition": "Every factor's level, as `format=text, cue_set=first`; `all` if there is none.",
    "phase": "The phase's name; `all` if there is one only and it has no name.",
    "trial": "The trial's number, rising through each participant's whole run.",
    "scenario": "The combination of levels that was shown.",
    "response": "The option chosen; empty if the trial was missed.",
    "answer": "The option that was right.",
    "correct": "1 if the response was the answer, else 0.",
    "rt_ms": "The response time in milliseconds, from when a response was first accepted.",
    "planned": "The number of trials planned for the run.",
    "feedback_given": "1 if the participant was told how they did, else 0.",
}
WHERE_THEY_APPLY = {
    "position": "The condition's place in this participant's order, from 1.",
    "planned_training": "The trials that verdicts plan for in this condition, if not `planned`.",
    "contrast": "The type of a contrast trial.",
    "pick": "How the scenario was picked, where it was not shuffled: `weakest` or `informative`.",
    "feedback_at": "The trial after which feedback that was held back was given.",
    "action": "The instructor's action that added this trial.",
    "time": "When a real response was given, in UTC.",
    "rt_onset_ms": "The response time from the cues' onset, where a mask held the response back.",
    "exposure_ms": "How long the cues were really shown, where the task limits it.",
    "hidden": "1 if the page was hidden or reloaded during the trial.",
    "role": "In a team: `chief`, `observer` or `evaluator`.",
    "about": "The cue that a row's probabilities are about; they stand in `p:<level>`.",
    "given": "The option that a row's estimate of chances assumes.",
}
OF_TEAMS = {
    "team": "The team's number in its class.",
    "simulated": "1 if a simulated member did the work, else 0.",
    "day": "The day, from 1 through the whole exercise.",
    "grouping": "The case that a report or an estimate is on.",
    "sector": "The part of the map that the chief looked at, or that the grouping was in.",
    "record": "The latest sensor record that a report could rest on.",
}
PROBABILITY = "p:"
"""Starts the name of a column of the participant's probabilities."""
FIRST_ESTIMATE = "first:"
"""Starts the name of a column of the probabilities given before the aid's advice."""
ADVICE = "advice:"
"""Starts the name of a column of the advice that was shown."""

IDEAL = "ideal:"
"""In a team, starts the name of a column of what a record warranted, or of the true chances."""
SHARES = {
    PROBABILITY: "The probability that the participant gave to {}.",
    FIRST_ESTIMATE: "The probability given to {} before the aid's advice.",
    ADVICE: "The probability that the aid advised for {}.",
    IDEAL: "In a team, the probability of {} that the record warranted, or its true chance.",
}

RESERVED = frozenset(ALWAYS | WHERE_THEY_APPLY)
UNNAMED = "all"


def condition_name(levels: Mapping[str, str]) -> str:
    """Name a condition by its factors' levels."""
    return ", ".join(f"{factor}={level}" for factor, level in levels.items()) or UNNAMED


def judgments(table: pl.DataFrame) -> pl.DataFrame:
    """Keep the rows that judge the options: not those about a cue, nor a chief's looks."""
    if "about" in table.columns:
        table = table.filter(pl.col("about").is_null())
    if "role" in table.columns:
        table = table.filter(pl.col("role").cast(pl.String).ne_missing("chief"))
    return table


@dataclass(frozen=True)
class Vocabulary:
    """The names that a task allows. A log read against it takes its spelling and order."""

    options: Sequence[str]
    cues: Mapping[str, Sequence[str]]


@dataclass(frozen=True, eq=False)
class Log:
    """A checked log, and the account of how it was read.

    `table` has every column of ALWAYS, empty where the source said nothing, and is sorted by
    participant and trial. Participant, condition, phase, scenario, response, answer, the factors
    and the cues are Enums, so that their codes cost nothing; response and answer share one. No
    other column is an Enum, which is how a bare table still tells its cues.
    """

    table: pl.DataFrame
    cues: tuple[str, ...] = ()
    factors: tuple[str, ...] = ()
    account: tuple[str, ...] = ()
    """Sentences on which column took which role, and on the rows read and left out."""
    reading_doubts: tuple[str, ...] = ()
    """The doubts that only the source could raise, such as a restarted run."""
    checksums: Mapping[str, str] = field(default_factory=dict)
    """The SHA-256 of each file read, by its name, where they were asked for."""
    sources: tuple[Path, ...] = ()
    """The files that were read, which no output may replace."""

    @cached_property
    def doubts(self) -> tuple[str, ...]:
        """Sentences on doubtful data, which was kept."""
        return (*self.reading_doubts, *doubts(self.table))

    def names(self, column: str) -> list[str]:
        """List the values of an Enum column, in the order of their codes."""
        categories: list[str] = self.table[column].dtype.categories.to_list()  # type: ignore[attr-defined]
        return categories
