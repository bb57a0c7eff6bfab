"""Which cue does a person ignore? Twins, scenarios that differ in one cue only, show it.

Whoever ignores a cue responds alike to its twins. So one model of the responses is scored with
each cue's twins pooled, and beside them for three people who ignore no one cue: one tells every
scenario apart, one blurs each with all of its twins a little, and one tells none apart.

In the model a person has a habit for each pool, drawn from a Dirichlet distribution around the
pool's answers. How much they guess, and how close their habits keep, are averaged over a grid.
"""

from itertools import product

import numpy as np

from cuewise.core.arrays import (
    NONE,
    Floats,
    Ints,
    changes,
    distinct_rows,
    first_rows,
    pair_key,
    tally,
)
from cuewise.core.batches import in_batches

PRIOR = 0.15
"""The share of people taken to ignore a cue, before their responses are seen."""
_GUESSING, _CLOSENESS = np.array(list(product((0.03, 0.1, 0.2, 0.35, 0.5, 0.7, 1), (1, 4, 30)))).T


def chances_of_ignoring(
    levels: Ints, group: Ints, answer: Ints, trials: tuple[Ints, Ints, Ints], units: int
) -> Floats:
    """Give the posterior probability that each unit ignores each cue, as (units, cues).

    `levels`, `group` and `answer` describe the scenarios; twins are sought within a group, which
    shares an answer key. `trials` gives each answered trial's unit, in order, with its scenario
    and response.
    """
    unit, scenario, response = trials
    options = int(max(answer.max(), response.max())) + 1
    chances = np.zeros((units, levels.shape[1]))
    pools = {cue: pool for cue, pool in enumerate(_twins(levels, group)) if _split(pool, answer)}
    if not pools:
        return chances
    models = [(pool, _shares(pool, answer, options)) for pool in pools.values()]
    alone, together = np.arange(len(answer)), np.unique(group, return_inverse=True)[1]
    blurred = sum(shares[pool] for pool, shares in models) / len(models)
    models += [(pool, _shares(pool, answer, options)) for pool in (alone, together)]
    models.append((alone, np.asarray(blurred)))
    prior = np.log([PRIOR / len(pools)] * len(pools) + [(1 - PRIOR) / 3] * 3)

    def of_some_units(rows: slice, _: Ints) -> None:
        some = unit[rows] - unit[rows][0]
        scores = prior[:, None] + [
            _evidence(some, pool[scenario[rows]], response[rows], shares) for pool, shares in models
        ]
        posterior = np.exp(scores[: len(pools)] - np.logaddexp.reduce(scores))
        chances[unit[rows][0] : unit[rows][-1] + 1, list(pools)] = posterior.T

    in_batches(of_some_units, np.flatnonzero(changes(unit)), len(unit))
    return chances


def _twins(levels: Ints, group: Ints) -> list[Ints]:
    """For each cue, number the sets of scenarios that agree in everything else.

    A sum of random 64-bit marks identifies a scenario, so leaving a cue out is one subtraction.
    """
    columns = np.column_stack([levels, group]) - NONE
    draw = np.random.default_rng(0).integers
    marks = [draw(2**64, size=column.max() + 1, dtype=np.uint64)[column] for column in columns.T]
    whole = np.sum(marks, axis=0)
    return [np.unique(whole - mark, return_inverse=True)[1] for mark in marks[:-1]]


def _split(pool: Ints, answer: Ints) -> bool:
    """Whether any twins have different answers, so that their cue matters."""
    return bool(np.any(answer != answer[first_rows(pool, len(pool))[pool]]))


def _shares(pool: Ints, answer: Ints, options: int) -> Floats:
    """Give each pool's share of scenarios that have each option as their answer."""
    counts = tally(pool, int(pool.max()) + 1, answer, options)
    shares: Floats = counts / counts.sum(axis=1, keepdims=True)
    return shares


def _evidence(unit: Ints, pool: Ints, response: Ints, shares: Floats) -> Floats:
    """Give each unit's log likelihood: a Dirichlet-multinomial for each pool, over the grid."""
    distinct, kind = np.unique(shares, return_inverse=True)
    kind = kind.reshape(shares.shape)[pool, response]
    expected = _GUESSING / shares.shape[1] + (1 - _GUESSING) * distinct[:, None]
    met, _ = pair_key(unit, pool)
    given, _ = pair_key(met, response)
    likelihood = _rising(unit, given, kind, _CLOSENESS * expected)
    likelihood -= _rising(unit, met, np.zeros_like(kind), _CLOSENESS[None])
    highest = likelihood.max(axis=1)
    evidence: Floats = highest + np.log(np.exp(likelihood - highest[:, None]).sum(axis=1))
    return evidence


def _rising(unit: Ints, cell: Ints, kind: Ints, weights: Floats) -> Floats:
    """Sum log Γ(w + n) - log Γ(w) over a unit's cells, of n trials each and their kind's w.

    Few pairs of kind and count occur, so each is worked out once.
    """
    from scipy.sparse import coo_array
    from scipy.special import gammaln

    counts = np.bincount(cell)
    cells = np.flatnonzero(counts)
    rows, counts = first_rows(cell, len(counts))[cells], counts[cells]
    pairs, pair = distinct_rows(np.column_stack([kind[rows], counts]))
    weight = weights[pairs[:, 0]]
    terms = gammaln(weight + pairs[:, 1:]) - gammaln(weight)
    total: Floats = coo_array((np.ones(len(rows)), (unit[rows], pair))) @ terms
    return total
