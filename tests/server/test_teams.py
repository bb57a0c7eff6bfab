"""A team through the HTTP API: turns, secrets between roles, leaving and deleting."""

import json

import polars as pl
import pytest
from serving import refusal

import cuewise

EVEN = dict.fromkeys("ABCDEFGH", 12.5)


class Member:
    def __init__(self, client, code, name, seat):
        joined = client.post(f"/api/classes/{code}/runs", json={"participant": name}).json()
        self.client, self.path = client, f"/api/runs/{joined['run']}"
        self.do("sit", seat=seat)

    @property
    def desk(self):
        return self.client.get(f"{self.path}/desk").json()

    def send(self, move, **data):
        body = {"move": move, "day": self.desk["day"], **data}
        return self.client.post(f"{self.path}/moves", json=body)

    def do(self, move, **data):
        reply = self.send(move, **data)
        assert reply.status_code == 200, reply.text

    @property
    def ending(self):
        return [each for each in self.desk["work"]["groupings"] if not each["days_left"]]


@pytest.fixture
def code(server, short_team):
    return server.create(short_team(days=2))


def direct(server, code, move, **data):
    [team, *_] = server.instructor.get(f"/api/classes/{code}/teams").json()["teams"]
    body = {"move": move, "day": team["day"], **data}
    return server.instructor.post(f"/api/classes/{code}/teams/{team['id']}", json=body)


def test_one_person_practises_a_role_to_the_end(server, client, code):
    ana = Member(client, code, "Ana", "evaluator 1")
    ana.do("start")
    while ana.desk["stage"]:
        assert ana.desk["ending"] == []
        for grouping in ana.ending:
            ana.do("estimate", grouping=grouping["number"], response=EVEN)
        ana.do("done")
    assert [each["trials"] for each in ana.desk["ending"]] == [4, 4, 4]
    log = server.log(code)
    scores = cuewise.scores(log).filter(participant="Ana", source="human")
    assert scores["brier"].to_list() == pytest.approx([7 / 8] * 3)
    assert log["participant"].n_unique() == 9
    for page in "debrief", "report":
        assert "Replay a case" in server.instructor.get(f"/api/classes/{code}/{page}").text


def test_no_role_reads_or_does_what_it_should_not(server, client, code):
    seats = {"Cai": "chief", "Obi": "main attack", "Eve": "evaluator 1", "Eli": "evaluator 2"}
    cai, obi, eve, eli = (Member(client, code, *pair) for pair in seats.items())
    assert refusal(obi.send("sit", seat="chief")) == (409, "conflict")
    cai.do("start")
    number, sector = (cai.ending[0][key] for key in ("number", "sector"))
    assert refusal(obi.send("ask", grouping=number)) == (409, "conflict")
    assert refusal(obi.send("look", sector=sector)) == (422, "invalid")
    cai.do("look", sector=sector)
    cai.do("done")
    obi.do("ask", grouping=number)
    assert len(obi.desk["work"]["records"][str(number)]["cues"]) == 3
    report = {"rifle battalions": [100, 0, 0, 0, 0, 0, 0, 0]}
    obi.do("report", grouping=number, response=report)
    assert refusal(obi.send("report", grouping=number, response={"width": [20] * 5}))[0] == 422
    assert "rifle battalions" not in eve.desk["work"]["reports"][str(number)]
    assert refusal(eve.send("estimate", grouping=number, response=EVEN)) == (409, "conflict")
    obi.do("done")
    assert eve.desk["work"]["reports"] == eli.desk["work"]["reports"]
    eve.do("estimate", grouping=number, response=[93, 1, 1, 1, 1, 1, 1, 1])
    assert eli.desk["work"]["estimates"] == {}
    assert not any('"answer"' in json.dumps(each.desk) for each in (cai, obi, eve, eli))
    assert not any("records" in each.desk["work"] for each in (cai, eve))
    eve.do("done")
    eli.do("done")
    told = [each.desk["feedback"][0] for each in (cai, obi, eve, eli)]
    assert ["answer" in each for each in told] == [False, False, True, True]
    assert [len(each["verified"]) for each in told] == [5] * 4
    assert all(each["sources"]["human"] is None for each in eli.desk["feedback"])
    for page in "teams", "debrief":
        assert client.get(f"/api/classes/{code}/{page}").status_code == 401
    response = {"trial": 1, "response": "A"}
    assert refusal(client.post(f"{eve.path}/responses", json=response)) == (409, "conflict")


def test_the_team_never_hangs(server, client, other, code):
    cai, eve = Member(client, code, "Cai", "chief"), Member(other, code, "Eve", "evaluator 1")
    cai.do("start")
    direct(server, code, "pause")
    assert refusal(cai.send("done")) == (409, "paused")
    direct(server, code, "resume")
    assert refusal(eve.send("replace", seat="chief")) == (409, "conflict")
    direct(server, code, "close")
    assert (eve.desk["day"], eve.desk["stage"]) == (2, "chief")
    assert refusal(cai.send("done", day=1)) == (409, "conflict")
    client.post(f"{cai.path}/sign-out")
    assert eve.desk["stage"] == "evaluator"
    missed = server.log(code).filter(pl.col("answer").is_not_null(), participant="Eve")
    assert missed["response"].to_list() == [None, None]


def test_a_tenth_person_starts_a_second_team(server, client, code):
    for number in range(10):
        client.post(f"/api/classes/{code}/runs", json={"participant": f"p{number}"})
    teams = server.instructor.get(f"/api/classes/{code}/teams").json()["teams"]
    assert [len(team["participants"]) for team in teams] == [9, 1]


def test_deleting_a_member_leaves_the_team_at_work(server, client, other, code):
    eve, eli = (Member(client, code, f"Zed{n}", f"evaluator {n}") for n in (1, 2))
    eve.do("start")
    for _ in range(2):
        eve.do("estimate", grouping=eve.ending[0]["number"], response=EVEN)
        if eve.desk["day"] == 1:
            direct(server, code, "close")
    assert client.delete(eve.path).status_code == 200
    eli.client = other
    eli.do("done")
    assert eli.desk["day"] == 3
    names = set(server.log(code)["participant"])
    assert "Zed2" in names
    assert not {name for name in names if name == "Zed1" or name.startswith("#")}
    assert server.instructor.get(f"/api/classes/{code}/debrief").status_code == 200
