"""The live board and the closing summary, from the analyses that the report is made of."""

import asyncio
import time
from collections import OrderedDict
from contextlib import suppress
from dataclasses import dataclass, field

import polars as pl
import sqlalchemy as sa

from cuewise.core.cla import COUNTS
from cuewise.errors import CuewiseError
from cuewise.server import people, tables
from cuewise.server.classes import Class
from cuewise.server.database import Database, Record
from cuewise.task.model import Task

QUIET = 120
"""The seconds without a response after which someone has gone quiet."""
_MOST_BOARDS = 8
_VERDICT = "verdict", "reason", "ignored_cue", "accuracy"
_EMPTY = dict.fromkeys(("condition", *_VERDICT, "categories", "strategy", "probability", "action"))


@dataclass
class _Board:
    rows: tables.Rows
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    began: float = float("-inf")
    shown: Record = field(default_factory=dict)
    analysed: object = None
    found: dict[str, Record] = field(default_factory=dict)


class Boards:
    """The boards being watched. However many watch one, it is worked out once, off the loop."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._boards: OrderedDict[int, _Board] = OrderedDict()
        self._drawing = asyncio.Lock()

    async def read(self, group: Class) -> Record:
        """Give the class's `state` and its `participants`, from whoever needs most."""
        asked = time.monotonic()
        board = self._boards.pop(group.id, None) or _Board(tables.log_rows(group))
        self._boards[group.id] = board
        if len(self._boards) > _MOST_BOARDS:
            self._boards.popitem(last=False)
        async with board.lock:
            if board.began < asked:
                board.began = time.monotonic()
                board.shown = await self._database.read(_work_out, group, board)
        return board.shown

    async def report(self, group: Class) -> str:
        """Make the class's report, one at a time since Matplotlib's settings are shared."""
        log = await self._database.read(tables.log, group)
        if log.is_empty():
            raise CuewiseError(f"class {group.code} has no trials yet, so there is no report.")
        async with self._drawing:
            return await asyncio.to_thread(_report, log, group)


def _report(log: pl.DataFrame, group: Class) -> str:
    from cuewise.report.document import analyze

    return analyze(log, group.task, title=f"{group.task.title}: class {group.code}").html


def _work_out(connection: sa.Connection, group: Class, board: _Board) -> Record:
    roster, state = people.roster(connection, group.id), people.state(connection, group)
    now, analysed = time.time(), [(each.id, each.done) for each in roster]
    if analysed != board.analysed:
        rows = board.rows.read(connection, roster)
        board.found, board.analysed = _findings(tables.tidy_log(rows, group), group.task), analysed
    shown = [
        {
            "id": each.id,
            "participant": each.name,
            "done": each.done or 0,
            "planned": each.planned or group.task.planned,
            "finished": bool(each.finished),
            "idle": round(now - each.active),
            "quiet": not each.finished and now - each.active > QUIET,
            **board.found.get(each.name, _EMPTY),
        }
        for each in roster
    ]
    return {"state": state, "participants": sorted(shown, key=_need)}


def _need(person: Record) -> tuple[int, float]:
    """Those to help, those gone quiet, those to release, those at work, and those who are done."""
    verdict, working = person["verdict"], not person["finished"]
    groups = [verdict == "intervene", person["quiet"], verdict == "stop" and working, working, True]
    return groups.index(True), 1 if person["accuracy"] is None else person["accuracy"]


def _findings(log: pl.DataFrame, task: Task) -> dict[str, Record]:
    """Give what the analyses find of each person, in the latest condition that they reached."""
    from cuewise.analysis import learning, strategies, verdicts
    from cuewise.analysis.study import study

    if log["answer"].is_null().all():
        return {}
    trials = study(log, task)
    table = trials.units
    keys = table.columns
    if verdicts.applies(trials):
        table = verdicts.findings(trials).tables["verdicts"].select(*keys, *_VERDICT)
    with suppress(CuewiseError):  # The categories need feedback and fixed answers.
        counts = learning.learning(trials.log, task)
        table = table.with_columns(counts.select(categories=pl.struct(COUNTS)))
    if strategies.applies(trials):
        followed = strategies.classify(trials).select(*keys, "strategy", "probability")
        table = table.join(followed, keys, "left", maintain_order="left")
    if "action" in log.columns:
        latest = log.group_by("participant").agg(pl.col("action").drop_nulls().last())
        table = table.join(latest, "participant", "left", maintain_order="left")
    table = table.select(name for name in table.columns if name in ("participant", *_EMPTY))
    return {row["participant"]: _EMPTY | row for row in table.iter_rows(named=True)}


def summary(log: pl.DataFrame, task: Task) -> Record:
    """Tell someone how their own run went."""
    from cuewise.analysis.learning import learning

    judged = log.drop_nulls("answer")
    # Nobody can be right on a contrast trial, whose answer is given by lot.
    scored = judged.filter(pl.col("contrast").is_null()) if "contrast" in log.columns else judged
    stretch = (pl.int_range(pl.len()) * 4 // pl.len()).over("condition", "phase")
    blocks = scored.group_by("condition", "phase", stretch.alias(""), maintain_order=True).agg(
        first=pl.min("trial"), last=pl.max("trial"), trials=pl.len(), correct=pl.sum("correct")
    )
    try:
        categories = learning(judged, task).select(COUNTS).sum().row(0, named=True)
    except CuewiseError:
        categories = {}
    counts = {"trials": scored.height, "correct": scored["correct"].sum()}
    return counts | {"blocks": blocks.drop("").to_dicts(), "categories": categories}
