"""CSV and its kin. A ragged row is refused, since its cells may be in the wrong columns."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice

import numpy as np
import polars as pl

from cuewise.errors import CuewiseError, counted
from cuewise.tables.cells import compact, texts_in
from cuewise.tables.file_text import TOP_BYTES, FileText, loaded_text
from cuewise.tables.header import TOP_ROWS, UNNAMED_COLUMN, Header

_SEPARATORS = "\t;|, "
"""A header that holds several of these is split at the earliest."""
_BATCH_ROWS = 2**12
_END = "\x1e"
"""Marks the end of a file's rows. It is ASCII's record separator, which no table holds."""
_NO_ROW = re.compile(r"$|#|```|END OF FILE$")

csv.field_size_limit(max(csv.field_size_limit(), 2**28))  # jsPsych keeps pictures in cells.


@dataclass(frozen=True)
class Layout:
    """How a file is laid out."""

    separator: str
    names: tuple[str, ...]
    lines_above: int
    """The lines above the first row, the header among them."""

    @property
    def schema(self) -> dict[str, type[pl.String]]:
        """Every column is read as text, so that `007` stays as it is."""
        return dict.fromkeys(self.names, pl.String)

    def top(self, text: FileText) -> bytes:
        """Give the lines above the first row."""
        return b"".join(islice(io.BytesIO(text.loaded), self.lines_above))

    def rows(self, text: FileText, after: Iterable[str] = ()) -> Iterator[tuple[int, list[str]]]:
        """Give each row under the header, and in any lines `after`, with the line it starts on."""
        with text.as_lines() as stream:
            lines = chain(islice(stream, self.lines_above, None), after)
            reader = csv.reader(lines, delimiter=self.separator, skipinitialspace=True)
            start = 1
            for row in reader:
                yield self.lines_above + start, row
                start = reader.line_num + 1

    def line_of(self, text: FileText, row: int) -> int:
        """Find the line of a row, which is numbered from 0."""
        return next(islice(self.rows(text), row, None), (self.lines_above + row + 1,))[0]


def find_layout(data: bytes, name: str, header: Header) -> Layout:
    """Find a file's separator and header."""
    top = data[:TOP_BYTES].decode(errors="ignore")
    if not top.strip():
        raise CuewiseError(f"{name}: the file is empty; check that it is the right one.")
    separator = _separator(top.split("\n")[:TOP_ROWS], header)
    reader = csv.reader(io.StringIO(top), delimiter=separator, skipinitialspace=True)
    rows = [(row, reader.line_num) for row in islice(reader, TOP_ROWS)]
    above, names = header.locate([row for row, _ in rows])
    return Layout(separator, tuple(names), rows[above - 1][1] if above else 0)


def _separator(lines: Sequence[str], header: Header) -> str:
    """Sniff the line that looks most like a header, since titles and decimal commas mislead."""
    cells = {line: re.split(r"[\t;|,]", line) for line in lines if line.strip()}
    likeness = {line: (header.matches(own), len(own) > 1) for line, own in cells.items()}
    line = max(likeness, key=likeness.__getitem__, default="")
    sniffer = csv.Sniffer()
    sniffer.preferred = list(_SEPARATORS)
    try:
        return sniffer.sniff(re.sub(r'"[^"]*"|\([^()]*\)', "x", line[:4000]), _SEPARATORS).delimiter
    except csv.Error:  # There is one column only.
        return ","


def parse(files: Sequence[tuple[str, FileText]], layout: Layout) -> tuple[pl.DataFrame, list[int]]:
    """Parse named files of one layout as one table; also count each file's rows."""
    first, *others = (text for _, text in files)
    table = _regular(_joined(first, others, layout) if others else first, layout)
    if table is not None and (ends := table.to_series(0).eq_missing(_END)).sum() == len(others):
        sizes = np.diff([-1, *ends.arg_true(), table.height]) - 1
        return (table.filter(~ends) if others else table), sizes.tolist()
    tables = [_irregular(name, text, layout) for name, text in files]
    return compact(pl.concat(tables).lazy()), [table.height for table in tables]


def _joined(first: FileText, others: Sequence[FileText], layout: Layout) -> FileText:
    """Put small files under one header, with a row that marks the end of each but the last."""
    between = f"{_END}{layout.separator * (len(layout.names) - 1)}\n".encode()
    bodies = [text.loaded.removeprefix(layout.top(text)) for text in others]
    return loaded_text(between.join(map(_with_line_end, [first.loaded, *bodies])))


def _with_line_end(data: bytes) -> bytes:
    return data if data.endswith(b"\n") or not data else data + b"\n"


def _regular(text: FileText, layout: Layout) -> pl.DataFrame | None:
    """Parse strict CSV whose rows are all whole or blank. Anything else gives None."""
    scan = partial(
        pl.scan_csv,
        has_header=False,
        separator=layout.separator,
        skip_lines=layout.lines_above,
        schema=layout.schema,
    )
    start = None if text.quoted else scan(text.loaded)  # It could end inside a quoted value.
    try:
        with text.as_bytes() as stream:
            table = compact(scan(stream), start=start)
    except pl.exceptions.PolarsError:
        return None
    # Polars does not take a quotation mark after a space as opening a value.
    if text.quoted and any(texts_in(cells).str.starts_with(' "').any() for cells in table):
        return None
    return None if _has_short_rows(table, text, layout) else table


def _has_short_rows(table: pl.DataFrame, text: FileText, layout: Layout) -> bool:
    """Look for missing separators, since Polars fills a short row with nulls in silence."""
    if not table.to_series(-1).has_nulls():
        return False
    separator, in_a_row, top = layout.separator, table.width - 1, loaded_text(layout.top(text))
    separators = text.count(separator) - top.count(separator)
    if text.quoted:
        separators -= _count_in_cells(table, f"[{separator}]")
    if separators == table.height * in_a_row:
        return False
    blank_lines = text.blank_lines() - top.blank_lines()
    if text.quoted:
        blank_lines -= _count_in_cells(table, r"(?m)^\r?\n")
    return separators != (table.height - blank_lines) * in_a_row


def _count_in_cells(table: pl.DataFrame, pattern: str) -> int:
    holding = (cells for cells in table if texts_in(cells).str.contains(pattern).any())
    return sum(int(cells.cast(pl.String).str.count_matches(pattern).sum()) for cells in holding)


def _irregular(name: str, text: FileText, layout: Layout) -> pl.DataFrame:
    """Parse a file with comments or stray quotation marks, or name its ragged row."""
    rows, batches = _of_one_width(name, text, layout), [pl.DataFrame(schema=layout.schema)]
    while batch := list(islice(rows, _BATCH_ROWS)):
        batches.append(pl.DataFrame(batch, layout.schema, orient="row"))
    return pl.concat(batches)


def _of_one_width(name: str, text: FileText, layout: Layout) -> Iterator[list[str]]:
    width = len(layout.names)
    named = width
    while named > 1 and layout.names[named - 1].startswith(UNNAMED_COLUMN):
        named -= 1
    shortest = min((n for n in _row_lengths(name, text, layout) if n >= named), default=width)
    for line, row in layout.rows(text):
        # Separators may trail every row. Where they trail only some, those rows are shifted.
        padded = len(row) == shortest and not "".join(row[named:]).strip()
        if len(row) < named or (len(row) > width and not padded):
            if not _NO_ROW.match("".join(row).strip()):
                raise _ragged(f"{name}:{line}", len(row), layout.names)
            row.clear()
        yield (row + [""] * width)[:width]


def _row_lengths(name: str, text: FileText, layout: Layout) -> list[int]:
    """Count each row's fields, and refuse a last row that a quotation mark leaves open."""
    lengths = []
    for last in layout.rows(text, after=[_END]):
        lengths.append(len(last[1]))
    line, row = last
    if row != [_END]:
        raise CuewiseError(
            f"{name}:{line}: a quotation mark opens here and never closes; close it, or check that "
            "the file is whole."
        )
    return lengths[:-1]


def _ragged(place: str, fields: int, names: Sequence[str]) -> CuewiseError:
    start = f"{place}: this row has {counted(fields, 'field')} and the header has {len(names)}"
    if fields < len(names):
        return CuewiseError(
            f"{start}, so column {names[fields]} is missing; complete or remove the row, and "
            "check that the file is not cut short."
        )
    return CuewiseError(
        f"{start}; remove what is extra, or put quotation marks around a value that holds the "
        "separator, and double any quotation marks inside it."
    )
