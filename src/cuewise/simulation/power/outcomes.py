"""One job of a power study: simulate some people, analyse them, and set that beside their truth."""

import polars as pl

from cuewise.analysis import reliance, strategies, verdicts
from cuewise.analysis.study import Study, study
from cuewise.log.columns import ordinary_trials
from cuewise.simulation.cohort import Population
from cuewise.simulation.kinds import CHANGED
from cuewise.simulation.power.rates import OF_RELIANCE

UNIT = ("participant", "condition")


def outcomes(length: int, population: Population, numbers: range) -> pl.DataFrame:
    """Give a row for each person and condition: their truth, their measures and the findings."""
    simulated, task = population.play(numbers), population.task
    log = simulated.log.filter(pl.col("scenario").is_not_null())
    scored = log.with_columns(correct=pl.when(ordinary_trials(log)).then("correct"))
    measures = scored.group_by(*UNIT, *task.factors).agg(
        accuracy=pl.mean("correct"), rt=pl.col("rt_ms").log().mean()
    )
    # Polars may add up in any order, and one seed must give one result.
    measures = measures.with_columns(pl.col("accuracy", "rt").round(9))
    whole = study(log, task)
    findings = [measures, *_verdicts(log, whole, population)]
    if strategies.applies(whole):
        findings.append(_strategies(whole, log))
    if reliance.applies(whole) and (tables := reliance.findings(whole).tables):
        findings.append(tables["reliance"].select(*_keys(whole), pl.col(OF_RELIANCE).round(9)))
    units = simulated.truth.with_columns(trials=length)
    for table in findings:
        keys = [key for key in UNIT if key in table.columns]
        units = units.join(table, on=keys, how="left", maintain_order="left")
    return units


def _keys(trials: Study) -> list[str]:
    return [key for key in UNIT if key in trials.units.columns]


def _strategies(whole: Study, log: pl.DataFrame) -> pl.DataFrame:
    """Give the strategy that was found, and the change if there was one."""
    table = strategies.classify(whole)
    strategy = pl.col("strategy")
    if log["feedback_given"].min() == 1:
        # Everyone starts training by guessing, so leaving that is no change of strategy.
        settled = (strategy == CHANGED) & (pl.col("strategy_before") == "guess")
        strategy = pl.when(settled).then("strategy_after").otherwise(strategy)
    return table.select(
        *_keys(whole),
        found=strategy,
        found_before="strategy_before",
        found_after="strategy_after",
        found_trial="change_trial",
    )


def _verdicts(log: pl.DataFrame, whole: Study, population: Population) -> list[pl.DataFrame]:
    """Give the verdicts at the end and half-way, and the true accuracy at each stop."""
    table, keys = verdicts.findings(whole).tables["verdicts"], _keys(whole)
    counted = log.filter(pl.col("feedback_given") == pl.col("feedback_given").max())
    counted = counted.join(table.select(*keys, of="planned"), on=keys, maintain_order="left")
    early = counted.filter(2 * pl.int_range(pl.len()).over(keys) < pl.col("of")).drop("of")
    half = study(early, population.task)
    half_way = verdicts.findings(half).tables["verdicts"].select(*_keys(half), half_way="verdict")

    # Measuring everyone after every trial would cost ten times as much as playing these again.
    at_stop = {}
    for (name,), stops in table.drop_nulls("stop_trial").group_by("participant"):
        person, wanted = population.person(int(name[1:])), set(stops["stop_trial"])
        for prompt in person.play():
            if prompt.trial in wanted:
                at_stop[name, prompt.trial] = person.accuracy()
            if prompt.trial >= max(wanted):
                break
    true = [at_stop.get(stop) for stop in table.select("participant", "stop_trial").rows()]
    final = table.select(*keys, "verdict", named_cue="ignored_cue")
    return [final.with_columns(at_stop=pl.Series(true, dtype=pl.Float64)), half_way]
