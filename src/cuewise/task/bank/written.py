"""A sheet of cases, read as it was written. Only what one cell can get wrong is checked here."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from cuewise.errors import CuewiseError, listed
from cuewise.tables.cells import identifiers
from cuewise.tables.files import in_memory
from cuewise.tables.inputs import read_sheet
from cuewise.tables.sheet import Sheet
from cuewise.tables.text import FULL_WIDTH, key
from cuewise.tables.values import parsed, without
from cuewise.tables.words import NOTHING
from cuewise.task.kinds import is_name
from cuewise.task.media import media_type
from cuewise.task.mistakes import Mistakes, quoted

MOST_CASES = 5_000
MOST_SHEET_BYTES = 50_000_000
MOST_TEXT = 20_000
"""The most characters in a case's text, or in its explanation."""

_WIDE_DIGITS = {wide: plain for wide, plain in FULL_WIDTH.items() if plain.isdigit()}
_NAMES = ("case", "answer", "set", "acceptable", "advice")
_TEXTS = ("text", "explanation")
COLUMNS = (*_NAMES, "text", "media", "explanation", "explanation_media")
"""The columns that are not cues."""


@dataclass(frozen=True)
class WrittenCase:
    """One row of a sheet. An empty cell is empty text, and an empty cue is left out."""

    row: int
    """As a spreadsheet numbers it."""
    name: str
    answer: str
    acceptable: str = ""
    set: str = ""
    advice: str = ""
    text: str = ""
    explanation: str = ""
    media: str = ""
    explanation_media: str = ""
    cues: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class CaseSheet:
    """The cases of one file."""

    file: str
    header_row: int
    cues: Sequence[str]
    cases: Sequence[WrittenCase]


def cues_in(cases: Iterable[WrittenCase]) -> tuple[str, ...]:
    """Name the cues that some cases have."""
    return tuple(dict.fromkeys(cue for case in cases for cue in case.cues))


def read_cases(file: str, data: bytes, mistakes: Mistakes) -> CaseSheet | None:
    """Read a CSV file or a workbook. Gives None, after noting why, if it holds no cases to read."""
    try:
        sheet = read_sheet(in_memory(data, file), header=COLUMNS)
        own = {header: name for name in COLUMNS if (header := sheet.find(name))}
    except CuewiseError as error:
        place = re.match(rf"{re.escape(file)}(?::(\d+))?(?: \(.*?\))?: ", str(error))
        rows = [int(place[1])] if place and place[1] else []
        mistakes.add_rows(file, rows, str(error)[place.end() if place else 0 :])
        return None
    rows = _row_numbers(sheet)
    if missing := [name for name in ("case", "answer") if name not in own.values()]:
        has = listed(map(quoted, sheet.raw.columns))
        remedy = "head the cases' names with `case`, and their right options with `answer`"
        problem = f"there is no column {listed(missing, last='or')}, only {has}"
        mistakes.add_rows(file, [rows[0] - 1], f"{problem}; {remedy}.")
        return None
    if len(rows) > MOST_CASES:
        problem = f"there are {len(rows):,} cases, and the limit is {MOST_CASES:,}"
        mistakes.add_rows(file, [], f"{problem}; split them over several tasks.")
        return None
    columns = {name: _cells(sheet, header, name) for header, name in own.items()}
    others = (header for header in sheet.raw.columns if header not in own)
    cues = {header: cells for header in others if any(cells := _cue_cells(sheet, header))}
    columns["name"] = columns.pop("case")
    cases = [
        WrittenCase(
            row,
            **{name: cells[at] for name, cells in columns.items()},
            cues={cue: cells[at] for cue, cells in cues.items() if cells[at]},
        )
        for at, row in enumerate(rows)
    ]
    read = CaseSheet(file, rows[0] - 1, list(cues), cases)
    _check_cells(read, mistakes)
    return read


def _row_numbers(sheet: Sheet) -> list[int]:
    """Number the rows as a spreadsheet does, where a text of several lines is still one row."""
    places = np.arange(sheet.raw.height) if sheet.origin is None else sheet.origin
    first = int(re.findall(r":(\d+)(?: \(.*\))?$", sheet.place(0))[0])
    numbers: list[int] = (places - places[0] + first).tolist()
    return numbers


def _cells(sheet: Sheet, header: str, name: str) -> list[str]:
    cells = sheet.text(header)
    if name in _NAMES:
        cells = _as_names(sheet, cells)
    if name not in ("case", "answer"):
        cells = without(cells, NOTHING)
    return cells.str.replace_all("\r\n?", "\n").fill_null("").to_list()


def _as_names(sheet: Sheet, cells: pl.Series) -> pl.Series:
    return identifiers(cells.str.replace_all(r"\s+", " "), sheet.decimal_comma)


def _cue_cells(sheet: Sheet, header: str) -> list[str]:
    """Read a cue. A column of numbers is written one way, however the sheet wrote it."""
    cells = without(_as_names(sheet, sheet.text(header)), NOTHING).str.replace_many(_WIDE_DIGITS)
    # Codes such as 007 and shares such as 5% would lose something as plain numbers.
    if not cells.str.contains(r"^0\d|%").any():
        try:
            numbers, unread = parsed(sheet, header)
        except CuewiseError:  # A comma that could mean two things leaves the cells as they are.
            unread = 0
        if unread is None and numbers.count():
            return ["" if number is None else plain_number(number) for number in numbers]
    return cells.fill_null("").to_list()


def plain_number(number: float) -> str:
    """Write a number without an exponent, trailing zeros or the noise of its last bits."""
    return np.format_float_positional(float(number), precision=15, fractional=False, trim="-")


def _check_cells(sheet: CaseSheet, mistakes: Mistakes) -> None:
    def note(cases: Iterable[WrittenCase], problem: str) -> None:
        if rows := [case.row for case in cases]:
            mistakes.add_rows(sheet.file, rows, problem)

    cases = sheet.cases
    note((case for case in cases if not case.name), "this case has no name; fill in `case`.")
    note((case for case in cases if not case.answer), "this case has no answer; fill in `answer`.")
    for column, attribute in ("case", "name"), ("answer", "answer"), ("set", "set"):
        odd = (case for case in cases if (cell := getattr(case, attribute)) and not is_name(cell))
        note(odd, f"`{column}` is not a name; write up to 200 plain characters.")
    for column in _TEXTS:
        long = (case for case in cases if len(getattr(case, column)) > MOST_TEXT)
        note(long, f"`{column}` has over {MOST_TEXT:,} characters; shorten it.")
    for cue in sheet.cues if not any(case.media for case in cases) else ():
        if all(media_type(case.cues[cue]) for case in cases if cue in case.cues):
            problem = f"the column {quoted(cue)} names files, and none would be shown"
            mistakes.add_rows(sheet.file, [sheet.header_row], f"{problem}; head it `media`.")
    by_name: dict[str, list[WrittenCase]] = {}
    for case in cases:
        if case.name:
            by_name.setdefault(key(case.name), []).append(case)
    note_by_row(
        sheet.file,
        [
            (again.row, f"the case {quoted(again.name)} is repeated from row {first.row}")
            for first, *others in by_name.values()
            for again in others
        ],
        "give each case its own name.",
        mistakes,
    )


def note_by_row(
    file: str, problems: Sequence[tuple[int, str]], remedy: str, mistakes: Mistakes
) -> None:
    """Note a few rows' problems one by one. Many of a kind have one cause, and one message."""
    problems = sorted(problems)
    if len(problems) > 3:
        mistakes.add_rows(file, [row for row, _ in problems], f"{problems[0][1]}; {remedy}")
        return
    for row, problem in problems:
        mistakes.add_rows(file, [row], f"{problem}; {remedy}")
