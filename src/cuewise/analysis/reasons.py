"""A verdict's reason, in plain words: what is wrong first, and then the figures."""

from collections.abc import Mapping
from math import sqrt
from typing import Any

Row = Mapping[str, Any]

_USUAL_ERRORS = {
    "effective_exploration": "Still searching: most errors are first tries at an unknown answer.",
    "ineffective_exploitation": "Loses answers: most errors are on scenarios they once had right.",
    "ineffective_exploration": "Repeats errors: most are choices they were told were wrong.",
}


def reason(row: Row, chance: float, length_assumed: bool, has_chances: bool) -> str:
    """Word one row of the verdicts.

    The row also has its `window`, its `unmet` scenarios, its usual `error`, and the accuracy
    `before` the last checkpoint's window.
    """
    if not row["trials"]:
        return "No trial with feedback yet."
    right = "on the likelier option" if has_chances else "right"
    span = min(row["window"], row["trials"])
    last = f"{span:,} trials" if span > 1 else "trial"
    recent = f"{row['accuracy']:.0%} {right} in the last {last}"
    cue = row["ignored_cue"]
    ignores = f"Seems to ignore {cue}: responds alike where it changes the answer." if cue else ""
    if row["verdict"] == "stop":
        return f"Showed mastery by trial {row['stop_trial']:,}: {recent}. {ignores}".strip()
    if row["verdict"] == "continue":
        return f"{ignores} {_still_to_do(row, recent, length_assumed)}".strip()
    at = row["checkpoint"]
    if at < row["trials"]:
        recent = f"{row['checkpoint_accuracy']:.0%} {right} in trials {at - span + 1:,} to {at:,}"
    trouble = ignores or _trouble(row, chance)
    return f"{trouble} Only {recent}, where {row['line']:.0%} is expected."


def _trouble(row: Row, chance: float) -> str:
    """Say what holds someone back. A fall is two standard errors; guessing is within one."""
    now, before, trials = row["checkpoint_accuracy"], row["before"], row["window"]
    earlier = min(trials, row["checkpoint"] - trials)
    if row["error"] == "no_response":
        return "Often too late: most errors are trials with no response."
    if earlier > 0 and before - now > 2 * sqrt(0.25 / trials + 0.25 / earlier):
        return f"May be tiring: down from {before:.0%} just before."
    guessing = "No better than guessing."
    if abs(now - chance) <= min(sqrt(chance * (1 - chance) / trials), 0.12):
        return guessing
    return _USUAL_ERRORS.get(row["error"], "Learning slowly." if now > chance else guessing)


def _still_to_do(row: Row, recent: str, length_assumed: bool) -> str:
    if row["meter"] >= row["threshold"]:
        return f"Has yet to meet {row['unmet']:,} of the scenarios: {recent}."
    if row["checkpoint"] is None:
        state = "Too early to judge"
    elif row["trials"] >= row["planned"] and not length_assumed:
        state = "Close to mastery, and due more practice"
    else:
        state = "Otherwise on course" if row["ignored_cue"] else "On course"
    return f"{state}: {recent}. The mastery meter is at {row['meter']:,} of {row['threshold']:,}."
