"""Experiment II of Schum, Goldstein and Southard (1965), played by twelve simulated teams."""

import polars as pl

import cuewise

TASK = "threat-diagnosis-team"

estimates = cuewise.analyze(cuewise.simulate(TASK, 12 * 9), TASK).tables["team_estimates"]
certainty = estimates.pivot(
    "condition", index="source", values="verified_certainty", aggregate_function="mean"
)
print(certainty.join(estimates.group_by("source").agg(pl.mean("log_loss", "hit")), "source"))
