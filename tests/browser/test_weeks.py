"""A class through pre-test, practice, post-test and a retention test, across a restart."""

from datetime import datetime
from zoneinfo import ZoneInfo

from playwright.sync_api import expect
from serving import Server

from browser.banks import judge, write_bank
from browser.driving import PHONE, Class

PLAN = """
phases:
  pretest: {set: test}
  practice: {set: practice, trials: 4, feedback: explanation, pick: weakest}
  posttest: {set: test}
  retention: {set: later, after: 7 days}
"""
SETS = ["test"] * 2 + ["practice"] * 4 + ["later"] * 2
ZONE = "Asia/Kathmandu"


def take_phase(person, trials, rightly, *, feedback=False):
    """Start a phase, and respond rightly or wrongly to each of its trials. Gives their seams."""
    person.button("Start").press("Enter")
    seams = []
    for trial, right in zip(trials, rightly, strict=True):
        seams.append(judge(person, trial, rightly=right))
        if feedback:
            person.next()
    return seams


def test_a_class_over_weeks(device, inspect, tmp_path):
    with Server(tmp_path, write_bank(tmp_path, PLAN, SETS)) as server:
        group = Class(server, server.code)
        ana, ben = device(timezone_id=ZONE, locale="en-GB"), device(viewport=PHONE)
        codes = {}
        for name, person, learns in ("Ben", ben, False), ("Ana", ana, True):
            codes[name] = person.join(group.url, name)
            take_phase(person, [1, 2], [False, False])
            seams = take_phase(person, [3, 4, 5, 6], [False, *[learns] * 3], feedback=True)
            take_phase(person, [7, 8], [learns, True])
            person.sees("Retention opens on")

        opens = datetime.fromisoformat(ana.page.locator("time").get_attribute("datetime"))
        assert f"{opens.astimezone(ZoneInfo(ZONE)):%H:%M}" in ana.page.inner_text("time")
        expect(ana.page.locator(".missed > li")).to_contain_text([f"practice seam {seams[0]}"])
        ana.sees(codes["Ana"])
        assert "test seam" not in ana.page.content()
        inspect(ana, "wait")

        ben.page.close()
        server.kill()
        server.start()
        ben = device()
        ben.page.goto(group.url)
        ben.press("I have joined before")
        ben.come_back("Ben", codes["Ben"])
        ben.sees("Retention opens on")
        for name in codes:
            group.act(name, "open")
        for person, rightly in (ana, [True, True]), (ben, [False, False]):
            take_phase(person, [9, 10], rightly)
            person.sees("You have finished")
        expect(ana.page.locator("h3:has(+ .score)")).to_have_text("Retention")
        expect(ana.page.locator(".score")).to_have_text("100% 2 of 2 right")
        ana.sees("In all: 7 of 10 right.")
        ben.sees("Once your instructor has closed the class")
        assert "later seam" not in ben.page.content()
        server.instructor.patch(f"/api/classes/{server.code}", json={"closed": True})
        ben.page.reload()
        ben.sees("later seam")
        inspect(ben, "finished-bank")

        grades = server.log(table="grades").sort("participant")
        assert grades.select(
            "participant", "pretest", "practice", "posttest", "retention"
        ).rows() == [
            ("Ana", 0, 0.75, 1, 1),
            ("Ben", 0, 0, 0.5, 0),
        ]
        report = server.instructor.get(f"/api/classes/{server.code}/report")
        assert "retention" in report.text.lower()


def test_a_phase_opens_by_itself_whatever_the_devices_clock_says(person, new_class):
    person.page.add_init_script("const now = Date.now; Date.now = () => now() - 86_400_000")
    group = new_class("""
options: [left, right]
cues: {lamp: [red, green]}
rules: [{best: left}]
phases: {today: {trials: 1}, later: {trials: 1, after: 2 s}}
""")
    person.start(group.url)
    person.respond(1)
    person.play_to_the_end()
    first, second = group.log()["time"].str.to_datetime(time_zone="UTC")
    assert (second - first).total_seconds() >= 2
