"""The exact integrals, against SciPy and against exact fractions."""

from fractions import Fraction
from math import comb, factorial, log

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, special, stats

from cuewise.core.arrays import NONE
from cuewise.core.bayes import Chances
from cuewise.core.information import next_scenario
from cuewise.core.strategies import CLASSIC, predict, predictions
from cuewise.core.strategy_design import contrast_types, likely_scenarios
from cuewise.core.strategy_fit import Tally, class_shares, log_likelihoods, ordered_integral

TABLE_1 = Chances(
    tuple(np.array([[p, 1 - p], [1 - p, p]]) for p in (0.9, 0.6, 0.3, 0.2)), np.full(2, 0.5)
)
LEVELS = likely_scenarios(TABLE_1)[0]


def tally(counts):
    """From (people, scenarios, options) counts."""
    flat = np.reshape(counts, (len(counts), -1)).astype(int)
    return Tally.of(len(flat), *flat.nonzero(), flat[flat > 0])


def integral(errors, follows):
    return ordered_integral(np.array([errors]), np.array([follows]))[0]


@pytest.mark.parametrize(("e", "a"), [(0, 0), (0, 60), (15, 85), (90, 10), (15_000, 85_000)])
def test_one_rate_is_the_incomplete_beta_function(e, a):
    expected = special.betaln(e + 1, a + 1) + log(special.betainc(e + 1, a + 1, 0.5)) + log(2)
    assert integral([e], [a]) == pytest.approx(expected, abs=1e-6)


def test_opposing_a_strategy_100_000_times_stays_finite():
    # Twice the integral of t ** E over [0, 1/2]; the incomplete beta function underflows here.
    assert integral([100_000], [0]) == pytest.approx(-100_000 * log(2) - log(100_001))


def test_two_rates_against_quadrature():
    value, _ = integrate.dblquad(
        lambda s, t: s**2 * (1 - s) ** 9 * t**4 * (1 - t) ** 5, 0, 0.5, 0, lambda t: t, epsabs=0
    )
    assert integral([2, 4], [9, 5]) == pytest.approx(log(8 * value))


def test_nine_rates_and_100_000_trials_against_the_trapezoid_rule():
    errors = np.array([500, 900, 850, 1500, 2000, 1900, 3000, 4000, 5600])
    follows = 11_112 - errors
    t = np.linspace(1e-9, 0.5, 200_001)
    running, scale = np.ones_like(t), log(factorial(9) * 2**9)
    for e, a in zip(errors, follows, strict=True):
        logs = e * np.log(t) + a * np.log1p(-t)
        scale += logs.max()
        running = integrate.cumulative_trapezoid(np.exp(logs - logs.max()) * running, t, initial=0)
    assert integral(errors, follows) == pytest.approx(scale + log(running[-1]), abs=1e-4)


def by_fractions(counts):
    polynomial = {0: Fraction(1)}
    counts = [pair for pair in counts if sum(pair)]
    for e, a in counts:
        product = {}
        for power, coefficient in polynomial.items():
            for k in range(a + 1):
                term = coefficient * comb(a, k) * (-1) ** k
                product[power + e + k] = product.get(power + e + k, 0) + term
        polynomial = {power + 1: value / (power + 1) for power, value in product.items()}
    half = sum(value / 2**power for power, value in polynomial.items())
    return log(half * factorial(len(counts)) * 2 ** len(counts))


pairs = st.tuples(st.integers(0, 6), st.integers(0, 6))


@given(st.lists(st.lists(pairs, min_size=8, max_size=8), min_size=1, max_size=3))
def test_cohorts_with_up_to_eight_rates_against_exact_fractions(people):
    errors, follows = np.array(people).transpose(2, 0, 1)
    assert ordered_integral(errors, follows) == pytest.approx([by_fractions(p) for p in people])


def test_three_options_against_quadrature():
    table = np.array([[0.8, 0.2], [0.8, 0.2], [0.1, 0.9]])
    chances, levels = Chances((table,), np.full(3, 1 / 3)), np.array([[0], [1], [NONE]])
    counts = np.array([[4.0, 3, 1], [1, 2, 6], [1, 1, 0]])
    value, _ = integrate.quad(
        lambda error: 2 * np.prod(predict("ttb", chances, "a", levels, error) ** counts), 0, 0.5
    )
    free = sum(stats.dirichlet_multinomial.logpmf(row, np.ones(3), row.sum()) for row in counts)
    free -= (
        special.gammaln(counts.sum(axis=1) + 1) - special.gammaln(counts + 1).sum(axis=1)
    ).sum()
    found = log_likelihoods(
        predictions(chances, "a", levels, ["ttb", "guess", "other"]), tally([counts])
    )
    assert found[0] == pytest.approx([log(value), -19 * log(3), free])


def test_shares_of_surely_classified_people_get_wilsons_interval():
    posterior = np.repeat(np.eye(2), [30, 69], axis=0)
    share, low, high = class_shares(posterior, np.array([1e-9, 1 - 1e-9]))
    expected = stats.binomtest(30, 100).proportion_ci(method="wilson")
    assert (share[0], low[0], high[0]) == pytest.approx((0.3, *expected), abs=0.002)


def test_share_intervals_cover_the_truth_when_people_are_unsure():
    rng = np.random.default_rng(0)
    predicted = predictions(TABLE_1, "abcd", LEVELS)
    truth = np.array([0.6, 0.1, 0.0, 0.3])
    first = np.stack([predict(name, TABLE_1, "abcd", LEVELS)[:, 0] for name in CLASSIC])
    covered = []
    for _ in range(100):
        sound, error = first[rng.choice(4, 300, p=truth)], rng.uniform(0, 0.5, (300, 1))
        chose = rng.binomial(1, sound + error * (1 - 2 * sound))
        fits = log_likelihoods(predicted, tally(np.stack([chose, 1 - chose], axis=2)))
        _, low, high = class_shares(special.softmax(fits, axis=1), predicted.prior)
        covered.append((low[:4] - 0.005 <= truth) & (truth <= high[:4]))
    assert np.mean(covered) >= 0.9


def test_picking_prefers_contrasts_and_stops_when_clear():
    predicted = predictions(TABLE_1, "abcd", LEVELS, CLASSIC)
    types = contrast_types(TABLE_1, LEVELS)[1]
    choice = predict("wadd", TABLE_1, "abcd", LEVELS)
    rng, shown, responses = np.random.default_rng(0), [], []
    while not (pick := next_scenario(predicted, shown, responses, rng.permutation(16))).clear:
        shown.append(pick.scenario)
        responses.append(rng.choice(2, p=choice[pick.scenario]))
    assert predicted.names[pick.posterior.argmax()] == "wadd"
    assert len(shown) < 30
    assert types[shown[0]] != NONE
    missed = next_scenario(predicted, [*shown, 3], [*responses, NONE], np.array([5]))
    assert missed.scenario == 5
    assert missed.posterior == pytest.approx(pick.posterior)
