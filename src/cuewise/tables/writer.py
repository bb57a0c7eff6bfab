"""Writing tables, and output that appears whole or not at all."""

import os
import shutil
import tempfile
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from io import BytesIO
from pathlib import Path

import polars as pl

from cuewise.errors import CuewiseError, UsageError
from cuewise.tables.cells import is_text
from cuewise.tables.files import PARQUET, WORKBOOKS, in_folder
from cuewise.tables.receipts import listed_files, receipt_for, receipt_name

Inputs = Iterable[str | os.PathLike[str] | None]

_FORMULA = r"^'*[=+\-@\t\r]"
_HARMLESS = r"^[+-]?([0-9]+\.?[0-9]*([eE][+-]?[0-9]+)?)?$"


def write_table(table: pl.DataFrame, path: str | os.PathLike[str]) -> None:
    """Write a table as CSV, or as TSV or Parquet if the name ends so, whole or not at all.

    Text that a spreadsheet would run as a formula gets a leading `'`, which `read_log` removes.
    A CSV with other than ASCII starts with a byte-order mark, without which Excel misreads it.

    >>> csv_bytes(pl.DataFrame({"participant": ["=1+1"], "trials": [-1]}))
    b"participant,trials\\n'=1+1,-1\\n"
    """
    ending = Path(path).suffix.lower()
    if ending in WORKBOOKS:
        raise UsageError(
            f"{Path(path).name}: workbooks are not written; use .csv, which Excel opens."
        )
    with staged(path) as temporary:
        if ending in PARQUET:
            table.write_parquet(temporary)
        else:
            _write_csv(table, temporary, "\t" if ending == ".tsv" else ",")


def csv_bytes(table: pl.DataFrame) -> bytes:
    """Give the CSV that `write_table` would write."""
    stream = BytesIO()
    _write_csv(table, stream, ",")
    return stream.getvalue()


def guarded(texts: pl.Series) -> pl.Series:
    """Put `'` before each text that a spreadsheet would run as a formula."""
    risky = texts.str.contains(_FORMULA)
    if not risky.any():
        return texts
    risky = (risky & ~texts.str.contains(_HARMLESS)).fill_null(False)
    return ("'" + texts).zip_with(risky, texts).alias(texts.name)


def _write_csv(table: pl.DataFrame, target: Path | BytesIO, separator: str) -> None:
    names = guarded(pl.Series(table.columns, dtype=pl.String))
    ascii_only = "".join(names).isascii()
    columns = []
    for name, column in zip(names, table, strict=True):
        cells = column.alias("cells")  # Polars would take a name such as `^a.*$` for a pattern.
        if cells.dtype.is_float():
            cells = cells.fill_nan(None)
        elif isinstance(cells.dtype, pl.Enum):
            texts = guarded(cells.dtype.categories)
            ascii_only = ascii_only and not texts.str.contains(r"[^\x00-\x7f]").any()
            if not texts.equals(cells.dtype.categories):
                cells = cells.to_physical().cat.to(pl.Enum(texts))
        elif is_text(cells):
            cells = guarded(cells.cast(pl.String))
            ascii_only = ascii_only and cells.str.len_bytes().sum() == cells.str.len_chars().sum()
        columns.append(cells.alias(name))
    pl.DataFrame(columns).write_csv(
        target, include_bom=not ascii_only, separator=separator, check_extension=False
    )


@contextmanager
def staged(path: str | os.PathLike[str], inputs: Inputs = ()) -> Iterator[Path]:
    """Give a path to write to, which becomes `path` if all goes well, unless that is an input."""
    target = Path(path)
    _refuse([target], _read_files(inputs))
    if target.exists() and not target.is_file():  # Such as a pipe, which cannot be replaced.
        with tempfile.TemporaryDirectory() as scratch:
            yield Path(scratch, target.name)
            target.write_bytes(Path(scratch, target.name).read_bytes())
        return
    target = target.resolve() if target.is_symlink() else target
    with _scratch(target.parent) as folder:
        yield folder / target.name
        (folder / target.name).replace(target)


@contextmanager
def staged_folder(
    path: str | os.PathLike[str],
    inputs: Inputs = (),
    *,
    kind: str = "report",
    merged: Collection[str] = (),
) -> Iterator[Path]:
    """Give a folder to write in, whose files move into `path` if all goes well.

    They replace an earlier output of the same `kind`, whose other files are removed. No other file
    is replaced, except those named in `merged`, whose contents the caller has carried over.
    """
    folder = Path(path)
    if folder.exists() and not folder.is_dir():
        raise CuewiseError(
            f"{folder}: this is a file, and the output is a folder; give another name."
        )
    read = _read_files(inputs)
    with _scratch(folder) as scratch:
        yield scratch
        files = {p.relative_to(scratch): p for p in scratch.rglob("*") if p.is_file()}
        targets, earlier = {folder / name for name in files}, set(listed_files(folder, kind))
        _refuse(targets, read)
        _refuse_others(targets - earlier - {folder / name for name in merged})
        receipt = Path(receipt_name(kind))
        (scratch / receipt).write_text(receipt_for(files), encoding="utf-8")
        for target in targets:
            target.parent.mkdir(parents=True, exist_ok=True)
        for name in (*files, receipt):
            (scratch / name).replace(folder / name)
        for file in earlier - targets:
            if _identity(file) not in read:
                file.unlink()
                with suppress(OSError):  # It stops at the first folder that holds something.
                    os.removedirs(file.parent)


def _refuse_others(targets: Iterable[Path]) -> None:
    if theirs := sorted(target for target in targets if target.exists()):
        more = f" and {len(theirs) - 1} more" if theirs[1:] else ""
        raise CuewiseError(
            f"{theirs[0]}{more}: the output would replace what cuewise did not write here, or what "
            "has been changed since; move it away, or give another --out."
        )


@contextmanager
def _scratch(folder: Path) -> Iterator[Path]:
    """Make a hidden folder inside `folder`, so on the same disk, and leave no trace on failure."""
    made = [parent for parent in (folder, *folder.parents) if not parent.exists()]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        scratch = Path(tempfile.mkdtemp(prefix=".cuewise-", dir=folder))
    except OSError as error:
        raise CuewiseError(
            f"{folder}: nothing can be written here ({error.strerror}); choose another place."
        ) from None
    try:
        yield scratch
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
        for parent in made:
            with suppress(OSError):  # It is not empty, so the output is in it.
                parent.rmdir()


def _identity(path: Path) -> object:
    status = path.stat()
    return (status.st_dev, status.st_ino) if status.st_ino else path.resolve()


def _read_files(inputs: Inputs) -> set[object]:
    paths = [Path(given) for given in inputs if given is not None and Path(given).exists()]
    return {
        _identity(f) for path in paths for f in (in_folder(path)[0] if path.is_dir() else [path])
    }


def _refuse(targets: Iterable[Path], read: set[object]) -> None:
    for target in targets:
        if target.is_dir():
            raise CuewiseError(
                f"{target}: this is a folder, and the output is a file; give another name."
            )
        if target.exists() and _identity(target) in read:
            raise CuewiseError(
                f"{target}: the output would overwrite this input; give another --out."
            )
