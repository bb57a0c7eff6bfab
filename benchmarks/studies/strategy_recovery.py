"""How often a simulated follower's strategy is found, on Bryant's (2009) Table 1.

Usage: python benchmarks/studies/strategy_recovery.py [PEOPLE_OF_EACH_KIND]
"""

import sys

import polars as pl

import cuewise
from cuewise.task.loader import parse_task

CLASSIC = ("ttb", "add", "wadd", "bayes")
TASK = """
title: Table 1
options: [friend, foe]
cues: {cockpit: [a, b], nose: [a, b], wing: [a, b], tail: [a, b]}
chances:
  cockpit: {friend: [90, 10], foe: [10, 90]}
  nose: {friend: [60, 40], foe: [40, 60]}
  wing: {friend: [30, 70], foe: [70, 30]}
  tail: {friend: [20, 80], foe: [80, 20]}
phases:
"""
PAPER = "  test: {trials: 100, contrast: 60}"
PICKED = "  test: {trials: 45, pick: informative}"
STOPPED = "  test: {trials: 100, pick: informative, stop_early: yes}"


def found(phases, kinds, people, with_task=True):
    """Classify so many followers of each kind, who err 15% of the time."""
    task = parse_task(TASK + phases, {}, "table-1")
    tables = []
    for seed, kind in enumerate(kinds):
        log = cuewise.simulate(task, people, seed, kinds=[kind], error_rate=0.15)
        table = cuewise.strategies(log, task if with_task else None)
        tables.append(table.with_columns(kind=pl.lit(kind)))
    return pl.concat(tables)


def show(title, table):
    # A tie counts as a miss. Following a lesser cue may also be called `other`.
    kind, strategy = pl.col("kind"), pl.col("strategy")
    right = (strategy == kind) | (kind.str.starts_with("cue:") & (strategy == "other"))
    group = pl.when(kind.is_in(CLASSIC)).then(pl.lit("the four")).otherwise(kind)
    rows = table.group_by(group.alias("group"), maintain_order=True).agg(
        pl.len(),
        right.mean().alias("right"),
        (pl.col("mlm_strategy") == kind).mean().alias("paper"),
        (pl.col("mlm_strategy") == "ttb").mean().alias("as_ttb"),
        pl.mean("trials"),
    )
    for name, people, default, paper, as_ttb, trials in rows.iter_rows():
        print(
            f"| {title} | {name} | {people:,} people | {trials:.0f} trials | default {default:.1%} "
            f"| paper's method {paper:.1%} (calls {as_ttb:.0%} ttb) |",
            flush=True,
        )


if __name__ == "__main__":
    people = int(sys.argv[1]) if len(sys.argv) > 1 else 500
    show("The paper's test", found(PAPER, [*CLASSIC, "guess", "cue:tail"], people))
    trained = "  training: {trials: 300, feedback: right or wrong}\n" + PAPER
    show("The same, without the task", found(trained, CLASSIC, people, with_task=False))
    show("Picked", found(PICKED, CLASSIC, people))
    show("Picked, stopping early", found(STOPPED, CLASSIC, people))
