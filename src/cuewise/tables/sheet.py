"""A table as it was read, before any column has a role, and where each of its rows came from."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path, PurePath

import numpy as np
import polars as pl

from cuewise.core.arrays import Ints
from cuewise.errors import CuewiseError, counted, listed, suggestion
from cuewise.tables.cells import Distinct, blanked, encoded
from cuewise.tables.header import GUARDED
from cuewise.tables.text import key


@dataclass(frozen=True)
class Part:
    """The rows that came from one file, or from one result in a file."""

    name: str
    person: str
    """Who the rows belong to, where the source says so outside its columns."""
    rows: int
    columns: Collection[str]
    place: Callable[[int], str]
    """Names the place of a row, numbered from 0 within the part."""
    path: PurePath | None = None
    separator: str = ""
    from_records: bool = False
    note: str = ""
    doubt: str = ""


@dataclass(frozen=True, eq=False)
class Sheet:
    """The rows of one or more files, or of a frame."""

    raw: pl.DataFrame
    """The cells as they came, in any type."""
    parts: Sequence[Part]
    origin: Ints | None = None
    """Each row's number among all that were read, once some are left out."""
    left_out: tuple[tuple[int, str], ...] = ()
    notes: tuple[str, ...] = ()
    """What to add to the account."""
    doubts: tuple[str, ...] = ()
    checksums: dict[str, str] = field(default_factory=dict)
    sources: tuple[Path, ...] = ()
    as_read: "Sheet | None" = None
    """The sheet before any row was left out."""
    _distinct: dict[str, Distinct] = field(default_factory=dict)

    @cached_property
    def table(self) -> pl.DataFrame:
        """Every column as text without stray spaces; an empty cell is null."""
        return pl.DataFrame([self.text(column) for column in self.raw.columns])

    @property
    def name(self) -> str:
        """What to call the source in a message."""
        return listed(dict.fromkeys(part.name for part in self.parts), most=1)

    @property
    def account(self) -> tuple[str, ...]:
        """Sentences on the rows read and left out."""
        read = sum(part.rows for part in self.parts)
        left = [f"Left out {counted(rows, 'row')}: {why}." for rows, why in self.left_out]
        return (f"Read {counted(read, 'row')} from {self.name}.", *left, *self.notes)

    @cached_property
    def decimal_comma(self) -> bool:
        """Whether the files are of the kind that is saved where a comma marks decimals."""
        return any(part.separator == ";" for part in self.parts)

    @cached_property
    def part(self) -> Ints:
        """Each row's part."""
        part = np.repeat(np.arange(len(self.parts), dtype=np.uint32), [p.rows for p in self.parts])
        return part if self.origin is None else part[self.origin]

    def place(self, row: int) -> str:
        """Name a row's file and line."""
        row = int(row if self.origin is None else self.origin[row])
        for part in self.parts:
            if row < part.rows:
                return part.place(row)
            row -= part.rows
        return self.name

    def fault(self, row: int, column: str, problem: str) -> CuewiseError:
        """Word an error about one cell; `problem` follows its value."""
        value = self.tidy(self.raw[column].slice(row, 1))[0]
        holds = "is empty" if value is None else f"holds {shortened(value, 60)!r}"
        return CuewiseError(f"{self.place(row)}: column {column} {holds}{problem}")

    def find(self, name: str) -> str | None:
        """Find a header: spelled exactly, else in another case or with other spaces."""
        alike = [name] if name in self.raw.schema else self._headers.get(_loose(name), [])
        if alike and f"{alike[0]} (2)" in self.raw.schema:
            alike = [alike[0], f"{alike[0]} (2)"]
        if any(not self.text(alike[0]).equals(self.text(other)) for other in alike[1:]):
            raise CuewiseError(
                f"{self.name}: {name} could be the column {listed(alike, last='or')}, and they "
                "differ; rename all but one."
            )
        return alike[0] if alike else None

    def column(self, name: str) -> str:
        """Find a header that must be there."""
        if header := self.find(name):
            return header
        raise CuewiseError(
            f"{self.name}: there is no column {name!r}; {suggestion(name, self.raw.columns)}"
        )

    def columns(self, names: Sequence[str]) -> list[str]:
        """Find the headers of a list that was split at commas, which a header may hold too."""
        headers, names = [], list(names)
        while names:
            ends = range(min(len(names), 8), 1, -1)
            end = next((end for end in ends if self.find(",".join(names[:end]))), 1)
            headers.append(self.column(",".join(names[:end])))
            del names[:end]
        return list(dict.fromkeys(headers))

    @cached_property
    def _headers(self) -> dict[str, list[str]]:
        headers: dict[str, list[str]] = {}
        for column in self.raw.columns:
            headers.setdefault(_loose(column), []).append(column)
        return headers

    def keep(self, kept: pl.Series, why: str) -> "Sheet":
        """Leave out the rows that are not marked, and say why in the account."""
        if kept.all():
            return self
        sheet = self.with_rows(self.raw.filter(kept), kept.arg_true().to_numpy())
        left_out = (*self.left_out, (len(kept) - sheet.raw.height, why))
        return replace(sheet, left_out=left_out, as_read=self.as_read or self)

    def with_rows(self, raw: pl.DataFrame, rows: Ints) -> "Sheet":
        """Replace the table by one whose rows came from these rows."""
        origin = rows if self.origin is None else self.origin[rows]
        return replace(self, raw=raw, origin=origin, _distinct={})

    def doubting(self, doubt: str) -> "Sheet":
        """Add a doubt about how the rows were read."""
        return replace(self, doubts=(*self.doubts, doubt))

    def having(self, *columns: pl.Series) -> "Sheet":
        """Add or replace columns."""
        changed = {column.name for column in columns}
        known = {name: own for name, own in self._distinct.copy().items() if name not in changed}
        return replace(self, raw=self.raw.with_columns(columns), _distinct=known)

    def tidy(self, cells: pl.Series) -> pl.Series:
        """Turn cells into text without stray spaces or the guard against formulas."""
        texts = (cells.fill_nan(None) if cells.dtype.is_float() else cells).cast(pl.String)
        texts = texts.str.strip_chars()
        if texts.str.contains(r"^'|\r").any() and any(part.separator for part in self.parts):
            texts = texts.str.replace(GUARDED, "$1").str.replace_all("\r\n", "\n", literal=True)
        return blanked(texts, texts == "")

    def text(self, column: str) -> pl.Series:
        """Give one column of `table`."""
        if not isinstance(self.raw[column].dtype, pl.Categorical | pl.Enum):
            return self.tidy(self.raw[column])
        distinct = self.distinct(column)
        return distinct.in_rows(distinct.texts)

    def distinct(self, column: str) -> Distinct:
        """Split a column into its tidied texts and codes. A text that no row has is null."""
        if column not in self._distinct:
            texts, codes = encoded(self.raw[column])
            split = Distinct(self.tidy(texts).alias(column), codes, self.decimal_comma)
            self._distinct.setdefault(column, split)  # Another thread may have been first.
        return self._distinct[column]


def _loose(header: str) -> str:
    return re.sub(r" ?([,:]) ?", r"\1", key(header)).replace(" ", "_")


def shortened(text: str, most: int) -> str:
    """Cut a long text for a message."""
    return text if len(text) <= most else f"{text[: most - 3]}..."
