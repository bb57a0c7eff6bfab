import itertools

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import cuewise
from cuewise.core.verdicts import Standard, false_stop_chance, stop_threshold


def log_of(results, scenarios=4, **columns):
    """One person's log from a string of 1 (right), 0 (wrong) and . (missed)."""
    response = [
        {"1": "a", "0": "bc"[trial % 2], ".": None}[mark] for trial, mark in enumerate(results)
    ]
    scenario = [trial % scenarios for trial in range(len(results))]
    return pl.DataFrame({"scenario": scenario, "response": response, "answer": "a", **columns})


def verdict(results, planned=128, **columns):
    return cuewise.verdicts(log_of(results, **columns), planned=planned).row(0, named=True)


def test_the_false_stop_chance_is_the_sum_over_every_sequence():
    def stops(marks):
        return (
            max(
                itertools.accumulate(
                    marks, lambda meter, right: max(meter + (1 if right else -6), 0), initial=0
                )
            )
            >= 8
        )

    total = sum(
        0.8 ** sum(marks) * 0.2 ** (12 - sum(marks))
        for marks in itertools.product([0, 1], repeat=12)
        if stops(marks)
    )
    assert false_stop_chance(8, 12, Standard()) == pytest.approx(total)


@pytest.mark.parametrize("planned", [20, 128, 300, 100_000])
def test_the_threshold_is_the_lowest_that_keeps_the_risk(planned):
    threshold = stop_threshold(planned, Standard())
    assert (
        false_stop_chance(threshold, planned, Standard())
        <= 0.05
        < false_stop_chance(threshold - 1, planned, Standard())
    )


def test_people_steady_at_the_floor_are_stopped_within_the_risk():
    right = np.random.default_rng(1).random(4000 * 128) < 0.8
    log = pl.DataFrame(
        {
            "participant": np.arange(len(right)) // 128,
            "scenario": 1,
            "response": np.where(right, "a", "b"),
            "answer": "a",
        }
    )
    # The exact chance is 4.3%; three standard errors of 4,000 people are 1 point.
    assert (cuewise.verdicts(log, planned=128)["verdict"] == "stop").mean() == pytest.approx(
        0.043, abs=0.01
    )


@pytest.mark.parametrize(
    ("results", "stop_trial"),
    [
        ("1" * 34, None),
        ("1" * 35, 35),
        ("00" + "1" * 40, 37),
        ("1" * 20 + "." + "1" * 30, 42),
        ("1" * 35 + "0" * 60, 35),
    ],
)
def test_the_meter_gains_one_loses_six_and_a_stop_holds(results, stop_trial):
    row = verdict(results)
    assert (row["verdict"] == "stop", row["stop_trial"]) == (stop_trial is not None, stop_trial)


def test_nobody_stops_before_meeting_every_scenario():
    assert verdict("1" * 60, scenarios=50)["stop_trial"] == 50


@pytest.mark.parametrize(
    ("results", "expected"),
    [
        ("0" * 47, "continue"),
        ("0" * 48, "intervene"),
        # With three options the line at trial 64 is 1/3 + (0.8 - 1/3) / 2, or 18.1 of 32.
        ("0" * 46 + "1" * 18, "intervene"),
        ("0" * 45 + "1" * 19, "continue"),
        ("0" * 48 + "1" * 15, "intervene"),
    ],
)
def test_help_is_called_at_checkpoints_and_holds_between_them(results, expected):
    assert verdict(results)["verdict"] == expected


def test_the_reason_names_the_usual_error():
    assert "trials with no response" in verdict("10" * 4 + "." * 56)["reason"]
    assert "once had right" in verdict("1" * 4 + "0" * 60)["reason"]
    assert "told were wrong" in verdict("0" * 64)["reason"]
    assert verdict("100" * 22)["reason"].startswith("No better than guessing.")
    assert "down from 75%" in verdict("1110" * 8 + "1000" * 8)["reason"]


def test_the_planned_length_comes_from_the_argument_then_the_column_then_a_guess():
    log = log_of("10" * 10).with_columns(planned=60)
    assert cuewise.verdicts(log, planned=90)["planned"][0] == 90
    assert cuewise.verdicts(log)["planned"][0] == 60
    report = cuewise.analyze(log.drop("planned"))
    assert report.tables["verdicts"]["planned"][0] == 40
    assert "--planned 20" in report.notes[0]


@given(st.lists(st.text("1110.", min_size=1, max_size=90), min_size=2, max_size=4))
def test_a_persons_meter_does_not_depend_on_the_rest_of_the_class(runs):
    logs = [log_of("1" + results, participant=f"p{number}") for number, results in enumerate(runs)]
    together = cuewise.verdicts(pl.concat(logs), planned=30).select("meter", "stop_trial")
    assert together.equals(
        pl.concat(cuewise.verdicts(log, planned=30).select("meter", "stop_trial") for log in logs)
    )


def played(task, choose, trials=None):
    run = cuewise.Run(task, participant="p1", seed=3)
    while run.prompt is not None and run.prompt.trial != trials:
        run.respond(choose(run.prompt.cues))
    return run.log


def formation(cues):
    if (cues["light"], cues["likelihood"]) == ("twilight", "possible"):
        return "file"
    return "vee" if (cues["direction"], cues["likelihood"]) == ("front", "likely") else "column"


@pytest.mark.parametrize(
    ("cue", "level"), [("light", "daylight"), ("direction", "front"), ("likelihood", "likely")]
)
@pytest.mark.parametrize("task", [None, "platoon-formation"])
def test_the_ignored_cue_is_named(cue, level, task):
    log = played("platoon-formation", lambda cues: formation({**cues, cue: level}))
    row = cuewise.verdicts(log, task).row(0, named=True)
    assert row["ignored_cue"] == cue
    assert f"ignore {cue}" in row["reason"]


@pytest.mark.parametrize("choose", [formation, lambda cues: "column"])
def test_no_cue_is_named_for_someone_who_uses_them_all_or_none(choose):
    assert cuewise.verdicts(played("platoon-formation", choose))["ignored_cue"][0] is None


def test_an_ignored_cue_is_named_with_two_options_and_three_levels():
    scenarios = list(itertools.product(["low", "mid", "high"], "xy", "uv")) * 10
    log = pl.DataFrame(scenarios, ["pulse", "skin", "age"], orient="row").with_columns(
        answer=pl.when((pl.col("pulse") == "high") | (pl.col("skin") == "x"))
        .then(pl.lit("treat"))
        .otherwise(pl.lit("wait")),
        response=pl.when(pl.col("pulse") == "high").then(pl.lit("treat")).otherwise(pl.lit("wait")),
    )
    read = cuewise.read_log(log, columns={"cues": ["pulse", "skin", "age"]})
    assert cuewise.verdicts(read, planned=120)["ignored_cue"][0] == "skin"


def test_with_chances_right_means_the_option_that_bayes_rule_favours():
    log = cuewise.simulate("aircraft-id", participants=1, seed=1).filter(
        position=1, phase="training"
    )
    task = cuewise.load_task("aircraft-id")
    condition = task.conditions[log["condition"][0]]
    levels = np.column_stack(
        [log[cue].cast(pl.Enum(names)).to_physical() for cue, names in task.cues.items()]
    )
    ideal = log.drop("correct").with_columns(
        response=pl.Series(task.options).gather(condition.grades(levels).argmax(axis=1))
    )
    row = cuewise.verdicts(ideal, task).row(0, named=True)
    assert (row["planned"], row["accuracy"], row["stop_trial"]) == (300, 1, row["threshold"])


GATE = """
options: [go, wait, halt]
cues: {a: [x, y], b: [x, y], c: [x, y]}
rules: [{when: {a: x}, best: %s}, {best: halt}]
phases: {training: {repeats: 8, feedback: answer}%s}
"""


@pytest.mark.parametrize(
    "text",
    [
        GATE % ("[go, wait]", ""),
        GATE % ("go", ", test: {repeats: 8}"),
        GATE % ("go", "") + "conditions: {told: {a: , b: {phases: {training: {feedback: none}}}}}",
        GATE % ("go", "") + "conditions: {length: {a: , b: {phases: {training: {repeats: 3}}}}}",
    ],
)
@pytest.mark.parametrize("cut", [50, 1000])
def test_cuewises_own_log_gets_the_same_verdicts_without_its_task(tmp_path, text, cut):
    (task := tmp_path / "gate.yaml").write_text(text)
    cuewise.write_table(
        cuewise.simulate(task, 12).filter(pl.col("trial") <= cut), log := tmp_path / "log.csv"
    )
    alone, with_task = (
        cuewise.verdicts(log, given).select("verdict", "stop_trial", "planned", "trials")
        for given in (None, task)
    )
    assert alone.equals(with_task)
    assert with_task["trials"].min() > 0


def test_added_practice_does_not_hide_the_trials_of_a_task_without_feedback(tmp_path):
    (task := tmp_path / "gate.yaml").write_text((GATE % ("go", "")).replace("answer", "none"))
    run = cuewise.Run(task)
    run.act("round", trials=2)
    while run.prompt:
        run.respond("go")
    assert [cuewise.verdicts(run.log, it)["trials"].item() for it in (None, task)] == [66, 66]
