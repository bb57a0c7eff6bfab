"""Fitting the strategies to each person's trials."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from cuewise.analysis.strategies.inputs import Inputs, spans
from cuewise.analysis.study import Study
from cuewise.core import strategy_fit
from cuewise.core.arrays import NONE, Bools, Floats, Ints, distinct_rows, first_rows, pair_key
from cuewise.core.bayes import normalized
from cuewise.core.strategies import CLASSIC, CUE, NAMED, predictions
from cuewise.core.strategy_fit import Tally
from cuewise.log.columns import PROBABILITY, UNNAMED

TIED = " or "


@dataclass(frozen=True, eq=False)
class Fit:
    """What the responses say of each owner of trials: a unit, or a stretch of its training."""

    names: list[str]
    posterior: Floats
    """(owners, candidates); 0 for a candidate that the owner's condition does not have."""
    leaders: Bools
    error_rate: Floats
    paper: Ints
    """The place in CLASSIC of the strategy that the paper's method names, or NONE."""

    @property
    def strategy(self) -> pl.Series:
        """Name each owner's most probable candidate, and those that tie with it."""
        marks, place = distinct_rows(np.packbits(self.leaders, axis=1))
        tied = np.unpackbits(marks.astype(np.uint8), axis=1, count=len(self.names)).astype(bool)
        return pl.Series([TIED.join(np.array(self.names)[row]) for row in tied]).gather(place)


def fit(given: Inputs, rows: Ints, owner: Ints, conditions: Ints) -> Fit:
    """Fit some trials, sorted by their owners. `conditions` has each owner's."""
    found = {name: None for prior in given.priors.values() for name in prior}
    if not given.candidates[0]:
        order = [*CLASSIC, "guess", "matching", *(CUE + cue for cue in given.cues), "other"]
        found = {name: None for name in order if name in found}
    column = {name: at for at, name in enumerate(found)}
    shape = len(conditions), len(found)
    result = Fit(
        [*found],
        np.zeros(shape),
        np.zeros(shape, bool),
        np.zeros(shape[0]),
        np.full(shape[0], NONE),
    )
    for code, owners, levels, tally in _tallies(given, rows, owner, conditions):
        chances = given.worlds[code].chances
        predicted = predictions(chances, list(given.cues), levels, *given.candidates)
        likelihoods = strategy_fit.log_likelihoods(predicted, tally)
        posterior = normalized(likelihoods + np.log(predicted.prior))
        cells = owners[:, None], np.array([column[name] for name in predicted.names])
        result.posterior[cells] = posterior
        result.leaders[cells] = strategy_fit.leaders(likelihoods, posterior)
        result.error_rate[owners] = strategy_fit.error_rates(predicted, tally, posterior.argmax(1))
        result.paper[owners] = strategy_fit.maximum_likelihood(predicted.signs.classic, tally)
    return result


def batches(given: Inputs, owner: Ints, conditions: Ints) -> Iterator[tuple[int, Ints, Ints]]:
    """Cut sorted trials into batches of whole owners in one condition, to bound the memory.

    Each batch is its condition, its owners, and the places of their trials.
    """
    lengths = np.bincount(owner, minlength=len(conditions))
    starts = np.cumsum(lengths) - lengths
    room = max(strategy_fit.CELLS // len(given.options) // (len(given.cues) + len(NAMED)), 1)
    for code in np.unique(conditions).tolist():
        everyone = np.flatnonzero(conditions == code)
        edges = np.flatnonzero(np.diff(np.cumsum(lengths[everyone]) // room)) + 1
        for owners in np.split(everyone, edges):
            yield code, owners, spans(starts[owners], lengths[owners])


def _tallies(
    given: Inputs, rows: Ints, owner: Ints, conditions: Ints
) -> Iterator[tuple[int, Ints, Ints, Tally]]:
    for code, owners, places in batches(given, owner, conditions):
        block = rows[places]
        levels, scenario = distinct_rows(given.levels.T[:, block].T)
        item = scenario * len(given.options) + given.response[block]
        tally = Tally.of(len(owners), np.searchsorted(owners, owner[places]), item)
        yield code, owners, levels if len(levels) else given.levels[:1], tally


def tested(study: Study) -> Bools:
    """Mark the trials of phases without feedback, unless feedback only starts after them."""
    taught, phase = study.taught, study.codes("phase")
    if taught.all():
        taught = _by_phase(study)[phase]
    if taught.all():
        return ~taught
    if study.log.names("phase") != [UNNAMED]:
        stretch, size = pair_key(study.codes("condition"), phase)
        taught = (np.bincount(stretch[taught], minlength=size) > 0)[stretch]
    first = first_rows(study.unit, len(study.starts), taught)
    began = np.where(first < len(taught), first, 0)
    return ~taught & (np.arange(len(taught)) >= began[study.unit])


def _by_phase(study: Study) -> Bools:
    """Mark the phases with feedback, for a log that does not say: by the task, else by answers."""
    names = study.log.names("phase")
    if study.task:
        phases = [phase for one in study.task.conditions.values() for phase in one.phases]
        taught = {phase.name for phase in phases if phase.feedback != "none"}
        silent = {phase.name for phase in phases} - taught
        return np.array([bool(taught) and name not in silent for name in names])
    graded = study.trials["correct"].is_not_null().to_numpy() & (study.codes("response") != NONE)
    judged = study.codes("phase")[graded]
    return (np.bincount(judged, minlength=len(names)) > 0) | (len(judged) == 0)


def classified(given: Inputs, test: Bools) -> Bools:
    """Mark the trials that people are classified on: their test, or all if they have none yet."""
    unit = given.study.unit
    has_test = np.bincount(unit[test & (given.response != NONE)], minlength=unit[-1] + 1) > 0
    return test | ~has_test[unit]


def people(given: Inputs, test: Bools) -> tuple[pl.DataFrame, Fit]:
    """Classify every unit."""
    study, chosen = given.study, classified(given, test)
    rows = np.flatnonzero(chosen & (given.response != NONE))
    found = fit(given, rows, study.unit[rows], given.study.conditions)
    trials = np.bincount(study.unit[rows], minlength=len(study.starts))
    on_test = np.bincount(study.unit[chosen & ~test], minlength=len(trials)) == 0
    table = study.units.with_columns(
        strategy=found.strategy,
        probability=found.posterior.max(axis=1),
        error_rate=pl.when(pl.Series(trials) > 0).then(pl.Series(found.error_rate)),
        basis=pl.Series(["all trials", "without feedback"]).gather(on_test.astype(int)),
        trials=trials,
        no_response=np.bincount(study.unit[chosen], minlength=len(trials)) - trials,
        **{PROBABILITY + name: p for name, p in zip(found.names, found.posterior.T, strict=True)},
        mlm_strategy=pl.Series([*CLASSIC, "unclassified"]).gather(found.paper),
    )
    return table, found
