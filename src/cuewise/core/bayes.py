"""Bayes' rule over cues that are independent given the option."""

from dataclasses import dataclass

import numpy as np

from cuewise.core.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Chances:
    """P(level given option) for every cue, and the options' base rates."""

    tables: tuple[Floats, ...]
    """For each cue, an (options, levels) array whose rows add up to 1."""
    base_rates: Floats


def posterior(chances: Chances, levels: Ints) -> Floats:
    """Give P(option given the cues) for scenarios, as (scenarios, options).

    `levels` is (scenarios, cues), with NONE for a cue not observed. A scenario that every option
    rules out gets zeros.
    """
    with np.errstate(divide="ignore"):
        total = np.tile(np.log(chances.base_rates), (len(levels), 1))
        for table, level in zip(chances.tables, levels.T, strict=True):
            # NONE indexes the last row, which says nothing.
            total += np.vstack([np.log(table.T), np.zeros(len(table))])[level]
    top = total.max(axis=1, keepdims=True)
    odds: Floats = np.exp(total - np.where(np.isfinite(top), top, 0))
    return odds / np.maximum(odds.sum(axis=1, keepdims=True), 1)
