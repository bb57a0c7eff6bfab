"""The statistics that Bryant (2009) and Schum, Goldstein and Southard (1965) print."""

from math import log

import polars as pl
import pytest
from scipy import stats

import cuewise


@pytest.mark.parametrize("repeated", [False, True])
@pytest.mark.parametrize(
    ("experiment", "factor", "printed"),
    [(1, "format", 2.29), (1, "set", 2.66), (2, "exposure", 2.91), (2, "set", 44.60)],
)
def test_bryants_chi_squares(published, row, experiment, factor, printed, repeated):
    counts = pl.read_csv(published / "bryant_strategy_counts.csv")
    counts = counts.filter(experiment=experiment, factor=factor).drop("experiment", "factor")
    people = pl.DataFrame(
        {"level": level["level"], "strategy": name}
        for level in counts.to_dicts()
        for name in counts.columns[1:]
        for _ in range(level[name])
    ).with_columns(participant=pl.int_range(96) % (48 if repeated else 96))
    results = cuewise.compare(people, measure="strategy", by="level")
    found = row(results, "Pearson's chi-square")
    assert found["statistic"] == pytest.approx(printed, abs=0.01)
    assert found["df"] == 4
    assert found["effect_size"] == pytest.approx((found["statistic"] / 96) ** 0.5)
    assert found["ci_low"] <= found["effect_size"] < found["ci_high"]
    assert (row(results, "permutation")["p"] < 0.05) == (printed > 40)
    assert ("Stuart-Maxwell" in results["test"]) == repeated


def test_schums_ranks_tests(published, command, row):
    table = published / "schum_experiment2.csv"
    done = command(
        "compare", table, "--measure=verified_certainty", "--by=fidelity,source", "--out=tests.csv"
    )
    assert "p = .0417" in done.out
    results = pl.read_csv("tests.csv")
    assert results.columns[:4] == ["effect", "test", "statistic", "df"]
    fidelity, both = (row(results, "Friedman", it) for it in ("fidelity", "fidelity * source"))
    assert (fidelity["statistic"], round(fidelity["p"], 4)) == (26, 0.0417)
    assert (both["statistic"], round(both["p"], 3)) == (14, 0.273)
    assert row(results, "sign flips", "source")["p"] == 2 / 16


def test_schums_ranks_test_of_hits(published, row):
    table = published / "schum_experiment2.csv"
    results = cuewise.compare(table, measure="hits_of_60", by=["fidelity", "source"])
    assert row(results, "Friedman", "fidelity")["p"] == pytest.approx(0.273, abs=5e-4)


def test_schums_twelve_pairs_as_twelve_participants(published, row):
    table = pl.read_csv(published / "schum_experiment2.csv")
    renamed = table.with_columns(participant=pl.concat_str("participant", "fidelity"))
    for given, unit in (renamed, None), (table, "participant,fidelity"):
        results = cuewise.compare(given, measure="verified_certainty", by="source", unit=unit)
        flips = row(results, "sign flips")
        assert (flips["p"], flips["n"]) == (26 / 4096, 12)
        assert flips["statistic"] * 12 == pytest.approx(-0.650)


ACCURACY = [0.78, 0.84, 0.8, 0.72, 0.88, 0.76]


@pytest.mark.parametrize(("against", "optimum"), [("ttb", 0.9), ("add", 0.85), (0.8, 0.8)])
def test_accuracy_against_a_strategys_optimum(row, against, optimum):
    table = pl.DataFrame({"participant": range(6), "accuracy": ACCURACY})
    results = cuewise.compare(table, measure="accuracy", against=against, task="aircraft-id")
    found, expected = row(results, "one-sample t"), stats.ttest_1samp(ACCURACY, optimum)
    assert (found["statistic"], found["p"]) == pytest.approx(expected)


def test_a_standard_is_tested_in_each_cell_and_times_as_logarithms(row):
    times = [500, 700, 650, 900, 1200, 800]
    table = pl.DataFrame({"participant": [1, 2, 3] * 2, "block": [1] * 3 + [2] * 3, "rt": times})
    results = cuewise.compare(table, measure="rt", by="block", against=1000)
    expected = stats.ttest_1samp([log(time) for time in times[3:]], log(1000))
    found = row(results, "one-sample t", "against 1000 at block=2")
    assert found["p"] == pytest.approx(expected.pvalue)


def _changes(counts):
    pairs = [pair for pair, count in counts.items() for _ in range(count)]
    return pl.DataFrame(
        {
            "participant": who,
            "position": at + 1,
            "format": ("text", "picture")[(who + at) % 2],
            "strategy": pair[at],
        }
        for who, pair in enumerate(pairs)
        for at in (0, 1)
    )


COUNTS = {("ttb", "ttb"): 10, ("ttb", "add"): 4, ("bayes", "ttb"): 6, ("add", "bayes"): 12}


def test_whether_the_first_strategy_predicts_the_second(row):
    unclear = {("unclassified", "ttb"): 2, ("ttb", "ttb or bayes"): 1}
    results = cuewise.compare(_changes(COUNTS | unclear), measure="strategy", carry_over="TTB")
    fisher, logistic = row(results, "Fisher's exact"), row(results, "logistic regression")
    assert fisher["n"] == 32
    assert fisher["p"] == pytest.approx(stats.fisher_exact([[10, 4], [6, 12]]).pvalue)
    # With one predictor, the weight is the log odds ratio and its error is Woolf's.
    error = (1 / 10 + 1 / 4 + 1 / 6 + 1 / 12) ** 0.5
    assert (logistic["effect_size"], logistic["statistic"]) == pytest.approx((5, log(5) / error))


def test_the_second_conditions_level_is_a_further_predictor(row):
    results = cuewise.compare(_changes(COUNTS), measure="strategy", carry_over="ttb", by="format")
    # Every pair of strategies is split evenly over the formats.
    found = row(results, "logistic regression", "format=text in the second condition")
    assert found["effect_size"] == pytest.approx(1)


def test_a_strategy_that_always_carries_over_gets_an_exact_test_only(row):
    kept = _changes({("ttb", "ttb"): 4, ("add", "add"): 4})
    results = cuewise.compare(kept, measure="strategy", carry_over="ttb")
    assert row(results, "Fisher's exact")["p"] == pytest.approx(2 / 70)
    assert row(results, "logistic regression")["p"] is None
