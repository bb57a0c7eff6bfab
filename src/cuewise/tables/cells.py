"""A column's cells, and how to store and read each of its different texts only once."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import cast

import numpy as np
import polars as pl

from cuewise.core.arrays import Ints
from cuewise.tables.text import ENDING, FULL_WIDTH

_SAMPLE = 2**12


@dataclass(frozen=True, eq=False)
class Distinct:
    """A column as its distinct texts, and each row's place among them.

    Work on the few texts is then quick, however many rows there are.
    """

    texts: pl.Series
    codes: pl.Series
    decimal_comma: bool

    @cached_property
    def names(self) -> pl.Series:
        """The texts as `identifiers`."""
        return identifiers(self.texts, self.decimal_comma)

    @cached_property
    def keys(self) -> pl.Series:
        """The names in the form in which they are compared."""
        return keys(self.names)

    @property
    def varies_in_case(self) -> bool:
        """Whether two names differ in case or spaces only."""
        return self.keys.n_unique() < self.names.n_unique()

    @property
    def tallies(self) -> Ints:
        """The number of rows that have each text."""
        return tallies(self.codes, len(self.texts))

    def names_without(self, marks: Collection[str]) -> pl.Series:
        """Give the names, but empty those whose key is one of `marks`."""
        return blanked(self.names, self.keys.is_in(list(marks))) if marks else self.names

    def in_rows(self, values: pl.Series) -> pl.Series:
        """Give each row the value that stands in the place of its text."""
        return looked_up(values, self.codes)

    def first(self, marked: pl.Series) -> int | None:
        """Find the first row whose text is marked."""
        return int(self.in_rows(marked).arg_true()[0]) if marked.any() else None


def keys(texts: pl.Series) -> pl.Series:
    """Give the `key` of each text."""
    if not texts.str.contains(r"[^ -~]|\.|  |^ | $").any():  # As with most names, only case counts.
        return texts.str.to_lowercase()
    plain = texts.str.normalize("NFC").str.replace_many(FULL_WIDTH).str.to_lowercase()
    return plain.str.replace_all(r"\s+", " ").str.replace(ENDING, "$1$2")


def identifiers(texts: pl.Series, decimal_comma: bool) -> pl.Series:
    """Write `13.000` as `13`, and leave `007` alone."""
    if not texts.str.contains(r"[^\x00-\x7f]|[.,]").any():
        return texts
    if decimal_comma:
        texts = texts.str.replace(r"^(-?\d+),(\d+)$", "$1.$2")
    plain = texts.str.normalize("NFC").str.replace_all("\xa0", " ", literal=True)
    return plain.str.replace(r"^(-?\d+)\.0+$", "$1")


def looked_up(values: pl.Series, places: pl.Series | Ints) -> pl.Series:
    """Give the value at each place. A frame does this in half the time of `Series.gather`."""
    return values.to_frame()[pl.Series(places).cast(pl.UInt32)].to_series().rechunk()


def tallies(codes: pl.Series, size: int) -> Ints:
    """Count the rows that have each code."""
    return np.bincount(codes.drop_nulls().to_numpy(), minlength=size)


def encoded(cells: pl.Series) -> tuple[pl.Series, pl.Series]:
    """Give a column's different values as text, and each row's place among them."""
    low, high = (cells.min(), cells.max()) if cells.dtype.is_integer() else (None, None)
    if isinstance(low, int) and isinstance(high, int) and high - low <= len(cells) and high < 2**62:
        size = high - low + 1
        codes = (cells.cast(pl.Int64) - low if low else cells).cast(pl.UInt32, wrap_numerical=True)
        met = _met(codes, size)
        places, texts = met, met.cast(pl.Int64) + low
    else:
        if not isinstance(cells.dtype, pl.Categorical | pl.Enum):
            cells = (cells.fill_nan(None) if cells.dtype.is_float() else cells).cast(pl.String)
            cells = cells.cast(own_categories())
        codes = cells.to_physical()
        size = cast(int, codes.max() or 0) + 1
        texts = _met(cells, size)
        places = texts.to_physical()
    return pl.Series(dtype=pl.String).clear(size).scatter(places, texts.cast(pl.String)), codes


def _met(cells: pl.Series, most: int) -> pl.Series:
    """List a column's different values. A sample of its rows usually has all that there can be."""
    met = cells.head(_SAMPLE).unique().drop_nulls()
    for step in (17, 1):  # A prime, so as not to keep in step with the trials' numbers.
        if len(met) < most and len(cells) > _SAMPLE:
            met = cells.gather_every(step).unique().drop_nulls()
    return met


def is_text(cells: pl.Series) -> bool:
    """Tell whether a column holds text. `==` would miss a Categorical with its own categories."""
    return isinstance(cells.dtype, pl.String | pl.Categorical | pl.Enum)


def texts_in(cells: pl.Series) -> pl.Series:
    """Give the texts of a column that `compact` made, without going through its rows if it can."""
    kind = cells.dtype
    return kind.categories.to_series() if isinstance(kind, pl.Categorical) else cells


def own_categories() -> pl.Categorical:
    """Make a type for one column's repeated texts, which shares its codes with no other."""
    return pl.Categorical(pl.Categories.random())


def blanked(cells: pl.Series, marked: pl.Series) -> pl.Series:
    """Empty the marked cells."""
    return cells.zip_with(~marked.fill_null(False), cells.clear(1)) if marked.any() else cells


def compact(
    rows: pl.LazyFrame, *, start: pl.LazyFrame | None = None, hashed: bool = False
) -> pl.DataFrame:
    """Collect a table, storing the texts that repeat only once.

    The first rows show which columns repeat. `start` gives them, where that is quicker.
    Comparing a cell with a few usual texts is quicker than hashing it, unless the source has
    `hashed` its texts already, as Parquet has.
    """
    columns = []
    for cells in (rows if start is None else start).head(1024).collect().select(pl.col(pl.String)):
        usual = cells.drop_nulls().unique()
        if 4 * len(usual) <= len(cells):
            column, kind = pl.col(cells.name), own_categories()
            coded = column.cast(kind)
            for text in () if hashed or len(usual) > 4 or len(cells) < 1024 else usual:
                coded = pl.when(column == text).then(pl.lit(text, kind)).otherwise(coded)
            columns.append(coded.alias(cells.name))
    return rows.with_columns(columns).collect()
