"""Points in place of right and wrong."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from cuewise.errors import counted
from cuewise.log.state import Reading
from cuewise.tables import values
from cuewise.tables.cells import blanked
from cuewise.tables.contents import not_marked
from cuewise.tables.guessing import columns_named
from cuewise.tables.sheet import Sheet
from cuewise.tables.words import NOTHING

MOST = "most points"
_NAMES_FOR_MOST = "mostpoints maxpoints maxscore possiblepoints pointspossible outof"


def points_and_most(
    sheet: Sheet, column: str, missing: Sequence[str]
) -> tuple[pl.Series, pl.Series]:
    """Read points. Where a cell says `1 / 2`, also give the most that there were to get."""
    texts = values.without(sheet.text(column), (*NOTHING, *missing))
    texts = blanked(texts, not_marked(texts))
    parts = texts.str.extract_groups(r"(?s)^(.*?)(?:/\s*([\d.,]+))?$").struct.unnest()
    points, most = (values.numbers(sheet.having(it.alias(column)), column) for it in parts)
    return points, most


def as_marks(reading: Reading) -> None:
    """Mark a trial right if it got full points: as stated, or else the most that anyone got."""
    sheet, roles, column = reading.sheet, reading.roles, reading.column("points")
    points, most = points_and_most(sheet, column, reading.missing)
    for stated in columns_named(sheet, [_NAMES_FOR_MOST])[:1]:
        most = most.fill_null(values.numbers(sheet, stated))
        sheet = replace(sheet, raw=sheet.raw.drop(stated))  # Or it would pass for a cue.
    reading.units["correct"] = "right if it has full points"
    if most.has_nulls():
        reading.units["correct"] = "right if it has the most points that anyone got"
        shown = sheet.raw.select(roles["scenario"]).hash_rows() if roles["scenario"] else 0
        trials = pl.DataFrame({"points": points, "shown": shown})
        most = most.fill_null(trials.select(pl.max("points").over("shown")).to_series())
    full = (points >= most) & (points > 0)
    if partial := int(((points > 0) & ~full).sum()):
        reading.doubts.append(f"Partial credit counts as wrong, on {counted(partial, 'trial')}.")
    reading.sheet = sheet.having(full.cast(pl.Int8).alias(column))
    roles["correct"], roles["points"] = [column], []
