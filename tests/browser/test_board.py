"""The board, used as an instructor would use it."""

import io
import re
import zipfile

import polars as pl
import pytest
import serving
from playwright.sync_api import expect

from browser.driving import SMALL_PHONE, in_classroom

LIGHTS = """
title: Lights
options: [go, halt]
cues: {colour: [green, red], size: [small, large]}
rules: [{when: {colour: green}, best: go}, {best: halt}]
"""


@pytest.fixture
def teacher(device, classroom):
    teacher = device()
    signed_in = classroom.instructor.cookies.items()
    url = in_classroom(classroom.url)
    teacher.page.context.add_cookies([{"name": n, "value": v, "url": url} for n, v in signed_in])
    return teacher


@pytest.fixture
def client(classroom):
    with classroom.client() as opened:
        yield opened


def open_board(teacher, classroom, code):
    teacher.page.goto(in_classroom(f"{classroom.url}/instructor/classes/{code}"))


def row(teacher, name):
    return teacher.page.locator(f'tr[data-participant="{name}"]')


def choose(teacher, name, action):
    row(teacher, name).get_by_role("button", name="More…").click()
    teacher.page.get_by_role("dialog").get_by_role("button", name=action, exact=True).click()


def downloaded(teacher, link):
    teacher.press("Download")
    with teacher.page.expect_download() as download:
        teacher.page.get_by_role("link", name=link).click()
    teacher.press("Done")
    return download.value.path().read_bytes()


def by_colour(prompt):
    return "go" if prompt["cues"]["colour"] == "green" else "halt"


def against_colour(prompt):
    return "halt" if by_colour(prompt) == "go" else "go"


def test_an_action_shows_at_once_and_can_be_taken_back(teacher, classroom, client, inspect):
    code = classroom.create("platoon-formation")
    bo = serving.Person(client, code, "<b>Bo").play(lambda _: "column", 96)
    serving.Person(client, code, "Cy").play(serving.best_formation, 50)
    open_board(teacher, classroom, code)
    expect(row(teacher, "<b>Bo")).to_contain_text("Needs help")
    expect(teacher.page.locator("#board bdi")).to_have_text(["<b>Bo", "Cy"])
    expect(teacher.button("Practise file and column…")).to_have_count(0)  # Only Bo needs that.
    for _ in range(2):
        choose(teacher, "<b>Bo", "Add a round")
        expect(row(teacher, "<b>Bo")).to_contain_text("round, 32 trials: starts after training")
    expect(row(teacher, "<b>Bo")).to_contain_text("96 of 160")
    inspect(teacher, "board")
    teacher.press("Take back")
    expect(row(teacher, "<b>Bo")).to_contain_text("96 of 128")

    row(teacher, "<b>Bo").get_by_role("button", name="Practise").dblclick()
    expect(row(teacher, "<b>Bo").locator(".pending")).to_have_count(1)
    bo.play(serving.best_formation, 3)
    expect(row(teacher, "<b>Bo")).to_contain_text("Last did added practice")
    expect(teacher.button("Take back")).to_have_count(0)

    row(teacher, "Cy").get_by_role("button", name="Release").click()
    teacher.press("Release now")
    expect(row(teacher, "Cy")).to_contain_text("50 of 50, released")
    choose(teacher, "Cy", "Add a round")
    expect(row(teacher, "Cy")).to_contain_text("50 of 82")

    with zipfile.ZipFile(io.BytesIO(downloaded(teacher, "Report with its tables"))) as report:
        assert "report.html" in report.namelist()
        verdicts = pl.read_csv(report.read("verdicts.csv"))
    assert verdicts["verdict"].to_list() == ["intervene", "stop"]


def test_a_verdict_has_one_colour_on_the_board_and_in_the_report(teacher, classroom, client):
    def colours(selector):
        return teacher.page.locator(selector).evaluate_all(
            "(counts) => counts.slice(0, 3).map((count) => getComputedStyle(count).color)"
        )

    code = classroom.create("platoon-formation")
    serving.Person(client, code, "Bo").play(lambda _: "column", 96)
    serving.Person(client, code, "Cy").play(serving.best_formation, 50)
    serving.Person(client, code, "Di").play(serving.best_formation, 10)
    open_board(teacher, classroom, code)
    expect(teacher.page.locator("#counts button:visible strong")).to_have_text(["1"] * 3)
    on_the_board = colours("#counts strong")
    report = downloaded(teacher, "Report alone").decode()
    teacher.page.goto("about:blank")
    teacher.page.set_content(report)
    assert colours(".tiles b") == on_the_board
    assert len(set(on_the_board)) == 3


def test_a_course_is_taught_again_in_two_clicks(teacher, classroom, client):
    code = classroom.create("platoon-formation")
    serving.Person(client, code, "Ann").play(serving.best_formation, 1)
    open_board(teacher, classroom, code)
    teacher.press("Settings", "Teach it again")
    expect(teacher.page).not_to_have_url(re.compile(code))
    expect(teacher.page.locator("#state")).to_have_text("open")
    expect(teacher.page.locator("#board bdi")).to_have_count(0)


def test_a_name_opens_that_person(teacher, classroom, client, inspect):
    code = classroom.create("platoon-formation")

    def never_file(prompt):
        return serving.best_formation(prompt).replace("file", "vee")

    di = serving.Person(client, code, "Di").play(never_file, 64)
    open_board(teacher, classroom, code)
    teacher.page.get_by_role("link", name="Di").click()
    page = teacher.page.locator("#person")
    # A quarter of the 32 scenarios are answered with file, and each came twice.
    expect(page.get_by_role("row", name="file weak")).to_contain_text("0 of 16")
    expect(page).to_contain_text("Towards the end of their practice, expect about")
    expect(page.locator(".curve circle")).to_have_count(4)
    expect(page.locator(".cases li")).to_contain_text(["Said vee. The answer is file."] * 8)
    teacher.press("Practise file")
    expect(page.get_by_role("row", name="after 64 trials")).to_contain_text("on file and vee")
    inspect(teacher, "person")
    di.play(never_file, 9)
    added = classroom.log(code).drop_nulls("action")
    assert set(added["answer"]) == {"file", "vee"}
    teacher.page.go_back()
    expect(row(teacher, "Di")).to_contain_text("73 of")


def test_the_class_is_helped_as_a_whole_and_its_tests_are_shown(teacher, new_class, client):
    group = new_class(
        LIGHTS
        + """
phases:
  practice: {repeats: 3, feedback: answer}
  posttest: {repeats: 2}
  retention: {repeats: 1, after: 7 days}
"""
    )
    people = {name: serving.Person(client, group.code, name) for name in ("Passes", "Fails")}
    people["Passes"].play(by_colour, 20)
    people["Fails"].play(by_colour, 12).play(against_colour, 8)
    serving.Person(client, group.code, "Slow").play(lambda _: "go", 4)
    open_board(teacher, group.server, group.code)
    expect(row(teacher, "Passes")).to_contain_text("100% posttest, 8 of 8")
    expect(row(teacher, "Fails")).to_contain_text("0% posttest, 0 of 8")
    expect(row(teacher, "Fails")).to_contain_text("Needs help")
    desktop = teacher.page.viewport_size
    teacher.page.set_viewport_size(SMALL_PHONE)
    expect(row(teacher, "Fails").get_by_text("Needs help")).to_be_in_viewport(ratio=1)
    teacher.page.set_viewport_size(desktop)
    teacher.press("2 waiting")
    expect(teacher.page.locator("#board tbody tr")).to_contain_text(["Waiting until"] * 2)

    teacher.press("Give everyone practice…")
    teacher.page.get_by_label("Practise").select_option("halt")
    teacher.page.get_by_label("Beside").select_option("go")
    teacher.press("Give practice")
    teacher.sees("Practice on halt and go: not started yet by 3 people")
    teacher.sees("2 people are waiting for retention")
    teacher.press("Take it back from them")
    expect(teacher.page.locator(".pending")).to_have_count(0)

    teacher.press("Open retention for the 2 waiting…", "Open now")
    teacher.sees("Opened retention for 2 people")
    assert people["Passes"].state()["prompt"]["kind"] == "choice"
    people["Passes"].play(by_colour)
    people["Fails"].state()
    people["Fails"].play(by_colour, 1)  # One right response is not a full mark.
    grades = pl.read_csv(downloaded(teacher, "Grades"))
    assert grades.drop("verdict").rows() == [
        ("Fails", 0, 1.0, 0.0, None),
        ("Passes", 1, 1.0, 1.0, 1.0),
        ("Slow", 0, 0.5, None, None),
    ]


def test_whoever_has_not_come_back_is_overdue(teacher, new_class, client):
    group = new_class(LIGHTS + "phases: {first: {repeats: 1}, later: {repeats: 1, after: 1 s}}")
    serving.Person(client, group.code, "Late").play(by_colour, 4)
    open_board(teacher, group.server, group.code)
    expect(row(teacher, "Late")).to_contain_text("Overdue: later opened")


def test_how_to_join_is_safe_to_show_and_says_when_nobody_else_can(
    teacher, classroom, client, inspect
):
    code = classroom.create("weather")
    serving.Person(client, code, "Ana")
    open_board(teacher, classroom, code)
    teacher.press("Show how to join")
    screen = teacher.page.get_by_role("dialog")
    assert screen.bounding_box() == {"x": 0, "y": 0, **teacher.page.viewport_size}
    expect(screen.get_by_role("img", name="QR code")).to_be_visible()
    inspect(teacher, "how-to-join")

    teacher.page.goto(classroom.sign_in_url)
    teacher.page.goto(f"{classroom.url}/instructor/classes/{code}")
    teacher.press("Show how to join")
    teacher.sees("Only this computer can open this address")
    expect(teacher.page.get_by_role("img", name="QR code")).to_have_count(0)
    teacher.page.set_viewport_size(SMALL_PHONE)
    lines = """(part) => {
        const text = new Range();
        text.selectNodeContents(part);
        return text.getClientRects().length;
    }"""
    for words in code, "cuewise serve --host 0.0.0.0":
        assert screen.get_by_text(words, exact=True).evaluate(lines) == 1


def test_a_study_finds_a_recruit_changes_its_cap_and_is_deleted_by_name(
    teacher, classroom, client, inspect
):
    code = classroom.create("weather", code="STUDY", id_parameter="PID", cap=2)
    for recruit in "5f3a", "77x1":
        last = serving.Person(client, code, recruit_id=recruit)
    open_board(teacher, classroom, code)
    teacher.page.get_by_label("Find a name or an id").fill("77X")
    expect(teacher.page.locator("#board bdi")).to_have_text([last.joined["participant"]])
    assert "77x1" not in classroom.instructor.get(f"/api/classes/{code}/board").text
    teacher.press("Show how to join")
    expect(teacher.page.get_by_role("dialog")).to_contain_text("/join/STUDY?PID=THEIR_ID")
    teacher.press("Done", "Settings")
    inspect(teacher, "settings")
    expect(teacher.page.locator("#state")).to_have_text("full")
    teacher.page.get_by_label("Most people").fill("3")
    teacher.press("Change the cap")
    expect(teacher.page.locator("#state")).to_have_text("open")
    serving.Person(client, code, recruit_id="9d2e")

    teacher.press("Settings", "Close class", "Close")
    expect(teacher.page.locator("#state")).to_have_text("closed")
    teacher.press("Settings", "Delete class")
    teacher.sees("Delete class STUDY?")

    def reply_once_the_board_has_found_it_gone(route):
        with teacher.page.expect_response(lambda reply: reply.status == 404):
            assert classroom.instructor.request(route.request.method, path).is_success
        route.fulfill(json={})

    path = f"/api/classes/{code}"
    teacher.page.route(f"**{path}", reply_once_the_board_has_found_it_gone)
    teacher.press("Delete")
    expect(teacher.page.locator("#classes")).to_contain_text("FIRST")
    expect(teacher.page.locator("#classes")).not_to_contain_text("STUDY")
    open_board(teacher, classroom, code)
    teacher.sees("No class has that code")


def test_the_pages_need_a_sign_in(person, classroom, inspect):
    assert person.page.goto(in_classroom(f"{classroom.url}/instructor")).status == 401
    inspect(person, "sign-in")
