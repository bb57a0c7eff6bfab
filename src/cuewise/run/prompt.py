"""What a run shows a participant: prompts and feedback. Neither holds an answer before it is due."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from cuewise.task.model import Question

ChanceTable = Mapping[str, Mapping[str, Mapping[str, float]]]
"""Chances by cue, option and level."""

Response = str | Mapping[str, float] | ChanceTable | Mapping[str, str | float | list[str]] | None
"""An option, probabilities by option, chances, answers by question, or None for a missed trial."""


@dataclass(frozen=True, slots=True)
class Prompt:
    """What the run wants next."""

    trial: int
    """As in the log. Every prompt has its own number, from 1 through the whole run."""
    cues: Mapping[str, str]
    options: tuple[str, ...]
    kind: Literal["choice", "probabilities", "chances", "questions"]
    condition: str
    phase: str
    phase_trial: int
    """From 1 within the phase."""
    phase_trials: int
    advice: Mapping[str, float] | None = None
    """The aid's probabilities, when they are due."""
    previous: Response = None
    """The first estimate, when revising after advice; the last chances, when estimating again."""
    questions: tuple[Question, ...] = ()


@dataclass(frozen=True, slots=True)
class Feedback:
    """What a participant is told of one trial."""

    trial: int
    correct: bool
    grade: str | None = None
    answer: str | None = None
    earlier: tuple["Feedback", ...] = ()
    """With `feedback_every`, the trials whose feedback was held back until this one."""
