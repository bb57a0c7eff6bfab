"""A class's tables, read from what was stored with each event. No run is played again."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from io import BytesIO

import polars as pl
import sqlalchemy as sa
from pydantic_core import from_json

from cuewise.log.columns import ALWAYS
from cuewise.run.record import ANSWER_COLUMNS, Types, columns
from cuewise.server.classes import Class
from cuewise.server.people import Person, roster
from cuewise.server.schema import events, participants

_RUNS_AT_ONCE = 100


class Rows:
    """The rows in one column of a class's events. Each reading fetches only the new ones."""

    def __init__(self, column: str, types: Types) -> None:
        self._types = {name: kind for name, kind in types.items() if name != "participant"}
        self._read: dict[int, int] = {}
        self._rows = self._parse([])
        # One text for each person, since row by row is slow while the server is busy.
        self._query = (
            sa.select(events.c["run_id", "participant_id"], sa.func.max(events.c.number))
            .add_columns(sa.func.aggregate_strings(events.c[column], "\n"))
            .where(events.c.run_id.in_(sa.bindparam("runs", expanding=True)))
            .where(events.c.number > sa.bindparam("after"))
            .group_by(events.c["run_id", "participant_id"])
        )

    def read(self, connection: sa.Connection, people: Sequence[Person]) -> pl.DataFrame:
        """Give these people's rows in the order that they joined, with `run_planned` added."""
        behind, read = defaultdict(list), dict(self._read)
        for run, last in {each.run_id: each.number or 0 for each in people}.items():
            if last > read.get(run, -1):
                behind[read.get(run, -1)].append(run)
        texts: list[tuple[int, str]] = []
        parts = [self._rows]
        for after, runs in behind.items():
            for start in range(0, len(runs), _RUNS_AT_ONCE):
                wanted = {"runs": runs[start : start + _RUNS_AT_ONCE], "after": after}
                for run, person, last, text in connection.execute(self._query, wanted):
                    read[run] = max(read.get(run, -1), last)
                    texts += [(person, text)] * bool(text)
                if len(texts) >= _RUNS_AT_ONCE:
                    parts.append(self._parse(texts))
                    texts = []
        self._rows, self._read = pl.concat([*parts, self._parse(texts)], rechunk=True), read
        names = pl.DataFrame(
            [(each.id, each.name, each.planned) for each in people],
            {"id": pl.Int64, "participant": pl.String, "run_planned": pl.Int32},
            orient="row",
        )
        joined = names.join(self._rows, left_on="id", right_on="", maintain_order="left_right")
        return joined.drop("id")

    def _parse(self, texts: Sequence[tuple[int, str]]) -> pl.DataFrame:
        # No cue can have the empty name, which the owner's column takes.
        if not texts:
            return pl.DataFrame(schema={**self._types, "": pl.Int64})
        lines = BytesIO("\n".join(text for _, text in texts).encode())
        owners = [person for person, text in texts for _ in range(text.count("\n") + 1)]
        return pl.read_ndjson(lines, schema=self._types).with_columns(pl.Series("", owners))


def log_rows(group: Class) -> Rows:
    """Start reading a class's log."""
    return Rows("log", columns(group.task))


def tidy_log(rows: pl.DataFrame, group: Class) -> pl.DataFrame:
    """Give stored rows the form of `Run.log`."""
    always = {*ALWAYS, *group.task.cues, *group.task.factors}
    used = [
        name
        for name in columns(group.task)
        if name in always or rows[name].null_count() < rows.height
    ]
    person = pl.col("participant").rle_id()
    in_order = rows.sort(person, "trial", maintain_order=True)
    return in_order.with_columns(planned="run_planned").select(used)


def log(connection: sa.Connection, group: Class) -> pl.DataFrame:
    """Give the trials."""
    return tidy_log(log_rows(group).read(connection, roster(connection, group.id)), group)


def answers(connection: sa.Connection, group: Class) -> pl.DataFrame:
    """Give the answers to questions, by participant."""
    rows = Rows("answers", dict(ANSWER_COLUMNS)).read(connection, roster(connection, group.id))
    return rows.select(*ANSWER_COLUMNS)


def people(connection: sa.Connection, group: Class) -> pl.DataFrame:
    """Give who took part. This table alone ties a recruiting site's id to the log."""
    types = {"name": pl.String, "recruit_id": pl.String, "order": pl.String}
    types |= dict.fromkeys(("joined", "consented", "active"), pl.Float64)
    types |= {"done": pl.Int32, "planned": pl.Int32, "finished": pl.Int8}
    orders = [" then ".join(order) for order in group.task.orders]
    rows = [
        each._asdict() | {"order": orders[each.order_number], "finished": int(bool(each.finished))}
        for each in roster(connection, group.id)
    ]
    return _dated(rows, types).rename({"name": "participant", "done": "trials"})


def actions(connection: sa.Connection, group: Class) -> pl.DataFrame:
    """Give what instructors did, and after how many of the person's trials."""
    query = (
        sa.select(participants.c.name, events.c["time", "done", "data"])
        .join(events, events.c.run_id == participants.c.run_id)
        .where(participants.c.class_id == group.id, events.c.kind == "action")
    )
    rows = [
        (name, time, done, from_json(data)["kind"], from_json(data)["cue"])
        for name, time, done, data in connection.execute(query.order_by(events.c.time))
    ]
    types = {"participant": pl.String, "time": pl.Float64, "after_trials": pl.Int32}
    return _dated(rows, types | {"action": pl.String, "cue": pl.String})


def _dated(rows: Sequence[object], types: Mapping[str, type[pl.DataType]]) -> pl.DataFrame:
    times = (pl.col(pl.Float64) * 1000).cast(pl.Int64).cast(pl.Datetime("ms", "UTC"))
    return pl.DataFrame(rows, types, orient="row").with_columns(times)


TABLES = {"log": log, "answers": answers, "participants": people, "actions": actions}
