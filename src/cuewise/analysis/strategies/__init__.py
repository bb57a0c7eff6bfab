"""Which rule each person follows."""

from collections.abc import Sequence

import polars as pl

from cuewise.analysis.strategies import cohort
from cuewise.analysis.findings import Findings
from cuewise.analysis.strategies.inputs import inputs, looks_probabilistic
from cuewise.analysis.strategies.people import classified, people, tested
from cuewise.analysis.study import OwnStrategy, Settings, Study, TaskSource, study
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
    `strategies` lists the candidates: names, or functions from `{cue: level}` to an option.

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
    return people(inputs(study), tested(study))[0]


def applies(study: Study) -> bool:
    """Tell whether strategies were asked for, or the cues only make an answer likely."""
    settings = study.settings
    if settings.strategies or settings.pairs or settings.options:
        return True
    if not study.log.cues or study.trials["response"].is_null().all():
        return False
    if study.task is None:
        return looks_probabilistic(study)
    complete = set(study.task.cues) <= set(study.log.cues)
    return complete and (study.has_chances or bool(study.task.strategies))


def findings(study: Study) -> Findings:
    """Classify everyone, and describe the class."""
    given, test = inputs(study), tested(study)
    table, found = people(given, test)
    tables = {
        "strategies": table,
        "strategy_shares": cohort.shares(given, found),
        "strategy_optima": cohort.optima(given),
        "strategy_changes": cohort.changes(table, found),
        "strategies_over_training": cohort.over_training(given, test),
        "contrast_trials": cohort.by_contrast(given, classified(given, test)),
    }
    ties = pl.DataFrame({"note": cohort.tie_notes(given, table, found)}, {"note": str})
    return Findings(
        {name: one for name, one in tables.items() if one is not None},
        {"strategy_ties": ties},
        [given.note] if given.note else [],
    )
