"""Consequential Learning Assessment (Nesbitt and Kennedy): what each trial says of learning."""

import numpy as np

from cuewise.core.arrays import NONE, Bools, Floats, Ints, pair_key, settle

COUNTS = (
    "effective_exploitation",
    "effective_exploration",
    "ineffective_exploitation",
    "ineffective_exploration",
)
CATEGORIES = (*COUNTS, "no_response", "unlabelled")
RIGHT, NEW_ERROR, FORGOT, REPEATED_ERROR, MISSED, UNLABELLED = range(len(CATEGORIES))
_ERRORS = np.array([NEW_ERROR, REPEATED_ERROR, FORGOT, FORGOT], np.int8)


def categorize(key: Ints, size: int, response: Ints, correct: Bools, told: Ints) -> Ints:
    """Give each trial its place in CATEGORIES.

    `key` numbers the pairs of unit and scenario, under `size`, and rows are in trial order.
    `told` is the row after which a trial's feedback was given, or the number of rows if never.

    A right response to a new scenario is exploitation. The paper's prose calls it exploration,
    but its Tables 1 and 2 do not.
    """
    answered = response != NONE
    wrong = np.flatnonzero(answered & ~correct)
    key_wrong, never = key.take(wrong), told.dtype.type(len(key))
    # Arithmetic is several times quicker than picking the right rows out.
    told_right = np.multiply(~(answered & correct), never)
    np.maximum(told_right, told, out=told_right)
    knew_answer = _earliest(key, size, told_right).take(key_wrong) < wrong
    attempt, attempts = pair_key(key_wrong, response.take(wrong))
    knew_error = _earliest(attempt, attempts, told.take(wrong)).take(attempt) < wrong
    category: Ints = ~answered * np.int8(MISSED)
    category[wrong] = _ERRORS.take(knew_answer * np.int8(2) + knew_error)
    return category


def returning(key: Ints, size: int, response: Ints, told: Ints) -> Bools:
    """Mark the responses to a scenario on which the person had already had feedback."""
    answered = response != NONE
    if not answered.all():
        told = np.where(answered, told, len(key))
    first_told = _earliest(key, size, told)
    returned: Bools = answered & (first_told.take(key) < np.arange(len(key), dtype=told.dtype))
    return returned


def _earliest(key: Ints, size: int, told: Ints) -> Ints:
    earliest = np.full(size, np.iinfo(told.dtype).max, told.dtype)
    np.minimum.at(earliest, key, told)
    return earliest


def contradicted(key: Ints, size: int, response: Ints, correct: Bools, answer: Ints) -> Bools:
    """Mark the keys with no one answer: two options were right, or one was right and wrong."""
    settled, several = settle(key, size, answer + correct * (response - answer))
    several[key[(settled.take(key) == response) & (response != NONE) & ~correct]] = True
    return several


def upper_group(values: Floats) -> Bools:
    """Split values in two with the least variance within the groups; mark the upper group.

    The paper names no algorithm. In one dimension the best two-means split is found exactly by
    trying every cut. Values that are all equal are all upper.
    """
    distinct, counts = np.unique(values, return_counts=True)
    if len(distinct) < 2:
        return np.ones(len(values), bool)
    below = np.cumsum(counts)[:-1]
    centred = np.cumsum((distinct - values.mean()) * counts)[:-1]
    between = centred**2 / (below * (len(values) - below))
    upper: Bools = values > distinct[between.argmax()]
    return upper
