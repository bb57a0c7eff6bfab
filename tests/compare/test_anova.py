"""Analyses of variance, against pingouin and statsmodels."""

import pingouin
import polars as pl
import pytest
from scipy import stats
from statsmodels.stats.anova import AnovaRM

import cuewise

pytestmark = pytest.mark.filterwarnings("ignore:Epsilon values might be")
CORRECTED = ", Greenhouse-Geisser"


def agrees(found, expected):
    assert found["statistic"] == pytest.approx(expected["F"])
    assert found["p"] == pytest.approx(expected["p_unc"])
    assert found["effect_size"] == pytest.approx(expected["np2"])


def by_source(table):
    return table.set_index("Source").to_dict("index")


@pytest.mark.parametrize("within", [{"a": 4}, {"a": 2, "b": 6}, {"a": 3, "b": 4}])
def test_repeated_measures(scores, row, within):
    table, names = scores(**within), list(within)
    results = cuewise.compare(table, measure="score", by=names)
    expected = pingouin.rm_anova(
        table.to_pandas(), "score", names, "participant", correction=True, effsize="np2"
    )
    for effect, theirs in by_source(expected).items():
        found = row(results, "repeated-measures ANOVA", effect)
        agrees(found, theirs)
        assert (found["df"], found["df_error"]) == (theirs["ddof1"], theirs["ddof2"])
        if found["df"] > 1:
            corrected = row(results, "repeated-measures ANOVA" + CORRECTED, effect)
            assert corrected["p"] == pytest.approx(theirs["p_GG_corr"])


def test_three_factors_within(scores, row):
    table = scores(a=2, b=3, c=2)
    results = cuewise.compare(table, measure="score", by="a,b,c")
    expected = AnovaRM(table.to_pandas(), "score", "participant", ["a", "b", "c"]).fit()
    for effect, theirs in expected.anova_table.iterrows():
        found = row(results, "repeated-measures ANOVA", effect.replace(":", " * "))
        assert (found["statistic"], found["df"], found["df_error"], found["p"]) == pytest.approx(
            tuple(theirs)
        )


@pytest.mark.parametrize("groups", [(8, 8), (5, 9, 12)])
def test_mixed(scores, row, groups):
    table = scores(groups, a=3)
    results = cuewise.compare(table, measure="score", by="group,a")
    expected = pingouin.mixed_anova(table.to_pandas(), "score", "a", "participant", "group")
    for effect, theirs in by_source(expected).items():
        agrees(row(results, "mixed ANOVA", effect.replace("Interaction", "group * a")), theirs)


def test_two_within_and_one_between(scores, row):
    """With two levels of `a`, its effects are those of a mixed ANOVA on the differences."""
    table = scores((7, 10), a=2, b=4)
    results = cuewise.compare(table, measure="score", by="a,b,group")
    assert results["effect"].n_unique() == 7
    cells = table.group_by("participant", "group", "b", maintain_order=True)
    for score, prefix in (pl.col("score").mean(), ""), (pl.col("score").diff().last(), "a * "):
        reduced = cells.agg(score).to_pandas()
        expected = pingouin.mixed_anova(reduced, "score", "b", "participant", "group")
        for effect, theirs in by_source(expected).items():
            name = prefix + effect.replace("Interaction", "b * group")
            agrees(row(results, "mixed ANOVA", name), theirs)


def test_between(scores, row):
    table = scores((6, 9, 14)).with_columns(site=pl.int_range(pl.len()) % 3 == 0)
    results = cuewise.compare(table, measure="score", by="group")
    welch = by_source(pingouin.welch_anova(table.to_pandas(), "score", "group"))["group"]
    agrees(row(results, "Welch's ANOVA"), welch)
    assert row(results, "Welch's ANOVA")["df_error"] == pytest.approx(welch["ddof2"])
    results = cuewise.compare(table, measure="score", by="group,site")
    expected = by_source(pingouin.anova(table.to_pandas(), "score", ["group", "site"]))
    for effect in "group", "site", "group * site":
        agrees(row(results, "ANOVA", effect), expected[effect])


def test_a_counterbalanced_factor_has_its_own_effect_and_leaks_into_no_other(scores, row):
    """The tests of a crossover trial (Hills and Armitage 1979), with unequal sequences."""
    table = scores((5, 11), format=2)
    second = (pl.col("format") == "format0") == (pl.col("group") == "g0")
    table = table.with_columns(cue_set=second, score=pl.col("score") + 50 * second)
    results = cuewise.compare(table, measure="score", by="format,cue_set")
    one, other = (part["score"].to_numpy().reshape(-1, 2) for part in table.partition_by("group"))
    for effect, ours, theirs in [
        ("format", [1, -1], [-1, 1]),
        ("cue_set", [1, -1], [1, -1]),
        ("format * cue_set", [1, 1], [1, 1]),
    ]:
        expected = stats.ttest_ind(one @ ours, other @ theirs).pvalue
        assert row(results, "mixed ANOVA", effect)["p"] == pytest.approx(expected, rel=1e-6)


def test_the_interval_of_eta_squared_leaves_a_fortieth_in_each_tail(scores, row):
    found = row(cuewise.compare(scores((100, 100, 100)), measure="score", by="group"), "ANOVA")
    shifts = [300 * end / (1 - end) for end in (found["ci_low"], found["ci_high"])]
    assert stats.ncf.cdf(found["statistic"], 2, 297, shifts) == pytest.approx([0.975, 0.025])
