"""The task's scenarios, divided into the shares that make up each person's accuracy.

A scenario that a person has met is a share by itself, with their own offset on it. The unmet
scenarios of one topic are one share together.
"""

from typing import Any, NamedTuple

import numpy as np

from cuewise.core.arrays import Bools, Floats, Ints, first_rows, pair_key, sums
from cuewise.models.learner.class_fit import ClassFit
from cuewise.models.learner.following import Followed, Usual
from cuewise.models.learner.trials import Trials

_TINY = 1e-12


class Shares(NamedTuple):
    """Shares of the task, each as one unit stands on it.

    The log odds of being right are `start + pace * practice + recall * log(1 + meetings)`, plus
    the unit's level.
    """

    unit: Ints
    cell: Ints
    """The unit and the topic, as a place in a flattened (units, topics) table."""
    weight: Floats
    frequency: Floats
    """The weight of one of its scenarios."""
    start: Floats
    pace: Floats
    recall: Floats
    meetings: Ints
    doubt: Floats
    """The variance of the log odds."""


def divide(
    trials: Trials, fit: ClassFit, usual: Usual, followed: Followed, typical: Bools
) -> tuple[Shares, Shares, Shares]:
    """Give the met shares, the same without people's own offsets on them, and the unmet shares.

    Scenarios weigh as much as in the `typical` trials.
    """
    shown, usual_start = _as_shown(trials, fit, usual, typical)
    whole = _whole_topics(trials, shown)
    last = _last_meetings(trials)
    columns: list[Any] = [each[last] for each in shown]
    met = Shares(*columns)._replace(weight=shown.frequency[last])
    del shown  # It is the largest thing in memory.

    left = np.maximum(whole.weight - sums(met.cell, met.weight, len(whole.cell)), 0)
    # Whoever has had a topic's easy scenarios has the hard ones left.
    easier = sums(met.cell, met.weight * (usual_start[last] - whole.start[met.cell]), len(left))
    unmet = whole._replace(
        weight=left + 1e-9 * whole.weight,
        start=whole.start - easier / (left + whole.frequency + _TINY),
    )
    met, unmet = _balanced(trials, met, unmet)

    topic, doubt = np.zeros(len(left)), np.full(len(left), fit.variances.topic)
    topic[met.cell], doubt[met.cell] = (
        each[trials.unit_topic.key[last]] for each in followed.topic
    )
    own, own_doubt = (each[trials.unit_scenario.key[last]] for each in followed.scenario)
    met = met._replace(start=met.start + topic[met.cell], doubt=met.doubt + doubt[met.cell])
    return (
        met._replace(start=met.start + own, doubt=met.doubt + own_doubt),
        met._replace(doubt=met.doubt + fit.variances.scenario),
        unmet._replace(
            start=unmet.start + topic, doubt=unmet.doubt + doubt + fit.variances.scenario
        ),
    )


def _as_shown(trials: Trials, fit: ClassFit, usual: Usual, typical: Bools) -> tuple[Shares, Floats]:
    """Make a share of each trial. Also give its scenario's `start` over the whole class."""
    condition, pace, recall = trials.condition.key, fit.pace(trials), fit.recall(trials)
    weight = typical / np.maximum(sums(condition, typical), 1)[condition]
    start = usual.logit - pace * trials.practice - recall * np.log1p(trials.meetings)
    shown = trials.own_scenario if trials.scenario.varies else trials.topic.key
    scenario, _ = pair_key(condition, shown)
    frequency = sums(scenario, weight)
    usual_start = sums(scenario, weight * start) / (frequency + _TINY)
    cell, meetings = trials.unit * trials.topic.size + trials.topic.key, trials.meetings + 1
    shares = Shares(
        trials.unit,
        cell,
        weight,
        frequency[scenario],
        start,
        pace,
        recall,
        meetings,
        usual.doubt,
    )
    return shares, usual_start[scenario]


def _whole_topics(trials: Trials, shown: Shares) -> Shares:
    """Make a share of each unit and topic: the usual scenario of that topic in their condition."""
    group, groups = trials.condition.by(trials.topic)
    condition = trials.condition.key[trials.starts]

    def total(values: Floats | float) -> Floats:
        by_condition = sums(group, shown.weight * values, groups).reshape(-1, trials.topic.size)
        return by_condition[condition].ravel()

    weight = total(1.0)
    frequency, start, pace, recall, square = (
        total(values) / (weight + _TINY)
        for values in (
            shown.frequency,
            shown.start,
            shown.pace,
            shown.recall,
            shown.start**2 + shown.doubt,
        )
    )
    cell, never = np.arange(len(weight)), np.zeros(len(weight), int)
    unit = cell // trials.topic.size
    return Shares(unit, cell, weight, frequency, start, pace, recall, never, square - start**2)


def _last_meetings(trials: Trials) -> Ints:
    """Find the last trial of each scenario that a unit has met."""
    key, size = pair_key(trials.unit_scenario.key, trials.topic.key)
    from_the_end = first_rows(key[::-1], size)
    return len(key) - 1 - from_the_end[from_the_end < len(key)]


def _balanced(trials: Trials, met: Shares, unmet: Shares) -> tuple[Shares, Shares]:
    """Make each unit's weights add up to 1.

    People may have lists of their own, and never be shown the rest. So what is unmet weighs no more
    than the share of a unit's trials whose scenario came only once (Good 1953).
    """
    covered, left = (sums(each.unit, each.weight) for each in (met, unmet))
    once = sums(met.unit, met.meetings == 1) / trials.lengths
    share = np.where(covered > 0, np.clip(1 - covered, 0, once), 1)
    weight = met.weight * ((1 - share) / (covered + _TINY))[met.unit]
    return (
        met._replace(weight=weight, frequency=weight),
        unmet._replace(weight=unmet.weight * (share / left)[unmet.unit]),
    )
