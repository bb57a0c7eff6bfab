"""From an instructor's own files to a running class, in the browser alone."""

import re
import zipfile

import pytest
from PIL import Image
from playwright.sync_api import expect

import cuewise
from browser.driving import in_classroom

DOTS = """
title: Dots
options: [a, b]
cues: {size: [small, large]}
media: dot.png
rules: [{best: a}]
phases: {test: {trials: 2}}
"""
COUNT_CLICKS = """addEventListener("click", (event) => {
    if (event.isTrusted && event.target.type !== "file")
        sessionStorage.clicks = Number(sessionStorage.clicks ?? 0) + 1;
})"""
DROP = """([name, text]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], name));
    dispatchEvent(new DragEvent("drop", { dataTransfer }));
}"""


@pytest.fixture
def teacher(device, classroom):
    teacher = device(viewport={"width": 1280, "height": 800})
    teacher.page.add_init_script(COUNT_CLICKS)
    teacher.page.goto(in_classroom(classroom.sign_in_url))
    return teacher


def choose(teacher, button, paths):
    with teacher.page.expect_file_chooser() as chooser:
        teacher.page.get_by_text(button).click()
    chooser.value.set_files(paths)


def picture(path, shade):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.new("RGB", (40, 30), (4 * shade, 90, 255 - 4 * shade)).save(path)


@pytest.fixture
def welds(tmp_path):
    for number in range(36):
        answer = ("sound", "porosity", "crack")[number % 3]
        picture(tmp_path / "welds" / answer / f"IMG_{number}.JPG", number)
    (tmp_path / "welds/crack/.DS_Store").write_bytes(b"\0")
    return tmp_path / "welds"


def test_a_folder_of_pictures_becomes_a_running_class_in_three_clicks(teacher, person, welds):
    choose(teacher, "Choose a folder", welds)
    teacher.sees("36 cases, 3 answers")
    teacher.press("Create class", "Show how to join")
    assert teacher.page.evaluate("sessionStorage.clicks") == "3"
    person.start(teacher.page.get_by_role("dialog").locator(".address").inner_text())
    person.respond(1)
    teacher.press("Done")
    expect(teacher.page.locator('[data-participant="Ana"]')).to_contain_text("1 of")


def test_a_dropped_folder_is_read_with_its_subfolders(teacher, welds):
    (welds / "crack/IMG_2.JPG").write_bytes(b"not a picture")
    expect(teacher.page.locator("#classes li").first).to_be_visible()
    session = teacher.page.context.new_cdp_session(teacher.page)
    data = {"items": [], "files": [str(welds)], "dragOperationsMask": 1}
    for step in "dragEnter", "dragOver", "drop":
        session.send("Input.dispatchDragEvent", {"type": step, "x": 600, "y": 300, "data": data})
    teacher.sees("36 cases, 3 answers")
    expect(teacher.page.locator("#case-list .faulty")).to_contain_text(["IMG_2"])


def test_the_form_sets_the_plan_which_can_be_previewed_and_downloaded(
    teacher, welds, tmp_path, inspect
):
    page = teacher.page
    choose(teacher, "Choose a folder", welds)
    page.get_by_label("Title").fill("Weld inspection")
    page.get_by_label("What to tell people").press_sequentially("Look: at\nthe seam")
    page.get_by_label("Practice trials").fill("45")
    page.get_by_label("A test before the practice").uncheck()
    page.get_by_label("Another test some days later").check()
    page.get_by_label("Ask how sure").check()
    expect(page.locator("#summary")).to_contain_text("retention")
    shown = re.findall(r"From (\d+) cases", page.locator("#summary").inner_text())
    inspect(teacher, "new-class")
    with page.expect_popup() as preview:
        teacher.press("Preview task")
    expect(preview.value.locator("body")).to_contain_text("Weld inspection")
    preview.value.close()
    with page.expect_download() as download:
        teacher.press("Download task")
    with zipfile.ZipFile(download.value.path()) as archive:
        archive.extractall(tmp_path / "saved")
    task = cuewise.load_task(next((tmp_path / "saved").glob("*.yaml")))
    [condition] = task.conditions.values()
    assert condition.instructions == "Look: at\nthe seam"
    practice, _, retention = condition.phases
    dealt = [len(condition.source.scenarios(phase.set)) for phase in condition.phases]
    assert list(map(int, shown)) == dealt
    assert sum(dealt) == 36
    assert (task.title, task.scenario_count) == ("Weld inspection", 36)
    assert (practice.trials, retention.after_s, bool(task.confidence)) == (45, 7 * 86400, True)

    choose(teacher, "Choose a folder", tmp_path / "saved")
    expect(page.locator("#plan")).to_be_hidden()
    expect(page.locator("#summary")).to_contain_text("Up to 45 trials")
    expect(page.locator("#sources")).to_be_hidden()


def test_a_yaml_file_that_is_no_task_leaves_the_pictures_to_be_chosen(teacher, welds):
    (welds / "camera.yaml").write_text("exposure: 3")
    choose(teacher, "Choose a folder", welds)
    teacher.page.get_by_label("Which of these").select_option(label="The folders of pictures")
    teacher.sees("36 cases, 3 answers")


def test_a_sheets_mistakes_are_shown_in_place_and_it_alone_is_sent_again(
    teacher, tmp_path, inspect
):
    rows = [f"c{n},{('sound', 'crack')[n % 2]},pictures/{n}.png,<b>Why {n}" for n in range(24)]
    sheet = "\n".join(["case,answer,media,explanation", *rows])
    for number in range(24):
        picture(tmp_path / f"mine/pictures/{number}.png", number)
    (tmp_path / "mine/cases.csv").write_text(sheet.replace("/20.png", "/200.png"))
    choose(teacher, "Choose a folder", tmp_path / "mine")
    card = teacher.page.locator("#case-list li")
    expect(card).to_have_count(1)
    for words in "Row 22", "200.png", "<b>Why 20":
        expect(card).to_contain_text(words)
    inspect(teacher, "mistakes")
    teacher.press("Create class")
    teacher.sees("Mend the mistakes above first")

    sent = []
    teacher.page.on("request", lambda request: sent.append(request.url))
    teacher.page.evaluate(DROP, ["cases, mended.csv", sheet])
    teacher.sees("What people will do")
    assert len([url for url in sent if re.search(r"/uploads/\w+/\w{32}-", url)]) == 1
    teacher.press("Create class")
    teacher.sees("Nobody has joined yet")


def test_a_task_with_mistakes_is_mended_and_chosen_again(teacher, tmp_path):
    folder = tmp_path / "dots"
    folder.mkdir()
    (folder / "._dots.yaml").write_bytes(b"\0\5\26\7")
    (folder / "dot.png").touch()
    with (folder / "backup.zip").open("wb") as unrelated:
        unrelated.truncate(50_000_000)
    task = folder / "dots.yaml"
    task.write_text(DOTS + "".join(f"typo{number}: 1\n" for number in range(5)))
    choose(teacher, "Choose files", list(folder.iterdir()))
    expect(teacher.page.locator("#mistakes li")).to_contain_text(["typo0", "typo4"])
    for name in "Create class", "Preview task":
        teacher.button(name).click(trial=True)  # It fails if anything covers the button.

    task.write_text(DOTS)
    choose(teacher, "Choose files", task)
    expect(teacher.page.locator("#mistakes li")).to_contain_text(["dot.png"])
    picture(folder / "dot.png", 0)
    choose(teacher, "Choose files", folder / "dot.png")
    teacher.sees("What people will do")
    teacher.press("Create class")
    expect(teacher.page.get_by_role("heading", name="Dots")).to_be_visible()
