"""Choosing the next scenario from the earlier trials, and knowing when there have been enough."""

import numpy as np

from cuewise.core import verdicts
from cuewise.core.information import next_scenario
from cuewise.run.stage import Block, Stage

GAPS = (4, 64, 256, 512)
"""The trials that a scenario rests after an error, and after 1, 2 or more straight successes."""
REST = 3
"""No scenario returns within so many trials."""
MOST_WEIGHED = 512
"""Informative picking looks at a fresh sample of the scenarios where there are more."""


class Weakest:
    """Show the scenario that is most overdue: the largest age over gap.

    An unseen one scores 1, and more once nothing new has come for a while. Otherwise someone who
    keeps missing five scenarios would never see the others.
    """

    def __init__(self, block: Block) -> None:
        self._block, self._now, self._last_new = block, 0, 0
        stream, possible = block.stage.stream, block.stage.pool.possible
        self._lots = stream.uniform(block.phase.trials).tolist()
        self._unseen: list[int] = possible[stream.shuffled(len(possible))].tolist()
        # Only the scenarios seen are scored, so a pick costs no more in a task with very many.
        self._seen: list[int] = []
        self._streaks: dict[int, tuple[int, int]] = {}
        self._last, self._gap = np.zeros((2, len(block.stage.pool.levels)))

    def next(self) -> int | None:
        """Pick a scenario."""
        for trial in self._block.stage.trials[self._now :]:
            self._note(trial.scenario, trial.right)
        while self._unseen and self._unseen[-1] in self._streaks:
            self._unseen.pop()
        age = self._now - self._last[: len(self._seen)]
        scores = np.where(age > REST, age / self._gap[: len(age)], age - REST - 1)
        best = scores.max(initial=-np.inf)
        if self._unseen and best <= max(1, (self._now - self._last_new) / GAPS[0]):
            return self._unseen[-1]
        ties = (scores == best).nonzero()[0]
        return self._seen[int(ties[int(self._lots[self._block.done] * len(ties))])]

    def _note(self, scenario: int, right: bool) -> None:
        if scenario not in self._streaks:
            self._streaks[scenario], self._last_new = (len(self._seen), 0), self._now
            self._seen.append(scenario)
        place, streak = self._streaks[scenario]
        streak = min(streak + 1, len(GAPS) - 1) if right else 0
        self._streaks[scenario] = place, streak
        self._last[place], self._gap[place] = self._now, GAPS[streak]
        self._now += 1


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
    taught = pool.condition.taught
    trials = [each for each in stage.trials if not taught or each.block.phase.feedback != "none"]
    threshold = verdicts.stop_threshold(pool.condition.training, standard)
    if len(trials) < threshold:
        return False
    right = np.array([trial.right for trial in trials])
    reached = verdicts.meter(right, np.zeros(len(right), int), standard) >= threshold
    if pool.condition.chances is not None or not reached.any():
        return bool(reached.any())
    met, first = np.unique([trial.scenario for trial in trials], return_index=True)
    return pool.listed and len(met) == len(pool.levels) and bool(reached[first.max() :].any())
