"""Which columns of a table of cases are cues, and what their levels are."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
import polars as pl

from cuewise.core.arrays import NONE, Floats, Ints
from cuewise.errors import CuewiseError, UsageError, listed
from cuewise.log.columns import ADVICE, ALWAYS, FIRST_ESTIMATE, PROBABILITY, RESERVED
from cuewise.log.formats import from_frame
from cuewise.log.sheet import Part, Sheet
from cuewise.log.values import NOTHING, identifiers, key, numbers, parsed

Bins = Mapping[str, int | Sequence[float]]
"""By column, the bins' upper edges, or how many bins to learn."""

UNOBSERVED = frozenset([*NOTHING, "", "?", "."])
_FEW = 12
_SHORT = 2000
_MOSTLY = 0.6
_MOST_BINS = 10
_NOT_EVIDENCE = (PROBABILITY, FIRST_ESTIMATE, ADVICE)
_IDENTIFIER = re.compile(
    r"(?i:(.*[ _.-])?(id|uuid)|(case|row|patient|participant|subject|record|sample|trial)"
    r"([ _.-]?(id|no\.?|nr|number))?|index|name|unnamed: \d+)|.*[a-z](Id|ID)"
)


@dataclass(frozen=True)
class Cue:
    """A cue's levels. A measurement's are bins, each up to and including its edge."""

    name: str
    levels: tuple[str, ...]
    edges: tuple[float, ...] = ()

    @cached_property
    def places(self) -> dict[str, int]:
        """Each level's number, by the form in which names are compared."""
        return {key(level): place for place, level in enumerate(self.levels)}

    def adding(self, names: Iterable[str]) -> "Cue":
        """Add the levels that are new, at the end."""
        fresh = {key(name): name for name in names if key(name) not in self.places}
        return replace(self, levels=(*self.levels, *fresh.values())) if fresh else self


def as_sheet(cases: Any, headers: Sequence[str] = ()) -> Sheet:
    """Take a frame, an array, a list of cases or one case. `headers` name an array's columns."""
    if isinstance(cases, Sheet):
        return cases
    if isinstance(cases, Mapping) and all(np.ndim(value) == 0 for value in cases.values()):
        cases = {name: [value] for name, value in cases.items()}
    elif isinstance(cases, list | tuple) and cases and isinstance(cases[0], Mapping):
        names = dict.fromkeys(name for case in cases for name in case)
        cases = {name: [case.get(name) for case in cases] for name in names}
    elif isinstance(cases, np.ndarray | list | tuple):
        array = cases if isinstance(cases, np.ndarray) else np.array(cases, object)
        table = _from_array(array, headers)
        place = Part("the table", "", table.height, table.columns, lambda row: f"row {row + 1}")
        return Sheet(table, [place])
    return Sheet(*from_frame(cases))


def _from_array(array: Any, headers: Sequence[str]) -> pl.DataFrame:
    if array.dtype.names:
        return pl.DataFrame(array)
    if array.ndim != 2:
        raise UsageError("the cases are no table; give one row a case, all of the same length.")
    if headers and len(headers) != array.shape[1]:
        raise UsageError(f"the cases have {array.shape[1]} columns; give {listed(headers)}.")
    if array.dtype.kind in "iu" and array.size and array.min() >= -128 and array.max() < 128:
        array = array.astype(np.int8)  # Polars copies the array, and this is an eighth of it.
    names = headers or [f"x{number}" for number in range(array.shape[1])]
    columns = array.T.tolist() if array.dtype == object else array.T
    return pl.DataFrame(
        [pl.Series(*pair, strict=False) for pair in zip(names, columns, strict=True)]
    )


def report_columns(headers: Iterable[str]) -> dict[str, dict[str, str]]:
    """Find the columns `<cue>:<level>`, by cue and level."""
    found: dict[str, dict[str, str]] = {}
    spelling: dict[str, str] = {}
    for header in headers:
        cue, _, level = (part.strip() for part in header.partition(":"))
        if cue and level and not header.lower().startswith(_NOT_EVIDENCE):
            found.setdefault(spelling.setdefault(key(cue), cue), {})[level] = header
    return found


def header_of(sheet: Sheet, name: str, headers: Collection[str]) -> str | None:
    """Find a header as `Sheet.find` does, without its search where the spelling is exact."""
    return name if name in headers and f"{name} (2)" not in headers else sheet.find(name)


def distinct(sheet: Sheet, column: str) -> tuple[list[str | None], Ints]:
    """Give a column's texts, and each row's place among them. Texts may be None."""
    cells = sheet.raw[column]
    # `Sheet.distinct` takes a millisecond however short the column, and there may be hundreds.
    if len(cells) <= _SHORT and not sheet.parts[0].separator:
        plain = cells if cells.dtype.is_integer() or cells.dtype == pl.String else cells.cast(str)
        places: dict[Any, int] = {}
        codes = [places.setdefault(cell, len(places)) for cell in plain.to_list()]
        return [None if cell is None else str(cell) for cell in places], np.array(codes, int)
    if cells.dtype.is_integer() and not cells.has_nulls():
        whole = cells.to_numpy()
        if whole.min() >= 0 and whole.max() < _SHORT:
            counts = np.bincount(whole.astype(np.int16)).tolist()
            return [str(value) if count else None for value, count in enumerate(counts)], whole
    found, numbered = sheet.distinct(column)
    found = identifiers(sheet, found) if sheet.decimal_comma else found
    return [*found.to_list(), None], numbered.fill_null(len(found)).to_numpy()


def values_in(sheet: Sheet, column: str) -> list[str]:
    """List the different values that were observed in a column, whole numbers in their order."""
    texts = (text.strip() for text in distinct(sheet, column)[0] if text is not None)
    found = {key(t) if t.endswith(".0") else t for t in texts if key(t) not in UNOBSERVED}
    return sorted(found, key=lambda text: (not text.isdigit(), text.isdigit() and len(text), text))


def find_cues(
    sheet: Sheet, named: Sequence[str] | None, bins: Bins
) -> tuple[list[Cue], dict[str, str]]:
    """Find the cues, in the columns' order; also say why each other column is none."""
    reports = {
        cue: columns
        for cue, columns in report_columns(sheet.raw.columns).items()
        if len(columns) > 1 and any(_is_numbers(sheet, header) for header in columns.values())
    }
    owner = {header: cue for cue, columns in reports.items() for header in columns.values()}
    owner |= {header: cue for cue in reports if (header := sheet.find(cue))}
    wanted = {key(n) if key(n) in map(key, reports) else key(sheet.column(n)) for n in named or ()}
    cuts = {sheet.column(name): cut for name, cut in bins.items()}
    cues, left_out = [], {}
    for name in dict.fromkeys(owner.get(header, header) for header in sheet.raw.columns):
        if named is not None and not wanted & {
            key(name),
            *map(key, reports.get(name, {}).values()),
        }:
            left_out[name] = "not named as a cue"
        elif name in reports:
            plain = sheet.find(name)
            cue = Cue(name, tuple(reports[name]))
            cues.append(cue.adding(values_in(sheet, plain)) if plain else cue)
        elif name in cuts:
            cues.append(_binned(name, _measurements(sheet, name), cuts[name]))
        else:
            found = (not named and _why_no_cue(sheet, name)) or _cue(sheet, name, bool(named))
            if isinstance(found, Cue):
                cues.append(found)
            else:
                left_out[name] = found
    if not cues:
        raise CuewiseError(f"{sheet.name}: no column is a cue; add one, or name them as `cues`.")
    return cues, left_out


def grown(cue: Cue, sheet: Sheet, column: str | None, reported: Iterable[str]) -> tuple[Cue, Ints]:
    """Add the levels that further cases bring; also give each old level's new number."""
    places: Ints = np.arange(len(cue.levels))
    if cue.edges:
        return cue, places
    wider = cue.adding([*reported, *(values_in(sheet, column) if column else ())])
    if wider == cue:
        return cue, places
    values = pl.Series(wider.levels).cast(pl.Float64, strict=False).to_numpy()
    # A measurement that comes a case at a time shows what it is only after a while.
    if not np.isnan(values).any() and _is_measurement(values, 50**2):
        wider = _binned(cue.name, values, None)
        places = np.searchsorted(wider.edges, values[places])
    return wider, places


def bin_numbers(cue: Cue, sheet: Sheet, column: str) -> Ints:
    """Give the bin of each row's measurement, or NONE."""
    values = _measurements(sheet, column)
    return np.where(np.isnan(values), NONE, np.searchsorted(cue.edges, values))


def _measurements(sheet: Sheet, column: str) -> Floats:
    return numbers(_without_marks(sheet, column), column).to_numpy()


def _without_marks(sheet: Sheet, column: str) -> Sheet:
    if sheet.raw[column].dtype.is_numeric():
        return sheet
    return sheet.having(sheet.text(column).replace("?", None))


def _is_numbers(sheet: Sheet, column: str) -> bool:
    """Tell whether most of a column is numbers, so that the rest would be slips."""
    cells = sheet.raw[column]
    if cells.dtype.is_numeric():
        return True
    texts = sheet.distinct(column).texts.drop_nulls()
    return bool(
        texts.is_empty() or texts.str.contains(r"^-?[.,]?\d[\d.,eE+ %-]*$").mean() > _MOSTLY
    )  # type: ignore[operator]


def _why_no_cue(sheet: Sheet, column: str) -> str:
    """Judge a column by its header."""
    if column.lower().startswith(_NOT_EVIDENCE) or (
        column in RESERVED and set(ALWAYS) <= set(sheet.raw.columns)
    ):
        return "a record of the run"
    return "an identifier" if _IDENTIFIER.fullmatch(column) else ""


def _cue(sheet: Sheet, column: str, named: bool) -> Cue | str:
    """Judge a column by its values: give it as a cue, or say why it is none."""
    cells = sheet.raw[column]
    met = None if cells.dtype.is_float() else values_in(sheet, column)
    count, filled = cells.n_unique() if met is None else len(met), cells.count()
    if count > min(_FEW, filled / 2):
        values = parsed(_without_marks(sheet, column), column)[0].drop_nulls().to_numpy()
        numeric = len(values) > _MOSTLY * filled or cells.dtype.is_numeric()
        if not named and count > max(_FEW, filled / 2) and (not numeric or _is_serial(values)):
            return "an identifier" if numeric else "an identifier or free text"
        if numeric and _is_measurement(np.unique(values), len(values)):
            return _binned(column, _measurements(sheet, column), None)
    # A cue that was never observed keeps a place, for the cases to come.
    return Cue(column, ()).adding(met or values_in(sheet, column) or ["0"])


def _is_serial(values: Floats) -> bool:
    """Tell whether numbers are whole, all different, and either rising or mostly consecutive."""
    steps = np.diff(np.sort(values))
    if not len(steps) or not steps.all() or (values % 1).any():
        return False
    return bool((np.diff(values) > 0).all() or np.median(steps) == 1)


def _is_measurement(values: Floats, cases: int) -> bool:
    """Judge by the different values. Whole numbers may be codes, so more of them are allowed."""
    if (values % 1).any():
        return len(values) > min(_FEW, max(cases / 2, 2))
    return bool(len(values) > min(np.clip(cases**0.5, _FEW, 50), max(cases / 2, 5)))


def _binned(name: str, values: Floats, cut: int | Sequence[float] | None) -> Cue:
    """Cut at the given edges, or into bins with equally many cases: n^(1/3) of them by default."""
    if cut is None or isinstance(cut, int):
        values = values[~np.isnan(values)]
        count = int(np.clip(round(len(values) ** (1 / 3)), 2, _MOST_BINS)) if cut is None else cut
        if not 2 <= count <= 1000:
            raise UsageError(f"{name}: cannot make {count} bins; ask for 2 to 1,000.")
        below = values[values < values.max(initial=-np.inf)]
        found = np.quantile(
            values if len(values) else [0], np.arange(1, count) / count, method="lower"
        )
        cut = np.minimum(found, below.max() if len(below) else np.inf).tolist()
    edges = sorted({float(edge) for edge in cut})
    if not edges or not np.isfinite(edges).all():
        raise UsageError(f"{name}: the bins have no edges; give numbers, such as 40 and 60.")
    words = [f"{edge:.12g}" for edge in edges]
    between = [f"over {low} to {high}" for low, high in pairwise(words)]
    return Cue(name, (f"up to {words[0]}", *between, f"over {words[-1]}"), tuple(edges))
