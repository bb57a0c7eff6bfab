"""A verdict's reason, in plain words."""

from collections.abc import Mapping
from typing import Any

_USUAL_ERRORS = {
    "effective_exploration": "Most recent errors are first tries at an answer not yet found.",
    "ineffective_exploitation": "Most recent errors are on scenarios they once had right.",
    "ineffective_exploration": "Most recent errors repeat a choice they were told was wrong.",
    "no_response": "Most recent errors are trials with no response.",
}


def reason(row: Mapping[str, Any], length_assumed: str, has_chances: bool) -> str:
    """Word one row of the verdicts, which also has its `window`, `unmet` scenarios and `error`."""
    if not row["trials"]:
        return "No trial with feedback yet."
    right = "chose the likelier option" if has_chances else "right"
    recent = (
        f"{row['accuracy']:.0%} {right} in the last {min(row['window'], row['trials']):,} trials"
    )
    if row["verdict"] == "stop":
        words = [f"Showed mastery by trial {row['stop_trial']:,}; {recent}."]
    elif row["verdict"] == "intervene":
        words = [
            f"Behind at trial {row['checkpoint']:,}: {row['checkpoint_accuracy']:.0%} {right} in "
            f"the {row['window']:,} trials up to it, where {row['line']:.0%} is expected.",
            _USUAL_ERRORS.get(row["error"], ""),
        ]
    else:
        words = [f"{recent}.", _still_to_do(row, length_assumed)]
    if row["ignored_cue"] is not None:
        words.append(
            f"Seems to ignore {row['ignored_cue']}: where it changes the answer, their response "
            "does not follow."
        )
    return " ".join(filter(None, words))


def _still_to_do(row: Mapping[str, Any], length_assumed: str) -> str:
    if row["meter"] >= row["threshold"]:
        return f"Accurate enough to stop, but has yet to meet {row['unmet']:,} of the scenarios."
    meter = f"the mastery meter is at {row['meter']:,} of {row['threshold']:,}"
    if row["checkpoint"] is None:
        return f"Too early to judge; {meter}."
    if row["trials"] >= row["planned"] and not length_assumed:
        return f"Finished without showing mastery, so more practice is due; {meter}."
    return f"On course; {meter}."
