"""Comparisons in the report, and on the tables that `analyze` writes."""

import numpy as np
import pingouin
import polars as pl
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

import cuewise


@pytest.fixture(scope="module")
def log():
    return cuewise.simulate("soldier-id", participants=12, seed=1)


@pytest.fixture(scope="module")
def report(log):
    return cuewise.analyze(log, "soldier-id")


@pytest.fixture(scope="module")
def saved(report, tmp_path_factory):
    return report.save(tmp_path_factory.mktemp("report")).parent


def test_the_report_says_how_many_comparisons_were_made_and_allows_for_them(report, saved):
    tests = pl.read_csv(saved / "comparisons.csv")
    # Accuracy and response time, in two phases, by two factors.
    assert tests.filter(pl.col("measure") != "strategy").height == 8
    assert f"{tests.height} comparisons were made" in report.html
    assert "response time in test by viewing" in repr(report)
    assert tests["p_holm"].to_list() == pytest.approx(multipletests(tests["p"], method="holm")[1])


def test_the_reports_accuracy_leaves_out_contrast_trials(log, report):
    trials = log.filter(pl.col("phase") == "test", pl.col("contrast").is_null())
    means = trials.pivot(
        "viewing", index="participant", values="correct", aggregate_function="mean"
    )
    found = report.tables["comparisons"].filter(measure="accuracy", phase="test", effect="viewing")
    assert found["p"].item() == pytest.approx(stats.ttest_rel(means["brief"], means["control"])[1])


def test_bryants_anova_of_accuracy_by_condition_and_block(log, saved, row):
    results = cuewise.compare(
        saved / "blocks.csv", measure="accuracy", by="viewing,block", where="phase=training"
    )
    block = pl.int_range(pl.len()).over("participant", "viewing") // 50
    trials = log.filter(pl.col("phase") == "training").with_columns(block=block)
    trials = trials.select(pl.col("participant", "viewing").cast(str), "block", "correct")
    expected = pingouin.rm_anova(trials.to_pandas(), "correct", ["viewing", "block"], "participant")
    for effect, f in zip(expected["Source"], expected["F"], strict=True):
        assert row(results, "repeated-measures ANOVA", effect)["statistic"] == pytest.approx(f)


def test_blocks_of_different_phases_are_never_averaged_together(saved, command, row):
    done = command("compare", saved / "blocks.csv", "--measure=rt_ms", "--by=block", "--out=t.csv")
    assert "add --where phase=training" in done.out
    blocks = pl.read_csv(saved / "blocks.csv").n_unique(["phase", "block"])
    assert row(pl.read_csv("t.csv"), "repeated-measures ANOVA")["df"] == blocks - 1


@pytest.mark.parametrize(
    ("table", "flags", "effect"),
    [
        ("blocks", "--measure rt_ms --by viewing,block,cue_set", "viewing * block * cue_set"),
        ("blocks", "--measure accuracy --against add --task soldier-id", "against add"),
        ("contrast_trials", "--measure rt_ms --by viewing,item", "viewing * item"),
        ("strategies", "--measure mlm_strategy --by viewing,cue_set", "cue_set"),
        ("strategies", "--measure p:guess --by position", "position"),
        ("strategies", "--measure strategy --carry-over ttb", "ttb in the first condition"),
        ("trials", "--measure correct --by viewing --unit scenario", "viewing"),
        ("verdicts", "--measure verdict --by viewing", "viewing"),
    ],
)
def test_the_tables_that_analyze_writes_can_be_compared(saved, command, table, flags, effect):
    done = command("compare", saved / f"{table}.csv", *flags.split())
    assert done.err == ""
    assert f"\n{effect} (n = " in done.out


def trials(conditions):
    """Give each person ten trials in each of their conditions."""
    random = np.random.default_rng(0)
    return pl.DataFrame(
        {
            "participant": who,
            "condition": condition,
            "scenario": trial % 2,
            "response": random.choice(["A", "B"]).item(),
            "answer": "A",
        }
        for who, own in enumerate(conditions)
        for condition in own
        for trial in range(10)
    )


@pytest.mark.parametrize(
    ("conditions", "test", "people"),
    [
        (["ab"] * 5 + ["a"], "paired t", 5),
        ([*"aaabbb", "ab"], "Welch's t", 7),
        ("aaabbbccc", "Welch's ANOVA", 9),
    ],
)
def test_the_report_finds_the_design_of_an_untidy_class(conditions, test, people):
    tests = cuewise.analyze(trials(conditions)).tables["comparisons"]
    assert tests.filter(measure="accuracy").select("test", "n").row() == (test, people)


@pytest.mark.parametrize(
    ("conditions", "why"),
    [
        (["ab"], "there is only one participant"),
        (["a", "a", ["<b>"]], "only one participant has condition=&lt;b&gt;"),
        (["abcdefghijklm"] * 2, "condition has more than 12 levels"),
    ],
)
def test_a_design_that_no_test_fits_is_explained_in_the_report(conditions, why):
    report = cuewise.analyze(trials(conditions))
    assert f"Not compared by condition, since {why}" in report.html
    assert "comparisons" not in report.tables


def test_a_log_without_conditions_has_no_comparisons():
    assert "conditions differ" not in cuewise.analyze(trials("aaa")).html
