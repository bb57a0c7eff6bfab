"""The two aids that learn, on arrays: the default, and Dodson's self-adapting rule."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from cuewise.core.arrays import NONE, Floats, Ints, tally
from cuewise.core.bayes import Chances, Evidence, blocks, dodson, log_likelihood, normalized

DECAYS = np.array([1, 0.995, 0.98])
SMOOTHINGS = np.array([1 / 64, 1 / 8, 1 / 2, 2, 8, 32])
POWERS = np.array([0.25, 0.35, 0.5, 0.7, 1, 1.4, 2])
DODSON_K = 0.5
_SAMPLE = 2000
_NEGLIGIBLE = 1e-5
_AGREEING = 0.02


class _Aid:
    def __init__(self, options: int, sizes: Sequence[int] | Ints) -> None:
        self.options = options
        self.sizes = np.asarray(sizes, int)
        self.starts = np.cumsum(self.sizes) - self.sizes
        self.cue = np.repeat(np.arange(len(self.sizes)), self.sizes)
        """The cue of each of all cues' levels."""

    def _evidence(self, cases: Evidence | Ints) -> Evidence:
        return cases if isinstance(cases, Evidence) else Evidence(self.sizes, np.asarray(cases))

    def _by_cue(self, values: Floats, axis: int = -1) -> Floats:
        return np.add.reduceat(values, self.starts, axis=axis)

    def _chances(self, flat: Floats, base_rates: Floats) -> Chances:
        spans = zip(self.starts.tolist(), self.sizes.tolist(), strict=True)
        return Chances(tuple(flat[:, start : start + size] for start, size in spans), base_rates)


def _schedule(answers: Ints, told: Ints) -> tuple[Ints, Ints]:
    """Order the cases as they are learned, and count those learned before each is answered."""
    known = np.flatnonzero((answers != NONE) & (told != NONE))
    lessons = known[np.argsort(told[known], kind="stable")]
    return lessons, np.searchsorted(told[lessons], np.arange(len(answers)))


@dataclass(frozen=True)
class _Mixture:
    """The members that matter: their distinct tables, and each one's table, power and weight."""

    tables: Floats
    table: Ints
    power: Floats
    weight: Floats


class Learner(_Aid):
    """The default aid: Bayes' rule on counts, averaged over decays, smoothings and powers.

    Each member is weighted by exp(-its log loss so far), on cases that it had not yet learned.
    """

    def __init__(
        self, options: int, sizes: Sequence[int] | Ints, base_rates: Floats | None = None
    ) -> None:
        super().__init__(options, sizes)
        self.base_rates = base_rates
        self.declared = np.full(len(self.cue), np.nan)
        """rho where it is declared."""
        self.counts = np.zeros((len(DECAYS), options, len(self.cue)))
        self.cases = np.zeros(options)
        self.losses = np.zeros((len(DECAYS), len(SMOOTHINGS), len(POWERS)))
        self._mixture: _Mixture | None = None
        # An option's counts fade only as its own new cases replace them, so that a rare option,
        # or one that a sorted file lists first, is not forgotten.
        self._fade = DECAYS[:, None] ** options

    def predict(self, cases: Evidence | Ints) -> Floats:
        """Give the options' probabilities, as (cases, options)."""
        evidence, mix = self._evidence(cases), self._mix()
        flat, prior = mix.tables.reshape(-1, len(self.cue)), np.log(self._rates(self.cases))
        neutral = self.neutral if evidence.reports else None
        found = np.empty((len(evidence), self.options))
        for rows in blocks(len(evidence), self.options * len(mix.weight)):
            logs = log_likelihood(flat, evidence[rows], neutral).T
            logs = logs.reshape(len(mix.tables), self.options, -1).take(mix.table, axis=0)
            members = normalized(logs * mix.power[:, None, None] + prior[:, None], axis=1)
            found[rows] = np.tensordot(mix.weight, members, 1).T
        return found

    def learn(self, cases: Evidence | Ints, answers: Sequence[int] | Ints) -> None:
        """Learn cases one by one, scoring each member on a case before it learns it."""
        evidence, lessons = self._evidence(cases), np.asarray(answers, int)
        for rows in blocks(len(lessons), self.counts.size):
            self._follow(evidence[rows], lessons[rows])

    def learn_batch(self, evidence: Evidence, answers: Ints) -> None:
        """Learn cases that have no order, scoring each member on each case left out in turn."""
        fresh = np.bincount(answers, minlength=self.options)
        self.counts *= (self._fade**fresh)[..., None]
        self.counts += _totals(evidence, answers, self.options)
        # Until there is something older to forget, the decays all agree.
        counts = self.counts if self.cases.any() else self.counts[:1]
        self.cases += fresh
        sample = np.arange(len(answers))
        if len(sample) > _SAMPLE:
            sample = np.random.default_rng(0).choice(len(sample), _SAMPLE, replace=False)
        for rows in blocks(len(sample), counts.size):
            spread, answer = evidence[sample[rows]].spread(), answers[sample[rows]]
            own = np.equal.outer(answer, np.arange(self.options))
            others = np.maximum(counts - own[:, None, :, None] * spread[:, None, None, :], 0)
            members = self._members(others, self.cases - own, spread)
            self.losses += _losses(members, answer).sum(axis=0) * len(answers) / len(sample)
        self._mixture = None

    def replay(self, evidence: Evidence, answers: Ints, told: Ints) -> Floats:
        """Answer cases in order, learning each one's answer just after answering case `told`."""
        lessons, learned = _schedule(answers, told)
        found = np.empty((len(evidence), self.options))
        for step in blocks(len(lessons), self.counts.size):
            taught = lessons[step]
            counts, cases, losses, members = self._follow(evidence[taught], answers[taught])
            weights = normalized(-losses.reshape(len(taught), 1, -1))
            asked = np.arange(*np.searchsorted(learned, [step.start, step.start + len(taught)]))
            for rows in blocks(len(asked), self.counts.size):
                case = asked[rows]
                state = learned[case] - step.start
                if np.array_equal(taught[state], case):
                    answered = members[state]
                else:
                    answered = self._members(counts[state], cases[state], evidence[case].spread())
                answered = answered.reshape(len(case), -1, self.options)
                found[case] = (weights[state] @ answered)[:, 0]
        rest = slice(np.searchsorted(learned, len(lessons)), None)
        found[rest] = self.predict(evidence[rest])
        return found

    @property
    def chances(self) -> Chances:
        """The members' mean chances."""
        mix = self._mix()
        flat = np.tensordot(np.bincount(mix.table, mix.weight, len(mix.tables)), mix.tables, 1)
        return self._chances(flat / self._by_cue(flat)[:, self.cue], self._rates(self.cases))

    @property
    def power(self) -> float:
        """The members' mean τ: below 1 where the cues have proved to repeat each other."""
        return float(self._mix().power @ self._mix().weight)

    @property
    def neutral(self) -> Floats:
        """rho: what an observer reports having seen nothing."""
        return self._neutral(self.counts[0].sum(axis=0))

    def _neutral(self, pooled: Floats) -> Floats:
        # The floor keeps a level that has hardly been reported from swamping the others.
        seen = np.maximum(self._by_cue(pooled), 1)[..., self.cue]
        mean = np.maximum(pooled, 1 / self.sizes[self.cue]) / seen
        return np.where(np.isnan(self.declared), mean, self.declared)

    def _rates(self, cases: Floats) -> Floats:
        rates = cases + 1 if self.base_rates is None else np.ones_like(cases) * self.base_rates
        return rates / rates.sum(axis=-1, keepdims=True)  # type: ignore[no-any-return]

    def _usual(self, counts: Floats) -> tuple[Floats, Floats]:
        """Give m, the levels' shares whatever the option, and 1 for each level that was met."""
        pooled = counts.sum(axis=-2)
        usual = (pooled + 1) / (self._by_cue(pooled) + self.sizes)[..., self.cue]
        return usual, (pooled[..., :1, :] > 1e-9).astype(float)

    def _follow(self, evidence: Evidence, answers: Ints) -> tuple[Floats, Floats, Floats, Floats]:
        """Learn cases in turn. Give the counts, cases, losses and members' answers before each."""
        spread = evidence.spread()
        counts = np.empty((len(answers), *self.counts.shape))
        for case, answer in enumerate(answers.tolist()):
            counts[case] = self.counts
            self.counts[:, answer] = self.counts[:, answer] * self._fade + spread[case]
        own = np.equal.outer(answers, np.arange(self.options))
        cases = self.cases + own.cumsum(axis=0) - own
        members = self._members(counts, cases, spread)
        lost = _losses(members, answers)
        losses = self.losses + lost.cumsum(axis=0)
        self.cases, self.losses, self._mixture = cases[-1] + own[-1], losses[-1], None
        return counts, cases, losses - lost, members

    def _members(self, counts: Floats, cases: Floats, spread: Floats) -> Floats:
        """Answer each case from its own counts, as (cases, decays, smoothings, powers, options).

        Σ θ r / rho is (Σ n r / rho + s Σ m r / rho) / (Σ n + s), which spares a table for each s.
        """
        usual, met = self._usual(counts)
        ratio = (spread / self._neutral(counts[:, 0].sum(axis=1)))[:, None]
        own = self._by_cue(counts * (ratio * met)[:, :, None])
        seen = self._by_cue(counts)
        shared = self._by_cue(usual * ratio)[:, :, None]
        # A level never met is as likely under every option, and so is a cue not observed.
        unobserved = shared == 0
        own += seen * (self._by_cue(usual * ratio * (1 - met))[:, :, None] + unobserved)
        s = SMOOTHINGS[:, None, None, None, None]
        logs = np.log((own + s * (shared + unobserved)) / (seen + s)) @ np.ones(len(self.sizes))
        odds = np.multiply.outer(POWERS, logs.transpose(3, 1, 2, 0).copy())
        odds += np.log(self._rates(cases)).T[:, :, None, None]
        return normalized(odds, axis=1).transpose(2, 3, 4, 0, 1)

    def _mix(self) -> _Mixture:
        """Drop members of negligible weight, and merge the tables that agree with the best one."""
        if self._mixture is None:
            weights = normalized(-self.losses.ravel()).reshape(-1, len(POWERS))
            weights[weights < _NEGLIGIBLE] = 0
            kept = np.flatnonzero(weights.any(axis=1))
            decay, s = kept // len(SMOOTHINGS), SMOOTHINGS[kept % len(SMOOTHINGS), None, None]
            usual, met = self._usual(self.counts)
            usual, seen = usual[decay, None], self._by_cue(self.counts)[..., self.cue][decay]
            tables = np.where(met, (self.counts[decay] + s * usual) / (seen + s), usual)
            weights = weights[kept]
            shares = weights.sum(axis=1)
            best = shares.argmax()
            near = np.abs(tables - tables[best]).sum(axis=2).max(axis=1) < _AGREEING
            merged = np.tensordot(shares[near] / shares[near].sum(), tables[near], 1)
            weights = np.vstack([weights[near].sum(axis=0), weights[~near]])
            table, power = np.nonzero(weights)
            self._mixture = _Mixture(
                np.concatenate([merged[None], tables[~near]]),
                table,
                POWERS[power],
                weights[table, power] / weights.sum(),
            )
        return self._mixture


def _losses(members: Floats, answers: Ints) -> Floats:
    return -np.log(np.maximum(members[np.arange(len(answers)), ..., answers], 1e-300))


def _totals(evidence: Evidence, answers: Ints, options: int) -> Floats:
    """Add up the cases' reports by option, as (options, all cues' levels)."""
    totals = np.empty((options, evidence.sizes.sum()))
    for cue, size in enumerate(evidence.sizes):
        if cue in evidence.reports:
            sums = [np.bincount(answers, level, options) for level in evidence.reports[cue].T]
            totals[:, evidence.span(cue)] = np.transpose(sums)
        else:
            counted = tally(answers, options, evidence.levels[:, cue] - NONE, size + 1)
            totals[:, evidence.span(cue)] = counted[:, 1:]
    return totals


class DodsonLearner(_Aid):
    """Dodson's self-adapting rule: Equations 2 to 4 of Schum, Goldstein and Southard (1965)."""

    def __init__(
        self, options: int, sizes: Sequence[int] | Ints, base_rates: Floats | None = None
    ) -> None:
        super().__init__(options, sizes)
        self.base_rates = np.full(options, 1 / options) if base_rates is None else base_rates
        self.flat = np.tile(1 / self.sizes[self.cue], (options, 1))

    @property
    def chances(self) -> Chances:
        """The chances learned so far."""
        return self._chances(self.flat, self.base_rates)

    def predict(self, cases: Evidence | Ints) -> Floats:
        """Give the options' probabilities by Equation 2, as (cases, options)."""
        return dodson(self.chances, self._evidence(cases))

    def learn(
        self, cases: Evidence | Ints, answers: Sequence[int] | Ints, given: Floats | None = None
    ) -> None:
        """Learn cases one by one by Equations 3 and 4.

        `given` holds the probabilities that were given at the time; without it, each case is
        answered just before it is learned.
        """
        evidence, lessons = self._evidence(cases), np.asarray(answers, int)
        if given is None:
            self.replay(evidence, lessons, np.arange(len(lessons)))
            return
        spread = evidence.spread()
        observed = self._by_cue(spread)[:, self.cue] > 0
        for case, answer in enumerate(lessons.tolist()):
            step = DODSON_K * (given[case, answer] - 1) ** 2 * observed[case]
            self.flat[answer] = (self.flat[answer] + step * spread[case]) / (1 + step)

    learn_batch = learn

    def replay(self, evidence: Evidence, answers: Ints, told: Ints) -> Floats:
        """Answer cases in order, learning each one's answer just after answering case `told`."""
        lessons, learned = _schedule(answers, told)
        found = np.empty((len(evidence), self.options))
        edges = [*np.flatnonzero(np.diff(learned, prepend=NONE)).tolist(), len(evidence)]
        learned = np.append(learned, len(lessons))
        for start, end in pairwise(edges):
            found[start:end] = self.predict(evidence[start:end])
            taught = lessons[learned[start] : learned[end]]
            self.learn(evidence[taught], answers[taught], found[taught])
        return found
