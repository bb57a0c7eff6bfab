"""The rows of a quiz's export: people's attempts, and rows of totals, full marks or the key."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import polars as pl

from cuewise.errors import listed
from cuewise.log.roles import SYNONYMS
from cuewise.tables.cells import is_text
from cuewise.tables.contents import has_values, holds
from cuewise.tables.guessing import columns_named
from cuewise.tables.sheet import Sheet
from cuewise.tables.text import letters
from cuewise.tables.words import ANSWER_KEY, FULL_MARKS, SKIPPED, TOPICS, TOTALS

USUAL_PEOPLE = ("participant", *SYNONYMS["participant"])
_IDENTITIES = ("email emailaddress recipientemail", "id studentid userid", *USUAL_PEOPLE)
"""The columns that tell namesakes apart. Of those that are filled as often, the earliest wins."""
_WHOLE_NAMES = ("name student studentname fullname", "yourname yourfullname whatisyourname")
_OF_AN_ATTEMPT = "firstname lastname surname timestamp score total totalscore points grade mark"
_LETTERS = r"\p{L}"


def attempts(sheet: Sheet, outcomes: Sequence[str]) -> Sheet:
    """Leave out the rows that are nobody's attempt. `outcomes` has a column for each question."""
    first = sheet.text(sheet.raw.columns[0])
    if len(first) > 1 and (first[1] or "").startswith('{"ImportId"'):
        sheet = sheet.keep(pl.int_range(len(first), eager=True) > 1, "more of Qualtrics' header")
    labels = _labels(sheet, (*TOTALS, *FULL_MARKS, *ANSWER_KEY, *TOPICS), outcomes)
    sheet = sheet.keep(labels.is_null(), f"the label {listed(dict.fromkeys(labels.drop_nulls()))}")
    blank = pl.select(
        pl.all_horizontal(holds(sheet, c, ["", SKIPPED]) for c in outcomes)
    ).to_series()
    names = _names(sheet)
    absent = "" if names is None else listed(names.filter(blank).drop_nulls())
    sheet = sheet.keep(~blank, f"an attempt without a single answer{absent and f', by {absent}'}")
    if words := _words(sheet, outcomes):
        named = pl.select(pl.any_horizontal(cells.is_not_null() for cells in words)).to_series()
        if named.head(-1).all() and len(named) > 1:
            return sheet.keep(named, "a last row without a name, as of totals")
    return sheet


def from_row(sheet: Sheet, labels: Sequence[str], columns: Sequence[str]) -> pl.Series:
    """Give each attempt the cells of its own file's row with such a label, a question at a time.

    That row is found even if `--where` did not keep it.
    """
    whole = sheet.as_read or sheet
    rows = _labels(whole, labels, columns).is_not_null().arg_true().to_numpy()
    row_of_part = pl.Series(dtype=pl.UInt32).clear(len(sheet.parts))
    row = row_of_part.scatter(whole.part[rows], rows).gather(sheet.part)
    return pl.concat(whole.text(column).gather(row) for column in columns)


def keyed_columns(sheet: Sheet) -> list[str]:
    """List the columns that a row labelled `Key` in the first column gives an answer for."""
    whole = sheet.as_read or sheet
    first, *others = whole.raw.columns
    is_key = _has_label(whole, first, ANSWER_KEY)
    about_people = " ".join([*_IDENTITIES, *_WHOLE_NAMES, _OF_AN_ATTEMPT])
    questions = (column for column in others if letters(column) not in about_people.split())
    return [column for column in questions if whole.text(column).filter(is_key).count()]


def people(sheet: Sheet, outcomes: Sequence[str]) -> list[pl.Series]:
    """Give the columns that say whose each attempt is; none where the usual ones will do."""
    if (names := _names(sheet)) is not None:
        return [names]
    if columns_named(sheet, USUAL_PEOPLE):
        return []
    for headers in "recipientemail", "responseid":
        found = [sheet.text(column) for column in columns_named(sheet, [headers])]
        if found and not any(cells.has_nulls() for cells in found):
            return found
    for cells in _words(sheet, outcomes):
        if 2 * cells.n_unique() > len(cells) and not cells.str.contains(r"\d:\d\d").any():
            return [cells]
    if len(sheet.parts) > 1:
        return []  # Each file is a person's.
    return [pl.Series("the rows' numbers", np.arange(sheet.raw.height) + 1)]


def _names(sheet: Sheet) -> pl.Series | None:
    """Give each attempt's name, which tells an instructor more than an address or a number does.

    Where two people share a name, that address or number follows it.
    """
    columns = columns_named(sheet, _WHOLE_NAMES, partial(has_values, sheet))[:1]
    columns = columns or columns_named(sheet, ["firstname lastname surname"])
    if not columns:
        return None
    name = pl.concat_str(map(sheet.text, columns), separator=" ", ignore_nulls=True)
    people = pl.select(name=name.replace("", None))
    headers = (found for names in _IDENTITIES for found in columns_named(sheet, [names]))
    identities = [sheet.text(column) for column in headers if column not in columns]
    if people["name"].has_nulls() and (identities or columns_named(sheet, ["responseid"])):
        return None
    if identities:
        people = people.with_columns(identity=max(identities, key=pl.Series.count))
        name, identity = pl.col("name"), pl.col("identity")
        is_shared = identity.drop_nulls().n_unique().over(name) > 1
        longer = pl.format("{} ({})", name, identity.fill_null("?"))
        people = people.with_columns(name=pl.when(is_shared).then(longer).otherwise(name))
    return people["name"].alias(" and ".join(columns))


def _words(sheet: Sheet, outcomes: Sequence[str]) -> list[pl.Series]:
    """Give the columns of words before the first question and after the last, without numbers."""
    places = [sheet.raw.get_column_index(column) for column in outcomes]
    beside = sheet.raw.columns[: min(places)] + sheet.raw.columns[max(places) + 1 :]
    texts = (sheet.text(column) for column in beside if is_text(sheet.raw[column]))
    words = (cells.set(~cells.str.contains(_LETTERS).fill_null(True), None) for cells in texts)
    return [cells for cells in words if cells.count()]


def _labels(sheet: Sheet, labels: Sequence[str], outcomes: Sequence[str]) -> pl.Series:
    """Give each row's label, if its only words apart from the questions are one of these.

    Someone may be called Key, but nobody `Topic` or `Answer key`, so a remark may follow those.
    """
    label = pl.repeat(None, sheet.raw.height, dtype=pl.String, eager=True)
    named = may_have_remark = label.is_not_null()
    no_names = [each for each in labels if " " in each or each.startswith("topic")]
    for cells in _words(sheet, outcomes):
        is_label = _has_label(sheet, cells.name, labels)
        label = cells.zip_with(is_label, label)
        may_have_remark = may_have_remark | _has_label(sheet, cells.name, no_names)
        named = named | (cells.is_not_null() & ~is_label & ~may_have_remark)
    return label.set(named, None)


def _has_label(sheet: Sheet, column: str, labels: Sequence[str]) -> pl.Series:
    return holds(sheet, column, [*labels, *(f"{each}:" for each in labels)])
