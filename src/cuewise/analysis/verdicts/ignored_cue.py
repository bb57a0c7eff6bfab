"""The cue that a person ignores, for as long as they go on ignoring it."""

import numpy as np

from cuewise.analysis.verdicts.practice import Practice
from cuewise.core.arrays import NONE, Bools, Floats, Ints, distinct_rows, settle
from cuewise.core.twins import chances_of_ignoring
from cuewise.task.model import BEST

SURE = 0.9
"""The posterior probability at which a cue is named."""
CURED = 0.005
"""The probability, from recent trials alone, under which it no longer is."""


def ignored_cues(practice: Practice) -> Ints:
    """Give the number of each unit's ignored cue, or NONE, from all but its first trials."""
    study, units = practice.study, np.arange(len(practice.done))
    # Twins must agree on every other cue, and only a task says which numbers count as alike.
    if not study.log.cues or study.log.numeric_cues or not study.log.has_responses:
        return np.full(len(units), NONE)
    answer, response = study.codes("answer"), study.codes("response")
    if study.grades is not None:
        grades, row = study.grades
        answer = np.where(((grades == BEST).sum(axis=1) == 1)[row], study.best, NONE)
    # People share an answer key with their condition, unless the log shows that they do not.
    for group in (study.codes("condition"), study.unit):
        scenarios, scenario = distinct_rows(np.vstack([group, study.levels.T]).T)
        key, several = settle(scenario, len(scenarios), answer)
        if not several.any():
            break
    known = (key != NONE) & ~several

    def chances(chosen: Bools) -> Floats:
        rows = practice.rows[chosen]
        rows = rows[known[scenario[rows]] & (response[rows] != NONE)]
        if not len(rows):
            return np.zeros((len(units), len(study.log.cues)))
        trials = study.unit[rows], (np.cumsum(known) - 1)[scenario[rows]], response[rows]
        levels, groups = scenarios[known, 1:], scenarios[known, 0]
        return chances_of_ignoring(levels, groups, key[known], trials, len(units))

    # An assumed length is twice what has been seen, and would pass over too much.
    quarter = practice.quarter // 2 if practice.length_is_assumed else practice.quarter
    all_along = chances(practice.last(practice.done - quarter))
    cue, named = all_along.argmax(axis=1), all_along.max(axis=1) >= SURE
    lately = chances(practice.last(quarter * named))[units, cue]
    stopped = practice.stops.stop_row != NONE
    return np.where(named & (lately >= CURED) & ~stopped, cue, NONE)
