"""Two questions of Bryant's: is accuracy short of an optimum, and does a strategy carry over?"""

from collections.abc import Iterator

import numpy as np
import polars as pl

from cuewise.analysis.comparison.battery import Row
from cuewise.analysis.comparison.categories import carried_over, regressed
from cuewise.analysis.comparison.design import Coded, arrange
from cuewise.analysis.comparison.differences import from_zero, settled
from cuewise.analysis.study import TaskSource, as_task
from cuewise.core.arrays import Floats
from cuewise.core.strategies import known_names
from cuewise.core.strategy_design import profiles
from cuewise.errors import CuewiseError, UsageError, listed, suggestion
from cuewise.log.values import key

UNCLASSIFIED = "unclassified"


def standards(against: float | str, task: TaskSource, conditions: pl.Series | None) -> Floats:
    """Give a number as it is, or a strategy's expected accuracy in each row's condition."""
    try:
        if np.isfinite(number := float(against)):
            return np.array([number])
    except ValueError:
        pass
    loaded, name = as_task(task), str(against)
    chances = {at: one.chances for at, one in loaded.conditions.items()} if loaded else {}
    if loaded is None or not any(chances.values()):
        raise UsageError(
            f"--against is {name}; give a number such as 0.85, or a strategy and a --task with "
            "chances."
        )
    known = [one for one in known_names(list(loaded.cues)) if one != "other"]
    if name not in known:
        raise UsageError(f"--against: there is no strategy {name}; {suggestion(name, known)}")
    optima = {
        at: profiles(one, list(loaded.cues), [name])[0].accuracy
        for at, one in chances.items()
        if one is not None
    }
    if np.ptp(list(optima.values())) < 1e-9:
        return np.array(list(optima.values())[:1])
    if conditions is None or not conditions.is_in(list(optima)).all():
        raise CuewiseError(
            f"{loaded.name}: the accuracy of {name} depends on the condition; give the table a "
            f"column condition holding {listed(optima, last='or')}."
        )
    return conditions.replace_strict(optima).to_numpy()


def against_standard(
    unit: pl.Series, by: list[pl.Series], value: pl.Series, standard: Floats, name: str
) -> Iterator[Row]:
    """Test the units' mean distance from a standard: in each cell of `by`, or over all rows."""
    if not value.dtype.is_numeric():
        raise CuewiseError(f"{value.name} holds text; name a column of numbers.")
    note = f"{value.name} minus {standard.mean():.4g}"
    excess = pl.Series(value.name, value.to_numpy() - standard)
    cells = pl.select(pl.concat_str([pl.lit(f" at {one.name}=") + one for one in by] or pl.lit("")))
    coded = Coded(cells.to_series())
    for at, cell in enumerate(coded.levels):
        rows = np.flatnonzero(np.broadcast_to(coded.codes == at, len(unit)))
        means = arrange(unit.gather(rows), [], excess.gather(rows)).values
        for result in from_zero(settled(means, value.to_numpy()), note, "one-sample t"):
            yield f"against {name}{cell}", len(means), result


def carry_overs(
    unit: pl.Series, position: pl.Series, by: list[pl.Series], value: pl.Series, category: str
) -> Iterator[Row]:
    """Test whether a category at the first position predicts it at the second.

    The levels of `by` at the second position are further predictors. As in Bryant (2009), those
    who are unclassified either time are left out; so are those with only one position.
    """
    known = {key(name): name for name in value.cast(pl.String).unique().sort()}
    if key(category) not in known:
        raise CuewiseError(
            f"{value.name} is never {category}; {suggestion(category, known.values())}"
        )
    category, value = known[key(category)], value.cast(pl.String)
    # A name such as `ttb or bayes` does not say whether the person followed `ttb`.
    open_ = value.str.contains(" or ", literal=True) & value.str.split(" or ").list.contains(
        category
    )
    kept = position.is_in(["1", "2"]) & (value != UNCLASSIFIED) & ~open_
    if position.filter(kept).n_unique() < 2 or not unit.filter(kept).is_duplicated().any():
        raise CuewiseError(f"no {unit.name} has both position 1 and 2; give a table that has both.")
    chosen, *others = (
        arrange(unit.filter(kept), [position.filter(kept)], one.filter(kept), complete=True)
        for one in (value, *by)
    )
    first, second = (np.array(chosen.categories)[chosen.values.astype(int)] == category).T
    effects, predictors = [f"{category} in the first condition"], [first]
    yield effects[0], len(first), carried_over(first, second)
    for column, design in zip(by, others, strict=True):
        for at, level in list(enumerate(design.categories))[1:]:
            effects.append(f"{column.name}={level} in the second condition")
            predictors.append(design.values[:, 1] == at)
    for effect, result in zip(effects, regressed(second, predictors), strict=True):
        yield effect, len(first), result
