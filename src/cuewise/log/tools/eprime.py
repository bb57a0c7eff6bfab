"""E-Prime: its own log of nested frames, and the table that E-DataAid exports."""

import re
from collections.abc import Iterator

import polars as pl

from cuewise.errors import CuewiseError
from cuewise.log.hints import Roles
from cuewise.log.tools.components import component_roles
from cuewise.log.tools.tool import MILLISECONDS, NO_TRIAL, Tool
from cuewise.tables.contents import filled
from cuewise.tables.file_text import FileText
from cuewise.tables.files import File
from cuewise.tables.records import Record, Result
from cuewise.tables.sheet import Sheet
from cuewise.tables.values import without

_SESSION_ONLY = re.compile(r"Clock\.|VersionPersist|LevelName|.*\.(C?RESP|ACC|RT|RTTime)$")
_BESIDE = {"correct": ["ACC"], "answer": ["CRESP"], "rt": ["RT"]}


class EPrime(Tool):
    name = "E-Prime"
    signs = r"Display\.RefreshRate|SessionDate|ExperimentName|.+\.RESP"
    times = (r".+\.RT", MILLISECONDS)

    def roles(self, sheet: Sheet, settled: Roles) -> Roles:
        responses = [column for column in sheet.raw.columns if column.upper().endswith(".RESP")]
        return component_roles(sheet, settled, responses, _BESIDE)

    def cleaned(self, sheet: Sheet, column: str, role: str) -> pl.Series | None:
        """Empty E-DataAid's points. In E-Prime's own log, a point as the response is a key."""
        exported = sheet.parts[0].separator or sheet.find("ExperimentName")
        return without(sheet.text(column), ["."]) if exported or role != "response" else None

    def trials(self, sheet: Sheet, roles: Roles) -> Sheet:
        if not roles["correct"]:
            return super().trials(sheet, roles)
        return sheet.keep(filled(sheet, roles["response"] + roles["correct"]), NO_TRIAL)


def parse(source: FileText, file: File) -> list[Result] | None:
    """Make a row of each innermost frame, with the attributes of the frames around it.

    E-Prime writes a frame when it ends, so an outer frame follows those inside it. As in E-DataAid,
    an outer attribute whose name is taken gets its level's name: `Procedure[Block]`.
    """
    if not re.match(rb"\s*\*\*\* Header Start", source.loaded):
        return None
    text, name = source.whole(), file.name
    rows: list[Record] = []
    lines: list[int] = []
    depths: list[int] = []
    frames = _frames(text, name)
    _, _, session = next(frames)
    level_names = re.findall(r"^LevelName: *(.*)", text[:4000], re.MULTILINE)
    ended = False
    for line, level, frame in frames:
        if level <= 1:
            session, ended = session | frame, True
            continue
        inner = len(rows)
        while inner and depths[inner - 1] > level:
            inner -= 1
        label = level_names[level - 1] if level <= len(level_names) else level
        for row in rows[inner:]:
            row.update({f"{k}[{label}]" if k in row else k: v for k, v in frame.items()})
        if inner == len(rows):
            rows.append(frame)
            lines.append(line)
        depths[inner:] = [level] * (len(rows) - inner)
    if not rows:
        raise CuewiseError(f"{name}: this E-Prime log has no trials; remove it, or give another.")
    shared = {k: v for k, v in session.items() if not _SESSION_ONLY.match(k)}
    doubt = f"{name} lacks the session's last frame: the run was broken off, or the file cut short."
    records = [shared | row for row in rows]
    return [Result(records, lambda row: f"{name}:{lines[row]}", doubt="" if ended else doubt)]


def _frames(text: str, name: str) -> Iterator[tuple[int, int, Record]]:
    frame: Record | None = None
    level = start = 0
    for number, line in enumerate(text.split("\n"), 1):
        field, colon, value = line.strip().partition(":")
        if field.endswith(" Start ***") and not colon:
            if frame is not None:
                break
            frame, start = {}, number
        elif field.endswith(" End ***") and not colon and frame is not None:
            yield start, level, frame
            frame = None
        elif frame is not None and colon:
            frame[field] = value.strip()
        elif field == "Level" and re.fullmatch(r" *[0-9]{1,2}", value):
            level = int(value)
    if frame is not None or not start:
        raise CuewiseError(
            f"{name}:{start}: this E-Prime frame never ends, so the file is cut short; copy it "
            "again, or delete the unfinished frame."
        )
