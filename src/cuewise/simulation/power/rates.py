"""A power study's tables, from what was true and what was found of each simulated person."""

from dataclasses import dataclass, replace
from math import log1p

import numpy as np
import polars as pl

from cuewise.core.arrays import Floats
from cuewise.core.verdicts import Standard
from cuewise.errors import CuewiseError, UsageError
from cuewise.run.responses import name_among
from cuewise.simulation.kinds import CHANGED
from cuewise.task.model import Task

OF_RELIANCE = {
    "accuracy_final": " points in accuracy after advice",
    "followed_right": " points in following right advice",
    "followed_wrong": " points in following wrong advice",
    "agreed_right": " points in agreeing with right advice",
    "agreed_wrong": " points in agreeing with wrong advice",
}
MEASURES = {"accuracy": " points in accuracy", "rt": "% in response time", **OF_RELIANCE}
"""What a study may compare, with the words that follow the size of a difference in it."""
STUDIES, ALPHA = 2000, 0.05


@dataclass(frozen=True)
class Difference:
    """What a study looks for: a change in a share, or a proportional one in response time."""

    size: float
    spread: float
    measure: str
    factor: str | None

    def checked(self, task: Task) -> "Difference":
        """Refuse what makes no sense, and name the factor: the task's first unless one is given."""
        for name, value in ("difference", self.size), ("spread", self.spread):
            if not (-1 < value < 1 and (value >= 0 or name == "difference")):
                raise UsageError(f"{name} is {value:g}; give a share, such as 0.05 for 5 in 100.")
        factors = list(task.factors)
        if self.factor is not None and not factors:
            raise UsageError(f"{task.name} has no conditions to compare by; leave out `by`.")
        try:
            measure = list(MEASURES)[name_among(self.measure, list(MEASURES), "a measure")]
            place = name_among(self.factor, factors, "a factor") if self.factor else 0
        except CuewiseError as error:
            raise UsageError(str(error)) from None
        return replace(self, measure=measure, factor=factors[place] if factors else None)


def verdicts(units: pl.DataFrame, standard: Standard) -> pl.DataFrame:
    """Say how often each kind of verdict is right. A share of nobody is left empty."""
    verdict, named, ignored = pl.col("verdict"), pl.col("named_cue"), pl.col("ignored_cue")
    master = pl.col("true_accuracy") >= standard.mastery
    weak = pl.col("true_accuracy") < standard.floor
    # The instructor is called only to those who are also behind their class.
    behind = pl.col("true_accuracy") < pl.median("true_accuracy").over("trials", "condition")
    units, struggler = units.with_columns(struggler=weak & behind), pl.col("struggler")
    stopped, flagged = verdict == "stop", pl.col("half_way") == "intervene"
    # A strategy may ignore cues too, but the truth names an ignored cue only for learners.
    learner = pl.col("strategy").is_null()
    rightly = pl.col("at_stop") >= standard.floor
    right = pl.when(stopped).then(rightly).when(verdict == "intervene").then(weak)
    return units.group_by("trials", maintain_order=True).agg(
        verdicts_right=right.otherwise(~master & ~struggler).mean(),
        masters=master.mean(),
        masters_stopped=stopped.filter(master).mean(),
        stops_right=rightly.filter(stopped).mean(),
        strugglers=struggler.mean(),
        strugglers_flagged=flagged.filter(struggler).mean(),
        flags_right=weak.filter(flagged).mean(),
        ignored_cues_found=named.eq_missing(ignored).filter(ignored.is_not_null()).mean(),
        named_cues_right=named.eq_missing(ignored).filter(named.is_not_null() & learner).mean(),
    )


def strategies(units: pl.DataFrame) -> pl.DataFrame:
    """Count the people of each true kind by the strategy that was found."""
    if "found" not in units.columns:
        return pl.DataFrame()
    true = pl.col("kind").replace("guessing", "guess").alias("true")
    counts = units.drop_nulls("found").group_by("trials", true, "found").agg(count=pl.len())
    share = pl.col("count") / pl.col("count").sum().over("trials", "true")
    return counts.with_columns(share=share).sort("trials", "true", "found")


def changes(units: pl.DataFrame) -> pl.DataFrame:
    """Say how well changes of strategy are seen, and how often one is seen wrongly."""
    if "found" not in units.columns or CHANGED not in units["kind"]:
        return pl.DataFrame()
    changed, seen = pl.col("kind") == CHANGED, pl.col("found").eq_missing(CHANGED)
    steady = pl.col("strategy").is_not_null() & ~changed
    before, after = (
        pl.col(f"found_{it}").str.split(" or ").list.contains(pl.col(f"strategy_{it}"))
        for it in ("before", "after")
    )
    off_by = (pl.col("found_trial") - pl.col("change_trial")).abs()
    return units.group_by("trials", maintain_order=True).agg(
        changes_found=seen.filter(changed).mean(),
        both_named=(seen & before & after).filter(changed).mean(),
        median_trials_off=off_by.filter(changed & seen).median(),
        steady_said_to_change=seen.filter(steady).mean(),
    )


def differences(
    units: pl.DataFrame, task: Task, sought: Difference, sizes: list[int], seed: int
) -> pl.DataFrame:
    """Say how often studies of each size find the difference, by the t test that `compare` prints.

    Each study draws its people from those simulated. Whatever difference the two levels had among
    them is taken out, and the stated one put in, varying from person to person by the spread.
    """
    from cuewise.analysis.comparison.differences import p_of_difference

    if sought.measure in OF_RELIANCE:
        _check_advice(units, task, sought)
    shift = log1p(sought.size) if sought.measure == "rt" else sought.size
    rng, rows = np.random.default_rng(seed % 2**64), []
    for (length,), here in units.group_by("trials", maintain_order=True):
        first, second, share, paired = _two_levels(here, task, sought)
        for size in sizes:
            count, detected = round(size * share), None
            if min(count, len(first), len(second)) >= 2:
                draws = rng.random((2, STUDIES, count))
                one = first[(draws[0] * len(first)).astype(int)] - first.mean()
                other = (
                    second[(draws[0 if paired else 1] * len(second)).astype(int)] - second.mean()
                )
                other += rng.normal(shift, sought.spread, other.shape)
                detected = float((p_of_difference(one, other, paired=paired) < ALPHA).mean())
            rows.append((length, size, "within" if paired else "between", sought.size, detected))
    names = {"trials": int, "participants": int, "design": str, "difference": float, "found": float}
    return pl.DataFrame(rows, names, orient="row")


def _check_advice(units: pl.DataFrame, task: Task, sought: Difference) -> None:
    """Refuse a measure of reliance that one of the two groups never gives."""
    groups = {task.name: units}
    if sought.factor is not None:
        levels = task.factors[sought.factor][:2]
        groups = {
            f"{sought.factor}={it}": units.filter(pl.col(sought.factor) == it) for it in levels
        }
    for name, group in groups.items():
        if sought.measure not in group.columns or not group[sought.measure].count():
            raise UsageError(
                f"{name} gives no {sought.measure}; that needs a phase with `aid: after`, whose "
                "adviser is sometimes right and sometimes wrong. Or compare `accuracy`."
            )


def _two_levels(
    units: pl.DataFrame, task: Task, sought: Difference
) -> tuple[Floats, Floats, float, bool]:
    """Give people's measures at two levels, the share of people at each, and if they are paired.

    A task without conditions is taken to be played by two equal groups.
    """
    measure = pl.col(sought.measure)
    if sought.factor is None:
        values = units[sought.measure].drop_nulls().to_numpy()
        return values, values, 0.5, False
    people = units.group_by("participant", maintain_order=True).agg(
        measure.filter(pl.col(sought.factor) == level).mean().alias(str(place))
        for place, level in enumerate(task.factors[sought.factor][:2])
    )
    paired = people.drop_nulls().height > 0
    usable = people.drop_nulls() if paired else people
    first, second = (usable[place].drop_nulls().to_numpy() for place in "01")
    return first, second, (len(first) + len(second)) / 2 / people.height, paired
