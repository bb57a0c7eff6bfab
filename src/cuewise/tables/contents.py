"""Questions about what a column holds."""

import re
from collections.abc import Iterable, Sequence

import polars as pl

from cuewise.tables.sheet import Sheet, shortened
from cuewise.tables.text import key
from cuewise.tables.words import NO_NUMBER, NOT_MARKED, NOTHING


def holds(sheet: Sheet, column: str, wanted: Iterable[str]) -> pl.Series:
    """Mark the rows in which a column holds one of the wanted texts. `""` means an empty cell."""
    cells, wanted = sheet.raw[column], list(map(key, wanted))
    if cells.dtype.is_float() and not re.search(r"\d", "".join(wanted)):  # Spare writing them out.
        return cells.fill_nan(None).is_null() & ("" in wanted)
    distinct = sheet.distinct(column)
    marked = distinct.keys.is_in(wanted).fill_null("" in wanted)
    if not marked.any():
        return distinct.codes.is_null() & ("" in wanted)
    return distinct.in_rows(marked).fill_null("" in wanted)


def filled(sheet: Sheet, columns: Sequence[str]) -> pl.Series:
    """Mark the rows that have a value in any of the columns."""
    empty = pl.repeat(True, sheet.raw.height, eager=True)
    for column in columns:
        if empty.any():
            empty &= holds(sheet, column, ["", *NOTHING])
    return ~empty


def has_values(sheet: Sheet, column: str) -> bool:
    """Tell whether any row has a value in a column."""
    start = {key(str(cell)) for cell in sheet.raw[column].head(20).to_list() if cell is not None}
    if start.difference(NOTHING, [""]):
        return True
    return sheet.distinct(column).names_without(NO_NUMBER).count() > 0


def not_marked(texts: pl.Series) -> pl.Series:
    """Mark the cells that say that there are no points yet, in words or as `-- / 2`."""
    return texts.str.contains(f"(?i)^(-- ?/|({'|'.join(NOT_MARKED)})$)").fill_null(False)


def samples(sheet: Sheet, column: str, most: int = 3) -> str:
    """Show a few of a column's values."""
    texts = sheet.tidy(sheet.raw[column].drop_nulls().head(2000)).drop_nulls()
    values = texts.unique(maintain_order=True)
    shown = ", ".join(shortened(" ".join(text.split()), 24) for text in values[:most])
    return f"{shown}, ..." if len(values) > most else shown


def pattern_of(header: str) -> str:
    """Write a header with `#` for each number, as the headers of many questions share it.

    >>> pattern_of("Q. 12 /1.00"), pattern_of("1.0 (2)")
    ('Q. # /#', '#')
    """
    return re.sub(r"\d+([.,]\d+)?", "#", re.sub(r" \(\d+\)$", "", header))


def patterns_of(header: str) -> list[str]:
    """List the patterns that a header may share with other questions'. `*` is any text.

    >>> patterns_of("Points - Why?"), patterns_of("Why? [Score]")
    (['Points - *', 'Points - Why?'], ['* [Score]', 'Why? [Score]'])
    """
    starts, ends = re.findall(r"^\w+ - ", header), re.findall(r" \[\w+\]$", header)
    return [*(f"{start}*" for start in starts), *(f"*{end}" for end in ends), pattern_of(header)]


def parts_fitting(header: str, pattern: str) -> tuple[str, ...]:
    """Give what a pattern's `#` and `*` stand for in a header; nothing if it does not fit.

    >>> parts_fitting("q12 Why?", "Q# *"), parts_fitting("Total", "Q#")
    (('12', 'Why?'), ())
    """
    stands_for = {"#": r"(\d+(?:[.,]\d+)?)", "*": "(.+)", " ": r"\s+"}
    form = "".join(stands_for.get(mark, re.escape(mark)) for mark in " ".join(pattern.split()))
    fit = re.fullmatch(rf"{form}(?: \(\d+\))?", header, re.IGNORECASE | re.DOTALL)
    return fit.groups() if fit else ()
