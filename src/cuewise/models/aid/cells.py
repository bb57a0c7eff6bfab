"""A table of cases, whatever form it comes in, and the values in its columns."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import count
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import polars as pl

from cuewise.core.arrays import Floats, Ints
from cuewise.errors import UsageError, listed
from cuewise.log.columns import ADVICE, FIRST_ESTIMATE, OF_FEATURES, PROBABILITY
from cuewise.tables.formats import from_frame
from cuewise.tables.sheet import Part, Sheet
from cuewise.tables.text import key
from cuewise.tables.values import numbers
from cuewise.tables.words import NOTHING

UNOBSERVED = frozenset([*NOTHING, "", "?", "."])
NOT_EVIDENCE = (PROBABILITY, FIRST_ESTIMATE, ADVICE, *(it for it in OF_FEATURES if ":" in it))
_SHORT = 1000
_OF_FRAMES = ("columns", "to_frame")
_Split = tuple[list[str | None], Ints]
_SPLITS: WeakKeyDictionary[Sheet, dict[str, _Split]] = WeakKeyDictionary()


def as_sheet(cases: Any, headers: Sequence[str] = ()) -> Sheet:
    """Take a frame, an array, a list of cases or one case. `headers` name an array's columns."""
    if isinstance(cases, Sheet):
        return cases
    table = _as_table(cases, headers)
    part = Part("the table", "", table.height, table.columns, lambda row: f"row {row + 1}")
    return Sheet(table, [part])


def _as_table(cases: Any, headers: Sequence[str]) -> pl.DataFrame:
    if hasattr(type(cases), "toarray"):  # One of SciPy's sparse arrays.
        return _from_array(cases.toarray(), headers)
    if isinstance(cases, Mapping) and all(np.isscalar(v) or v is None for v in cases.values()):
        cases = [cases]
    if isinstance(cases, list | tuple) and cases and isinstance(cases[0], Mapping):
        names = dict.fromkeys(name for case in cases for name in case)
        columns = (pl.Series(str(n), [case.get(n) for case in cases], strict=False) for n in names)
        return pl.DataFrame(list(columns))
    if isinstance(cases, list | tuple):
        return _from_array(np.array(cases, object), headers)
    if hasattr(cases, "__array__") and not any(hasattr(type(cases), it) for it in _OF_FRAMES):
        return _from_array(np.asarray(cases), headers)
    cases = cases.to_frame() if hasattr(type(cases), "to_frame") else cases
    # In pandas the index names the cases, and is no cue.
    table = from_frame(cases.reset_index(drop=True) if hasattr(cases, "iloc") else cases)[0]
    if list(headers) == _numbered(table.width) and headers and headers[0] not in table.columns:
        return table.rename(dict(zip(table.columns, headers, strict=True)))
    return table


def _numbered(columns: int) -> list[str]:
    return [f"x{number}" for number in range(columns)]


def _from_array(array: Any, headers: Sequence[str]) -> pl.DataFrame:
    if array.dtype.names:
        return pl.DataFrame(array)
    _check_array(array, headers)
    names = list(headers) or _numbered(array.shape[1])
    if array.dtype.kind in "iu" and array.size and array.min() >= -128 and array.max() < 128:
        array = array.astype(np.int8)  # Polars copies the array, and this is an eighth of it.
    if array.dtype.kind in "iuf":
        return pl.DataFrame(array, names, orient="row")
    columns = zip(names, array.T.tolist(), strict=True)
    return pl.DataFrame([pl.Series(name, cells, strict=False) for name, cells in columns])


def _check_array(array: Any, headers: Sequence[str]) -> None:
    """Refuse an array that is no table of these cues, in the words that scikit-learn uses."""
    if array.ndim != 2:
        raise UsageError("the cases are no table. Reshape your data to one row a case.")
    if array.dtype.kind == "c":
        raise UsageError("Complex data not supported; give real numbers, or text.")
    if not (width := array.shape[1]):
        raise UsageError(
            f"the cases have 0 feature(s) (shape={array.shape}) while a minimum of 1 is required; "
            "give a column for each cue."
        )
    if headers and len(headers) != width:
        raise UsageError(
            f"X has {width} features, but BayesAid is expecting {len(headers)} features as input; "
            f"give {listed(headers)}."
        )


def report_columns(headers: Iterable[str]) -> dict[str, dict[str, str]]:
    """Find the columns `<cue>:<level>`, by cue and level."""
    reports: dict[str, dict[str, str]] = {}
    spelling: dict[str, str] = {}
    for header in headers:
        if ":" in header and not header.lower().startswith(NOT_EVIDENCE):
            cue, level = (part.strip() for part in header.split(":", 1))
            if cue and level:
                reports.setdefault(spelling.setdefault(key(cue), cue), {})[level] = header
    return reports


def distinct(sheet: Sheet, column: str) -> _Split:
    """Give a column's texts, and each row's place among them. Texts may be None."""
    columns = _SPLITS.setdefault(sheet, {})
    if column not in columns:
        columns[column] = _split(sheet, column)
    return columns[column]


def _split(sheet: Sheet, column: str) -> _Split:
    # `Sheet.distinct` takes a millisecond however short the column, and there may be hundreds.
    cells = sheet.raw.get_column(column)
    if len(cells) > _SHORT // 20 and cells.dtype.is_integer() and not cells.has_nulls():
        whole = cells.to_numpy()
        if whole.min() >= 0 and whole.max() < _SHORT:
            counts = np.bincount(whole.astype(np.int16)).tolist()
            return [str(value) if rows else None for value, rows in enumerate(counts)], whole
    if len(cells) <= _SHORT and not sheet.parts[0].separator:
        plain = cells if cells.dtype.is_integer() or cells.dtype == pl.String else cells.cast(str)
        places: dict[object, int] = defaultdict(count().__next__)  # Numbers each new cell.
        codes = np.fromiter(map(places.__getitem__, plain.to_list()), int, len(plain))
        return [None if cell is None else str(cell) for cell in places], codes
    split = sheet.distinct(column)
    texts = split.names if sheet.decimal_comma else split.texts
    return [*texts.to_list(), None], split.codes.fill_null(len(texts)).to_numpy()


def values_in(sheet: Sheet, column: str) -> list[str]:
    """List the different values that were observed in a column, whole numbers in their order."""
    texts = (text.strip() for text in distinct(sheet, column)[0] if text is not None)
    observed = {key(t) if t.endswith(".0") else t for t in texts if key(t) not in UNOBSERVED}
    return sorted(
        observed, key=lambda text: (not text.isdigit(), text.isdigit() and len(text), text)
    )


def measurements(sheet: Sheet, column: str) -> Floats:
    """Read a column of numbers, with NaN where nothing was observed."""
    cells = sheet.raw.get_column(column)
    if cells.dtype.is_numeric():
        return cells.cast(pl.Float64).to_numpy()
    return numbers(without_marks(sheet, column), column).to_numpy()


def without_marks(sheet: Sheet, column: str) -> Sheet:
    """Empty a column's question marks, which the UCI repository's files have for no value."""
    return sheet.having(sheet.text(column).replace("?", None))
