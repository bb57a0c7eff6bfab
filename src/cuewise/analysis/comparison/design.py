"""From a long table to its design: what varies within units, what between, and each cell's value."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from math import prod

import numpy as np
import polars as pl

from cuewise.core.arrays import Bools, Floats, Ints, distinct_rows, first_rows, pair_key
from cuewise.errors import CuewiseError, listed

MOST_CELLS = 500
MOST_CATEGORIES = 100


class Coded:
    """A column's values as numbers from 0, in sorted order, so that no result follows the rows'."""

    def __init__(self, column: pl.Series) -> None:
        text = column.cast(pl.String)
        names = text.unique().to_frame("name")
        names = names.sort(pl.col("name").cast(pl.Float64, strict=False), "name")
        self.name = column.name
        self.levels: list[str] = names["name"].to_list()
        self.codes: Ints = text.cast(pl.Enum(names["name"])).to_physical().cast(pl.Int64).to_numpy()


@dataclass(frozen=True, eq=False)
class Design:
    """One value for each unit and each combination of the levels that vary within units."""

    values: Floats
    """Has an axis for the units, then one for each factor within them. Categories are numbered."""
    groups: Ints
    """Each unit's level of each factor between units."""
    factors: dict[str, list[str]]
    """Each factor's levels; those within units come first."""
    categories: list[str]
    """Empty where the measure is a number."""
    notes: list[str]

    @property
    def within(self) -> int:
        """The number of factors within units."""
        return self.values.ndim - 1


def arrange(
    unit: pl.Series, by: Sequence[pl.Series], measure: pl.Series, *, complete: bool = False
) -> Design:
    """Find the design of rows with no empty value. Numbers that share a cell are averaged.

    With `complete`, units that lack a cell are left out rather than refused.
    """
    units, factors = Coded(unit), [Coded(column) for column in by]
    _check_levels(factors)
    within = [one for one in factors if _kinds(units, one) > len(units.levels)]
    paired = _counterbalanced(units, within)
    within = [one for one in within if one is not paired]
    shape = (len(units.levels), *(len(one.levels) for one in within))
    key = np.ravel_multi_index([units.codes, *(one.codes for one in within)], shape)
    first = first_rows(key, prod(shape)).reshape(shape[0], -1)
    kept = (first < len(key)).all(axis=1)
    notes = []
    if not kept.all():
        if not complete:
            raise _missing_cell(units, within, np.argwhere(first.reshape(shape) == len(key)), kept)
        gone = listed([units.levels[at] for at in np.flatnonzero(~kept)], most=5)
        notes.append(f"Left out for lack of a cell: {unit.name} {gone}.")
    first = first[kept]

    categories: list[str] = []
    if measure.dtype.is_numeric():
        rows = np.bincount(key)[key[first]]
        values = np.bincount(key, measure.to_numpy())[key[first]] / rows
        if rows.size and rows.max() > 1:
            notes.append(f"Up to {rows.max():,} rows were averaged for each {unit.name} and cell.")
    else:
        categories, values = _categories(units, Coded(measure), key, first)

    levels = {one.name: one.levels for one in within}
    groups = np.zeros((len(first), 0), np.int64)
    for one in factors:
        if one is paired:
            orders, group = distinct_rows(one.codes[first])
            name = f"{one.name} pairing"
            levels[name] = [str(at + 1) for at in range(len(orders))]
            notes.append(
                f"{one.name} is counterbalanced with another factor. Its own effect is that "
                f"factor's interaction with the {name}."
            )
        elif one not in within:
            levels[one.name], group = one.levels, one.codes[first[:, 0]]
        else:
            continue
        groups = np.column_stack([groups, group])
    _check_groups(unit.name, groups, dict(list(levels.items())[len(within) :]))
    return Design(values.reshape(-1, *shape[1:]), groups, levels, categories, notes)


def _kinds(*columns: Coded) -> int:
    """Count the combinations of some columns' values that occur."""
    key, size = columns[0].codes, 0
    for column in columns[1:]:
        key, size = pair_key(key, column.codes)
    return int(np.count_nonzero(np.bincount(key, minlength=size)))


def _counterbalanced(units: Coded, within: list[Coded]) -> Coded | None:
    """Find a factor that changes in step with an earlier one, in pairings that differ by unit."""
    for at, later in enumerate(within):
        for earlier in within[:at]:
            if _kinds(units, earlier, later) == _kinds(units, earlier) == _kinds(units, later):
                if _kinds(earlier, later) == len(earlier.levels):
                    raise CuewiseError(
                        f"{earlier.name} and {later.name} always change together, so their "
                        "effects cannot be told apart; compare by one of them."
                    )
                return later
    return None


def _check_levels(factors: list[Coded]) -> None:
    for one in factors:
        if len(one.levels) < 2:
            raise CuewiseError(
                f"{one.name} is always {listed(one.levels)}, so there is nothing to compare; "
                "name a column with two or more levels."
            )
    cells = prod(len(one.levels) for one in factors)
    if cells > MOST_CELLS:
        raise CuewiseError(
            f"the levels of {listed(one.name for one in factors)} make {cells:,} cells, and the "
            f"most is {MOST_CELLS}; compare by columns with fewer levels."
        )


def _cell(factors: dict[str, list[str]], codes: Sequence[int]) -> str:
    named = zip(factors.items(), codes, strict=True)
    return " and ".join(f"{name}={levels[code]}" for (name, levels), code in named)


def _missing_cell(units: Coded, within: list[Coded], gaps: Ints, kept: Bools) -> CuewiseError:
    cell = _cell({one.name: one.levels for one in within}, gaps[0, 1:].tolist())
    remedy = (
        f"add it, or leave out the {int((~kept).sum()):,} of {len(kept):,} with a missing cell by "
        "--complete"
        if kept.sum() > 1
        else "compare by one factor at a time, or choose rows with --where"
    )
    return CuewiseError(
        f"{units.name} {units.levels[gaps[0, 0]]} has no value for {cell}, a missing cell in a "
        f"design with repeated measures; {remedy}."
    )


def _categories(units: Coded, measure: Coded, key: Ints, first: Ints) -> tuple[list[str], Floats]:
    if len(measure.levels) > MOST_CATEGORIES:
        raise CuewiseError(
            f"{measure.name} holds {len(measure.levels):,} different texts; name a column of "
            f"numbers, or of up to {MOST_CATEGORIES} categories."
        )
    differing = measure.codes != measure.codes[first_rows(key, int(key.max()) + 1)[key]]
    if differing.any():
        raise CuewiseError(
            f"{units.name} {units.levels[units.codes[differing.argmax()]]} has several values of "
            f"{measure.name} in one cell, and categories cannot be averaged; choose rows with "
            "--where, or compare a count or share."
        )
    return measure.levels, measure.codes[first].astype(float)


def _check_groups(unit: str, groups: Ints, factors: dict[str, list[str]]) -> None:
    shape = [len(levels) for levels in factors.values()]
    if len(groups) < 2:
        raise CuewiseError(
            f"only {len(groups)} {unit} has every value, and a test needs two; add data, or name "
            "another unit with --unit."
        )
    if not factors:
        return
    counts = np.bincount(np.ravel_multi_index(tuple(groups.T), shape), minlength=prod(shape))
    for cell, count in zip(product(*map(range, shape)), counts, strict=True):
        if count < 2 or len(counts) < 2:
            raise CuewiseError(
                f"{'only one' if count else 'no'} {unit} has {_cell(factors, cell)}, and a group "
                "needs two; add data, or leave the group out with --where."
            )
