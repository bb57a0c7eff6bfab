"""The instructor's routes, on both kinds of database."""

import json
import re
import subprocess
import sys
from functools import partial
from io import BytesIO
from zipfile import ZipFile

import polars as pl
import pytest
from serving import Person, best_formation, refusal

import cuewise
from cuewise.core.cla import COUNTS
from cuewise.server.export import export
from cuewise.server.routes import instructing


def test_every_route_needs_a_sign_in(server, client):
    for route in instructing.ROUTES:
        path = re.sub(r"\{.*?\}", "1", route.path.replace("{code}", server.code))
        for method in route.methods:
            assert client.request(method, path).status_code == 401, path
    assert client.get("/instructor/sign-in?key=wrong").status_code == 401


def test_the_cookie_is_guarded_and_signing_out_ends_it(server, client):
    secure = client.get(server.sign_in_url, headers={"x-forwarded-proto": "https"})
    assert "Secure" in secure.headers["set-cookie"]
    cookie = client.get(server.sign_in_url).headers["set-cookie"]
    assert re.search("HttpOnly.*SameSite=lax$", cookie)
    assert "default-src 'self'" in client.get("/instructor").headers["content-security-policy"]
    for header in (
        {"origin": "http://site.example"},
        {"origin": "null"},
        {"sec-fetch-site": "same-site"},
    ):
        assert refusal(client.post("/api/sign-out", headers=header)) == (403, "cross_site")
    assert client.post("/api/sign-out", headers={"origin": server.url}).status_code == 200
    stolen = client.get("/api/classes", headers={"cookie": cookie.partition(";")[0]})
    assert refusal(stolen) == (401, "sign_in")


def test_the_board_agrees_with_the_analyses_and_puts_need_first(server, client, code, tmp_path):
    Person(client, code, "new")
    people = [
        (Person(client, code, "able"), best_formation),
        (Person(client, code, "stuck"), lambda _: "file"),
        (Person(client, code, "blind"), partial(best_formation, blind_to_light=True)),
    ]
    for trials in 1, 63, 63:  # The board reads what is new each time.
        for person, choose in people:
            person.play(choose, trials)
        board = {row["participant"]: row for row in server.board(code)}
    assert (next(iter(board)), list(board)[-1]) == ("stuck", "new")
    assert [board[name]["verdict"] for name in ("stuck", "able", "new")] == [
        "intervene",
        "stop",
        None,
    ]
    assert board["blind"]["ignored_cue"] == "light"
    log = server.log(code)
    for row in cuewise.verdicts(log, "platoon-formation").iter_rows(named=True):
        assert board[row["participant"]]["reason"] == row["reason"]
    for name, *counts in cuewise.learning(log).select("participant", *COUNTS).rows():
        assert list(board[name]["categories"].values()) == counts

    path = f"/api/classes/{code}/participants/{board['blind']['id']}/actions"
    server.instructor.post(path, json={"kind": "cue", "cue": "light", "trials": 64})
    people[2][0].play(best_formation)
    [cured] = [row for row in server.board(code) if row["participant"] == "blind"]
    assert cured["ignored_cue"] is None


@pytest.mark.parametrize("task", ["aircraft-id", "threat-diagnosis"])
def test_the_board_and_report_of_a_task_with_chances(server, client, task):
    code = server.create(task)
    assert refusal(server.instructor.get(f"/api/classes/{code}/report")) == (422, "invalid")
    person = Person(client, code).play(trials=12)
    [row] = server.board(code)
    assert (row["done"], row["verdict"], row["categories"]) == (12, "continue", None)
    if task == "aircraft-id":
        assert row["strategy"] == cuewise.strategies(server.log(code), task)["strategy"][0]
        assert row["strategy_words"] is None
        person.play(lambda prompt: "friend" if prompt["cues"]["wing"] == "delta" else "foe", 150)
        assert server.board(code)[0]["strategy_words"] == "goes by wing alone"
    elif "postgresql" not in server.db:
        assert f"class {code}" in server.instructor.get(f"/api/classes/{code}/report").text


def test_actions_reach_the_run_on_any_server_and_are_stored(server, other, small):
    code = server.create(small())
    person = Person(other, code).play()
    path = f"/api/classes/{code}/participants/{server.board(code)[0]['id']}/actions"
    assert refusal(server.instructor.post(path, json={"kind": "cue", "cue": "size"})) == (
        422,
        "invalid",
    )
    for action in {"kind": "missed", "trials": 2}, {"kind": "cue", "cue": "colour", "trials": 2}:
        assert server.instructor.post(path, json=action).status_code == 200
        assert person.state()["prompt"]["action"].startswith(action["kind"])
        person.play()
    server.instructor.post(path, json={"kind": "round"})
    person.state()
    person.play(trials=1)
    server.instructor.post(path, json={"kind": "release"})
    assert refusal(person.send("go")) == (409, "conflict")
    assert (person.state()["released"], person.prompt) == (True, None)
    log = server.log(code)
    assert log["action"].to_list() == [None] * 8 + ["missed"] * 2 + ["cue:colour"] * 2 + ["round"]
    assert log["planned"].n_unique() == 1
    stored = server.log(code, "actions").select("action", "after_trials").rows()
    assert stored == [("missed", 8), ("cue", 10), ("round", 12), ("release", 13)]


def test_closing_reopening_previewing_and_deleting(server, client, code):
    person, path = Person(client, code), f"/api/classes/{code}"
    stored = person.respond("vee")
    server.instructor.patch(path, json={"closed": True})
    assert person.send("vee", 1).json() == stored
    late = client.post(f"{path}/runs", json={"participant": "late"})
    assert refusal(person.send("vee")) == refusal(late) == (403, "closed")
    preview = server.instructor.post(f"{path}/preview").json()["code"]
    Person(client, preview, "teacher").play(trials=1)
    listed = {
        each["code"]: each for each in server.instructor.get("/api/classes").json()["classes"]
    }
    assert (listed[code]["people"], listed[code]["closed"], preview in listed) == (1, True, False)
    server.instructor.patch(path, json={"closed": False})
    person.respond("vee")
    assert server.instructor.get(f"{path}/qr").text.count("<svg") == 1
    server.instructor.delete(path)
    assert refusal(person.send("vee")) == (404, "no_run")
    assert refusal(client.get(path)) == (404, "no_class")


def test_a_course_can_be_taught_again_and_outlives_the_first_class(server, client):
    first = server.instructor.post("/api/classes", json={"task": "aircraft-id"}).json()["code"]
    Person(client, first, "Ann")
    second = server.instructor.post(f"/api/classes/{first}/again").json()["code"]
    server.instructor.delete(f"/api/classes/{first}")
    assert server.instructor.get(f"/api/classes/{second}/progress").json()["participants"] == []
    names = ZipFile(BytesIO(server.instructor.get(f"/api/classes/{second}/task.zip").content))
    assert set(cuewise.load_task("aircraft-id").files) < set(names.namelist())
    Person(client, second, "Ann").play(trials=1)


def test_an_export_can_leave_out_those_who_did_not_finish(server, client, small, command):
    code = server.create(small())
    Person(client, code, "Ann").play(lambda _: "go")
    Person(client, code, "Bo").play(lambda _: "go", 1)
    done = command("export", "--db", server.db, "--code", code, "--finished", "--out", "log.csv")
    assert done.status == 0, done.err
    assert set(pl.read_csv("log.csv")["participant"]) == {"Ann"}


def test_a_closed_class_refuses_every_action(server, client, small):
    code = server.create(small())
    Person(client, code).play()
    path, [row] = f"/api/classes/{code}", server.board(code)
    server.instructor.patch(path, json={"closed": True})
    for route in f"{path}/participants/{row['id']}/actions", f"{path}/actions":
        assert refusal(server.instructor.post(route, json={"kind": "round"})) == (403, "closed")
    assert server.board(code)[0]["finished"]


def test_a_change_that_would_do_nothing_is_refused(server, code):
    for change in {"title": "Other"}, {"cap": 0}:
        reply = server.instructor.patch(f"/api/classes/{code}", json=change)
        assert refusal(reply) == (422, "invalid")


def test_one_refusal_does_not_stop_an_action_for_the_class(server, client, small):
    code = server.create(small())
    Person(client, code, "errs").play(lambda _: "go", 4)
    Person(client, code, "new")
    path = f"/api/classes/{code}"
    outcome = server.instructor.post(f"{path}/actions", json={"kind": "missed"}).json()
    board = {row["participant"]: row for row in server.board(code)}
    assert (outcome["done"], [each["id"] for each in outcome["refused"]]) == (
        1,
        [board["new"]["id"]],
    )
    [action] = board["errs"]["pending"]
    route = f"{path}/participants/{board['errs']['id']}/actions/{action['id']}"
    assert server.instructor.delete(route).status_code == 200
    assert [row["planned"] for row in server.board(code)] == [8, 8]


def test_a_flag_in_an_earlier_condition_stays_on_the_board(server, client, small, tmp_path):
    code = server.create(
        small(
            "phases: {training: {repeats: 12, feedback: answer}, test: {repeats: 1}}\n"
            "conditions: {room: {quiet: , loud: }}"
        )
    )

    def right(prompt):
        return "go" if prompt["cues"]["colour"] == "green" else "halt"

    def wrong(prompt):
        return "halt" if right(prompt) == "go" else "go"

    early = Person(client, code, "early").play(wrong, 52)
    path = f"/api/classes/{code}/participants/{server.board(code)[0]['id']}"
    first = server.log(code)["condition"][0]
    assert server.instructor.post(f"{path}/actions", json={"kind": "missed"}).status_code == 200
    assert (early.state()["prompt"]["action"], early.prompt["condition"]) == ("missed", first)
    server.instructor.delete(f"{path}/actions/1")
    early.state()
    early.play(right)
    Person(client, code, "late").play(right, 52).play(wrong)
    Person(client, code, "able").play(right)
    Person(client, code, "absent")

    flags = cuewise.verdicts(server.log(code), tmp_path / "lights.yaml").filter(verdict="intervene")
    shown = [row for row in server.board(code) if row["verdict"] == "intervene"]
    assert sorted((row["participant"], row["condition"], row["reason"]) for row in shown) == sorted(
        flags.select("participant", "condition", "reason").rows()
    )
    parts = server.instructor.get(path).json()["conditions"]
    assert [part["verdict"] for part in parts] == ["intervene", "stop"]
    assert server.log(code, "grades").rows() == [
        ("able", "stop", 1, 1.0, 1.0),
        ("absent", None, 0, None, None),
        ("early", "intervene", 1, 0.5, 0.5),
        ("late", "intervene", 1, 0.5, 0.5),
    ]


def test_a_test_has_a_grade_only_once_it_is_complete(server, client, small):
    code = server.create(small("phases: {test: {repeats: 1}}"))
    people = [
        Person(client, code, name).play(lambda _: "go", trials)
        for name, trials in (("whole", 4), ("released", 1))
    ]
    [person] = (row["id"] for row in server.board(code) if row["participant"] == "released")
    path = f"/api/classes/{code}/participants/{person}/actions"
    assert server.instructor.post(path, json={"kind": "release"}).is_success
    grades = server.log(code, "grades").select("participant", "finished", "test")
    assert grades.rows() == [("released", 0, None), ("whole", 1, 0.5)]
    summaries = [client.get(f"{each.path}/summary").json() for each in people]
    assert [summary["ends_with_test"] for summary in summaries] == [True, False]


def test_a_release_finishes_only_those_who_showed_mastery(server, client, small):
    code = server.create(small("phases: {practice: {repeats: 32, feedback: answer}}"))
    for name, trials in ("absent", 5), ("master", 60):
        person = Person(client, code, name)
        person.play(lambda prompt: "go" if prompt["cues"]["colour"] == "green" else "halt", trials)
    assert server.instructor.post(
        f"/api/classes/{code}/actions", json={"kind": "release"}
    ).is_success
    assert server.log(code, "grades")["finished"].to_list() == [0, 1]


def test_grades_are_in_the_natural_order_of_names(server, client, small):
    code = server.create(small("phases: {practice: {repeats: 2, feedback: answer}}"))
    for name in "Zoe", "seat 10", "Seat 9", "Émil":
        Person(client, code, name)
    abe = Person(client, code, "abe")
    for right in True, True, False:
        abe.respond("go" if (abe.prompt["cues"]["colour"] == "green") == right else "halt")
    grades = server.log(code, "grades")
    assert list(grades["participant"]) == ["abe", "Émil", "Seat 9", "seat 10", "Zoe"]
    assert grades["practice"][0] == pytest.approx(2 / 3)


def test_a_persons_errors_show_the_numbers_that_they_saw(server, client, tmp_path):
    (task := tmp_path / "triage.yaml").write_text(
        "title: Triage\noptions: [urgent, routine]\n"
        "cues: {pulse: {from: 40, to: 180, unit: bpm}}\n"
        "rules: [{when: {pulse: {at_least: 120}}, best: urgent}, {best: routine}]\n"
        "phases: {training: {trials: 4, feedback: answer}}"
    )
    code = server.create(task)
    person = Person(client, code)
    pulse = person.prompt["cues"]["pulse"]
    person.respond(None)
    path = f"/api/classes/{code}/participants/{server.board(code)[0]['id']}"
    [error] = server.instructor.get(path).json()["errors"]
    assert (error["cues"], error["response"]) == ({"pulse": f"{pulse} bpm"}, None)
    assert error["answer"] == ("urgent" if int(pulse) >= 120 else "routine")


def test_xapi_leaves_out_trials_until_their_feedback_is_settled(server, client, small, tmp_path):
    code = server.create(small("phases: {a: {repeats: 2, feedback: answer, feedback_every: 4}}"))
    Person(client, code).play(trials=6)
    out = tmp_path / "statements.json"
    assert "Left out 2 trials" in export(server.db, code, out, "xapi", "log")[1]
    assert len(json.loads(out.read_text("utf-8"))) == 4
    server.instructor.patch(f"/api/classes/{code}", json={"closed": True})
    export(server.db, code, out, "xapi", "log")
    assert len(json.loads(out.read_text("utf-8"))) == 6


def test_the_command_writes_grades_that_a_spreadsheet_can_trust(server, client, small, tmp_path):
    code = server.create(small("phases: {verdict: {repeats: 1}, '=later': {repeats: 1}}"))
    Person(client, code, "=1+1").play(lambda _: "go", 4)
    out = tmp_path / "grades.csv"
    line = ["export", "--db", server.db, "--code", code, "--table", "grades", "--out", out]
    subprocess.run([sys.executable, "-m", "cuewise", *line], check=True)
    header, row = out.read_text("utf-8").splitlines()
    assert header == "participant,verdict,finished,verdict (phase),'=later"
    assert re.fullmatch(r"'=1\+1,\w+,0,0.5,", row)
    assert server.instructor.get(f"/api/classes/{code}/grades").content == out.read_bytes()
