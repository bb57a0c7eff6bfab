"""Tests of one factor, against SciPy's own enumeration, statsmodels and pingouin."""

import numpy as np
import pingouin
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats import contingency_tables

import cuewise


def long(values):
    """Lay (people, levels) out with a row for each value."""
    who, level = np.indices(np.shape(values)).reshape(2, -1)
    return pl.DataFrame({"participant": who, "level": level, "y": np.ravel(values)})


def grouped(*groups):
    level = np.repeat(range(len(groups)), [len(group) for group in groups])
    return pl.DataFrame({"level": level, "y": np.concatenate(groups)}).with_row_index("participant")


def compared(table):
    return cuewise.compare(table, measure="y", by="level")


def enumerated(samples, statistic, kind):
    test = stats.permutation_test(
        samples, statistic, permutation_type=kind, n_resamples=np.inf, alternative="greater"
    )
    return pytest.approx(test.pvalue)


@pytest.mark.parametrize("seed", range(4))
def test_two_levels_within(row, seed):
    whole = np.random.default_rng(seed).integers(0, 7, (11, 2))
    results, differences = compared(long(whole / 10)), whole @ [1, -1]
    assert row(results, "sign flips")["p"] == enumerated(
        [differences], lambda d, axis: abs(d.sum(axis)), "samples"
    )
    every = stats.PermutationMethod(n_resamples=np.inf)
    assert row(results, "Wilcoxon")["p"] == pytest.approx(
        stats.wilcoxon(differences[differences != 0], method=every).pvalue
    )
    t = row(results, "paired t")
    assert (t["statistic"], t["p"]) == pytest.approx(stats.ttest_rel(*whole.T))
    assert t["effect_size"] == pytest.approx(differences.mean() / differences.std(ddof=1))
    shifts = np.array([t["ci_low"], t["ci_high"]]) * 11**0.5
    assert stats.nct.cdf(t["statistic"], 10, shifts) == pytest.approx([0.975, 0.025])


@pytest.mark.parametrize("sizes", [(3, 8), (6, 6), (2, 3, 4)])
def test_groups_are_dealt_again_in_every_way(row, sizes):
    random = np.random.default_rng(0)
    groups = [random.integers(0, 9, size) + at for at, size in enumerate(sizes)]
    assert row(compared(grouped(*groups)), "permutation")["p"] == enumerated(
        groups, lambda *g, axis: stats.f_oneway(*g, axis=axis).statistic, "independent"
    )


def test_two_groups(row):
    one, other = np.split(np.random.default_rng(0).normal(size=30), [12])
    found = row(compared(grouped(one, 3 * other + 1)), "Welch's t")
    theirs = pingouin.ttest(one, 3 * other + 1, correction=True).iloc[0]
    assert [found["statistic"], found["df"], found["p"], -found["effect_size"]] == pytest.approx(
        theirs[["T", "dof", "p_val", "cohen_d"]].tolist()
    )


def test_friedman_with_ties(row):
    values = np.array([[1, 2, 2], [1, 3, 2], [2, 2, 2], [1, 2, 3], [2, 1, 3]])
    results = compared(long(values))
    assert row(results, "Friedman")["p"] == enumerated(
        list(stats.rankdata(values, axis=1).T),
        lambda *ranks, axis: sum(one.sum(axis) ** 2 for one in ranks),
        "samples",
    )
    theirs = pingouin.friedman(long(values).to_pandas(), "y", "level", "participant").iloc[0]
    found = row(results, "Friedman, chi-square")
    assert (found["effect_size"], found["p"]) == pytest.approx((theirs["W"], theirs["p_unc"]))


@pytest.mark.parametrize(("people", "how"), [(150, "seeded"), (3000, "large-sample")])
def test_arrangements_too_many_to_count_agree_with_the_tests_that_they_approach(row, people, how):
    values = np.random.default_rng(people).normal(size=(people, 3))
    for table, arranged, limit in [
        (long(values[:, :2]), "sign flips", "paired t"),
        (long(values), "Friedman", "Friedman, chi-square"),
        (grouped(*values.T), "permutation", "ANOVA"),
    ]:
        results = compared(table)
        assert how in row(results, arranged)["note"]
        assert row(results, arranged)["p"] == pytest.approx(row(results, limit)["p"], abs=0.03)
        assert compared(table.sample(fraction=1, shuffle=True, seed=1)).equals(results)


def test_a_small_table_of_categories_gets_an_exact_p(row):
    # Fisher's tea tasting: 34 of the 70 arrangements are as uneven.
    results = compared(grouped(list("aaab"), list("abbb")))
    assert row(results, "permutation")["p"] == pytest.approx(34 / 70)
    assert "permutation" not in compared(grouped(list("ab" * 20), list("abb" * 20)))["test"]


def test_paired_categories(row):
    codes = np.random.default_rng(0).choice(3, (60, 3), p=[0.5, 0.3, 0.2])
    square = stats.contingency.crosstab(*codes.T[:2]).count
    found = row(compared(long(np.array(list("abc"))[codes[:, :2]])), "Stuart-Maxwell")
    theirs = contingency_tables.SquareTable(square, shift_zeros=False).homogeneity()
    assert (found["statistic"], found["p"]) == pytest.approx((theirs.statistic, theirs.pvalue))

    hits = (codes == 0).astype(int)
    square = stats.contingency.crosstab(*hits.T[:2]).count
    found = row(compared(long(hits[:, :2])), "McNemar, exact")
    assert found["p"] == pytest.approx(contingency_tables.mcnemar(square).pvalue)
    found = row(compared(long(hits)), "Cochran's Q")
    assert found["p"] == pytest.approx(contingency_tables.cochrans_q(hits).pvalue)


@pytest.mark.filterwarnings("error")
@given(
    st.lists(st.lists(st.sampled_from([0, 0.1, 0.3, 1]), min_size=4, max_size=4), max_size=6),
    st.sampled_from(["level", "half", "group", "half,odd", "group,half", "group,half,odd"]),
    st.sampled_from([1, 1e-30, 1e30, "text"]),
)
def test_small_tied_tables_give_sound_numbers_or_a_message(values, by, scale):
    table = long(np.array([[0, 0.1, 0.3, 1], *values])).with_columns(
        half=pl.col("level") // 2,
        odd=pl.col("level") % 2,
        group=pl.col("participant") % 2,
        y=pl.format("kind {}", "y") if scale == "text" else pl.col("y") * scale,
    )
    try:
        results = cuewise.compare(table, measure="y", by=by)
    except cuewise.CuewiseError:
        return
    for found in results.drop_nulls("p").to_dicts():
        assert 0 <= found["p"] <= 1
        assert found["ci_low"] <= found["effect_size"] <= found["ci_high"]
