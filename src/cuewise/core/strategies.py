"""What each strategy chooses in a scenario (Bryant, 2009)."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np

from cuewise.core.arrays import NONE, Bools, Floats, Ints, distinct_rows
from cuewise.core.bayes import Chances, posterior

CLASSIC = ("ttb", "add", "wadd", "bayes")
GRADED = ("ttb_graded", "bayes_graded")
WITHOUT_ERRORS = ("matching", "guess", "other")
"""The candidates that state each response's probability themselves, and have no error rate."""
NAMED = (*CLASSIC, *GRADED, *WITHOUT_ERRORS)
CUE = "cue:"
DEFAULT = "default"
TOLERANCE = 1e-9
MATCHING_FLOOR = 1e-3
"""The least probability that matching gives a response, so that one slip does not rule it out."""

Own = Mapping[str, Callable[[Ints], Bools]]
"""Users' strategies by name: each marks the options that it may choose in each scenario."""


@dataclass(frozen=True, eq=False)
class Estimated(Chances):
    """Chances counted from trials. Differences that are within their noise count as ties."""

    noise: float
    """The standard error of a validity."""


def estimated(levels: Ints, counts: Floats, sizes: Sequence[int], exact: bool = False) -> Chances:
    """Count chances from how often scenarios had each answer, as (scenarios, options).

    Unless the counts are `exact`, each option gets one more case, shaped like all the others.
    """
    tables = []
    for level, size in zip(levels.T, sizes, strict=True):
        seen = np.stack([np.bincount(level + 1, one, size + 1)[1:] for one in counts.T])
        usual = seen.sum(axis=0) + 0.5
        seen += usual / usual.sum() * (seen.sum(axis=1, keepdims=True) == 0 if exact else 1)
        tables.append(seen / seen.sum(axis=1, keepdims=True))
    cases = counts.sum(axis=0)
    noise = 0 if exact else float(np.sqrt((1 / cases[cases > 0]).mean() / 8))
    return Estimated(tuple(tables), cases / cases.sum(), noise)


def _slack(chances: Chances, errors: float, most: float) -> float:
    """Say how far apart two values may be and still tie: so many standard errors, up to a limit.

    Without the limit, a short log would turn every strategy into guessing.
    """
    noise = chances.noise if isinstance(chances, Estimated) else 0
    return max(min(errors * noise, most), TOLERANCE)


def _best(scores: Floats | Ints, slack: float = TOLERANCE) -> Bools:
    best: Bools = scores >= scores.max(axis=-1, keepdims=True) - slack
    return best


def _ranks(values: Floats | Ints) -> Ints:
    """Rank from 0, lowest first. Values that differ only by rounding share a rank."""
    order = np.argsort(values)
    ranks = np.empty(len(values), np.int64)
    ranks[order] = np.cumsum(np.diff(values[order], prepend=values[order[:1]]) > TOLERANCE)
    return ranks


def _favoured(chances: Chances) -> Bools:
    """Mark the options under which each level of each cue is likeliest; none if all tie."""
    # A level's standard error shrinks with the square root of its frequency.
    scale = np.sqrt(np.maximum(chances.flat.sum(axis=0) / 2, TOLERANCE))
    best = _best((chances.flat / scale).T, _slack(chances, 8, 0.12))
    return best & ~best.all(axis=1, keepdims=True)


def validities(chances: Chances) -> Floats:
    """Give how often each cue is right when it favours an option, were the options equally common.

    A cue that never favours one has the validity of a guess.
    """
    cues, telling = len(chances.sizes), chances.flat * _favoured(chances).any(axis=1)
    cue = np.repeat(np.arange(cues), chances.sizes)
    right, used = (np.bincount(cue, part, cues) for part in (telling.max(0), telling.sum(0)))
    return np.where(used > 0, right / np.maximum(used, 1e-300), 1 / len(chances.base_rates))


def cue_ranks(chances: Chances) -> Ints:
    """Rank the cues from 0, the most valid first. Those as valid as a rank's best share it."""
    valid, slack = validities(chances), _slack(chances, 4, 0.03)
    ranks, rank, best = np.empty(len(valid), np.int16), NONE, np.inf
    for cue in np.argsort(-valid):
        if valid[cue] < best - slack:
            rank, best = rank + 1, valid[cue]
        ranks[cue] = rank
    return ranks


@dataclass(frozen=True, eq=False)
class Signs:
    """What the cues of some scenarios say, as the strategies use it."""

    chances: Chances
    cues: Sequence[str]
    levels: Ints
    own: Own | None = None

    @cached_property
    def _said(self) -> tuple[Bools, Ints]:
        """The options that each level favours, and each (cue, scenario)'s row among those."""
        # NONE indexes the last row, which favours nothing.
        marks = np.vstack([_favoured(self.chances), np.zeros(len(self.chances.base_rates), bool)])
        starts = np.cumsum(self.chances.sizes) - self.chances.sizes
        return marks, np.where(self.levels == NONE, NONE, self.levels + starts).T

    @cached_property
    def votes(self) -> Bools:
        """The options that each cue favours, as (cues, scenarios, options)."""
        marks, rows = self._said
        return marks.take(rows, axis=0)

    @cached_property
    def ranks(self) -> Ints:
        """Each cue's rank."""
        return cue_ranks(self.chances)

    @cached_property
    def deciding_rank(self) -> Ints:
        """The rank of the most valid cue that favours an option; the last rank if none does."""
        marks, rows = self._said
        ranks = np.where(
            np.take(marks.any(axis=1), rows, axis=0), self.ranks[:, None], self.ranks.max()
        )
        deciding: Ints = ranks.min(axis=0)
        return deciding

    @cached_property
    def odds(self) -> Floats:
        """Each option's posterior probability; equal where the cues rule out every option."""
        odds = posterior(self.chances, self.levels)
        return np.where(odds.any(axis=1, keepdims=True), odds, 1 / odds.shape[1])

    @cached_property
    def classic(self) -> Bools:
        """The options that each of CLASSIC chooses, as (strategies, scenarios, options)."""
        deciding = self.ranks[:, None] == self.deciding_rank
        weighted = np.einsum("c,cso->so", validities(self.chances), self.votes)
        log_odds, summed = np.log(np.maximum(self.odds, 1e-300)), len(self.ranks) ** 0.5
        ttb = _best((self.votes & deciding[..., None]).sum(axis=0))
        add = _best(self.votes.sum(axis=0))
        wadd = _best(weighted, _slack(self.chances, 3 * summed, 0.1))
        bayes = _best(log_odds, _slack(self.chances, 20 * summed, 0.2))
        return np.stack([ttb, add, wadd, bayes])

    def chosen(self, name: str) -> Bools:
        """Mark the options that a strategy may choose. It guesses among several."""
        if self.own and name in self.own:
            marks = self.own[name](self.levels)
        elif name in WITHOUT_ERRORS:
            marks = np.zeros(self.votes.shape[1:], bool)
        elif name.startswith(CUE):
            marks = self.votes[self.cues.index(name.removeprefix(CUE))]
        else:
            marks = self.classic[CLASSIC.index(name.removesuffix("_graded"))]
        chosen: Bools = marks | (count_marks(marks) == 0)[:, None]
        return chosen

    def choices(self, name: str) -> Floats:
        """Give the probability of each response from someone who makes no errors."""
        return self.odds if name == "matching" else _evenly(self.chosen(name))

    def strain(self, name: str) -> Floats:
        """Give a number for each scenario that rises with the strategy's error rate there."""
        if name == "ttb_graded":
            return self.deciding_rank.astype(np.float64) + 1
        if name == "bayes_graded":
            runner_up = np.where(self.chosen(name), 0, self.odds).max(axis=1)
            strain: Floats = 2 * np.maximum(runner_up, 1e-300) / self.odds.max(axis=1)
            return strain
        return np.ones(len(self.levels))


def count_marks(marks: Bools) -> Ints:
    """Count the options marked. Along so short an axis, this is far quicker than `sum`."""
    counts: Ints = np.einsum("...o->...", marks.astype(np.int16))
    return counts


def _evenly(marks: Bools) -> Floats:
    shares: Floats = marks / np.maximum(count_marks(marks), 1)[..., None]
    return shares


def known_names(cues: Sequence[str]) -> list[str]:
    """List every strategy that can be named for a task with these cues."""
    return [*NAMED, *(CUE + cue for cue in cues)]


def priors(chances: Chances, cues: Sequence[str], names: Sequence[str] = ()) -> dict[str, float]:
    """Give the candidates and their prior probabilities, which are equal for those named.

    Without names, or for DEFAULT among them, the four classic strategies and guessing weigh as much
    as a named one. So do the rest together, without the most valid cue, which `ttb` follows.
    """
    weights = {}
    if not names or DEFAULT in names:
        top = cue_ranks(chances) == 0
        lesser = ~top | (top.sum() > 1)
        rest = ["matching", *(CUE + cue for cue in compress(cues, lesser)), "other"]
        weights = dict.fromkeys((*CLASSIC, "guess"), 1.0) | dict.fromkeys(rest, 1 / len(rest))
    weights |= {name: 1.0 for name in names if name != DEFAULT}
    total = sum(weights.values())
    return {name: weight / total for name, weight in weights.items()}


def predict(
    name: str, chances: Chances, cues: Sequence[str], levels: Ints, error: float = 0.0
) -> Floats:
    """Give the probability of each response of a strategy's follower, as (scenarios, options).

    An error is any option that the strategy does not choose. `ttb_graded` errs at the rate times
    its deciding cue's place, and `bayes_graded` at twice the rate times the runner-up's odds
    against the best option; neither more often than one time in two.

    >>> chances = Chances((np.array([[0.9, 0.1], [0.1, 0.9]]),), np.array([0.5, 0.5]))
    >>> predict("ttb", chances, ["nose"], np.array([[1], [NONE]]), error=0.25).tolist()
    [[0.25, 0.75], [0.5, 0.5]]
    """
    signs = Signs(chances, cues, levels)
    choices = signs.choices(name)
    if name in WITHOUT_ERRORS:
        return choices
    slips = _evenly(choices == 0)
    rate = np.minimum(error * signs.strain(name), max(error, 0.5)) * slips.any(axis=1)
    mixed: Floats = choices + rate[:, None] * (slips - choices)
    return mixed


@dataclass(frozen=True, eq=False)
class Predictions:
    """What some candidates predict in some scenarios.

    A response to a scenario is an item, numbered `scenario * options + option`.
    """

    signs: Signs
    names: tuple[str, ...]
    prior: Floats

    @property
    def options(self) -> int:
        """The number of options."""
        return len(self.signs.chances.base_rates)

    @cached_property
    def chosen(self) -> Bools:
        """The options that may be chosen without error, as (candidates, scenarios, options)."""
        return np.stack([self.signs.chosen(name) for name in self.names])

    @cached_property
    def marks(self) -> Bools:
        """The items that depart from each candidate, and those that follow it."""
        return departing(self.chosen)

    @cached_property
    def spread(self) -> Floats:
        """The log of each item's share of a candidate's choices, or of its errors."""
        sizes = count_marks(self.chosen)[..., None]
        ways = np.where(self.chosen, sizes, self.options - sizes)
        spread: Floats = -np.log(np.arange(self.options + 1).clip(1))[ways]
        if "matching" in self.names:
            floored = np.maximum(self.signs.odds, MATCHING_FLOOR)
            spread[self.names.index("matching")] = np.log(floored / floored.sum(1, keepdims=True))
        return spread.reshape(len(self.names), -1)

    @cached_property
    def rates(self) -> dict[str, Ints]:
        """Which of a graded candidate's ordered error rates applies in each scenario, or NONE."""
        return {
            name: np.where(marks.all(axis=1), NONE, _ranks(np.log(self.signs.strain(name))))
            for name, marks in zip(self.names, self.chosen, strict=True)
            if name in GRADED
        }

    @cached_property
    def kinds(self) -> Ints:
        """A number for each item, which its mirror images share: `type * options + place`.

        Scenarios are of one type if the candidates predict the same in them, but for the labels.
        """
        parts = list(np.packbits(self.chosen.reshape(len(self.names), -1), axis=0))
        if "matching" in self.names:
            parts.append(_ranks(self.signs.odds.ravel()))
        roles = distinct_rows(np.stack(parts).T)[1].reshape(-1, self.options)
        types = distinct_rows(np.column_stack([np.sort(roles, axis=1), *self.rates.values()]))[1]
        places = np.argsort(np.argsort(roles, axis=1, kind="stable"), axis=1)
        kinds: Ints = (types[:, None] * self.options + places).ravel()
        return kinds

    @cached_property
    def twins(self) -> Ints:
        """For each candidate, the first one that no responses could tell from it."""
        first: dict[object, int] = {}
        found = []
        for row, name in enumerate(self.names):
            rates = self.rates.get(name, np.zeros(len(self.signs.levels), int))
            rates = rates[~self.chosen[row].all(axis=1)]
            parts = self.chosen[row], np.exp(self.spread[row]).round(9), _ranks(rates)
            key = name if name == "other" else tuple(part.tobytes() for part in parts)
            found.append(first.setdefault(key, row))
        return np.array(found)


def departing(chosen: Bools) -> Bools:
    """Mark the items that depart from each candidate's choices, and those that follow them.

    Where a candidate guesses among all the options, an item does neither.
    """
    decides = (count_marks(chosen) < chosen.shape[2])[..., None]
    return np.stack([~chosen, decides & chosen]).reshape(2, len(chosen), -1)


def predictions(
    chances: Chances,
    cues: Sequence[str],
    levels: Ints,
    names: Sequence[str] = (),
    own: Own | None = None,
) -> Predictions:
    """Work out what the named candidates predict, or else the default ones."""
    prior = priors(chances, cues, names)
    return Predictions(Signs(chances, cues, levels, own), tuple(prior), np.array([*prior.values()]))
