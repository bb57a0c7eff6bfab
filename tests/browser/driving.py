"""A participant in a real Chromium, at a classroom address over plain HTTP."""

import os
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from playwright.sync_api import expect
from serving import Server

import cuewise

HOST = "classroom.test"
DESKTOP, PHONE = {"width": 1280, "height": 720}, {"width": 360, "height": 700}
SIDEWAYS, SMALL_PHONE = {"width": 700, "height": 340}, {"width": 360, "height": 640}
TASKS = Path(cuewise.__file__).parent / "task" / "built_in"
NAMES = "chromium", "chromium-browser", "google-chrome", "chrome"
TWO_FRAMES = "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"
# The first line spares each window the hidden pages of its address bar, which cost more than ours.
# The others are from Playwright's own list, which this one replaces.
UNWANTED_FEATURES = """
    WebUIOmniboxPopup WebUIOmniboxAimPopup PreloadTopChromeWebUI SpareRendererForSitePerProcess
    AimEnabled LensOverlay MediaRouter NetworkTimeServiceQuerying OptimizationHints Translate
    PreconnectToSearch HttpsUpgrades HttpsFirstBalancedModeAutoEnable PaintHolding
    AvoidUnnecessaryBeforeUnloadCheckSync DestroyProfileOnBrowserClose
"""
# Only a failing test waits this long, so it can be generous to a busy machine.
PATIENCE_MS = 60_000

expect.set_options(timeout=PATIENCE_MS)


def find_chromium():
    return os.environ.get("CUEWISE_CHROMIUM") or next(filter(None, map(shutil.which, NAMES)), None)


def launch(playwright):
    """Start Chromium. Playwright turns off its updates and background networking."""
    options = [
        f"--host-resolver-rules=MAP {HOST} 127.0.0.1",
        "--no-proxy-server",
        "--disable-gpu",
        f"--disable-features={','.join(UNWANTED_FEATURES.split())}",
    ]
    return playwright.chromium.launch(executable_path=find_chromium(), args=options)


def in_classroom(url):
    return re.sub(r"//(127\.0\.0\.1|localhost)", f"//{HOST}", url)


def shortened(name, folder, *changes):
    """Copy a built-in task with its pictures, with a few trials a phase."""
    text = (TASKS / f"{name}.yaml").read_text(encoding="utf-8")
    text = re.sub(r"(?m)^ +contrast:.*\n", "", text)
    text = re.sub(r"(?m)^( +)(trials|repeats): \d+", r"\1trials: 2", text)
    text = re.sub(r"(?m)^( +)set: \w+test\b", r"\g<0>\n\1trials: 2", text)
    for old, new in changes:
        text = text.replace(old, new)
    return written(text, folder, name)


def written(text, folder, name="task"):
    """Save a task, beside any of the built-in pictures that it names."""
    for pictures in set(re.findall(r'(?:media: "|cases: )(\w+)/', text)):
        shutil.copytree(TASKS / pictures, folder / pictures, dirs_exist_ok=True)
    path = folder / f"{name}.yaml"
    path.write_text(text, encoding="utf-8")
    return path


def middle(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


@dataclass
class Class:
    """A class on a server, and what its instructor can do."""

    server: Server
    code: str

    @property
    def url(self):
        return in_classroom(f"{self.server.url}/join/{self.code}")

    def log(self):
        return self.server.log(self.code)

    def act(self, name, kind):
        self._ask("POST", name, "/actions", json={"kind": kind})

    def delete(self, name):
        self._ask("DELETE", name)

    def _ask(self, method, name, ending="", **body):
        (person,) = (row for row in self.server.board(self.code) if row["participant"] == name)
        path = f"/api/classes/{self.code}/participants/{person['id']}{ending}"
        reply = self.server.instructor.request(method, path, **body)
        assert reply.is_success, reply.text


class Person:
    """One tab, used as a participant would use it."""

    def __init__(self, page):
        self.page = page
        page.set_default_timeout(PATIENCE_MS)

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def press(self, *names):
        for name in names:
            self.button(name).click()

    def sees(self, text):
        expect(self.page.locator("body")).to_contain_text(text, use_inner_text=True)

    def close_tab(self):
        """Leave the page first. Closing lifts a test's blocks, and a last retry could slip out."""
        self.page.goto("about:blank")
        self.page.close()

    def swipe(self, start, end):
        """Put a finger down at one (x, y), draw it to another, and lift it."""
        self.touch([start], [end])

    def touch(self, starts, ends, steps=6):
        """Move several fingers at once. Chromium makes its own gestures of them."""
        # What a touch may do is settled by the last frame that was drawn.
        self.page.evaluate(TWO_FRAMES)
        screen = self.page.context.new_cdp_session(self.page)
        for step in range(steps + 1):
            points = [
                {"x": x + (to_x - x) * step / steps, "y": y + (to_y - y) * step / steps}
                for (x, y), (to_x, to_y) in zip(starts, ends, strict=True)
            ]
            kind = "touchMove" if step else "touchStart"
            screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        # Fingers lifted while moving would fling the page, and the next tap would only stop it.
        self.page.wait_for_timeout(150)
        screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        screen.detach()

    def join(self, url, name="Ana"):
        """Join, and return the personal code."""
        self.page.goto(url)
        self.page.get_by_label("Your name").fill(name)
        self.page.keyboard.press("Enter")
        code = self.page.locator(".code").inner_text()
        self.page.keyboard.press("Enter")
        return code

    def start(self, url):
        """Join, and begin the first phase. Returns the personal code."""
        code = self.join(url)
        self.button("Start").press("Enter")
        return code

    def come_back(self, name, code):
        self.page.get_by_label("Personal code").fill(code)
        self.page.get_by_label("Your name").fill(name)
        self.press("Continue")

    def at_trial(self, trial):
        """Wait until a response to that trial can be given."""
        self.page.locator(f'[data-trial="{trial}"] fieldset:enabled').first.wait_for()

    def respond(self, trial, key="1"):
        self.at_trial(trial)
        self.page.keyboard.press(key)

    def next(self):
        self.button("Next").wait_for()
        self.page.keyboard.press("Enter")

    def play_to_the_end(self):
        """Take the first option or the even probabilities throughout, by keyboard."""
        page = self.page
        end = page.get_by_role("heading", name="You have finished")
        onward = page.locator("main button.primary:enabled")
        option = page.locator(".option:enabled")
        while True:
            end.or_(onward).or_(option).first.wait_for()
            if end.count():
                return
            if option.count():
                page.keyboard.press("1")
            else:
                onward.first.press("Enter")
