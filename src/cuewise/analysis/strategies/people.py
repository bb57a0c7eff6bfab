"""Fitting the strategies to each person's trials."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import isqrt, prod

import numpy as np
import polars as pl

from cuewise.analysis.strategies.inputs import Inputs
from cuewise.analysis.study import Study
from cuewise.core import strategy_fit
from cuewise.core.arrays import (
    NONE,
    Bools,
    Floats,
    Ints,
    distinct_rows,
    first_rows,
    pair_key,
    tally,
)
from cuewise.core.bayes import normalized
from cuewise.core.strategies import CLASSIC, default_candidates, known_names, predictions
from cuewise.core.strategy_design import contrast_types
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


def priors(given: Inputs, condition: int) -> dict[str, float]:
    """Give a condition's candidates and their prior probabilities."""
    names = given.candidates[0]
    listed = {name: 1 / len(names) for name in names}
    return listed or default_candidates(given.worlds[condition].chances, list(given.cues))


def fit(given: Inputs, rows: Ints, owner: Ints, conditions: Ints) -> Fit:
    """Fit some trials, sorted by their owners. `conditions` has each owner's."""
    found = {name for code in given.worlds for name in priors(given, code)}
    order = [*CLASSIC, "guess", "matching", *known_names(list(given.cues))[-len(given.cues) :]]
    names = list(given.candidates[0]) or [name for name in (*order, "other") if name in found]
    shape = len(conditions), len(names)
    result = Fit(
        names, np.zeros(shape), np.zeros(shape, bool), np.zeros(shape[0]), np.full(shape[0], NONE)
    )
    for code, owners, levels, counts in _tallies(given, rows, owner, conditions):
        chances, cues = given.worlds[code].chances, list(given.cues)
        predicted = predictions(chances, cues, levels, *given.candidates)
        likelihoods = strategy_fit.log_likelihoods(predicted, counts)
        posterior = normalized(likelihoods + np.log(predicted.prior))
        cells = owners[:, None], np.array([names.index(name) for name in predicted.names])
        result.posterior[cells] = posterior
        result.leaders[cells] = strategy_fit.leaders(likelihoods, posterior)
        rates = strategy_fit.error_rates(predicted, counts)
        result.error_rate[owners] = rates[np.arange(len(owners)), posterior.argmax(axis=1)]
        contrasts = counts * (contrast_types(chances, levels)[1] != NONE)[:, None]
        classic = predictions(chances, cues, levels, CLASSIC)
        result.paper[owners] = strategy_fit.maximum_likelihood(classic, contrasts)
    return result


def _tallies(
    given: Inputs, rows: Ints, owner: Ints, conditions: Ints
) -> Iterator[tuple[int, Ints, Ints, Floats]]:
    """Count responses by scenario, for as many owners of one condition at a time as is cheap."""
    options = len(given.options)
    lengths = np.bincount(owner, minlength=len(conditions))
    starts = np.cumsum(lengths) - lengths
    room = strategy_fit.CELLS // options
    possible = prod(len(levels) + 1 for levels in given.cues.values())
    step = max(room // possible, isqrt(room // 16 // max(int(lengths.max()), 1)), 1)
    for code in given.worlds:
        everyone = np.flatnonzero(conditions == code)
        for owners in (everyone[at : at + step] for at in range(0, len(everyone), step)):
            sizes = lengths[owners]
            shift = np.repeat(starts[owners] - np.cumsum(sizes) + sizes, sizes)
            block = rows[np.arange(len(shift)) + shift]
            levels, scenario = distinct_rows(given.levels.T[:, block].T)
            if not len(levels):
                levels = given.levels[:1]
            member = np.repeat(np.arange(len(owners)), sizes)
            cell = scenario * options + given.response[block]
            counts = tally(member, len(owners), cell, len(levels) * options)
            yield code, owners, levels, counts.reshape(len(owners), -1, options).astype(float)


def tested(study: Study) -> Bools:
    """Mark the trials of phases without feedback, unless feedback only starts after them."""
    taught, phase = study.taught, study.codes("phase")
    if study.task and study.trials["feedback_given"].is_null().all():
        phases = next(iter(study.task.conditions.values())).phases
        silent = [one.name for one in phases if one.feedback == "none"]
        taught = ~np.isin(study.log.names("phase"), silent)[phase]
    if taught.all():
        return ~taught
    if study.log.names("phase") != [UNNAMED]:
        stretch, size = pair_key(study.codes("condition"), phase)
        taught = (np.bincount(stretch[taught], minlength=size) > 0)[stretch]
    first = first_rows(study.unit, len(study.starts), taught)
    began = np.where(first < len(taught), first, 0)
    return ~taught & (np.arange(len(taught)) >= began[study.unit])


def classified(given: Inputs, test: Bools) -> Bools:
    """Mark the trials that people are classified on: their test, or all if they have none yet."""
    unit = given.study.unit
    has_test = np.bincount(unit[test & (given.response != NONE)], minlength=unit[-1] + 1) > 0
    return test | ~has_test[unit]


def people(given: Inputs, test: Bools) -> tuple[pl.DataFrame, Fit]:
    """Classify every unit."""
    study, chosen = given.study, classified(given, test)
    rows = np.flatnonzero(chosen & (given.response != NONE))
    found = fit(given, rows, study.unit[rows], given.condition[study.starts])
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
