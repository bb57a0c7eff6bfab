"""Stop, continue or intervene: the mastery meter and the checkpoints' line."""

from dataclasses import dataclass
from functools import lru_cache
from math import log

import numpy as np

from cuewise.core.arrays import NONE, Bools, Floats, Ints, first_rows

FIRST_CHECKPOINT, CHECKPOINTS = 3, 8
ADAPTIVE_ALLOWANCE = 0.1
"""How far the line drops where practice dwells on a person's weakest scenarios."""


@dataclass(frozen=True)
class Standard:
    """What a verdict holds people to."""

    mastery: float = 0.9
    """The accuracy that training aims at."""
    floor: float = 0.8
    """The accuracy at or under which a person should not stop."""
    risk: float = 0.05
    """The most often that a person steady at the floor may be stopped."""

    @property
    def penalty(self) -> int:
        """What an error costs on the meter, where a right response gains 1.

        The meter is a CUSUM of mastery against the floor, so this is the ratio of their two
        log-likelihood ratios: 6 for 0.9 against 0.8.
        """
        wrong = log((1 - self.floor) / (1 - self.mastery))
        return max(1, round(wrong / log(self.mastery / self.floor)))


def false_stop_chance(threshold: int, planned: int, standard: Standard) -> float:
    """Give the exact chance that a person steady at the floor ever reaches the threshold."""
    state = np.arange(threshold)
    step = np.zeros((threshold + 1, threshold + 1))
    step[state, state + 1] = standard.floor
    step[state, np.maximum(state - standard.penalty, 0)] = 1 - standard.floor
    step[threshold, threshold] = 1
    return float(np.linalg.matrix_power(step, planned)[0, threshold])


@lru_cache(maxsize=4096)
def stop_threshold(planned: int, standard: Standard) -> int:
    """Find the lowest threshold that keeps the risk: 35 for 128 trials."""
    low, high = 0, 16
    while false_stop_chance(high, planned, standard) > standard.risk:
        low, high = high, high * 2
    while high - low > 1:
        middle = (low + high) // 2
        if false_stop_chance(middle, planned, standard) > standard.risk:
            low = middle
        else:
            high = middle
    return high


def meter(right: Bools, unit: Ints, standard: Standard) -> Ints:
    """Read the meter after every trial. Rows are sorted by unit, and then in trial order.

    A sum that never falls below 0 is the plain running sum less its running minimum. A drop at
    each unit's start, deeper than any rise, starts the minimum afresh.
    """
    steps = np.where(right, 1, -standard.penalty)
    reset = len(right) + 1
    total = np.cumsum(steps) - unit.astype(np.int64) * reset
    reading: Ints = total - np.minimum.accumulate(np.minimum(total, total - steps))
    return reading


def stop_rows(reading: Ints, unit: Ints, threshold: Ints, all_met: Bools) -> Ints:
    """Find the row at which each unit may stop, or NONE.

    `threshold` has one entry a unit. `all_met` marks the rows by which every scenario was met.
    """
    first = first_rows(unit, len(threshold), (reading >= threshold[unit]) & all_met)
    return np.where(first < len(unit), first, NONE)


def last_checkpoint(done: Ints, planned: Ints) -> Ints:
    """Find the latest checkpoint that each unit has reached, or 0.

    They fall at every eighth of the planned length from three eighths on, and carry on past the
    planned end for whoever practises longer.
    """
    eighths = done * CHECKPOINTS // planned
    return np.where(eighths >= FIRST_CHECKPOINT, -(-eighths * planned // CHECKPOINTS), 0)


def window(planned: Ints) -> Ints:
    """Give the number of trials that a checkpoint looks back over: a quarter of those planned."""
    return -(-planned // 4)


def line(at: Ints, planned: Ints, chance: float, adaptive: Floats, standard: Standard) -> Floats:
    """Give the accuracy expected at a trial: from chance at the start to the floor at the end.

    `adaptive` is the share of each unit's window that was picked for being weak.
    """
    floor = standard.floor - ADAPTIVE_ALLOWANCE * adaptive
    expected: Floats = chance + (floor - chance) * np.minimum(at / planned, 1)
    return expected
