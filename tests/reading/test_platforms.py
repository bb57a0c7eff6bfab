"""A learning platform's export is read rightly on the second try, with the flags first offered."""

import re
import shlex
from itertools import product
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from reading.logs import read, table

import cuewise

NAMES = ["Ann Lee", "Bo Lee", "Cy Roy"]
MARKS = [[1, 1, 0, 1, 1, 1], [0, 0, 0, 1, 0, 1], [1, 0, 0, 0, 1, 1]]
ATTEMPTS = [(name, q, MARKS[at][q]) for at, name in enumerate(NAMES) for q in range(6)]


def moodle():
    rows = [["Last name", "First name", "Email address", *(f"Q. {q} /2.00" for q in range(1, 7))]]
    for name, marks in zip(NAMES, MARKS, strict=True):
        rows.append(
            [*name.split()[::-1], f"{name[:2]}@x.edu", *("2.00" if m else "-" for m in marks)]
        )
    return [*rows, ["Overall average", "", "", "1.33", "0.67", "0.00", "1.33", "1.33", "2.00"]]


def canvas():
    rows = [["name", "id", *(cell for q in range(6) for cell in (f"{90 + q}: Why?", "1.0"))]]
    for at, marks in enumerate(MARKS):
        rows.append([NAMES[at], at, *(cell for m in marks for cell in ("AB"[m], f"{m}.0"))])
    return rows


def with_columns_for_each_question(first, headers, cells, above=(), below=()):
    header = [*first, *(name.replace("@", f"Why {q}?") for q in "abcdef" for name in headers)]
    rows = [
        [*([at, name][-len(first) :]), *(cell for m in MARKS[at] for cell in cells[m])]
        for at, name in enumerate(NAMES)
    ]
    return [header, *above, *rows, *below]


def numbered(headers, cells, above=(), below=()):
    _, *rows = with_columns_for_each_question(["Student"], headers, cells, above, below)
    return [["Student", *(f"{name}{q}" for q in range(1, 7) for name in headers)], *rows]


EXPORTS = {
    "Google Forms": with_columns_for_each_question(
        ["Username"],
        ["@", "@ [Score]", "@ [Feedback]"],
        [["A", "0.00 / 1", ""], ["B", "1 / 1", ""]],
    ),
    "Microsoft Forms": with_columns_for_each_question(
        ["ID", "Name"], ["@", "Points - @", "Feedback - @"], [["A", 0, ""], ["B", 1, ""]]
    ),
    "Moodle's responses": numbered(["Response ", "Right answer "], [["-", "B"], ["B", "B"]]),
    "a sheet of marks": numbered(
        ["Q"], [[1], [2]], [["Out of", *[2] * 6]], [["Class average", *[1.5] * 6]]
    ),
    "a sheet with a key": numbered(["Q"], [[3], [4]], [["KEY", *[4] * 6]]),
    "DataShop": [
        ["Anon Student Id", "Problem Name", "Step Name", "Attempt At Step", "Outcome", "Selection"],
        *(
            [name, "p", q, attempt, outcome, "box"]
            for name, q, mark in ATTEMPTS
            for attempt, outcome in enumerate(["HINT", "INCORRECT", "CORRECT"][2 * mark :], 1)
        ),
    ],
    "Moodle": moodle(),
    "Canvas": canvas(),
    "points out of ten": [
        ["Username", "Question ID", "Possible Points", "Auto Score"],
        *([name, q, 10, 10 * mark] for name, q, mark in ATTEMPTS),
    ],
    "the latest attempt first": [
        ["Name", "Exercise", "Date", "Score"],
        *([name, f"e{q}", f"3/{8 + q}/2026 9:00 AM", mark] for name, q, mark in ATTEMPTS[::-1]),
    ],
}


@pytest.mark.parametrize("name", EXPORTS)
def test_the_second_try_is_right(command, name):
    Path("quiz.csv").write_text("\n".join(",".join(map(str, row)) for row in EXPORTS[name]))
    offered = {}
    for flag in re.findall(r'--col ("[^"]+"|\w+=\w+)', command("analyze", "quiz.csv").err):
        offered.setdefault(flag.strip('"').partition("=")[0], f"--col {flag}")
    done = command("analyze", "quiz.csv", *shlex.split(" ".join(offered.values())))
    assert done.status == 0, done.err
    trials = pl.read_csv("cuewise-report/trials.csv")
    assert trials["correct"].to_list() == [mark for _, _, mark in ATTEMPTS]
    assert (trials["participant"].n_unique(), trials["scenario"].n_unique()) == (3, 6)


def test_partial_credit_is_wrong_and_an_empty_cell_was_not_asked():
    log, notes = read(table("student,a,b / ann,2,0.5 / bob,,1"), columns={"points": "a,b"})
    assert log.select("scenario", "correct").rows() == [("a", 1), ("b", 0), ("b", 1)]
    assert "Partial credit counts as wrong, on 1 trial" in notes


def test_full_marks_are_what_the_header_says_even_if_nobody_got_them():
    rows = table("Email,Q. 1 /2.00,Q. 2 /1.00 / a,0.5,1 / b,0.5,Requires grading / c,-,-")
    log, _ = read(rows, columns={"points": "Q. # /#"})
    assert log.select("participant", "correct").rows() == [("a", 0), ("a", 1), ("b", 0)]


@pytest.mark.parametrize(
    ("rows", "people"),
    [
        ("name,id,Q1,Q2 / Ann,7,1,0 / Bo,8,1,1 / Ann,7,1,1", ["Ann", "Bo"]),
        ("name,id,Q1,Q2 / Ann,7,1,0 / Ann,8,1,1", ["Ann (7)", "Ann (8)"]),
        ("Surname,First name,Username,Q1,Q2 / X,A,u,1,0 / X,A,v,1,1", ["A X (u)", "A X (v)"]),
        ("Student ID,Name,Email,Q1,Q2 / 1,A,,1,0 / 2,A,,1,1", ["A (1)", "A (2)"]),
        (
            "First name,Last name,RecipientEmail,Q1,Q2 / A,X,a,1,0 / A,X,b,1,1",
            ["A X (a)", "A X (b)"],
        ),
        ("ResponseId,First name,Last name,Q1,Q2 / r1,,,1,0 / r2,,,1,1", ["r1", "r2"]),
        ("First name,Last name,Q1,Q2 / Cher,,1,0 / Bo,Lee,1,1", ["Bo Lee", "Cher"]),
        ("Pupil,Q1,Q2 / Ann,1,0 / Bo,1,1", ["Ann", "Bo"]),
        ("name,Q1,Q2 / Ann,1,0 / Max,0,1", ["Ann", "Max"]),
        ("name,Q1,Q2 / Ann,1,0 / Bo,1,1 / ,2,1", ["Ann", "Bo"]),
        ("First name,Last name,Sum,Q1,Q2 / A,X,2,1,1 / A,X,1,0,1 / B,X,0,0,0", ["A X", "B X"]),
        ("When,Pupil,Q1,Q2 / 9:10 AM,A,1,0 / 9:20 AM,B,1,1 / 9:30 AM,A,1,1", ["A", "B"]),
        ("Q1,Q2 / 1,0 / 1,1", ["1", "2"]),
    ],
)
def test_each_attempt_is_somebodys(rows, people):
    log, _ = read(table(rows), columns={"points": "Q#"})
    assert log["participant"].unique(maintain_order=True).to_list() == people


def test_each_file_is_graded_by_its_own_key_even_if_where_drops_that_row():
    sheets = [table(f"name,class,Q1,Q2 / Key,,{k} / Ann,A,{k} / Bo,B,x,x") for k in ("a,b", "c,d")]
    log, _ = read(sheets, columns={"response": "Q#"}, where={"class": "A"})
    assert log["correct"].to_list() == [1] * 4


def test_columns_are_paired_by_their_questions_number():
    rows = table("name,R1 why,R2 how,A2,A1 / Ann,a,b,b,a / Bo,b,b,b,a")
    log, _ = read(rows, columns={"response": "R# *", "answer": "A#"})
    assert log["correct"].to_list() == [1, 1, 0, 1]


def test_a_code_for_no_answer_is_no_number_of_points():
    log, _ = read(table("name,Q1,Q2 / Ann,99,1 / Bo,1,1"), columns={"points": "Q#"}, missing=99)
    assert log["correct"].to_list() == [0, 1, 1, 1]


def test_numbered_cues_are_not_offered_as_a_quizs_questions():
    cues = {f"cue{number}": [f"x{number}", f"y{number}"] * 10 for number in range(5)}
    log = pl.DataFrame({"participant": "ann", **cues, "said": ["a", "b", "b", "a"] * 5})
    with pytest.raises(cuewise.CuewiseError, match="--col response=said"):
        cuewise.read_log(log)


def test_two_retakes_leave_the_rest_of_the_class_where_it_was():
    marks = np.random.default_rng(0).random((32, 25)) < np.linspace(0.2, 0.9, 32)[:, None]
    marks[30:] = True
    quiz = pl.DataFrame(marks.astype(int), [f"Q{q}" for q in range(25)])
    quiz = quiz.insert_column(0, pl.Series("student", [*range(30), 0, 1]))
    before, after = (
        cuewise.verdicts(cuewise.read_log(rows, columns={"points": "Q#"}))[2:]
        for rows in (quiz[:30], quiz)
    )
    assert before["accuracy"].to_list() == pytest.approx(marks[2:30].mean(axis=1))
    assert (after["skill"] - before["skill"]).abs().max() < 0.05
    assert "intervene" in after["verdict"]


@pytest.mark.parametrize(
    ("phases", "given"),
    [
        (["Pre-test", "study", "study", "posttest"], [0, 1, 1, 0]),
        (["practice", "test", "test", "test"], [1, 1, 1, 1]),
        (["latest", "contest", "study", "study"], [1, 1, 1, 1]),
    ],
)
def test_a_phase_named_like_a_test_had_no_feedback_unless_it_is_the_main_part(phases, given):
    log, notes = read(pl.DataFrame({"phase": phases, "scenario": range(4), "correct": 1}))
    assert log["feedback_given"].to_list() == given
    assert ("there was no feedback in Pre-test and posttest" in notes) == (0 in given)


def test_the_topic_to_teach_again_is_named(command):
    rows = []
    for person, q in product(range(10), range(30)):
        topic = ["Area", "Mean", "Ratio"][q % 3]
        right = topic != "Mean" or (q + person) % 4 == 0
        rows.append(f"{person},{q // 10},{q},{q % 3},{topic},{int(right)}")
    header = "user_id,assignment_id,problem_id,skill_id,skill_name,correct"
    Path("log.csv").write_text("\n".join([header, *rows]))
    assert ": skill_name Mean (" in command("analyze", "log.csv").out


@pytest.mark.parametrize(
    "dates",
    [
        ("Sunday, 1 March 2026, 7:24 PM", "Saturday, 28 February 2026, 11:05 PM"),
        ("01/03/26, 19:24", "28/02/26, 23:05"),
        ("3/1/26 7:24 PM", "2/28/26 11:05 PM"),
        ("March 1st, 2026 at 7:24pm", "February 28th, 2026 at 11:05pm"),
        ("26-03-01", "26-02-28"),
        ("1-Mar-26 19:24", "28-Feb-26 23:05"),
        ("2026/03/01 7:24:11 PM GMT+1", "2026/02/28 11:05:00 PM GMT+1"),
        ("Sun, 01 Mar 2026 19:24:00 +0000", "Sat, 28 Feb 2026 23:05:00 +0000"),
    ],
)
def test_a_log_that_starts_with_the_latest_is_never_read_backwards(dates):
    log = pl.DataFrame({"Timestamp": dates, "student": "ann", "correct": [1, 0]})
    with pytest.raises(cuewise.CuewiseError, match="add --col trial=Timestamp"):
        read(log)
    assert read(log, columns={"trial": "Timestamp"})[0]["correct"].to_list() == [0, 1]


def test_dates_in_another_language_get_a_note():
    dates = ["1. März 2026", "28. Februar 2026"]
    _, notes = read(pl.DataFrame({"date": dates, "student": "ann", "correct": [1, 0]}))
    assert "The dates in date could not be read" in notes


@pytest.mark.parametrize(
    ("second", "questions"),
    [
        ("Ann,0,0\nBo,1,0", ["one: Q1", "one: Q2", "two: Q1", "two: Q2"]),
        ("Cy,0,0\nDi,1,0", ["Q1", "Q2"]),
    ],
)
@pytest.mark.parametrize("header", ["name", "username"])
def test_files_of_the_same_people_are_different_quizzes(tmp_path, header, second, questions):
    for name, rows in ("one", "Ann,1,1\nBo,1,0"), ("two", second):
        (tmp_path / f"{name}.csv").write_text(f"{header},Q1,Q2\n{rows}\n")
    log, _ = read(tmp_path, columns={"points": "Q#"})
    assert sorted(set(log["scenario"])) == questions
    assert log["correct"].sum() == 4


def test_two_kinds_of_export_are_not_taken_for_missed_questions(tmp_path):
    (tmp_path / "grades.csv").write_text("name,Q1,Q2\nAnn,1,0\n")
    (tmp_path / "responses.csv").write_text("name,R1,R2\nAnn,a,b\n")
    with pytest.raises(cuewise.CuewiseError, match="give one kind of export at a time"):
        read(tmp_path, columns={"points": "Q#", "response": "R#"})


def test_a_row_of_topics_says_what_each_question_is_about():
    rows = table("name,Q1,Q2,Q3 / Topic,sums,shapes,sums / Ann,1,0,1 / Bo,0,0,1")
    log, _ = read(rows, columns={"points": "Q#"})
    right = log.group_by("topic").agg(pl.sum("correct"), pl.len()).sort("topic")
    assert right.rows() == [("shapes", 0, 2), ("sums", 3, 4)]
    assert "none" not in read(rows, columns={"points": "Q#", "cues": "none"})[0].columns


def test_a_remark_may_follow_a_label_that_is_nobodys_name():
    rows = table(
        "name,note,Q1,Q2 / Topic,draft,sums,shapes / Out of,revised,2,1 / Key,late,1,1 / Bo,,1,0"
    )
    log, _ = read(rows, columns={"points": "Q#"})
    assert log.select("participant", "topic", "correct").rows() == [
        ("Bo", "sums", 0),
        ("Bo", "shapes", 0),
        ("Key", "sums", 0),
        ("Key", "shapes", 1),
    ]


@pytest.mark.parametrize("columns", [None, {"points": "P#"}])
def test_a_sheet_with_people_across_the_top_is_refused(columns):
    rows = table("Question,P1,P2,P3,P4,P5 / Q1,1,0,1,1,0 / Q2,0,0,1,1,1")
    with pytest.raises(cuewise.CuewiseError, match="turn the sheet so that each row is a person"):
        read(rows, columns=columns)


def test_kahoots_answer_is_the_response():
    header = "Question Number,Question,Correct Answers,Player,Answer,Correct"
    header += ",Score without Answer Streak Bonus (points),Answer Time (seconds)"
    rows = "10 Quiz,Why?,b,Ann,a,0,0,4.5 / 9 Quiz,Who?,a,Ann,a,1,900,2 / 9 Quiz,Who?,a,Bo,,0,0,20"
    log, _ = read(table(f"{header} / {rows}"))
    assert log.select("participant", "scenario", "response", "answer", "rt_ms").rows() == [
        ("Ann", "Who?", "a", "a", 2000),
        ("Ann", "Why?", "a", "b", 4500),
        ("Bo", "Who?", None, "a", None),
    ]
