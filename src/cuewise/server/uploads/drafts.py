"""The task that an upload gives, or its mistakes, as the form for a new class shows them."""

from collections import defaultdict
from pathlib import PurePosixPath

from cuewise.errors import CuewiseError
from cuewise.server.store.database import Record
from cuewise.server.uploads.listing import folder_of, is_task
from cuewise.server.uploads.storage import Upload
from cuewise.tables.text import decode
from cuewise.task.cautions import cautions
from cuewise.task.drafting import Draft, Plan, draft_task
from cuewise.task.loader import parse_task
from cuewise.task.mistakes import Mistake, TaskError
from cuewise.task.model import Task

_MOST_SHOWN = 300
"""How many characters of a case's text and explanation the page is sent."""
_OF_STEPS = "name", "trials", "feedback", "pick", "stop_early", "after_s"


def task_of(upload: Upload, source: str, plan: Plan) -> Task:
    """Give the task, or refuse with all of its mistakes."""
    draft = _draft(upload, source, plan)
    if draft.task is None:
        raise CuewiseError("\n".join(_worded(draft, source)))
    return draft.task


def describe(upload: Upload, source: str, plan: Plan) -> Record:
    """Give the `cases`, the `mistakes` and `warnings`, the task's `steps` and the whole `plan`."""
    draft = _draft(upload, source, plan)
    return {
        "cases": _cases(draft, source),
        "cues": draft.cues,
        "mistakes": _worded(draft, source),
        "warnings": draft.warnings,
        "steps": _steps(draft.task) if draft.task else [],
        "plan": None if is_task(source) else draft.plan,
        "own_sets": draft.own_sheet == draft.sheet,
    }


def _steps(task: Task) -> list[Record]:
    """Describe the first condition's phases. In a bank, each also has its number of `cases`."""
    condition = next(iter(task.conditions.values()))
    source = condition.source
    return [
        {name: getattr(phase, name) for name in _OF_STEPS}
        | {"cases": None if source.recurring else len(source.scenarios(phase.set))}
        for phase in condition.phases
    ]


def _draft(upload: Upload, source: str, plan: Plan) -> Draft:
    files, path = upload.files(source), PurePosixPath(source)
    if is_task(source):
        try:
            task = parse_task(decode(files[path.name], path.name), files, path.name)
        except TaskError as error:
            return Draft((), plan, None, error.mistakes)
        return Draft((), plan, None, task=task, warnings=list(cautions(task)))
    # The folder that was chosen names the task, if there is just one.
    paths = [source] if source else [name for name in files if "/" in name]
    tops = {name.partition("/")[0] for name in paths if "/" in name}
    name = tops.pop() if len(tops) == 1 else path.stem or "cases"
    return draft_task(files, name, plan, sheet=path.name or None)


def _worded(draft: Draft, source: str) -> list[str]:
    # Folders of pictures have no rows to name.
    return [str(each if source else each._replace(rows=())) for each in draft.mistakes]


def _cases(draft: Draft, source: str) -> list[Record]:
    mistakes: dict[int, list[Mistake]] = defaultdict(list)
    for mistake in draft.mistakes:
        if mistake.file == (draft.sheet or mistake.file):
            for row in mistake.rows:
                mistakes[row].append(mistake)

    def in_place(mistake: Mistake, row: int) -> str:
        if row == mistake.rows[0] or not source:
            return mistake.message
        return f"as in row {mistake.rows[0]}, where {mistake.message}"

    return [
        {
            "row": case.row if source else None,
            "name": case.name,
            "answer": case.answer,
            "set": case.set,
            "text": case.text[:_MOST_SHOWN],
            "explanation": case.explanation[:_MOST_SHOWN],
            "media": case.media and folder_of(source) + case.media,
            "mistakes": [in_place(mistake, case.row) for mistake in mistakes[case.row]],
        }
        for case in draft.cases
    ]
