"""Take the manual's pictures, of simulated people: `python tools/screenshots.py`."""

import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

ROOT = Path(__file__).parents[1]
sys.path.insert(0, str(ROOT / "tests"))

import serving  # noqa: E402
from browser.driving import Person, in_classroom, launch  # noqa: E402

import cuewise  # noqa: E402

NAMES = "Amara", "Ben", "Chiara", "Dmitri", "Elif", "Farid", "Grace", "Hiro"
KINDS = "generalising", "cue-blind", "generalising", "perseverating"


def fill_class(server):
    """Let each trainee give the responses that a simulated one last gave to those scenarios."""
    log = cuewise.simulate("platoon-formation", len(NAMES), seed=3, kinds=KINDS)
    with server.client() as client:
        for number, (name, rows) in enumerate(zip(NAMES, log.iter_slices(128), strict=True)):
            said = dict(rows.select("scenario", "response").rows())
            serving.Person(client, server.code, name).play(
                lambda prompt, said=said: said[", ".join(prompt["cues"].values())], 124 - 5 * number
            )


def main(folder, browser, server):
    def opened(height):
        return Person(browser.new_page(viewport={"width": 1200, "height": height}))

    def save(person, name):
        person.page.screenshot(path=ROOT / f"docs/images/{name}.png")

    reader = opened(900)
    log = cuewise.simulate("platoon-formation", 14, kinds=KINDS)
    report = cuewise.analyze(log, "platoon-formation", preface="These trainees are simulated.")
    reader.page.goto(report.save(folder).as_uri())
    save(reader, "report")

    fill_class(server)
    teacher = opened(760)
    teacher.page.goto(in_classroom(server.sign_in_url))
    teacher.page.get_by_role("link", name=server.code).click()
    teacher.sees(NAMES[-1])
    save(teacher, "board")

    trainee = opened(540)
    trainee.start(in_classroom(server.join_url))
    trainee.at_trial(1)
    save(trainee, "trial")

    evaluator = opened(800)
    evaluator.join(in_classroom(f"{server.url}/join/{server.create('threat-diagnosis-team')}"))
    evaluator.press("Take this seat: evaluator 1", "Start the exercise")
    evaluator.sees("How likely")
    for grouping in evaluator.page.locator(".pick").all():
        if "Nobody reported" in evaluator.page.inner_text("main"):
            grouping.click()
    save(evaluator, "evaluator")


if __name__ == "__main__":
    with (
        tempfile.TemporaryDirectory() as scratch,
        serving.Server(scratch) as running,
        sync_playwright() as playwright,
    ):
        main(Path(scratch, "report"), launch(playwright), running)
