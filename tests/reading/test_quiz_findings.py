"""What an instructor is told of a quiz, whose questions are not all marked or all alike."""

from itertools import product
from pathlib import Path

import pytest
from reading.logs import read, table

import cuewise

TOPICS = ["Cells", "Genes", "Osmosis", "Enzymes"]


def choice(person, question):
    """The answer is A, B or C in turn. Osmosis is right a quarter of the time, the rest always."""
    wrong = TOPICS[question % 4] == "Osmosis" and (person + question // 4) % 4
    return "ABC"[(question + bool(wrong)) % 3]


def write_quiz(*more):
    rows = [["name", *(f"Why {letter}?" for letter in "abcdefghijklmnopqrst")], *more]
    rows.append(["Key", *("ABC"[question % 3] for question in range(20))])
    rows += [[f"p{person}", *(choice(person, q) for q in range(20))] for person in range(12)]
    Path("quiz.csv").write_text("\n".join(map(",".join, rows)))


def test_questions_are_taught_again_and_not_the_letters_of_options(command):
    write_quiz()
    assert 'add --col "response=*"' in command("analyze", "quiz.csv").err
    said = command("analyze", "quiz.csv", "--col", "response=*").out
    assert "Kept 240 trials of 12 participants: 195 correct" in said  # 180 + 60 / 4.
    assert ": “Why c?” (25%), “Why g?” (25%) and “Why k?” (25%)." in said


def write_a_row_a_question(rounds):
    """The quiz of `write_quiz`, from a platform that does not say whether it gave feedback."""
    rows = ["student,question,response,answer"]
    for person, _, q in product(range(12), range(rounds), range(20)):
        rows.append(f"{person},Q{q + 1},{choice(person, q)},{'ABC'[q % 3]}")
    Path("log.csv").write_text("\n".join(rows))


def test_the_hardest_questions_are_named_where_a_log_may_be_a_quiz(command):
    write_a_row_a_question(rounds=1)
    said = command("analyze", "log.csv", "--planned", 20).out
    assert "fewest right were scenario Q3 (25%), scenario Q7 (25%) and scenario Q11 (25%)." in said


def test_a_letter_that_is_always_missed_bars_a_stop_where_it_may_be_a_category():
    rows = ["student,question,response,answer"]
    for q, answer in enumerate("CCC" + "AB" * 10 + "C" + "AB" * 10 + "C" + "AB" * 10 + "CC"):
        rows.append(f"ann,{q},{answer.replace('C', 'A')},{answer}")
    Path("log.csv").write_text("\n".join(rows))
    assert cuewise.verdicts("log.csv", planned=67)["ground"].item() == "missed answer"


def test_letters_are_categories_where_their_scenarios_come_back(command):
    write_a_row_a_question(rounds=3)
    said = command("analyze", "log.csv", "--planned", 60).out
    assert "The commonest error" in said
    assert "quiz" not in said


def test_nobody_is_said_to_confuse_two_letters_of_a_quiz():
    def reason_of_one_who_swaps(options):
        rows = ["student,question,response,answer,feedback_given"]
        for person, q in product(range(12), range(60)):
            chosen = 1 - q % 4 if person == 0 and q % 4 < 2 else q % 4
            rows.append(f"{person},{q},{options[chosen]},{options[q % 4]},0")
        Path("log.csv").write_text("\n".join(rows))
        return cuewise.verdicts("log.csv", planned=60).filter(participant="0")["reason"].item()

    assert "taking it for" in reason_of_one_who_swaps(TOPICS)
    of_letters = reason_of_one_who_swaps("ABCD")
    assert of_letters.startswith("Behind the class")
    assert "taking it for" not in of_letters
    assert "Confuses" not in of_letters


def test_a_row_of_topics_comes_before_the_answers(command):
    write_quiz(["Topic", *TOPICS * 5])
    assert ": topic Osmosis (25%)." in command("analyze", "quiz.csv", "--col", "response=*").out


def test_so_does_a_column_of_topics_unless_it_is_declined(command):
    rows = ["student,question,topic,response,answer"]
    for person, q in product(range(12), range(48)):
        rows.append(f"{person},{q},{TOPICS[q % 4]},kind {choice(person, q)},kind {'ABC'[q % 3]}")
    Path("log.csv").write_text("\n".join(rows))
    assert ": topic Osmosis (25%)." in command("analyze", "log.csv", "--planned", 48).out
    assert "Osmosis" not in command("analyze", "log.csv", "--col", "cues=none").out


def test_the_count_of_low_scores_stands_beside_the_estimate(command):
    rows = [["name", *(f"Q{question}" for question in range(20))]]
    for person in range(20):  # Five people have 16 right, and the rest 13.
        right = 16 if person < 5 else 13
        rows.append([f"p{person}", *(str(int((q + person) % 20 < right)) for q in range(20))])
    Path("quiz.csv").write_text("\n".join(map(",".join, rows)))
    said = command("analyze", "quiz.csv", "--col", "points=Q#").out
    assert "That allows for luck; 15 scored under it." in said


@pytest.mark.parametrize("unmarked", ["--/0", "0.00/0", "--/2", ""])
def test_a_question_without_points_is_no_trial_and_may_give_the_name(unmarked):
    rows = table(
        f"Email,Your name,Points - Your name,Points - Why?,Points - How? / "
        f"anonymous,Ann,{unmarked},1/1,0/1 / anonymous,Bo,{unmarked},1/1,1/1"
    )
    log, _ = read(rows, columns={"points": "Points - *"})
    assert log.select("participant", "scenario", "correct", "planned").rows() == [
        ("Ann", "Why?", 1, 2),
        ("Ann", "How?", 0, 2),
        ("Bo", "Why?", 1, 2),
        ("Bo", "How?", 1, 2),
    ]


def test_an_anonymous_form_is_offered_its_pattern(command):
    rows = [["Email", *(f"Points - Why {letter}?" for letter in "abcde")]]
    rows += [["anonymous", *f"{person:05b}"] for person in range(30)]
    Path("quiz.csv").write_text("\n".join(map(",".join, rows)))
    assert 'add --col "points=Points - *"' in command("analyze", "quiz.csv").err


@pytest.mark.parametrize(("header", "pattern"), [("Q{}", "Q#"), ("Why {:c}?", "*")])
def test_the_score_in_a_row_of_the_key_is_no_question(command, header, pattern):
    rows = [["name", "Phase", "Score", *map(header.format, range(97, 103))]]
    rows += [
        ["Key", "", "6", *"abcabc"],
        ["Ann", "one", "5", *"abcabb"],
        ["Bo", "one", "6", *"abcabc"],
    ]
    Path("quiz.csv").write_text("\n".join(map(",".join, rows)))
    assert f'add --col "response={pattern}"' in command("analyze", "quiz.csv").err
    said = command("analyze", "quiz.csv", "--col", f"response={pattern}").out
    assert "Kept 12 trials of 2 participants: 11 correct" in said


def test_unmarked_cells_are_counted_and_a_bare_double_dash_is_not_taken_for_one(command):
    Path("quiz.csv").write_text("name,Q1,Q2\nAnn,1 / 1,-- / 1\nBo,0 / 1,1 / 1\n")
    assert (
        "Left out 1 cell without a mark" in command("analyze", "quiz.csv", "--col", "points=Q#").out
    )
    Path("quiz.csv").write_text("name,Q1,Q2\nAnn,1,--\nBo,0,1\n")
    assert "Q2 holds '--'" in command("analyze", "quiz.csv", "--col", "points=Q#").err


def test_those_who_answered_nothing_are_named(command):
    Path("quiz.csv").write_text("name,Q1,Q2\nAnn,1,0\nBo,-,-\nCy,1,1\nDi,,\n")
    said = command("analyze", "quiz.csv", "--col", "points=Q#").out
    assert "without a single answer, by Bo and Di." in said


@pytest.mark.parametrize(
    ("rows", "columns", "words"),
    [
        ("name,Why?,How? / Ann,a,b", {"response": "*"}, "add a row that starts with Key"),
        ("name,Q1,Q2 / Ann,--/1,Requires grading", {"points": "Q#"}, "no question is marked yet"),
    ],
)
def test_a_quiz_that_cannot_be_graded_is_refused(rows, columns, words):
    with pytest.raises(cuewise.CuewiseError, match=words):
        read(table(rows), columns=columns)


@pytest.mark.parametrize("not_asked", ["", "Requires grading"])
def test_a_quiz_is_over_for_someone_who_had_only_some_of_its_questions(command, not_asked):
    rows = [["name", *(f"Q{question}" for question in range(60))]]
    for person in range(12):  # Each has 20 questions of the 60. The first is right on all.
        marks = ["0" if person and place % 4 == person % 4 else "1" for place in range(20)]
        before = person % 3 * 20
        rows.append([f"p{person}", *[not_asked] * before, *marks, *[not_asked] * (40 - before)])
    Path("quiz.csv").write_text("\n".join(map(",".join, rows)))
    said = command("analyze", "quiz.csv", "--col", "points=Q#").out
    assert "The middle person stands at" in said
    verdicts = cuewise.verdicts(cuewise.read_log("quiz.csv", columns={"points": "Q#"}))
    assert set(verdicts["planned"]) == {20}
    assert verdicts.filter(verdict="stop")["participant"].to_list() == ["p0"]
