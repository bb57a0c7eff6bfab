"""Words and number formats that the report's sections share."""

import polars as pl

CATEGORY_WORDS = {
    "effective_exploitation": ("Effective exploitation", "right"),
    "effective_exploration": ("Effective exploration", "wrong, but a new try"),
    "ineffective_exploitation": ("Ineffective exploitation", "wrong after once being right"),
    "ineffective_exploration": ("Ineffective exploration", "the same wrong choice again"),
    "no_response": ("No response", "missed"),
}


def percent(share: float | None) -> str:
    """Write a share as a whole percentage, or a dash where there is none."""
    return "\N{EN DASH}" if share is None else f"{share:.0%}"


def unit_names(table: pl.DataFrame) -> list[str]:
    """Name each row's participant, with the condition where the table has several."""
    if "condition" not in table.columns:
        return table["participant"].to_list()
    return [
        f"{who} ({where})" for who, where in table.select("participant", "condition").iter_rows()
    ]
