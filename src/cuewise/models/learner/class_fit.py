"""The class: how hard each scenario is, how fast people gain, and how much they differ."""

from dataclasses import dataclass

import numpy as np

from cuewise.core.arrays import Floats, Ints
from cuewise.models.learner import priors
from cuewise.models.learner.following import Usual
from cuewise.models.learner.priors import Variances
from cuewise.models.learner.ridge import Ridge, Term, fit_ridge, logistic
from cuewise.models.learner.trials import Codes, Trials

_LEAST_TRIALS, _TRIALS_A_SCENARIO, _MOST_TRIALS = 40_000, 200, 500_000
"""A large log is fitted on a sample of its people, which grows with the number of scenarios."""
_MOST_CUES = 12
_RECURRING = 0.1
"""The share of trials that must repeat a scenario for it to be something that people learn."""
_PACES_DIFFER = 0.5
"""The least standard deviation of people's paces, as a share of their class's."""
_OF_SCENARIOS = "scenario", "scenario by condition"
_OF_TOPICS = "topic", "topic by condition"


@dataclass(frozen=True)
class ClassFit:
    """A fitted class."""

    ridge: Ridge
    variances: Variances

    def usual(self, trials: Trials) -> Usual:
        """Say how a usual member of the class would do on some trials."""
        return _usual(self.ridge, trials, _terms(trials, "recall" in self.ridge.effects))

    def pace(self, trials: Trials) -> Floats:
        """Give what a usual member gains on each trial's scenario for a unit of practice."""
        by = {"pace": trials.everyone, "topic's pace": trials.topic}
        return priors.PACE + self._slopes(trials, by | {"condition's pace": trials.condition})

    def recall(self, trials: Trials) -> Floats:
        """Give what they gain besides, times the log of one more than their meetings with it."""
        return self._slopes(
            trials, {"recall": trials.everyone, "condition's recall": trials.condition}
        )

    def _slopes(self, trials: Trials, names: dict[str, Codes]) -> Floats:
        slopes = np.zeros(len(trials.unit))
        for name, codes in names.items():
            if name in self.ridge.effects:
                slopes += self.ridge.effects[name].mean.take(codes.key)
        return slopes


def fit_class(trials: Trials) -> tuple[ClassFit, Usual]:
    """Fit a class. Also say how a usual member would do on each trial, going by the others."""
    wanted = np.clip(_TRIALS_A_SCENARIO * trials.scenario.size, _LEAST_TRIALS, _MOST_TRIALS)
    rows, start = trials.counted_rows(int(wanted)), Variances()
    recurring = trials.scenario.varies and bool(np.mean(trials.meetings > 0) >= _RECURRING)
    # With people's own effects in the fit, a scenario is not hard because weak people met it.
    people = {
        "person": Term(trials.unit, len(trials.starts), start.level**0.5),
        "person's pace": Term(trials.unit, len(trials.starts), start.pace**0.5, trials.practice),
    }
    if (alone := _beyond_the_class(trials)).any():
        people["person, going on alone"] = Term(trials.unit, len(trials.starts), 1.5, alone)
    terms = _terms(trials, recurring)
    ridge = fit_ridge(terms | people, priors.PACE * trials.practice, trials.right, rows)
    usual = _usual(ridge, trials, terms)
    _leave_own_out(usual, ridge, trials, terms, people, rows)
    if not recurring:
        start = start._replace(scenario=0.0, scenario_drift=0.0)
    if not trials.topic.varies:
        start = start._replace(topic=0.0, topic_drift=0.0)
    # The faster a class gains, the further it leaves behind someone who gains nothing.
    spread = _PACES_DIFFER * float(ClassFit(ridge, start).pace(trials).mean())
    return ClassFit(ridge, start._replace(pace=max(start.pace, spread**2))), usual


def _beyond_the_class(trials: Trials) -> Floats:
    """Give 1 to the trials that come after nine in ten of the class have stopped.

    Otherwise two people who retake a quiz, and know it by heart, would set the whole class's pace.
    """
    place = np.arange(len(trials.unit)) - trials.starts[trials.unit]
    return (place >= np.quantile(trials.lengths, 0.9, method="lower")).astype(float)


def _terms(trials: Trials, recurring: bool) -> dict[str, Term]:
    condition, topic, scenario = trials.condition, trials.topic, trials.scenario
    terms = {
        "start": Term(*trials.everyone, 2.0),
        "pace": Term(*trials.everyone, priors.PACE_SPREAD, trials.practice),
    }
    if trials.phase.varies:
        terms["phase"] = Term(*trials.phase, 0.2)
    if topic.varies:
        terms["topic"] = Term(*topic, priors.TOPIC_SPREAD)
        terms["topic's pace"] = Term(*topic, 0.1, trials.practice)
    if scenario.varies:
        terms["scenario"] = Term(*scenario, priors.SCENARIO_SPREAD)
    for number, cue in enumerate(trials.cues[:_MOST_CUES]):
        terms[f"cue {number}"] = Term(*cue, 0.2)
    if condition.varies:
        terms["condition"] = Term(*condition, 0.3)
        terms["condition's pace"] = Term(*condition, 0.2, trials.practice)
        if topic.varies:
            terms["topic by condition"] = Term(*topic.by(condition), 0.2)
        if scenario.varies:
            terms["scenario by condition"] = Term(*scenario.by(condition), 0.3)
    if recurring:
        met = np.log1p(trials.meetings)
        terms["recall"] = Term(*trials.everyone, 0.7, met)
        if condition.varies:
            terms["condition's recall"] = Term(*condition, 0.2, met)
    return terms


def _usual(ridge: Ridge, trials: Trials, terms: dict[str, Term]) -> Usual:
    doubt = np.zeros(len(trials.unit))
    for name in _OF_SCENARIOS:
        if name in terms:
            doubt += 1 / ridge.effects[name].precision.take(terms[name].key)
    return Usual(priors.PACE * trials.practice + ridge.logits(terms), doubt)


def _leave_own_out(
    usual: Usual,
    ridge: Ridge,
    trials: Trials,
    terms: dict[str, Term],
    people: dict[str, Term],
    rows: Ints,
) -> None:
    """Take each unit's own trials out of the difficulty of their scenarios and topics.

    Otherwise the errors of someone in a small class would be put down to hard material. One Newton
    step is close for a large class, and exact for a class of one.
    """
    expected = logistic((usual.logit + ridge.logits(people))[rows])

    def take_out(pairs: Codes, names: tuple[str, ...]) -> Floats:
        pair, doubt = pairs.key[rows], np.zeros(len(rows))
        weight = np.bincount(pair, expected * (1 - expected))[pair]
        for name in names:
            if name in terms:
                effects = ridge.effects[name]
                others = effects.precision.take(terms[name].key[rows]) - weight
                doubt += 1 / np.maximum(others, 1 / effects.variance)
        usual.logit[rows] -= doubt * np.bincount(pair, trials.right[rows] - expected)[pair]
        return doubt

    take_out(trials.unit_topic, _OF_TOPICS)
    usual.doubt[rows] = take_out(trials.unit_scenario, _OF_SCENARIOS)
