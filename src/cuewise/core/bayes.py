"""Bayes' rule over cues that are independent given the option."""

from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

import numpy as np

from cuewise.core.arrays import NONE, Floats, Ints

_BLOCK = 2**17
"""The numbers worked on at once: few enough to stay in the processor's cache."""


@dataclass(frozen=True, eq=False)
class Chances:
    """P(level given option) for every cue, and the options' base rates."""

    tables: tuple[Floats, ...]
    """For each cue, an (options, levels) array whose rows add up to 1."""
    base_rates: Floats

    @classmethod
    def cut(cls, flat: Floats, sizes: Ints, base_rates: Floats) -> "Chances":
        """Cut tables that stand side by side into one for each cue."""
        edges = pairwise([0, *np.cumsum(sizes).tolist()])
        return cls(tuple(flat[:, start:end] for start, end in edges), base_rates)

    @cached_property
    def flat(self) -> Floats:
        """The tables side by side, as (options, all cues' levels)."""
        return np.hstack([np.zeros((len(self.base_rates), 0)), *self.tables])

    @cached_property
    def sizes(self) -> Ints:
        """Each cue's number of levels."""
        return np.array([table.shape[1] for table in self.tables], int)


@dataclass(frozen=True, eq=False)
class Evidence:
    """What is known of some cases: for each cue a level, an observer's report, or nothing."""

    sizes: Ints
    """Each cue's number of levels."""
    levels: Ints
    """(cases, cues), with NONE where a cue was not observed, and throughout a reported cue."""
    reports: Mapping[int, Floats] = field(default_factory=dict)
    """By cue, (cases, levels) probabilities; zeros where the cue was not observed."""
    order: Sequence[int] | None = None
    """The order in which Dodson's rule takes the cues, if not their own."""

    def __len__(self) -> int:
        return len(self.levels)

    def __getitem__(self, rows: slice | Ints) -> "Evidence":
        reports = {cue: report[rows] for cue, report in self.reports.items()}
        return Evidence(self.sizes, self.levels[rows], reports, self.order)

    @cached_property
    def starts(self) -> Ints:
        """Each cue's first place among all cues' levels."""
        return np.cumsum(self.sizes) - self.sizes

    def span(self, cue: int) -> slice:
        """Give a cue's places among all cues' levels."""
        return slice(self.starts[cue], self.starts[cue] + self.sizes[cue])

    def report(self, cue: int) -> Floats:
        """Give one cue's evidence as probabilities, whichever form it came in."""
        if cue in self.reports:
            return self.reports[cue]
        return np.equal.outer(self.levels[:, cue], np.arange(self.sizes[cue])).astype(float)

    def spread(self) -> Floats:
        """Give every cue's evidence as probabilities, as (cases, all cues' levels)."""
        spread = np.zeros((len(self), self.sizes.sum()))
        case, cue = np.nonzero(self.levels != NONE)
        spread[case, self.starts[cue] + self.levels[case, cue]] = 1
        for reported, report in self.reports.items():
            spread[:, self.span(reported)] = report
        return spread


def blocks(cases: int, numbers_each: int) -> Iterator[slice]:
    """Cut cases into stretches whose working arrays stay small."""
    step = max(_BLOCK // max(numbers_each, 1), 1)
    return (slice(start, start + step) for start in range(0, cases, step))


def log(values: Floats) -> Floats:
    """Take logarithms, where that of 0 is expected."""
    with np.errstate(divide="ignore"):
        return np.log(values)


def normalized(log_odds: Floats, axis: int = -1) -> Floats:
    """Turn log odds into probabilities; into zeros where every option is ruled out."""
    top = log_odds.max(axis=axis, keepdims=True)
    odds: Floats = np.exp(log_odds - np.where(np.isfinite(top), top, 0))
    odds /= np.maximum(odds.sum(axis=axis, keepdims=True), 1)
    return odds


def likelihood(table: Floats, report: Floats, neutral: Floats | float = 1.0) -> Floats:
    """Give Σ θ r / rho over one cue's levels, as (cases, options); 1 where there is no report."""
    found: Floats = (report / neutral) @ table.T
    found += (report @ np.ones(report.shape[1]) == 0)[:, None]
    return found


def log_likelihood(flat: Floats, evidence: Evidence, neutral: Floats | None = None) -> Floats:
    """Add up the cues' log likelihoods under each row of `flat`, as (cases, rows).

    `neutral` is rho: what an observer reports having seen nothing. It is uniform unless given.
    """
    logs = np.vstack([log(flat.T), np.zeros(len(flat))])
    total = np.empty((len(evidence), len(flat)))
    for rows in blocks(len(evidence), len(evidence.sizes) * len(flat)):
        levels = evidence.levels[rows].T
        # NONE indexes the last row, which says nothing.
        places = np.where(levels == NONE, NONE, levels + evidence.starts[:, None])
        logs.take(places, axis=0).sum(axis=0, out=total[rows])
    for cue, report in evidence.reports.items():
        span = evidence.span(cue)
        total += log(likelihood(flat[:, span], report, 1.0 if neutral is None else neutral[span]))
    return total


def weigh(chances: Chances, evidence: Evidence, neutral: Floats | None = None) -> Floats:
    """Give P(option given the evidence) ∝ π Π Σ θ r / rho; zeros if every option is ruled out."""
    return normalized(log_likelihood(chances.flat, evidence, neutral) + log(chances.base_rates))


def posterior(chances: Chances, levels: Ints) -> Floats:
    """Give P(option given the cues) for scenarios, as (scenarios, options).

    `levels` is (scenarios, cues), with NONE for a cue not observed. A scenario that every option
    rules out gets zeros.
    """
    return weigh(chances, Evidence(chances.sizes, levels))


def dodson_steps(chances: Chances, evidence: Evidence) -> Iterator[tuple[int, Floats]]:
    """Give each cue in turn, and the probabilities once Dodson's rule has taken it in.

    Equation 2 of Schum, Goldstein and Southard (1965) is Bayes' rule with rho replaced by the
    levels' probabilities so far. That is why the order of the cues matters to it.
    """
    belief = np.tile(chances.base_rates, (len(evidence), 1))
    for cue in evidence.order or range(len(evidence.sizes)):
        table = chances.tables[cue]
        expected = np.maximum(belief @ table, 1e-300)
        belief = belief * likelihood(table, evidence.report(cue), expected)
        # Short of 1 only where a report allows a level that no remaining option does.
        belief /= np.maximum(belief.sum(axis=1, keepdims=True), 1e-300)
        yield cue, belief


def dodson(chances: Chances, evidence: Evidence) -> Floats:
    """Apply Dodson's rule cue by cue; zeros where every option is ruled out."""
    if not evidence.reports:  # On certain levels it is Bayes' rule.
        return weigh(chances, evidence)
    return deque(dodson_steps(chances, evidence), maxlen=1)[0][1]
