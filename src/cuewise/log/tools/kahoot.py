"""The sheet of raw data in a Kahoot report."""

from cuewise.log.hints import Roles
from cuewise.log.tools.tool import Tool
from cuewise.tables.sheet import Sheet

_HEADERS = {
    "participant": "Player",
    "trial": "Question Number",
    "scenario": "Question",
    "response": "Answer",
    "answer": "Correct Answers",
    "rt": "Answer Time (seconds)",
}


class Kahoot(Tool):
    name = "Kahoot"
    signs = "Score without Answer Streak Bonus.*"
    misnamed = ("Answer",)

    def roles(self, sheet: Sheet, settled: Roles) -> Roles:
        """Its `Answer` is what the player chose."""
        found = {role: sheet.find(header) for role, header in _HEADERS.items()}
        return {role: [column] for role, column in found.items() if column}
