"""Learning curves: accuracy and response time by block, and by meeting with a scenario."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from cuewise.analysis.findings import Findings
from cuewise.analysis.graded import condition_key, means_over_people, with_units
from cuewise.analysis.study import Study
from cuewise.core.arrays import NONE, Bools, Floats, Ints, first_rows, pair_key, places
from cuewise.log.columns import ordinary_trials

SMALLEST_BLOCK = 5
MOST_MEETINGS = 15
MOST_PHASES = 4
"""With more phases than this, the class's curve runs straight through them."""
_MOST_PARTS = 10
_MOST_POINTS, _FINEST_STEP, _TRIALS_A_POINT = 25, 8, 400


def applies(study: Study) -> bool:
    """Tell whether the log has an accuracy or a response time to follow."""
    return study.trials["correct"].count() > 0 or study.trials["rt_ms"].count() > 0


def findings(study: Study) -> Findings:
    """Make `blocks`, with a row for each person, phase and block, and the class's `curve`."""
    correct = study.trials["correct"].cast(pl.Float32).to_numpy()
    scored = ~np.isnan(correct) & ordinary_trials(study.trials).to_numpy()
    tables = {"blocks": _blocks(study, correct, scored)}
    if not (curve := _class_curve(study)).is_empty():
        tables["curve"] = curve
    return Findings(tables, {"meetings": _meetings(study, correct, scored)})


def block_size(length: int) -> int:
    """Cut a phase into about eight blocks, equal ones where it allows: 16 for 128, 50 for 300."""
    sizes = [length // count for count in (8, 6, 5, 7, 10, 4) if length % count == 0]
    return next(
        (size for size in sizes if size >= SMALLEST_BLOCK), max(-(-length // 8), SMALLEST_BLOCK)
    )


def _mean(key: Ints, size: int, values: Floats, where: Bools) -> Floats:
    with np.errstate(invalid="ignore"):
        return np.bincount(key[where], values[where], size) / np.bincount(
            key[where], minlength=size
        )


def _blocks(study: Study, correct: Floats, scored: Bools) -> pl.DataFrame:
    phase = study.codes("phase")
    stretch, _ = pair_key(study.unit, phase)
    place = places(stretch)
    longest = np.zeros(phase.max() + 1, np.int64)
    np.maximum.at(longest, phase, place + 1)
    block = place // np.array([block_size(int(length)) for length in longest])[phase]
    key, size = pair_key(stretch, block)
    first = first_rows(key, size)
    rows = np.sort(first[first < len(key)])
    rt = study.rt_ms.to_numpy()
    with np.errstate(divide="ignore"):
        log_rt = np.log(rt)
    timed = np.isfinite(log_rt)
    table = study.trials.select("phase")[rows].with_columns(
        unit=study.unit[rows],
        block=block[rows] + 1,
        trials=np.bincount(key)[key[rows]],
        accuracy=pl.Series(_mean(key, size, correct, scored)[key[rows]], nan_to_null=True),
        rt_ms=pl.Series(np.exp(_mean(key, size, log_rt, timed))[key[rows]], nan_to_null=True),
    )
    return with_units(study, table)


def _trials_on_curves(study: Study) -> pl.DataFrame:
    """Keep the graded trials of the phases that have no contrast trials.

    What is left of a phase without its contrast trials is not comparable with other phases. A log
    with no key at all keeps its trials, for their response times.
    """
    trials = study.trials.select("phase", "correct", study.rt_ms).with_columns(unit=study.unit)
    with_contrasts = trials["phase"].filter(~ordinary_trials(study.trials)).unique().implode()
    trials = trials.filter(~pl.col("phase").is_in(with_contrasts))
    return trials.drop_nulls("correct") if trials["correct"].count() else trials


def own_curves(study: Study, units: Sequence[int]) -> dict[int, list[float]]:
    """Give some units' accuracy from their first trial to their last, in up to ten equal parts."""
    length = pl.len().over("unit")
    parts = (length // SMALLEST_BLOCK).clip(1, _MOST_PARTS)
    means = (
        _trials_on_curves(study)
        .filter(pl.col("unit").is_in(list(units)), pl.col("correct").is_not_null())
        .with_columns(part=pl.int_range(pl.len()).over("unit") * parts // length)
        .group_by("unit", "part", maintain_order=True)
        .agg(pl.mean("correct"))
    )
    return dict(means.group_by("unit").agg("correct").iter_rows())


def _class_curve(study: Study) -> pl.DataFrame:
    """Give the class's accuracy in each stretch of each phase, and the `participants` still there.

    People who master a task often leave early, so the mean of those who are left, in
    `accuracy_of_present`, can fall while everybody improves. `accuracy` is of everyone who began
    the phase: whoever has left is held at the accuracy of their own last stretch.
    """
    trials = _trials_on_curves(study)
    by_phase = trials["phase"].n_unique() <= MOST_PHASES
    parts = trials.partition_by("phase") if by_phase else [trials]
    curves = [
        _phase_curve(study, part).with_columns(
            phase=pl.lit(part["phase"][0] if by_phase else None, pl.String)
        )
        for part in sorted(parts, key=lambda part: part["phase"].to_physical().first() or 0)
        if part.height
    ]
    if not curves:
        return pl.DataFrame()
    first = [*condition_key(study.units), "phase"]
    curve = pl.concat(curves).select(*first, pl.exclude(first))
    graded = pl.when(pl.lit(trials["correct"].count() > 0))
    return curve.with_columns(graded.then(pl.col("^accuracy.*$")))


def _stretch_length(longest: int, people: float) -> int:
    """Choose how many trials make one point of the curve.

    A large class gets shorter stretches. A length that divides the phase evenly is preferred.
    """
    finest = max(_FINEST_STEP, -(-longest // _MOST_POINTS), int(_TRIALS_A_POINT / people))
    even = (size for size in range(finest, 2 * finest) if longest % size == 0)
    return min(next(even, finest), block_size(longest))


def _phase_curve(study: Study, trials: pl.DataFrame) -> pl.DataFrame:
    units, starts, lengths = np.unique(trials["unit"], return_index=True, return_counts=True)
    longest = int(lengths.max())
    step = _stretch_length(longest, len(units) / len(np.unique(study.conditions[units])))
    edges = np.append(np.arange(0, longest, step), longest)
    reached = starts[:, None] + np.minimum(edges, lengths[:, None])

    def in_each_stretch(values: pl.Series) -> Floats:
        totals: Floats = np.append(0, values.cast(pl.Float64).fill_null(0).cum_sum())[reached]
        return np.diff(totals)

    done, right = np.diff(reached), in_each_stretch(trials["correct"])
    log_rt = trials.select(pl.when(pl.col("rt_ms") > 0).then(pl.col("rt_ms").log())).to_series()
    running = np.append(0, trials["correct"].cast(pl.Int64).fill_null(0).cum_sum())
    last = np.minimum(step, lengths)
    held_at = (running[starts + lengths] - running[starts + lengths - last]) / last
    widths = np.diff(edges)
    people = pl.DataFrame(
        {
            "first_trial": np.tile(edges[:-1] + 1, len(units)),
            "last_trial": np.tile(edges[1:], len(units)),
            "done": done.ravel(),
            "right": right.ravel(),
            "accuracy": ((right + held_at[:, None] * (widths - done)) / widths).ravel(),
            "timed": in_each_stretch(log_rt.is_not_null()).ravel(),
            "log_rt": in_each_stretch(log_rt).ravel(),
        }
    )
    condition = condition_key(study.units)
    if condition:
        people = people.with_columns(study.units["condition"].gather(units.repeat(len(widths))))
    keys = [*condition, "first_trial", "last_trial"]
    means = means_over_people(people, keys, pl.col("accuracy"))
    return (
        people.group_by(keys, maintain_order=True)
        .agg(
            participants=(pl.col("done") > 0).sum(),
            accuracy_of_present=pl.sum("right") / pl.sum("done"),
            rt_ms=(pl.sum("log_rt") / pl.sum("timed")).exp(),
        )
        .with_columns(
            accuracy=means["mean"],
            accuracy_low=means["low"].clip(0, 1),
            accuracy_high=means["high"].clip(0, 1),
        )
        .fill_nan(None)
    )


def _meetings(study: Study, correct: Floats, scored: Bools) -> pl.DataFrame:
    """Give the accuracy the first, second and later times that a person meets a scenario.

    Every point is of the same pairs of person and scenario: those met as often as most are.
    Otherwise the later points would only show which scenarios are met often.
    """
    scenario = study.codes("scenario")
    kept = scored & (scenario != NONE)
    key, _ = pair_key(study.unit[kept], scenario[kept])
    times_met = np.bincount(key)
    usual = int(min(np.median(times_met[times_met > 0]), MOST_MEETINGS)) if len(key) else 0
    meeting = places(key) if usual > 1 else np.zeros(len(key), np.int64)
    counted = (times_met[key] >= usual) & (meeting < usual) & (usual > 1)
    trials = np.bincount(meeting[counted])
    accuracy = _mean(meeting, len(trials), correct[kept], counted)
    return pl.DataFrame(
        {"meeting": np.arange(len(trials)) + 1, "trials": trials, "accuracy": accuracy}
    )
