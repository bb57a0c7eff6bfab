"""Run the manual's examples: each page's blocks in order, in one scratch folder."""

import doctest
import importlib
import re
import shlex
from pathlib import Path

import pytest

import cuewise

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r'^```(\w+)(?: title="([^"]+)")?\n(.*?)^```', re.M | re.S)
MODULES = [
    ".".join(path.relative_to(ROOT / "src").with_suffix("").parts)
    for path in sorted((ROOT / "src").rglob("*.py"))
    if ">>> " in path.read_text(encoding="utf-8")
]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_a_pages_examples_run_and_its_links_lead_somewhere(page, command):
    text, names = page.read_text(encoding="utf-8"), {"__name__": "__main__"}
    for language, title, body in BLOCK.findall(text):
        if title:
            Path(title).parent.mkdir(parents=True, exist_ok=True)
            Path(title).write_text(body, encoding="utf-8")
        elif language == "python":
            exec(compile(body, page.name, "exec"), names)
        elif language == "sh":
            for line in body.replace("\\\n", " ").splitlines():
                if line.startswith("cuewise "):
                    done = command(*shlex.split(line, comments=True)[1:])
                    assert done.status == 0, f"{line}\n{done.err}"
    links = re.findall(r"\]\((?!https?:|#)([^)#]+)", BLOCK.sub("", text))
    assert [link for link in links if not (page.parent / link).exists()] == []


@pytest.mark.parametrize("module", MODULES)
def test_docstring_examples(module, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = doctest.testmod(importlib.import_module(module), optionflags=doctest.ELLIPSIS)
    assert result.attempted
    assert not result.failed


@pytest.mark.parametrize("name", cuewise.__all__)
def test_every_public_name_loads_and_is_documented(name):
    assert getattr(cuewise, name).__doc__
