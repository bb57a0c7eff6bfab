"""From a log to the learning table beside a pandas script, and from a command to a report."""

import sys
import tempfile
from pathlib import Path

from harness import CUEWISE, best_of, in_process, report

MAKE = [sys.executable, Path(__file__).with_name("made_up_log.py")]
ROUNDS = 5
USUAL = (15_625, 128, 32, 3, 5, "plain")
SHAPES = {
    "30 people": (30, 128, 32, 3, 5, "plain"),
    "2M trials": USUAL,
    "20M trials": (156_250, 128, 32, 3, 5, "plain"),
    "one person, 1M trials": (1, 1_000_000, 32, 3, 5, "plain"),
    "100,000 people, 20 trials each": (100_000, 20, 8, 3, 3, "plain"),
    "50,000 scenarios, 2M trials": (200, 10_000, 50_000, 3, 16, "plain"),
    "40 options, 2M trials": (15_625, 128, 32, 40, 5, "plain"),
    "200 cues, 128,000 trials": (1000, 128, 64, 3, 200, "plain"),
    "long identifiers, 2M trials": (*USUAL[:-1], "long"),
    "shuffled rows, 2M trials": (*USUAL[:-1], "shuffled"),
}


def with_cuewise(path: str):
    import cuewise
    from cuewise.core.cla import COUNTS

    return cuewise.learning(cuewise.read_log(path)).select(COUNTS).sum().row(0)


def with_pandas(path: str):
    import numpy as np
    import pandas as pd

    log = pd.read_csv(path) if path.endswith("csv") else pd.read_parquet(path)
    log = log.sort_values(["participant", "trial"])
    knew = log.groupby(["participant", "scenario"])["correct"].cummax() == 1
    again = log.duplicated(["participant", "scenario", "response"])
    log["category"] = np.select([log["correct"] == 1, knew, again], [0, 2, 3], 1)
    return log.groupby(["participant", "category"]).size().unstack(fill_value=0).sum()


def time_one(way: str, path: str) -> None:
    count = globals()[way]
    print(*count(path), best_of(lambda: count(path), 5))


def one_process(way: str, path: Path) -> tuple[float, float, list[float]]:
    _, peak, printed = in_process([sys.executable, __file__, way, path])
    *counts, seconds = map(float, printed.split())
    return seconds, peak, counts


def beside_pandas(path: Path, work: str) -> None:
    """Let the two take turns, since a shared machine has slow spells that outlast a process."""
    rounds = [
        (one_process("with_cuewise", path), one_process("with_pandas", path)) for _ in range(ROUNDS)
    ]
    rounds.sort(key=lambda both: both[1][0] / both[0][0])
    ratios = [theirs[0] / ours[0] for ours, theirs in rounds]
    (ours, our_peak, our_counts), (theirs, their_peak, their_counts) = rounds[ROUNDS // 2]
    if our_counts != their_counts:
        raise SystemExit(f"the counts differ: {our_counts} and {their_counts}")
    ratio = f"{theirs / ours:.1f}x ({ratios[0]:.1f} to {ratios[-1]:.1f})"
    beside = f"pandas: {theirs:.2f} s, {their_peak:,.0f} MB; {ratio}"
    report(f"`learning`, {work}", ours, our_peak, beside)


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        for ending, cues, form in (
            *((ending, cues, "plain") for cues in (0, 5) for ending in ("parquet", "csv")),
            *((ending, 5, form) for form in ("text", "worded") for ending in ("parquet", "csv")),
            *(("csv", 5, form) for form in ("windows", "r")),
            ("parquet", 5, "shuffled"),
        ):
            path = Path(scratch, f"log.{ending}")
            in_process([*MAKE, path, *USUAL[:-2], cues, form])
            beside_pandas(path, f"2M {form} rows with {cues} cues, {ending}")
        path = Path(scratch, "log.parquet")
        for name, shape in SHAPES.items():
            in_process([*MAKE, path, *shape])
            command = [*CUEWISE, "analyze", path, "--out", Path(scratch, "out")]
            runs = [in_process(command)[:2] for _ in range(3 if shape[0] == 30 else 1)]
            report(f"`cuewise analyze`, {name}", *min(runs))
    ours, theirs = (
        min(in_process(command)[0] for _ in range(5))
        for command in ([*CUEWISE, "--help"], [sys.executable, "-c", "import pandas"])
    )
    report("`cuewise --help`", ours, beside=f"import pandas: {theirs:.2f} s; {theirs / ours:.1f}x")


if __name__ == "__main__":
    time_one(*sys.argv[1:]) if sys.argv[1:] else main()
