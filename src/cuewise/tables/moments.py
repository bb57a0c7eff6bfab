"""Dates and times as learning platforms and spreadsheets write them."""

from itertools import product

import numpy as np
import polars as pl

from cuewise.tables.sheet import Sheet

_DATES = ("%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%m-%Y")
_SHORT_DATES = ("%d/%m/%y", "%m/%d/%y", "%d.%m.%y", "%d-%m-%y", "%y-%m-%d", "%y/%m/%d")
_WORDED_DATES = ("%d %B %Y", "%B %d %Y", "%d-%B-%Y", "%d-%B-%y", "%d %B %y")
_PADDING = {
    r"[,\s]+( ?at )?": " ",
    r"(\d)T(\d)": "$1 $2",
    r"(?i)^(mon|tue|wed|thu|fri|sat|sun)[a-z]* ": "",
    r"(\d)(st|nd|rd|th) ": "$1 ",
    r"(?i)(\d)([ap]m)": "$1 $2",
    r"(:\d\d(\.\d+)?( [AP]M)?) ?(Z|[A-Z]{3,4}|(GMT|UTC)?[+-]\d[\d:]*)$": "$1",
}
"""What is taken out before a time is read: commas, the weekday, `th` and the time zone."""
LIKE_A_DATE = (
    r"^\d\d?[./-]\d\d?[./-]\d\d|\d ?[AaPp][Mm]$|^(\p{L}+, )?(\p{L}+ \d+,|\d+\.? \p{L}+\.?) \d{4}"
)
_TIMES = ("", " %H:%M", " %H:%M:%S%.f", " %I:%M %p", " %I:%M:%S %p")


def moments(sheet: Sheet, column: str) -> list[pl.Series]:
    """Read a column in each format that fits all of it. `01/02/2026` fits two, and a name none."""
    distinct = sheet.distinct(column)
    texts = distinct.texts
    for padding, plain in _PADDING.items():
        texts = texts.str.replace_all(padding, plain)
    readings, first = [], texts.drop_nulls().head(1)
    for date, time in product(_DATES + _SHORT_DATES + _WORDED_DATES, _TIMES):
        if first.str.to_datetime(date + time, strict=False).count():
            read = texts.str.to_datetime(date + time, strict=False)
            # `%Y` also takes `26`, for a year of the Roman Empire.
            if read.count() == texts.count() and (read.dt.year() > 1000).all():
                readings.append(distinct.in_rows(read))
    # Taking a day for the year spreads a course over decades.
    brief = [read for read in readings if np.ptp(read.dt.year().drop_nulls().to_numpy()) <= 3]
    return brief or readings
