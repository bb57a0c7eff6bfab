"""The columns that hold options: the response and the answer, and a first response and advice."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from cuewise.log.columns import ADVICE, FIRST_ESTIMATE
from cuewise.log.state import Reading
from cuewise.tables import values
from cuewise.tables.cells import blanked, keys
from cuewise.tables.text import key
from cuewise.tables.values import categories
from cuewise.tables.words import NOTHING

_SHARES = {"first": FIRST_ESTIMATE, "advice": ADVICE}
_HOLDING_OPTIONS = pl.selectors.by_name("response", "answer", *_SHARES, require_all=False)


def choices(reading: Reading, options: Sequence[str] | None) -> pl.DataFrame:
    """Read the columns into one Enum. With `options`, refuse any other."""
    sheet, texts, distinct = reading.sheet, {}, {}
    real = set(map(key, options or ()))
    for role in filter(reading.column, ("answer", "response", *_SHARES)):
        distinct[role] = sheet.distinct(reading.column(role))
        # A tool writes `None` for no response, and for no answer. Without marks to say which
        # trials were right, it has to stay an answer.
        stays = role == "answer" and not reading.roles["correct"]
        empty = {*NOTHING, *(() if stays else reading.tool.no_response)} - real
        texts[role] = distinct[role].names_without([*empty, *reading.missing])
        if role == "answer":
            real.update(keys(texts[role]).drop_nulls())
    if options is not None:
        for role, written in reversed(texts.items()):
            texts[role] = values.spelled(sheet, reading.column(role), written, options, "an option")
        kind = pl.Enum(options)
    else:
        every = pl.concat([pl.Series([], dtype=pl.String), *texts.values()])
        if keys(every).n_unique() < every.n_unique():
            rows = np.concatenate([distinct[role].tallies for role in texts])
            spelling = dict(zip(every, values.commonest(every, rows), strict=True))
            texts = {role: written.replace(spelling) for role, written in texts.items()}
            every = every.replace(spelling)
        kind = pl.Enum(values.in_order(every))
    nothing = pl.repeat(None, sheet.raw.height, dtype=kind, eager=True)
    read = {role: distinct[role].in_rows(texts[role].cast(kind)) for role in texts}
    return pl.DataFrame({"response": nothing, "answer": nothing} | read)


def with_options(table: pl.DataFrame, names: Sequence[str]) -> pl.DataFrame:
    """Give the columns that hold options another list of options."""
    return table.with_columns(_HOLDING_OPTIONS.cast(pl.String).cast(pl.Enum(names)))


def without_answers(
    reading: Reading, table: pl.DataFrame, rows: pl.Series | None = None
) -> pl.DataFrame:
    """Empty some rows' answers, or give up the column. Forget the options that only they had."""
    if rows is None:
        reading.roles["answer"], rows = [], table["answer"].is_not_null()
    table = table.with_columns(blanked(table["answer"], rows))
    used = {name for cells in table.select(_HOLDING_OPTIONS) for name in cells.unique()}
    names = [name for name in categories(table["response"]) if name in used]
    named = reading.options or reading.roles["probability"]
    return table if named else with_options(table, names)


def as_shares(table: pl.DataFrame) -> list[pl.Series]:
    """Write a first response and advice as the log does: 1 for that option, 0 for the others."""
    return [
        (table[role] == option).cast(pl.Float64).alias(start + option)
        for role, start in _SHARES.items()
        if role in table.columns
        for option in categories(table["response"])
    ]
