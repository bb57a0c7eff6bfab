"""What a participant is told of a trial, and when."""

from dataclasses import replace

from cuewise.core.arrays import NONE
from cuewise.run.prompt import Feedback
from cuewise.run.stage import Block, Trial
from cuewise.task.model import BEST, GRADES, POOR


def tell(trial: Trial) -> Feedback | None:
    """Give the feedback that is due after a trial, and let the aid know what it gives away."""
    block, pool = trial.block, trial.block.stage.pool
    phase, options = block.phase, pool.task.options
    if phase.feedback == "none":
        return None
    correct, missed = trial.response == trial.answer, trial.response == NONE
    grade = None
    if phase.feedback == "grade" and not missed:
        by_rules = pool.condition.chances is None
        grade = GRADES[
            pool.grades[trial.scenario][trial.response] if by_rules else BEST if correct else POOR
        ]
    answer = options[trial.answer] if phase.feedback == "answer" else None
    latest = Feedback(trial.number, correct, grade, answer, missed)
    if block.done % phase.feedback_every and block.done < phase.trials:
        block.held.append((trial, latest))
        return None

    held, block.held = block.held, []
    for each, told in (*held, (trial, latest)):
        known = told.correct or told.answer or (len(options) == 2 and not told.missed)
        # A contrast trial's answer does not follow from the chances, so it would mislead the aid.
        if known and each.contrast == NONE:
            block.stage.told.append(each)
    return replace(latest, earlier=tuple(told for _, told in held)) if held else latest


def due_at(block: Block, number: int) -> int | None:
    """Give the number of the prompt after which the block's latest trial gets its feedback."""
    phase, done = block.phase, block.done
    if phase.feedback == "none":
        return None
    last = min(done + -done % phase.feedback_every, phase.trials)
    every = phase.estimate_chances
    estimates = (last - 1) // every - (done - 1) // every if every else 0
    return number + (last - done) * (2 if phase.aid == "after" else 1) + estimates
