"""The order of each participant's trials. Where that is unclear, the user is asked."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from cuewise.core.arrays import NONE, Bools, Ints, changes, pair_key
from cuewise.errors import CuewiseError, listed
from cuewise.log.hints import flag, offers
from cuewise.log.state import Reading
from cuewise.tables import values
from cuewise.tables.contents import samples
from cuewise.tables.guessing import columns_named
from cuewise.tables.moments import LIKE_A_DATE, moments
from cuewise.tables.sheet import Sheet
from cuewise.tables.values import categories, codes_of

_NUMBERED = ("", "id", "n", "no", "nr", "num", "number", "index")
_SESSIONS, _BLOCKS = (
    " ".join(name + ending for name in names.split() for ending in _NUMBERED)
    for names in (
        "day week visit wave sitting session sess ses",
        "position run block round attempt",
    )
)
_CLOCKS = "time timestamp date datetime starttime createdat submitted submittedat completed"
_NAMED = "task treenodekey display"


class Order(NamedTuple):
    """What the columns of the trial say about the order of the rows."""

    rank: Ints
    numbers: pl.Series | None
    """The trials' own numbers, if one column of whole numbers gives them."""
    rows: Ints | slice | None
    """The rows, by participant and rank; None if someone has a rank twice."""


def order_by_trial(sheet: Sheet, columns: Sequence[str], participant: pl.Series) -> Order | None:
    """Read the columns of the trial, if there are any."""
    if not columns:
        return None
    rank, numbers = _ranks(sheet, columns)
    return Order(rank, numbers, _sorted_rows(codes_of(participant), rank))


def in_order(
    reading: Reading, table: pl.DataFrame, order: Order | None, about: pl.Series
) -> pl.DataFrame:
    """Sort by participant and trial. Rows `about` a cue may share their trial's number."""
    person = codes_of(table["participant"])
    rows: Ints | slice | None
    if order is None:
        rows = np.argsort(person, kind="stable")
        can_tell = len(reading.sheet.parts) > 1 or _columns(reading, f"{_SESSIONS} {_CLOCKS}")
        if can_tell and "trial" not in reading.given:
            _check_as_written(reading, table, rows, None)
        return _numbered(_rearranged(table, rows) if (person[1:] < person[:-1]).any() else table)
    rank, numbers, rows = order
    table = table if numbers is None else table.with_columns(trial=numbers)
    if rows is None:
        key, size = pair_key(person, rank)
        repeated = np.bincount(key[~about.to_numpy()], minlength=size)[key] > 1
        if repeated.any():
            return _numbered(table[_despite_repeats(reading, table, rank, repeated, about)])
        rows = np.argsort(key, kind="stable")
    if not isinstance(rows, slice):
        table = _rearranged(table, rows)
    return _numbered(table) if numbers is None else table


def _rearranged(table: pl.DataFrame, rows: Ints) -> pl.DataFrame:
    """Put the rows in another order. A log's one condition or phase can stay as it is."""
    same = [table[name] for name in ("condition", "phase") if len(categories(table[name])) == 1]
    moved = table.drop(cells.name for cells in same).rechunk()[rows]
    return moved.hstack(same).select(table.columns)


def _sorted_rows(person: Ints, rank: Ints) -> Ints | slice | None:
    """Order the rows by person and rank; None if someone has a rank twice.

    Rows that are in order already give a slice of them all.
    The work is done on stretches of rows that count up already, which are usually few.
    """
    breaks = changes(person)
    breaks[1:] |= np.diff(rank) != 1
    starts = np.flatnonzero(breaks)
    key, size = pair_key(person[starts], rank[starts])
    slots = np.full(size, NONE, np.int32)
    slots[key] = np.arange(len(key), dtype=np.int32)
    order = slots[slots != NONE]
    starts, lengths = starts[order], np.diff(starts, append=len(person))[order]
    overlap = (np.diff(person[starts]) == 0) & (np.diff(rank[starts]) < lengths[:-1])
    if len(order) < len(key) or overlap.any():
        return None
    if (order[1:] > order[:-1]).all():
        return slice(None)
    rows = np.arange(len(person), dtype=np.uint32)
    rows += np.repeat((starts - (np.cumsum(lengths) - lengths)).astype(np.uint32), lengths)
    return rows


def _despite_repeats(
    reading: Reading, table: pl.DataFrame, rank: Ints, repeated: Bools, about: pl.Series
) -> Ints:
    """Order the rows where some participants have a trial number more than once."""
    person = codes_of(table["participant"])
    key, _ = pair_key(person, rank)
    together = changes(key[np.argsort(person, kind="stable")]).sum() == len(np.unique(key))
    if together and "trial" in reading.given:
        columns = listed(reading.roles["trial"])
        reading.doubts.append(f"Rows with the same {columns} were kept in the order they have.")
        return np.argsort(key, kind="stable")
    repeats = np.isin(person, person[repeated])
    rows = np.lexsort((np.where(repeats, 0, rank), person))
    _check_as_written(reading, table, rows[(repeats & ~about.to_numpy())[rows]], rank)
    return rows


def _numbered(table: pl.DataFrame) -> pl.DataFrame:
    """Number each participant's rows from 1, in a sorted table."""
    sizes = np.bincount(codes_of(table["participant"]))
    before = np.repeat(np.cumsum(sizes) - sizes, sizes)
    return table.with_columns(trial=(np.arange(1, table.height + 1) - before).astype(np.int32))


def _ranks(sheet: Sheet, columns: Sequence[str]) -> tuple[Ints, pl.Series | None]:
    """Make one rising number of the sort keys; also give a single key that is whole numbers."""
    ranks, numbers = zip(*(_rank(sheet, column) for column in columns), strict=True)
    rank = ranks[0]
    for finer in ranks[1:]:
        rank = pair_key(rank, finer)[0]
    return rank, numbers[0] if len(columns) == 1 else None


def _rank(sheet: Sheet, column: str) -> tuple[Ints, pl.Series | None]:
    cells, unread = sheet.raw[column], None
    if not cells.dtype.is_integer() and not cells.dtype.is_temporal():
        cells, unread = values.parsed(sheet, column, whole=True)
    if unread is not None:
        if 2 * cells.count() >= len(cells):
            raise sheet.fault(
                unread, column, ", which is no number; correct it, or remove the row."
            )
        cells = _sortable(sheet, column)
    if cells.has_nulls():
        remedy = f"number the trial, or leave such rows out with --where {column}!="
        raise sheet.fault(cells.is_null().arg_true()[0], column, f"; {remedy}.")
    if cells.dtype.is_numeric() and (whole := values.whole_if_possible(cells)).dtype == pl.Int32:
        whole = whole.rechunk()
        numbers = whole.to_numpy()
        lowest = min(int(numbers.min()), 0)
        return (numbers.astype(np.int64) - lowest if lowest else numbers), whole
    return cells.rank("dense").to_numpy(), None


def _sortable(sheet: Sheet, column: str) -> pl.Series:
    """Read dates as dates. In other texts, pad the numbers, so that `t2` sorts before `t10`."""
    readings = [read.rank("dense") for read in moments(sheet, column)]
    if readings and all(read.equals(readings[0]) for read in readings):
        return readings[0]
    distinct = sheet.distinct(column)
    if (row := distinct.first(distinct.texts.str.contains(LIKE_A_DATE))) is not None:
        remedy = "write it as 2024-01-31 14:05, or sort by a number"
        raise sheet.fault(row, column, f", which cannot be sorted; {remedy}.")
    padded = distinct.texts.str.replace_all(r"(\d+)", "0" * 12 + "$1")
    padded = padded.str.replace_all(r"(^|[^\d.])0*(\d{13})", "$1$2")
    return distinct.in_rows(padded.str.to_lowercase())


class _Steps(NamedTuple):
    """Every step from a row to the same participant's next one, in the order they are written."""

    earlier: Ints
    later: Ints
    restarts: Bools
    """Marks where the trial's number does not rise, or without numbers, where a new file begins."""


def _check_as_written(reading: Reading, table: pl.DataFrame, rows: Ints, rank: Ints | None) -> None:
    """Check that each participant's rows can be in the order of time, as they stand.

    Trial numbers must rise, but may start again with each session, phase, block or file. Numbers
    that go back to the very first are a restarted run.
    """
    sheet, trial = reading.sheet, reading.roles["trial"]
    person = codes_of(table["participant"])
    same = person[rows[1:]] == person[rows[:-1]]
    earlier, later = rows[:-1][same], rows[1:][same]
    new_file = sheet.part[later] != sheet.part[earlier]
    steps = _Steps(earlier, later, new_file if rank is None else rank[later] <= rank[earlier])
    _check_clocks(reading, steps)
    unexplained = steps.restarts & ~_new_stretches(reading, steps)

    def people(marked: Bools) -> str:
        return listed(table["participant"].gather(later[marked]).unique(maintain_order=True))

    if (unexplained & new_file).any():
        reading.doubts.append(
            f"More than one file has trials of {people(unexplained & new_file)}, as after a "
            "restarted run. All were kept, in the order of the files. If each file is another "
            "person's, add --col participant=none."
        )
    if rank is None or not (restarted := unexplained & ~new_file).any():
        return
    lowest = np.full(int(person.max()) + 1, rank.max())
    np.minimum.at(lowest, person, rank)
    if (unclear := restarted & (rank[later] > lowest[person[later]])).any():
        problem = ", and this participant's numbers repeat, so their order is unclear"
        raise sheet.fault(later[unclear][0], trial[-1], f"{problem}; {_remedy(reading)}")
    if not reading.roles["participant"]:
        _check_one_person(reading, steps)
    reading.doubts.append(
        f"{listed(trial)} starts again, as in a restarted run, for {people(restarted)}, first at "
        f"{sheet.place(later[restarted][0])}. All rows were kept, in the order they have."
    )


def clocks(reading: Reading) -> dict[str, list[pl.Series]]:
    """Find the columns that say when each row happened, with every way to read each."""
    readings = {}
    for column in _columns(reading, _CLOCKS):
        texts = reading.sheet.text(column)
        in_order_as_text = texts.str.contains(r"^(\d{4}-\d\d-\d\d|\d{10,13}(\.\d+)?$)").all()
        readings[column] = [texts] if in_order_as_text else moments(reading.sheet, column)
    return {column: ways for column, ways in readings.items() if ways}


def _check_clocks(reading: Reading, steps: _Steps) -> None:
    """Refuse rows that go back in time, as in an export that starts with the latest attempt."""
    readable = clocks(reading)
    for column in _columns(reading, _CLOCKS):
        if column in readable:
            continue
        if reading.sheet.distinct(column).texts.str.contains(LIKE_A_DATE).any():
            reading.doubts.append(
                f"The dates in {column} could not be read, so the rows were taken to start with "
                "the earliest. If they do not, sort the file."
            )
    for column, ways in readable.items():
        back = [when.gather(steps.later) < when.gather(steps.earlier) for when in ways]
        if all(rows.any() for rows in back):
            problem = f", which is earlier than the row before; {_remedy(reading, [column])}"
            raise reading.sheet.fault(steps.later[back[0].arg_true()[0]], column, problem)


def _new_stretches(reading: Reading, steps: _Steps) -> Bools:
    """Mark the steps into a new session, phase or block. Refuse one whose number goes back."""
    sheet, roles, sessions = reading.sheet, reading.roles, _columns(reading, _SESSIONS)
    named = [*_columns(reading, _NAMED), *roles["phase"], *roles["condition"]]
    new = np.zeros(len(steps.later), bool)
    for column in dict.fromkeys(sessions + named + _columns(reading, _BLOCKS)):
        cells = values.labels(sheet, column)
        codes = codes_of(cells).astype(np.int32)
        change = np.where(new, 0, codes[steps.later] - codes[steps.earlier])
        if column not in sessions and change[~steps.restarts].any():
            continue  # It changes from trial to trial, so it does not divide the run.
        numbered = column not in named and categories(cells).str.contains(r"^\D*\d{1,4}$").all()
        if numbered and (back := (change < 0) & (codes[steps.later] != NONE)).any():
            problem = f", after a later {column}; {_remedy(reading)}"
            raise sheet.fault(steps.later[back][0], column, problem)
        if roles["trial"] and change[steps.restarts].any():
            # Numbers vouch for the order of the stretches. Names do not.
            (reading.account if numbered else reading.doubts).append(
                f"{listed(roles['trial'])} starts again with each {column}, so trials follow the "
                "rows' order."
            )
        new |= change != 0
    return new


def _remedy(reading: Reading, clock: Sequence[str] = ()) -> str:
    wider = clock or _columns(reading, f"{_SESSIONS} {_BLOCKS}") or ["BLOCK"]
    keys = flag("trial", *dict.fromkeys([*wider, *reading.roles["trial"]]))
    sort = f"add {keys} to sort the rows, or --col trial=none if they are in order."
    named = reading.roles["participant"] or "participant" in reading.given
    if named or len(reading.sheet.parts) > 1:
        return sort
    people = offers(reading.sheet, {}, ["participant"]).get("participant")
    return f"{sort} If they are several people's, also add {people}." if people else sort


def _columns(reading: Reading, names: str) -> list[str]:
    return columns_named(reading.sheet, [names], lambda column: column not in reading.roles["cues"])


def _check_one_person(reading: Reading, steps: _Steps) -> None:
    """Refuse to take a file for one person's if a column changes just where its trials restart."""
    sheet, (earlier, later, restarts) = reading.sheet, steps
    for cells in sheet.raw:
        if np.array_equal(cells.gather(later).ne_missing(cells.gather(earlier)), restarts):
            raise CuewiseError(
                f"{sheet.place(later[restarts][0])}: no column names the participant, and the "
                f"trials start again with each {cells.name} ({samples(sheet, cells.name)}); "
                f"add {flag('participant', cells.name)} if those are people, or else "
                f"{flag('trial', cells.name, *reading.roles['trial'])}."
            )
