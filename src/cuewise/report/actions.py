"""The report's section on what the instructor did, with accuracy before and after."""

import re
from collections.abc import Sequence

from cuewise.analysis.actions import NEARBY
from cuewise.analysis.findings import Findings
from cuewise.analysis.study import Study
from cuewise.errors import counted
from cuewise.report.blocks import Section, Table
from cuewise.report.wording import percent, unit_names

MOST_LISTED = 100
_ADDED = {"round": "another round", "missed": "practice on misses"}
_SHARES = "before", "during", "after", "practised_before", "practised_after"


def section(study: Study, findings: Findings, shown: Sequence[int]) -> Section | None:
    """List each action."""
    if (actions := findings.tables.get("actions")) is None:
        return None
    listed = actions.head(MOST_LISTED)
    rows = [
        [
            who,
            _ADDED.get(row["action"], re.sub("^(cue|answer):", "practice on ", row["action"]))
            + f", {counted(row['trials'], 'trial')}",
            *(percent(row[share]) for share in _SHARES),
        ]
        for who, row in zip(unit_names(listed), listed.iter_rows(named=True), strict=True)
    ]
    how = (
        f"Before and after are up to {NEARBY} ordinary trials each. People are picked for doing "
        "badly, so some would have improved anyway. So would scenarios picked for being missed."
    )
    if actions.height > MOST_LISTED:
        how += f" These are the first {MOST_LISTED} of {actions.height:,}."
    header = ["Person", "Given", "Before", "During", "After", "Its scenarios before", "And after"]
    table = Table("Accuracy before and after added trials", header, rows, how)
    return Section("Did your help work?", [table], tables=["actions"])
