"""Picking the scenario that says most about a person's strategy."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cuewise.core.arrays import NONE, Floats, Ints, tally
from cuewise.core.bayes import normalized
from cuewise.core.strategies import Predictions
from cuewise.core.strategy_fit import log_likelihoods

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
    as one more person of a cohort.
    """
    options = predicted.choices.shape[2]
    given = np.asarray(responses, np.int64)
    seen = np.asarray(shown, np.int64)[given != NONE]
    pool = order[: 16 * MOST_WEIGHED]
    # Mirror images say the same, so one of each type is enough.
    first = np.unique(predicted.kinds[pool, 0] // options, return_index=True)[1]
    pool = pool[np.sort(first)[: max(MOST_WEIGHED // options, 4)]]

    used, place = np.unique(np.concatenate([pool, seen]), return_inverse=True)
    so_far = tally(place[len(pool) :], len(used), given[given != NONE], options)
    counts = np.tile(so_far.ravel().astype(float), (len(pool) * options + 1, 1))
    cells = (place[: len(pool), None] * options + np.arange(options)).ravel()
    counts[np.arange(len(cells)), cells] += 1
    fits = log_likelihoods(predicted.only(used), counts.reshape(len(counts), -1, options))

    posterior = normalized(fits[-1] + np.log(predicted.prior))
    expected = normalized(fits[:-1].reshape(len(pool), options, -1), axis=1)
    gain = _entropy(expected @ posterior) - _entropy(expected) @ posterior
    clear = np.bincount(predicted.twins, posterior).max() >= CLEAR
    return Pick(int(pool[gain.round(12).argmax()]), posterior, bool(clear))


def _entropy(chances: Floats) -> Floats:
    entropy: Floats = -(chances * np.log(np.maximum(chances, 1e-300))).sum(axis=1)
    return entropy
