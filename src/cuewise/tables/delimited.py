"""CSV and its kin. A ragged row is refused, since its cells may be in the wrong columns."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
import polars as pl

from cuewise.errors import CuewiseError, counted
from cuewise.tables.cells import compact
from cuewise.tables.header import TOP_ROWS, UNNAMED_COLUMN, Header

_SEPARATORS = "\t;|, "
"""A header that holds several of these is split at the earliest."""
_TOP_BYTES = 2**18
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

    def top(self, data: bytes) -> bytes:
        """Give the lines above the first row."""
        return b"".join(islice(io.BytesIO(data), self.lines_above))

    def rows(self, data: bytes) -> Iterator[tuple[int, list[str]]]:
        """Give each row under the header, with the line that it starts on."""
        lines = islice(map(bytes.decode, io.BytesIO(data)), self.lines_above, None)
        reader = csv.reader(lines, delimiter=self.separator, skipinitialspace=True)
        start = 1
        for row in reader:
            yield self.lines_above + start, row
            start = reader.line_num + 1

    def line_of(self, data: bytes, row: int) -> int:
        """Find the line of a row, which is numbered from 0."""
        return next(islice(self.rows(data), row, None), (self.lines_above + row + 1,))[0]


def find_layout(data: bytes, name: str, header: Header) -> Layout:
    """Find a file's separator and header."""
    top = data[:_TOP_BYTES].decode(errors="ignore")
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


def parse(files: Sequence[tuple[str, bytes]], layout: Layout) -> tuple[pl.DataFrame, list[int]]:
    """Parse named files of one layout as one table; also count each file's rows."""
    (_, first), *others = files
    between = f"{_END}{layout.separator * (len(layout.names) - 1)}\n".encode()
    bodies = [data.removeprefix(layout.top(data)) for _, data in others]
    table = _regular(between.join(map(_with_line_end, [first, *bodies])), layout)
    if table is not None and (ends := table.to_series(0).eq_missing(_END)).sum() == len(others):
        sizes = np.diff([-1, *ends.arg_true(), table.height]) - 1
        return (table.filter(~ends) if others else table), sizes.tolist()
    tables = [_irregular(name, data, layout) for name, data in files]
    return compact(pl.concat(tables).lazy()), [table.height for table in tables]


def _with_line_end(data: bytes) -> bytes:
    return data if data.endswith(b"\n") or not data else data + b"\n"


def _regular(data: bytes, layout: Layout) -> pl.DataFrame | None:
    """Parse strict CSV whose rows are all whole. Anything else gives None."""
    separator, above, quoted = layout.separator, layout.lines_above, b'"' in data
    if quoted and f'{separator} "'.encode() in data:
        return None
    try:
        rows = pl.scan_csv(
            data, has_header=False, separator=separator, skip_lines=above, schema=layout.schema
        )
        table = compact(rows)
    except pl.exceptions.PolarsError:
        return None
    if not table.to_series(-1).has_nulls():
        return table
    # Polars fills a short row with nulls, so only the count of separators shows that it was short.
    separators = data.count(separator.encode()) - layout.top(data).count(separator.encode())
    if quoted:
        inside = pl.all().cast(pl.String).str.count_matches(separator, literal=True).sum()
        separators -= sum(table.select(inside).row(0))
    return table if separators == table.height * (table.width - 1) else None


def _irregular(name: str, data: bytes, layout: Layout) -> pl.DataFrame:
    """Parse a file with blank lines, comments or stray quotation marks, or name its ragged row."""
    *rows, (line, last) = layout.rows(_with_line_end(data) + _END.encode())
    if last != [_END]:
        raise CuewiseError(
            f"{name}:{line}: a quotation mark opens here and never closes; close it, or check that "
            "the file is whole."
        )
    width = len(layout.names)
    named = width
    while named > 1 and layout.names[named - 1].startswith(UNNAMED_COLUMN):
        named -= 1
    shortest = min((len(row) for _, row in rows if len(row) >= named), default=width)
    for line, row in rows:
        # Separators may trail every row. Where they trail only some, those rows are shifted.
        padded = len(row) == shortest and not "".join(row[named:]).strip()
        if len(row) < named or (len(row) > width and not padded):
            if not _NO_ROW.match("".join(row).strip()):
                raise _ragged(f"{name}:{line}", len(row), layout.names)
            row.clear()
        row[:] = (row + [""] * width)[:width]
    return pl.DataFrame([row for _, row in rows], layout.schema, orient="row")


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
