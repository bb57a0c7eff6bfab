"""`cuewise compare` on files as people have them, and on designs that no test fits."""

from pathlib import Path

import numpy as np
import polars as pl
import pytest
from scipy import stats

import cuewise

CLEAN = """participant,aid,score
007,off,1.5
007,on,2.25
Zoë,off,3
Zoë,on,3.5
7,off,2
7,on,4.75
"""


def run(command, text, flags, encoding="utf-8"):
    Path("t.csv").write_bytes(text.encode(encoding))
    return command("compare", "t.csv", *flags.split(), "--out", "tests.csv")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CLEAN, "utf-8-sig"),
        (CLEAN.replace(",", "\t"), "utf-16"),
        (CLEAN.replace(",", ";").replace(".", ",").replace("\n", "\r\n"), "cp1252"),
        ("My study\n\n" + CLEAN.replace("Zoë,off", "\nparticipant,aid,score\nZoë,Off"), "utf-8"),
        (CLEAN.replace("\n7,on", "\n7.000,on") + "8,on,NA\n", "utf-8"),
    ],
)
def test_a_file_as_people_save_it_gives_the_clean_result(command, row, text, encoding):
    done = run(command, text, "--measure score --by aid", encoding)
    assert "aid varies within units (participant). Means: off = 2.167 and on = 3.5." in done.out
    expected = stats.ttest_rel([1.5, 3, 2], [2.25, 3.5, 4.75]).pvalue
    assert row(pl.read_csv("tests.csv"), "paired t")["p"] == pytest.approx(expected)


GROUPS = "participant,aid,score\n1,off,1\n2,off,2\n3,on,4\n4,on,7\n"
BY_AID = "--measure score --by aid"


@pytest.mark.parametrize(
    ("text", "flags", "status", "message"),
    [
        (CLEAN + "8,on,1\n", BY_AID, 1, "participant 8 has no value for aid=off, a missing cell"),
        (GROUPS + "5,late,1\n", BY_AID, 1, "only one participant has aid=late, and a group needs"),
        (GROUPS + "4,off,1\n", BY_AID, 1, "correct the rows of 4, which has several"),
        (CLEAN, BY_AID + " --where participant=7", 1, "there is only one participant"),
        (CLEAN, BY_AID + " --where aid=on", 1, "aid is always on"),
        (CLEAN + "8,,1\n", BY_AID, 1, "t.csv:8: column aid is empty"),
        (CLEAN.replace("3.5", "3.5x"), BY_AID, 1, "t.csv:5: column score holds '3.5x'"),
        (CLEAN.replace("3.5", "inf"), BY_AID, 1, "t.csv:5: column score holds 'inf'"),
        (CLEAN.replace("3.5", "1e200"), BY_AID, 1, "too large"),
        (CLEAN.replace("participant", "id"), BY_AID, 1, "name the column of people with --unit"),
        (
            CLEAN.replace("score", "rt") + "8,on,-1\n",
            "--measure rt --by aid",
            1,
            "no response time",
        ),
        ("participant,aid,score\n1,a,1\n2,b,1\n", BY_AID, 1, "score never varies"),
        ("participant,aid,score\n1,a,\n2,b,NA\n", BY_AID, 1, "score is empty"),
        ("participant,aid,score\n1,a,x\n1,a,z\n2,b,z\n", BY_AID, 1, "cannot be averaged"),
        (
            "participant,a,b,score\n1,x,p,1\n1,y,q,2\n2,x,p,4\n2,y,q,3\n",
            "--measure score --by a,b",
            1,
            "a and b always change together",
        ),
        (
            "participant,a,b,score\n1,x,p,1\n2,x,p,2\n3,y,q,4\n4,y,q,3\n",
            "--measure score --by a,b",
            1,
            "no participant has a=x and b=q",
        ),
        (CLEAN, "--measure scroe --by aid", 1, "did you mean score?"),
        (CLEAN, "--measure score", 2, "name a factor with --by"),
        (CLEAN, "--measure score --by participant", 2, "participant is named twice"),
        (CLEAN, "--measure score --against ttb", 2, "a strategy and a --task with chances"),
        (CLEAN, "--measure score --against tbb --task aircraft-id", 2, "did you mean ttb?"),
        (CLEAN, "--measure aid --carry-over on", 1, "no column 'position'"),
    ],
)
def test_a_misfit_gets_a_message_and_no_number(command, text, flags, status, message):
    done = run(command, text, flags)
    assert (done.status, done.out) == (status, "")
    assert message in done.err
    assert not Path("tests.csv").exists()


def test_those_who_lack_a_cell_are_left_out_only_when_asked_and_are_named(command):
    done = run(command, CLEAN + "8,on,1\n", BY_AID + " --complete")
    assert "Left out for a missing cell: participant 8." in done.out
    assert set(pl.read_csv("tests.csv")["n"]) == {3}


def test_a_constant_difference_gets_no_t(row):
    table = pl.DataFrame(
        {"participant": [1, 2, 3] * 2, "aid": list("aaabbb"), "y": [0.1, 0.2, 0.7, 0.2, 0.3, 0.8]}
    )
    results = cuewise.compare(table, measure="y", by="aid")
    assert row(results, "paired t")["note"] == "no test: too little varies"
    assert row(results, "sign flips")["p"] == 2 / 8


def test_the_input_is_never_overwritten(command):
    Path("t.csv").write_text(GROUPS)
    assert command("compare", "t.csv", *BY_AID.split(), "--out", "t.csv").status == 1
    assert Path("t.csv").read_text() == GROUPS


@pytest.mark.parametrize(
    ("name", "logged"),
    [
        ("rt_ms", True),
        ("meanRT", True),
        ("Response time", True),
        ("log_rt", False),
        ("effort", False),
    ],
)
def test_response_times_are_averaged_and_compared_as_logarithms(row, name, logged):
    times = np.random.default_rng(0).lognormal(7, 0.5, (5, 2, 4))
    who, aid, _ = np.indices(times.shape).reshape(3, -1)
    table = pl.DataFrame({"participant": who, "aid": aid, name: times.ravel()}).to_pandas()
    expected = stats.ttest_rel(*(np.log(times) if logged else times).mean(axis=2).T)
    found = row(cuewise.compare(table, measure=name, by="aid"), "paired t")
    assert found["p"] == pytest.approx(expected.pvalue)
