"""One sheet on its way to a log: what the user asked for, and what there is to tell them."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from cuewise.errors import CuewiseError
from cuewise.log.columns import ALWAYS, Vocabulary
from cuewise.log.hints import Roles
from cuewise.log.tools.tool import Tool
from cuewise.tables.contents import samples
from cuewise.tables.sheet import Sheet


@dataclass
class Reading:
    """The state that the steps of reading share."""

    sheet: Sheet
    tool: Tool
    given: Roles
    """The roles that the user gave. Such a column is believed, where a guessed one is checked."""
    vocabulary: Vocabulary | None
    missing: Sequence[str]
    """The responses that mean none was given, as `key` gives them."""
    roles: Roles = field(default_factory=dict)
    units: dict[str, str] = field(default_factory=dict)
    """The unit or scale in which each role's column was read."""
    is_quiz: bool = False
    """Whether the source had a row for each attempt, and columns for each question."""
    account: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)

    @property
    def is_own(self) -> bool:
        """Whether cuewise wrote the log."""
        return set(ALWAYS) <= set(self.sheet.raw.columns)

    @property
    def options(self) -> Sequence[str] | None:
        """The task's options, if there is a task."""
        return self.vocabulary.options if self.vocabulary else None

    def between(self, first: str, last: str) -> list[str]:
        """List the columns that stand between two others in one of cuewise's own logs."""
        if not self.is_own:
            return []
        columns = self.sheet.raw.columns
        start, end = sorted((columns.index(first), columns.index(last)))
        return columns[start + 1 : end]

    def column(self, role: str) -> str:
        """Name the column that holds a role, once its columns are merged; empty if it has none."""
        return ",".join(self.roles[role])

    def shown(self, role: str) -> str:
        """Name a role's column for a message, with a few of its values."""
        return f"{self.column(role)} ({samples(self.sheet, self.column(role))})"

    def refusal(self, problem: str) -> CuewiseError:
        """Word an error about the log as a whole."""
        return CuewiseError(f"{self.sheet.name}: {problem}")
