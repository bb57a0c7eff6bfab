"""Following advice that is right, and advice that is wrong."""

import json
import random
from pathlib import Path

import polars as pl
import pytest

import cuewise
from cuewise.task.loader import parse_task

MEASURES = "accuracy_first", "accuracy_advice", "accuracy_final", "followed_right", "followed_wrong"
TASK = """
options: [a, b, c]
cues: {x: [u, v, w]}
rules:
  - {when: {x: u}, best: a}
  - {when: {x: v}, best: b}
  - best: c
phases:
  advised: {trials: 30, aid: %s, aid_accuracy: 70%%}
"""


def test_another_tools_log_by_hand(command):
    # The answer is always a. Right advice is followed in 2 of the 3 trials on which the first
    # response differed from it, and wrong advice in 1 of 4.
    rows = ["b,a,a", "c,a,a", "b,a,b", "a,a,a", "a,b,b", "a,b,a", "a,c,a", "c,b,a", "b,b,b"]
    Path("log.csv").write_text("\n".join(["mine,ai,final,answer", *(f"{r},a" for r in rows)]))
    roles = "--col=first=mine", "--col=advice=ai", "--col=response=final"
    done = command("analyze", "log.csv", *roles, "--out", "out")
    assert done.status == 0, done.err
    row = pl.read_csv("out/reliance.csv").select(MEASURES).row(0)
    assert row == pytest.approx((4 / 9, 4 / 9, 6 / 9, 2 / 3, 1 / 4))
    assert "right advice 67% of the time, and wrong advice 25%" in done.out
    assert "Brier" not in Path("out/report.html").read_text(encoding="utf-8")


def played(when, final):
    """Someone who first says `a`, and then responds with `final(advised, answer)`."""
    run = cuewise.Run(task := parse_task(TASK % when, {}, "task"))
    while prompt := run.prompt:
        answer = "abc"["uvw".index(prompt.cues["x"])]
        run.respond(
            final(max(prompt.advice, key=prompt.advice.get), answer) if prompt.advice else "a"
        )
    return cuewise.analyze(run.log, task)


def test_someone_who_always_follows_is_as_good_as_the_adviser():
    tables = played("after", lambda advised, answer: advised).tables
    assert tables["reliance"].select(MEASURES).row(0) == pytest.approx((1 / 3, 0.7, 0.7, 1, 1))
    assert not tables["reliance"]["beat_both"].item()
    assert tables["reliance_by_block"]["trials"].to_list() == [8, 7, 8, 7]


def test_someone_who_follows_only_right_advice_beats_both():
    table = played("after", lambda advised, answer: answer).tables["reliance"]
    assert table.select("followed_right", "followed_wrong", "beat_both").row(0) == (1, 0, True)


def test_a_missed_response_is_wrong_both_before_and_after_advice():
    # The answer is always a. The advice of the last phase comes before the only response.
    log = pl.DataFrame(
        {
            "phase": ["twice"] * 4 + ["once"],
            "first:a": [None, 1.0, 0.0, 0.0, None],
            "first:b": [None, 0.0, 1.0, 1.0, None],
            "response": ["a", "a", "a", None, "b"],
            **{"advice:a": 1.0, "advice:b": 0.0, "answer": "a"},
        }
    )
    row = cuewise.analyze(log).tables["reliance"].select("trials", *MEASURES).row(0)
    assert row == (4, 1 / 4, 1, 3 / 4, 1 / 2, None)


def test_advice_before_the_response_gives_agreement_and_no_following():
    report = played("before", lambda advised, answer: advised)
    columns = "accuracy_first", "followed_wrong", "agreed_right", "agreed_wrong"
    assert report.tables["reliance"].select(columns).row(0) == (None, None, 1, 1)
    assert "They agreed with right advice 100% of the time" in report.html


def test_advice_that_favours_no_option_cannot_be_followed():
    shares = {"first:a": 0.0, "first:b": 1.0, "advice:a": [0.5, 0.9], "advice:b": [0.5, 0.1]}
    log = pl.DataFrame({"response": ["b", "a"], "answer": "a", **shares})
    table = cuewise.analyze(log).tables["reliance"]
    columns = "accuracy_advice", "differed_right", "followed_right", "differed_wrong"
    assert table.select(columns).row(0) == (0.75, 1, 1, 0)


def test_copying_a_good_adviser_is_no_mastery():
    text = (TASK % "after").replace("70%", "100%").replace("30,", "90, feedback: answer,")
    task = parse_task(text.replace("90,", "90, stop_early: true,"), {}, "task")
    run = cuewise.Run(task)
    while prompt := run.prompt:
        run.respond(max(prompt.advice, key=prompt.advice.get) if prompt.advice else "a")
    assert run.log["correct"].sum() == run.log.height == 90
    for given in task, None:
        row = cuewise.verdicts(run.log, given).row(0, named=True)
        # Alone they always say a, which is the answer to a third of the scenarios.
        assert row["verdict"] == "intervene"
        assert row["skill_low"] < 1 / 3 < row["skill_high"]
        assert "Of two responses, the first counts." in row["reason"]


def test_letting_every_first_response_pass_is_no_mastery():
    task = parse_task((TASK % "after").replace("70%", "100%").replace("30", "90"), {}, "task")
    run = cuewise.Run(task)
    while prompt := run.prompt:
        run.respond(prompt.advice and max(prompt.advice, key=prompt.advice.get))
    assert cuewise.verdicts(run.log, task).select("verdict", "accuracy").row(0) == ("intervene", 0)


def test_even_first_probabilities_favour_no_option():
    text = "response: probabilities" + (TASK % "after").replace("30", "300")
    run = cuewise.Run(
        parse_task(text.replace("best: b", "best: a").replace("best: c", "best: a"), {}, "task")
    )
    while prompt := run.prompt:
        run.respond("a" if prompt.advice else [1 / 3] * 3)
    assert cuewise.verdicts(run.log)["accuracy"].item() == pytest.approx(1 / 3, abs=0.08)


def test_a_trial_without_advice_keeps_its_only_response():
    advised = ["b", None] * 20
    trials = {"scenario": range(40), "first": advised, "advice": advised, "response": ["a"] * 40}
    log = pl.DataFrame(trials | {"answer": ["a", "a", "b", "a"] * 10, "feedback_given": [0] * 40})
    # Before advice they are right on 10 of 20, and without it on all 20.
    assert cuewise.verdicts(log, planned=40)["accuracy"].item() == 30 / 40


def test_an_adviser_does_not_give_its_accuracy_away_to_someone_who_only_chooses():
    prompt = cuewise.Run(parse_task(TASK % "before", {}, "task")).prompt
    assert sorted(prompt.advice.values()) == [0, 0, 1]


def study_with_a_drop_out(released=False):
    """Those with the good adviser follow it, but for one who leaves after two trials."""
    conditions = "conditions: {adviser: {good: , poor: }}\norder: between"
    task, rows = parse_task(TASK % "after" + conditions, {}, "task"), []
    for number in range(1, 8):
        run, leaves = cuewise.Run(task, f"p{number}"), number == 7
        follows = number % 2 and not leaves
        while (prompt := run.prompt) and not (leaves and run.done == 2):
            advised = prompt.advice and max(prompt.advice, key=prompt.advice.get)
            run.respond(advised if advised and follows else "a", 500 if advised else 2000)
        if leaves and released:
            run.act("release")
        rows.append(run.log)
    return cuewise.analyze(pl.concat(rows, how="diagonal"), task)


@pytest.mark.parametrize("released", [False, True])
def test_two_trials_of_a_drop_out_do_not_count_as_much_as_a_whole_run(released):
    report = study_with_a_drop_out(released)
    assert report.tables["reliance"].height == 7
    assert report.tables["reliance_by_block"].filter(participant="p7")["block"].to_list() == [1]
    summary = " ".join(report.summary)
    assert "Over 3 people in “good”, accuracy went from 33% before advice to 70%" in summary
    assert "Over 3 people in “poor”, accuracy went from 33% before advice to 33%" in summary
    assert "trials: 1 person who had not finished" in report.html
    assert "had such trials then, 3 people." in report.html
    assert "had such trials then, 3 to 4" not in report.html


@pytest.mark.parametrize("released", [False, True])
def test_compare_leaves_out_the_drop_outs_that_the_report_does(command, released):
    tables = study_with_a_drop_out(released).tables
    for name in ("reliance", "reliance_by_block"):
        assert tables[name].filter("left_early")["participant"].to_list() == ["p7"]
    tables["reliance"].write_csv("reliance.csv")
    asked = "compare", "reliance.csv", "--measure", "accuracy_final", "--by", "adviser"
    said = command(*asked).out
    assert "Left out 1 row of people who left early" in said
    assert "good = 0.7," in said.replace(" and", ",")
    assert "adviser (n = 6)" in said
    assert "adviser (n = 7)" in command(*asked, "--with-leavers").out
    assert "everyone left early" in command(*asked, "--where", "participant=p7").err
    who_left = cuewise.compare(tables["reliance"], measure="left_early", by="adviser")
    assert set(who_left["n"]) == {7}


def test_advice_is_not_compared_as_if_it_were_the_use_of_feedback():
    phases = {"practice": {"trials": 24, "feedback": "answer", "aid": "after"}}
    advisers = {"good": "90%", "poor": "50%"}
    task = {
        "options": ["a", "b"],
        "cues": {"c": ["x", "y"]},
        "rules": [{"when": {"c": "x"}, "best": "a"}, {"best": "b"}],
        "phases": {"first": {"trials": 8, "feedback": "answer"}, **phases},
        "conditions": {
            "adviser": {
                name: {"phases": {"practice": {"aid_accuracy": share}}}
                for name, share in advisers.items()
            }
        },
        "order": "between",
    }
    task, rows = parse_task(json.dumps(task), {}, "task"), []
    for number in range(1, 10):  # The first rushes, and the ninth leaves early.
        run, draw = cuewise.Run(task, f"p{number}"), random.Random(number)
        while (prompt := run.prompt) and not (number == 9 and run.done == 10):
            if prompt.advice:
                run.respond(max(prompt.advice, key=prompt.advice.get), 900)
            else:
                run.respond(draw.choice("ab"), 40 if number == 1 and run.done >= 8 else 900)
        rows.append(run.log)
    report = cuewise.analyze(pl.concat(rows), task)
    assert "effective_share" not in report.tables["comparisons"]["measure"]
    assert "good advice raises these shares" in report.html
    assert "under 150 ms: 24 responses, by p1 (24)." in " ".join(report.notes)
    # Four people are right on 22 of 24 trials, and four on 12.
    assert f"{(22 + 12) / 48:.0%} in practice" in " ".join(report.summary)


def test_a_trials_time_is_that_of_both_its_responses():
    report = study_with_a_drop_out()
    assert "time is that of both" in report.html
    times = report.tables["blocks"]["rt_ms"]
    assert times.to_list() == pytest.approx([2500] * len(times))
