"""From a log to the learning table beside a pandas script, and from a command to a report."""

import sys
import tempfile
from pathlib import Path

from harness import CUEWISE, in_process, report

MAKE = """
import sys, numpy as np, polars as pl
path, people, trials, scenarios, options, cues, shape = sys.argv[1], *map(int, sys.argv[2:7]), sys.argv[7]
rng = np.random.default_rng(1)
person, trial = np.divmod(np.arange(people * trials), trials)
scenario = rng.integers(scenarios, size=len(person))
answer = rng.integers(options, size=scenarios)[scenario]
knows = rng.random(len(person)) < (trial / trials) ** rng.uniform(0.05, 1.5, people)[person]
response = np.where(knows, answer, rng.integers(options, size=len(person)))
names = pl.Series([f"option {n}" for n in range(options)])
prefix = "cohort-2026/site-north/participant-" * 2 if shape == "long" else "p"
levels = [np.arange(scenarios) >> n & 1 if n < 16 else rng.integers(2, size=scenarios) for n in range(cues)]
log = pl.DataFrame({
    "participant": pl.Series([f"{prefix}{n}" for n in range(people)]).gather(person),
    "trial": trial + 1,
    "scenario": scenario,
    **{f"cue{n}": pl.Series(["low", "high"]).gather(level[scenario]) for n, level in enumerate(levels)},
    "response": names.gather(response),
    "answer": names.gather(answer),
    "correct": (response == answer).astype(int),
    "rt_ms": rng.integers(300, 3000, len(person)),
})
log = log.sample(fraction=1, shuffle=True, seed=1) if shape == "shuffled" else log
log.write_csv(path) if path.endswith("csv") else log.write_parquet(path)
"""
TIMED = """
import sys, time
{imports}
path, times = sys.argv[1], []
for _ in range(3):
    began = time.perf_counter()
    counts = count(path)
    times.append(time.perf_counter() - began)
print(min(times), *counts)
"""
OURS = """
import cuewise
from cuewise.core.cla import COUNTS
read_log, learning = cuewise.read_log, cuewise.learning
def count(path):
    return learning(read_log(path)).select(COUNTS).sum().row(0)
"""
PANDAS = """
import numpy as np, pandas as pd
def count(path):
    log = pd.read_csv(path) if path.endswith("csv") else pd.read_parquet(path)
    log = log.sort_values(["participant", "trial"])
    knew = log.groupby(["participant", "scenario"])["correct"].cummax() == 1
    again = log.duplicated(["participant", "scenario", "response"])
    log["category"] = np.select([log["correct"] == 1, knew, again], [0, 2, 3], 1)
    return log.groupby(["participant", "category"]).size().unstack(fill_value=0).sum()
"""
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


def beside_pandas(path: Path, work: str) -> None:
    results = [
        in_process([sys.executable, "-c", TIMED.format(imports=way), path])
        for way in (OURS, PANDAS)
    ]
    (ours, *our_counts), (theirs, *their_counts) = (printed.split() for *_, printed in results)
    if our_counts != their_counts:
        raise SystemExit(f"the counts differ: {our_counts} and {their_counts}")
    beside = f"pandas: {float(theirs):.2f} s, {results[1][1]:,.0f} MB; {float(theirs) / float(ours):.1f}x"
    report(f"learning table, {work}", float(ours), results[0][1], beside)


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        for ending, shape in (("parquet", "plain"), ("csv", "plain"), ("parquet", "shuffled")):
            path = Path(scratch, f"log.{ending}")
            in_process([sys.executable, "-c", MAKE, path, *USUAL[:-1], shape])
            beside_pandas(path, f"2M {shape} rows of {ending}")
        path = Path(scratch, "log.parquet")
        for name, shape in SHAPES.items():
            in_process([sys.executable, "-c", MAKE, path, *shape])
            command = [*CUEWISE, "analyze", path, "--out", Path(scratch, "out")]
            runs = [in_process(command)[:2] for _ in range(3 if shape[0] == 30 else 1)]
            report(f"`analyze`, {name}", *min(runs))
    ours, theirs = (
        min(in_process(command)[0] for _ in range(5))
        for command in ([*CUEWISE, "--help"], [sys.executable, "-c", "import pandas"])
    )
    report("`--help`", ours, beside=f"importing pandas: {theirs:.2f} s; {theirs / ours:.1f}x")


if __name__ == "__main__":
    main()
