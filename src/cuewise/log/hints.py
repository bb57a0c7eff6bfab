"""Offering the user columns for a role, the likeliest first, as flags that are ready to copy."""

import re
import shlex
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby

import polars as pl

from cuewise.errors import CuewiseError, listed
from cuewise.tables.cells import keys
from cuewise.tables.contents import not_marked, samples
from cuewise.tables.sheet import Sheet
from cuewise.tables.text import letters
from cuewise.tables.values import without
from cuewise.tables.words import NO_NUMBER, RIGHT, WRONG

Roles = dict[str, list[str]]
Cells = list[str | None]

_ROWS, MOST_COLUMNS = 1000, 80
"""How much of a sheet is looked at."""
_LIKELY = 0.5
FEWEST_QUESTIONS = 5
_FLAGS = {*RIGHT, *WRONG, "-1"}
_NAMES = {
    "participant": "name|who|user|mail|pupil|login|id$",
    "scenario": "stim|item|scen|word|imag|pic|target|sound|patt|probl|quest|card|pair|cue|case",
    "response": "resp|choi|key$|ans|press|butt|deci|select|click|guess|said|given|^r$",
    "answer": "cor|tru|key|gold|expect|actual|solu|label|class|categ|happen|outcome|^y$",
    "correct": "cor|acc|right|hit|succ|score|rew|feedb|ok|pass|result|mark|outcome",
    "points": "score|mark|point|grade|credit",
    "probability": "prob|forec|chance|likel|belief|pct|percent|^p$",
}
_BOOKKEEPING = re.compile(
    r"^(time|count)_|\.(started|stopped|rt|this\w+)$|Time$|Onset"
    r"|(?i:^(block|session|run|day|season|date|timestamp|phase|group)$|^ms_|_ms$)"
)


def flag(role: str, *columns: str) -> str:
    """Write the option that gives columns a role."""
    return "--col " + shlex.quote(f"{role}={','.join(columns)}").replace("'", '"')


def _offer(sheet: Sheet, role: str, columns: Sequence[str]) -> str:
    shown = [f"{flag(role, column)} ({samples(sheet, column)})" for column in columns]
    return listed(shown, most=6, last="or")


def ambiguous(sheet: Sheet, role: str, columns: Sequence[str]) -> CuewiseError:
    """Ask which of several columns plays a role."""
    return CuewiseError(
        f"{sheet.name}: several columns could be the {role}; add {_offer(sheet, role, columns)}."
    )


def check_not_sideways(sheet: Sheet) -> None:
    """Refuse a quiz that has a row for each question, and a column of points for each person."""
    first, *others = sheet.raw.columns
    if letters(first) not in ("question", "item") or sheet.raw[first].is_duplicated().any():
        return
    of_points = [
        column for column in others[:MOST_COLUMNS] if are_points(first_cells(sheet, column))
    ]
    if len(of_points) >= max(FEWEST_QUESTIONS, len(others[:MOST_COLUMNS]) - 3):
        raise CuewiseError(
            f"{sheet.name}: each row seems to be a question, and each column a person; turn the "
            "sheet so that each row is a person, as with Paste Special and Transpose."
        )


def offers(sheet: Sheet, roles: Roles, wanted: Sequence[str]) -> dict[str, str]:
    """Word the likeliest columns for each wanted role that some column fits, the best fit first.

    A column that is the first offer for one role is not offered for the next.
    """
    taken = {column for role in roles if role != "cues" for column in roles[role]}
    free = [c for c in sheet.raw.columns if c not in taken and not _BOOKKEEPING.search(c)]
    cells = {column: first_cells(sheet, column) for column in free[:MOST_COLUMNS]}
    cells = {column: held for column, held in cells.items() if len(set(held) - {None}) > 1}
    known = {role: first_cells(sheet, columns[0]) for role, columns in roles.items() if columns}
    fits = {}
    for column, held in cells.items():
        others = [other for other in cells.values() if other is not held]
        for role in wanted:
            named = re.search(_NAMES[role], column, re.IGNORECASE)
            if fit := _fit(role, held, known, others):
                fits[role, column] = fit + (0.5 if named else 0)
    offered = {}
    while fits and (best := max(fits.values())) >= _LIKELY:
        ranked = sorted(fits, key=fits.__getitem__, reverse=True)
        role, first = ranked[0]
        close = [column for its, column in ranked if its == role and fits[its, column] > best - 0.3]
        offered[role] = _offer(sheet, role, close[:3])
        fits = {
            (r, column): fit for (r, column), fit in fits.items() if r != role and column != first
        }
    return offered


def first_cells(sheet: Sheet, column: str) -> Cells:
    """Give the start of a column, in the form in which names are compared."""
    return keys(without(sheet.tidy(sheet.raw[column].head(_ROWS)), NO_NUMBER)).to_list()


def _fit(role: str, cells: Cells, known: Mapping[str, Cells], others: Sequence[Cells]) -> float:
    """Judge from its values how well a column would play a role. 0 means not at all."""
    values = {cell for cell in cells if cell is not None}
    is_flag = values <= _FLAGS
    repeats = 2 * len(values) <= len(cells)
    if role == "correct":  # Several such columns are more likely to be cues.
        alone = sum(set(other) - {None} <= _FLAGS for other in others) < 2
        return 0 if not is_flag else 0.8 if alone else 0.3
    if role == "points":
        return 0.3 if repeats and not is_flag and are_points(cells) and "0" in values else 0
    if role == "probability":
        return 0 if is_flag else _probability_fit(values)
    if role == "participant":  # Each person's rows stand together, and the finest column wins.
        together = repeats and len(list(groupby(cells))) == len(values)
        return 0.6 - 0.1 / len(values) if together else 0
    if role == "scenario":
        keyed = any(
            _settles(cells, it) for it in ([known["answer"]] if "answer" in known else others)
        )
        return 0.1 if not repeats else 0.55 if keyed else 0.3
    if role == "answer" and "response" not in known and is_flag:
        return 0.5  # It may be what came of a forecast.
    if role == "response" and "correct" in known and "answer" not in known:
        return 0.2  # Nothing but its name can tell.
    partner = known.get("response" if role == "answer" else "answer")
    shared = max((_overlap(cells, it) for it in ([partner] if partner else others)), default=0)
    if shared < 0.5:
        return 0.2 if role == "response" and not _probability_fit(values) > 0.5 else 0
    # Two columns share their values. The answer is the one that the scenario settles.
    scenarios = [known["scenario"]] if "scenario" in known else others
    settled = any(_settles(it, cells) for it in scenarios)
    return shared * (0.4 if is_flag else 1) + (0.3 if settled == (role == "answer") else 0)


def are_points(cells: Iterable[str | None]) -> bool:
    """Tell whether every cell that is marked holds points, as `2` and `1 / 2` do."""
    texts = pl.Series(list(set(cells)), dtype=pl.String).drop_nulls()
    marked = texts.filter(~not_marked(texts))
    return all(re.fullmatch(r"\d{1,3}([.,]\d+)?( ?/ ?[\d.,]+)?", cell) for cell in marked)


def _probability_fit(values: set[str]) -> float:
    if all(re.fullmatch(r"0?[.,]\d+|[01]|[\d.,]+ ?%", value) for value in values):
        return 1 if len(values - {"0", "1"}) > 1 else 0.3
    in_percent = all(re.fullmatch(r"\d\d?([.,]\d+)?|100", value) for value in values)
    return 0.4 if in_percent and any(re.match(r"[5-9]\d", value) for value in values) else 0


def _overlap(cells: Cells, other: Cells) -> float:
    """Give the share of cells whose value the other column has too, for the column with less."""
    counts = Counter(filter(None, cells)), Counter(filter(None, other))
    both = counts[0].keys() & counts[1].keys()
    return min(sum(count[value] for value in both) / max(count.total(), 1) for count in counts)


def _settles(cause: Cells, effect: Cells) -> bool:
    """Tell whether one column's values recur, and always come with the same value in another."""
    pairs = len(set(zip(cause, effect, strict=True)))
    return len(set(effect)) <= len(set(cause)) == pairs <= len(cause) / 3
