"""Which tests a design gets."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from cuewise.analysis.comparison.anova import anova
from cuewise.analysis.comparison.categories import independent, repeated
from cuewise.analysis.comparison.design import Design
from cuewise.analysis.comparison.differences import apart, from_zero, ranked, settled
from cuewise.analysis.comparison.effects import Result

Row = tuple[str, int, Result]
"""An effect's name, its number of units and one test of it."""
CROSSED = " * "


def tests(design: Design) -> Iterator[Row]:
    """Yield every test of every effect. Each effect's first is the one to read first."""
    names, units = list(design.factors), len(design.values)
    if design.categories:
        yield from ((names[0], units, result) for result in _of_categories(design))
        return
    analysed = sorted(anova(design.values, design.groups), key=lambda row: (len(row[0]), row[0]))
    for term in dict.fromkeys(term for term, _ in analysed):
        results = [result for other, result in analysed if other == term]
        simple = _one_factor(design, term) if len(names) < 3 else None
        ordered = [results, _of_numbers(simple) if simple else []]
        # With one factor, a t test or Welch's is the better-known or safer form of the ANOVA.
        if len(names) == 1 and design.values.shape[1:] in ((), (2,)):
            ordered.reverse()
        effect = CROSSED.join(names[at] for at in term)
        yield from ((effect, units, result) for part in ordered for result in part)


def _one_factor(design: Design, term: tuple[int, ...]) -> Design | None:
    """Reduce an effect to one factor: on the units' means, or on differences between two levels."""
    names, values = list(design.factors), design.values
    if len(term) == 1:
        factor = term[0]
        values = values.mean(axis=tuple(at + 1 for at in range(design.within) if at != factor))
    else:
        two = next((at for at in range(design.within) if values.shape[at + 1] == 2), None)
        if two is None:
            return None
        factor, values = 1 - two, values.take(0, two + 1) - values.take(1, two + 1)
    groups = design.groups[:, [factor - design.within] if factor >= design.within else []]
    factors = {names[factor]: design.factors[names[factor]]}
    return replace(design, values=settled(values, design.values), groups=groups, factors=factors)


def _of_numbers(design: Design) -> Iterator[Result]:
    (levels,) = design.factors.values()
    values, note = design.values, " minus ".join(levels[:2])
    if not design.within:
        yield from apart([values[design.groups[:, 0] == at] for at in range(len(levels))], note)
    elif len(levels) == 2:
        yield from from_zero(settled(values[:, 0] - values[:, 1], values), note)
    else:
        yield from ranked(values)


def _of_categories(design: Design) -> Iterator[Result]:
    values = design.values.astype(np.int64)
    if design.within:
        yield from repeated(values)
        level = np.indices(values.shape)[1].ravel()
        yield from independent(level, values.ravel(), "takes repeated units for different ones")
    else:
        yield from independent(design.groups[:, 0], values)
