"""The closing summary that a participant is given."""

import pytest
from serving import Person, Server

DOORS = """
options: [left, right]
cues: {lamp: [red, green]}
rules: [{best: left}]
phases:
  about you: {questions: {notes: {text: "Anything?", required: false}}}
  training: {trials: 9, feedback: right or wrong, aid: after}
  test: {trials: 8}
"""
CONTRASTS = """
options: [friend, foe]
cues: {nose: [round, cone], wings: [swept, delta], tail: [raised, flexed]}
chances:
  nose: {friend: [90, 10], foe: [10, 90]}
  wings: {friend: [80, 20], foe: [20, 80]}
  tail: {friend: [70, 30], foe: [30, 70]}
strategies: [ttb, add]
phases: {test: {trials: 16, contrast: 4}}
"""


@pytest.fixture(scope="module")
def summary_of(tmp_path_factory):
    folder = tmp_path_factory.mktemp("summary")
    with Server(folder) as server, server.client() as client:

        def play(text):
            (path := folder / "task.yaml").write_text(text, "utf-8")
            person = Person(client, server.create(path))
            person.play(lambda prompt: {} if prompt["questions"] else prompt["options"][0])
            return client.get(f"{person.path}/summary").json()

        yield play


def test_trials_are_numbered_as_the_person_met_them_and_tests_are_no_use_of_feedback(summary_of):
    summary = summary_of(DOORS)
    stretches = [(block["phase"], block["first"], block["last"]) for block in summary["blocks"]]
    assert stretches == [("training", 1, 5), ("training", 6, 9), ("test", 1, 8)]
    assert (summary["trials"], summary["correct"]) == (17, 17)
    assert sum(summary["categories"].values()) == 9


def test_a_run_ends_with_a_test_only_if_its_last_phase_has_no_feedback(summary_of):
    assert summary_of(DOORS)["ends_with_test"]
    assert not summary_of(DOORS + "  more: {trials: 2, feedback: answer}")["ends_with_test"]


def test_trials_with_no_right_answer_are_counted_apart(summary_of):
    summary = summary_of(CONTRASTS)
    assert (summary["trials"], summary["unscored"], summary["categories"]) == (12, 4, {})
