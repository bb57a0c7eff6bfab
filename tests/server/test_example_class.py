"""The manual's worked example of a class, on the task that it prints."""

import random
from pathlib import Path

from serving import Person, Server
from test_docs import BLOCK, ROOT


def test_twenty_trainees_of_whom_two_are_helped(tmp_path):
    for _, title, body in BLOCK.findall((ROOT / "docs/examples/class.md").read_text("utf-8")):
        if title:
            Path(tmp_path, title).parent.mkdir(exist_ok=True)
            Path(tmp_path, title).write_text(body, "utf-8")

    def best(prompt):
        wrapping, sender, weight = prompt["cues"].values()
        odd = weight == "heavier" or (wrapping, sender) == ("taped", "unknown")
        return "inspect" if odd else "pass"

    with Server(tmp_path, "parcels.yaml") as server, server.client() as client:
        people = {f"t{n}": Person(client, "ALPHA", f"t{n}") for n in range(20)}
        struggling = random.Random(1).sample(sorted(people), 2)
        for name, person in people.items():
            person.play((lambda _: "pass") if name in struggling else best, trials=32)
        needy = [row for row in server.board() if row["verdict"] == "intervene"]
        assert sorted(row["participant"] for row in needy) == sorted(struggling)
        for row in needy:
            path = f"/api/classes/ALPHA/participants/{row['id']}/actions"
            server.instructor.post(path, json={"kind": "missed"}).raise_for_status()
            people[row["participant"]].play(best)
        report = server.instructor.get("/api/classes/ALPHA/report").text
    assert "Did your help work?" in report
    assert report.count("practice on misses, 15 trials") == 2
