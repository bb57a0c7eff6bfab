"""The trials that an instructor can add to a run."""

from dataclasses import replace
from itertools import takewhile

import numpy as np

from cuewise.core.arrays import Ints
from cuewise.errors import CuewiseError
from cuewise.run.deck import Deck, Pool, passes
from cuewise.run.responses import name_among
from cuewise.run.stage import Block, Stage
from cuewise.task.model import BEST, Phase

ACTIONS = ("release", "round", "missed", "cue")
USUAL_TRIALS, MOST_TRIALS = 32, 1000
PRACTICE_PASSES = 3


def added_block(stage: Stage, kind: str, cue: str | None, trials: int | None) -> Block:
    """Make the block for an action. Nothing is drawn or changed before every check has passed."""
    if trials is not None and (type(trials) is not int or not 1 <= trials <= MOST_TRIALS):
        raise CuewiseError(f"trials is {trials!r}; give a whole number from 1 to {MOST_TRIALS:,}.")
    pool = stage.pool
    if kind == "round":
        whole = pool.listed and pool.condition.chances is None
        trials = trials or (min(len(pool.levels), MOST_TRIALS) if whole else USUAL_TRIALS)
        return Block(stage, _like_training(stage, "extra round", trials), kind)
    if kind == "missed":
        scenarios = _missed(stage, trials)
    else:
        cues = list(pool.task.cues)
        place = name_among(cue, cues, "a cue")
        kind, scenarios = f"cue:{cues[place]}", _paired(stage, place, trials or USUAL_TRIALS)
    return Block(stage, _like_training(stage, "practice", len(scenarios)), kind, Deck.of(scenarios))


def place_for(added: Block, queue: list[Block], current: Block) -> int:
    """Find an added block's place among those still to play, the one on show being `current`.

    Practice breaks into training, but never into a test, a page of questions or other practice.
    """
    if not queue:
        return 0
    place = queue.index(current)
    if added.action == "round":
        place = max(at for at, block in enumerate(queue) if at == place or block.done)
    elif current.phase.feedback != "none" and current.action in (None, "round"):
        return place
    waiting = takewhile(lambda block: block.action and not block.done, queue[place + 1 :])
    return place + 1 + len(list(waiting))


def _like_training(stage: Stage, name: str, trials: int) -> Phase:
    """Model added trials on the last phase with feedback. Where none has any, tell the answer."""
    phases = [phase for phase in stage.pool.condition.phases if not phase.questions]
    taught = [phase for phase in phases if phase.feedback != "none"]
    like = taught[-1] if taught else replace(phases[-1], feedback="answer")
    timing = {key: getattr(like, key) for key in ("exposure_ms", "mask_ms", "time_limit_ms")}
    return Phase(name, trials, feedback=like.feedback, **timing)


def _missed(stage: Stage, trials: int | None) -> Ints:
    """Go through the scenarios that were wrong when last shown; if none was, those ever wrong."""
    last = {trial.scenario: trial.right for trial in stage.trials}
    wrong = [scenario for scenario, right in last.items() if not right]
    missed = np.unique(wrong or [trial.scenario for trial in stage.trials if not trial.right])
    if not len(missed):
        raise CuewiseError("no scenario has been missed yet; add a round instead.")
    trials = trials or min(
        PRACTICE_PASSES * len(missed), max(len(missed), USUAL_TRIALS), MOST_TRIALS
    )
    return missed[passes(len(missed), trials, stage.stream)]


def twins(pool: Pool, cue: int) -> Ints:
    """Find pairs that differ in this cue alone and share no best option, as (2, pairs, cues)."""
    sides = np.repeat(pool.levels[None], 2, axis=0)
    sides[1, :, cue] = (sides[0, :, cue] + 1) % pool.sizes[cue]
    # Every option is best in a scenario that the chances rule out, so it is nobody's twin.
    first, second = (pool.condition.grades(side) == BEST for side in sides)
    return sides[:, ~(first & second).any(axis=1)]


def _paired(stage: Stage, cue: int, trials: int) -> Ints:
    """Show twins one after the other."""
    pool, sides = stage.pool, twins(stage.pool, cue)
    if not sides.shape[1]:
        name = list(pool.task.cues)[cue]
        raise CuewiseError(f"{name} alone never changes the answer; pick another cue.")
    pairs = passes(sides.shape[1], -(-trials // 2), stage.stream)
    lead = (stage.stream.uniform(len(pairs)) < 0.5).astype(int)
    levels = np.stack([sides[lead, pairs], sides[1 - lead, pairs]], axis=1)
    return pool.numbers(levels.reshape(-1, len(pool.sizes))[:trials])
