"""Telling the user what was read, and offering columns for the roles that are missing."""

import polars as pl

from cuewise.core.arrays import changes
from cuewise.errors import counted, listed
from cuewise.log.columns import judgments
from cuewise.log.hints import flag, offers
from cuewise.log.order import clocks
from cuewise.log.quiz_hints import quiz_flags
from cuewise.log.state import Reading
from cuewise.tables.contents import holds
from cuewise.tables.values import codes_of

_MOST_ATTEMPTS = 4


def kept(table: pl.DataFrame) -> str:
    """Count the trials and the people, in a sorted table."""
    trials, counts = judgments(table), []
    if trials["correct"].count():
        counts.append(f"{trials['correct'].sum():,} correct")
    if trials["response"].count():
        counts.append(f"{trials['response'].null_count():,} without a response")
    people = counted(int(changes(codes_of(trials["participant"])).sum()), "participant")
    start = f"Kept {counted(trials.height, 'trial')} of {people}"
    return f"{start}: {', '.join(counts)}." if counts else f"{start}."


def took(reading: Reading) -> str:
    """Say which column took each role, and in which unit."""
    person = "the file's name" if reading.sheet.sources else "nothing"
    by_default = {"participant": person, "trial": "the rows' order"}
    parts = []
    for role, columns in reading.roles.items():
        source = listed(columns) if len(columns) > 12 else ", ".join(columns)
        unit = f" ({reading.units[role]})" if reading.units.get(role) else ""
        if source or role in by_default:
            parts.append(f"{role} from {source or by_default[role]}{unit}")
    tool = f" The columns are those of {reading.tool.name}." if reading.tool.name else ""
    return f"Took {'; '.join(parts)}.{tool}"


def lacking(reading: Reading, table: pl.DataFrame) -> list[str]:
    """Word a hint for each role that the log would gain from."""
    if reading.is_own:
        return []
    forecasts, graded = reading.roles["probability"], table["correct"].count()
    has = {
        "participant": reading.roles["participant"]
        or len(reading.sheet.parts) > 1
        or reading.tool.name,
        "scenario": table["scenario"].count() or forecasts,
        "response": table["response"].count(),
        "answer": graded,
        "correct": graded or forecasts,
    }
    wanted = [role for role in has if not has[role] and role not in reading.given]
    likely = offers(reading.sheet, reading.roles, wanted) if wanted else {}
    hints = [f"No column was found for `{r}`; if there is one, add {likely[r]}." for r in likely]
    if not graded and not likely.keys() & {"answer", "correct"}:
        hints.append(
            "Nothing says which responses were right; give the task, or add --col answer=COLUMN "
            "or --col correct=COLUMN."
        )
    return hints


def without_response(reading: Reading) -> str:
    """Say that no column holds what people did, and offer every role that is missing."""
    sheet, roles = reading.sheet, reading.roles
    start = "no column was found for `response` or `correct`"
    if not _has_a_row_for_each_trial(reading) and (flags := quiz_flags(sheet)):
        return f"{start}; if each row is a person, and each question has its columns, add {flags}."
    outcomes = ["response", "probability", "correct", "points"]
    others = [role for role in ("answer", "scenario", "participant") if not roles[role]]
    likely = offers(sheet, roles, outcomes + others)
    if not likely.keys() & outcomes:  # A platform may call the response or the mark the answer.
        likely |= offers(sheet, roles | {"answer": []}, outcomes)
    remedy = "; or ".join(offer for role, offer in likely.items() if role in outcomes)
    more = [f" For `{role}`, add {likely[role]}." for role in others if role in likely]
    if not roles["trial"] and (clock := next(iter(clocks(reading)), None)):
        more.append(f" To sort by time, add {flag('trial', clock)}.")
    return (
        f"{start}; add {remedy or '--col response=COLUMN or --col correct=COLUMN'}.{''.join(more)}"
    )


def _has_a_row_for_each_trial(reading: Reading) -> bool:
    """Tell a log with columns such as `cue1` to `cue5` from a quiz, whose rows are attempts."""
    sheet, roles = reading.sheet, reading.roles
    if roles["trial"] or roles["scenario"] or roles["answer"]:
        return True
    if all(holds(sheet, column, ["anonymous"]).all() for column in roles["participant"]):
        return False
    people = sheet.raw.select(roles["participant"])
    return _MOST_ATTEMPTS * people.n_unique() < sheet.raw.height
