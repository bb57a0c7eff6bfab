"""The one place that decides which analyses a log gets."""

from collections.abc import Sequence
from typing import Protocol

from cuewise.analysis import (
    actions,
    answers,
    conditions,
    confidence,
    curves,
    learning,
    phases,
    reliance,
    scenarios,
    scores,
    strategies,
    verdicts,
)
from cuewise.analysis.findings import Findings
from cuewise.analysis.labels import labels, trials_table
from cuewise.analysis.study import Study
from cuewise.log.columns import PROBABILITY
from cuewise.progress import Progress, silent


class Analysis(Protocol):
    """A module that answers one question about a log."""

    def applies(self, study: Study) -> bool:
        """Tell whether the log has what the question needs."""

    def findings(self, study: Study) -> Findings:
        """Make the tables that answer it."""


_OF_FORECASTS: Sequence[Analysis] = (curves, phases, confidence, reliance, scores)
ANALYSES: Sequence[Analysis] = (
    curves,
    learning,
    verdicts,
    phases,
    answers,
    scenarios,
    confidence,
    actions,
    reliance,
    strategies,
    scores,
)


def analyses_for(study: Study) -> Sequence[Analysis]:
    """Choose what to ask of a log. Forecasts of one-off events have no answers to be learned."""
    trials = study.trials
    if study.task or study.log.cues or not any(n.startswith(PROBABILITY) for n in trials.columns):
        return ANALYSES
    return ANALYSES if study.repeats_scenarios else _OF_FORECASTS


def assess(study: Study, analyses: Sequence[Analysis], progress: Progress = silent) -> Findings:
    """Run each of the analyses that applies, and then compare the conditions on their results."""
    findings = Findings({"trials": trials_table(study, labels(study).category)})
    for done, analysis in enumerate(analyses):
        progress("Analysing", done, len(analyses))
        if analysis.applies(study):
            findings |= analysis.findings(study)
    findings |= reliance.marked_tables(study, findings)
    return findings | conditions.findings(study, findings)
