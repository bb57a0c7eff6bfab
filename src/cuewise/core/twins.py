"""Which cue does a person ignore? Twins, scenarios that differ in one cue only, show it."""

import numpy as np

from cuewise.core.arrays import NONE, Floats, Ints, tally

RISK = 0.05
CAREFUL_SHARE = 0.3
"""Someone who uses a cue gives the twin's answer less often than this; who ignores it, half."""


def ignored_cues(
    levels: Ints, group: Ints, answer: Ints, trials: tuple[Ints, Ints, Ints], units: int
) -> Ints:
    """Name the cue that each unit ignores, or NONE.

    `levels`, `group` and `answer` describe the scenarios; twins are sought within a group, which
    shares an answer key. `trials` gives each answered trial's unit, scenario and response.
    """
    from scipy.special import bdtrc

    unit, scenario, response = trials
    options = int(max(answer.max(initial=0), response.max(initial=0))) + 1
    wrong = response != answer[scenario]
    p: Floats = np.ones((units, levels.shape[1]))
    relevant = np.zeros(units, int)
    for cue, family in enumerate(_families(levels, group)):
        offered = tally(family, int(family.max()) + 1, answer, options) > 0
        rivals = (offered.sum(axis=1) - 1)[family][scenario]
        if not rivals.any():
            continue
        fits = wrong & offered[family[scenario], response]
        kind = np.where(rivals > 0, 1 + wrong + fits, 0)
        _, right, other, twin = tally(unit, units, kind, 4).T
        relevant += right + other + twin > 0
        by_chance = np.bincount(unit, wrong * rivals, units) / np.maximum(twin + other, 1)
        aimed = bdtrc(twin - 1, twin + other, by_chance / max(options - 1, 1))
        p[:, cue] = np.maximum(aimed, bdtrc(twin - 1, twin + right, CAREFUL_SHARE))
    return np.where(p.min(axis=1) * np.maximum(relevant, 1) <= RISK, p.argmin(axis=1), NONE)


def _families(levels: Ints, group: Ints) -> list[Ints]:
    """For each cue, number the sets of scenarios that agree in everything else.

    A sum of random 64-bit marks identifies a scenario, so leaving a cue out is one subtraction.
    """
    columns = np.column_stack([levels, group]) - NONE
    draw = np.random.default_rng(0).integers
    marks = [draw(2**64, size=column.max() + 1, dtype=np.uint64)[column] for column in columns.T]
    whole = np.sum(marks, axis=0)
    return [np.unique(whole - mark, return_inverse=True)[1] for mark in marks[:-1]]
