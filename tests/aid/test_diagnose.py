"""`cuewise diagnose`."""

from pathlib import Path

import polars as pl
import pytest
import xlsxwriter

PAST = "case_id,fever,age,answer\n" + "".join(
    f"{n:03},{'high' if n % 2 == (n % 10 > 0) else 'low'},{20.5 + n % 37},"
    f"{['cold', 'flu'][n % 2]}\n"
    for n in range(60)
)


def test_a_tasks_chances_with_levels_reports_and_gaps(command):
    Path("cases.csv").write_text(
        "id,cockpit,nose:round,nose:cone\n007,extended,,\n8,,100,0\n9,,,\n"
    )
    done = command("diagnose", "cases.csv", "--task", "aircraft-id", "--out", "out.csv")
    assert done.status == 0, done.err
    found = pl.read_csv("out.csv", schema_overrides={"id": pl.String})
    assert found["id"].to_list() == ["007", "8", "9"]
    assert found["p:friend"].to_list() == pytest.approx([0.9, 0.6, 0.5])
    assert found["observe_next"].to_list() == ["tail", "cockpit", "cockpit"]


def test_past_cases_teach_an_aid_that_is_saved_and_used_again(command):
    Path("past.csv").write_text(PAST)
    Path("new.csv").write_text("Fever;Age\nHIGH;30,5\nlow;\n")
    done = command(
        "diagnose", "new.csv", "--train", "past.csv", "--save", "aid.json", "--out", "a.csv"
    )
    for words in "left out: an identifier", "a measurement, in", "Cross-validated", "base rate":
        assert words in done.out
    found = pl.read_csv("a.csv")
    assert found["diagnosis"].to_list() == ["flu", "cold"]
    assert found["cues_for"][0].startswith("fever=high (+")
    command("diagnose", "new.csv", "--load", "aid.json", "--out", "b.csv")
    assert pl.read_csv("b.csv").equals(found)


def test_online_starts_from_equal_chances(command):
    Path("past.csv").write_text(PAST)
    for rule in "likelihood", "dodson":
        flags = "--online", "--feedback-every", 6, "--rule", rule
        assert command("diagnose", "past.csv", *flags, "--out", "out.csv").status == 0
        found = pl.read_csv("out.csv")
        assert found["p:flu"][:6].to_list() == pytest.approx([0.5] * 6)
        assert (found["diagnosis"] == found["answer"])[30:].mean() >= 0.8


@pytest.mark.parametrize(
    ("text", "flags", "status", "words"),
    [
        ("nose:round,nose:cone\n.5,.5\n.5,.7\n", "--task aircraft-id", 1, "cases.csv:3: the prob"),
        ("nose:round,nose:cone\n-1,2\n", "--task aircraft-id", 1, "cases.csv:2: column nose:round"),
        ("colour\nred\n", "--task aircraft-id", 1, "no column is one of the aid's cues"),
        ("light\ndaylight\n", "--task platoon-formation", 1, "the task has rules"),
        ("fever\nhigh\n", "", 1, "--col answer=COLUMN"),
        (PAST, "--task weather --online", 2, "do not go together"),
        (PAST, "--feedback-every 2", 2, "goes with --online"),
        (PAST, "--out cases.csv", 1, "would overwrite this input"),
    ],
)
def test_mistakes(command, text, flags, status, words):
    Path("cases.csv").write_text(text)
    done = command("diagnose", "cases.csv", "--out", "out.csv", *flags.split())
    assert (done.status, done.err.count("\n")) == (status, 1)
    assert words in done.err
    assert [path.name for path in Path().iterdir()] == ["cases.csv"]


def test_past_and_new_cases_on_two_sheets(command):
    with xlsxwriter.Workbook("both.xlsx") as book:
        pl.read_csv(PAST.encode()).write_excel(book, "Past")
        pl.DataFrame({"fever": ["high", "total"], "age": [30, None]}).write_excel(book, "New")
    flags = "--sheet", "New", "--train", "both.xlsx", "--train-sheet", "Past"
    assert command("diagnose", "both.xlsx", *flags, "--out", "out.csv").status == 0
    assert pl.read_csv("out.csv")["fever"].to_list() == ["high", "total"]
