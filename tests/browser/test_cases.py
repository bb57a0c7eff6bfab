"""An instructor's own cases: pictures, text, sound, explanations, confidence and the review."""

import wave

import pytest
from PIL import Image
from playwright.sync_api import expect

from browser.banks import judge, write_bank
from browser.driving import SMALL_PHONE, middle

PRACTICE = "phases: {practice: {feedback: explanation}}"
SURE = "confidence: [unsure, sure]\n"


def picture_box(person):
    return person.page.locator(".cues img").bounding_box()


def test_the_explanation_and_its_picture_lie_beside_the_case(person, new_class, inspect, tmp_path):
    page, replies = person.page, []
    page.on("response", lambda reply: replies.append(reply))
    person.start(new_class(write_bank(tmp_path, SURE + PRACTICE)).url)
    person.at_trial(1)
    inspect(person, "case")
    heard = "".join(reply.url + reply.text() for reply in replies if "/api/" in reply.url)
    assert "secret" not in heard + page.content()
    assert "the middle" not in heard
    assert len([reply for reply in replies if "/media/" in reply.url]) == 1

    number = judge(person, 1, rightly=False)
    inspect(person, "confidence")
    page.keyboard.press("2")
    person.sees(f"Look at <b>the middle</b> of practice seam {number}")
    for part in ".cues img", ".explanation .passage", ".explanation img", ".feedback":
        expect(page.locator(part)).to_be_in_viewport(ratio=0.9)
    inspect(person, "explanation")


def test_confidence_is_one_more_key_or_tap_and_the_response_can_be_changed(
    phone, new_class, tmp_path
):
    group, page = new_class(write_bank(tmp_path, SURE + "phases: {test: {}}")), phone.page
    phone.start(group.url)
    phone.at_trial(1)
    page.keyboard.type("12")
    phone.respond(2, "1")
    page.keyboard.press("Backspace")
    page.keyboard.type("21")
    phone.at_trial(3)
    phone.button("Pore").tap()
    expect(phone.button("Sure")).to_be_in_viewport(ratio=1)
    assert group.log().height == 2
    phone.button("Sure").tap()
    phone.at_trial(4)
    assert group.log().select("response", "confidence").rows() == [
        ("crack", "sure"),
        ("pore", "unsure"),
        ("pore", "sure"),
    ]


def test_a_picture_zooms_and_pans_by_mouse_and_keyboard(person, new_class, tmp_path):
    group, page = new_class(write_bank(tmp_path, PRACTICE)), person.page
    person.start(group.url)
    person.at_trial(1)
    whole, (x, y) = picture_box(person), middle(page.locator(".frame"))
    page.keyboard.type("++")
    zoomed = picture_box(person)
    assert zoomed["width"] == pytest.approx(whole["width"] * 1.5**2, abs=1)
    page.keyboard.press("ArrowRight")
    assert picture_box(person)["x"] < zoomed["x"]
    page.keyboard.press("Home")
    assert picture_box(person) == whole

    page.mouse.move(x, y)
    page.mouse.wheel(0, -100)
    expect(page.locator(".frame.zoomed")).to_be_visible()
    person.press("Zoom in")
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + 40, y + 30)
    assert picture_box(person)["x"] == pytest.approx(zoomed["x"] + 40, abs=1)
    page.mouse.move(x + 40, 719)
    page.mouse.up()
    assert picture_box(person)["y"] == pytest.approx(whole["y"], abs=1)  # It stops at its edge.
    page.mouse.dblclick(x, y)
    assert picture_box(person) == whole
    assert group.log().is_empty()


def test_on_a_phone_a_finger_scrolls_a_long_case_and_two_zoom(phone, new_class, inspect, tmp_path):
    group, page = new_class(write_bank(tmp_path, PRACTICE, paragraphs=6)), phone.page
    phone.start(group.url)
    phone.at_trial(1)
    assert "rain.\nPreheat: none\nPasses: three" in page.locator(".passage").inner_text()
    inspect(phone, "long-case")
    whole, (x, y) = picture_box(phone), middle(page.locator(".frame"))
    phone.touch([(x - 30, y), (x + 30, y)], [(x - 90, y), (x + 90, y)])
    zoomed = picture_box(phone)
    assert zoomed["width"] > 2 * whole["width"]
    phone.swipe((x, y), (x, y - 60))
    assert picture_box(phone)["y"] < zoomed["y"]
    assert page.evaluate("[scrollY, visualViewport.scale]") == [0, 1]

    phone.button("Fit").tap()
    expect(page.locator(".frame.zoomed")).to_have_count(0)
    phone.swipe((x, y), (x, y - 100))
    page.wait_for_function("() => scrollY > 0")
    phone.button("Crack").tap()
    for part in ".explanation .passage", ".feedback":
        expect(page.locator(part)).to_be_in_viewport(ratio=1)
    assert group.log().height == 1


@pytest.mark.parametrize(("options", "left"), [(4, 4), (30, 2)])
def test_feedback_on_a_phone_covers_neither_the_choice_nor_the_answer(
    phone, new_class, tmp_path, options, left
):
    Image.new("RGB", (600, 800), "green").save(tmp_path / "leaf.png")
    names = [f"leaf rust {number}" for number in range(options)]
    group = new_class(f"""
options: {names}
cues: {{size: [small, large]}}
media: leaf.png
rules: [{{best: {names[-1]}}}]
phases: {{practice: {{trials: 2, feedback: answer}}}}
""")
    page = phone.page
    page.set_viewport_size(SMALL_PHONE)
    phone.start(group.url)
    phone.at_trial(1)
    page.locator(".option").first.tap()
    page.wait_for_function("""() => {
        const panel = document.querySelector(".feedback")?.getBoundingClientRect();
        const boxes = [...document.querySelectorAll(".chosen, .answer")]
            .map((option) => option.getBoundingClientRect());
        return boxes.length === 2 && boxes.every((box) => box.top >= 0 && box.bottom <= panel.top);
    }""")
    expect(page.locator(".option:visible")).to_have_count(left)


def test_practice_can_be_reviewed_but_not_while_a_case_is_open(
    person, new_class, inspect, tmp_path
):
    page = person.page
    person.start(new_class(write_bank(tmp_path, PRACTICE)).url)
    missed = judge(person, 1, rightly=False)
    person.next()
    person.at_trial(2)
    person.press("Progress")
    person.sees("0 of 1 right")
    expect(page.locator(".missed")).to_have_count(0)
    person.press("Close")
    judge(person, 2, rightly=True)
    person.button("Next").wait_for()
    person.press("Progress")
    expect(page.locator(".missed > li")).to_contain_text([f"practice seam {missed}"])
    expect(page.locator(".missed .cues img")).to_be_visible()
    inspect(person, "progress")


def test_a_number_is_shown_with_its_unit(person, new_class, inspect):
    group = new_class("""
options: [routine, urgent]
cues: {pulse: {from: 40, to: 180, unit: bpm}, alert: [yes, no]}
rules: [{when: {pulse: {at_least: 120}}, best: urgent}, {best: routine}]
phases: {a: {trials: 1, feedback: answer}}
""")
    person.start(group.url)
    person.respond(1)
    person.button("Next").wait_for()
    expect(person.page.locator(".cues dd").first).to_have_text(f"{group.log()['pulse'][0]:g} bpm")
    inspect(person, "numeric")


def test_a_sound_plays_from_the_onset(person, new_class, inspect, tmp_path):
    with wave.open(str(tmp_path / "beat.wav"), "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(3200))
    (tmp_path / "hearts.csv").write_text(
        "case,answer,media\na,murmur,beat.wav\nb,normal,beat.wav\n"
    )
    person.join(new_class("cases: hearts.csv\nphases: {test: {}}").url)
    person.sees("Turn your sound on.")
    person.press("Start")
    expect(person.page.locator("audio")).to_have_js_property("ended", True)
    inspect(person, "sound")


@pytest.mark.parametrize("viewport", [SMALL_PHONE, {"width": 1280, "height": 800}])
def test_every_level_of_confidence_is_the_same_size(device, new_class, inspect, tmp_path, viewport):
    person, levels = device(viewport=viewport), "confidence: [guessing, fairly sure, certain]\n"
    person.start(new_class(write_bank(tmp_path, levels + PRACTICE)).url)
    person.at_trial(1)
    boxes = [button.bounding_box() for button in person.page.locator(".levels button").all()]
    assert len(boxes) == 3
    assert len({(round(box["y"]), round(box["width"]), round(box["height"])) for box in boxes}) == 1
    inspect(person, "three-levels")
