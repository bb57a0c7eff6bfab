"""Formats that hold a record for each row, such as JSON. Each tool's module finds the records."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import polars as pl

from cuewise.errors import CuewiseError
from cuewise.tables.file_text import FileText
from cuewise.tables.files import File
from cuewise.tables.header import headers

MOST_NESTING = 64
Record = dict[str, Any]


@dataclass
class Result:
    """One person's records in a file."""

    records: list[Record]
    place: Callable[[int], str]
    """Names the place of a record, numbered from 0."""
    doubt: str = ""


Parser = Callable[[FileText, File], list[Result] | None]
"""Finds the results in a file's text, or gives None if the format is not its own."""


def fields(records: Sequence[Record], name: str) -> list[str]:
    """List the fields that any record has."""
    names = list(dict.fromkeys(chain.from_iterable(records)))
    if not names or len(names) * len(records) > 10**7 + 100 * sum(map(len, records)):
        raise CuewiseError(f"{name}: its records share too few fields; give a list of trials.")
    return names


def as_table(files: Sequence[tuple[str, list[Record]]], names: Sequence[str]) -> pl.DataFrame:
    """Lay the records of named files out as columns. What is nested in a record stays JSON."""
    columns = []
    for header, field in zip(headers(list(map(_encodable, names))), names, strict=True):
        cells = [
            cell if (cell := record.get(field)) is None or type(cell) is str else _json(cell, name)
            for name, records in files
            for record in records
        ]
        try:
            columns.append(pl.Series(header, cells, pl.String))
        except (UnicodeError, TypeError):
            columns.append(pl.Series(header, [c and _encodable(c) for c in cells], pl.String))
    return pl.DataFrame(columns)


def _encodable(text: str) -> str:
    """Replace half a character, which JSON can hold and UTF-8 cannot."""
    return text.encode(errors="replace").decode()


def _json(cell: object, name: str) -> str:
    if isinstance(cell, bool):
        return "true" if cell else "false"
    level: list[Any] = [cell]
    for _ in range(MOST_NESTING):
        nested = (v.values() if type(v) is dict else v for v in level if type(v) in (dict, list))
        if not (level := list(chain.from_iterable(nested))):
            return json.dumps(cell, ensure_ascii=False)
    raise too_deep(name)


def too_deep(name: str) -> CuewiseError:
    """Word the refusal of JSON that is nested past the limit."""
    return CuewiseError(
        f"{name}: the JSON is nested more than {MOST_NESTING} deep, which is the limit; give a "
        "list of trials."
    )
