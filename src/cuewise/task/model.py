"""A task as the rest of cuewise sees it: checked, complete and frozen."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from cuewise.core.arrays import Bools, Ints
from cuewise.core.bayes import Chances, posterior
from cuewise.core.verdicts import Standard

GRADES = ("poor", "acceptable", "best")
POOR, ACCEPTABLE, BEST = range(3)


@dataclass(frozen=True)
class Question:
    """One question of a `questions` phase."""

    name: str
    text: str
    kind: Literal["choice", "number", "text"] = "text"
    choices: tuple[str, ...] = ()
    several: bool = False
    required: bool = True


@dataclass(frozen=True)
class Phase:
    """A stretch of trials with the same feedback, timing and order; or a page of questions."""

    name: str
    trials: int
    contrast: int = 0
    feedback: Literal["none", "right or wrong", "grade", "answer"] = "none"
    feedback_every: int = 1
    exposure_ms: float | None = None
    mask_ms: float | None = None
    time_limit_ms: float | None = None
    pick: Literal["shuffled", "weakest", "informative"] = "shuffled"
    stop_early: bool = False
    estimate_chances: int = 0
    """Ask for the person's own chances after every so many trials; 0 for never."""
    aid: Literal["none", "before", "after"] = "none"
    instructions: str = ""
    questions: tuple[Question, ...] = ()


@dataclass(frozen=True, eq=False)
class Rule:
    """The options' grades in the scenarios that a rule matches."""

    when: Mapping[int, Bools]
    """For each cue that the rule names, which of its levels match."""
    grades: Ints


@dataclass(frozen=True, eq=False)
class Condition:
    """The task as one combination of the factors' levels has it.

    Scenarios are given as a (scenarios, cues) array of level numbers, in the task's order.
    """

    name: str
    """As in the log: `format=text, cue_set=first`, or `all` in a task without factors."""
    levels: Mapping[str, str]
    phases: tuple[Phase, ...]
    rules: tuple[Rule, ...] = ()
    chances: Chances | None = None
    media: str | None = None
    """A file's name with `{cue}` in place of each level."""
    instructions: str = ""

    def grades(self, levels: Ints) -> Ints:
        """Grade every option in each scenario. With chances, those Bayes' rule favours are best."""
        if self.chances is not None:
            odds = posterior(self.chances, levels)
            return np.where(np.isclose(odds, odds.max(axis=1, keepdims=True)), BEST, POOR)
        grades = np.full((len(levels), len(self.rules[0].grades)), POOR)
        for rule in reversed(self.rules):
            matches = np.ones(len(levels), bool)
            for cue, allowed in rule.when.items():
                matches &= allowed[levels[:, cue]]
            grades[matches] = rule.grades
        return grades


@dataclass(frozen=True, eq=False)
class Task:
    """What is trained or tested. Get one from `load_task`. Conditions share options and cues."""

    name: str
    title: str
    options: tuple[str, ...]
    cues: Mapping[str, tuple[str, ...]]
    factors: Mapping[str, tuple[str, ...]]
    conditions: Mapping[str, Condition]
    orders: tuple[tuple[str, ...], ...]
    """The sequences of conditions that participants rotate through."""
    response: Literal["choice", "probabilities"] = "choice"
    strategies: tuple[str, ...] = ()
    verdict: Standard = field(default_factory=Standard)
    consent: str = ""
    text: Mapping[str, str] = field(default_factory=dict)
    """The task's own wording for what a participant sees, by key."""
    source: str = ""
    """The task file's text."""
    files: Mapping[str, bytes] = field(default_factory=dict)
    """The tables and media that the task names, by their path from its folder."""
