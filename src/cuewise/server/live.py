"""Runs held in memory, and the one way to change them: an event, stored before it is answered.

A copy may be stale, because another worker serves the run too. It is trusted only as far as the
database agrees: its next event must get the next number, and anything else waits for a catch-up.
"""

import asyncio
import time
from collections import OrderedDict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import sqlalchemy as sa
from pydantic_core import from_json, to_json

from cuewise.errors import CuewiseError
from cuewise.server import classes, schema
from cuewise.server.classes import Class
from cuewise.server.database import Database, Record
from cuewise.server.guard import RefusalError
from cuewise.server.schema import events, participants, runs
from cuewise.server.solo import Event, Solo

MOST_RUNS = 3000
MOST_CLASSES = 32
Decide = Callable[[Solo], Any]
"""Looks at a run, and gives an Event to store, or else the reply."""

_RUN = sa.select(runs, participants.c.name).join(participants, participants.c.run_id == runs.c.id)
_RUN = _RUN.where(runs.c.id == sa.bindparam("run"))
_EVENTS = sa.select(events.c["number", "kind", "data", "participant_id", "time"])
_EVENTS = _EVENTS.where(
    events.c.run_id == sa.bindparam("run"), events.c.number >= sa.bindparam("start")
).order_by(events.c.number)


def no_run() -> RefusalError:
    """Refuse a secret that opens nothing."""
    return RefusalError(404, "no_run", "This run is signed out or gone. Join the class again.")


@dataclass
class _Copy:
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    state: Solo | None = None
    events: int = 0


class Live:
    """A worker's classes and runs."""

    def __init__(self, database: Database) -> None:
        self.database = database
        self._copies: OrderedDict[int, _Copy] = OrderedDict()
        self._classes: OrderedDict[str, Class] = OrderedDict()
        self._closed: set[int] = set()
        self._closed_at = float("-inf")

    async def find(self, which: sa.ColumnElement[bool]) -> Class | None:
        """Find a class."""
        return await self.database.read(self._class, which)

    async def closed(self, *, afresh: bool = False) -> set[int]:
        """List the closed classes. Another worker's change takes up to a second to show."""
        if afresh or time.monotonic() > self._closed_at + 1:
            self._closed_at = time.monotonic()
            self._closed = await self.database.read(classes.closed_ids)
        return self._closed

    async def visit(self, run: int, decide: Decide) -> Any:
        """Give `decide` the run as it stands, store the event it asks for, and give the reply."""
        copy = self._copies[run] = self._copies.pop(run, None) or _Copy()
        async with copy.lock:
            for attempt in range(20):
                fresh = attempt > 0 or copy.state is None
                state = copy.state if copy.state and not fresh else await self._catch_up(run, copy)
                try:
                    event, now = decide(state), time.time()
                    outcome = state.apply(event, now) if isinstance(event, Event) else None
                except (RefusalError, CuewiseError):
                    if fresh:
                        raise
                    continue
                except Exception:
                    copy.state = None
                    raise
                if outcome is None:
                    if fresh:
                        return event
                    continue
                # Until the event is stored, the copy is ahead of the truth.
                copy.state = None
                if await self.database.append(
                    {
                        "run_id": run,
                        "number": copy.events,
                        "participant_id": event.participant,
                        "time": now,
                        "kind": event.kind,
                        "data": to_json(event.data).decode(),
                        "log": _lines(outcome.log),
                        "answers": _lines(outcome.answers),
                        **state.progress(),
                    }
                ):
                    copy.state, copy.events = state, copy.events + 1
                    return outcome.reply
        raise RefusalError(503, "not_stored", "The run keeps changing elsewhere; send this again.")

    async def as_it_was(self, run: int, reached: Callable[[Solo], bool]) -> Solo:
        """Rebuild a run up to an earlier point."""
        return (await self.database.read(self._replay, run, None, 0, reached))[0]

    async def _catch_up(self, run: int, copy: _Copy) -> Solo:
        state, copy.state = copy.state, None
        try:
            state, copy.events = await self.database.read(
                self._replay, run, state, copy.events if state else 0
            )
        except Exception:
            self._copies.pop(run, None)
            raise
        while len(self._copies) > MOST_RUNS:
            self._copies.popitem(last=False)
        copy.state = state
        return state

    def _replay(
        self,
        connection: sa.Connection,
        run: int,
        state: Solo | None,
        start: int,
        reached: Callable[[Solo], bool] = lambda _: False,
    ) -> tuple[Solo, int]:
        row = connection.execute(_RUN, {"run": run}).first()
        if row and state is None:
            group = self._class(connection, schema.classes.c.id == row.class_id)
            state = group and Solo(group, row.name, row.seed, row.order_number)
        if row is None or state is None:
            raise no_run()
        for event in connection.execute(_EVENTS, {"run": run, "start": start}).all():
            state.apply(Event(event.kind, from_json(event.data), event.participant_id), event.time)
            start = event.number + 1
            if reached(state):
                break
        return state, start

    def _class(self, connection: sa.Connection, which: sa.ColumnElement[bool]) -> Class | None:
        uid = connection.scalar(sa.select(schema.classes.c.uid).where(which))
        group = uid and (self._classes.get(uid) or classes.load(connection, which))
        if not group:
            return None
        if group.uid not in self._classes and len(self._classes) >= MOST_CLASSES:
            self._classes.popitem(last=False)
        return self._classes.setdefault(group.uid, group)


def _lines(rows: Sequence[Record]) -> str | None:
    # A name is stored once, with its person.
    return "\n".join(to_json(row, exclude={"participant"}).decode() for row in rows) or None
