"""What a tool's module may say about its files. The defaults suit a plain table of trials."""

import re
from collections.abc import Sequence

import polars as pl

from cuewise.log.hints import Roles
from cuewise.tables.contents import filled
from cuewise.tables.sheet import Sheet

NO_TRIAL = "a screen that is no trial"
SECONDS, MILLISECONDS = "seconds", "milliseconds"


class Tool:
    """A program that writes logs."""

    name = ""
    signs = ""
    """A pattern for headers that only this tool writes."""
    prefix = ""
    """What the tool puts before the experimenter's own columns, as `letters` gives it."""
    misnamed: Sequence[str] = ()
    """Headers that have a role's name, and hold something else."""
    no_response: Sequence[str] = ()
    """What it writes where no response came."""
    times: tuple[str, str] = ("", "")
    """A pattern for its own columns of response times, and their unit."""

    def wrote(self, sheet: Sheet) -> bool:
        """Tell whether the files are this tool's."""
        return any(re.fullmatch(self.signs, column, re.IGNORECASE) for column in sheet.raw.columns)

    def roles(self, sheet: Sheet, settled: Roles) -> Roles:
        """Propose columns for the roles that are not settled yet."""
        return {}

    def cleaned(self, sheet: Sheet, column: str, role: str) -> pl.Series | None:
        """Rewrite a column of responses, marks, answers or times; None if it needs nothing."""
        return None

    def trials(self, sheet: Sheet, roles: Roles) -> Sheet:
        """Leave out the rows that are no trials. A column of phases may be added to `roles`."""
        if not (roles["correct"] or roles["answer"] or roles["scenario"]):
            return sheet
        about_a_trial = ("response", "correct", "answer", "scenario", "cues", "probability")
        columns = [column for role in about_a_trial for column in roles[role]]
        return sheet.keep(filled(sheet, columns), "no scenario, response or answer")
