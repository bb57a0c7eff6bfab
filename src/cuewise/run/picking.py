"""Choosing the next scenario from the earlier trials, and knowing when there have been enough."""

import numpy as np

from cuewise.core import verdicts
from cuewise.core.information import next_scenario
from cuewise.run.stage import Block, Stage

GAPS = (4, 32, 64, 128)
"""The trials that a scenario rests after an error, and after 1, 2 or more straight successes."""
REST = 3
"""No scenario returns within so many trials."""
MOST_WEIGHED = 512
"""Informative picking looks at a fresh sample of the scenarios where there are more."""


class Weakest:
    """Show the scenario that is most overdue: the largest age over gap. An unseen one scores 1."""

    def __init__(self, block: Block) -> None:
        self._block, self._now = block, 0
        stream, possible = block.stage.stream, block.stage.pool.possible
        self._lots = stream.uniform(block.phase.trials).tolist()
        self._streak = [0] * (possible[-1] + 1)
        self._last = np.full(possible[-1] + 1, -REST - 1.0)
        self._gap = np.full(possible[-1] + 1, np.inf)
        self._unseen = np.full(possible[-1] + 1, -np.inf)
        self._unseen[possible] = 1

    def next(self) -> int | None:
        """Pick a scenario."""
        for trial in self._block.stage.trials[self._now :]:
            self._note(trial.scenario, trial.right)
            self._now += 1
        age = self._now - self._last
        scores = np.where(age > REST, age / self._gap, age - REST - 2) + self._unseen
        ties = (scores == scores.max()).nonzero()[0]
        return int(ties[int(self._lots[self._block.done] * len(ties))])

    def _note(self, scenario: int, right: bool) -> None:
        self._streak[scenario] = min(self._streak[scenario] + 1, len(GAPS) - 1) if right else 0
        self._gap[scenario] = GAPS[self._streak[scenario]]
        self._last[scenario], self._unseen[scenario] = self._now, 0


class Informative:
    """Show the scenario that says most about the person's strategy."""

    def __init__(self, block: Block) -> None:
        self._block = block

    def next(self) -> int | None:
        """Pick a scenario; none if the strategy is clear and the phase may stop early."""
        block, stage, possible = self._block, self._block.stage, self._block.stage.pool.possible
        # As in the analysis, trials without feedback count together and training does not.
        trials = [
            trial
            for trial in stage.trials
            if trial.block is block or trial.block.phase.feedback == "none" == block.phase.feedback
        ]
        if len(possible) <= MOST_WEIGHED:
            order = possible[stage.stream.shuffled(len(possible))]
        else:
            order = possible[(stage.stream.uniform(MOST_WEIGHED) * len(possible)).astype(int)]
        shown, responses = [each.scenario for each in trials], [each.response for each in trials]
        pick = next_scenario(stage.pool.predicted, shown, responses, order)
        return None if pick.clear and block.phase.stop_early and not block.held else pick.scenario


PICKERS: dict[str, type[Weakest | Informative]] = {"weakest": Weakest, "informative": Informative}


def mastered(stage: Stage) -> bool:
    """Say whether the verdict on this condition is `stop`, by the same rule as the report's."""
    pool, standard = stage.pool, stage.pool.task.verdict
    phases = pool.condition.phases
    taught = sum(phase.trials for phase in phases if phase.feedback != "none")
    trials = [each for each in stage.trials if not taught or each.block.phase.feedback != "none"]
    threshold = verdicts.stop_threshold(taught or sum(phase.trials for phase in phases), standard)
    if len(trials) < threshold:
        return False
    right = np.array([trial.right for trial in trials])
    reached = verdicts.meter(right, np.zeros(len(right), int), standard) >= threshold
    if pool.condition.chances is not None or not reached.any():
        return bool(reached.any())
    met, first = np.unique([trial.scenario for trial in trials], return_index=True)
    return pool.listed and len(met) == len(pool.levels) and bool(reached[first.max() :].any())
