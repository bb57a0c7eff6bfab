"""What each strategy chooses in a scenario (Bryant, 2009)."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cuewise.core.arrays import NONE, Bools, Floats, Ints, distinct_rows
from cuewise.core.bayes import Chances, posterior

CLASSIC = ("ttb", "add", "wadd", "bayes")
GRADED = ("ttb_graded", "bayes_graded")
WITHOUT_ERRORS = ("matching", "guess", "other")
"""The candidates that state each response's probability themselves, and have no error rate."""
NAMED = (*CLASSIC, *GRADED, *WITHOUT_ERRORS)
CUE = "cue:"
TOLERANCE = 1e-9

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


def _ranks(values: Floats | Ints, slack: float = TOLERANCE) -> Ints:
    """Rank from 0, lowest first. Neighbours within the slack share a rank."""
    order = np.argsort(values)
    ranks = np.empty(len(values), np.int64)
    ranks[order] = np.cumsum(np.diff(values[order], prepend=values[order[:1]]) > slack)
    return ranks


def _favoured(chances: Chances) -> list[Bools]:
    """For each cue, mark the options under which each level is likeliest; none if all tie."""
    marks = []
    for table in chances.tables:
        # A level's standard error shrinks with the square root of its frequency.
        scale = np.sqrt(np.maximum(table.sum(axis=0) / 2, TOLERANCE))
        best = _best((table / scale).T, _slack(chances, 8, 0.12))
        marks.append(best & ~best.all(axis=1, keepdims=True))
    return marks


def validities(chances: Chances) -> Floats:
    """Give how often each cue is right when it favours an option, were the options equally common.

    A cue that never favours one has the validity of a guess.
    """
    found = np.full(len(chances.tables), 1 / len(chances.base_rates))
    for cue, (table, marks) in enumerate(zip(chances.tables, _favoured(chances), strict=True)):
        telling = table[:, marks.any(axis=1)]
        if telling.size:
            found[cue] = telling.max(axis=0).sum() / telling.sum()
    return found


def cue_ranks(chances: Chances) -> Ints:
    """Rank the cues from 0, the most valid first. Equally valid cues share a rank."""
    return _ranks(-validities(chances), _slack(chances, 4, 0.03))


@dataclass(frozen=True, eq=False)
class Signs:
    """What the cues of some scenarios say, as the strategies use it."""

    chances: Chances
    cues: Sequence[str]
    levels: Ints
    own: Own | None = None

    @cached_property
    def votes(self) -> Bools:
        """The options that each cue favours, as (cues, scenarios, options)."""
        # NONE indexes the last row, which favours nothing.
        silent = np.zeros(len(self.chances.base_rates), bool)
        by_cue = zip(_favoured(self.chances), self.levels.T, strict=True)
        return np.stack([np.vstack([marks, silent])[level] for marks, level in by_cue])

    @cached_property
    def ranks(self) -> Ints:
        """Each cue's rank."""
        return cue_ranks(self.chances)

    @cached_property
    def deciding_rank(self) -> Ints:
        """The rank of the most valid cue that favours an option; the last rank if none does."""
        ranks = np.where(self.votes.any(axis=2), self.ranks[:, None], self.ranks.max())
        deciding: Ints = ranks.min(axis=0)
        return deciding

    @cached_property
    def odds(self) -> Floats:
        """Each option's posterior probability; equal where the cues rule out every option."""
        odds = posterior(self.chances, self.levels)
        return np.where(odds.any(axis=1, keepdims=True), odds, 1 / odds.shape[1])

    @cached_property
    def log_odds(self) -> Floats:
        """The logarithm of `odds`, kept finite."""
        return np.log(np.maximum(self.odds, 1e-300))

    def chosen(self, name: str) -> Bools:
        """Mark the options that a strategy chooses. It guesses among several."""
        if self.own and name in self.own:
            return self.own[name](self.levels)
        match name.removesuffix("_graded"):
            case "ttb":
                deciding = self.ranks[:, None] == self.deciding_rank
                return _best((self.votes & deciding[..., None]).sum(axis=0))
            case "add":
                return _best(self.votes.sum(axis=0))
            case "wadd":
                weighted = np.einsum("c,cso->so", validities(self.chances), self.votes)
                return _best(weighted, _slack(self.chances, 3 * len(self.ranks) ** 0.5, 0.1))
            case "bayes" | "matching":
                return _best(self.log_odds, _slack(self.chances, 20 * len(self.ranks) ** 0.5, 0.2))
            case "guess" | "other":
                return np.ones(self.votes.shape[1:], bool)
        return _best(self.votes[self.cues.index(name.removeprefix(CUE))].astype(np.int8))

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


def _evenly(marks: Bools) -> Floats:
    shares: Floats = marks / np.maximum(marks.sum(axis=-1, keepdims=True), 1)
    return shares


def known_names(cues: Sequence[str]) -> list[str]:
    """List every strategy that can be named for a task with these cues."""
    return [*NAMED, *(CUE + cue for cue in cues)]


def default_candidates(chances: Chances, cues: Sequence[str]) -> dict[str, float]:
    """Give the default candidates and their prior probabilities.

    The four classic strategies and guessing get a sixth each. The rest share the last sixth,
    without the single most valid cue, which is what `ttb` follows.
    """
    first = cue_ranks(chances) == 0
    single = [CUE + cue for cue, top in zip(cues, first, strict=True) if not top or first.sum() > 1]
    rest = ["matching", *single, "other"]
    return dict.fromkeys((*CLASSIC, "guess"), 1 / 6) | dict.fromkeys(rest, 1 / 6 / len(rest))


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
    """What some candidates predict in some scenarios."""

    names: tuple[str, ...]
    prior: Floats
    choices: Floats
    """The probability of each response without errors, as (candidates, scenarios, options)."""
    grades: Ints
    """Which of its ordered error rates applies, as (candidates, scenarios); NONE in a guess."""
    kinds: Ints
    """A number for each (scenario, option) that mirror images share: `type * options + place`."""

    def only(self, scenarios: Ints) -> "Predictions":
        """Keep some of the scenarios."""
        options = self.choices.shape[2]
        types, places = np.divmod(self.kinds[scenarios], options)
        kinds = np.searchsorted(np.unique(types), types) * options + places
        return Predictions(
            self.names, self.prior, self.choices[:, scenarios], self.grades[:, scenarios], kinds
        )

    @cached_property
    def twins(self) -> Ints:
        """For each candidate, the first one that no responses could tell from it."""
        first: dict[bytes, int] = {}
        keys = [
            b"" if name == "other" else choices.round(9).tobytes() + _ranks(grades).tobytes()
            for name, choices, grades in zip(self.names, self.choices, self.grades, strict=True)
        ]
        return np.array([first.setdefault(key, row) for row, key in enumerate(keys)])


def _kinds(names: Sequence[str], choices: Floats, grades: Ints) -> Ints:
    """Find the types: scenarios in which the candidates predict the same, but for the labels."""
    _, scenarios, options = choices.shape
    parts: list[Ints] = list(np.packbits(choices > 0, axis=0).reshape(-1, scenarios * options))
    if "matching" in names:
        parts.append(_ranks(choices[names.index("matching")].ravel()))
    roles = distinct_rows(np.stack(parts).T)[1].reshape(scenarios, options)
    graded = grades[[name in GRADED for name in names]]
    types = distinct_rows(np.hstack([np.sort(roles, axis=1), graded.T]))[1]
    places = np.argsort(np.argsort(roles, axis=1, kind="stable"), axis=1)
    kinds: Ints = types[:, None] * options + places
    return kinds


def predictions(
    chances: Chances,
    cues: Sequence[str],
    levels: Ints,
    names: Sequence[str] = (),
    own: Own | None = None,
) -> Predictions:
    """Work out what the named candidates predict, with equal priors; or else the default ones."""
    priors = {name: 1 / len(set(names)) for name in names} or default_candidates(chances, cues)
    signs = Signs(chances, cues, levels, own)
    choices = np.stack([signs.choices(name) for name in priors])
    grades = np.zeros(choices.shape[:2], np.int64)
    for row, name in enumerate(priors):
        if name in GRADED:
            grades[row] = _ranks(np.log(signs.strain(name)))
        grades[row, choices[row].all(axis=1) | (name in WITHOUT_ERRORS)] = NONE
    prior = np.array(list(priors.values()))
    names = tuple(priors)
    return Predictions(names, prior, choices, grades, _kinds(names, choices, grades))
