"""True accuracy: how often a simulated participant would now give the best response."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from cuewise.core.arrays import Floats
from cuewise.run.deck import Pool, deal, pool_for
from cuewise.run.stream import Stream
from cuewise.simulation.minds import Follower, Learner
from cuewise.task.model import BEST, Condition, Phase, Task

SAMPLE = 256


@dataclass(frozen=True, eq=False)
class Yardstick:
    """All of a condition's scenarios, weighted by their frequency; a sample if there are many."""

    pool: Pool
    scenarios: list[int]
    credit: Floats
    """Each scenario's weight, in the columns of its best options."""

    def accuracy(self, mind: Learner | Follower) -> float:
        """Measure a person, without changing them."""
        return float((mind.all_odds(self.pool, self.scenarios) * self.credit).sum())


@lru_cache(maxsize=256)
def yardstick(task: Task, condition: Condition) -> Yardstick:
    """Make a condition's yardstick."""
    pool = pool_for(task, condition)
    scenarios, weights = list(range(len(pool.levels))), np.ones(len(pool.levels))
    if task.scenario_count > SAMPLE:
        scenarios = deal(pool, Phase("sample", SAMPLE), Stream("sample")).scenarios
        weights = np.ones(SAMPLE)
    elif condition.chances is not None:
        weights = pool.joint.sum(axis=0)
    best = np.array([pool.grades[scenario] for scenario in scenarios]) == BEST
    return Yardstick(pool, scenarios, best * weights[:, None] / weights.sum())
