"""A verdict's reason, in plain words: what to act on, and the figures behind it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from cuewise.analysis.study import Study
from cuewise.analysis.unaided import responded_twice
from cuewise.errors import counted
from cuewise.log.columns import UNNAMED

Row = Mapping[str, Any]
"""The facts about one person that their reason may tell."""

_WORDED = (
    *("verdict", "ground", "stop_trial", "lapsed_stop_trial", "judged", "accuracy"),
    *("recent_trials", "class_accuracy", "class_forecast", "ignored_cue", "confused_with"),
    *("weakest_answer", "never_found", "weak_right", "weak_trials", "weak_in_class", "tiring"),
    *("habit", "second_habit", "test", "test_right", "test_trials", "test_part_done"),
    *("later_test", "later_test_right", "later_test_trials", "trained_since"),
)


def reasons(people: pl.DataFrame, study: Study, topic_prefix: str) -> pl.Series:
    """Word each row. In a large class many rows say the same, and those are worded once."""
    wording = _Wording(
        study.standard.floor,
        "on the likelier option" if study.has_chances else "right",
        "the class" if study.settings.norms is None else "the earlier class",
        topic_prefix,
    )
    meter_is_full = pl.col("meter") >= pl.col("threshold")
    facts = people.select(
        *_WORDED,
        pl.when("tiring").then(pl.col("fell_from", "fell_to", "fall_trials", "trials_before")),
        pl.when(pl.col("ground") == "behind").then("forecast"),
        pl.when(pl.col("verdict") == "stop").then("unmet"),
        not_found=pl.coalesce("always_missed", pl.when(meter_is_full).then("not_found")),
        meter_is_full=meter_is_full,
        misses_floor=pl.col("forecast") < wording.floor,
        finished=pl.col("trials") >= pl.col("planned"),
        all_looked_at=pl.col("looked_at") == pl.col("trials"),
    )
    distinct = facts.unique()
    worded = pl.Series("reason", [wording.reason(row) for row in distinct.iter_rows(named=True)])
    table = facts.join(
        distinct.with_columns(worded), facts.columns, nulls_equal=True, maintain_order="left"
    )
    twice = pl.Series(np.logical_or.reduceat(responded_twice(study), study.starts))
    return (table["reason"] + " Of two responses, the first counts.").zip_with(
        twice, table["reason"]
    )


@dataclass(frozen=True)
class _Wording:
    """What the reasons of one log have in common."""

    floor: float
    right: str
    """What a right response is called."""
    class_name: str
    topic_prefix: str

    def reason(self, row: Row) -> str:
        """Word one row."""
        if not row["recent_trials"]:
            return "No trial with feedback yet."
        if row["verdict"] == "stop":
            lead = f"Showed mastery by trial {row['stop_trial']:,}: {self._recent(row)}."
            unmet = [] if row["unmet"] is None else [f"Has yet to meet {row['unmet']}."]
            return " ".join([lead, *self._test(row), *unmet])
        faults = self._faults(row)
        if row["verdict"] == "continue":
            under = row["judged"] and row["misses_floor"] and row["accuracy"] < self.floor
            nothing = [_NOTHING_STANDS_OUT] if under and not faults else []
            progress = self._progress(row, bool(faults))
            return " ".join([*faults[:1], progress, *self._test(row), *nothing])
        if row["ground"] == "collapse":
            return " ".join([self._collapse(row), *faults[:1], *self._test(row)])
        if row["ground"] == "failed test":
            result = f"{row['test_right']:,} of {row['test_trials']:,} {self.right}"
            failure = f"Failed {_test_name(row['test'])}: {result}{_after_stop(row)}."
            training = f"Got {self._recent(row)}."
            fault = faults[0] if faults else _NOTHING_STANDS_OUT
            return " ".join([failure, *self._test(row, "later_test"), training, fault])
        if row["ground"] == "missed answer":
            total = f"Over all answers, {self._recent(row)}."
            return " ".join([self._weak_answer(row), total, *self._test(row)])
        if faults:
            return " ".join([*faults[:2], self._behind(row), *self._test(row)])
        return " ".join([self._behind(row), *self._test(row), _NOTHING_STANDS_OUT])

    def _faults(self, row: Row) -> list[str]:
        """List what there is to act on, the most telling first."""
        faults = []
        if cue := row["ignored_cue"]:
            faults.append(f"Seems to ignore {cue}: responds alike where it changes the answer.")
        if row["weakest_answer"] is not None and (row["judged"] or row["never_found"]):
            faults.append(self._weak_answer(row))
        if row["tiring"] and row["ground"] != "collapse":
            faults.append(f"May be tiring: {self._fall(row)}.")
        if row["judged"]:
            faults += filter(None, (row["habit"], row["second_habit"]))
        return faults

    def _recent(self, row: Row) -> str:
        return f"{row['accuracy']:.0%} {self.right} in {_last(row, 'recent_trials')}"

    def _fall(self, row: Row) -> str:
        return (
            f"{row['fell_to']:.0%} {self.right} in {_last(row, 'fall_trials')}, down from "
            f"{row['fell_from']:.0%} in the {row['trials_before']:,} before"
        )

    def _collapse(self, row: Row) -> str:
        figures = self._fall(row) if row["tiring"] else self._recent(row)
        return f"Has fallen back: {figures}{_after_stop(row)}."

    def _weak_answer(self, row: Row) -> str:
        lead = "Never finds" if row["never_found"] else "Weak on"
        if row["never_found"] and (row["weak_right"] or not row["all_looked_at"]):
            lead = "Keeps missing"
        sentence = f"{lead} {self.topic_prefix}{row['weakest_answer']}"
        if row["confused_with"] is not None:
            sentence += f", taking it for {row['confused_with']}"
        sentence += f": {row['weak_right']:,} of the last {row['weak_trials']:,} {self.right}"
        if row["weak_in_class"] is not None:
            sentence += f", where the others have {row['weak_in_class']:.0%}"
        return f"{sentence}."

    def _behind(self, row: Row) -> str:
        usual = row["class_accuracy"]
        if usual is None and row["accuracy"] >= self.floor:
            return f"Unlikely to hold the floor of {self.floor:.0%}, despite {self._recent(row)}."
        if usual is None:
            return f"Short of the floor of {self.floor:.0%}, with {self._recent(row)}."
        if self.class_name == "the class" and row["accuracy"] < min(usual - 0.05, self.floor):
            return f"Behind the class: {self._recent(row)}, where {usual:.0%} is usual."
        expected = f"about {row['forecast']:.0%} {self.right}"
        outlook = f"now stands at {expected}" if row["finished"] else f"is heading for {expected}"
        return f"Behind {self.class_name}: {outlook}, where {row['class_forecast']:.0%} is usual."

    def _progress(self, row: Row, has_fault: bool) -> str:
        """Say where someone who should continue stands."""
        finished = row["finished"]
        if row["meter_is_full"]:
            state = "Can stop once every answer has come up"
            if row["not_found"] is not None:
                state = f"Can stop once they find {row['not_found']}"
        elif row["lapsed_stop_trial"] is not None:
            state = "An earlier stop has lapsed"
        elif not row["judged"]:
            state = "Too little training to judge" if finished else "Too early to judge"
        elif row["misses_floor"]:
            state = "Not at the floor yet" if finished else "May not reach the floor as planned"
            if row["accuracy"] >= self.floor:
                state = "Not yet steady at the floor"
        elif finished:
            state = "Needs more practice to show mastery"
        elif has_fault or row["accuracy"] < self.floor:
            state = "Needs more practice"
        else:
            state = "On course"
        return f"{state}: {self._recent(row)}."

    def _test(self, row: Row, test: str = "test") -> list[str]:
        if row[test] is None:
            return []
        result = f"{row[f'{test}_right']:,} of {row[f'{test}_trials']:,} {self.right}"
        when = "Earlier, in" if row["trained_since"] and test == "test" else "In"
        so_far = ", but it is not finished" if row["test_part_done"] else ""
        return [f"{when} {_test_name(row[test])}, {result}{so_far}."]


_NOTHING_STANDS_OUT = "No one answer or habit stands out."


def _last(row: Row, count: str) -> str:
    """Name the last so many trials of training, so that they are not taken for a test's."""
    trials = counted(row[count], "trial" if row["test"] is None else "training trial")
    return f"the last {trials.removeprefix('1 ')}"


def _test_name(phase: str) -> str:
    return "the test" if phase in (UNNAMED, "test") else phase


def _after_stop(row: Row) -> str:
    trial = row["lapsed_stop_trial"]
    return "" if trial is None else f", after showing mastery by trial {trial:,}"
