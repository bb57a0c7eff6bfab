"""From files or a frame to one sheet: the rows that `--where` keeps, before any roles."""

import hashlib
import os
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

from cuewise.errors import CuewiseError, UsageError, counted, listed
from cuewise.progress import Progress, silent
from cuewise.tables.cells import compact
from cuewise.tables.files import WORKBOOKS, File, gather, shared_depth
from cuewise.tables.formats import Piece, from_frame
from cuewise.tables.header import UNNAMED_COLUMN, Header
from cuewise.tables.padding import check_header, without_padding
from cuewise.tables.parsing import Loader
from cuewise.tables.records import Parser
from cuewise.tables.sheet import Part, Sheet
from cuewise.tables.text import key, letters
from cuewise.tables.where import Where as Where
from cuewise.tables.where import filters

Source = str | os.PathLike[str] | pl.DataFrame | pl.LazyFrame | Sequence[Any] | Any
"""A file, a folder, a Polars or pandas frame, or a list of them."""


def read_sheet(
    source: Source,
    *,
    where: Where = None,
    encoding: str | None = None,
    sheet: str | None = None,
    no_header: bool = False,
    header: Collection[str] = (),
    progress: Progress = silent,
    checksums: bool = False,
    parsers: Sequence[Parser] = (),
    completed: Callable[[Sheet], Sheet] = lambda sheet: sheet,
) -> Sheet:
    """Read any source as one table.

    `header` holds names that tell the header from a title. `parsers` read further formats, and
    `completed` may add columns, which `where` can then use.
    """
    conditions = list(filters(where))
    names = {letters(name) for name in (*header, *(condition.column for condition in conditions))}
    expected = Header({name for name in names if name and not name.isdigit()}, no_header)
    several = isinstance(source, list | tuple) and not (source and isinstance(source[0], dict))
    sources = list(source) if several else [source]  # type: ignore[arg-type]
    if not sources:
        raise UsageError("No log was given; name a file or a folder.")
    files, passed = gather(Path(one) for one in sources if isinstance(one, str | os.PathLike))
    files += [one for one in sources if isinstance(one, File)]
    frames = [one for one in sources if not isinstance(one, str | os.PathLike | File)]

    pieces = list(Loader(expected, encoding, sheet, parsers).load(files, progress))
    pieces += [from_frame(frame, str(number)) for number, frame in enumerate(frames, 1)]
    if not pieces:
        raise CuewiseError(
            f"{files[0].name}: there are no trials; check that it is the right file."
        )
    raw, parts = _stacked(pieces)
    notes = [part.note for part in parts if part.note]
    if passed:
        notes.append(f"Passed over {counted(len(passed), 'file')}: {listed(passed, 4)}.")
    stored = tuple(dict.fromkeys(file.stored.absolute() for file in files if file.stored))
    sums = _checksums(stored) if checksums else {}
    doubts = tuple(part.doubt for part in parts if part.doubt)
    rows = Sheet(raw, parts, notes=tuple(notes), doubts=doubts, checksums=sums, sources=stored)
    rows = completed(without_padding(rows))
    saved_as_rows = parts[0].separator or (files and files[0].path.suffix.lower() in WORKBOOKS)
    if saved_as_rows and not no_header:
        check_header(rows, expected)
    for condition in conditions:
        rows = condition.applied(rows)
    return rows


def _checksums(paths: Sequence[Path]) -> dict[str, str]:
    """Hash each file, under its name within the folder that holds them all."""
    shared = shared_depth(paths)
    sums = {}
    for path in paths:
        with path.open("rb") as stream:
            sums["/".join(path.parts[shared:])] = hashlib.file_digest(stream, "sha256").hexdigest()
    return sums


def _stacked(pieces: Sequence[Piece]) -> tuple[pl.DataFrame, list[Part]]:
    """Stack tables, matching headers that differ in case only."""
    spelling: dict[str, str] = {}
    tables, parts = [], []
    for table, own in pieces:
        usual = {name: spelling.setdefault(key(name), name) for name in table.columns}
        if len(set(usual.values())) < len(usual):  # As with both `feedback` and `Feedback`.
            usual = {}
        tables.append(table.rename(usual))
        parts += [replace(part, columns=[usual.get(c, c) for c in part.columns]) for part in own]
    for part in parts:
        if not part.rows:
            raise CuewiseError(
                f"{part.name}: there are no rows under the header; check that it is the right "
                "file, and whole."
            )
    raw = tables[0]
    if len(tables) > 1:  # A column whose type differs between the tables becomes text.
        kinds = Counter(name for name, _ in {it for table in tables for it in table.schema.items()})
        mixed = pl.selectors.by_name([name for name in kinds if kinds[name] > 1], require_all=False)
        raw = compact(
            pl.concat([t.lazy().cast({mixed: pl.String}) for t in tables], how="diagonal")
        )
    blank = [c.name for c in raw if c.name.startswith(UNNAMED_COLUMN) and not c.count()]
    return (raw.drop(blank) if len(blank) < raw.width else raw), parts
