"""What a report says of a class in which not everyone took the last test."""

import html
import re

import polars as pl
import pytest

import cuewise
from cuewise.task.loader import parse_task

ANSWERS = ["rust", "spot", "mildew"]
PHASES = {"pretest": range(100, 109), "practice": [*range(12)] * 6, "retention": range(200, 212)}


def rows_of(name, tested=12):
    """Everyone is wrong throughout the pretest, and right on all but every 12th trial after it."""
    trials = [(phase, case) for phase, cases in PHASES.items() for case in cases]
    for trial, (phase, case) in enumerate(trials[: len(trials) - 12 + tested], 1):
        wrong = phase == "pretest" or ((trial + len(name)) % 12 == 0 and phase == "practice")
        yield {
            "participant": name,
            "trial": trial,
            "phase": phase,
            "scenario": case,
            "response": ANSWERS[(case + wrong) % 3],
            "answer": ANSWERS[case % 3],
            "planned": len(trials),
            "feedback_given": int(phase == "practice"),
        }


@pytest.fixture(scope="module")
def report():
    names = {"Al": 12, "Bea": 12, "Cleo": 12, "Diego": 12, "Abe": 0, "Zed": 9}
    rows = [row for name, tested in names.items() for row in rows_of(name, tested)]
    return cuewise.analyze(pl.DataFrame(rows))


def test_whoever_missed_a_test_is_named(report):
    assert "There is no result in retention for Abe." in html.unescape(report.html)


def test_a_part_done_test_is_called_so(report):
    reasons = dict(report.tables["verdicts"].select("participant", "reason").rows())
    assert "In retention, 9 of 9 right, but it is not finished." in reasons["Zed"]
    assert "In retention, 12 of 12 right." in reasons["Al"]


def test_errors_from_before_any_training_are_not_open_errors(report):
    assert set(re.findall(r"Wrong at the last try on (\d+) scenario", report.html)) == {"1"}


def test_the_curve_says_how_many_it_rests_on_and_stays_a_share(report):
    assert "the mean of 5 to 6 people" in report.html
    assert report.tables["curve"]["accuracy_high"].max() == 1


@pytest.mark.parametrize(("others_right", "guesses"), [(True, False), (False, True)])
def test_practice_that_dwells_on_a_missed_answer_does_not_make_a_guesser(others_right, guesses):
    """Both are right on a third of their trials: one on two whole answers, one at random."""
    answers = ["rust", "rust", "spot", "rust", "rust", "mildew"] * 12
    responses = [answer.replace("rust", "spot") for answer in answers]
    if not others_right:
        responses = [ANSWERS[trial // 6 % 3] for trial in range(72)]
    log = pl.DataFrame({"scenario": range(72), "response": responses, "answer": answers})
    report = cuewise.analyze(log, planned=72)
    assert ("No better than guessing" in report.tables["verdicts"]["reason"][0]) == guesses


def played(phases, play, more=""):
    """Let twelve people do a task of two scenarios, each as `play` says."""
    rules = "rules: [{when: {c: a}, best: a}, {best: b}]"
    text = f"options: [a, b]\ncues: {{c: [a, b]}}\n{rules}\nphases: {phases}\n{more}"
    task = parse_task(text, {}, "task")
    runs = [cuewise.Run(task, f"p{number}") for number in range(12)]
    for number, run in enumerate(runs):
        play(number, run)
    return cuewise.analyze(pl.concat([run.log for run in runs], how="diagonal"), task)


def respond(run, is_right, until=None):
    while (prompt := run.prompt) and run.done != until:
        best = prompt.cues["c"]
        run.respond(best if is_right(prompt) else "ab".replace(best, ""), 900)


def test_nobody_left_early_because_others_were_given_more():
    def play(number, run):
        respond(run, lambda _: True, until=5)
        if number > 4:
            run.act("round", trials=40)
        respond(run, lambda _: True)

    report = played("{practice: {trials: 20, feedback: answer}, test: {trials: 16}}", play)
    assert "had not finished" not in report.html
    assert "is not finished" not in report.html


def test_nor_because_they_mastered_the_practice_and_then_failed_the_test():
    def play(number, run):
        respond(run, lambda prompt: prompt.phase == "practice" if number < 4 else run.done % 2)

    phases = "{practice: {trials: 120, feedback: answer, stop_early: yes}, test: {trials: 16}}"
    # Four people are always right in practice, and eight half of the time.
    assert f"{(4 + 8 / 2) / 12:.0%} in practice" in " ".join(played(phases, play).summary)


def test_a_missing_result_names_its_condition_where_people_have_several():
    def play(number, run):
        respond(run, lambda _: True, until=None if number else 40)

    phases = "{practice: {trials: 20, feedback: answer}, test: {trials: 16}}"
    report = played(phases, play, "conditions: {room: {east: , west: }}")
    assert re.search(r"no result in test for p0 \((east|west)\)", report.html)
