"""What the analyses hand to the report."""

from dataclasses import dataclass, field

import polars as pl


@dataclass(frozen=True)
class Findings:
    """Tidy tables, and notes on what was skipped or assumed."""

    tables: dict[str, pl.DataFrame] = field(default_factory=dict)
    """By the name of the file that each is saved as, without its ending."""
    details: dict[str, pl.DataFrame] = field(default_factory=dict)
    """Tables that only feed the report's figures."""
    notes: list[str] = field(default_factory=list)

    def __or__(self, other: "Findings") -> "Findings":
        return Findings(
            self.tables | other.tables, self.details | other.details, self.notes + other.notes
        )
