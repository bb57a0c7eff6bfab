"""A category for every trial, or the reason why a log can have none."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np
import polars as pl

from cuewise.analysis.study import Study
from cuewise.core import cla
from cuewise.core.arrays import NONE, Bools, Floats, Ints, pair_key, settle
from cuewise.core.batches import in_batches, units_in
from cuewise.core.told import feedback_rows
from cuewise.errors import listed
from cuewise.task.model import BEST

MOST_CONTRADICTED = 0.05
"""If feedback contradicts itself on a larger share of scenarios, no trial gets a category."""
FEWEST_RETURNS = 0.2
"""The share of trials that must show a scenario again, after feedback on it.

No error on a new scenario can be ineffective, so with fewer returns even someone who is always
wrong would seem to use feedback well.
"""
_LEFT_OUT = "The use of feedback (Consequential Learning Assessment) is left out"


@dataclass(frozen=True)
class Labels:
    """The trials' categories, or None. `note` says why there are none, or which trials lack one."""

    category: Ints | None
    note: str = ""
    contradictory: bool = False
    """Feedback contradicts itself so often that the log's right and wrong cannot be trusted."""
    assessed: Bools | None = None
    """Marks the units to whom enough scenarios came back for a proficiency."""
    withheld: Ints | None = None
    """The categories where too few scenarios came back: true of each trial, but no assessment."""


_LABELLED: WeakKeyDictionary[Study, Labels] = WeakKeyDictionary()


def labels(study: Study) -> Labels:
    """Label a study's trials, once however many analyses ask."""
    if study not in _LABELLED:
        _LABELLED[study] = _label(study)
    return _LABELLED[study]


def _label(study: Study) -> Labels:
    if lack := _what_the_log_lacks(study):
        return Labels(None, f"{_LEFT_OUT}, since the log does not say {lack}.")
    scenario, response = study.codes("scenario"), study.codes("response")
    unknown = scenario == NONE
    unknown[study.trials["correct"].is_null().arg_true()] = True
    if unknown.any():
        response = np.where(unknown, NONE, response)
    category, returns, responses, conflicts = _categorized(study, response)
    note, unnamed = "", int(np.count_nonzero(scenario == NONE))
    if conflicts.any():
        key, size = pair_key(study.unit, scenario - NONE)
        contradicted = _without_one_answer(study, key, size, conflicts)
        if contradicted.any() and study.has_chances:
            return Labels(None, f"{_LEFT_OUT}, since the cues only make an answer likely.")
        share = contradicted.sum() / np.count_nonzero(np.bincount(key[~unknown]))
        if share > MOST_CONTRADICTED:
            return Labels(
                None, _note_on_contradiction(study, key, contradicted, share), contradictory=True
            )
        unknown |= contradicted.take(key) & (response != NONE)
        note = _note_on_unlabelled(study, key, contradicted)
    category[unknown] = cla.UNLABELLED
    needed = FEWEST_RETURNS * responses.astype(np.float64)
    by_condition = (np.bincount(study.conditions, counts) for counts in (returns, needed))
    if not _enough(*by_condition).any():
        note = f"{_LEFT_OUT}, since {_why_too_few(study, returns)}."
        return Labels(None, note, assessed=np.zeros(len(returns), bool), withheld=category)
    if unnamed:
        note += f" Unlabelled for want of a scenario: {unnamed:,} of the trials."
    return Labels(category, note.strip(), assessed=_enough(returns, needed))


def _categorized(study: Study, response: Ints) -> tuple[Ints, Ints, Ints, Bools]:
    """Give each trial's category, and each unit's count of returning scenarios and of responses.

    Last come marks on the trials whose scenario had no one answer for that person.
    """
    scenario, answer, correct = (
        study.codes("scenario"),
        study.codes("answer"),
        study.flags("correct"),
    )
    told = told_after(study)

    def of_some_units(rows: slice, starts: Ints) -> tuple[Ints, Ints, Ints, Bools]:
        key, size = pair_key(units_in(rows, starts), scenario[rows] - NONE)
        chosen, right, after = response[rows], correct[rows], told[rows] - rows.start
        several = cla.contradicted(key, size, chosen, right, answer[rows])
        return (
            cla.categorize(key, size, chosen, right, after),
            np.add.reduceat(cla.returning(key, size, chosen, after), starts, dtype=np.int32),
            np.add.reduceat(chosen != NONE, starts, dtype=np.int32),
            several.take(key) if several.any() else np.zeros(len(key), bool),
        )

    parts = in_batches(of_some_units, study.starts, len(response))
    category, returns, responses, conflicts = map(np.concatenate, zip(*parts, strict=True))
    return category, returns, responses, conflicts


def _enough(returns: Ints | Floats, needed: Ints | Floats) -> Bools:
    return (returns > 0) & (returns >= needed)


def _what_the_log_lacks(study: Study) -> str:
    if not study.trials["correct"].count():
        return "which responses were right; if it does, add --col correct=COLUMN"
    if not study.log.has_responses:
        return "what people chose"
    if not study.trials["scenario"].count():
        return "which scenario each trial showed; if it does, add --col scenario=COLUMN"
    return ""


def _why_too_few(study: Study, returns: Ints) -> str:
    if not study.taught.any():
        return "no feedback was given"
    return f"{'too few' if returns.any() else 'no'} scenarios came back after feedback on them"


def _without_one_answer(study: Study, key: Ints, size: int, conflicts: Bools) -> Bools:
    """Mark each person's scenarios whose feedback conflicts, unless the task allows for that."""
    contradicted = np.zeros(size, bool)
    contradicted[key[conflicts]] = True
    if study.grades is not None and not study.has_chances:
        # A rule may name several best options, and then each of them is rightly an answer.
        grades, row = study.grades
        contradicted[key[((grades == BEST).sum(axis=1) > 1)[row]]] = False
    if study.task is None and _has_several_best(study, key, size):
        contradicted[:] = False
    contradicted[key[study.codes("scenario") == NONE]] = False
    return contradicted


def _has_several_best(study: Study, key: Ints, size: int) -> bool:
    """Recognise cuewise's own log of a task whose rules allow several best options.

    In it no response to a scenario is both right and wrong, and every error names the same answer.
    """
    response, correct = study.codes("response"), study.flags("correct")
    if study.trials["planned"].has_nulls():
        return False
    attempt, attempts = pair_key(key, response - NONE)
    fixed = not settle(attempt, attempts, correct.astype(np.int8))[1].any()
    told = np.where(correct, NONE, study.codes("answer"))
    return fixed and not settle(key, size, told)[1].any()


def told_after(study: Study) -> Ints:
    """Find the row after which each trial's feedback came; the number of rows if it never did."""
    rows = study.trials.height
    told: Ints = np.arange(rows, dtype=np.int32)
    if "feedback_at" in study.trials.columns:
        trial = study.trials["trial"]
        feedback_at = study.trials["feedback_at"].fill_null(trial)
        told = feedback_rows(study.unit, trial.to_numpy(), feedback_at.to_numpy())
    return told if study.taught.all() else np.where(study.taught, told, rows)


def _name_scenarios(study: Study, key: Ints, contradicted: Bools, most: int) -> list[str]:
    _, first = np.unique(key[contradicted[key]], return_index=True)
    pairs = study.trials.select("scenario", "participant")[
        np.flatnonzero(contradicted[key])[first[:most]]
    ]
    return [f"scenario {scenario} of participant {who}" for scenario, who in pairs.iter_rows()]


def _note_on_unlabelled(study: Study, key: Ints, contradicted: Bools) -> str:
    if not contradicted.any():
        return ""
    names = _name_scenarios(study, key, contradicted, 8)
    if more := contradicted.sum() - len(names):
        names.append(f"{more:,} more")
    return (
        f"Feedback contradicts itself on {listed(names, len(names))}, so those trials are left "
        "unlabelled."
    )


def _note_on_contradiction(study: Study, key: Ints, contradicted: Bools, share: float) -> str:
    return (
        f"Feedback contradicts itself on {share:.0%} of the scenarios that people met "
        f"(such as {_name_scenarios(study, key, contradicted, 1)[0]}), so there are no learning "
        "categories and no verdicts. If scenario numbers restart in each block, or the answers "
        "were reversed part-way, add the block's column: --col scenario=BLOCK,SCENARIO. If "
        "outcomes are probabilistic, give the task's chances with --task to get verdicts."
    )


def trials_table(study: Study, category: Ints | None) -> pl.DataFrame:
    """List every trial, each participant's in order, with its category where there is one."""
    names = pl.Series("category", [*cla.CATEGORIES[:-1], None], pl.Enum(cla.CATEGORIES[:-1]))
    column = names.clear(study.trials.height) if category is None else names.gather(category)
    columns = [name for name in study.units.columns if name in study.trials.columns]
    columns += ["phase", "trial", "scenario", *study.log.cues, *study.log.numeric_cues]
    columns += ["response", "answer", "correct", "rt_ms"]
    if study.log.has("confidence"):
        columns.append("confidence")
    table = study.trials.select(columns)
    table = table.rename({"category": "cue:category"}, strict=False).with_columns(column)
    return table.sort("participant", "trial") if "condition" in columns else table
