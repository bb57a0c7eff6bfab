"""A log is read rightly, or refused with the flag that settles it. Counts are taken by hand."""

import re
import shlex
from pathlib import Path

import polars as pl
import pytest
from reading.logs import FILES, counts, read, table

import cuewise

TWO_PEOPLE = "participant,scenario,response,answer" + " / ann,1,f,f / ann,2,j,j" * 5
REFUSED = {
    "coded.csv": ({}, "have different names"),
    "mixed_percent.csv": ({}, "for bob it never passes 1"),
    "conf01.csv": ({"probability": "confidence"}, "--col confidence=confidence"),
    "sessions.csv": ({}, "--col trial=session,trial"),
    "noheader.txt": ({"response": "2"}, "--no-header"),
    "sjis.csv": ({}, "--encoding"),
    "enc_cp1251.csv": ({}, "--encoding"),
}
MISREAD = {
    "codes that are off by one": ("response,answer" + " / 0,1 / 1,2 / 1,1" * 6, "different names"),
    "answers in codes": ("item,response,answer / 1,left,0 / 2,right,1", "different names"),
    "marks called feedback": ("response,feedback_given / a,correct / b,wrong", "rename it"),
    "marks called outcome": ("item,outcome / 1,1 / 2,0", "add --col correct=outcome"),
    "empty for wrong": ("item,correct / a,1 / a, / b,1", "1 or empty, and never 0"),
    "buttons counted from 0": (
        "response,answer" + "".join(f" / {n % 5},{n % 5 + 1}" for n in range(20)),
        "different names",
    ),
    "one option in another name": ("response,answer" + " / left,left / R,right" * 3, "different"),
    "a subject that is taught": ("subject,user_id,correct / art,1,1 / art,2,0", "participant=user"),
    "a later week first": ("Week No,trial,correct / 2,1,1 / 1,1,0", "trial=Week No,trial"),
    "a later date first": ("date,correct / 3/14/2026 9:05 AM,1 / 3/9/2026 1:00 PM,0", "trial=date"),
    "one person in other codes": (TWO_PEOPLE + " / bob,1,0,f / bob,2,1,j" * 5, "for bob, the resp"),
    "estimates": (
        "response,answer" + "".join(f" / {n + n % 5 - 2},{n}" for n in range(100, 140)),
        "estimates of a number, not choices",
    ),
    "a key called correct": (
        "scenario,response,correct / a,1,1 / a,0,1 / b,0,0 / b,1,0",
        "--col answer=correct or --col correct=correct",
    ),
    "marks that contradict the answers": (
        "response,answer,correct / a,a,0 / b,a,1 / b,b,0",
        "--col correct=none",
    ),
    "-1 that goes with one response": (
        "response,correct / a,1 / b,0 / late,-1",
        "--missing=late",
    ),
    "-1 beside 0": ("response,correct / a,1 / b,0 / a,-1 / b,-1", "wrong or missed"),
    "ratings as probabilities": ("probability,outcome / 2,1 / 7,0 / 5,1", "--col confidence="),
    "a later block first": ("block,trial,response / 2,1,a / 2,2,a / 1,1,b", "trial=block,trial"),
    "a later day first": ("day,response / 2,a / 2,a / 1,b", "--col trial=day "),
    "the latest attempt first": (
        "timestamp,correct / 2026-03-02 09:00,1 / 2026-03-01 17:00,0",
        "--col trial=timestamp ",
    ),
    "rows sorted across blocks": ("trial,response / 1,a / 1,b / 2,a / 2,b", "order is unclear"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_files_that_are_refused(name):
    columns, words = REFUSED[name]
    with pytest.raises(cuewise.CuewiseError, match=re.escape(words)):
        read(FILES / name, columns=columns)


@pytest.mark.parametrize("kind", MISREAD)
def test_their_relatives(kind):
    rows, words = MISREAD[kind]
    with pytest.raises(cuewise.CuewiseError, match=re.escape(words)):
        read(table(rows))


def test_the_flag_in_the_message_settles_it():
    log, _ = read(FILES / "sessions.csv", columns={"trial": "session,trial"})
    assert log["response"].to_list() == ["b", "c", "a", "a"]
    log, _ = read(FILES / "sessions.csv", columns={"trial": "none"})
    assert log["response"].to_list() == ["a", "a", "b", "c"]
    log, _ = read(table(MISREAD["a later day first"][0]), columns={"trial": "day"})
    assert log["response"].to_list() == ["b", "a", "a"]
    log, _ = read(FILES / "noheader.txt", no_header=True, columns={"response": "2", "answer": "3"})
    assert log["correct"].to_list() == [0, 1, 1]
    assert "Петр" in read(FILES / "enc_cp1251.csv", encoding="cp1251")[0]["participant"][1]
    log, _ = read(FILES / "conf01.csv")
    assert (counts(log), log["confidence"].to_list()) == ((1, 4, 4, 0), [90] * 4)


def test_minus_one_is_wrong_unless_there_are_zeros_too():
    assert counts(read(FILES / "plusminus.csv")[0]) == (1, 64, 32, 0)
    log, notes = read(table("response,acc / a,1 / b,0 / a,0 / b,-1 / ,-1"))
    assert log["correct"].to_list() == [1, 0, 0, None, 0]
    assert "Nothing says whether the response was right on 1 trial" in notes


def test_a_column_is_taken_by_its_name_only_if_it_holds_what_the_name_means():
    log, notes = read(FILES / "planned_col.csv")
    assert (log["planned"].count(), log["source_planned"].max()) == (0, 1)
    assert "planned" in notes
    log, _ = read(table("response,planned,contrast,first / a,40,0.5,a / b,40,,b"))
    assert log["planned"].to_list() == [40, 40]
    assert {"source_contrast", "first"} <= set(log.columns)


def test_a_header_says_the_scale_and_the_scale_is_printed(command):
    log, _ = read(FILES / "rare.csv", columns={"probability": "probability_pct"})
    assert log["p:1"].to_list() == [0.01, 0.005, 0.01, 0.002]
    said = command("analyze", FILES / "rare.csv", "--col", "probability=probability_pct").out
    assert "probability_pct (in percent)" in said


def test_each_file_has_its_own_unit_of_time(tmp_path):
    log, notes = read(FILES / "response_times.csv")
    assert log["rt_ms"].to_list() == [812, 640]
    assert "read as milliseconds" in notes
    log, notes = read(FILES / "units")
    assert log["rt_ms"].to_list() == [810, 640, 700, 812, 640]
    assert "each person's median" in notes
    (tmp_path / "a.csv").write_text("response,rt_s\na,61\n")
    (tmp_path / "b.csv").write_text("response,rt_ms\na,812\n")
    assert read(tmp_path)[0]["rt_ms"].to_list() == [61_000, 812]


def test_slow_people_are_not_taken_for_another_unit():
    log, _ = read(table("participant,response,rt / a,x,20 / a,x,30 / b,x,80"))
    assert log["rt_ms"].to_list() == [20_000, 30_000, 80_000]


def test_names_that_differ_in_case_get_a_note():
    assert "Ab3 and aB3 differ only in case" in read(FILES / "case_ids.csv")[1]


def test_scenarios_and_cues_that_never_meet():
    assert counts(read(FILES / "sparse_scenario.csv")[0]) == (1, 7, 7, 0)


@pytest.mark.parametrize(
    ("answer", "mark"),
    [("", "0"), ("", ""), ("none", "0"), ("NA", "FALSE"), ("?", None), (None, "0")],
)
def test_a_phase_without_a_key_is_neither_right_nor_wrong(answer, mark):
    rows = [("train", "1", "a", "a", "1"), ("train", "2", "a", "b", "0")]
    rows += [("test", scenario, said, answer, mark) for scenario in "13" for said in ("a", "b", "")]
    names = ["phase", "scenario", "response", "answer", "correct"]
    frame = pl.DataFrame(rows, names, orient="row")
    log = cuewise.read_log(frame.select(cells for cells in frame if not cells.has_nulls()))
    assert log["correct"].to_list() == [1, 0] + [None] * 6
    assert log["answer"].to_list() == ["a", "b"] + [None] * 6
    assert log["feedback_given"].to_list() == [1, 1] + [0] * 6
    assert log["response"].dtype == pl.Enum(["a", "b"])


def test_a_test_that_everyone_fails_keeps_its_zeros():
    log, _ = read(table("phase,scenario,response,correct / a,1,x,1 / a,2,y,1 / b,1,y,0 / b,2,x,0"))
    assert log["correct"].to_list() == [1, 1, 0, 0]


def test_go_and_no_go_trials_have_a_key():
    log, _ = read(table("scenario,response,answer,correct / g,x,x,1 / g,,x,0 / n,,,1 / m,x,,0"))
    assert log["correct"].to_list() == [1, 0, 1, 0]


def test_a_column_that_repeats_the_answer_is_no_cue_but_a_deciding_cue_is():
    rows = " / ".join(
        f"{c}{d},{c},{d},{7 + (c == 'x')},a,{'ab'[c == 'x']}" for c in "xy" for d in "uv"
    )
    log = cuewise.read_log(table(f"scenario,c,d,label_id,response,answer / {rows}"))
    assert log.columns[log.columns.index("scenario") + 1 : log.columns.index("response")] == [
        "c",
        "d",
    ]


def test_one_of_the_logs_own_columns_may_be_given_another_role():
    log, _ = read(table("response,feedback_given / a,0 / b,1"), columns={"phase": "feedback_given"})
    assert log["phase"].to_list() == ["0", "1"]


def test_a_log_of_marks_alone():
    rows = "student,question,answer,correct,rt_ms / a,q1,x,1,900 / a,q2,y,0,800 / b,q1,z,0,700"
    log, notes = read(table(rows))
    assert log.select("correct", "rt_ms").rows() == [(1, 900), (0, 800), (0, 700)]
    assert log["response"].count() == log["answer"].count() == 0
    assert "--col response=answer" in notes


def test_confidence_a_first_response_and_advice():
    rows = "before,tip,response,answer,sure / a,b,b,b,Definitely / b,a,b,a,guess / a,,a,a,Probably"
    roles = {"first": "before", "advice": "tip", "confidence": "sure"}
    log = cuewise.read_log(table(rows), columns=roles)
    assert log["confidence"].sort().to_list() == ["guess", "Probably", "Definitely"]
    assert log.select("first:a", "advice:a").rows() == [(1, 0), (0, 1), (1, None)]


UNKNOWN_NAMES = {
    "answer": "who,seen,k,response,z / "
    + " / ".join(
        f"{p},{n % 4},{n % 3},{'abb'[n % 3]},{'ab'[n % 2]}" for p in "xy" for n in range(12)
    ),
    "probability": "judge,question,when,u,outcome / a,1,2020,0.8,1 / a,2,2021,0.3,0",
    "response": "item,z,u,v / "
    + " / ".join(f"{n % 4},{'ab'[n % 2]},{n},{'abb'[n % 3]}" for n in range(12)),
}


@pytest.mark.parametrize(
    ("role", "best"), [("answer", "z"), ("probability", "u"), ("response", "v")]
)
def test_the_first_column_offered_is_the_right_one(command, role, best):
    table(UNKNOWN_NAMES[role]).write_csv("log.csv")
    first = command("analyze", "log.csv")
    offered = {}
    for name, column in re.findall(r"--col (\w+)=([a-z]+)", first.out + first.err):
        offered.setdefault(name, column)
    assert offered[role] == best
    flags = " ".join(f"--col {name}={offered[name]}" for name in {role, "answer"} & offered.keys())
    assert command("analyze", "log.csv", *shlex.split(flags)).status == 0
    assert pl.read_csv(Path("cuewise-report/trials.csv"))["correct"].count()


@pytest.mark.parametrize("late", [None, 5_000, 19_999])
def test_every_row_of_a_long_log_decides_what_is_a_cue(late):
    row = pl.int_range(20_000)
    log = pl.select(
        participant=pl.format("p{}", 99 - row // 200),
        trial=row % 200 + 1,
        scenario=row % 8,
        colour=row % 2,
        size=pl.when(row.eq_missing(late)).then(9).otherwise(row % 8 // 4),
        luck=row % 7,
        response=pl.when(row == 12_345).then(pl.lit("rare")).otherwise(pl.lit("a")),
        answer=pl.lit("a"),
    )
    read_back = cuewise.read_log(log)
    cues = read_back.columns[read_back.columns.index("scenario") + 1 :]
    assert cues[: cues.index("response")] == (["colour"] if late else ["colour", "size"])
    # Row 12,345 is the 146th trial of the 62nd person, who is p38.
    rare = read_back.filter(response="rare")
    assert rare.select("participant", "trial", "scenario").rows() == [("p38", 146, "1")]
    assert read_back["participant"].unique(maintain_order=True)[:3].to_list() == ["p0", "p1", "p2"]


def test_cues_are_guessed_in_a_log_without_answers():
    log, _ = read(table("scenario,size,correct / s1,big,1 / s2,big,0 / s3,small,1 / s4,small,1"))
    assert log.columns[log.columns.index("scenario") + 1] == "size"
