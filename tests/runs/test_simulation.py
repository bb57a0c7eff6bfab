"""Simulated participants, and power studies."""

from pathlib import Path

import polars as pl
import pytest
from distributed import LocalCluster
from scipy import sparse, stats
from scipy.special import logit
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import OneHotEncoder

import cuewise
from cuewise.models.learner import priors
from cuewise.task.loader import parse_task


def test_the_command_writes_a_mixed_class_and_its_truth(command):
    assert command("simulate", "platoon-formation", "--out", "class.csv").status == 0
    log, truth = pl.read_csv("class.csv"), pl.read_csv("class_truth.csv")
    assert (log.height, truth.height, truth["kind"].n_unique()) == (30 * 128, 30, 6)
    assert truth.filter(kind="guessing")["true_accuracy"].to_numpy() == pytest.approx(1 / 3)
    assert truth.filter(kind="cue-blind")["true_accuracy"].max() <= 0.875
    late = log.filter(pl.col("trial") > 96).group_by("participant").agg(pl.mean("correct"))
    assert late.join(truth, "participant").select(pl.corr("correct", "true_accuracy")).item() > 0.85


def test_a_person_is_the_same_however_many_are_simulated():
    few, many = (cuewise.simulate("weather", people, seed=4) for people in (2, 5))
    assert few.equals(many.head(few.height))
    assert not few.equals(cuewise.simulate("weather", 2, seed=5))


def test_a_follower_errs_at_the_rate_asked_for():
    log = cuewise.simulate("aircraft-id", 8, kinds="cue:cockpit", error_rate=0.2)
    test = log.filter(phase="test", cue_set="first")
    follows = (test["cockpit"] == "extended") == (test["response"] == "friend")
    assert stats.binomtest(follows.sum(), len(follows), 0.8).pvalue > 0.01


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("simulate weather --participants 0", "give a whole number from 1"),
        ("simulate weather --kinds roat", "did you mean rote?"),
        ("simulate platoon-formation --kinds ttb", "needs a task with chances"),
        ("simulate platoon-formation --kinds changed", "needs a task with chances"),
        ("simulate moths --kinds cue-blind", "do not go by a bank's cues"),
        ("simulate weather --error-rate 15", "from 0 to 0.5"),
        ("power weather --trials many", "give whole numbers"),
        ("power weather --by format", "has no conditions"),
    ],
)
def test_mistakes(command, arguments, words):
    done = command(*arguments.split())
    assert done.status == 2
    assert words in done.err
    assert not list(Path().iterdir())


def test_someone_changes_strategy_where_the_truth_says(command):
    flags = "--kinds", "cue:nose then cue:tail", "--error-rate", 0, "--participants", 2
    assert command("simulate", "aircraft-id", *flags).status == 0
    truth = pl.read_csv("simulated_truth.csv").filter(pl.col("condition").str.contains("first"))
    assert truth.select("kind", "strategy_before", "strategy_after").unique().rows() == [
        ("changed", "cue:nose", "cue:tail")
    ]
    test = (
        pl.read_csv("simulated.csv").filter(phase="test").join(truth, ["participant", "condition"])
    )
    early = pl.col("trial") < pl.col("change_trial")
    friendly = pl.when(early).then(pl.col("nose") == "round").otherwise(pl.col("tail") == "raised")
    assert test.select((friendly == (pl.col("response") == "friend")).all()).item()
    before = test.group_by("participant").agg(early.sum())["trial"]
    assert before.is_between(33, 67).all()


def test_power_says_how_many_trials_show_a_change():
    result = cuewise.power(
        "aircraft-id",
        trials=[60, 400],
        people=8,
        kinds="ttb then add,ttb",
        error_rate=0.02,
        jobs=1,
    )
    short, long = result.tables["changes"].to_dicts()
    assert short["changes_found"] < 0.8 <= long["changes_found"]
    assert long["steady_said_to_change"] < 0.1
    assert "A length of 400 trials is enough to see 80% of the changes" in result.summary[-1]


def test_people_in_a_bank_learn_at_the_pace_of_real_classes():
    cases = "".join(f"c{n},{'abcd'[n % 4]},Case {n}\n" for n in range(200))
    files = {"cases.csv": f"case,answer,text\n{cases}".encode()}
    text = "cases: cases.csv\nconfidence: [low, high]\nphases: {practice: {feedback: answer}}"
    log = cuewise.simulate(parse_task(text, files, "bank"), 60)
    early, late = (
        logit(log.filter(pl.col("trial").is_between(*span))["correct"].mean())
        for span in ((1, 20), (151, 200))
    )
    # The spread of people, answers and cases flattens a gain in log odds to about three quarters.
    gain = priors.PACE * (priors.practice(175.0) - priors.practice(10.0))
    assert late - early == pytest.approx(0.75 * gain, abs=0.25)
    by_confidence = dict(log.group_by("confidence").agg(pl.mean("correct")).rows())
    assert by_confidence["high"] > by_confidence["low"] + 0.1


@pytest.mark.parametrize("name", ["ecg_reinstein2021", "butterflies_macaodha2018"])
def test_real_people_gain_on_an_answer_from_its_own_trials_alone(reference, name):
    """Simulated people in a bank assume this."""
    log = cuewise.read_log(reference / "learning" / f"{name}.csv")
    taught = pl.col("feedback_given").cast(int)
    earlier = taught.cum_sum() - taught
    own = earlier.over("participant", "answer") * log["answer"].n_unique()
    trials = log.select(own=own, every=earlier.over("participant")).to_numpy()
    who_and_what = OneHotEncoder().fit_transform(log.select("participant", "scenario").to_numpy())
    # The factor of 10 keeps the ridge off these two slopes.
    features = sparse.hstack([10 * priors.practice(trials), who_and_what])
    fit = LogisticRegression(max_iter=500).fit(features, log["correct"])
    from_own, from_every = 10 * fit.coef_[0, :2]
    assert from_every < 0.1 < 0.3 < from_own


def test_people_learn_how_far_to_trust_an_adviser():
    source = "options: [sun, rain]\ncues: {x: [u, v], y: [u, v]}\nrandom_chances: {seed: 1}\n"

    def followed(percent):
        keys = f"trials: 80, feedback: answer, aid: after, aid_accuracy: {percent}%"
        task = parse_task(f"{source}phases: {{training: {{{keys}}}}}", {}, "advised")
        log = cuewise.simulate(task, 10).filter(pl.col("trial") > 80)
        against = log.filter((pl.col("advice:sun") > 0.5) != (pl.col("first:sun") == 1))
        return ((against["advice:sun"] > 0.5) == (against["response"] == "sun")).mean()

    assert followed(90) > followed(30) + 0.15


def test_power_runs_on_a_bank_and_on_numbers(tmp_path):
    rules = "rules: [{when: {pulse: {at_least: 120}}, best: urgent}, {best: routine}]"
    head = "options: [urgent, routine]\ncues: {pulse: {from: 40, to: 180}}"
    numbers = parse_task(
        f"{head}\n{rules}\nphases: {{a: {{trials: 9, feedback: answer}}}}", {}, "n"
    )
    log = cuewise.simulate(numbers, 3)
    assert ((log["pulse"] >= 120) == (log["answer"] == "urgent")).all()
    for task in numbers, "moths":
        tables = cuewise.power(task, trials=60, people=10, jobs=1).tables
        assert tables["differences"]["found"].is_between(0.02, 1).all()


def test_power_writes_its_tables_and_plots(command):
    flags = "--trials", "40,200", "--people", 30, "--jobs", 1, "--out", "out"
    done = command("power", "weather", *flags)
    assert "True against found strategies" in done.out
    assert {path.name for path in Path("out").glob("power_*")} == {
        f"power_{name}.{kind}"
        for name in ("verdicts", "strategies", "differences")
        for kind in ("csv", "svg")
    }
    shares = pl.read_csv("out/power_strategies.csv").group_by("trials", "true").agg(pl.sum("share"))
    assert shares["share"].to_numpy() == pytest.approx(1)


def test_the_chance_of_finding_a_difference_is_the_noncentral_ts(monkeypatch):
    text = "options: [a, b]\ncues: {x: [u, v]}\nrules: [{best: a}]\nphases: {test: {trials: 25}}"
    settings = {"trials": 25, "participants": 40, "people": 600, "kinds": "guessing", "spread": 0}
    task = parse_task(text, {}, "coin")
    monkeypatch.setattr("cuewise.simulation.power.study.JOB", 600)  # One analysis, and not twenty.
    # A guesser's accuracy over 25 trials has a standard deviation of 0.1.
    for difference in 0, 0.07:
        found = cuewise.power(task, difference=difference, jobs=1, **settings).tables["differences"]
        shift, edge = difference / 0.1 * 10**0.5, stats.t.ppf(0.975, 38)
        expected = stats.nct.sf(edge, 38, shift) + stats.nct.cdf(-edge, 38, shift)
        assert found["found"].item() == pytest.approx(expected, abs=0.02 + difference / 2)


def test_power_for_reliance_agrees_with_the_noncentral_t(monkeypatch):
    head = "options: [a, b]\ncues: {x: [u, v]}\nrules: [{when: {x: u}, best: a}, {best: b}]\n"
    task = parse_task(head + "phases: {p: {trials: 20, aid: after, aid_accuracy: 50%}}", {}, "t")
    monkeypatch.setattr("cuewise.simulation.power.study.JOB", 300)
    settings = {"trials": 20, "participants": 40, "people": 300, "spread": 0, "jobs": 1}
    found = cuewise.power(task, measure="followed_wrong", difference=0.2, **settings)
    people = cuewise.analyze(cuewise.simulate(task, 300, seed=1), task).tables["reliance"]
    shift, edge = 0.2 / people["followed_wrong"].std() * 10**0.5, stats.t.ppf(0.975, 38)
    expected = stats.nct.sf(edge, 38, shift)
    assert found.tables["differences"]["found"].item() == pytest.approx(expected, abs=0.05)
    assert "20 points in following wrong advice" in repr(found)
    with pytest.raises(cuewise.CuewiseError, match="needs a phase with `aid: after`"):
        cuewise.power("platoon-formation", measure="followed_wrong", trials=8, people=4, jobs=1)


def test_one_seed_gives_one_result_on_all_cores_and_on_a_dask_cluster():
    settings = {"trials": 32, "people": 40, "seed": 3}  # That makes two jobs.
    local = cuewise.power("platoon-formation", jobs=2, **settings)
    with LocalCluster(
        n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        shared = cuewise.power("platoon-formation", cluster=cluster.scheduler_address, **settings)
    assert all(table.equals(shared.tables[name]) for name, table in local.tables.items())


def test_a_cue_named_for_a_strategys_follower_is_not_scored_as_wrong():
    log = cuewise.simulate("soldier-id", participants=40, kinds=["ttb"])
    assert cuewise.verdicts(log, "soldier-id")["ignored_cue"].count() > 0
    result = cuewise.power("soldier-id", trials=[400], people=40, kinds=["ttb"], jobs=1)
    assert result.tables["verdicts"]["named_cues_right"].to_list() == [None]
