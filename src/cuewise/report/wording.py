"""Words and number formats that the report's sections share."""

import re
from collections.abc import Sequence
from typing import Any

import polars as pl

from cuewise.analysis.graded import unit_keys
from cuewise.analysis.study import Study
from cuewise.errors import counted

Row = dict[str, Any]

NOTHING = "\N{EN DASH}"
MOST_CONDITIONS = 8
"""With more conditions than this, a section shows the class as a whole."""
CATEGORY_WORDS = {
    "effective_exploitation": ("Effective exploitation", "right"),
    "effective_exploration": ("Effective exploration", "wrong, but a new try"),
    "ineffective_exploitation": ("Ineffective exploitation", "wrong after once being right"),
    "ineffective_exploration": ("Ineffective exploration", "the same wrong choice again"),
    "no_response": ("No response", "missed"),
}


def percent(share: float | None) -> str:
    """Write a share as a whole percentage, or a dash where there is none."""
    return NOTHING if share is None else f"{share:.0%}"


def number(value: float | None, digits: int = 2) -> str:
    """Write a number with so many decimals, or a dash where there is none."""
    return NOTHING if value is None else f"{value:z.{digits}f}".replace("-", "\N{MINUS SIGN}")


def points(difference: float | None, digits: int = 0) -> str:
    """Write a difference between two shares in percentage points, with its sign."""
    if difference is not None and round(100 * difference, digits) > 0:
        return "+" + number(100 * difference, digits)
    return number(None if difference is None else 100 * difference, digits)


def interval(low: float | None, high: float | None) -> str:
    """Write the interval of a difference, in points. One person alone gives none."""
    return NOTHING if low is None else f"{points(low, 1)} to {points(high, 1)}"


def people(count: int) -> str:
    """Write a number of people."""
    return counted(count, "person", "people")


def condition_words(condition: str) -> str:
    """Name a condition by its factors' levels alone, and never by a bare number."""
    levels = re.sub("(^|, )[^,=]+=", r"\1", condition)
    if any(character.isalpha() for character in levels):
        return levels
    return condition if "=" in condition else f"condition {condition}"


def with_condition(name: str, row: Row) -> str:
    """Put a row's condition after its name, in brackets, if its table has conditions."""
    return f"{name} ({condition_words(row['condition'])})" if "condition" in row else name


def by_condition(table: pl.DataFrame) -> dict[str, pl.DataFrame]:
    """Split a table by its conditions, under their names. One or too many give it whole, as ""."""
    if "condition" not in table.columns or table["condition"].n_unique() > MOST_CONDITIONS:
        return {"": table}
    parts = sorted(table.partition_by("condition"), key=lambda part: part["condition"][0])
    return {condition_words(part["condition"][0]): part for part in parts}


def unit_names(table: pl.DataFrame) -> list[str]:
    """Name each row's participant, with the condition if someone is there in several."""
    if "condition" not in table.columns or not table["participant"].is_duplicated().any():
        return table["participant"].to_list()
    pairs = table.select("participant", "condition").iter_rows()
    return [f"{who} ({condition_words(where)})" for who, where in pairs]


def for_each_unit(study: Study, table: pl.DataFrame) -> pl.DataFrame:
    """Give a table one row for each unit, in their order; it is empty for a unit that had none."""
    keys = unit_keys(study)
    return keys.join(table, keys.columns, "left", maintain_order="left")


def rows_by_unit(study: Study, table: pl.DataFrame, units: Sequence[int]) -> dict[int, list[Row]]:
    """Gather the rows of a table that belong to some units, under each one's number."""
    keys = unit_keys(study)
    chosen = keys.with_row_index("unit")[list(units)]
    rows = table.drop("unit", strict=False).join(chosen, keys.columns, maintain_order="left")
    return rows.rows_by_key("unit", named=True)


def count_of_units(study: Study, count: int) -> str:
    """Write a number of units, which are people unless someone is in several conditions."""
    if study.units["participant"].is_duplicated().any():
        return f"{counted(count, 'pairing')} of person and condition"
    return people(count)


def left_out(count: int) -> str:
    """Say how many people were left out of some means, because they left early."""
    return (
        "Left out of any figure for which they did under half of the usual trials: "
        f"{people(count)} who had not finished."
    )


def both_responses(study: Study) -> str:
    """Give a sentence to add to a caption about response times, if they are sums."""
    if not study.log.has("first_rt_ms"):
        return ""
    return " Where advice came between two responses, a trial's time is that of both."
