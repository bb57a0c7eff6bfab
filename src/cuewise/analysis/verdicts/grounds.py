"""The grounds for calling the instructor: a collapse, a failed test, or being behind."""

import numpy as np
import polars as pl
from scipy.special import bdtr, xlogy

from cuewise.analysis.verdicts.estimates import SMALLEST_CLASS, Estimates
from cuewise.analysis.verdicts.practice import Practice
from cuewise.core.arrays import NONE, Bools, Floats, Ints
from cuewise.models.learner.ridge import logistic

MARGIN = 0.03
"""How far under the class's median counts as behind it."""
SURE_OF_FLOOR, SURE_OF_CLASS, SURE_ALONE = 0.55, 0.75, 0.85
"""The probabilities needed: of missing the floor, of being behind, and of missing with no class."""
MOST_BEHIND, A_HANDFUL = 0.25, 5
"""Where the class will miss the floor: the share that may be called behind, or else the number."""
TIRING, COLLAPSE = 2.8, 3.6
"""The sizes of a fall, in standard errors. They allow for the many places where one is sought."""
SHORTEST_FALL = 8
LATELY = 20


def behind(practice: Practice, estimates: Estimates, guessing: Bools, stuck: Bools) -> Bools:
    """Mark who will probably miss the floor, and end under their class if they have one.

    It takes less to mark someone who is `guessing`, or `stuck` in a habit of their own that more
    practice will not mend. In a class that will miss the floor, only the stuck and the weakest few
    are marked: the rest need what the whole class needs. Beside an earlier class, any
    number may be behind.
    """
    floor, conditions = practice.study.standard.floor, practice.study.conditions
    forecast, median = estimates.forecast, estimates.class_forecast
    misses = forecast.chance_under(floor)
    trails = forecast.chance_under(np.maximum(median - MARGIN, median / 2)) >= SURE_OF_CLASS
    flagged = np.where(np.isnan(median), misses >= SURE_ALONE, trails & (misses >= SURE_OF_FLOOR))
    flagged |= (guessing | stuck) & (forecast.mean < np.minimum(median, floor))
    flagged &= estimates.judged
    class_misses = (median < floor) & (estimates.norms is None)
    weakest = _weakest_few(flagged & ~stuck, forecast.mean, conditions)
    marks: Bools = flagged & (stuck | weakest | ~class_misses)
    return marks


def _weakest_few(candidates: Bools, forecast: Floats, conditions: Ints) -> Bools:
    """Mark as many of the candidates as each condition has room for, from the lowest forecast."""
    table = pl.DataFrame({"candidate": candidates, "forecast": forecast, "condition": conditions})
    place = pl.when("candidate").then("forecast").rank("min")
    room = (MOST_BEHIND * pl.len()).clip(lower_bound=A_HANDFUL)
    return table.select((place <= room).over("condition").fill_null(False)).to_series().to_numpy()


def falls(practice: Practice, estimates: Estimates) -> pl.DataFrame:
    """Find each unit's clearest fall: to `fell_to` in the last `fall_trials`.

    It is from `fell_from` in the `trials_before` those. `tiring` and `collapsed` say whether it is
    clear. A fall does not count as far as the class shares it, if the person has since recovered,
    or if it covers practice that an instructor aimed at their errors.
    """
    right, usual, aimed = (
        np.concatenate([[0], np.cumsum(each)])
        for each in (practice.right, logistic(estimates.usual), _aimed(practice))
    )
    has_class, floor = ~np.isnan(estimates.class_forecast), practice.study.standard.floor
    sizes, fell_from, fell_to = np.zeros((3, len(practice.done)))
    (trials, trials_before), length = np.zeros((2, len(practice.done)), int), SHORTEST_FALL
    while (who := np.flatnonzero(practice.done >= length + max(SHORTEST_FALL, length // 4))).size:
        earlier = np.minimum(practice.done[who] - length, 2 * length)
        split = practice.ends[who] - length
        before, after = _mean(right, split - earlier, earlier), _mean(right, split, length)
        shared = _mean(usual, split - earlier, earlier) - _mean(usual, split, length)
        own_fall = np.maximum(before - after - np.maximum(shared, 0) * has_class[who], 0)
        size = _standard_errors(before, earlier, after, length)
        size *= own_fall / np.maximum(before - after, 1e-9)
        lasts = np.maximum(after, _mean(right, split + length // 2, length - length // 2)) < floor
        clearer = (size > sizes[who]) & lasts & (_mean(aimed, split, length) == 0)
        for best, values in (sizes, size), (fell_from, before), (fell_to, after):
            best[who[clearer]] = values[clearer]
        trials[who[clearer]], trials_before[who[clearer]] = length, earlier[clearer]
        length += length // 8
    steep = (sizes >= COLLAPSE) & (fell_to < 0.75 * fell_from)
    return pl.DataFrame(
        {
            "fell_from": fell_from,
            "fell_to": fell_to,
            "fall_trials": trials,
            "trials_before": trials_before,
            "tiring": sizes >= TIRING,
            "collapsed": steep | _lapsed_and_low(practice, estimates),
        }
    )


def _aimed(practice: Practice) -> Bools:
    """Mark the added trials that were not a round of ordinary ones."""
    study = practice.study
    if not study.added.any():
        return study.added[practice.rows]
    rounds = study.trials["action"].cast(pl.String).eq_missing("round")
    aimed: Bools = study.added & ~rounds.to_numpy()
    return aimed[practice.rows]


def _mean(running_sum: Floats, start: Ints, length: Ints | int) -> Floats:
    mean: Floats = (running_sum[start + length] - running_sum[start]) / length
    return mean


def _standard_errors(before: Floats, earlier: Ints, after: Floats, later: int) -> Floats:
    """Size the difference of two accuracies, as the root of its likelihood-ratio statistic."""

    def fit(share: Floats) -> Floats:
        likelihood: Floats = xlogy(share, share) + xlogy(1 - share, 1 - share)
        return likelihood

    pooled = (before * earlier + after * later) / (earlier + later)
    gain: Floats = earlier * fit(before) + later * fit(after) - (earlier + later) * fit(pooled)
    size: Floats = np.sqrt(2 * np.maximum(gain, 0))
    return size


def _lapsed_and_low(practice: Practice, estimates: Estimates) -> Bools:
    """Mark those whose stop lapsed in training, and who are still under the floor and the class."""
    stops, last = practice.stops, practice.last(np.full_like(practice.done, LATELY))
    by_test = np.isin(stops.lapse_row, practice.tests.filter("failed")["place"].to_numpy())
    errors = np.bincount(practice.unit, last & ~practice.right, len(practice.done))
    usual = np.bincount(practice.unit, last * logistic(-estimates.usual), len(practice.done))
    in_class = 1.5 * usual * ~np.isnan(estimates.class_forecast)
    low = errors > np.maximum(LATELY * (1 - practice.study.standard.floor), in_class) + 1
    marks: Bools = (stops.lapse_row != NONE) & (stops.stop_row == NONE) & ~by_test & low
    return marks


def latest_tests(practice: Practice, norms: Practice | None) -> pl.DataFrame:
    """Give each unit's latest test, or the latest that calls for help: then `test_calls` is true.

    A failed test calls for help if it ended a stop or is clearly among the class's worst. It stops
    calling once a quarter of the planned training has followed it. If another test came after it,
    the last is the `later_test`.
    """
    tests, accuracy = _sittings(practice), pl.col("test_accuracy")
    sitting = ["test"] if norms else ["test", "condition"]
    usual = (
        _sittings(norms or practice)
        .group_by(sitting)
        .agg(pl.len(), median=accuracy.median(), lowest=accuracy.quantile(0.15, "linear"))
        .filter(pl.col("len") >= SMALLEST_CLASS)
    )
    tests = tests.join(usual, sitting, "left", maintain_order="left")
    unit, right, trials, place, median, lowest = (
        tests[name].to_numpy()
        for name in ("unit", "test_right", "test_trials", "place", "median", "lowest")
    )
    apart = np.isnan(median) | (bdtr(right, trials, median) <= 0.05) & (right / trials <= lowest)
    ended_stop = practice.stops.lapse_row[unit] == place
    trained_since = practice.ends[unit] - 1 - place
    current = trained_since < practice.quarter[unit]
    is_last = pl.col("unit").is_last_distinct()
    is_short = pl.col("test_trials") < pl.median("test_trials").over("test", "condition")
    stopped_there = pl.Series(practice.study.unfinished[unit] & (trained_since == 0))
    table = tests.select(
        *("unit", "test", "test_trials", "test_right", "test_accuracy"),
        (is_last & is_short & stopped_there).alias("test_part_done"),
        *(
            pl.when(~is_last).then(pl.last(name).over("unit")).alias(f"later_{name}")
            for name in ("test", "test_trials", "test_right")
        ),
        test_failed="failed",
        trained_since=pl.Series(trained_since > 0),
        test_calls=pl.col("failed") & pl.Series((apart | ended_stop) & current),
    )
    return table.sort("test_calls", maintain_order=True).unique("unit", keep="last")


def _sittings(practice: Practice) -> pl.DataFrame:
    return practice.tests.with_columns(
        condition=practice.study.conditions[practice.tests["unit"].to_numpy()],
        test_accuracy=pl.col("test_right") / pl.col("test_trials"),
    )
