"""Rows of a saved table that hold no data: empty rows, repeated headers, units and totals."""

import re
from collections.abc import Mapping, Sequence

import polars as pl

from cuewise.errors import CuewiseError, listed
from cuewise.tables.contents import holds
from cuewise.tables.header import UNNAMED_COLUMN, Header
from cuewise.tables.sheet import Sheet
from cuewise.tables.text import key
from cuewise.tables.words import NOTHING, TOTALS

_NUMBER = r"^[-+]?[.,]?\d[\d.,]*$"


def without_padding(sheet: Sheet) -> Sheet:
    """Leave out the rows that hold no data."""
    columns = sheet.raw.columns
    sheet = _without_rows(sheet, {column: [""] for column in columns}, "empty")
    # A file that lacks one of the other files' columns has nothing there in its own header.
    header = {c: [c, ""] for c in columns if not c.startswith(UNNAMED_COLUMN)}
    if sheet.raw.height:
        sheet = _without_rows(sheet, header, "the header again")
    if not sheet.raw.height:
        raise CuewiseError(f"{sheet.name}: every row is empty; check that it is the right file.")
    return _without_totals(_without_units(sheet))


def _without_rows(sheet: Sheet, cells: Mapping[str, Sequence[str]], why: str) -> Sheet:
    """Leave out the rows in which every column holds one of the given texts."""
    rows = None
    for column, texts in cells.items():
        if rows is None:
            rows = holds(sheet, column, texts).arg_true()
        else:  # Only the rows that have matched so far are read.
            suspects = sheet.with_rows(sheet.raw.select(column)[rows], rows.to_numpy())
            rows = rows.filter(holds(suspects, column, texts))
        if rows.is_empty():
            return sheet
    if rows is None:
        return sheet
    return sheet.keep(pl.repeat(True, sheet.raw.height, eager=True).scatter(rows, False), why)


def _without_units(sheet: Sheet) -> Sheet:
    """Leave out a first row that has no numbers, and words only above columns of numbers."""
    words = {column: key(str(cell)) for column, cell in sheet.raw.row(0, named=True).items()}
    units = [column for column, word in words.items() if word not in ("", "?", "none", *NOTHING)]
    for column in units:
        is_number = sheet.tidy(sheet.raw[column].head(50)).drop_nulls().str.contains(_NUMBER)
        in_brackets = re.fullmatch(r"[(\[].*[)\]]", words[column])
        if is_number[0] or not (in_brackets or 2 * is_number.sum() >= len(is_number)):
            return sheet
    below = pl.int_range(sheet.raw.height, eager=True) > 0
    return sheet.keep(below, "it holds units") if units and below.any() else sheet


def _without_totals(sheet: Sheet) -> Sheet:
    """Leave out a last row of totals, which has gaps where the columns hold names."""
    first, *rest = (str(cell).strip() if cell is not None else "" for cell in sheet.raw.row(-1))
    if key(first).rstrip(":") not in TOTALS or all(rest) or not re.search(r"\d", "".join(rest)):
        return sheet
    named = holds(sheet, sheet.raw.columns[0], [first])
    return sheet.keep(~named, "it holds totals") if named.sum() == 1 else sheet


def check_header(sheet: Sheet, header: Header) -> None:
    """Refuse a header that is really the first row: its names are numbers, or recur below it."""
    names = {column: re.sub(r" \(\d+\)$", "", column) for column in sheet.raw.columns}

    def is_value(column: str) -> bool:
        below = sheet.tidy(sheet.raw[column].head(2000))
        return bool(re.match(_NUMBER, names[column])) or names[column] in below

    if any(header.matches([column]) and not is_value(column) for column in names):
        return
    if 2 * sum(map(is_value, names)) >= len(names):
        raise CuewiseError(
            f"{sheet.name}: the first row ({listed(names.values())}) holds values, not names; add "
            "a header, or add --no-header to call the columns 1, 2 and so on."
        )
