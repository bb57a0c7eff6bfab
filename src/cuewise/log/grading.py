"""Whether each response was right: from the file's marks, or else from its answers."""

import polars as pl

from cuewise.errors import counted
from cuewise.log import checks
from cuewise.log.choices import with_options, without_answers
from cuewise.log.hints import flag
from cuewise.log.state import Reading
from cuewise.tables import values
from cuewise.tables.cells import blanked
from cuewise.tables.contents import holds
from cuewise.tables.text import key, letters
from cuewise.tables.values import categories
from cuewise.tables.words import NO_NUMBER

WITHHELD = "none"
"""The option of doing nothing, where a file marks that as correct."""
_NO_KEY = {*NO_NUMBER, "?", "x", "0", "-1", "99", "999"}
"""What stands in for the answer throughout a phase that has none, unless it is also a response."""
_MOST_CLASHES = 0.2

_response, _answer, _correct = pl.col("response"), pl.col("answer"), pl.col("correct")


def graded(reading: Reading, table: pl.DataFrame) -> pl.DataFrame:
    """Add `correct`, in which a missed trial is wrong, and `keyless`.

    A trial without a key is neither right nor wrong, and has no answer.
    """
    table = table.with_columns(correct=_marks(reading, table), keyless=False)
    if reading.roles["correct"] and not reading.roles["answer"] and not reading.vocabulary:
        checks.blank_is_no_mark(reading, table)
    if not reading.roles["response"] and not reading.roles["probability"]:
        return _marks_alone(reading, table)
    if not table["correct"].count() and not table["answer"].count():
        return table
    keyless = _keyless(reading, table)
    if keyless.any():
        table = table.with_columns(blanked(table["correct"], keyless), keyless=keyless)
        table = without_answers(reading, table, keyless)
    if reading.roles["correct"]:
        checks.marks_are_no_answers(reading, table)
        table = _reconciled(reading, table if reading.options else _with_withheld(reading, table))
    elif not reading.options:
        checks.same_names(reading, table)
    if not table["correct"].has_nulls() and not table["response"].has_nulls():
        return table
    marked = _correct.fill_null(_response == _answer)
    missed = _response.is_null() & ~pl.col("keyless")
    return table.with_columns(correct=pl.when(missed).then(0).otherwise(marked).cast(pl.Int8))


def _marks(reading: Reading, table: pl.DataFrame) -> pl.Series:
    """Read the column `correct`. Nothing needs to be readable for a missed trial.

    -1 means wrong where no response is marked 0. Beside 0 and 1, it means that there is no mark.
    """
    sheet, column = reading.sheet, reading.column("correct")
    if not column:
        return pl.repeat(None, table.height, dtype=pl.Int8, eager=True)
    responded = table["response"].is_not_null() | (not reading.roles["response"])
    other = holds(sheet, column, ["-1", *reading.missing]) & responded
    advice = "; if this row's response means that none was given, name it with --missing"
    marks = values.flags(sheet, column, responded & ~other, advice)
    if not other.any():
        return marks
    if not reading.roles["response"] and reading.missing:
        return marks.set(other, 0)
    if not (responded & (marks == 0)).any():
        reading.units["correct"] = "with -1 for wrong"
        return marks.set(other, 0)
    if "-1" not in reading.missing:
        checks.minus_one_is_no_mark(reading, table.with_columns(correct=marks, minus=other))
    return marks


def _marks_alone(reading: Reading, table: pl.DataFrame) -> pl.DataFrame:
    """In a log without responses, an `answer` that varies in a scenario is what people gave."""
    answers = table.select("scenario", "answer").drop_nulls()
    varies = answers.n_unique() > answers["scenario"].n_unique()
    return without_answers(reading, table) if varies and "answer" not in reading.given else table


def _keyless(reading: Reading, table: pl.DataFrame) -> pl.Series:
    """Mark the trials of each phase that has no key, and of each such scenario in a phase.

    Their marks are empty, or else all 0, as PsychoPy writes them where there is no answer.
    """
    keyless = pl.repeat(False, table.height, eager=True)
    stand_ins = [name for name in categories(table["answer"]) if key(name) in _NO_KEY]
    stand_ins = [name for name in stand_ins if not (table["response"] == name).any()]
    blank = _answer.is_null() | _answer.is_in(stand_ins)
    if not table.select(blank.any()).item():
        return keyless
    if reading.is_own:
        return table.select(blank & _correct.is_null()).to_series()
    responded = _response.is_not_null()
    in_phase = in_scenario = _correct.filter(responded).count() == 0
    if reading.roles["answer"]:
        # In a go/no-go task an empty answer means "do nothing", which is then marked right.
        zero_is_no_mark = ((_correct == 0) & ~blank).any() & ~((_correct == 1) & blank).any()
        in_phase, in_scenario = responded.any(), in_scenario | table.select(zero_is_no_mark).item()
    else:  # It shows in a scenario for which every option was marked wrong.
        tried = pl.struct("scenario", "response").filter(responded).unique().struct[0].drop_nulls()
        in_phase |= tried.unique_counts().max() == max(len(categories(table["response"])), 2)
    never_right = responded.any() & ~(responded & (_correct == 1)).any()
    for group, no_answer, no_mark in (
        (["phase"], blank, in_phase),
        (["phase", "scenario"], _answer.is_null(), in_scenario),
    ):
        suspects = table.with_row_index().filter((never_right & no_answer.all()).over(group))
        keyless.scatter(suspects.filter(no_mark.over(group))["index"], True)
    return keyless & (not keyless.all())


def _with_withheld(reading: Reading, table: pl.DataFrame) -> pl.DataFrame:
    """Make doing nothing a response on the rows that mark it correct, as no-go trials do."""
    rows = (table["response"].is_null() & (table["correct"] == 1)).fill_null(False)
    if rows.any() and reading.missing and reading.roles["response"]:
        rows &= ~holds(reading.sheet, reading.column("response"), reading.missing)
    if not rows.any():
        return table
    names = categories(table["response"]).to_list()
    name = next((name for name in names if key(name) == WITHHELD), WITHHELD)
    table = with_options(table, list(dict.fromkeys([*names, name])))
    withheld = pl.lit(name, table["response"].dtype)
    return table.with_columns(
        pl.when(rows).then(withheld).otherwise(c).alias(c) for c in ("response", "answer")
    )


def _reconciled(reading: Reading, table: pl.DataFrame) -> pl.DataFrame:
    """Settle which to believe where the marks disagree with the responses and answers."""
    clash = (table["response"] == table["answer"]) != (table["correct"] == 1)
    if not clash.any():
        return table
    marks, answers = reading.column("correct"), reading.column("answer")
    rows, first = counted(int(clash.sum()), "row"), reading.sheet.place(clash.arg_true()[0])
    problem = f"{marks} disagrees with the response and {answers} on {rows}, first at {first}"
    guessed = "answer" not in reading.given and letters(answers) != "answer"
    often = clash.sum() > _MOST_CLASHES * clash.count()
    if not checks.overlap(table) or (often and guessed):
        reading.doubts.append(f"{answers} does not fit {marks}, so it is not the answer.")
        return without_answers(reading, table)
    if often and "correct" not in reading.given:
        raise reading.refusal(
            f"{problem}; add {flag('correct', marks)} to believe it, or --col correct=none to "
            f"grade by {answers}."
        )
    reading.doubts.append(f"{problem}; {marks} was believed.")
    return table.with_columns(blanked(table["answer"], clash))
