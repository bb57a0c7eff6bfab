"""Write a log: PATH PEOPLE TRIALS SCENARIOS OPTIONS CUES FORM.

The form is plain, text, worded, windows, r, long or shuffled.
"""

import sys

import numpy as np
import polars as pl


def made_up(people: int, trials: int, scenarios: int, options: int, cues: int, prefix: str):
    random = np.random.default_rng(1)
    person, trial = np.divmod(np.arange(people * trials), trials)
    rows = len(person)
    scenario = random.integers(scenarios, size=rows)
    answer = random.integers(options, size=scenarios)[scenario]
    knows = random.random(rows) < (trial / trials) ** random.uniform(0.05, 1.5, people)[person]
    response = np.where(knows, answer, random.integers(options, size=rows))
    levels = random.integers(2, size=(cues, scenarios))
    counted = min(cues, (scenarios - 1).bit_length())
    levels[:counted] = np.arange(scenarios) >> np.arange(counted)[:, None] & 1
    option_names, level_names = (
        pl.Series([f"o{n}" for n in range(options)]),
        pl.Series(["lo", "hi"]),
    )
    return pl.DataFrame(
        {
            "participant": pl.Series([f"{prefix}{n}" for n in range(people)]).gather(person),
            "trial": trial + 1,
            "scenario": scenario,
            **{f"cue{n}": level_names.gather(level[scenario]) for n, level in enumerate(levels)},
            "response": option_names.gather(response),
            "answer": option_names.gather(answer),
            "correct": (response == answer).astype(int),
            "rt_ms": random.integers(300, 3000, rows),
        }
    )


if __name__ == "__main__":
    path, *sizes, form = sys.argv[1:]
    log = made_up(*map(int, sizes), "cohort/site-north/participant-" * 2 if form == "long" else "p")
    if form in ("text", "windows", "r"):  # Identifiers in no order, and times with decimals.
        log = log.with_columns(
            participant=pl.format("trainee-{}", pl.col("participant").hash() % 10**10),
            scenario=pl.format("case_{}", "scenario"),
            rt_ms=pl.col("rt_ms") + 0.25,
        )
    if form == "worded":  # People in order, and names with capitals, spaces and more levels.
        cues = [name for name in log.columns if name.startswith("cue")]
        words = pl.Series(["Day", "Dense scrub", "Mountainous"])
        log = log.with_columns(
            *(words.gather(log["scenario"] // 2**n % 3).alias(cue) for n, cue in enumerate(cues)),
            pl.col("response", "answer").str.replace("o", "Kind "),
            scenario=pl.format("Scene {}", "scenario"),
            rt_ms=pl.col("rt_ms") + 0.5,
        )
    log = log.sample(fraction=1, shuffle=True, seed=1) if form == "shuffled" else log
    saved_as = {}
    if form == "windows":  # As a spreadsheet saves it, with accents.
        log = log.with_columns(pl.col("scenario").str.replace("case", "scène"))
        saved_as = {"include_bom": True, "line_terminator": "\r\n"}
    if form == "r":  # As `write.csv` saves it, with some times missing.
        log = log.with_columns(pl.when(pl.col("trial") % 97 > 0).then("rt_ms"))
        saved_as = {"quote_style": "non_numeric", "null_value": "NA"}
    log.write_csv(path, **saved_as) if path.endswith("csv") else log.write_parquet(path)
