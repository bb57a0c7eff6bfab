"""Dates and times as learning platforms and spreadsheets write them."""

from itertools import product

import polars as pl

from cuewise.tables.sheet import Sheet

_DATES = ("%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%m-%Y")
_WORDED_DATES = ("%d %B %Y", "%B %d %Y")
_TIMES = ("", " %H:%M", " %H:%M:%S%.f", " %I:%M %p", " %I:%M:%S %p")


def moments(sheet: Sheet, column: str) -> list[pl.Series]:
    """Read a column in each format that fits all of it. `01/02/2026` fits two, and a name none."""
    distinct = sheet.distinct(column)
    texts = distinct.texts.str.replace_all(r"[,\s]+", " ").str.replace(r"(\d)T(\d)", "$1 $2")
    texts = texts.str.replace(r"Z$| UTC$", "")
    readings = []
    for date, time in product(_DATES + _WORDED_DATES, _TIMES):
        if texts.drop_nulls().head(1).str.to_datetime(date + time, strict=False).count():
            read = texts.str.to_datetime(date + time, strict=False)
            if read.count() == texts.count():
                readings.append(distinct.in_rows(read))
    return readings
