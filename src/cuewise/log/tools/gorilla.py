"""Gorilla, which writes a row for every event. Its two task builders name columns differently."""

import polars as pl

from cuewise.log.hints import Roles
from cuewise.log.tools.tool import MILLISECONDS, NO_TRIAL, Tool
from cuewise.tables.cells import keys
from cuewise.tables.contents import holds
from cuewise.tables.guessing import columns_named
from cuewise.tables.sheet import Sheet
from cuewise.tables.words import RIGHT


class Gorilla(Tool):
    name = "Gorilla"
    signs = "Participant.Private.ID|Tree.Node.Key"
    prefix = "spreadsheet"
    times = ("Reaction.Time", MILLISECONDS)

    def roles(self, sheet: Sheet, settled: Roles) -> Roles:
        """A trial's number repeats for each of its screens and attempts. The event's does not."""
        named = {"participant": "participantprivateid", "trial": "eventindex"}
        return {role: c for role, name in named.items() if (c := columns_named(sheet, [name]))}

    def trials(self, sheet: Sheet, roles: Roles) -> Sheet:
        """Keep responses and time-outs, but not a rating, or feedback that timed out."""
        kinds = [sheet.text(column) for column in columns_named(sheet, ["zonetype responsetype"])]
        if not kinds:
            return super().trials(sheet, roles)
        kind = keys(pl.select(pl.coalesce(kinds)).to_series())
        responded = kind.str.starts_with("response").fill_null(False)
        kept = responded | kind.str.contains("^timed ?out").fill_null(False)
        for column in columns_named(sheet, ["timedout"]):
            kept |= holds(sheet, column, ["1", "true"])
        if sheet.find("Trial Number") and sheet.find("Tree Node Key") and roles["correct"]:
            right = holds(sheet, roles["correct"][0], RIGHT)
            kept &= _most_telling(sheet, responded, responded & right)
        return sheet.keep(kept, NO_TRIAL)


def _most_telling(sheet: Sheet, responded: pl.Series, right: pl.Series) -> pl.Series:
    """Mark each trial's rows on a graded screen if it has one, and a response before a time-out."""
    screen, trial = (
        sheet.raw.select(columns_named(sheet, [f"treenodekey display {names}"])).hash_rows()
        for names in ("screen screenname screennumber", "participantprivateid trialnumber")
    )
    rows = pl.DataFrame(
        {"screen": screen, "trial": trial.rle_id(), "said": responded, "right": right}
    )
    asks, graded = (pl.col(name).any().over("screen") for name in ("said", "right"))
    rows = rows.with_columns(asks=asks, worth=2 * graded.cast(pl.Int8) + pl.col("said"))
    best = pl.col("worth") == pl.max("worth").over("trial")
    return rows.select(pl.col("asks") & best).to_series()
