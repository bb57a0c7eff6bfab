"""Naming what each trial belongs to: its scenario, phase, condition and factors."""

import re
from collections.abc import Sequence

import numpy as np
import polars as pl

from cuewise.core.arrays import NONE, distinct_rows, first_rows
from cuewise.log.columns import RESERVED, UNNAMED
from cuewise.tables.cells import looked_up
from cuewise.tables.sheet import Sheet
from cuewise.tables.values import as_enum, categories, codes_of, from_codes, labels


def unreserved(column: str) -> str:
    """Name a source's column so that it is not mistaken for one of the log's own."""
    return f"source_{column}" if column in RESERVED else column


def combined(columns: Sequence[pl.Series], named: bool = False) -> pl.Series:
    """Make one Enum of several, as `a, b`, or `x=a, y=b` if `named`; empty where all are."""
    if len(columns) == 1 and not named:
        return columns[0]
    codes = [codes_of(cells) for cells in columns]
    distinct, place = distinct_rows(np.stack(codes).T)
    parts = [
        from_codes(d, categories(c)).cast(pl.String).fill_null("")
        for c, d in zip(columns, distinct.T, strict=True)
    ]
    if named:
        parts = [f"{cells.name}=" + part for cells, part in zip(columns, parts, strict=True)]
    names = pl.select(pl.concat_str(parts, separator=", ")).to_series()
    if not names.is_unique().all():  # The names themselves hold commas.
        quoted = ['"' + part.str.replace_all('"', '""') + '"' for part in parts]
        names = pl.select(pl.concat_str(quoted, separator=", ")).to_series()
    if not named and (distinct[0] == NONE).all():
        names, place = names[1:], place - 1
    return from_codes(place, names)


def constant(name: str | None, rows: int) -> pl.Series:
    """Make an Enum column with one name, or none, throughout."""
    return pl.repeat(name, rows, dtype=pl.Enum([] if name is None else [name]), eager=True)


def grouping(sheet: Sheet, columns: Sequence[str], named: bool = False) -> pl.Series:
    """Name each row's phase or condition. Rows without one form a group of their own."""
    parts = [labels(sheet, column, empty=()).alias(unreserved(column)) for column in columns]
    if not any(part.count() for part in parts):
        return constant(UNNAMED, sheet.raw.height)
    groups = combined(parts, named and len(parts) > 1)
    if not groups.has_nulls():
        return groups
    names = dict.fromkeys([*categories(groups), "(empty)"])
    return groups.cast(pl.String).fill_null("(empty)").cast(pl.Enum(list(names)))


def in_order_met(cells: pl.Series) -> pl.Series:
    """Put an Enum's names in the order in which the rows first have them."""
    names = categories(cells)
    if len(names) < 2:
        return cells
    order = np.argsort(first_rows(codes_of(cells), len(names)), kind="stable")
    return looked_up(names.cast(pl.Enum(names[order])), cells.to_physical()).alias(cells.name)


def factor_levels(conditions: Sequence[str]) -> dict[str, list[str]]:
    """Read each factor's levels out of conditions named `a=x, b=y`; none if any is not."""
    levels: dict[str, list[str]] = {}
    for name in conditions:
        pairs = [pair.partition("=") for pair in re.split(r", ?(?=[^,=]+=)", name)]
        for factor, equals, level in pairs:
            if not equals or not factor.strip():
                return {}
            levels.setdefault(unreserved(factor.strip()), []).append(level.strip())
    return levels if all(len(own) == len(conditions) for own in levels.values()) else {}


def factors(condition: pl.Series) -> list[pl.Series]:
    """Give a column for each factor that the conditions name."""
    return [
        looked_up(as_enum(pl.Series(factor, levels)), condition.to_physical())
        for factor, levels in factor_levels(categories(condition).to_list()).items()
    ]
