"""Whether people follow advice when it is right, and when it is wrong."""

import numpy as np
import polars as pl

from cuewise.analysis.findings import Findings
from cuewise.analysis.graded import unit_keys, with_units
from cuewise.analysis.leavers import LEFT_EARLY, left_early, usual_trials, with_leavers_marked
from cuewise.analysis.sources import Sources
from cuewise.analysis.study import Study
from cuewise.core.scores import choice_shares
from cuewise.log.columns import ADVICE, FIRST_ESTIMATE

BLOCKS = 4


def applies(study: Study) -> bool:
    """Tell whether the log has advice."""
    return study.has_advice


def findings(study: Study) -> Findings:
    """Make `reliance`, and `reliance_by_block` for each quarter of a person's advised trials.

    `followed_right` is the share of trials on which the person moved to the advice, among the
    `differed_right` trials on which it was right and their first response was another.
    `agreed_right` is the share of all right advice that their final response agreed with, so it
    needs no first response. The columns that end in `_wrong` are the same for wrong advice.
    """
    trials = _advised_trials(study)
    if trials.is_empty():
        return Findings()
    by_unit = _summary(trials, "unit")
    length = pl.col("unit").replace_strict(by_unit["unit"], _whole_lengths(study, by_unit))
    block = (pl.int_range(pl.len()).over("unit") * BLOCKS // length + 1).cast(pl.Int64)
    by_block = _summary(trials.with_columns(block=block), "unit", "block")
    tables = {"reliance": by_unit, "reliance_by_block": by_block}
    return Findings({name: with_units(study, table) for name, table in tables.items()}, tables)


def marked_tables(study: Study, earlier: Findings) -> Findings:
    """Add `left_early` to both tables. Only the verdicts tell leaving from an early mastery."""
    if "reliance" not in earlier.tables:
        return Findings()
    by_unit = with_leavers_marked(study, earlier, earlier.tables["reliance"])
    keys = unit_keys(study).columns
    by_block = earlier.tables["reliance_by_block"].join(
        by_unit.select(*keys, LEFT_EARLY), keys, maintain_order="left"
    )
    return Findings({"reliance": by_unit, "reliance_by_block": by_block})


def _whole_lengths(study: Study, by_unit: pl.DataFrame) -> pl.Series:
    """Count the advised trials of each unit's whole run, also where they have not finished it."""
    unit, own = by_unit["unit"].to_numpy(), pl.col("trials")
    table = by_unit.with_columns(condition=study.conditions[unit], left=left_early(study)[unit])
    usual = usual_trials(pl.col("left")).over("condition").cast(pl.UInt32)
    return table.select(pl.max_horizontal(own, pl.when("left").then(usual))).to_series()


def _advised_trials(study: Study) -> pl.DataFrame:
    """Describe each trial with advice. Advice that favours no one option cannot be followed."""
    sources = Sources(study)
    advice, first = study.shares(ADVICE), study.shares(FIRST_ESTIMATE)
    rows = np.flatnonzero(sources.scored & ~np.isnan(advice[:, 0]))
    right_options = study.right_options[rows]
    advice, first = choice_shares(advice[rows]), choice_shares(first[rows])
    advised, each = advice.argmax(axis=1), np.arange(len(rows))
    table = pl.DataFrame(
        {
            "unit": study.unit[rows],
            "phase": study.codes("phase")[rows],
            "first": (first * right_options).sum(axis=1),
            "advice": (advice * right_options).sum(axis=1),
            "final": study.flags("correct")[rows],
            "clear": advice[each, advised] == 1,
            "differed": first[each, advised] < 1,
            "agreed": study.codes("response")[rows] == advised,
        },
        nan_to_null=True,
    )
    # A missed first response is wrong, as a missed final one is. Leaving it out would flatter
    # the accuracy before advice.
    asked_first = pl.col("first").is_not_null().any().over("unit", "phase")
    table = table.with_columns(first=pl.when(asked_first).then(pl.col("first").fill_null(0)))
    # Accuracy before and after advice must be of the same trials.
    has_first = pl.col("first").is_not_null()
    return table.filter(has_first | ~has_first.any().over("unit"))


def _summary(trials: pl.DataFrame, *by: str) -> pl.DataFrame:
    following = []
    for name, was_right in ("right", 1), ("wrong", 0):
        advised = pl.col("clear") & (pl.col("advice") == was_right)
        differed = advised & pl.col("differed")
        following += [
            pl.col("agreed").filter(differed).mean().alias(f"followed_{name}"),
            differed.sum().alias(f"differed_{name}"),
            pl.col("agreed").filter(advised).mean().alias(f"agreed_{name}"),
        ]
    first, advice, final = (pl.mean(name) for name in ("first", "advice", "final"))
    return trials.group_by(by, maintain_order=True).agg(
        pl.len().alias("trials"),
        first.alias("accuracy_first"),
        advice.alias("accuracy_advice"),
        final.alias("accuracy_final"),
        *following,
        beat_both=pl.when(first.is_not_null()).then((final > first) & (final > advice)),
    )
