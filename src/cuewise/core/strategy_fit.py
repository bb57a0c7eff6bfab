"""How well each strategy explains a person's responses.

Responses come as counts, (people, scenarios, options), over the scenarios of some Predictions.
"""

from functools import lru_cache

import numpy as np

from cuewise.core.arrays import NONE, Bools, Floats, Ints, distinct_rows
from cuewise.core.strategies import GRADED, Predictions

LOG_2 = float(np.log(2))
MATCHING_FLOOR = 1e-3
"""The least probability that matching gives a response, so that one slip does not rule it out."""
TIE = 1e-7
CELLS = 2**21
"""The most numbers that a step of the work holds at once."""


def log_likelihoods(predicted: Predictions, counts: Floats) -> Floats:
    """Give the log probability of each person's responses under each candidate.

    Error rates are uniform on [0, 1/2], and integrated out exactly. A guess is spread evenly over
    the chosen options, and an error over the others.
    """
    names, choices = predicted.names, predicted.choices
    flat = counts.reshape(len(counts), -1)
    chosen = choices > 0
    sizes = chosen.sum(axis=2, keepdims=True)
    spread = 1 / np.where(chosen, sizes, choices.shape[2] - sizes)
    if "matching" in names:
        floored = np.maximum(choices[names.index("matching")], MATCHING_FLOOR)
        spread[names.index("matching")] = floored / floored.sum(axis=1, keepdims=True)
    found: Floats = flat @ np.log(spread).reshape(len(names), -1).T

    errors, follows = departures(predicted, counts)
    pairs, pair = distinct_rows(np.stack([errors.ravel(), follows.ravel()], axis=1))
    steady = ordered_integral(pairs[:, :1], pairs[:, 1:])[pair].reshape(found.shape)
    for column, name in enumerate(names):
        if name == "other":
            found[:, column] = _free_likelihood(by_type(predicted, counts))
        elif name in GRADED:
            grades = predicted.grades[column]
            followed = (counts * chosen[column]).sum(axis=2)
            departed = _summed(counts.sum(axis=2) - followed, grades)
            found[:, column] += ordered_integral(departed, _summed(followed, grades))
        else:
            found[:, column] += steady[:, column]
    return found


def departures(predicted: Predictions, counts: Floats) -> tuple[Ints, Ints]:
    """Count the responses that depart from each candidate, and those that follow it."""
    decides = (predicted.grades != NONE)[..., None]
    chosen = predicted.choices > 0
    marks = np.concatenate([decides & ~chosen, decides & chosen]).reshape(2 * len(chosen), -1)
    both = (counts.reshape(len(counts), -1) @ marks.T.astype(float)).astype(np.int64)
    return both[:, : len(chosen)], both[:, len(chosen) :]


def by_type(predicted: Predictions, counts: Floats) -> Ints:
    """Add up the counts of mirror images, as (people, types, options)."""
    summed = _summed(counts.reshape(len(counts), -1), predicted.kinds.ravel())
    return summed.reshape(len(counts), -1, counts.shape[2])


def _summed(counts: Floats, group: Ints) -> Ints:
    """Add up the columns of each group, leaving out the group NONE."""
    width = int(group.max(initial=0)) + 2
    key = np.arange(len(counts))[:, None] * width + group + 1
    total = np.bincount(key.ravel(), counts.ravel(), len(counts) * width)
    return total.reshape(-1, width)[:, 1:].astype(np.int64)


def _free_likelihood(counts: Ints) -> Floats:
    """Give each type its own response probabilities, uniform over all that are possible."""
    spare = counts.shape[2] - 1
    totals = counts.sum(axis=2) + spare
    factorial = _log_factorials(int(totals.max()).bit_length())
    each = factorial[counts].sum(axis=2) - factorial[totals] + factorial[spare]
    total: Floats = each.sum(axis=1)
    return total


@lru_cache(maxsize=32)
def _log_factorials(bits: int) -> Floats:
    return np.concatenate([[0], np.log(np.arange(1, 2**bits + 1)).cumsum()])


def ordered_integral(errors: Ints, follows: Ints) -> Floats:
    """Give the log of the mean of `prod(t ** errors * (1 - t) ** follows)` over ordered rates t.

    Each row has one rate for each column in which it has trials, rising from column to column
    within [0, 1/2]. The mean of t over [0, 1/2] is a quarter:

    >>> np.exp(ordered_integral(np.array([[1]]), np.array([[0]]))).round(12).tolist()
    [0.25]
    """
    used = errors + follows > 0
    if used.shape[1] > 1:
        packed = np.argsort(~used, axis=1, kind="stable")[:, : max(used.sum(axis=1).max(), 1)]
        errors, follows = (np.take_along_axis(part, packed, 1) for part in (errors, follows))
    # Rows are padded to the longest among them, so those of like length go together.
    lengths = follows.sum(axis=1) + 1
    order = np.argsort(lengths)
    found = np.empty(len(order))
    while len(order):
        size = max(CELLS // 32 // int(lengths[order[-1]]), 1)
        order, rows = order[:-size], order[-size:]
        found[rows] = _integrate(errors[rows], follows[rows])
    return found


def _integrate(errors: Ints, follows: Ints) -> Floats:
    """Integrate rate by rate, holding the polynomial as the logs of its positive coefficients.

    Coefficient r belongs to `t ** (low + r) * (1 - t) ** (high - r)`. Multiplying by a rate's
    likelihood only raises `low` and `high`, and in the Bernstein basis an integral is a cumulative
    sum. Nothing is subtracted, so nothing cancels.
    """
    steps = errors + follows > 0
    rates = steps.sum(axis=1)
    lows, highs = (errors + steps).cumsum(axis=1), follows.cumsum(axis=1)
    degree = lows[:, -1] + highs[:, -1]
    factorial = _log_factorials(int(degree.max() + highs.max()).bit_length())
    terms = np.full((len(errors), highs.max() + 1), -np.inf)
    terms[:, 0] = 0
    for step in range(int(rates.max())):
        rows = np.flatnonzero(steps[:, step])
        low, high = lows[rows, step, None], highs[rows, step, None]
        r = np.arange(high.max() + 1)
        rest = factorial[np.maximum(high - r, 0)]
        running = terms[rows, : len(r)] + factorial[low + r - 1] + rest
        running = np.logaddexp.accumulate(running, axis=1) - factorial[low + r] - rest
        terms[rows, : len(r)] = np.where(r <= high, running, -np.inf)
    top = terms.max(axis=1)
    total = top + np.log(np.exp(terms - top[:, None]).sum(axis=1))
    mean: Floats = total + factorial[rates] + (rates - degree) * LOG_2
    return mean


def leaders(likelihoods: Floats, posterior: Floats) -> Bools:
    """Mark each person's most probable candidate, and those that explain the responses as well."""
    best = np.take_along_axis(likelihoods, posterior.argmax(axis=-1)[..., None], axis=-1)
    marks: Bools = np.abs(likelihoods - best) < TIE
    return marks


def maximum_likelihood(predicted: Predictions, counts: Floats) -> Ints:
    """Classify as Bryant's Annex B does: the best candidate at its own best error rate.

    A tie gets NONE. As in the annex the rate is not bounded, so always opposing a strategy fits
    as well as always following it.
    """
    errors, follows = departures(predicted, counts)
    decided = errors + follows
    options = counts.shape[2]
    fits = -(counts.sum(axis=(1, 2))[:, None] - decided) * np.log(options)
    for part, ways in ((errors, options - 1), (follows, 1)):
        fits += part * np.log(np.maximum(part, 1) / np.maximum(decided, 1) / ways)
    best = fits > fits.max(axis=1, keepdims=True) - TIE
    return np.where(best.sum(axis=1) == 1, best.argmax(axis=1), NONE)


def error_rates(predicted: Predictions, counts: Floats) -> Floats:
    """Give the share of each person's responses that depart from each candidate where it decides.

    For `matching` that is from the likeliest option, and for `other` from the person's own usual
    response to each type. Where a candidate only guesses, it is the rate that guessing has.
    """
    errors, follows = departures(predicted, counts)
    decided = errors + follows
    rates: Floats = np.where(decided, errors / np.maximum(decided, 1), 1 - 1 / counts.shape[2])
    total = np.maximum(counts.sum(axis=(1, 2)), 1)
    for column, (name, choices) in enumerate(zip(predicted.names, predicted.choices, strict=True)):
        if name == "matching":
            unlikely = choices < choices.max(axis=1, keepdims=True) - TIE
            rates[:, column] = np.tensordot(counts, unlikely) / total
        elif name == "other":
            rates[:, column] = 1 - by_type(predicted, counts).max(axis=2).sum(axis=1) / total
    return rates


def class_shares(posterior: Floats, prior: Floats) -> tuple[Floats, Floats, Floats]:
    """Estimate the share of a population that follows each candidate, and its 95% interval.

    The shares are the weights of a mixture, fitted by EM with the prior counted as one person.
    Averaging the posteriors would stay biased towards the prior however large the class. The
    interval is Wilson's, for as many surely classified people as would give the same information.
    """
    evidence = posterior / prior
    shares = prior
    for _ in range(500):
        expected = shares * (1 / (evidence @ shares) @ evidence)
        before, shares = shares, (expected + prior) / (len(evidence) + 1)
        if np.abs(shares - before).max() < 1e-7:
            break
    members = evidence * shares / (evidence @ shares)[:, None]
    spread = np.linalg.inv(members.T @ members + np.diag(prior)).diagonal()
    spread = np.maximum(spread - 1 / (len(evidence) + 1), 0)
    # This is z squared over the effective number of people.
    doubt = 1.96**2 * shares * spread / np.maximum(1 - shares, 1e-12)
    reach = np.sqrt(doubt * shares * np.maximum(1 - shares, 0) + doubt**2 / 4)
    return (
        shares,
        (shares + doubt / 2 - reach) / (1 + doubt),
        (shares + doubt / 2 + reach) / (1 + doubt),
    )
