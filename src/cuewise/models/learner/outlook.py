"""From the filter's beliefs to accuracies: a person's skill now, and their forecast."""

from collections.abc import Sequence
from copy import copy
from typing import NamedTuple, Self

import numpy as np
from scipy.special import betaincinv, logit, ndtr, ndtri

from cuewise.core.arrays import Bools, Floats, Ints, sums
from cuewise.models.learner import priors
from cuewise.models.learner.class_fit import ClassFit
from cuewise.models.learner.following import Usual, follow
from cuewise.models.learner.person import flattening
from cuewise.models.learner.ridge import logistic
from cuewise.models.learner.shares import Shares, divide
from cuewise.models.learner.trials import Trials

TAIL = 0.05
"""The probability on each side of an interval."""
_GAIN_DOUBT = 1.3
"""A person's coming gain has this standard deviation, as a multiple of their class's."""
_LONGEST_LAG = 30
"""The most trials by which the responses are taken to lag behind a person's skill."""
_LONGEST_DRIFT = 500
"""People do not wander for ever, so a forecast allows for no more trials of drift than this."""
_USUAL_INFORMATION = 0.15
"""What one trial says about log odds: p (1 - p), at an accuracy near 0.8."""
_SUREST, _LEAST_SPREAD = 0.995, 0.1


class Accuracy(NamedTuple):
    """What is believed of each unit's accuracy: its log odds are normal."""

    centre: Floats
    spread: Floats

    @property
    def mean(self) -> Floats:
        """The accuracy to expect."""
        return logistic(self.centre * flattening(self.spread**2))

    def interval(self) -> tuple[Floats, Floats]:
        """Give the range that holds it."""
        reach = ndtri(1 - TAIL) * self.spread
        return logistic(self.centre - reach), logistic(self.centre + reach)

    def observed_interval(self, luck: Floats) -> tuple[Floats, Floats]:
        """Give the range that holds a share right, whose `luck` has this variance."""
        mean = self.mean
        doubt = (logistic(self.centre + self.spread) - logistic(self.centre - self.spread)) / 2
        weight = np.maximum(mean * (1 - mean) / (luck + doubt**2) - 1, 0.1)
        low, high = (
            betaincinv(mean * weight, (1 - mean) * weight, share) for share in (TAIL, 1 - TAIL)
        )
        return np.minimum(low, mean), np.maximum(high, mean)

    def chance_under(self, accuracy: Floats | float) -> Floats:
        """Give the probability that the true accuracy is lower than this."""
        chance: Floats = ndtr((logit(accuracy) - self.centre) / self.spread)
        return chance


class Forecast(NamedTuple):
    """Each unit's accuracy over some trials to come, and the range of what will be observed."""

    accuracy: Accuracy
    low: Floats
    high: Floats


class Outlook:
    """Everyone's accuracy over the task's scenarios, weighted as in the `typical` trials."""

    def __init__(self, trials: Trials, fit: ClassFit, usual: Usual, typical: Bools) -> None:
        followed = follow(trials, usual, fit.variances)
        self._trials, self._variances, self._level = trials, fit.variances, followed.level
        self._taught = sums(trials.unit, trials.taught)
        met, self._as_if_unmet, unmet = divide(trials, fit, usual, followed, typical)
        self._shares = met, unmet
        by_topic = unmet.weight + sums(met.cell, met.weight, len(unmet.cell))
        self._topic_weights = by_topic.reshape(len(self._taught), -1)
        # An error in the level is made up for in the offsets, so their variances do not add up.
        offsets = np.full(len(unmet.cell), fit.variances.topic)
        offsets[trials.unit * trials.topic.size + trials.topic.key] = followed.topic.variance[
            trials.unit_topic.key
        ]
        self._variance = np.maximum(
            followed.level.variance, sums(unmet.unit, by_topic**2 * offsets)
        )

    def on_new_scenarios(self, units: Bools, repeated: Bools | bool = False) -> Self:
        """Give the outlook in which the marked units gain nothing from the scenarios met so far.

        Where the new ones will be `repeated`, they gain as much from that as they usually have.
        """
        if not self._variances.scenario or not units.any():
            return self
        (met, unmet), changed = self._shares, copy(self)
        trials, marked = self._trials, units[met.unit]
        usual = repeated * sums(trials.unit, np.log1p(trials.meetings)) / trials.lengths

        def without_memory(shares: Shares) -> Shares:
            lost = shares.recall * units[shares.unit]
            start = shares.start + lost * usual[shares.unit]
            return shares._replace(start=start, recall=shares.recall - lost)

        columns = (np.where(marked, *pair) for pair in zip(self._as_if_unmet, met, strict=True))
        changed._shares = without_memory(Shares._make(columns)), without_memory(unmet)
        return changed

    def skill(self) -> Accuracy:
        """Give each unit's accuracy now, which may have moved ahead of their responses."""
        lag = np.minimum(self._taught / 4, _LONGEST_LAG)
        gain = priors.practice(self._taught + lag) - priors.practice(self._taught)
        variance = self._variance_ahead(lag, gain)
        return self._accuracy(self._shares, 0 * self._taught, self._level.mean, variance)

    def skill_by_topic(self) -> Floats:
        """Give the (units, topics) accuracies now; NaN on a topic that is not practised."""
        weighted = self._weighted(self._shares, 0 * self._taught, self._level.mean)
        return weighted / np.where(self._topic_weights > 0, self._topic_weights, np.nan)

    def forecast(self, trials: Ints, ahead: Floats, taught: Bools) -> Forecast:
        """Forecast so many trials, whose middle is `ahead`. `taught` says if there is feedback."""
        shares, level = self._still_to_come(ahead), self._level
        gain = priors.practice(self._taught + ahead * taught) - priors.practice(self._taught)
        variance = self._variance_ahead(ahead, gain)
        accuracy = self._accuracy(shares, ahead * taught, level.mean + gain * level.pace, variance)
        # Which scenarios come is part of the luck, unless the trials go through all of them. Then
        # only the mean of p (1 - p) is left, which is how fast accuracy changes with the level.
        gone_through = trials * sum(
            sums(each.unit, each.weight * each.frequency) for each in shares
        )
        left = np.minimum(accuracy.spread / np.sqrt(variance), 1)
        luck = (1 - np.minimum(gone_through, 1) * (1 - left)) * accuracy.mean * (1 - accuracy.mean)
        low, high = accuracy.observed_interval(luck / (trials + 1))
        # All wrong and all right do happen, though a beta distribution never quite gets there.
        low[low * trials < 0.5], high[(1 - high) * trials < 0.5] = 0, 1
        # Nor is anyone so sure of either that one trial could not go the other way.
        return Forecast(accuracy, np.minimum(low, 1 - 1 / trials), np.maximum(high, 1 / trials))

    def _still_to_come(self, ahead: Floats) -> Sequence[Shares]:
        """Where scenarios do not come back, the trials ahead will show those that are unmet."""
        if self._variances.scenario:
            return self._shares
        met, unmet = self._shares
        met = met._replace(weight=met.weight / (1 + ahead[met.unit]))
        total = sums(met.unit, met.weight) + sums(unmet.unit, unmet.weight)
        return [
            each._replace(
                weight=each.weight / total[each.unit], frequency=each.frequency / total[each.unit]
            )
            for each in (met, unmet)
        ]

    def _variance_ahead(self, ahead: Floats, gain: Floats) -> Floats:
        """Add to the level's variance what may drift, and what is unknown of the gain to come."""
        trials, level, variances = self._trials, self._level, self._variances
        topic_drift = variances.topic_drift * (self._topic_weights**3).sum(axis=1)
        # The class's own pace is in doubt while it has few trials.
        count, total, squares = (sums(trials.condition.key, trials.practice**n) for n in range(3))
        information = _USUAL_INFORMATION * (squares - total**2 / np.maximum(count, 1))
        class_doubt = (
            1 / (information + priors.PACE_SPREAD**-2)[trials.condition.key[trials.starts]]
        )
        pace = sum(
            sums(each.unit, each.weight * (each.pace + each.recall)) for each in self._shares
        )
        pace_variance = level.pace_variance + class_doubt + (_GAIN_DOUBT * pace) ** 2
        moved = 2 * gain * level.covariance + gain**2 * pace_variance
        drifted = np.minimum(ahead, _LONGEST_DRIFT) * (variances.level_drift + topic_drift)
        variance: Floats = self._variance + moved + drifted
        return variance

    def _accuracy(
        self, shares: Sequence[Shares], more: Floats, level: Floats, variance: Floats
    ) -> Accuracy:
        low, high = (
            logit(np.clip(self._weighted(shares, more, shifted).sum(axis=1), 1 - _SUREST, _SUREST))
            for shifted in (level - np.sqrt(variance), level + np.sqrt(variance))
        )
        return Accuracy((low + high) / 2, np.maximum((high - low) / 2, _LEAST_SPREAD))

    def _weighted(self, shares: Sequence[Shares], more: Floats, level: Floats) -> Floats:
        """Give what each topic adds to each unit's accuracy, after more trials with feedback."""
        practice, total = priors.practice(self._taught + more), np.zeros(self._topic_weights.size)
        for each in shares:
            recalled = each.recall * np.log1p(each.meetings + each.frequency * more[each.unit])
            odds = each.start + each.pace * practice[each.unit] + recalled + level[each.unit]
            right = logistic(odds * flattening(each.doubt))
            total += sums(each.cell, each.weight * right, len(total))
        return total.reshape(self._topic_weights.shape)
