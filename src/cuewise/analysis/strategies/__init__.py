"""Which rule each person follows."""

from collections.abc import Sequence

import polars as pl

from cuewise.analysis.findings import Findings
from cuewise.analysis.strategies import cohort
from cuewise.analysis.strategies.contrast import by_contrast
from cuewise.analysis.strategies.inputs import Inputs
from cuewise.analysis.strategies.pairs import from_pairs
from cuewise.analysis.strategies.people import classified, people, tested
from cuewise.analysis.strategies.worlds import from_answers, from_task, looks_probabilistic
from cuewise.analysis.study import OwnStrategy, Settings, Study, TaskSource, study
from cuewise.errors import CuewiseError, UsageError
from cuewise.log.reader import LogSource


def strategies(
    log: LogSource,
    task: TaskSource = None,
    *,
    strategies: Sequence[str | OwnStrategy] | None = None,
    pairs: Sequence[tuple[str, str, float]] = (),
    options: Sequence[str] = (),
) -> pl.DataFrame:
    """Find the strategy behind each person's choices: an exact posterior over the candidates.

    The cues' chances come from the task, else from the log's answers. For choices between two
    objects, `pairs` gives each cue's two columns and validity, and `options` the two responses.
    `strategies` lists the candidates: names, or functions from `{cue: level}` to an option. The
    name `default` stands for the default candidates, so `[my_rule, "default"]` adds one to them.

    The table has `strategy`, its `probability` and `error_rate`, the `basis`, `trials` and
    `no_response` of the trials used, `p:<strategy>` for each candidate, and `mlm_strategy`, the
    verdict of Bryant's (2009) Annex B.

    >>> log = pl.DataFrame({"a1": 1, "b1": 0, "a2": 0, "b2": 1, "response": ["A"] * 19 + ["B"]})
    >>> pairs = [("a1", "b1", 0.9), ("a2", "b2", 0.7)]
    >>> table = strategies(log, pairs=pairs, strategies=["ttb", "add"])
    >>> table.select("strategy", "error_rate").row(0)
    ('ttb', 0.05)
    """
    return classify(study(log, task, Settings(strategies=strategies, pairs=pairs, options=options)))


def classify(study: Study) -> pl.DataFrame:
    """Make the table of people alone."""
    return people(_inputs(study), tested(study))[0]


def _inputs(study: Study) -> Inputs:
    """Find what the cues are worth, in whichever of the three ways the study allows."""
    if study.settings.pairs:
        return from_pairs(study)
    if study.settings.options:
        raise UsageError("--options names the two objects of --pair; add --pair, or leave it out.")
    if study.trials["response"].is_null().all():
        raise CuewiseError(
            "strategies need choices, and the log has none; name their column with "
            "--col response=COLUMN."
        )
    if len(study.options) < 2:
        raise CuewiseError(
            f"strategies need two or more options, and the log names only {study.options[0]}; "
            "add --task TASK."
        )
    return from_task(study, study.task) if study.task else from_answers(study)


def _asked(study: Study) -> bool:
    return bool(study.settings.strategies or study.settings.pairs or study.settings.options)


def applies(study: Study) -> bool:
    """Tell whether strategies were asked for, or the cues only make an answer likely."""
    if _asked(study):
        return True
    if not study.log.cues or study.trials["response"].is_null().all():
        return False
    if study.task is None:
        return looks_probabilistic(study)
    complete = set(study.task.cues) <= set(study.log.cues)
    return complete and (study.has_chances or bool(study.task.strategies))


def findings(study: Study) -> Findings:
    """Classify everyone, and describe the class. Unless asked for, an obstacle is only a note."""
    try:
        given = _inputs(study)
    except CuewiseError as obstacle:
        if _asked(study) or study.task:
            raise
        return Findings(notes=[f"Strategies are not classified: {obstacle}"])
    test = tested(study)
    table, found = people(given, test)
    tables = {
        "strategies": table,
        "strategy_shares": cohort.shares(given, found, table["trials"].to_numpy() > 0),
        "strategy_optima": cohort.optima(given),
        "strategy_changes": cohort.changes(table, found),
        "strategies_over_training": cohort.over_training(given, test),
        "contrast_trials": by_contrast(given, classified(given, test)),
    }
    ties = pl.DataFrame({"note": cohort.tie_notes(given, table, found)}, {"note": str})
    return Findings(
        {name: one for name, one in tables.items() if one is not None},
        {"strategy_ties": ties},
        list(given.notes),
    )
