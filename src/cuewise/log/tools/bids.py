"""BIDS: a file's name gives its subject, session, task and run, and `n/a` is an empty cell."""

import re
from pathlib import PurePath

import polars as pl

from cuewise.tables.cells import blanked, is_text
from cuewise.tables.files import BIDS_NAME
from cuewise.tables.sheet import Sheet

_COLUMNS = {"ses": "session", "task": "task", "run": "run"}


def entities(path: PurePath | None) -> dict[str, str]:
    """Read a name such as `sub-01_run-2_events.tsv`. Any other kind of name says nothing."""
    if path is None or not BIDS_NAME.fullmatch(path.name):
        return {}
    return dict(re.findall(r"([a-z]+)-([^_]+)_", path.name))


def with_entities(sheet: Sheet) -> Sheet:
    """Add a column for the session, the task and the run, where those differ between the files."""
    named = [entities(part.path) for part in sheet.parts]
    if not any(named):
        return sheet
    columns = [blanked(c, c.cast(pl.String) == "n/a") for c in sheet.raw if is_text(c)]
    for entity, column in _COLUMNS.items():
        labels = [name.get(entity) for name in named]
        if len(set(labels)) > 1 and column not in sheet.raw.columns:
            columns.append(pl.Series(column, labels, pl.String).gather(sheet.part))
    return sheet.having(*columns)
