"""Do the forecasts and the flags hold on real classes? Judge half-way, and see what came next."""

import sys

import numpy as np
import polars as pl
from real_classes import read

import cuewise

# The two short classes count their tests as further trials.
PLANNED = {"ECG": 100, "elbow": 80, "retina": 40, "butterflies": 40}
LONG = ("statics", 200), ("statics", 400), ("statics", 800), ("Collins", 600)


def accuracy(log: pl.DataFrame, after: int, until: int) -> np.ndarray:
    stretch = pl.col("correct").filter(pl.col("trial").is_between(after + 1, until))
    return (
        log.group_by("participant", maintain_order=True).agg(stretch.mean())["correct"].to_numpy()
    )


def under_the_mean(later: np.ndarray, verdicts: pl.DataFrame) -> float:
    """Say by how many standard deviations the flagged were later under their class's mean."""
    flagged = (verdicts["verdict"] == "intervene").to_numpy()
    return (later.mean() - later[flagged].mean()) / later.std()


def half_way(name: str, log: pl.DataFrame, planned: int) -> None:
    half, quarter = planned // 2, planned // 4
    verdicts = cuewise.verdicts(log.filter(pl.col("trial") <= half), planned=planned)
    last, recent = accuracy(log, planned - quarter, planned), accuracy(log, half - quarter, half)
    forecast, low, high = verdicts.select("forecast", "forecast_low", "forecast_high").to_numpy().T
    error, recent_error = (np.sqrt(np.mean((each - last) ** 2)) for each in (forecast, recent))
    print(
        f"{name}, half-way: forecast's error {error:.3f}, {error / recent_error:.2f} of recent "
        f"accuracy's; intervals hold {np.mean((low <= last) & (last <= high)):.0%}; "
        f"flagged {(verdicts['verdict'] == 'intervene').mean():.0%}, "
        f"later {under_the_mean(accuracy(log, half, planned), verdicts):.2f} SD under the mean "
        f"({under_the_mean(last, verdicts):.2f} in the last quarter)"
    )


def at_the_end(name: str, log: pl.DataFrame, planned: int) -> None:
    verdicts = cuewise.verdicts(log.filter(pl.col("trial") <= planned), planned=planned)
    shares = [(verdicts["verdict"] == each).mean() for each in ("intervene", "stop")]
    print(f"{name}, at the end: flagged {shares[0]:.0%}, stopped {shares[1]:.0%}")
    if log["trial"].max() > planned:
        test = accuracy(log, planned, log["trial"].max())
        skill, recent = (np.corrcoef(verdicts[each], test)[0, 1] for each in ("skill", "accuracy"))
        print(
            f"{name}, post-test: flagged {under_the_mean(test, verdicts):.2f} SD under the mean; "
            f"correlation with skill {skill:.3f}, with recent accuracy {recent:.3f}"
        )


def smaller_classes(name: str, log: pl.DataFrame, planned: int, size: int, draws: int = 20) -> None:
    """Judge some random parts of the class half-way, each as a class of its own."""
    people, held, flagged = log["participant"].unique(maintain_order=True), [], []
    for seed in range(draws):
        part = log.filter(pl.col("participant").is_in(people.sample(size, seed=seed).implode()))
        verdicts = cuewise.verdicts(part.filter(pl.col("trial") <= planned // 2), planned=planned)
        last = pl.Series(accuracy(part, planned - planned // 4, planned))
        held.append(last.is_between(verdicts["forecast_low"], verdicts["forecast_high"]).mean())
        flagged.append((verdicts["verdict"] == "intervene").mean())
    held, flagged = (f"{np.mean(x):.0%} ({min(x):.0%} to {max(x):.0%})" for x in (held, flagged))
    print(f"{name}, classes of {size}, half-way: intervals hold {held}; flagged {flagged}")


def long_courses() -> None:
    """Judge half-way those who did at least so many trials."""
    for name, planned in LONG:
        log = read(name).filter(pl.len().over("participant") >= planned)
        log = log.with_columns(trial=pl.int_range(1, pl.len() + 1).over("participant"))
        half_way(f"{name}, {log['participant'].n_unique()} people, {planned} planned", log, planned)


def main(*names: str) -> None:
    if not names:
        long_courses()
    for name in names or PLANNED:
        log, planned = read(name), PLANNED[name]
        if name in ("retina", "butterflies"):
            log = log.with_columns(feedback_given=1)
        half_way(name, log, planned)
        at_the_end(name, log, planned)
        if name in ("ECG", "elbow"):
            for size in 25, 52:
                smaller_classes(name, log, planned, size)


if __name__ == "__main__":
    main(*sys.argv[1:])
