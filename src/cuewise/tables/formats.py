"""Tables that a library reads: workbooks, Parquet, the files of R, Stata and SPSS, and frames."""

from dataclasses import replace
from io import BytesIO
from typing import Any, TypeVar

import polars as pl

from cuewise.errors import CuewiseError, UsageError, listed, suggestion
from cuewise.tables.cells import compact
from cuewise.tables.files import File, checked_archive
from cuewise.tables.header import TOP_ROWS, Header, headers
from cuewise.tables.sheet import Part
from cuewise.tables.text import key

Piece = tuple[pl.DataFrame, list[Part]]
"""A table, and the files or results that its rows came from."""
_Rows = TypeVar("_Rows", pl.DataFrame, pl.LazyFrame)


def _whole(table: pl.DataFrame, file: File) -> Part:
    def place(row: int) -> str:
        return f"{file.name}, row {row + 1}"

    return Part(file.name, "", table.height, table.columns, place, file.path)


def workbook(file: File, data: bytes, header: Header, wanted: str | None) -> Piece:
    """Read a sheet of an Excel or OpenDocument workbook."""
    import fastexcel

    if data.startswith(b"PK"):
        checked_archive(BytesIO(data), file.name).close()
    tables, above = {}, {}
    try:
        book = fastexcel.read_excel(data)
        for title in book.sheet_names:
            sheet = book.load_sheet(title, header_row=None, skip_rows=0, dtypes="string")
            if sheet.height and sheet.width:
                cells = pl.DataFrame(sheet)
                top = [[cell or "" for cell in row] for row in cells.head(TOP_ROWS).rows()]
                above[title], cells.columns = header.locate(top)
                tables[title] = cells.slice(above[title])
    except fastexcel.FastExcelError:
        raise CuewiseError(
            f"{file.name}: this is no Excel workbook, or it is cut short or has a password; save "
            "it again, or export it as CSV or text."
        ) from None
    title, part = _chosen(file, tables, header, wanted)
    first_row = above[title] + 1
    part = replace(part, place=lambda row: f"{file.name}:{first_row + row} (sheet {title})")
    return tables[title], [part]


def _chosen(
    file: File, tables: dict[str, pl.DataFrame], header: Header, wanted: str | None
) -> tuple[str, Part]:
    """Take the table that the user named, or else the one with the most expected names."""
    if not tables:
        raise CuewiseError(f"{file.name}: it holds no table; check that it is the right one.")
    titles = [title for title in tables if wanted is None or key(title) == key(wanted)]
    if wanted is not None and not titles:
        raise CuewiseError(
            f"{file.name}: there is no sheet {wanted!r}; {suggestion(wanted, tables)}"
        )
    matches = {title: header.matches(tables[title].columns) for title in titles}
    title, *rivals = [title for title in titles if matches[title] == max(matches.values())]
    if rivals:
        raise CuewiseError(
            f"{file.name}: the sheets {listed([title, *rivals])} could each hold the table; "
            f"choose one, as with --sheet {title!r}."
        )
    others = listed(other for other in titles if other != title)
    note = others and f"Took the sheet {title} of {file.name}, and passed over {others}."
    return title, replace(_whole(tables[title], file), note=note)


def parquet(file: File, data: bytes) -> Piece:
    """Read a Parquet file."""
    try:
        table = compact(_flat(pl.scan_parquet(data)), hashed=True)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException):
        raise CuewiseError(
            f"{file.name}: this is no Parquet file, or it is cut short; write or copy it again."
        ) from None
    return table, [_whole(table, file)]


def statistics(file: File, data: bytes, header: Header, wanted: str | None) -> Piece:
    """Read a file of R, Stata or SPSS. A value that has a label is read as its label."""
    try:
        import pyreadr  # type: ignore[import-untyped]
        import pyreadstat
    except ImportError:
        raise CuewiseError(
            f"{file.name}: files of R, Stata and SPSS need an extra; install it with "
            "`pip install 'cuewise[formats]'`, or export the table as CSV."
        ) from None
    ending, stream = file.path.suffix.lower(), BytesIO(data)
    errors = pyreadr.PyreadrError, pyreadr.LibrdataError, pyreadstat.ReadstatError
    try:
        if ending.startswith(".r"):
            read = pyreadr.read_r(stream, output_format="polars")
            frames = {name or "": read[name].drop("rownames", strict=False) for name in read}
        else:
            read = pyreadstat.read_dta if ending == ".dta" else pyreadstat.read_sav
            frames = {"": read(stream, apply_value_formats=True, output_format="polars")[0]}
    except (*errors, pyreadstat.PyreadstatError) as error:
        raise CuewiseError(f"{file.name}: this cannot be read ({error}); save it as CSV.") from None
    tables = {title: from_frame(frame)[0] for title, frame in frames.items()}
    title, part = _chosen(file, tables, header, wanted)
    return tables[title], [part]


def _flat(rows: _Rows) -> _Rows:
    """Give every column a tidy name, and a type that can be read as text."""
    schema = rows.collect_schema()
    names = dict(zip(schema, headers(list(schema)), strict=True))
    retyped = []
    for number, kind in enumerate(schema.dtypes()):
        if kind.is_nested() or kind in (pl.Object, pl.Binary):
            retyped.append(pl.nth(number).map_batches(_as_texts, pl.String))
        elif kind == pl.Duration:
            retyped.append(pl.nth(number).dt.total_microseconds() / 1000)
        elif isinstance(kind, pl.Categorical | pl.Null):
            retyped.append(pl.nth(number).cast(pl.String))
    return (rows.with_columns(retyped) if retyped else rows).rename(names)


def _as_texts(cells: pl.Series) -> pl.Series:
    return pl.Series([None if c is None else str(c) for c in cells.to_list()], dtype=pl.String)


def from_frame(frame: Any, person: str = "1") -> Piece:
    """Take a Polars or pandas frame, or anything else that Polars can."""
    if isinstance(frame, pl.LazyFrame):
        frame = frame.collect()
    elif hasattr(frame, "iloc") and hasattr(frame, "columns"):
        frame = _from_pandas(frame)
    elif not isinstance(frame, pl.DataFrame):
        try:
            frame = pl.DataFrame(frame, strict=False)
        except (TypeError, ValueError, pl.exceptions.PolarsError):
            raise UsageError(
                f"A {type(frame).__name__} is no table; give a path, or a Polars or pandas frame."
            ) from None
    table = _flat(frame)
    part = Part("the table", person, table.height, table.columns, lambda row: f"row {row + 1}")
    return table, [part]


def _from_pandas(frame: Any) -> pl.DataFrame:
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    columns = []
    for number, name in enumerate(headers(list(frame.columns))):
        cells = frame.iloc[:, number]
        try:
            columns.append(pl.Series(name, cells, nan_to_null=True))
        except (ImportError, TypeError, ValueError, OverflowError):  # Mixed types, or no PyArrow.
            texts = [None if gap else str(c) for c, gap in zip(cells, cells.isna(), strict=True)]
            columns.append(pl.Series(name, texts, pl.String))
    return pl.DataFrame(columns)
