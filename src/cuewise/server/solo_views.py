"""What a participant's page is told of their run.

Everything that leaves the server about a scenario passes through `_case`, which gives only what
is meant to be seen. A case's name, its files' names and its hidden cues stay here.
"""

from collections import Counter
from dataclasses import replace
from datetime import UTC, datetime
from zlib import crc32

from pydantic_core import to_json

from cuewise.run.actions import is_waiting
from cuewise.run.feedback import feedback_on, open_to_review, tests_over
from cuewise.run.history import History
from cuewise.run.loop import Run
from cuewise.run.prompt import Prompt
from cuewise.run.stage import Stage, Trial
from cuewise.server.guard import RefusalError
from cuewise.server.store.classes import Class
from cuewise.server.store.database import Record
from cuewise.task.scenario import Scenario

MOST_REVIEWED = 200


def check(shown: Prompt) -> int:
    """Sum up what a prompt shows, so that a response to something else can be refused."""
    return crc32(to_json([shown.kind, shown.phase, *shown.cues.values()]))


def prompt(run: Run, group: Class, seen: bool) -> Record | None:
    """Give the prompt. It holds no scenario while its phase waits, or once its look is used."""
    history, asked = run.history, run.prompt
    if asked is None or history.shown is None:
        return None
    stage, phase = history.plan.current.stage, history.plan.current.phase
    scenario, wait = None if seen else history.shown.scenario, {}
    opens = history.plan.opens(history.plan.current)
    if opens and opens > (now := datetime.now(UTC)):
        asked, scenario = replace(asked, cues={}, advice=None, questions=(), confidence=()), None
        wait = {"kind": "wait", "opens": opens, "opens_in": (opens - now).total_seconds()}
    return {
        **vars(asked),
        **_case(scenario, stage, group),
        "seen": seen,
        "shown": check(asked),
        "done": history.done,
        "planned": history.expected,
        "instructions": stage.condition.instructions,
        "phase_instructions": phase.instructions,
        "exposure_ms": phase.exposure_ms,
        "mask_ms": phase.mask_ms,
        "time_limit_ms": phase.time_limit_ms,
        "feedback": phase.feedback != "none",
        "aid": phase.aid,
        "reviewable": phase.feedback != "none" and not stage.condition.source.recurring,
        **wait,
    }


def feedback(history: History, group: Class) -> Record | None:
    """Give the feedback on the latest trial, with any that was held back until then."""
    if not history.feedback:
        return None
    *earlier, latest = (_told(it, it.block.phase.feedback, group) for it in history.feedback)
    return latest | {"earlier": earlier}


def review(history: History, group: Class, closed: bool) -> Record:
    """Give a person's results by answer, and the cases that they missed, the latest first.

    A test's cases wait until the class is closed. Otherwise whoever finished first could pass the
    key on to those who have yet to take it.
    """
    current = history.plan.current
    if not history.over:
        if current.stage.condition.source.recurring:
            # Where the scenarios come back, a list of their answers would be a crib.
            raise RefusalError(409, "conflict", "The review comes when the run is over.")
        is_test = current.left and current.phase.feedback == "none"
        if is_test and not is_waiting(history, datetime.now(UTC)):
            raise RefusalError(409, "conflict", "There is no review during a test.")
    trials = open_to_review(history)
    met = Counter(trial.answer for trial in trials)
    correct = Counter(trial.answer for trial in trials if trial.correct)
    errors = [trial for trial in trials if not trial.right and not trial.correct]
    shows_tests = closed or group.terms.preview
    shown = [trial for trial in errors if shows_tests or trial.block.phase.feedback != "none"]
    missed: dict[Scenario, Trial] = {}
    for trial in reversed(shown):
        if len(missed) < MOST_REVIEWED:
            missed.setdefault(trial.scenario, trial)
    return {
        "answers": [
            {"answer": answer, "trials": met[answer], "correct": correct[answer]}
            for answer in group.task.options
            if met[answer]
        ],
        "missed": [_told(trial, _fullest(trial, history), group) for trial in missed.values()],
        "tests_over": tests_over(history),
        # A recruit has no reason to come back.
        "more_once_closed": len(shown) < len(errors) and not group.terms.id_parameter,
    }


def _fullest(trial: Trial, history: History) -> str:
    """Name the most telling kind of feedback that a trial may be reviewed with."""
    explained = trial.block.phase.feedback == "explanation" or tests_over(history)
    return "explanation" if explained else "answer"


def _told(trial: Trial, kind: str, group: Class) -> Record:
    told, block = feedback_on(trial, kind), trial.block
    picture = trial.scenario.explanation_media if kind == "explanation" else None
    return {
        **vars(told),
        "explanation_media": picture and group.urls[picture],
        "response": trial.final.probabilities or trial.final.response,
        "number": trial.place,
        "case": None if block.phase.exposure_ms else _case(trial.scenario, block.stage, group),
    }


def _case(scenario: Scenario | None, stage: Stage, group: Class) -> Record:
    cues, numeric = scenario.shown if scenario else {}, group.task.numeric
    return {
        "cues": cues,
        "units": {name: cue.unit for name, cue in numeric.items() if cue.unit and name in cues},
        "text": scenario and (scenario.text or None),
        "media": scenario and scenario.media and group.urls[scenario.media],
        "pictured": stage.condition.pictured,
    }
