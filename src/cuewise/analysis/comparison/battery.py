"""Which tests a design gets."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

import numpy as np

from cuewise.analysis.comparison.anova import anova
from cuewise.analysis.comparison.categories import independent, repeated
from cuewise.analysis.comparison.design import Design, Term
from cuewise.analysis.comparison.differences import apart, from_zero, ranked, settled
from cuewise.analysis.comparison.effects import Result, Row


def tests(design: Design) -> Iterator[Row]:
    """Yield every test of every effect, as it is needed. An effect's first is the one to read."""
    units, asked = len(design.values), list(design.at_level)
    if design.categories:
        yield from ((asked[0], units, result) for result in _of_categories(design))
        return
    analysed: dict[Term, list[Result]] = {}
    # Unequal pairings would let one counterbalanced factor's effect leak into the other's.
    for term, result in anova(design.values, design.groups, bool(design.counterbalanced)):
        analysed.setdefault(term, []).append(result)
    for term in sorted(analysed, key=lambda term: (len(design.effect(term)), term)):
        simple = _one_factor(design, term)
        parts = [analysed[term], _of_numbers(*simple) if simple else []]
        # With one factor, a t test or Welch's is the better-known or safer form of the ANOVA.
        if len(asked) == 1 and design.values.shape[1:] in ((), (2,)):
            parts.reverse()
        yield from ((" * ".join(design.effect(term)), units, result) for result in chain(*parts))


def _one_factor(design: Design, term: Term) -> tuple[Design, str] | None:
    """Reduce an effect to one factor: on the units' means, or on differences between two levels."""
    names, values, taken = list(design.factors), design.values, ""
    if len(names) > 2 or design.counterbalanced:
        return None
    if len(term) == 1:
        factor = term[0]
        values = values.mean(axis=tuple(at + 1 for at in range(design.within) if at != factor))
    else:
        two = next((at for at in range(design.within) if values.shape[at + 1] == 2), None)
        if two is None:
            return None
        factor, values = 1 - two, -np.diff(values, axis=two + 1).squeeze(two + 1)
        taken = f"on {' minus '.join(design.factors[names[two]])}"
    groups = design.groups[:, [factor - design.within] if factor >= design.within else []]
    factors = {names[factor]: design.factors[names[factor]]}
    values = settled(values, design.values)
    return replace(design, values=values, groups=groups, factors=factors), taken


def _of_numbers(design: Design, taken: str) -> Iterator[Result]:
    (levels,) = design.factors.values()
    values = design.values
    if not design.within:
        results = apart([values[design.groups[:, 0] == at] for at in range(len(levels))])
    elif len(levels) == 2:
        results = from_zero(settled(values[:, 0] - values[:, 1], values))
    else:
        results = ranked(values)
    direction = " minus ".join(levels) if len(levels) == 2 else ""
    return (result.noting(direction, taken) for result in results)


def _of_categories(design: Design) -> Iterator[Result]:
    values = np.unique(design.values, return_inverse=True)[1].reshape(design.values.shape)
    if design.within:
        yield from repeated(values)
        for result in independent(np.indices(values.shape)[1].ravel(), values.ravel()):
            yield result.noting("ignores that units repeat")
    else:
        yield from independent(design.groups[:, 0], values)
