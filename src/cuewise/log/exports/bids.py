"""A log as a behavioural data set in the Brain Imaging Data Structure (BIDS)."""

import json
import re
import unicodedata
from collections.abc import Mapping
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any

import polars as pl

from cuewise.errors import CuewiseError
from cuewise.log.columns import ALWAYS, OF_FEATURES, OF_TEAMS, SHARES, WHERE_THEY_APPLY
from cuewise.tables.cells import is_text
from cuewise.tables.writer import guarded, staged_folder
from cuewise.version import __version__

BIDS_VERSION = "1.10.0"
_DESCRIPTION, _ROSTER = "dataset_description.json", "participants.tsv"
_TSV: Mapping[str, Any] = {
    "separator": "\t",
    "null_value": "n/a",
    "datetime_format": "%Y-%m-%dT%H:%M:%S%.3fZ",
}
_README = """{title}

Trials recorded with cuewise, one file a participant and one row a trial. On each trial a person
saw cues and chose an option, or gave probabilities. {sidecar} describes every column.
To analyse the data set, run `cuewise analyze` on this folder.
"""


def write_bids(
    log: pl.DataFrame,
    folder: str | Path,
    *,
    title: str,
    name: str,
    class_id: str,
    instructions: str = "",
) -> None:
    """Write one `_beh.tsv` a participant, with every column of the log, and the sidecars.

    An earlier export of the same class is brought up to date. Its README, and whatever was added
    to its descriptions and its list of participants, are kept.
    """
    folder, task = Path(folder), _label(Path(name).stem) or "task"
    generator = {"Name": "cuewise", "Version": __version__, "Description": _mark(class_id)}
    _check_same_class(folder, class_id)
    people = log["participant"].cast(pl.String).unique(maintain_order=True)
    subjects = [f"sub-{_code(class_id, person)}" for person in people]
    if "response_time" not in log.columns:
        log = log.with_columns(response_time=(pl.col("rt_ms") / 1000).round(6))
    log = _spreadsheet_safe(log)
    sidecar = f"task-{task}_beh.json"
    about = {"TaskName": task, "TaskDescription": title}
    if instructions:
        about["Instructions"] = instructions
    defaults: dict[str, dict[str, Any]] = {
        _DESCRIPTION: {"Name": title, "DatasetType": "raw"},
        sidecar: {column.name: _described(column, log) for column in log} | about,
        "participants.json": {"participant": {"Description": "The participant's name in the log."}},
    }
    documents = {file: ours | _earlier(folder / file) for file, ours in defaults.items()}
    documents[_DESCRIPTION] |= {"BIDSVersion": BIDS_VERSION, "GeneratedBy": [generator]}
    _update_levels(documents[sidecar], defaults[sidecar])
    readme = folder / "README"
    merged = [*documents, _ROSTER, readme.name] if (folder / _DESCRIPTION).exists() else []
    with staged_folder(folder, kind="bids", merged=merged) as staging:
        for file, document in documents.items():
            text = json.dumps(document, indent=2, ensure_ascii=False)
            (staging / file).write_text(text + "\n", encoding="utf-8")
        if merged and readme.exists():
            (staging / readme.name).write_bytes(readme.read_bytes())
        elif not any(folder.glob("README*")):
            text = _README.format(title=title, sidecar=sidecar)
            (staging / readme.name).write_text(text, encoding="utf-8")
        _roster(subjects, people, folder / _ROSTER).write_csv(staging / _ROSTER, **_TSV)
        for subject, rows in zip(subjects, log.partition_by("participant"), strict=True):
            (home := staging / subject / "beh").mkdir(parents=True)
            rows.write_csv(home / f"{subject}_task-{task}_beh.tsv", **_TSV)


def _code(*names: str) -> str:
    """Stand in for some names, in the same way at every export."""
    return sha256("\n".join(names).encode()).hexdigest()[:12]


def _mark(class_id: str) -> str:
    return f"The export of class {_code(class_id)}."


def _check_same_class(folder: Path, class_id: str) -> None:
    if not any((folder / file).exists() for file in (_DESCRIPTION, _ROSTER)):
        return
    with suppress(LookupError, TypeError):
        if _earlier(folder / _DESCRIPTION)["GeneratedBy"][0]["Description"] == _mark(class_id):
            return
    raise CuewiseError(
        f"{folder}: this folder holds another data set, or another class's; give another --out."
    )


def _earlier(file: Path) -> dict[str, Any]:
    """Read a description that a researcher may have added to."""
    try:
        return dict(json.loads(file.read_bytes())) if file.exists() else {}
    except (ValueError, TypeError):
        raise CuewiseError(f"{file}: this is no JSON object; mend it, or remove it.") from None


def _update_levels(sidecar: dict[str, Any], current: Mapping[str, Any]) -> None:
    """Add the levels that have been shown since the earlier export."""
    for column, described in current.items():
        if isinstance(described, dict) and "Levels" in described:
            sidecar[column]["Levels"] = described["Levels"] | sidecar[column].get("Levels", {})


def _roster(subjects: list[str], people: pl.Series, earlier: Path) -> pl.DataFrame:
    """List the participants, with the columns that a researcher has added, such as their age."""
    roster = pl.DataFrame({"participant_id": subjects, "participant": guarded(people)})
    if not earlier.exists():
        return roster
    try:
        added = pl.read_csv(earlier, separator="\t", infer_schema=False)
        added = added.drop("participant", strict=False)
        return roster.join(added, "participant_id", "left", maintain_order="left")
    except pl.exceptions.PolarsError:
        raise CuewiseError(
            f"{earlier}: this is no table with a column participant_id; mend it, or remove it."
        ) from None


def _label(name: str) -> str:
    """Keep the ASCII letters and digits, which are all that a label may hold."""
    return re.sub("[^A-Za-z0-9]", "", unicodedata.normalize("NFKD", name))[:64]


def _spreadsheet_safe(log: pl.DataFrame) -> pl.DataFrame:
    return pl.DataFrame(
        (guarded(cells.cast(pl.String)) if is_text(cells) else cells).alias(name)
        for name, cells in zip(guarded(pl.Series(log.columns)), log, strict=True)
    )


def _described(column: pl.Series, log: pl.DataFrame) -> dict[str, object]:
    name, place = column.name, log.columns.index
    known = ALWAYS | WHERE_THEY_APPLY | (OF_TEAMS if "role" in log.columns else {})
    if place(name) > place("response"):  # Earlier columns are the task's own factors and cues.
        known |= OF_FEATURES
    if name in known:
        return {"Description": known[name]} | ({"Units": "ms"} if name.endswith("_ms") else {})
    if name == "response_time" and column.dtype.is_float():
        return {"Description": "The response time, as rt_ms has it.", "Units": "s"}
    for start, words in SHARES.items():
        if name.startswith(start):
            return {"Description": words.format(name.removeprefix(start))}
    if column.dtype.is_numeric() and place(name) < place("response"):
        return {"Description": "A numeric cue's value."}
    if column.dtype.is_float():
        return {"Description": "The probability that an observer reported for this cue and level."}
    factor = f", {name}=" in f", {log['condition'][0]}"
    return {
        "Description": "A factor of the design." if factor else "A cue of the scenario.",
        "Levels": {str(level): f"{name}: {level}" for level in column.drop_nulls().unique().sort()},
    }
