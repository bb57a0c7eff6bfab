"""Whether the responses, answers and marks make sense together. If not, a column was misread."""

import numpy as np
import polars as pl

from cuewise.core.arrays import Ints
from cuewise.errors import listed
from cuewise.log.hints import flag
from cuewise.log.roles import could_be_the_answer
from cuewise.log.state import Reading
from cuewise.tables.cells import keys, tallies
from cuewise.tables.values import categories, truths

_OFTEN = 5
"""A name that occurs so often is no slip."""
_MOST_CHOICES = 12
"""More different numbers than this may be estimates, and not choices."""
_FEWEST_EXACT = 0.4


def overlap(table: pl.DataFrame) -> bool:
    """Tell whether any response is ever an answer."""
    responses, answers = _counts(table)
    return bool((responses * answers).any())


def _counts(table: pl.DataFrame) -> list[Ints]:
    options = len(categories(table["response"]))
    return [tallies(table[name].to_physical(), options) for name in ("response", "answer")]


def same_names(reading: Reading, table: pl.DataFrame) -> None:
    """Refuse to grade responses by answers that are written in other names, or are estimated."""
    responses, answers = _counts(table)
    if not reading.roles["response"] or not responses.any() or np.count_nonzero(answers) < 2:
        return
    _are_choices(reading, table, responses)
    problem = (
        f"the responses in {reading.shown('response')} and the answers in "
        f"{reading.shown('answer')} have different names; use the same names in both, or name a "
        "column of marks with --col correct=COLUMN."
    )
    # With responses 0 and 1 and answers 1 and 2, each column often has a name that the other lacks.
    shifted = all(
        4 * own[(own >= min(_OFTEN, own.sum() / 3)) & (own > 1) & (other == 0)].sum() > own.sum()
        for own, other in ((responses, answers), (answers, responses))
    )
    strays = responses[answers == 0].any()
    if shifted or not (responses * answers).any() or (strays and _off_by_one(table)):
        raise reading.refusal(problem)
    if (responses[answers == 0] >= _OFTEN).any():
        given = pl.col("response").drop_nulls()
        known = given.is_in(categories(table["answer"]).filter(pl.Series(answers > 0)).to_list())
        apart = ~known.any() & (given.n_unique() > 1) & (given.len() >= _OFTEN * given.n_unique())
        people = table.filter(apart.over("participant", "phase"))["participant"].unique()
        if len(people):
            raise reading.refusal(f"for {listed(people.sort())}, {problem}")


def _as_numbers(table: pl.DataFrame) -> list[pl.Series]:
    numbers = categories(table["response"]).str.replace(",", ".").cast(pl.Float64, strict=False)
    return [numbers.gather(table[name].to_physical()) for name in ("response", "answer")]


def _off_by_one(table: pl.DataFrame) -> bool:
    """Tell whether responses count from 0 and answers from 1, as a button's index does."""
    given, true = _as_numbers(table)
    ends = [(cells.min(), cells.max()) for cells in (given, true, given + 1, true + 1)]
    shifted = ends[2] == ends[1] or ends[3] == ends[0]
    return shifted and ((given - true).abs() == 1).sum() > max((given == true).sum(), _OFTEN)


def _are_choices(reading: Reading, table: pl.DataFrame, responses: Ints) -> None:
    """Refuse numbers that are mostly near the answer, and seldom on it."""
    if np.count_nonzero(responses) <= _MOST_CHOICES:
        return
    given, true = _as_numbers(table)
    close = pl.select(pl.corr(given, true).fill_nan(0) > 0.5).item()
    if close and (given == true).sum() < _FEWEST_EXACT * given.count():
        raise reading.refusal(
            f"the responses in {reading.shown('response')} are estimates of a number, not choices "
            "among options; sort them into categories, or say which are near enough with "
            f"--col correct=COLUMN. If they are probabilities, use "
            f"{flag('probability', *reading.roles['response'])}."
        )


def marks_are_no_answers(reading: Reading, table: pl.DataFrame) -> None:
    """Refuse marks that depend on the scenario alone: with responses 0 and 1, they are the key."""
    options = categories(table["response"])
    if "correct" in reading.given or reading.roles["answer"] or reading.is_own:
        return
    if len(options) != 2 or truths(keys(options).replace("-1", "0")).has_nulls():
        return
    trials = table.select("scenario", "response", "correct").drop_nulls()
    scenarios = trials.group_by("scenario").n_unique()
    settled = (scenarios["correct"] == 1).all() and (scenarios["response"] > 1).any()
    if settled and trials["correct"].n_unique() > 1:
        raise reading.refusal(could_be_the_answer(reading.column("correct")))


def minus_one_is_no_mark(reading: Reading, table: pl.DataFrame) -> None:
    """Refuse marks of -1 beside 0 and 1 where they may be errors, or go with a missed trial."""
    minus = pl.col("minus")
    codes = table.drop_nulls("response").filter(minus.all().over("response"))["response"]
    outnumber = minus.sum() > (pl.col("correct") == 0).sum()
    for_someone = (outnumber & (minus.sum() >= _OFTEN)).over("participant").any()
    common = table.select(outnumber | for_someone).item()
    if common or not reading.roles["response"] or (len(codes) and not reading.missing):
        raise reading.refusal(
            f"{reading.column('correct')} holds 1, 0 and -1, so -1 could mean wrong or missed; "
            f"write 0 for wrong, or add --missing={codes[0] if len(codes) else -1}."
        )


def blank_is_no_mark(reading: Reading, table: pl.DataFrame) -> None:
    """Refuse marks that are 1 or empty in one scenario, and never 0. Empty may mean wrong."""
    correct = pl.col("correct")
    if not table["correct"].has_nulls():
        return
    made = table.filter(pl.col("response").is_not_null()) if reading.roles["response"] else table
    if (made["correct"] == 0).any():
        return
    both = correct.has_nulls() & (correct.count() > 0)
    if made.select(both.over("phase", "scenario").any()).item():
        column = reading.column("correct")
        raise reading.refusal(
            f"{column} is 1 or empty, and never 0, so nobody would ever be wrong; write 0 for "
            f"wrong, or leave the unmarked rows out with --where {column}!=."
        )
