"""Each scenario: how hard it is, whether it tells people apart, and whether its key holds up."""

import polars as pl

from cuewise.analysis.findings import Findings
from cuewise.analysis.graded import condition_key, graded_trials
from cuewise.analysis.study import Study

FEWEST_PEOPLE = 5
"""With fewer people on a scenario, its discrimination is not given."""
RIVAL_SHARE, RIVAL_RATIO, RIVAL_LEAD = 0.55, 4, 5
"""When a key is doubtful. Only the stronger half of the class counts.

One other option must have RIVAL_SHARE of those people. It must also have RIVAL_RATIO times as many
of them as the key has, and RIVAL_LEAD more.
"""


def applies(study: Study) -> bool:
    """Tell whether the log names its scenarios."""
    return study.trials["scenario"].count() > 0


def findings(study: Study) -> Findings:
    """Make `scenarios` from the trials that have a key, and `response_shares` from the others.

    Two things are no guide to what needs going over: errors from before people were taught, and the
    cases that adaptive practice keeps bringing back to the few who miss them. Where a log has
    either, the detail `scenarios_to_go_over` leaves them out.
    """
    tables = {"scenarios": by_scenario(study), "response_shares": _response_shares(study)}
    trials = every = graded_trials(study)
    if has_pretest(study):
        trials = trials.filter(pl.col("taught").cum_max().over("unit"))
    if is_adaptive(study):
        trials = trials.unique(["unit", "scenario"], keep="first")
    details = {} if trials is every else {"scenarios_to_go_over": _summary(trials)}
    return Findings({name: table for name, table in tables.items() if table.height}, details)


def has_pretest(study: Study) -> bool:
    """Tell whether anyone had trials before their first feedback."""
    return bool(study.taught.any() and not study.taught[study.starts].all())


def is_adaptive(study: Study) -> bool:
    """Tell whether a tenth of the trials, or more, were chosen for the person."""
    return bool(study.picked.mean() >= 0.1)


def by_scenario(study: Study) -> pl.DataFrame:
    """Give a row for each scenario; for each condition too, if conditions differ in their keys.

    `answer` is empty where a scenario has no one answer. `usual_error` is the commonest wrong
    response, and `usual_error_share` its share of the trials. `discrimination` is the correlation
    between people's results on this scenario and on all their others. `stronger_choice` is the
    option that puts a key in doubt, and `stronger_share` the share of the stronger half who chose
    it.
    """
    return _summary(graded_trials(study))


def _summary(trials: pl.LazyFrame) -> pl.DataFrame:
    choices = (
        trials.drop_nulls("scenario")
        .group_by("condition", "scenario", "unit", "answer", "response")
        .agg(trials=pl.len().cast(pl.Int64), right=pl.col("correct").cast(pl.Int64).sum())
        .collect()
    )
    keys = ["condition", "scenario"] if _keys_differ_by_condition(choices) else ["scenario"]
    results = _results(choices, keys)
    known = pl.col("answer").drop_nulls()
    overall = choices.group_by(keys).agg(
        answer=pl.when(known.n_unique() == 1).then(known.first()),
        trials=pl.sum("trials"),
        accuracy=pl.sum("right") / pl.sum("trials"),
    )
    telling = results.group_by(keys).agg(
        participants=pl.len(),
        discrimination=pl.when(pl.len() >= FEWEST_PEOPLE, pl.col("accuracy").n_unique() > 1).then(
            pl.corr("accuracy", "elsewhere").fill_nan(None)
        ),
    )
    errors = choices.filter(pl.col("right") == 0).drop_nulls("response")
    usual = _commonest(errors, keys, "trials").select(
        *keys, usual_error="response", errors="trials"
    )
    table = overall.join(telling, keys).join(usual, keys, "left")
    table = table.join(_rivals(choices, results, keys), keys, "left")
    doubtful = pl.col("stronger_choice").is_not_null() & pl.col("answer").is_not_null()
    return (
        table.sort(keys)
        .select(
            *keys,
            *("answer", "participants", "trials", "accuracy", "discrimination", "usual_error"),
            (pl.col("errors") / pl.col("trials")).alias("usual_error_share"),
            doubtful.alias("doubtful_key"),
            pl.when(doubtful).then(pl.col("stronger_choice", "stronger_share")),
        )
        .with_columns(pl.col(pl.Enum).cast(pl.String))
    )


def _keys_differ_by_condition(choices: pl.DataFrame) -> bool:
    """Tell whether some scenario has one answer in one condition and another in a second."""
    answers = choices.select("condition", "scenario", "answer").drop_nulls().unique()
    settled = answers.filter(pl.len().over("condition", "scenario") == 1)
    mostly_fixed = 2 * settled.height > answers.height
    return mostly_fixed and settled.unique(["scenario", "answer"])["scenario"].is_duplicated().any()


def _results(choices: pl.DataFrame, keys: list[str]) -> pl.DataFrame:
    """Give each person's `accuracy` on each scenario, and how they did `elsewhere`.

    People may meet different scenarios, so each result counts by how far it is above the class's
    on that scenario. `stronger` marks the better half of the class by that measure.
    """
    above, scenarios = pl.col("above"), pl.len().over("unit")
    results = (
        choices.group_by("unit", *keys)
        .agg(accuracy=pl.sum("right") / pl.sum("trials"))
        .sort("unit", *keys)
        .with_columns(above=pl.col("accuracy") - pl.mean("accuracy").over(keys))
        .with_columns(
            # Rounding keeps equal people equal, whatever the order of the additions.
            elsewhere=((above.sum().over("unit") - above) / (scenarios - 1)).round(12),
            strength=above.mean().over("unit").round(12),
        )
    )
    middle = results.unique("unit")["strength"].median()
    return results.with_columns(stronger=pl.col("strength") >= pl.lit(middle, pl.Float64))


def _commonest(choices: pl.DataFrame, keys: list[str], count: str) -> pl.DataFrame:
    """Keep each scenario's response with the highest total; of equal ones, the first option."""
    totals = choices.group_by(*keys, "response").agg(pl.sum(count))
    return totals.sort(count, "response", descending=[True, False]).unique(keys, keep="first")


def _rivals(choices: pl.DataFrame, results: pl.DataFrame, keys: list[str]) -> pl.DataFrame:
    """Find the options that the stronger half clearly prefers to the key. A person has one vote."""
    stronger = results.filter("stronger")["unit"].unique().implode()
    votes = choices.filter(pl.col("unit").is_in(stronger)).drop_nulls("response")
    votes = votes.with_columns(votes=pl.col("trials") / pl.sum("trials").over("unit", *keys))
    totals = votes.group_by(keys).agg(
        voters=pl.sum("votes"), for_key=(pl.col("votes") * (pl.col("right") > 0)).sum()
    )
    rivals = _commonest(votes.filter(pl.col("right") == 0), keys, "votes").join(totals, keys)
    for_rival, for_key = pl.col("votes") + 1e-9, pl.col("for_key")
    return rivals.filter(
        for_rival >= RIVAL_SHARE * pl.col("voters"),
        for_rival >= RIVAL_RATIO * for_key,
        for_rival >= RIVAL_LEAD + for_key,
    ).select(*keys, stronger_choice="response", stronger_share=pl.col("votes") / pl.col("voters"))


def _response_shares(study: Study) -> pl.DataFrame:
    """Give the share of each response to each scenario, on trials that have no key."""
    keys = [*condition_key(study.units), "phase", "scenario"]
    return (
        study.trials.lazy()
        .filter(pl.col("correct").is_null())
        .select(*keys, "response")
        .drop_nulls()
        .group_by(*keys, "response")
        .agg(trials=pl.len())
        .with_columns(share=pl.col("trials") / pl.sum("trials").over(keys))
        .sort(*keys, "response")
        .with_columns(pl.col(pl.Enum).cast(pl.String))
        .collect()
    )
