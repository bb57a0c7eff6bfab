"""A quiz's export, which has a row for each attempt and columns for each question."""

import re
from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from cuewise.errors import CuewiseError, counted, listed
from cuewise.log import quiz_rows
from cuewise.log.hints import check_not_sideways
from cuewise.log.participants import part_names
from cuewise.log.points import MOST, points_and_most
from cuewise.log.state import Reading
from cuewise.tables.cells import blanked
from cuewise.tables.contents import filled, not_marked, parts_fitting, pattern_of
from cuewise.tables.guessing import columns_named
from cuewise.tables.sheet import Sheet
from cuewise.tables.words import ANSWER_KEY, FULL_MARKS, SKIPPED, TOPICS

_OUTCOMES = ("points", "correct", "response")
_FOR_EACH_QUESTION = (*_OUTCOMES, "answer", "scenario", "confidence")
_MOST = re.compile(r" /(\d+([.,]\d+)?)$")
_NAMES = {"scenario": "question", "cues": "topic"}


def one_row_a_question(reading: Reading) -> None:
    """Where a role has a column for each question, make a trial of each, from left to right."""
    found = {role: own for role in _FOR_EACH_QUESTION if (own := _columns(reading, role))}
    leading = next((role for role in _OUTCOMES if role in found), None)
    if leading is None:
        return
    columns = _paired(reading, found, leading)
    outcomes, questions = columns[leading], _questions(reading, leading, found[leading])
    if "participant" not in reading.given:
        check_not_sideways(reading.sheet)
    _check_files(reading, columns)
    sheet = quiz_rows.attempts(reading.sheet, outcomes)
    people = [] if "participant" in reading.given else quiz_rows.people(sheet, outcomes)
    cells = _cells(reading, sheet, columns)
    if "scenario" not in cells:
        cells["scenario"] = _in_each_quiz(reading, sheet, questions, people)
    topics = quiz_rows.from_row(sheet, TOPICS, outcomes)
    if topics.count() and "cues" not in reading.given:
        cells["cues"] = topics
    waiting = not_marked(pl.concat(map(sheet.text, outcomes)))
    asked = pl.concat(filled(sheet, [column]) for column in outcomes) & ~waiting
    if MOST in cells:  # A question that is worth no points, such as one's name, has no answer.
        asked &= cells[MOST].ne_missing(0)
    if leading == "response" and (reading.vocabulary or "answer" in cells):
        # Where its answer is known, an empty response is a question that was left out.
        asked |= True if reading.vocabulary else cells["answer"].is_not_null()
    rows, places = np.nonzero(asked.to_numpy().reshape(len(outcomes), -1).T)
    counting = np.unique(places).tolist()
    if not counting:
        raise reading.refusal("no question is marked yet; mark the quiz, and export it again.")

    # A column about one question would be wrong beside any other.
    used = {column for own in columns.values() for column in own}
    used.update(questions[place] for place in counting)
    raw = sheet.raw.drop(c for c in sheet.raw.columns if c.removesuffix(" [Feedback]") in used)
    raw = raw[rows].with_columns(
        column.gather(places * sheet.raw.height + rows).alias(_name(reading, role))
        for role, column in cells.items()
    )
    given = {role: [_name(reading, role)] for role in cells if role != MOST}
    if people:
        raw = raw.with_columns(column.gather(rows) for column in people)
        given["participant"] = [column.name for column in people]
    reading.sheet, reading.given = sheet.with_rows(raw, rows), reading.given | given
    reading.is_quiz = True
    if waiting.any():
        reading.account.append(f"Left out {counted(int(waiting.sum()), 'cell')} without a mark.")
    made = listed((outcomes[place] for place in counting), 3)
    reading.account.append(f"Made a trial of each cell in the columns {made}.")


def _columns(reading: Reading, role: str) -> dict[str, str]:
    """Find the columns that a pattern names, each with the part that tells it from the others.

    A pattern is like `Q#` or `Points - *`. Columns of points may also be listed.
    Where a row holds the key, `*` alone stands for the columns that it fills.
    """
    sheet, named = reading.sheet, reading.given.get(role, [])
    patterns = [name for name in named if re.search("[#*]", name) and not sheet.find(name)]
    if role == "response" and patterns == ["*"]:
        if keyed := quiz_rows.keyed_columns(sheet):
            return {column: column for column in keyed}
        if not reading.vocabulary:
            raise reading.refusal(
                "nothing says which columns are questions; add a row that starts with Key, and has "
                "each question's answer."
            )
    fitting = {
        column: parts[0]
        for column in sheet.raw.columns
        for pattern in patterns
        if (parts := parts_fitting(column, pattern))
    }
    if fitting or role != "points" or len(named) < 2:
        return fitting
    return {column: column for column in sheet.columns(named)}


def _paired(
    reading: Reading, found: Mapping[str, Mapping[str, str]], leading: str
) -> dict[str, list[str]]:
    """Put every role's columns in the order of the leading role's questions."""
    order = list(found[leading].values())
    if any(len(own) != len(order) for own in found.values()):
        counts = listed(f"{counted(len(own), 'column')} for {role}" for role, own in found.items())
        raise reading.refusal(f"there are {counts}; give each role one column a question.")
    paired = {}
    for role, own in found.items():
        by_part = {part: column for column, part in own.items()}
        alike = len(by_part) == len(order) and by_part.keys() == set(order)
        paired[role] = [by_part[part] for part in order] if alike else list(own)
    return paired


def _questions(reading: Reading, role: str, parts: Mapping[str, str]) -> list[str]:
    """Name each column's question: by the words that `*` stands for, or else by its header."""
    worded = all("*" in name and "#" not in name for name in reading.given[role])
    return [
        _canvas_question(reading.sheet, column) or (part if worded else _MOST.sub("", column))
        for column, part in parts.items()
    ]


def _in_each_quiz(
    reading: Reading, sheet: Sheet, questions: Sequence[str], people: Sequence[pl.Series]
) -> pl.Series:
    """Name the question of each attempt's cells, a question at a time.

    Files of different people are one quiz, taken by several groups. Files of the same people are
    different quizzes, and then `Q. 1` in one is not `Q. 1` in the next.
    """
    names = _for_each_attempt(pl.Series(questions), sheet)
    only_numbered = len(set(map(pattern_of, questions))) == 1 and not reading.vocabulary
    if len(sheet.parts) == 1 or not only_numbered or not (who := people or _who(reading, sheet)):
        return names
    sittings = pl.DataFrame({"who": pl.DataFrame(who).hash_rows(), "file": sheet.part}).unique()
    if 2 * sittings["who"].is_duplicated().sum() <= sittings.height:
        return names
    reading.account.append("The same people are in several files, so each is a quiz of its own.")
    return pl.concat([part_names(sheet.parts)[sheet.part]] * len(questions)) + ": " + names


def _who(reading: Reading, sheet: Sheet) -> list[pl.Series]:
    """Give the columns that will name the participants, where the quiz itself chose none."""
    named = [column for column in reading.given.get("participant", ()) if sheet.find(column)]
    usual = columns_named(sheet, quiz_rows.USUAL_PEOPLE)
    return list(map(sheet.text, sheet.columns(named) if "participant" in reading.given else usual))


def _check_files(reading: Reading, columns: Mapping[str, Sequence[str]]) -> None:
    """Refuse a file that has no column for a role, which would make all its trials missed."""
    for role, own in columns.items():
        for part in reading.sheet.parts:
            if not set(own).intersection(part.columns):
                raise CuewiseError(
                    f"{part.name}: there is no column for `{role}`, such as {own[0]}, which "
                    "another file has; give one kind of export at a time."
                )


def _canvas_question(sheet: Sheet, column: str) -> str:
    """Canvas heads a question's points by their most, in the column after `123: Why?`."""
    before = sheet.raw.columns[sheet.raw.get_column_index(column) - 1]
    return before if pattern_of(column) == "#" and re.match(r"\d+: ", before) else ""


def _name(reading: Reading, role: str) -> str:
    """Name the column that a role's many columns become: after their pattern, if they have one."""
    named = reading.given.get(role, [])
    return named[0] if len(named) == 1 and len(named[0]) > 1 else _NAMES.get(role, role)


def _cells(
    reading: Reading, sheet: Sheet, columns: Mapping[str, Sequence[str]]
) -> dict[str, pl.Series]:
    """Stack each role's columns, one question after another."""
    cells = {role: pl.concat(map(sheet.text, own)) for role, own in columns.items()}
    if "response" in cells:
        cells["response"] = blanked(cells["response"], cells["response"] == SKIPPED)
        keys = quiz_rows.from_row(sheet, ANSWER_KEY, columns["response"])
        if keys.count():
            cells.setdefault("answer", keys)
    if own := columns.get("points"):
        read = (points_and_most(sheet, column, reading.missing) for column in own)
        points, in_cell = map(pl.concat, zip(*read, strict=True))
        in_header = pl.Series([_most_in(sheet, column) for column in own], dtype=pl.String)
        stated = quiz_rows.from_row(sheet, FULL_MARKS, own).fill_null(
            _for_each_attempt(in_header, sheet)
        )
        most = stated.str.replace(",", ".").cast(pl.Float64, strict=False)
        cells["points"], cells[MOST] = points.fill_null(0), in_cell.fill_null(most)
    return cells


def _for_each_attempt(by_question: pl.Series, sheet: Sheet) -> pl.Series:
    return by_question.gather(np.repeat(np.arange(len(by_question)), sheet.raw.height))


def _most_in(sheet: Sheet, header: str) -> str | None:
    """Read the most points from Moodle's `Q. 1 /2.00`, or from Canvas's `2.0`."""
    if _canvas_question(sheet, header):
        return header.partition(" ")[0]
    stated = _MOST.search(header)
    return stated[1] if stated else None
