"""Picking the scenario that says most about a person's strategy."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cuewise.core.arrays import NONE, Floats, Ints
from cuewise.core.bayes import normalized
from cuewise.core.strategies import Predictions
from cuewise.core.strategy_fit import Tally, log_likelihoods

CLEAR = 0.95
"""The probability from which a person's strategy counts as known."""
MOST_WEIGHED = 64
"""How many possible responses are weighed for one pick. More scenarios than that are sampled."""


@dataclass(frozen=True, eq=False)
class Pick:
    """The scenario to show next, and what the trials so far say."""

    scenario: int
    posterior: Floats
    clear: bool
    """Whether one strategy, with those that the task cannot tell from it, has reached CLEAR."""


def next_scenario(
    predicted: Predictions,
    shown: Ints | Sequence[int],
    responses: Ints | Sequence[int],
    order: Ints,
) -> Pick:
    """Pick the scenario whose response has the most mutual information with the strategy.

    `shown` and `order` refer to the scenarios of `predicted`. `order` has those that may come next,
    shuffled: the first of equally good ones is picked. Each response that could come next is fitted
    as one more person of a cohort, whose last person has only the trials so far.
    """
    options, given = predicted.options, np.asarray(responses, np.int64)
    items = (np.asarray(shown, np.int64) * options + given)[given != NONE]
    pool = order[: 16 * MOST_WEIGHED]
    # Mirror images say the same, so one of each type is enough.
    first = np.unique(predicted.kinds[pool * options] // options, return_index=True)[1]
    pool = pool[np.sort(first)[: max(MOST_WEIGHED // options, 4)]]

    met, counts = np.unique(items, return_counts=True)
    following = (pool[:, None] * options + np.arange(options)).ravel()
    people = np.arange(len(following) + 1)
    tally = Tally.of(
        len(people),
        np.concatenate([people.repeat(len(met)), people[:-1]]),
        np.concatenate([np.tile(met, len(people)), following]),
        np.concatenate([np.tile(counts, len(people)), np.ones_like(following)]),
    )
    fits = log_likelihoods(predicted, tally)

    posterior = normalized(fits[-1] + np.log(predicted.prior))
    expected = normalized(fits[:-1].reshape(len(pool), options, -1), axis=1)
    gain = _entropy(expected @ posterior) - _entropy(expected) @ posterior
    clear = np.bincount(predicted.twins, posterior).max() >= CLEAR
    return Pick(int(pool[gain.round(12).argmax()]), posterior, bool(clear))


def _entropy(chances: Floats) -> Floats:
    entropy: Floats = -(chances * np.log(np.maximum(chances, 1e-300))).sum(axis=1)
    return entropy
