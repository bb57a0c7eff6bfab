"""The steps from a sheet to a log."""

from concurrent.futures import ThreadPoolExecutor

import polars as pl

from cuewise.errors import listed
from cuewise.log import account, cues, design, forecasts, points, quizzes, roles
from cuewise.log.answers import answered
from cuewise.log.choices import as_shares, choices
from cuewise.log.columns import ALWAYS, TYPES, Log
from cuewise.log.confidence import confidence
from cuewise.log.feedback import with_feedback_of_task, with_named_tests
from cuewise.log.grading import graded
from cuewise.log.hints import check_not_sideways
from cuewise.log.order import in_order, order_by_trial
from cuewise.log.other_columns import other_columns
from cuewise.log.participants import participants
from cuewise.log.rows import about_rows, keep_trials
from cuewise.log.state import Reading
from cuewise.log.task_key import graded_by_task
from cuewise.log.times import response_times
from cuewise.tables.cells import blanked
from cuewise.tables.values import categories, labels
from cuewise.tables.words import NOTHING

_DEFAULTS = {"planned": pl.lit(None), "feedback_given": pl.lit(1)}
# Nobody is told how they did until a quiz is over, and then there is no more to come.
_QUIZ_DEFAULTS = {"planned": pl.len().over("participant"), "feedback_given": pl.lit(0)}


def to_log(reading: Reading) -> Log:
    """Give the columns their roles, read them, and check the result."""
    task = reading.vocabulary
    quizzes.one_row_a_question(reading)
    roles.assign(reading)
    if reading.roles["points"]:
        points.as_marks(reading)
    if not any(reading.roles[role] for role in ("response", "probability", "correct")):
        check_not_sideways(reading.sheet)
        raise reading.refusal(account.without_response(reading))
    keep_trials(reading)
    if task and task.cases is not None:
        cues.look_up_cases(reading, task.cases)
    about = about_rows(reading)
    sheet, trial = reading.sheet, reading.roles["trial"]
    # A second core does the two steps that leave the reading as it is.
    with ThreadPoolExecutor(1) as beside:
        candidates = beside.submit(cues.with_few_values, sheet, cues.unused_columns(reading))
        table, factors, shown = _design(reading)
        order = beside.submit(order_by_trial, sheet, trial, table["participant"])
        outcomes, later = _outcomes(reading, table, about)
    if cues.are_unnamed(reading):
        with_answers = table.with_columns(outcomes["answer"])
        shown = cues.discovered(reading, with_answers, candidates.result())
    if twice := {cue.name for cue in shown}.intersection(table.columns):
        raise reading.refusal(f"{listed(twice)} is both a cue and a condition; give it one role.")
    table = table.hstack(shown).hstack(outcomes)
    if task:
        table = graded_by_task(table, task, reading.sheet.name)
    if reading.roles["correct"]:
        table = answered(table)
    leading = [*table.columns, *_DEFAULTS]
    table = in_order(reading, _completed(reading, table, later), order.result(), about)
    defaults = {
        name: value.cast(TYPES[name])
        for name, value in (_QUIZ_DEFAULTS if reading.is_quiz else _DEFAULTS).items()
        if name not in table
    }
    table = table.with_columns(design.in_order_met(table["phase"]), **defaults)
    table = table.select(*leading, pl.exclude(leading))
    # Where a source does not say, an earlier reading has filled the column in with 1.
    by_default = reading.is_own and not (table["feedback_given"] == 0).any()
    if (task and by_default) or not (reading.sheet.find("feedback_given") or reading.is_quiz):
        table, doubts = with_feedback_of_task(table, task) if task else with_named_tests(table)
        reading.doubts += doubts
    return Log(
        table,
        cues=tuple(cue.name for cue in shown if cue.dtype == pl.Enum),
        factors=factors,
        numeric_cues=tuple(cue.name for cue in shown if cue.dtype != pl.Enum),
        account=(*sheet.account, account.kept(table), account.took(reading), *reading.account),
        reading_doubts=(*sheet.doubts, *reading.doubts, *account.lacking(reading, table)),
        checksums=sheet.checksums,
        sources=sheet.sources,
        vocabulary=task,
    )


def _design(reading: Reading) -> tuple[pl.DataFrame, tuple[str, ...], list[pl.Series]]:
    """Read who saw what and when. Also name the factors, and give the cues that were stated."""
    sheet, columns = reading.sheet, reading.roles
    shown = cues.stated(reading)
    # `NA` is an empty cell, unless the task has a case of that name.
    empty = NOTHING if reading.vocabulary is None or reading.vocabulary.cases is None else ()
    names = [labels(sheet, column, fold=False, empty=empty) for column in columns["scenario"]]
    if not names:
        stated = zip(shown, columns["cues"], strict=True)
        names = [cue if cue.dtype == pl.Enum else labels(sheet, column) for cue, column in stated]
    condition = design.grouping(sheet, columns["condition"], named=True)
    factors = design.factors(condition)
    table = {
        "participant": participants(reading),
        "condition": condition,
        **{factor.name: factor for factor in factors},
        "phase": design.grouping(sheet, columns["phase"]),
        "trial": pl.zeros(sheet.raw.height, pl.Int32, eager=True),
        "scenario": design.combined(names) if names else design.constant(None, sheet.raw.height),
    }
    return pl.DataFrame(table), tuple(factor.name for factor in factors), shown


def _outcomes(
    reading: Reading, design: pl.DataFrame, about: pl.Series
) -> tuple[pl.DataFrame, list[pl.Series]]:
    """Read response, answer, correct and rt_ms. Also give the columns that follow them."""
    if about.any():
        for column in filter(None, map(reading.column, ("response", "answer", "correct"))):
            reading.sheet = reading.sheet.having(blanked(reading.sheet.text(column), about))
    if reading.roles["probability"]:
        forecast, options = forecasts.forecasts(reading, design["participant"], about)
        table = choices(reading, options or None)
        forecasts.check_against_responses(reading, forecast.to_series(), table["response"])
        likeliest = forecasts.likeliest(forecast, pl.Enum(categories(table["response"])))
        table = table.with_columns(table["response"].fill_null(blanked(likeliest, about)))
    else:
        forecast, table = pl.DataFrame(), choices(reading, reading.options)
    table = graded(reading, table.hstack(design.select("participant", "phase", "scenario")))
    missed = table["response"].is_null() & ~about & (table["response"].count() > 0)
    times = response_times(reading, design["participant"], missed)
    outcomes = table.select("response", "answer", blanked(table["correct"], about), times)
    later = [*forecast, *as_shares(table)]
    known = reading.vocabulary or reading.is_quiz or reading.sheet.find("feedback_given")
    if table["keyless"].any() and not known:
        # Without a key, nobody can have been told how they did.
        later.append((~table["keyless"]).cast(pl.Int8).alias("feedback_given"))
    return outcomes, later


def _completed(reading: Reading, table: pl.DataFrame, later: list[pl.Series]) -> pl.DataFrame:
    """Add the optional columns, and those of the source that no role used up."""
    sheet, columns = reading.sheet, reading.roles
    table = table.with_columns(later)
    if columns["confidence"]:
        if "confidence" in table.columns:
            raise reading.refusal("a cue is called confidence too; add --col confidence=none.")
        table = table.with_columns(confidence=confidence(reading))
    used = {*map(reading.column, columns), *columns["cues"], *columns["probability"]}
    used |= {name for name in table.columns if name not in ALWAYS or reading.is_own}
    if reading.is_own and sheet.parts[0].name.endswith("_beh.tsv"):
        used.add("response_time")  # BIDS asks for it, and it only repeats rt_ms.
    rest = [column for column in sheet.raw.columns if column not in used]
    return table.with_columns(other_columns(reading, rest, table))
