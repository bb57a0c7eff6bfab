"""From files to tables. Small files of one layout are parsed together, which is much quicker."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, groupby
from typing import Any, NamedTuple

from cuewise.errors import CuewiseError
from cuewise.progress import Progress
from cuewise.tables import delimited, formats, records
from cuewise.tables.cells import compact
from cuewise.tables.delimited import Layout, find_layout
from cuewise.tables.file_text import LARGE_BYTES, FileText, left_on_disk, loaded_text
from cuewise.tables.files import PARQUET, STATISTICS, WORKBOOKS, File
from cuewise.tables.formats import Piece
from cuewise.tables.header import Header
from cuewise.tables.sheet import Part
from cuewise.tables.text import as_utf8

_NOT_TABLES = {
    rb"%PDF-": "a PDF; give the table of trials itself",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]": "a picture; give the table of trials itself",
    rb"(?i)\s*<(!doctype|html|\?xml)": "a web page or XML; download the data itself, as CSV",
    rb"\x1f\x8b": "compressed with gzip; unpack it first",
    rb"SQLite format 3": "a database; write its log with `cuewise export`",
    rb"MATLAB \d|\x80[\x02-\x05]": "in a program's own format; export it as CSV",
    rb"version https://git-lfs": "a Git LFS pointer; fetch the file itself with `git lfs pull`",
}


class _Unparsed(NamedTuple):
    """A file's text with its layout, or else a result's records."""

    part: Part
    content: Any
    layout: Layout | None


@dataclass
class Loader:
    """Reads files as the user's options say."""

    header: Header
    encoding: str | None = None
    sheet: str | None = None
    parsers: Sequence[records.Parser] = ()
    _layouts: dict[bytes, Layout] = field(default_factory=dict)
    """By first line, where that is the header."""

    def load(self, files: Sequence[File], progress: Progress) -> Iterator[Piece]:
        """Give the files' tables, in the files' order."""
        batch: list[_Unparsed] = []
        size = 0
        for done, file in enumerate(files):
            progress("Reading", done, len(files))
            on_disk = None if self.encoding else left_on_disk(file)
            data = on_disk.loaded if on_disk else file.read()
            piece = self._binary(file, data)
            if piece or on_disk or size > LARGE_BYTES:
                yield from _parsed(batch)
                batch, size = [], 0
            if piece:
                yield piece
            elif on_disk:
                yield from _parsed(list(self._text(file, on_disk)))
            else:
                batch += self._text(file, self._decoded(file, data))
                size += len(data)
        yield from _parsed(batch)

    def _decoded(self, file: File, data: bytes) -> FileText:
        return loaded_text(as_utf8(data, file.name, self.encoding))

    def _binary(self, file: File, data: bytes) -> Piece | None:
        """Read a file that is not text."""
        ending, start = file.path.suffix.lower(), data[:256]
        if start.startswith(b"PAR1") or ending in PARQUET:
            return formats.parquet(file, data)
        # Many a file that ends in .xls is really text.
        if start.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")) or ending in WORKBOOKS - {".xls"}:
            return formats.workbook(file, data, self.header, self.sheet)
        if ending in STATISTICS:
            return formats.statistics(file, data, self.header, self.sheet)
        for signature, what in _NOT_TABLES.items():
            if re.match(signature, start):
                raise CuewiseError(f"{file.name}: this is {what}.")
        return None

    def _text(self, file: File, text: FileText) -> Iterator[_Unparsed]:
        for parser in self.parsers:
            if (results := parser(text, file)) is not None:
                for result in results:
                    part = Part(file.name, "", 0, (), result.place, file.path, doubt=result.doubt)
                    yield _Unparsed(replace(part, from_records=True), result.records, None)
                return
        data = text.loaded
        first_line = data[: data.find(b"\n") + 1]
        layout = self._layouts.get(first_line) or find_layout(data, file.name, self.header)
        if layout.lines_above == 1 and first_line:
            self._layouts[first_line] = layout

        def place(row: int) -> str:  # It is seldom needed, so it reads the file again.
            return f"{file.name}:{layout.line_of(self._decoded(file, file.read()), row)}"

        part = Part(file.name, "", 0, layout.names, place, file.path, layout.separator)
        yield _Unparsed(part, text, layout)


def _parsed(batch: Sequence[_Unparsed]) -> Iterator[Piece]:
    for layout, alike in groupby(batch, lambda unparsed: unparsed.layout):
        parts, contents, _ = zip(*alike, strict=True)
        named = [(part.name, content) for part, content in zip(parts, contents, strict=True)]
        if layout:
            table, sizes = delimited.parse(named, layout)
            columns = [list(layout.names)] * len(parts)
        else:
            columns = [records.fields(rows, name) for name, rows in named]
            names = list(dict.fromkeys(chain.from_iterable(columns)))
            table, sizes = compact(records.as_table(named, names).lazy()), list(map(len, contents))
        columns = [[name.strip() for name in own] for own in columns]
        sized = zip(parts, sizes, columns, strict=True)
        yield table, [replace(part, rows=rows, columns=own) for part, rows, own in sized]
