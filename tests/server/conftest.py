import os
import shutil
import subprocess
import tempfile
from pathlib import Path
from uuid import uuid4

import pytest
from serving import Server

SMALL = """
title: Lights
options: [go, halt]
cues: {colour: [green, red], size: [small, large]}
rules:
  - {when: {colour: green}, best: go}
  - {best: halt}
"""


@pytest.fixture(scope="session")
def postgresql():
    """Start a real PostgreSQL, on a socket of its own. Gives a maker of empty databases' URLs."""
    psycopg = pytest.importorskip("psycopg")
    found = shutil.which("initdb") or max(
        Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None
    )
    if not found or os.name != "posix":
        (pytest.fail if os.environ.get("CI") else pytest.skip)("PostgreSQL's initdb was not found")
    user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root.
    # pytest's own folders are closed to other users, and too long for a socket's path.
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            call = [Path(found).resolve().with_name(program), "-D", f"{folder}/data", *arguments]
            subprocess.run(call, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        def create():
            name = f"test_{uuid4().hex}"
            with psycopg.connect(
                host=folder, user="cuewise", dbname="postgres", autocommit=True
            ) as link:
                link.execute(f"CREATE DATABASE {name}")
            return f"postgresql://cuewise@/{name}?host={folder}"

        run("initdb", "-U", "cuewise", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")
        run("pg_ctl", "-w", "-l", f"{folder}/log", "-o", f"-k {folder} -h ''", "start")
        try:
            yield create
        finally:
            run("pg_ctl", "-w", "-m", "immediate", "stop")


@pytest.fixture(scope="session", params=["sqlite", "postgresql"])
def new_db(request, tmp_path_factory):
    if request.param == "postgresql":
        return request.getfixturevalue("postgresql")
    return lambda: str(tmp_path_factory.mktemp("db") / "class.db")


@pytest.fixture(scope="session")
def server(new_db, tmp_path_factory):
    """One server on each kind of database, on which each test creates its own class."""
    with Server(tmp_path_factory.mktemp("server"), db=new_db()) as running:
        yield running
        assert "Traceback" not in running.errors, running.errors


@pytest.fixture(scope="session")
def other(server, tmp_path_factory):
    """A client of a second server on the same database."""
    with (
        Server(tmp_path_factory.mktemp("other"), db=server.db) as second,
        second.client() as client,
    ):
        yield client


@pytest.fixture
def client(server):
    with server.client() as opened:
        yield opened


@pytest.fixture
def code(server):
    """A new class of platoon-formation."""
    return server.create("platoon-formation")


@pytest.fixture
def small(tmp_path):
    """Write a task of four scenarios, with these further lines."""

    def write(more="phases: {training: {repeats: 2, feedback: right or wrong}}"):
        (path := tmp_path / "lights.yaml").write_text(SMALL + more, "utf-8")
        return path

    return write
