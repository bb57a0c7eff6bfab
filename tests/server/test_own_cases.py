"""A bank of cases through the participant's API: what is shown, when, and what stays hidden."""

import json
from datetime import UTC, datetime, timedelta

import pytest
from serving import Person, Server, refusal

PICTURE = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 9"><circle r="{}"/></svg>'
TASK = """
cases: cases.csv
show: [thickness]
confidence: [unsure, sure]
phases:
  pretest: {set: test}
  practice: {set: practice, feedback: explanation}
  retention: {set: test, after: 7 days}
"""


@pytest.fixture
def bank(tmp_path):
    """Four test cases and four for practice. All that must stay hidden has `secret` in it."""
    rows = ["case,answer,text,media,explanation,explanation_media,thickness,welder,set"]
    for number in range(8):
        for picture in f"secret-file-{number}.svg", f"secret-why-{number}.svg":
            (tmp_path / picture).write_text(PICTURE.format(number + len(picture)))
        rows.append(
            f"secret-case-{number},{('crack', 'pore')[number % 2]},Seam {number},"
            f"secret-file-{number}.svg,Because {number},secret-why-{number}.svg,{number + 0.5},"
            f"secret-welder-{number // 2},{'test' if number < 4 else 'practice'}"
        )
    (tmp_path / "cases.csv").write_text("\n".join(rows))
    (path := tmp_path / "welds.yaml").write_text(TASK)
    return path


def act(server, code, **action):
    [person] = server.board(code)
    path = f"/api/classes/{code}/participants/{person['id']}/actions"
    return server.instructor.post(path, json=action)


def test_nothing_reaches_the_page_before_it_is_due(server, client, bank):
    code = server.create(bank)
    person = Person(client, code)
    sent = [person.joined, client.get(f"/api/classes/{code}").json()]
    assert refusal(client.get(f"{person.path}/review")) == (409, "conflict")
    assert refusal(person.send("crack", confidence="certain")) == (422, "invalid")
    for _ in range(4):
        assert (list(person.prompt["cues"]), person.prompt["confidence"]) == (
            ["thickness"],
            ["unsure", "sure"],
        )
        sent.append(person.respond("crack", confidence="sure"))
    assert "Because" not in json.dumps(sent)
    for _ in range(4):
        number = person.prompt["text"].removeprefix("Seam ")
        sent.append(person.respond("crack", confidence="Unsure"))
        assert sent[-1]["feedback"]["explanation"] == f"Because {number}"
        assert client.get(sent[-1]["feedback"]["explanation_media"]).status_code == 200

    review = client.get(f"{person.path}/review").json()
    assert {each["case"]["text"] for each in review["missed"]} == {"Seam 5", "Seam 7"}
    assert [tuple(each.values()) for each in review["answers"]] == [("crack", 2, 2), ("pore", 2, 0)]
    act(server, code, kind="open")
    sent += [review, person.state()]
    person.play(lambda _: "crack")
    sent.append(review := client.get(f"{person.path}/review").json())
    assert {each["case"]["text"] for each in review["missed"]} == {"Seam 5", "Seam 7"}
    assert (review["tests_over"], review["more_once_closed"]) == (True, True)
    server.instructor.patch(f"/api/classes/{code}", json={"closed": True})
    sent.append(review := client.get(f"{person.path}/review").json())
    assert (len(review["missed"]), review["more_once_closed"]) == (4, False)
    assert "secret" not in json.dumps(sent)

    log = server.log(code)
    assert log["confidence"].to_list() == ["sure"] * 4 + ["unsure"] * 4 + [None] * 4
    assert log.filter(scenario="secret-case-5").select("thickness", "welder").rows() == [
        (5.5, "secret-welder-2")
    ]


def test_a_release_does_not_give_a_test_away(server, client, bank):
    code = server.create(bank)
    person = Person(client, code).play(lambda _: "crack", 4)
    act(server, code, kind="release")
    review = client.get(f"{person.path}/review").json()
    assert review == {"answers": [], "missed": [], "tests_over": False, "more_once_closed": False}


def test_a_wait_holds_across_a_restart_until_the_instructor_opens_it(tmp_path, bank):
    with Server(tmp_path, bank) as server:
        person = Person(server.instructor, server.code).play(trials=8)
        ended = datetime.fromisoformat(server.log()["time"][-1]).replace(tzinfo=UTC)
        server.kill()
        server.start()
        wait = person.state()["prompt"]
        assert (wait["kind"], wait["phase"]) == ("wait", "retention")
        assert (wait["cues"], wait["text"], wait["media"]) == ({}, None, None)
        opens = datetime.fromisoformat(wait["opens"])
        assert abs(opens - ended - timedelta(days=7)) < timedelta(seconds=0.01)
        assert refusal(person.send("crack")) == (409, "conflict")

        assert act(server, server.code, kind="missed", trials=2).json()["starts"] == "now"
        person.state()
        assert person.play(trials=2).prompt["opens"] == wait["opens"]

        assert act(server, server.code, kind="open").json()["phase"] == "retention"
        server.kill()
        server.start()
        assert person.state()["prompt"]["kind"] == "choice"
        assert person.play().prompt is None
        assert server.log().filter(phase="retention").height == 4


def test_a_wait_ends_by_itself(server, client, small):
    task = small("phases: {first: {trials: 1}, second: {trials: 1, after: 1 s}}")
    person = Person(client, server.create(task))
    opens = datetime.fromisoformat(person.respond("go")["prompt"]["opens"])
    while (reply := person.send("go")).status_code == 409:
        pass
    assert datetime.now(UTC) >= opens
    assert reply.json()["prompt"] is None
