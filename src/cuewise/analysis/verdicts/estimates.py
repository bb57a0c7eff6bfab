"""What the learner model says of each person, and of the class that they are compared with."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from cuewise.analysis.learner import NO_RESULTS, Coding
from cuewise.analysis.study import Settings, Study, study
from cuewise.analysis.unaided import before_advice
from cuewise.analysis.verdicts.practice import USUAL_LENGTH, Practice
from cuewise.core.arrays import Bools, Floats, Ints, first_rows, pair_key, sums
from cuewise.errors import CuewiseError
from cuewise.models.learner.class_fit import fit_class
from cuewise.models.learner.following import tuned
from cuewise.models.learner.outlook import Accuracy, Outlook
from cuewise.models.learner.trials import Trials

SMALLEST_CLASS = 5
"""With fewer people to compare someone with, the standard alone decides."""
FEWEST_TRIALS, ENOUGH_TRIALS = 10, 30
_MOSTLY, _MANY, _HARDLY = 0.8, 0.25, 0.05


@dataclass(frozen=True)
class Estimates:
    """The model's results. Arrays have an entry for each unit, unless they say otherwise."""

    coding: Coding
    skill: Accuracy
    forecast: Accuracy
    forecast_interval: tuple[Floats, Floats]
    skill_by_topic: Floats
    judged: Bools
    """Marks those who have done enough for a forecast to be acted on."""
    class_forecast: Floats
    """The median forecast of the class that each is compared with; NaN where there is none."""
    class_accuracy: Floats
    """That class's median recent accuracy."""
    topic: Ints
    """Each training trial's topic."""
    usual: Floats
    """The log odds that a usual member of the class would get each training trial right."""
    norms: Practice | None
    """The earlier class."""


def estimate(practice: Practice) -> Estimates:
    """Fit the model to the class, together with the earlier class if there is one."""
    norms = _norms(practice)
    practices = [practice, norms] if norms else [practice]
    studies = [each.study for each in practices]
    coding = Coding.of(studies)
    trials = coding.trials(studies)
    picked = np.concatenate([each.picked for each in studies])
    training = np.concatenate([each.is_training for each in practices])
    tested_on_new = _tested_on_new_cases(trials, training)
    if picked.any():
        lighter = np.where(picked, _evened(trials, tested_on_new), 1)
        trials = replace(trials, weight=trials.weight * lighter)
    fit, usual = fit_class(trials)
    fit = replace(fit, variances=tuned(trials, usual, fit.variances))
    outlook = Outlook(trials, fit, usual, _typical(trials, training, picked))

    done, planned, quarter, accuracy, has_feedback = (
        np.concatenate([getattr(each, name) for each in practices])
        for name in ("done", "planned", "quarter", "accuracy", "has_feedback")
    )
    # The middle of the last quarter, or of what is left of it.
    ahead = np.maximum((np.maximum(planned - quarter, done) + planned) / 2 - done, 0)
    if practice.length_is_assumed:
        ahead = np.minimum(ahead, USUAL_LENGTH)
    never_again = ~has_feedback & (sums(trials.unit, trials.meetings) == 0)
    now = outlook.on_new_scenarios(tested_on_new | never_again)
    # Adaptive practice brings back only what was missed, so it gives no credit for memory either.
    unrecalled = tested_on_new & (sums(trials.unit, picked) > 0) | never_again
    moving_on = ~unrecalled & (_moving_on(trials, training) if fit.variances.scenario else False)
    later = outlook.on_new_scenarios(unrecalled | moving_on, repeated=moving_on)
    forecast, low, high = later.forecast(quarter, ahead, has_feedback)
    judged = done >= np.clip(quarter, FEWEST_TRIALS, ENOUGH_TRIALS)

    own = slice(len(practice.done))
    condition = trials.condition.key[trials.starts]

    def median(values: Floats) -> Floats:
        if norms is None:
            return class_quantile(values, condition, judged)
        earlier = judged & (np.arange(len(judged)) >= own.stop)
        alike = class_quantile(values, condition, earlier)
        # The earlier class may have had other conditions, or none.
        return np.where(np.isnan(alike), class_quantile(values, 0 * condition, earlier), alike)[own]

    return Estimates(
        coding=coding,
        skill=Accuracy(*(each[own] for each in now.skill())),
        forecast=Accuracy(*(each[own] for each in forecast)),
        forecast_interval=(low[own], high[own]),
        skill_by_topic=now.skill_by_topic()[own],
        judged=judged[own],
        class_forecast=median(forecast.mean),
        class_accuracy=median(accuracy),
        topic=trials.topic.key[practice.rows],
        usual=usual.logit[practice.rows],
        norms=norms,
    )


def class_quantile(values: Floats, group: Ints, members: Bools, share: float = 0.5) -> Floats:
    """Give each entry its group's median or other quantile; NaN if the members are too few."""
    among = pl.col("value").filter("member")
    quantile = (
        pl.when(among.len() >= SMALLEST_CLASS).then(among.quantile(share, "linear")).over("group")
    )
    table = pl.DataFrame({"value": values, "group": group, "member": members})
    return table.select(quantile).to_series().to_numpy()


def _norms(practice: Practice) -> Practice | None:
    """Read the earlier class, up to the length that is planned for this one."""
    own = practice.study
    if own.settings.norms is None:
        return None
    planned = own.settings.planned if own.task else int(practice.planned.max())
    try:
        earlier = before_advice(study(own.settings.norms, own.task, Settings(planned=planned)))
    except CuewiseError as error:
        raise CuewiseError(f"--norms: {error}") from None
    if not earlier.counted.any():
        raise CuewiseError(f"--norms: {NO_RESULTS}")
    columns = [name for name in ("scenario", "answer") if own.trials[name].count()]
    if columns and not any(set(own.log.names(c)) & set(earlier.log.names(c)) for c in columns):
        raise CuewiseError(
            "--norms: the earlier class shares no scenario and no answer with this one; "
            "give the log of a class that did the same task."
        )
    whole = Practice(earlier)
    trained = np.cumsum(whole.is_training) - (whole.ends - whole.done)[earlier.unit]
    within = trained <= whole.planned[earlier.unit]
    if within.all():
        return whole
    log = replace(earlier.log, table=earlier.trials.filter(within))
    return Practice(Study(log, earlier.task, earlier.settings))


def _tested_on_new_cases(trials: Trials, training: Bools) -> Bools:
    """Mark the units whose condition tests people on scenarios that nobody practises.

    Such a course is about new cases, so remembering the ones that were practised is no skill.
    """
    condition = trials.condition.key
    scenario, size = pair_key(condition, trials.scenario.key)
    practised = sums(scenario, training, size)[scenario] > 0
    tested = ~training & (trials.weight > 0)
    mostly_new = sums(condition, tested & ~practised) > _MOSTLY * sums(condition, tested)
    marks: Bools = mostly_new[condition[trials.starts]]
    return marks


def _moving_on(trials: Trials, training: Bools) -> Bools:
    """Mark the units whose condition drills a few scenarios, and then goes on to others.

    Such training has many repeats in its first third, but hardly any of those scenarios come back
    in its last.
    """
    unit, scenario = trials.unit[training], trials.unit_scenario.key[training]
    condition, lengths = trials.condition.key[training], np.bincount(unit)
    rows = np.arange(len(unit))
    third = 3 * (rows - (np.cumsum(lengths) - lengths)[unit]) // lengths[unit]
    first = first_rows(scenario, trials.unit_scenario.size)[scenario]

    def count(marks: Bools) -> Floats:
        return sums(condition, marks, trials.condition.size)

    early, late = ((first < rows) & (third == which) for which in (0, 2))
    drills = count(early) > _MANY * count(third == 0)
    moves_on = drills & (count(late & (third[first] == 0)) < _HARDLY * count(late))
    marks: Bools = moves_on[trials.condition.key[trials.starts]]
    return marks


def _evened(trials: Trials, tested_on_new: Bools) -> Floats:
    """Weigh the trials so that no scenario says more of a person than their usual one does.

    Otherwise the few that keep coming back because they are missed would set the person's level.
    Where skill is for new cases, the first meeting says most, and each later one less.
    """
    usual = trials.lengths / sums(trials.unit, trials.meetings == 0)
    meetings = np.bincount(trials.unit_scenario.key)[trials.unit_scenario.key]
    evened = np.minimum(usual[trials.unit] / meetings, 1)
    return np.where(tested_on_new[trials.unit], 1 / (trials.meetings + 1), evened)


def _typical(trials: Trials, training: Bools, picked: Bools) -> Bools:
    """Mark the trials that show how often each scenario comes up in the task.

    Adaptive practice dwells on errors, so there a scenario counts once for each person.
    """
    typical = training & ~picked
    first = first_rows(*trials.unit_scenario, training)
    typical[first[first < len(typical)]] = True
    untrained = np.bincount(trials.condition.key, typical) == 0
    marks: Bools = typical | untrained[trials.condition.key]
    return marks
