"""Experiment II of Schum, Goldstein and Southard (1965), played by simulated members."""

from pathlib import Path

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import brier_score_loss

import cuewise

TASK = "threat-diagnosis-team"


@pytest.fixture(scope="module")
def log():
    return cuewise.simulate(TASK)


@pytest.fixture(scope="module")
def report(log):
    return cuewise.analyze(log, TASK)


def by(table, key, of):
    return dict(table.group_by(key).agg(pl.mean(of)).rows())


def test_the_design_is_the_papers(log):
    estimates = log.filter(pl.col("answer").is_not_null())
    assert estimates.group_by("participant", "fidelity").len()["len"].to_list() == [60] * 12
    assert estimates.unique("fidelity", maintain_order=True).select("fidelity", "day").rows() == [
        ("high", 1),
        ("medium", 11),
        ("low", 21),
    ]
    assert dict(log.group_by("role").agg(pl.n_unique("participant")).rows()) == {
        "chief": 1,
        "observer": 4,
        "evaluator": 4,
    }
    assert log.filter(role="observer").height == 180 * 25


def test_coarse_records_blur_13_cues_and_wrong_counts_24(log):
    fresh = log.filter(
        pl.col("record").is_not_null() & ~pl.col("record").str.contains("(day", literal=True)
    )
    blurred = fresh.filter(pl.max_horizontal("^ideal:.*$") < 0.999)
    assert dict(blurred.group_by("fidelity").agg(pl.n_unique("about")).rows()) == {
        "medium": 13,
        "low": 24,
    }


def test_accuracy_falls_with_fidelity_and_the_default_aid_beats_dodsons(report):
    reports = by(report.tables["team_reports"], "condition", of="verified_certainty")
    high, medium, low = (reports[f"fidelity={level}"] for level in ("high", "medium", "low"))
    assert high > medium > low
    estimates = report.tables["team_estimates"]
    loss = by(estimates, "source", of="log_loss")
    assert set(loss) == {"human", "aided", "self_adapting", "aid", "pooled"}
    assert loss["aid"] < loss["self_adapting"]
    hits = by(estimates.filter(source="human"), "condition", of="hit")
    assert hits["fidelity=high"] > hits["fidelity=low"]


def test_the_debrief_agrees_with_the_scores_and_with_scikit_learn(log, report):
    scores, estimates = report.tables["scores"], report.tables["team_estimates"]
    for source in "human", "aided", "self_adapting", "aid":
        ours = (table.filter(source=source)["brier"].mean() for table in (scores, estimates))
        assert next(ours) == pytest.approx(next(ours))
    said = log.filter(pl.col("answer").is_not_null())
    expected = brier_score_loss(said["answer"], said.select("^p:[A-H]$").to_numpy())
    assert estimates.filter(source="human")["brier"].mean() == pytest.approx(expected)


def test_the_losses_add_up_to_the_evaluators_log_loss(report):
    added = report.tables["team_losses"].group_by("condition").agg(pl.sum("added"))
    human = by(report.tables["team_estimates"].filter(source="human"), "condition", of="log_loss")
    assert dict(added.rows()) == pytest.approx(human)
    assert "Replay a case" in report.html


def test_the_commands_give_the_same_debrief_without_the_task(command, short_team):
    task = short_team(days=3)
    assert "9 team members" in command("simulate", task, "--out", "log.csv").out
    for out, arguments in ("with", ["--task", task]), ("without", []):
        done = command("analyze", "log.csv", *arguments, "--out", out)
        assert (done.status, done.err) == (0, "")
    for name in "team_sources", "team_losses", "team_observers":
        one, other = (pl.read_csv(f"{out}/{name}.csv")["log_loss"] for out in ("with", "without"))
        assert np.allclose(one, other)


def test_a_seed_repeats_a_team_and_several_teams_stay_apart(short_team):
    task = short_team()
    assert cuewise.simulate(task, seed=2).equals(cuewise.simulate(task, seed=2))
    assert not cuewise.simulate(task, seed=2).equals(cuewise.simulate(task, seed=3))
    both = cuewise.simulate(task, participants=10)
    assert (both["team"].n_unique(), both["participant"].n_unique()) == (2, 18)
    assert cuewise.analyze(both).tables["team_evaluators"].height == 2 * 4 * 3


def test_a_cue_without_an_observer_is_named_with_its_line(command, short_team):
    text = short_team().read_text("utf-8").replace(", heavy tank battalions]", "]")
    Path("team.yaml").write_text(text, "utf-8")
    line = text.splitlines().index("  observers:") + 1
    done = command("check", "team.yaml")
    assert done.status == 1
    assert f"team.yaml:{line}: " in done.err
    assert "heavy tank battalions" in done.err


def test_what_is_for_people_alone_refuses_a_team():
    for call in cuewise.Run, cuewise.power:
        with pytest.raises(cuewise.CuewiseError, match="is for a team"):
            call(TASK)


def test_experiment_one_as_the_docs_describe(command):
    command("new", "drill", "--from", TASK)
    text = Path("drill.yaml").read_text("utf-8").partition("order: fixed")[0]
    text = text.replace("days: 10", "days: 30") + "random_chances: {seed: 1}"
    Path("drill.yaml").write_text(text, "utf-8")
    tables = cuewise.analyze(cuewise.simulate("drill.yaml"), "drill.yaml").tables
    assert tables["team_estimates"].filter(source="aid").height == 30 * 6


def test_a_debrief_is_drawn_the_same_every_time(log, tmp_path):
    for folder in "ab":
        cuewise.analyze(log, TASK).save(tmp_path / folder)
    assert (tmp_path / "a/report.html").read_bytes() == (tmp_path / "b/report.html").read_bytes()


def test_the_classroom_version_that_the_docs_describe(command):
    command("new", "drill", "--from", TASK)
    text = Path("drill.yaml").read_text("utf-8").partition("order: fixed")[0]
    for old, new in ("days: 10", "days: 4"), ("ending: 6", "ending: 2"), ("once: 25", "once: 8"):
        text = text.replace(old, new)
    Path("drill.yaml").write_text(text + "random_chances: {seed: 1, concentration: 0.5}", "utf-8")
    estimates = cuewise.analyze(cuewise.simulate("drill.yaml"), "drill.yaml").tables[
        "team_estimates"
    ]
    assert estimates.filter(source="aid").height == 8
