"""A log's cues: the task's, those that the user named, or those that go with the scenario."""

import re
from collections.abc import Collection, Mapping, Sequence
from itertools import chain

import numpy as np
import polars as pl

from cuewise.core.arrays import NONE, Ints, distinct_rows, settle
from cuewise.errors import listed, suggestion
from cuewise.log.columns import ALWAYS, RESERVED, TYPES, Vocabulary
from cuewise.log.design import unreserved
from cuewise.log.roles import KNOWN
from cuewise.log.state import Reading
from cuewise.tables import values
from cuewise.tables.guessing import columns_named
from cuewise.tables.sheet import Sheet
from cuewise.tables.text import key, letters
from cuewise.tables.values import categories, codes_of, labels
from cuewise.tables.words import NOTHING, TOPIC_HEADERS

MOST_LEVELS = 12
"""The most values that a column may take and still be guessed to be a cue."""
_OTHER_THINGS = KNOWN | {"category", "run", "feedback", "feedbackat"}
_TOPICS = ("topic topicname skillname", "skill category kc kcdefault", "topicid skillid")
_BOOKKEEPING = re.compile(
    r"(?i)(^|\.)(this|count_|live_row|practice|running|procedure)|\.(cycle|sample)$|:|^\(column "
)


def stated(reading: Reading) -> list[pl.Series]:
    """Read the task's cues, or else those that the user named."""
    if reading.vocabulary:
        return _of_task(reading, reading.vocabulary)
    return [labels(reading.sheet, name).alias(unreserved(name)) for name in reading.roles["cues"]]


def are_unnamed(reading: Reading) -> bool:
    """Tell whether the log has scenarios, but neither a task nor the user named its cues."""
    named = reading.vocabulary or reading.roles["cues"] or "cues" in reading.given
    return bool(reading.roles["scenario"]) and not named


def discovered(
    reading: Reading, table: pl.DataFrame, candidates: Sequence[pl.Series]
) -> list[pl.Series]:
    """Find the cues that nobody named. The `candidates` are the unused columns with few values."""
    cues = _of_own_log(reading, table["scenario"])
    if not cues:
        cues = _topic(reading)
        # In a log of marks alone, the one cue that matters is what each question is about.
        if not cues or _has_responses(reading):
            cues |= _guessed(reading, table, candidates)
    reading.roles["cues"] = list(cues)
    return [cells.alias(unreserved(column)) for column, cells in cues.items()]


def _of_task(reading: Reading, task: Vocabulary) -> list[pl.Series]:
    """Read the task's cues in its spelling and order: by name, else by place among those given."""
    sheet, given = reading.sheet, reading.roles["cues"]
    if given and len(given) != len(task.cues):
        raise reading.refusal(
            f"--col cues names {len(given)} and the task has {len(task.cues)}; give a column for "
            f"each of {listed(task.cues, 50)}."
        )
    if given:
        by_name = {key(column): column for column in given}
        others = (column for column in given if key(column) not in set(map(key, task.cues)))
        columns = [by_name.get(key(cue)) or next(others) for cue in task.cues]
    elif absent := [cue for cue in task.cues if not sheet.find(cue)]:
        raise reading.refusal(
            f"there is no column for the task's cue {absent[0]}; name the columns of "
            f"{', '.join(task.cues)}, in that order, with --col cues=COLUMN,...."
        )
    else:
        columns = list(map(sheet.column, task.cues))
    reading.roles["cues"] = columns
    return [
        (
            values.among(sheet, column, levels, f"a level of {cue}")
            if levels
            else values.numbers(sheet, column)
        ).alias(cue)
        for column, (cue, levels) in zip(columns, task.cues.items(), strict=True)
    ]


def look_up_cases(reading: Reading, cases: pl.DataFrame) -> None:
    """Spell the log's scenarios as the bank does, and take from the bank any cue that it lacks."""
    sheet, names = reading.sheet, cases["scenario"].cast(pl.String)
    if len(reading.roles["scenario"]) != 1:
        raise reading.refusal("one column must name each trial's case; add --col scenario=COLUMN.")
    [column] = reading.roles["scenario"]
    distinct = sheet.distinct(column)
    places = {key(name): place for place, name in enumerate(names)}
    place = distinct.keys.replace_strict(places, default=None, return_dtype=pl.UInt32)
    texts = distinct.names_without(NOTHING)
    if len(unknown := texts.filter(place.is_null()).drop_nulls()):
        if not place.count():
            raise reading.refusal(
                f"{reading.shown('scenario')} names none of the task's cases; add "
                f"--col scenario=COLUMN, or {suggestion(unknown[0], names)}"
            )
        reading.doubts.append(
            f"The task has no case {listed(unknown)}, so its key does not cover them."
        )
    lacking = [cells for cells in cases.drop("scenario") if not sheet.find(cells.name)]
    reading.sheet = sheet.having(
        distinct.in_rows(names.gather(place).fill_null(texts)).alias(column),
        *(distinct.in_rows(cells[place]) for cells in lacking if not reading.roles["cues"]),
    )


def _of_own_log(reading: Reading, scenario: pl.Series) -> dict[str, pl.Series]:
    """Read the cues of one of cuewise's own logs. A measurement is no part of a scenario's name."""
    sheet, cues = reading.sheet, {}
    for column in reading.between("scenario", "response"):
        if column in RESERVED or ":" in column:
            continue
        cues[column] = cells = labels(sheet, column, empty=())
        levels = categories(cells)
        if len(levels) > MOST_LEVELS and not levels.cast(pl.Float64, strict=False).has_nulls():
            row = cells.is_not_null().arg_true()[0]
            if cells[row] not in (scenario[row] or "").split(", "):
                cues[column] = values.numbers(sheet, column)
    return cues


def _topic(reading: Reading) -> dict[str, pl.Series]:
    """Read what each question is about. Beside responses, `category` may well be the answer."""
    sheet, roles = reading.sheet, reading.roles
    if roles["probability"] or reading.is_own:
        return {}
    names = [" ".join(TOPIC_HEADERS)] if _has_responses(reading) else _TOPICS
    named = columns_named(sheet, names, lambda column: column not in chain(*roles.values()))
    return {column: labels(sheet, column) for column in named[:1]}


def _has_responses(reading: Reading) -> bool:
    return bool(reading.roles["response"])


def unused_columns(reading: Reading) -> list[str]:
    """List the columns among which cues may have to be guessed."""
    if not are_unnamed(reading):
        return []
    roles = reading.roles
    taken = {column for role in roles if role != "scenario" for column in roles[role]}
    taken |= {*map(reading.column, roles), *ALWAYS} - {*roles["scenario"]}
    taken |= {*TYPES, "team", *reading.between("scenario", "response")} if reading.is_own else set()
    return [column for column in reading.sheet.raw.columns if column not in taken]


def with_few_values(sheet: Sheet, columns: Sequence[str]) -> list[pl.Series]:
    """Read those of the columns that are mostly filled, and take only a few values."""
    read = (labels(sheet, column) for column in columns if _may_be_a_cue(sheet, column))
    few = (cells for cells in read if 2 <= len(categories(cells)) <= MOST_LEVELS)
    return [cells for cells in few if 2 * cells.count() > len(cells)]


def _guessed(
    reading: Reading, table: pl.DataFrame, candidates: Sequence[pl.Series]
) -> dict[str, pl.Series]:
    """Find the candidates that take only one value within each scenario."""
    scenario, taken = table["scenario"], {*table.columns} - {*reading.roles["scenario"]}
    scenarios = len(categories(scenario))
    read = [c for c in candidates if c.name not in taken and len(categories(c)) < scenarios]
    if not read:
        return {}
    *by_cue, answers = _by_scenario([*read, table["answer"]], scenario)
    by_scenario = {c.name: own for c, own in zip(read, by_cue, strict=True) if own is not None}
    cues = {cells.name: cells for cells in read if cells.name in by_scenario}
    if cues and answers is not None:
        for column in _other_names_for(answers, by_scenario):
            del cues[column]
    # A number that only tells scenarios apart within a block is nothing that a person sees.
    return {} if len(cues) == 1 and cues.keys() & reading.roles["scenario"] else cues


def _may_be_a_cue(sheet: Sheet, column: str) -> bool:
    if _BOOKKEEPING.search(column) or letters(column) in _OTHER_THINGS:
        return False
    return sheet.raw[column].head(500).n_unique() <= 3 * MOST_LEVELS


def _by_scenario(columns: Sequence[pl.Series], scenario: pl.Series) -> list[Ints | None]:
    """Give each column's value in each scenario; None if it has several in one, or none in any."""
    rows = pl.DataFrame({str(place): cells for place, cells in enumerate(columns)})
    rows = rows.with_columns(scenario=scenario).drop_nulls("scenario")
    # The first rows rule out the columns that vary, which would make every row a different one.
    for part in (rows.head(2**12), rows):
        met = part.select(rows.columns).lazy().unique().collect()
        group, size = codes_of(met["scenario"]), len(categories(scenario))
        settled = {c.name: settle(group, size, codes_of(c).astype(np.int32)) for c in met[:, :-1]}
        steady = {name: values for name, (values, several) in settled.items() if not several.any()}
        rows = rows.select(*steady, "scenario")
    filled = {name: values for name, values in steady.items() if (values != NONE).any()}
    return [filled.get(str(place)) for place in range(len(columns))]


def _other_names_for(answers: Ints, cues: Mapping[str, Ints]) -> Collection[str]:
    """Find the columns that only repeat the answer.

    A real cue may also settle the answer alone. It is known by being needed, with the other cues,
    to tell all the scenarios apart.
    """

    def kinds(*columns: Ints) -> int:
        return len(distinct_rows(np.stack(columns).T)[0]) if columns else 1

    known, kept = answers != NONE, dict(cues)
    for column, levels in reversed(list(cues.items())):
        if kinds(levels[known]) == kinds(answers[known]) == kinds(levels[known], answers[known]):
            others = [cue for name, cue in kept.items() if name != column]
            if not kinds(*others) < kinds(*kept.values()) == len(answers):
                del kept[column]
    return cues.keys() - kept.keys()
