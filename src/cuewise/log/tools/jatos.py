"""JSON as JATOS and other web servers store it: whatever each page sent, end to end.

A result is a list of trials, or an object that holds one. A text export ends each result's line.
An archive has a folder for each person, with a file for each component of the study.
"""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import PurePath
from typing import Any

from cuewise.errors import CuewiseError
from cuewise.log.tools.xapi import rows_in
from cuewise.tables.file_text import FileText
from cuewise.tables.files import File
from cuewise.tables.records import MOST_NESTING, Record, Result, too_deep

_JSON = re.compile(rb'\s*(\{\s*["}]|\[\s*([\[{\]]|$))')
_GAP = re.compile(r"[\s,]*")
_DECODER = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str)
"""Leaves numbers as they were written."""


def study_result(path: PurePath) -> str:
    """Name the folder that an archive has for one person, if the file is in one."""
    folders = [name for name in path.parts if re.fullmatch(r"study_result_\d+", name)]
    return folders[-1] if folders else ""


def parse(text: FileText, file: File) -> list[Result] | None:
    """Find each person's trials in a file of JSON."""
    start = text.loaded
    if file.path.suffix.lower() not in (".json", ".jsonl", ".ndjson") and not _JSON.match(start):
        # A component that was left at once, or that only stores a word, has no table either.
        return [] if study_result(file.path) and b"\n" not in start.strip() else None
    results: list[Result] = []
    loose: list[tuple[int, Record]] = []
    last_line = 0
    for line, value, closed in _values(text.whole(), file.name):
        place = f"{file.name}:{line}"
        if _is_trial(value):
            loose.append((line, value))
            continue
        for number, result in enumerate(_results(value, place)):
            if not closed:
                result.doubt = f"The result at {place} breaks off, as when someone drops out."
            appended = study_result(file.path) or (line == last_line and not number)
            if results and (appended or _counts_on(results[-1], result)):
                _append(results[-1].records, result.records)
                results[-1].doubt += result.doubt
            else:
                results.append(result)
        last_line = line
    results += _loose_results(loose, file)
    if not results and not study_result(file.path):
        raise CuewiseError(
            f"{file.name}: the JSON holds no trials; check that it is the right file."
        )
    return results


def _counts_on(earlier: Result, later: Result) -> bool:
    """Tell whether a list of trials starts at the screen after another's last, in jsPsych."""
    last, first = str(earlier.records[-1].get("trial_index")), later.records[0].get("trial_index")
    return bool(re.fullmatch("[0-9]{1,9}", last)) and first == str(int(last) + 1)


def _append(earlier: list[Record], later: list[Record]) -> None:
    """Append trials to others. Some scripts send all the earlier ones again each time."""
    sent_again = len(later) > len(earlier) and later[: len(earlier)] == earlier
    earlier += later[len(earlier) :] if sent_again else later


def _loose_results(trials: Sequence[tuple[int, Record]], file: File) -> Iterator[Result]:
    """Gather trials that are in no list: a line is a result if it has several, else the file is."""
    lines = [line for line, _ in trials]
    by_line = len(set(lines)) < len(lines) and not study_result(file.path)
    for _, own in groupby(trials, lambda trial: by_line and trial[0]):
        places, records = zip(*((f"{file.name}:{line}", trial) for line, trial in own), strict=True)
        yield Result(rows_in(list(records)), places.__getitem__)


def _values(text: str, name: str) -> Iterator[tuple[int, Any, bool]]:
    """Give each JSON value in a text, the line that it starts on, and whether it is closed."""
    line, start, end = 1, 0, 0
    while (following := _after_gap(text, end)) < len(text):
        line, start = line + text.count("\n", start, following), following
        try:
            value, end, closed = _value_at(text, start)
        except RecursionError:
            raise too_deep(name) from None
        except json.JSONDecodeError as error:
            raise CuewiseError(
                f"{name}:{error.lineno}: the JSON is cut short or broken at character "
                f"{error.colno} ({error.msg.removesuffix(' at').lower()}); export it again."
            ) from None
        yield line, value, closed


def _value_at(text: str, start: int) -> tuple[Any, int, bool]:
    """Decode one value. OSWeb sends `[` and then each trial, so a drop-out's list stays open."""
    try:
        return *_DECODER.raw_decode(text, start), True
    except json.JSONDecodeError:
        if text[start] != "[":
            raise
    items: list[Any] = []
    end = _after_gap(text, start + 1)
    while text.startswith("{", end):
        item, after = _DECODER.raw_decode(text, end)
        if not _is_trial(item):
            break  # This is the next person's whole result.
        items.append(item)
        end = _after_gap(text, after)
    closed = text.startswith("]", end)
    return items, end + closed, closed


def _after_gap(text: str, start: int) -> int:
    return _GAP.match(text, start).end()  # type: ignore[union-attr]


def _held_trials(value: Record) -> list[Any] | None:
    """Find the list of trials in an object. OSWeb's, which has a `context`, may be empty."""
    for field in "data", "trials", "statements", "results":
        held = value.get(field)
        if type(held) is list and (type(held[0]) is dict if held else "context" in value):
            return held
    return None


def _is_trial(value: Any) -> bool:
    return type(value) is dict and _held_trials(value) is None


def _results(value: Any, place: str, depth: int = 0) -> Iterator[Result]:
    """Find the lists of trials in a JSON value. Fields beside a list are copied to its trials."""
    if depth > MOST_NESTING:
        raise too_deep(place)
    if type(value) is dict:
        context = value.get("context")  # OSWeb keeps the result's number there.
        beside = value | context if type(context) is dict else value
        shared = {field: cell for field, cell in beside.items() if isinstance(cell, str | bool)}
        trials = [value] if _is_trial(value) else _held_trials(value)
        for result in _results(trials, place, depth + 1):
            result.records = [shared | trial for trial in result.records]
            yield result
    elif type(value) is not list or not set(map(type, value)) <= {dict, list}:
        raise CuewiseError(f"{place}: this JSON is no list of trials; check that it is a log.")
    elif value and not _is_trial(value[0]):
        for item in value:
            yield from _results(item, place, depth + 1)
    elif list in map(type, value):
        raise CuewiseError(f"{place}: this JSON mixes trials and lists; give a list of trials.")
    elif value:
        yield Result(rows_in(value), lambda row: f"{place}, record {row + 1}")
