"""The class as a whole: its shares of strategies, how they change, and the contrast trials."""

from collections.abc import Iterable
from dataclasses import asdict

import numpy as np
import polars as pl

from cuewise.analysis.strategies.inputs import Inputs
from cuewise.analysis.strategies.people import TIED, Fit, fit, priors
from cuewise.core.arrays import NONE, Bools, Ints, distinct_rows, first_rows, pair_key, places
from cuewise.core.strategies import CLASSIC
from cuewise.core.strategy_design import contrast_types, likely_scenarios, profiles_in
from cuewise.core.strategy_fit import class_shares
from cuewise.errors import listed

MOST_STRETCHES, SHORTEST_STRETCH = 4, 40
MOST_FOLLOWED = 2000
"""How many units are followed through training. A larger class is sampled."""


def _shares(given: Inputs, found: Fit, code: int, owners: Bools) -> pl.DataFrame:
    prior = priors(given, code)
    columns = [found.names.index(name) for name in prior]
    share, low, high = class_shares(
        found.posterior[owners][:, columns], np.array([*prior.values()])
    )
    alone = found.leaders[owners & (found.leaders.sum(axis=1) == 1)][:, columns]
    return pl.DataFrame(
        {
            "condition": given.study.log.names("condition")[code],
            "strategy": list(prior),
            "people": alone.sum(axis=0),
            "out_of": owners.sum(),
            "share": share,
            "share_low": low,
            "share_high": high,
        }
    )


def shares(given: Inputs, found: Fit) -> pl.DataFrame:
    """Estimate the share that follows each strategy in each condition."""
    conditions = given.condition[given.study.starts]
    return pl.concat(_shares(given, found, code, conditions == code) for code in given.worlds)


def over_training(given: Inputs, test: Bools) -> pl.DataFrame | None:
    """Estimate the shares in each stretch of the trials with feedback, if those are enough."""
    study = given.study
    followed = np.isin(np.arange(len(study.starts)), study.sample(MOST_FOLLOWED))
    rows = np.flatnonzero(followed[study.unit] & study.taught & ~test)
    place = places(study.unit[rows])
    longest = int(place.max(initial=0)) + 1
    count = min(longest // SHORTEST_STRETCH, MOST_STRETCHES)
    answered = given.response[rows] != NONE
    if count < 2 or not answered.any():
        return None
    length = -(-longest // count)
    rows, stretch = rows[answered], place[answered] // length
    _, first, owner = np.unique(
        study.unit[rows] * count + stretch, return_index=True, return_inverse=True
    )
    conditions = given.condition[rows[first]]
    found = fit(given, rows, owner, conditions)
    return pl.concat(
        _shares(given, found, code, owners).select(
            "condition",
            pl.lit(part * length + 1).alias("first_trial"),
            pl.lit(min((part + 1) * length, longest)).alias("last_trial"),
            pl.exclude("condition"),
        )
        for code in given.worlds
        for part in range(count)
        if (owners := (conditions == code) & (stretch[first] == part)).any()
    )


def changes(table: pl.DataFrame, found: Fit) -> pl.DataFrame | None:
    """Set each person's strategy beside that of their previous condition."""
    if "condition" not in table.columns:
        return None
    ordered = table.with_row_index("row").filter(pl.col("trials") > 0)
    ordered = ordered.sort(pl.col("row").min().over("participant"), "position", "row")
    again = np.flatnonzero(~ordered["participant"].is_first_distinct().to_numpy())
    if not len(again):
        return None
    before, after = (ordered["row"].to_numpy()[at] for at in (again - 1, again))
    return table[after].select(
        "participant",
        previous_condition=table["condition"].gather(before),
        condition="condition",
        previous_strategy=table["strategy"].gather(before),
        strategy="strategy",
        kept=(found.leaders[before] & found.leaders[after]).any(axis=1).astype(int),
        probability_kept=(found.posterior[before] * found.posterior[after]).sum(axis=1),
    )


def optima(given: Inputs) -> pl.DataFrame:
    """Give each strategy's accuracy without errors, and what it gives up against the best."""
    rows = []
    for code in given.worlds:
        signs, joint = given.joint(code)
        best = max(
            one.accuracy for one in profiles_in(signs, joint, [*priors(given, code), "bayes"])
        )
        rows += [
            (given.study.log.names("condition")[code], *asdict(one).values(), best - one.accuracy)
            for one in profiles_in(signs, joint, list(priors(given, code)))
        ]
    schema = dict.fromkeys(("condition", "strategy"), str)
    numbers = dict.fromkeys(("optimum", "cues_consulted", "cost"), float)
    return pl.DataFrame(rows, schema | numbers, orient="row")


def by_contrast(given: Inputs, chosen: Bools) -> pl.DataFrame | None:
    """Give each unit's accuracy and response time on each type of contrast.

    Contrast trials get each answer equally often, so accuracy says something only once a type is
    split in two items, as Bryant's A to F are: by whether a strategy's choice is the answer.
    """
    study = given.study
    rows = np.flatnonzero(chosen & (given.response != NONE))
    names: dict[tuple[str, str], int] = {}
    kind, lead = np.full((2, len(rows)), NONE, np.int16)
    for code, world in given.worlds.items():
        here = np.flatnonzero(given.condition[rows] == code)
        if not len(here):
            continue
        levels, scenario = distinct_rows(given.levels.T[:, rows[here]].T)
        worded, types = contrast_types(world.chances, levels)
        signs = given.signs(code, levels)
        marks = np.stack([signs.chosen(name) for name in CLASSIC])
        decider = (marks.sum(axis=2) == 1).argmax(axis=0)
        numbers = [
            names.setdefault((name, CLASSIC[decider[(types == at).argmax()]]), len(names))
            for at, name in enumerate(worded)
        ]
        kind[here] = np.array([*numbers, NONE])[types][scenario]
        lead[here] = marks[decider, np.arange(len(levels))].argmax(axis=1)[scenario]
    if not names:
        return None
    rows, lead, kind = rows[kind != NONE], lead[kind != NONE], kind[kind != NONE]
    answer = given.option_codes("answer")[rows]
    item = kind * 3 + np.where(answer == NONE, 2, answer != lead)
    key, size = pair_key(study.unit[rows], item)
    first = first_rows(key, size)
    present = first < len(rows)
    first = first[present]

    def mean(values: Bools | Ints, where: Bools) -> pl.Series:
        with np.errstate(invalid="ignore"):
            means = np.bincount(key[where], values[where], size) / np.bincount(
                key[where], None, size
            )
        return pl.Series(means[present], nan_to_null=True)

    rt = study.trials["rt_ms"].cast(pl.Float64).log().to_numpy()[rows]
    items = [f"{name}{end}" for name, by in names for end in (f": {by} right", f": {by} wrong", "")]
    units: pl.DataFrame = study.units[study.unit[rows[first]]]
    return units.with_columns(
        contrast=pl.Series([name for name, _ in names]).gather(kind[first]),
        item=pl.Series(items).gather(item[first]),
        trials=np.bincount(key)[key[first]],
        accuracy=mean(given.response[rows] == answer, answer != NONE),
        agreement=mean(given.response[rows] == lead, lead != NONE),
        rt_ms=mean(rt, np.isfinite(rt)).exp(),
    )


def tie_notes(given: Inputs, table: pl.DataFrame, found: Fit) -> Iterable[str]:
    """Say which scenarios would part the strategies that tie for most people."""
    tied = table.with_row_index("row").filter(
        pl.Series(found.leaders.sum(axis=1)).is_between(2, 4), pl.col("trials") > 0
    )
    groups = tied.group_by("strategy", maintain_order=True).agg(pl.len(), pl.col("row").first())
    for label, count, row in groups.sort("len", descending=True, maintain_order=True).rows()[:3]:
        names = np.array(found.names)[found.leaders[row]].tolist()
        code = int(given.condition[given.study.starts[row]])
        levels, weights = likely_scenarios(given.worlds[code].chances)
        signs = given.signs(code, levels[np.argsort(-weights, kind="stable")])
        choices = np.stack([signs.choices(name) for name in names])
        apart = np.ptp(choices, axis=0).max(axis=1)
        parting = signs.levels[apart >= max(apart.max() / 2, 1e-6)][:3]
        shown = [
            "(" + ", ".join(its[at] for its, at in zip(given.cues.values(), one, strict=True)) + ")"
            for one in parting
        ]
        remedy = f"More trials of {listed(shown, last='or')} would part them."
        yield (
            f"The trials of {count:,} {'person' if count == 1 else 'people'} fit "
            f"{label.replace(TIED, ' and ')} equally well. "
            f"{remedy if shown else 'They choose alike in every scenario.'}"
        )
