"""From a table of cases, and from their answers, to the arrays that an aid works on."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
import polars as pl

from cuewise.aid.cues import Cue, bin_numbers, distinct, header_of, report_columns
from cuewise.core.arrays import NONE, Floats, Ints
from cuewise.core.bayes import Evidence
from cuewise.errors import CuewiseError, UsageError, listed
from cuewise.log.sheet import Sheet
from cuewise.log.values import key, probabilities


def columns_of(sheet: Sheet, cues: Sequence[Cue]) -> list[tuple[str | None, dict[str, str]]]:
    """Find each cue's column of levels, and its columns of probabilities by level."""
    reports = {key(cue): found for cue, found in report_columns(sheet.raw.columns).items()}
    headers = set(sheet.raw.columns)
    return [(header_of(sheet, cue.name, headers), reports.get(key(cue.name), {})) for cue in cues]


def read_evidence(sheet: Sheet, cues: Sequence[Cue], neutral: Floats) -> Evidence:
    """Read the cues by name. A cue with no column, or a level that it lacks, is not observed."""
    sizes = np.array([len(cue.levels) for cue in cues])
    levels = np.full((sheet.raw.height, len(cues)), NONE, np.min_scalar_type(-sizes.max() - 1), "F")
    reports: dict[int, Floats] = {}
    order: dict[int, int] = {}
    evidence = Evidence(sizes, levels)
    place = {header: number for number, header in enumerate(sheet.raw.columns)}
    for number, (column, reported) in enumerate(columns_of(sheet, cues)):
        if column:
            levels[:, number] = _levels(sheet, column, cues[number])
        if reported:
            report = _report(sheet, reported, cues[number], neutral[evidence.span(number)])
            certain = np.flatnonzero(levels[:, number] != NONE)
            certain = certain[~report[certain].any(axis=1)]
            report[certain, levels[certain, number]] = 1
            reports[number], levels[:, number] = report, NONE
        if column or reported:
            order[number] = min(place[header] for header in (column, *reported.values()) if header)
    if not order:
        raise CuewiseError(
            f"{sheet.name}: no column is one of the aid's cues; name the columns "
            f"{listed(cue.name for cue in cues)}."
        )
    return Evidence(sizes, levels, reports, sorted(order, key=order.__getitem__))


def _levels(sheet: Sheet, column: str, cue: Cue) -> Ints:
    if cue.edges:
        return bin_numbers(cue, sheet, column)
    texts, codes = distinct(sheet, column)
    places = [NONE if text is None else cue.places.get(key(text), NONE) for text in texts]
    unknown = any(texts) and max(places) == NONE
    if (
        unknown
        and sheet.raw[column].dtype.is_integer()
        and not any(c.isdigit() for c in "".join(cue.levels))
    ):
        raise CuewiseError(
            f"{sheet.name}: column {column} holds numbers; give {listed(cue.levels, last='or')}."
        )
    return np.array(places, np.min_scalar_type(-len(cue.levels) - 1)).take(codes)


def _report(sheet: Sheet, columns: dict[str, str], cue: Cue, neutral: Floats) -> Floats:
    if len(columns) == 1 and len(cue.levels) > 2:
        raise CuewiseError(
            f"{sheet.name}: {listed(columns.values())} is the only column of probabilities for "
            f"{cue.name}; add one for each of {listed(cue.levels)}."
        )
    report = np.zeros((sheet.raw.height, len(cue.levels)), order="F")
    for level, cells in zip(columns, probabilities(sheet, list(columns.values())), strict=True):
        shares, place = cells.fill_null(0).to_numpy(), cue.places.get(key(level))
        if place is None:  # What is put on a level never met says nothing.
            report += np.outer(shares, neutral / neutral.sum())
        else:
            report[:, place] += shares
            if len(columns) == 1 and len(cue.levels) == 2:
                report[:, 1 - place] = (1 - cells).fill_null(0).to_numpy()
    return report


def read_answers(answers: Any, cases: int, known: Collection[Any]) -> tuple[list[Any], Ints]:
    """Give the options so far, sorted, and each answer's place among them; NONE if it is empty."""
    if getattr(answers, "ndim", 1) == 2 or isinstance(answers, pl.DataFrame):
        answers = np.asarray(answers).ravel()
    if hasattr(answers, "isna") and answers.dtype.kind not in "iub":
        answers = answers.to_numpy(object, na_value=None)
    if isinstance(answers, np.ndarray) and answers.dtype == object:
        answers = answers.tolist()
    if not isinstance(answers, np.ndarray | pl.Series):
        answers = [answers] if np.isscalar(answers) or answers is None else answers
        answers = [None if answer != answer else answer for answer in answers]
    cells = pl.Series(answers, strict=False)
    cells = cells.fill_nan(None) if cells.dtype.is_float() else cells
    if len(cells) != cases:
        raise UsageError(f"there are {cases:,} cases and {len(cells):,} answers; give one each.")
    met = cells.unique().drop_nulls()
    try:
        options = sorted({*known, *met.to_list()} - {""})
    except TypeError:
        raise UsageError("the answers mix text and numbers; give all of one kind.") from None
    place = {option: number for number, option in enumerate(options)}
    if met.is_empty():
        return options, np.full(cases, NONE)
    places = [place.get(option, NONE) for option in met.to_list()]
    return options, cells.replace_strict(met, places, default=NONE).to_numpy()
