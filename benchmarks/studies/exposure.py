"""How near 500 ms does a 500 ms exposure come? `python benchmarks/studies/exposure.py [TRIALS]`

Plays masked trials in headless Chromium and measures each twice: as the page logged it, and from
the frames that Chromium's compositor drew, which owe nothing to the page's own clock.
"""

import base64
import io
import json
import sys
import tempfile
from itertools import groupby, pairwise
from pathlib import Path

import numpy as np
from matplotlib.image import imread
from playwright.sync_api import sync_playwright

sys.path.insert(0, str(Path(__file__).parents[2] / "tests"))
from browser.driving import DESKTOP, Person, in_classroom, launch, written
from serving import Server

TASK = """
title: Exposure
options: [friend, foe]
cues: {uniform: [camouflage, olive], helmet: [patterned, plain], face: [bare, covered]}
media: "soldiers/{uniform}-{helmet}-black-{face}.svg"
rules: [{best: friend}]
phases: {test: {trials: %d, exposure: 500 ms, mask: 500 ms}}
"""
FRAME_MS = 1000 / 60
BATCH = 20  # A trace holds 450 pictures at most.


def showing(snapshot):
    """Tell the screens apart by brightness, in a patch of sky beside the soldier."""
    pixels = imread(io.BytesIO(base64.b64decode(snapshot)), format="jpeg")
    height, width = pixels.shape[:2]
    patch = pixels[height // 5 : height * 2 // 5, width * 21 // 100 : width * 26 // 100].mean()
    return "mask" if patch < 180 else "cues" if patch < 242 else "blank"


def drawn(trace):
    """Give the milliseconds for which the cues, and the masks, were drawn."""
    events = [event for event in json.loads(trace)["traceEvents"] if event["name"] == "Screenshot"]
    frames = sorted(
        (event["args"]["expected_display_time"] / 1000, showing(event["args"]["snapshot"]))
        for event in events
    )
    changes = [next(same) for _, same in groupby(frames, key=lambda frame: frame[1])]
    return [(screen, end - start) for (start, screen), (end, _) in pairwise(changes)]


def measure(trials, folder):
    spans = []
    with (
        Server(folder, written(TASK % trials, folder), code="GLANCE") as server,
        sync_playwright() as playwright,
    ):
        browser = launch(playwright)
        person = Person(browser.new_page(viewport=DESKTOP))
        person.join(in_classroom(server.join_url))
        for first in range(1, trials + 1, BATCH):
            browser.start_tracing(page=person.page, categories=["-*"], screenshots=True)
            for trial in range(first, min(first + BATCH, trials + 1)):
                if trial == 1:
                    person.press("Start")
                else:
                    person.page.keyboard.press("1")
                person.page.wait_for_timeout(1500)
                person.at_trial(trial)
                person.page.wait_for_timeout(100)
            spans += drawn(browser.stop_tracing())
        person.play_to_the_end()
        logged = server.log()["exposure_ms"].to_list()
    by_screen = {name: [ms for screen, ms in spans if screen == name] for name in ("cues", "mask")}
    return {"cues, as logged": logged} | {f"{name}, as drawn": ms for name, ms in by_screen.items()}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        results = measure(int(sys.argv[1]) if sys.argv[1:] else 100, Path(scratch))
    print("| What | Trials | Exact | Within one frame | Shortest | Longest |\n" + "|---" * 6 + "|")
    for name, lengths in results.items():
        off = np.abs(np.round((np.array(lengths) - 500) / FRAME_MS))
        counts = f"{len(off)} | {(off == 0).sum()} | {(off <= 1).sum()}"
        print(f"| {name} | {counts} | {min(lengths):.1f} ms | {max(lengths):.1f} ms |")
