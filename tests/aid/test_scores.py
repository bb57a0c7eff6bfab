"""Scores for probabilities."""

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import brier_score_loss, log_loss

import cuewise
from cuewise.task.loader import parse_task

TASK = """
options: [a, b]
response: probabilities
cues: {x: [u, v], y: [u, v]}
chances:
  x: {a: [90, 10], b: [20, 80]}
  y: {a: [30, 70], b: [80, 20]}
phases:
  training: {trials: 40, feedback: answer, %s}
"""


def forecasts(given, answers, participant="p"):
    options = [chr(65 + number) for number in range(len(given[0]))]
    table = pl.DataFrame(np.array(given), [f"p:{option}" for option in options], orient="row")
    answer = pl.Series([options[number] for number in answers])
    return table.with_columns(answer=answer, participant=pl.Series([participant] * len(answers)))


def test_table_2_of_the_paper():
    human = forecasts([[10, 70, 10, 5, 5, 0, 0, 0], [50, 40, 5, 5, 0, 0, 0, 0]], [1, 1], "human")
    aid = forecasts([[8, 60, 18, 4, 4, 2, 2, 2], [20, 30, 20, 10, 10, 5, 3, 2]], [1, 1], "aid")
    table = cuewise.scores(pl.concat([human, aid])).sort("participant")
    assert table["verified_certainty"].to_list() == pytest.approx([0.45, 0.55])
    assert table["hit_rate"].to_list() == [1, 0.5]


@pytest.mark.parametrize("options", [2, 5])
def test_brier_and_log_loss_agree_with_scikit_learn(options):
    random = np.random.default_rng(0)
    given, answers = random.dirichlet([3] * options, 200), random.integers(options, size=200)
    row = cuewise.scores(forecasts(given, answers)).row(0, named=True)
    assert row["brier"] == pytest.approx(brier_score_loss(answers, given))
    assert row["log_loss"] == pytest.approx(log_loss(answers, given))


def test_ties_certainty_and_calibration_by_hand():
    row = cuewise.scores(forecasts([[50, 50], [100, 0], [75, 25], [75, 25]], [0, 1, 0, 0]))
    assert row["hit_rate"].item() == 2.5 / 4
    assert row["certain_and_wrong"].item() == 1
    assert row["log_loss"].item() == pytest.approx(-np.log([0.5, 0.001, 0.75, 0.75]).mean())
    assert row["calibration_error"].item() == pytest.approx((0 + 1 + 0.5) / 4)


def test_the_replicats_experts(reference, command):
    roles = (
        "participant=judge scenario=claim probability=probability answer=outcome condition=round"
    )
    flags = (f"--col={role}" for role in roles.split())
    assert (
        command("analyze", reference / "judgments/replicats.csv", *flags, "--out=out").status == 0
    )
    table = pl.read_csv("out/scores.csv").filter(source="human")
    assert (table["participant"].n_unique(), table["trials"].sum()) == (25, 1250)
    assert table["brier"].mean() == pytest.approx(0.189369, abs=1e-6)


def test_three_way_forecasts_of_matches(reference):
    matches = pl.read_csv(
        reference / "judgments/fte_world_cup_matches_men.csv", infer_schema_length=None
    )
    outcomes = matches.select("^.*_outcome$").to_numpy().argmax(axis=1)
    table = cuewise.scores(
        forecasts(matches.select("prob1", "probtie", "prob2").to_numpy(), outcomes)
    )
    assert table.select("brier", "log_loss").row(0) == pytest.approx((0.537532, 0.899169), abs=1e-6)


def played(keys, power=1.0):
    """Someone who raises Bayes' odds to a power, and estimates the chances of x alone, rightly."""
    run = cuewise.Run(task := parse_task(TASK % keys, {}, "task"))
    while prompt := run.prompt:
        if prompt.kind == "chances":
            run.respond({"x": {"a": [90, 10], "b": [20, 80]}})
        else:
            odds = {"u": 9 / 2, "v": 1 / 8}[prompt.cues["x"]] * {"u": 3 / 8, "v": 7 / 2}[
                prompt.cues["y"]
            ]
            run.respond(prompt.advice or [odds**power / (1 + odds**power), 1 / (1 + odds**power)])
    return run.log, task


@pytest.mark.parametrize(
    ("power", "word"), [(0.4, "conservative"), (1, "neither"), (3, "overconfident")]
)
def test_confidence_beside_bayes_rule(power, word):
    row = cuewise.scores(*played("", power)).filter(source="human")
    assert row["confidence"].item() == word
    assert np.sign(round(row["overconfidence"].item(), 9)) == np.sign(power - 1)


def test_own_chances_give_the_aided_source_and_equation_5(command):
    log, task = played("estimate_chances: 10")
    cuewise.write_table(log, "log.csv")
    table = cuewise.scores("log.csv", task)
    assert table["source"].to_list() == ["human", "aided", "self_adapting", "aid"]
    aided = table.filter(source="aided")
    # x agrees fully. y was left at equal chances, which agree by 0.8 and 0.7.
    assert aided["agreement"].item() == pytest.approx((1 + 1 + 0.8 + 0.7) / 4)
    assert aided["trials"].item() == 30


def test_advice_after_a_first_estimate_keeps_both():
    report = cuewise.analyze(*played("aid: after"))
    advice = report.tables["advice"].row(0, named=True)
    assert (advice["trials"], advice["weight_of_advice"]) == (40, pytest.approx(1))
    assert advice["brier_final"] == pytest.approx(advice["brier_advice"])
    scored = report.tables["scores"].filter(source="aid")["brier"].item()
    assert scored == pytest.approx(advice["brier_advice"], abs=0.005)


def test_the_aid_learns_no_answer_before_the_person_is_told_it():
    advice = played("aid: before, feedback_every: 10")[0]["advice:a"]
    assert advice[:10].to_list() == pytest.approx([0.5] * 10)
    assert advice[10] != pytest.approx(0.5)


def test_someone_who_only_chooses_is_not_called_overconfident():
    task = parse_task((TASK % "aid: before").replace("probabilities", "choice"), {}, "task")
    report = cuewise.analyze(cuewise.simulate(task, 3), task)
    assert set(report.tables["scores"].filter(source="human")["confidence"]) == {"only chose"}
    assert "People only chose" in report.html
