"""Offering the user a pattern for a quiz's columns, as flags that are ready to copy."""

from collections import defaultdict

from cuewise.log.hints import FEWEST_QUESTIONS, MOST_COLUMNS, are_points, first_cells, flag
from cuewise.log.quiz_rows import keyed_columns
from cuewise.tables.contents import holds, patterns_of
from cuewise.tables.sheet import Sheet
from cuewise.tables.text import letters
from cuewise.tables.words import TOPICS

_IN_QUIZZES = {
    "response": ("response",),
    "answer": ("rightanswer", "correctanswer"),
    "scenario": ("question",),
}
"""How a quiz's export heads each question's columns, without their number."""


def quiz_flags(sheet: Sheet) -> str:
    """Word the flags for a sheet that has columns for each of many questions; empty if none."""
    alike = defaultdict(list)
    for column in sheet.raw.columns:
        for pattern in patterns_of(column):
            alike[pattern].append(column)
    sheet = sheet.keep(~holds(sheet, sheet.raw.columns[0], TOPICS), "topics")
    cells = {
        pattern: [
            cell for column in columns[:MOST_COLUMNS] for cell in first_cells(sheet, column) if cell
        ]
        for pattern, columns in alike.items()
        if len(columns) >= FEWEST_QUESTIONS
    }
    patterns = sorted(filter(cells.get, cells), key=lambda it: len(alike[it]), reverse=True)
    keyed = keyed_columns(sheet)
    if points := [it for it in patterns if are_points(cells[it]) and not keyed]:
        return flag("points", points[0])
    named = {
        role: it for it in patterns for role in _IN_QUIZZES if letters(it) in _IN_QUIZZES[role]
    }
    fitting = [it for it in patterns if 2 * len(alike[it]) > len(keyed)]
    if "response" not in named and (fitting or keyed):
        named = {"response": fitting[0] if fitting else "*"}
    return " ".join(flag(role, pattern) for role, pattern in named.items())
