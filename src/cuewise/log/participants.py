"""Who each row belongs to: by the participant's column, or else by the file's name."""

from collections import Counter
from collections.abc import Sequence
from pathlib import PurePath

import polars as pl

from cuewise.errors import listed
from cuewise.log.design import combined
from cuewise.log.state import Reading
from cuewise.log.tools import bids, jatos
from cuewise.tables.cells import keys, looked_up
from cuewise.tables.files import shared_depth
from cuewise.tables.sheet import Part
from cuewise.tables.values import as_enum, categories, labels


def participants(reading: Reading) -> pl.Series:
    """Name each row's participant.

    An empty cell gets the one name that its file has elsewhere, or else the file's own name.
    """
    sheet, columns = reading.sheet, reading.roles["participant"]
    if not columns:
        return looked_up(as_enum(part_names(sheet.parts)), sheet.part)
    named = combined([_identities(reading, column) for column in columns])
    if not named.has_nulls():
        return named
    rows = pl.DataFrame(
        {"name": named.cast(pl.String), "file": part_names(sheet.parts).gather(sheet.part)}
    )
    name = pl.col("name")
    only = pl.when(name.drop_nulls().n_unique() == 1).then(name.max()).over("file")
    nobody = pl.when(name.count().over("file") == 0).then("file")
    filled = rows.select(pl.coalesce(name, only, nobody)).to_series()
    if filled.has_nulls():
        row = filled.is_null().arg_true()[0]
        raise sheet.fault(row, columns[0], "; say who responded, or remove the row.")
    return as_enum(filled)


def _identities(reading: Reading, column: str) -> pl.Series:
    """Take `Ann` and `ann` for one person if their trial numbers fit together, and say so."""
    sheet, trial = reading.sheet, reading.roles["trial"]
    exact = labels(sheet, column, fold=False, empty=())
    if not trial or not sheet.distinct(column).varies_in_case:
        return exact
    folded, trials = labels(sheet, column, empty=()), sheet.raw.select(trial=pl.struct(trial))
    if trials.with_columns(who=folded).n_unique() < trials.with_columns(who=exact).n_unique():
        return exact
    names = categories(exact)
    reading.doubts.append(
        f"{listed(names.filter(keys(names).is_duplicated()))} differ only in case or spaces, and "
        "share no trial number, so they were taken for one person. If they are not, rename one."
    )
    return folded


def part_names(parts: Sequence[Part]) -> pl.Series:
    """Name the person of each file, or of each result where a file has several."""
    by_file = _file_names(list(dict.fromkeys(part.path for part in parts if part.path)))
    results = Counter(part.path for part in parts)
    seen: Counter[PurePath | None] = Counter()
    names = []
    for part in parts:
        seen[part.path] += 1
        name = by_file[part.path] if part.path else part.person
        names.append(f"{name}-{seen[part.path]}" if part.path and results[part.path] > 1 else name)
    return pl.Series(names)


def _file_names(paths: Sequence[PurePath]) -> dict[PurePath, str]:
    """Use each file's name. Where names repeat, as in `ann/log.csv`, use its folder's."""
    stems, folders = Counter(p.stem for p in paths), Counter(p.parent for p in paths)
    shared = shared_depth(paths)
    names = {}
    for path in paths:
        own_folders = path.parent.parts[shared:]
        if subject := bids.entities(path).get("sub"):
            names[path] = f"sub-{subject}"
        elif result := jatos.study_result(path):
            names[path] = result
        elif stems[path.stem] > 1 and own_folders:
            alone = len(stems) == 1 or folders[path.parent] == 1
            names[path] = "/".join(own_folders if alone else (*own_folders, path.stem))
        else:
            names[path] = path.stem
    return names
