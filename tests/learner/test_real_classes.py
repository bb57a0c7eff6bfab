"""The model on real learners: the classes that docs/methods/learner-model.md credits."""

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import log_loss, roc_auc_score

import cuewise

pytestmark = pytest.mark.filterwarnings("ignore:The same response throughout")


def accuracy(log, after, until):
    stretch = pl.col("correct").filter(pl.col("trial").is_between(after + 1, until)).mean()
    return log.group_by("participant", maintain_order=True).agg(stretch)["correct"].to_numpy()


@pytest.mark.parametrize(("name", "planned"), [("ecg", 100), ("elbow", 80)])
def test_half_way_verdicts_foresee_the_rest(reference, name, planned):
    log = cuewise.read_log(reference / "learning" / f"{name}_reinstein2021.csv")
    half, quarter = planned // 2, planned // 4
    verdicts = cuewise.verdicts(log.filter(pl.col("trial") <= half), planned=planned)
    last, recent = accuracy(log, planned - quarter, planned), accuracy(log, quarter, half)
    forecast, low, high = verdicts.select("forecast", "forecast_low", "forecast_high").to_numpy().T
    assert np.linalg.norm(forecast - last) < 0.8 * np.linalg.norm(recent - last)
    assert 0.84 < np.mean((low <= last) & (last <= high)) < 0.96
    flagged, later = (verdicts["verdict"] == "intervene").to_numpy(), accuracy(log, half, planned)
    assert 0.04 < flagged.mean() < 0.3
    assert later[flagged].mean() < later.mean() - later.std()
    assert 0.04 < (cuewise.verdicts(log, planned=planned)["verdict"] == "intervene").mean() < 0.3


def test_skill_foresees_the_post_test(reference):
    log = cuewise.read_log(reference / "learning" / "elbow_reinstein2021.csv")
    skill = cuewise.verdicts(log.filter(phase="practice"), planned=80)["skill"]
    assert np.corrcoef(skill, accuracy(log, 80, 100))[0, 1] > 0.6


def test_statics_is_predicted_past_the_published_best(reference):
    path = reference / "learning" / "statics_gervet2020.csv"
    log = cuewise.read_log(path, columns={"cues": ["topic"]})
    fitted, left_out = log.filter(split="train"), log.filter(split="test")
    expected = cuewise.LearnerModel().fit(fitted).predict(left_out)["expected"]
    # Gervet et al. (2020) give .83 for a recurrent network. Best-LR's log loss here is .406.
    assert roc_auc_score(left_out["correct"], expected) > 0.835
    assert log_loss(left_out["correct"], expected) < 0.4


def test_forecasts_hold_where_each_block_has_new_scenarios(reference):
    columns = {"participant": "subno", "trial": "block,time", "scenario": "block,stimseq"}
    columns |= {"response": "choice", "correct": "cor"}
    path = reference / "learning" / "rlwm_collins2012.csv"
    log = cuewise.read_log(path, columns=columns, missing=-1)
    log = log.filter(pl.len().over("participant") >= 600)
    verdicts = cuewise.verdicts(log.filter(pl.col("trial") <= 300), planned=600)
    last = pl.Series(accuracy(log, 450, 600))
    assert abs((verdicts["forecast"] - last).mean()) < 0.03
    assert 0.84 < last.is_between(verdicts["forecast_low"], verdicts["forecast_high"]).mean() < 0.98


def test_a_long_course_of_unknown_length_gets_forecasts_that_say_something(reference):
    with pytest.warns(cuewise.CuewiseWarning, match="no more than 100 trials ahead"):
        verdicts = cuewise.verdicts(reference / "learning" / "statics_gervet2020.csv")
    assert (verdicts["forecast_high"] - verdicts["forecast_low"]).median() < 0.4
    # By the file, 10 got 99 of 99 right, 42 got 42 of 101, and 267 got 900 of 1,077.
    rows = verdicts.rows_by_key("participant", named=True, unique=True)
    assert rows["10"]["forecast"] > 0.9
    assert (rows["42"]["verdict"], rows["267"]["verdict"]) == ("intervene", "continue")
