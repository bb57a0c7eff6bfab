"""A large file is parsed where it lies on disk. It must read as a small one does."""

import csv
import io
import json
import random

import pytest
from polars.testing import assert_frame_equal

import cuewise
from cuewise.tables.file_text import LARGE_BYTES

NAMES = ["participant", "trial", "scenario", "remark", "response", "answer", "rt_ms"]
REMARKS = ["Très sûr, vraiment", 'a 5" gap', "two\n\nparagraphs", "so-so " * 60, "well " * 70]
TRIALS = 30_000


def made_up_rows():
    draw = random.Random(1)
    return [
        [
            f"p{row // 100:03}",
            row % 100 + 1,
            f"scène {row % 7}",
            draw.choice(REMARKS),
            draw.choice("ab"),
            "ab"[row % 7 % 2],
            draw.randrange(300, 3000) + 0.5 if row % 97 else None,
        ]
        for row in range(TRIALS)
    ]


def written(rows, **options):
    stream = io.StringIO()
    csv.writer(stream, lineterminator="\n", **options).writerows([NAMES, *rows])
    return stream.getvalue()


ROWS = made_up_rows()
CLEAN = written(ROWS)
AS_R = written(
    [[*row[:-1], row[-1] or "NA"] for row in ROWS], quoting=csv.QUOTE_NONNUMERIC
).replace('"NA"', "NA")
LATE = "p299,50,"
SAVED = {
    "clean": CLEAN.encode(),
    "on Windows": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "in Windows-1252": CLEAN.encode("cp1252"),
    "in UTF-16": CLEAN.encode("utf-16"),
    "on an old Mac": CLEAN.replace("\n", "\r").encode(),
    "by R": AS_R.encode(),
    "with tabs": written(ROWS, delimiter="\t").encode(),
    "with a title": f"Spring class\n\n{CLEAN}".encode(),
    "with no last line end": CLEAN.rstrip("\n").encode(),
    "with blank lines": f"{CLEAN}\n".replace(LATE, f"\n,,,,,,\n{LATE}").encode(),
    "with a comment": CLEAN.replace(LATE, f"# A break\n{LATE}").encode(),
    "with one old line end": CLEAN.replace(f"\n{LATE}", f"\r{LATE}").encode(),
    "with a space before a quote": CLEAN.replace(LATE, ' "p299",50,').encode(),
    "of two files": CLEAN.replace(LATE, f"\ufeff{','.join(NAMES)}\n{LATE}").encode(),
    "as JSON": json.dumps([dict(zip(NAMES, row, strict=True)) for row in ROWS], indent=1).encode(),
}


@pytest.fixture(scope="module")
def expected():
    return cuewise.read_log([dict(zip(NAMES, row, strict=True)) for row in ROWS])


@pytest.mark.parametrize("how", SAVED)
def test_it_gives_the_rows_that_were_written(tmp_path, expected, how):
    assert len(SAVED[how]) > LARGE_BYTES
    (tmp_path / "log.txt").write_bytes(SAVED[how])
    log = cuewise.read_log(tmp_path / "log.txt")
    assert log["remark"].to_list() == [row[3].strip() for row in ROWS]
    assert log["rt_ms"].to_list() == [row[6] for row in ROWS]
    assert_frame_equal(log.drop("remark"), expected.drop("remark"))


def test_it_can_stand_between_small_files(tmp_path):
    for name, rows in {"1": ROWS[:100], "2": ROWS[100:-100], "3": ROWS[-100:]}.items():
        (tmp_path / f"{name}.csv").write_bytes(written(rows).encode())
    assert (tmp_path / "2.csv").stat().st_size > LARGE_BYTES
    assert cuewise.read_log(tmp_path)["rt_ms"].to_list() == [row[6] for row in ROWS]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("row", "words"),
    [
        ("p300,1,s", "this row has 3 fields"),
        ("p300\n,,,,,,", "this row has 1 field"),  # It lacks as many separators as a blank line.
        ("p300,1,s,,a,a,500,extra", "this row has 8 fields"),
        ("p300,1,s,,a,a,slow", "column rt_ms holds 'slow'"),
        ("p300,1,s\0,,a,a,500", "there is a NUL character"),
        ('p300,1,"s,,a,a,500', "a quotation mark opens"),
    ],
)
def test_a_bad_row_at_its_end_is_named(tmp_path, row, words, line_end):
    (tmp_path / "log.csv").write_bytes(f"{CLEAN}\n{row}\n".replace("\n", line_end).encode())
    line = CLEAN.count("\n") + 2
    with pytest.raises(cuewise.CuewiseError, match=f"log.csv:{line}: {words}"):
        cuewise.read_log(tmp_path / "log.csv")
