import html
import re

import numpy as np
import polars as pl
import pytest

import cuewise

FIRST = pl.col("participant") == "p0000"
WRONG = pl.col("response") != pl.col("answer")
NEXT = pl.col("answer").replace(
    {"crack": "pore", "pore": "slag", "slag": "sound", "sound": "crack"}
)
ANY = pl.col("trial").mod(4).replace_strict(dict(enumerate(["crack", "pore", "slag", "sound"])))


def first_responds(log, response, when=True):
    """Change the first person's responses."""
    return log.with_columns(response=pl.when(FIRST & when).then(response).otherwise("response"))


def first_row(log, **more):
    return cuewise.verdicts(log, planned=80, **more).row(0, named=True)


def test_few_are_flagged_where_all_miss_the_standard_and_that_is_said_once(made_up):
    log = made_up(60, start=-0.5)
    report = cuewise.analyze(log, planned=80)
    verdicts = report.tables["verdicts"].sort("need")
    flagged = verdicts.filter(verdict="intervene")
    assert 0.04 < flagged.height / 60 < 0.3
    assert flagged["need"].to_list() == list(range(1, flagged.height + 1))
    truth = log.group_by("participant").agg(pl.mean("truth"))
    assert truth.join(flagged, "participant")["truth"].mean() < truth["truth"].quantile(0.25)
    assert report.html.count("The class as a whole has not reached the standard") == 1
    hardest = log.tail(-40).group_by("answer").agg(WRONG.mean()).sort("response")["answer"][-1]
    assert f"Teach again: {hardest}" in html.unescape(report.html)


def test_nothing_is_named_without_evidence(made_up):
    verdicts = cuewise.verdicts(made_up(200, start=0, spread=0), planned=80)
    assert (verdicts["verdict"] == "intervene").mean() < 0.05
    assert verdicts["weakest_answer"].count() < 20
    assert verdicts["reason"].str.contains("No one answer or habit stands out").mean() > 0.75


def test_an_answer_that_one_person_never_finds_calls_for_help_whatever_their_total(made_up):
    rare = pl.col("scenario") < 5
    log = made_up(start=2).with_columns(
        pl.when(rare).then(pl.lit("void")).otherwise(name).alias(name)
        for name in ("answer", "response")
    )
    row = first_row(first_responds(log, pl.when(rare).then(pl.lit("sound")).otherwise("answer")))
    assert (row["verdict"], row["weakest_answer"]) == ("intervene", "void")
    assert row["reason"].startswith("Never finds void, taking it for sound: 0 of the last 5 right")


def test_an_answer_that_is_right_one_time_in_five_calls_for_help(made_up):
    log = made_up(start=2)
    slag = pl.col("answer") == "slag"
    fifth = (slag.cum_sum().over("participant") % 5) == 1
    row = first_row(
        first_responds(log, pl.when(slag & ~fifth).then(pl.lit("pore")).otherwise("answer"))
    )
    assert (row["verdict"], row["weakest_answer"]) == ("intervene", "slag")
    assert row["reason"].startswith("Keeps missing slag, taking it for pore")


def test_a_habit_that_someone_has_got_over_is_not_named(made_up):
    log = first_responds(made_up(start=1), pl.col("answer"))
    always, early = (
        first_row(first_responds(log, pl.lit("pore"), (pl.col("trial") % 3 == 0) & when))
        for when in (True, pl.col("trial") <= 54)
    )
    assert "pore" in always["reason"]
    assert "pore" not in early["reason"]


def test_someone_who_never_learns_is_not_carried_along_by_a_quick_class():
    draw, trial = np.random.default_rng(1), np.tile(np.arange(1, 61), 10)
    person = np.repeat(np.arange(10), 60)
    chance = np.where(person == 0, 0.25, np.minimum(0.3 + 0.03 * trial, 0.97))
    log = pl.DataFrame({"participant": person, "correct": draw.random(600) < chance})
    row = cuewise.verdicts(log, planned=120).row(0, named=True)
    assert row["skill_low"] < 0.25 < row["skill_high"] < 0.6


def test_an_answer_that_nobody_finds_is_the_classs_to_learn(made_up):
    log = made_up(start=2).with_columns(pl.col("response").replace("slag", "pore"))
    report = cuewise.analyze(log, planned=80)
    assert "missed answer" not in report.tables["verdicts"]["ground"]
    assert "often takes slag for pore" in report.html


@pytest.mark.parametrize(
    ("response", "when", "words"),
    [
        (ANY, True, "No better than guessing"),
        (NEXT, True, "Worse than guessing"),
        (pl.lit("sound"), pl.col("trial") % 2 == 0, "Leans towards sound"),
        (pl.lit(None), pl.col("trial") % 2 == 0, "Often too late"),
        (ANY, pl.col("trial") > 55, "down from"),
        (
            pl.col("answer").replace({"crack": "pore", "pore": "crack"}),
            pl.col("trial") % 3 > 0,
            "(crack.*pore|pore.*crack)",
        ),
    ],
)
def test_the_reason_names_what_to_act_on(made_up, response, when, words):
    log = first_responds(made_up(start=2, spread=0.2), response, when)
    verdicts = cuewise.verdicts(log, planned=80)
    assert verdicts["reason"].str.contains(words)[0], verdicts["reason"][0]
    assert verdicts["reason"].str.contains(words).sum() <= 2


def test_confident_errors_and_rushing_are_named(made_up):
    log = first_responds(made_up(), NEXT, pl.col("trial") % 3 == 0)
    sure = log.with_columns(confidence=pl.when(FIRST | ~WRONG).then(3).otherwise(1))
    assert "Sure when wrong" in first_row(sure)["reason"]
    quick = log.with_columns(rt_ms=pl.when(FIRST).then(900).otherwise(12_000))
    assert "about 0.9 s a trial lately, where the class takes 12 s" in first_row(quick)["reason"]


def test_repeating_a_marked_error_is_named():
    log = pl.DataFrame(
        {"scenario": [*range(8)] * 8, "answer": [*"aaaabbbb"] * 8, "response": [*"aaabbbba"] * 8}
    )
    assert "Repeats mistakes: 4" not in cuewise.verdicts(log, planned=64)["reason"][0]
    assert "Repeats mistakes: 8 of their last 8" in cuewise.verdicts(log, planned=128)["reason"][0]


@pytest.mark.parametrize("name", ["skill", "reason", "test", "unit"])
def test_a_factor_may_have_the_name_of_a_column_of_the_verdicts(tmp_path, name):
    (task := tmp_path / "task.yaml").write_text(
        "options: [a, b]\ncues: {c: [x, y]}\nrules: [{when: {c: x}, best: a}, {best: b}]\n"
        "phases: {practice: {repeats: 8, feedback: answer}}\n"
        f"conditions: {{{name}: {{low: , high: }}}}"
    )
    verdicts = cuewise.analyze(cuewise.simulate(task, 4), task).tables["verdicts"]
    assert verdicts["skill"].dtype == pl.Float64
    assert set(verdicts["condition"]) == {f"{name}=low", f"{name}=high"}


def test_a_class_that_misses_the_floor_has_at_most_a_quarter_behind(made_up):
    verdicts = cuewise.verdicts(made_up(60, start=-0.3, spread=1.5), planned=80)
    assert verdicts.filter(ground="behind").height == 15


def test_an_answer_that_is_hardly_ever_found_calls_for_help(made_up):
    log = first_responds(made_up(start=2), "answer")
    row = first_row(
        first_responds(log, NEXT, (pl.col("answer") == "pore") & (pl.col("scenario") > 8))
    )
    assert row["verdict"] == "intervene"
    assert row["reason"].startswith("Keeps missing pore, taking it for slag: 2 of the last 20")


def test_norms_are_taken_at_this_classs_length(made_up):
    def learning(log):
        return log.with_columns(
            response=pl.when(pl.col("trial") > 80).then("answer").otherwise("response")
        )

    new, longer = made_up(3, start=0, spread=0, seed=1), learning(made_up(trials=240, start=-0.3))
    assert set(cuewise.verdicts(new, planned=80, norms=longer)["verdict"]) == {"continue"}


def test_a_test_is_set_beside_the_earlier_classs(made_up):
    def tested(log):
        return log.with_columns(feedback_given=pl.col("trial") <= 60)

    new, earlier = tested(made_up(2, start=-0.5, spread=0, seed=1)), tested(made_up(start=-1))
    assert "failed test" in cuewise.verdicts(new, planned=60)["ground"]
    assert "failed test" not in cuewise.verdicts(new, planned=60, norms=earlier)["ground"]


def test_with_only_right_and_wrong_the_class_is_told_its_hardest_scenarios_or_topics(made_up):
    table = made_up(start=-0.5).select("participant", "scenario", topic="answer", correct=~WRONG)
    hardest = table.with_columns(correct=pl.col("correct") & (pl.col("scenario") != 0))
    for log, words in [
        (hardest.drop("topic").sort("participant", "scenario"), "Teach again: scenario 0 ("),
        (cuewise.read_log(table, columns={"cues": ["topic"]}), "Teach again: topic "),
    ]:
        assert words in cuewise.analyze(log, planned=80).html


def test_each_condition_is_its_own_class(made_up):
    easy, hard = made_up(start=2, spread=0.1), made_up(start=-1, spread=0.1, name="h")
    log = pl.concat(
        each.with_columns(condition=pl.lit(name)) for name, each in (("easy", easy), ("hard", hard))
    )
    # Beside the easy condition, all 30 of the hard one would be behind.
    assert (cuewise.verdicts(log, planned=80)["verdict"] == "intervene").sum() <= 10


def test_norms_say_whether_a_small_class_is_behind(made_up, command):
    two = made_up(2, start=-0.5, spread=0, seed=1).filter(pl.col("trial") <= 60)
    alike, better = made_up(start=-0.7), made_up(start=1.5)
    assert first_row(two)["verdict"] == "intervene"
    assert first_row(two, norms=alike)["verdict"] == "continue"
    two.write_csv("two.csv"), better.write_csv("earlier.csv")
    ran = command("analyze", "two.csv", "--planned", 80, "--norms", "earlier.csv", "--out", "out")
    assert ran.status == 0, ran.err
    verdicts = pl.read_csv("out/verdicts.csv")
    assert verdicts["reason"].str.contains("Behind the earlier class").to_list() == [True, True]


def test_norms_from_another_task_are_refused(made_up):
    other = pl.DataFrame({"scenario": ["x", "y"], "response": ["l", "r"], "answer": ["l", "r"]})
    with pytest.raises(cuewise.CuewiseError, match="--norms: the earlier class shares no scenario"):
        first_row(made_up(2), norms=other)


def test_one_guesser_with_many_trials_gives_the_class_nothing_to_go_over(made_up):
    log = made_up(8, trials=160, start=2.5, spread=0.1).filter(FIRST | (pl.col("trial") <= 30))
    report = cuewise.analyze(first_responds(log, ANY), planned=160)
    assert report.tables["verdicts"]["verdict"][0] == "intervene"
    assert "going over" not in report.summary[1]


def test_two_people_who_go_on_alone_do_not_set_the_pace_of_the_class(made_up):
    log = made_up(trials=25, start=0).sort("participant", "scenario").drop("trial", "truth")
    by_heart = log.filter(pl.col("participant") < "p0002").with_columns(response="answer")
    before, after = (
        cuewise.verdicts(each, planned=50)[2:] for each in (log, pl.concat([log, by_heart]))
    )
    assert abs(after["skill"].mean() - before["skill"].mean()) < 0.03
    assert abs(after["forecast"].mean() - before["forecast"].mean()) < 0.05


def test_where_the_test_has_new_cases_skill_is_not_the_memory_of_the_old_ones():
    # Ten cases are practised until they are known by heart. New ones are right half of the time.
    rows = []
    for person in range(20):
        for trial in range(80):
            new, case = trial < 10 or trial >= 60, trial % 10 if trial < 60 else trial
            right = not new or (person + trial) % 2
            phase = "practice" if trial < 60 else "posttest"
            rows.append((person, phase, case, "ab"[1 - right], "a", int(trial < 60)))
    columns = "participant", "phase", "scenario", "response", "answer", "feedback_given"
    log = pl.DataFrame(rows, columns, orient="row")
    assert cuewise.verdicts(log.filter(phase="practice"), planned=60)["skill"].min() > 0.9
    assert cuewise.verdicts(log, planned=60)["skill"].max() < 0.75


def test_a_test_that_was_only_begun_is_no_mark_and_no_gain(made_up):
    part = pl.col("trial").cut([20, 60], labels=["pretest", "practice", "posttest"])
    log = made_up(10).with_columns(phase=part.cast(pl.String), feedback_given=part == "practice")
    report = cuewise.analyze(log.filter(~FIRST | (pl.col("trial") <= 63)), planned=40)
    assert report.tables["gains"]["participants"].to_list() == [9]
    assert "Left out, as less than half done: 1 test." in report.html


def test_one_persons_repeats_do_not_make_a_case_hard_for_the_class():
    logs = []
    for number in range(6):
        run, missed = cuewise.Run("moths", f"p{number}", seed=number), set()
        while run.prompt:
            shown = run.history.shown
            if number == 0 and run.prompt.phase == "practice":
                missed.add(shown.scenario)
            wrong = next(option for option in run.prompt.options if option != shown.answer)
            run.respond(wrong if shown.scenario in missed else shown.answer)
        logs.append(run.log)
    report = cuewise.analyze(pl.concat(logs, how="diagonal_relaxed"), "moths")
    # A case that four people met has one error at the most, since only one person ever errs.
    hardest = report.html.partition("To go over with the class")[2].partition("</table>")[0]
    assert set(re.findall(r">(\d+)%<", hardest)) <= {"75"}
    assert report.tables["scenarios"].filter(pl.col("trials") >= 4)["accuracy"].min() < 0.5


@pytest.mark.parametrize("warm_up_has_feedback", [0, 1])
def test_a_start_on_other_cases_does_not_cost_the_credit_for_practice(warm_up_has_feedback):
    person, trial = np.divmod(np.arange(20 * 72), 72)
    drilled = trial >= 24
    chance = np.where(drilled, 1 - 0.7 * 0.55 ** ((trial - 24) // 8), 0.3)
    log = pl.DataFrame(
        {
            "participant": person,
            "scenario": np.where(drilled, 100 + trial % 8, trial),
            "correct": np.random.default_rng(0).random(len(trial)) < chance,
            "feedback_given": drilled | warm_up_has_feedback,
        }
    )
    # By the formula, the chance is already 96% at the sixth meeting.
    assert cuewise.verdicts(log, planned=96)["forecast"].mean() > 0.85
