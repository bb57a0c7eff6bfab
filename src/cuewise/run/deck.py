"""The scenarios of a condition, and how a phase deals them."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import cast

import numpy as np

from cuewise.core.arrays import NONE, Floats, Ints
from cuewise.core.bayes import Chances, posterior
from cuewise.core.strategies import Predictions, predictions
from cuewise.core.strategy_design import contrast_types
from cuewise.run.stream import Stream
from cuewise.task.model import BEST, Condition, Phase, Task


class Pool:
    """Scenarios by number: all of a condition's, or those drawn so far where they are too many."""

    def __init__(self, task: Task, condition: Condition) -> None:
        self.task, self.condition, self.listed = task, condition, task.listable
        self.sizes = [len(levels) for levels in task.cues.values()]
        self.levels: Ints = np.zeros((0, len(self.sizes)), np.int16)
        self.grades: list[list[int]] = []
        self._named: dict[int, tuple[str, dict[str, str]]] = {}
        if self.listed:
            self._add(task.scenarios)

    def numbers(self, levels: Ints) -> Ints:
        """Give the numbers of scenarios, taking them in if the pool is not listed."""
        if self.listed:
            return np.asarray(np.ravel_multi_index(tuple(levels.T), self.sizes))
        return self._add(levels)

    def _add(self, levels: Ints) -> Ints:
        self.levels = np.concatenate([self.levels, levels.astype(np.int16)])
        vars(self).pop("posterior", None)
        self.grades += self.condition.grades(levels).tolist()
        return np.arange(len(self.levels) - len(levels), len(self.levels))

    def shown(self, scenario: int) -> dict[str, str]:
        """Give a scenario's levels by cue."""
        if self.listed:
            return self.named(scenario)[1].copy()
        return self.task.shown(self.levels[scenario].tolist())

    def named(self, scenario: int) -> tuple[str, dict[str, str]]:
        """Give a scenario's name, and its levels by cue. They are shared: change neither."""
        if (named := self._named.get(scenario)) is None:
            levels = self.levels[scenario].tolist()
            named = self.task.scenario_name(levels), self.task.shown(levels)
            if self.listed:
                self._named[scenario] = named
        return named

    def answer(self, scenario: int, stream: Stream) -> int:
        """Give a scenario's answer: its best option, or with chances a draw by Bayes' rule."""
        if self.condition.chances is None:
            return self.grades[scenario].index(BEST)
        return int(stream.choices(self.posterior[[scenario]])[0])

    @property
    def chances(self) -> Chances:
        """The chances, for the kinds of phase that a task with rules cannot have."""
        return cast(Chances, self.condition.chances)

    @cached_property
    def posterior(self) -> Floats:
        """P(option given scenario), as (scenarios, options)."""
        return posterior(self.chances, self.levels)

    @cached_property
    def joint(self) -> Floats:
        """P(option and scenario) in a listed pool, as (options, scenarios)."""
        joint = self.chances.base_rates[:, None]
        for table, level in zip(self.chances.tables, self.levels.T, strict=True):
            joint = joint * table[:, level]
        return joint

    @cached_property
    def possible(self) -> Ints:
        """The scenarios of a listed pool that can occur."""
        if self.condition.chances is None:
            return np.arange(len(self.levels))
        return np.flatnonzero(self.joint.any(axis=0))

    @cached_property
    def contrasts(self) -> tuple[list[str], Ints]:
        """The names of the types of contrast trial, and each listed scenario's type or NONE."""
        types = np.full(len(self.levels), NONE)
        names, types[self.possible] = contrast_types(self.chances, self.levels[self.possible])
        return names, types

    @cached_property
    def predicted(self) -> Predictions:
        """What the task's candidate strategies predict in each listed scenario."""
        return predictions(self.chances, list(self.task.cues), self.levels, self.task.strategies)


@lru_cache(maxsize=256)
def _shared(task: Task, condition: Condition) -> Pool:
    return Pool(task, condition)


def pool_for(task: Task, condition: Condition) -> Pool:
    """Give one person's pool. A listed one never changes, so everybody shares it."""
    return _shared(task, condition) if task.listable else Pool(task, condition)


@dataclass(frozen=True)
class Deck:
    """A phase's trials in order. An answer is NONE where it follows from the scenario."""

    scenarios: list[int]
    answers: list[int]
    contrasts: list[int]

    @classmethod
    def of(cls, scenarios: Ints) -> "Deck":
        """Make a deck of scenarios alone."""
        return cls(scenarios.tolist(), [NONE] * len(scenarios), [NONE] * len(scenarios))

    def at(self, place: int) -> tuple[int, int, int]:
        """Give one trial's scenario, answer and type of contrast."""
        return self.scenarios[place], self.answers[place], self.contrasts[place]


def deal(pool: Pool, phase: Phase, stream: Stream) -> Deck:
    """Deal and shuffle a phase's trials."""
    chances = pool.condition.chances
    if chances is None and pool.listed:
        return Deck.of(passes(len(pool.levels), phase.trials, stream))
    if chances is None:
        levels = [stream.uniform(phase.trials) * size for size in pool.sizes]
        return Deck.of(pool.numbers(np.stack(levels, axis=1).astype(np.int16)))

    answers = stream.deal(phase.trials - phase.contrast, chances.base_rates)
    if pool.listed:
        scenarios = _by_frequency(pool, phase, answers, stream)
    else:
        drawn = [stream.choices(table[answers]) for table in chances.tables]
        scenarios = pool.numbers(np.stack(drawn, axis=1))
    trials = np.stack([scenarios, answers, np.full(len(answers), NONE)])
    if phase.contrast:
        trials = np.hstack([trials, _contrast_trials(pool, phase.contrast, stream)])
    return Deck(*trials[:, stream.shuffled(phase.trials)].tolist())


def passes(size: int, trials: int, stream: Stream) -> Ints:
    """Go through so many things again and again, each time in a new order."""
    rounds = -(-trials // size)
    orders = stream.uniform(rounds * size).reshape(rounds, size).argsort(axis=1, kind="stable")
    return orders.ravel()[:trials]


def _by_frequency(pool: Pool, phase: Phase, answers: Ints, stream: Stream) -> Ints:
    """Give each answer its scenarios as near their expected frequency as whole numbers allow."""
    dealt = []
    for option, weights in enumerate(pool.joint):
        others = weights * (pool.contrasts[1] == NONE) if phase.contrast else weights
        dealt.append(
            stream.deal(int((answers == option).sum()), others if others.any() else weights)
        )
    return np.concatenate(dealt)


def _contrast_trials(pool: Pool, trials: int, stream: Stream) -> Ints:
    """Split trials equally over the types, then over their scenarios, then over the answers."""
    names, types = pool.contrasts
    counts = np.bincount(stream.deal(trials, np.ones(len(names))), minlength=len(names))
    scenarios = np.concatenate(
        [stream.deal(count, (types == each) * 1.0) for each, count in enumerate(counts)]
    )
    # With like scenarios together, each strategy is also right as often as it is wrong.
    favoured = [pool.grades[scenario].index(BEST) for scenario in scenarios]
    scenarios = scenarios[np.lexsort((favoured, types[scenarios]))]
    options = len(pool.task.options)
    answers = stream.shuffled(options)[np.arange(trials) % options]
    return np.stack([scenarios, answers, types[scenarios]])
