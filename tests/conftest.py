import contextlib
import io
import os
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings

import cuewise
from cuewise.cli import main

settings.register_profile("quick", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("quick")


@dataclass
class Outcome:
    status: int
    out: str
    err: str


@pytest.fixture
def command(tmp_path, monkeypatch):
    """Run `cuewise ...` from its entry point, in a scratch folder that the test is in too."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["cuewise", *map(str, arguments)])
        out, err = io.StringIO(), io.StringIO()
        with (
            contextlib.redirect_stdout(out),
            contextlib.redirect_stderr(err),
            pytest.raises(SystemExit) as ended,
        ):
            main()
        return Outcome(ended.value.code or 0, out.getvalue(), err.getvalue())

    return run


@pytest.fixture(scope="session")
def reference():
    """The folder of other people's data, which is not part of the project."""
    folder = os.environ.get("CUEWISE_REFERENCE_DATA")
    if not folder:
        pytest.skip("CUEWISE_REFERENCE_DATA is not set")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def published():
    """The folder of figures from the three papers."""
    return Path(__file__).parent / "published"


@pytest.fixture
def short_team(tmp_path):
    """Write the built-in team task with fewer days and groupings."""

    def write(days=1, ending=2):
        text = cuewise.load_task("threat-diagnosis-team").source
        text = text.replace("days: 10", f"days: {days}").replace("ending: 6", f"ending: {ending}")
        (path := tmp_path / "team.yaml").write_text(text, "utf-8")
        return path

    return write
