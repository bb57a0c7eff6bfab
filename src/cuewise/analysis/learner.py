"""`LearnerModel`: the learner model on logs, and the step from a log's names to its numbers."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import NamedTuple, Self

import numpy as np
import polars as pl

from cuewise.analysis.multiple_choice import is_another_tools, is_multiple_choice
from cuewise.analysis.study import Study, study, warn
from cuewise.core.arrays import NONE, Ints, pair_key, settle, sums
from cuewise.errors import CuewiseError
from cuewise.log.reader import LogSource
from cuewise.models.learner.class_fit import ClassFit, fit_class
from cuewise.models.learner.context import Context, fit_context
from cuewise.models.learner.following import follow
from cuewise.models.learner.person import flattening
from cuewise.models.learner.ridge import logistic
from cuewise.models.learner.trials import Codes, Trials
from cuewise.tables.text import letters
from cuewise.tables.words import TOPIC_HEADERS
from cuewise.task.loader import TaskSource
from cuewise.task.model import Task

MOST_TOPICS = 300
NO_RESULTS = (
    "the log does not say which responses were right; if it does, add --col correct=COLUMN."
)


class LearnerModel:
    """A class, and each person in it: how hard each scenario is, and how people gain and differ.

    It takes every setting from the log. One person is enough, scenarios need not come back, and
    `correct` will do without `response`.

    >>> log = pl.DataFrame({
    ...     "participant": ["ann", "bob", "cy"] * 20,
    ...     "scenario": ["easy"] * 30 + ["hard"] * 30,
    ...     "response": ["a"] * 30 + ["b"] * 30,
    ...     "answer": "a",
    ... })
    >>> model = LearnerModel().fit(log)
    >>> newcomer = pl.DataFrame({"scenario": ["easy", "hard"], "response": "a", "answer": "a"})
    >>> easy, hard = model.predict(newcomer)["expected"]
    >>> easy > 0.5 > hard
    True
    """

    def __init__(self) -> None:
        self._fitted: _Fitted | None = None

    def fit(self, log: LogSource, task: TaskSource | None = None) -> Self:
        """Fit the class in a log. With a task of chances, right is what Bayes' rule favours."""
        fitted = study(log, task)
        if not fitted.counted.any():
            raise CuewiseError(NO_RESULTS)
        warn(fitted)
        coding = Coding.of([fitted])
        trials = coding.trials([fitted])
        fit, usual = fit_class(trials)
        context = fit_context(trials, follow(trials, usual, fit.variances))
        self._fitted = _Fitted(fitted.task, coding, trials, fit, context)
        return self

    def predict(self, log: LogSource) -> pl.DataFrame:
        """Give `participant`, `trial` and `expected`, with a row for each trial.

        `expected` is the probability of a right response, from the fitted class and that person's
        earlier trials alone. The people and the scenarios need not be those of the fit.
        """
        task, coding, _, fit, context = self._class()
        new = study(log, task)
        trials = coding.trials([new])
        expected = context.expected(trials, follow(trials, fit.usual(trials), fit.variances))
        table = new.trials.select("participant", "trial", expected=expected)
        return table.sort("participant", "trial").cast({"participant": pl.String})

    def scenarios(self) -> pl.DataFrame:
        """Give each fitted `scenario`, its `difficulty` and the accuracy `expected` of the class.

        `difficulty` is in log odds, and 0 for the middle scenario. Both allow for who met the
        scenario, and for how much practice they had had.
        """
        _, coding, trials, fit, _ = self._class()
        logit = fit.usual(trials).logit
        logit += fit.pace(trials) * (trials.practice.mean() - trials.practice)
        scenario, names = (
            trials.scenario.key,
            pl.Series([*coding.names["scenario"]], dtype=pl.String),
        )
        ease = (sums(scenario, logit) / np.maximum(np.bincount(scenario), 1))[: len(names)]
        return pl.DataFrame({"scenario": names, "ease": ease}).select(
            "scenario",
            difficulty=pl.median("ease") - pl.col("ease"),
            expected=logistic(ease * flattening(fit.variances.level + fit.variances.topic)),
        )

    def _class(self) -> "_Fitted":
        if self._fitted is None:
            raise CuewiseError("LearnerModel: it has no class yet; call fit(log) first.")
        return self._fitted


class _Fitted(NamedTuple):
    task: Task | None
    coding: "Coding"
    trials: Trials
    fit: ClassFit
    context: Context


@dataclass(frozen=True)
class Coding:
    """The names that a fit knows, so that another log can be put in the same numbers."""

    names: dict[str, dict[str, int]]
    """The number of each name: for the condition, phase, scenario, answer and each cue."""
    topic: str | None
    """What a person may be weak on: `answer`, or else a cue."""
    cues: tuple[str, ...]
    """The other cues."""
    keys: Ints
    """Each scenario's answer, for a trial whose log does not give it."""

    @classmethod
    def of(cls, studies: Sequence[Study]) -> "Coding":
        """Gather the names that some logs use."""
        cues = studies[0].log.cues
        names = {}
        for column in ("condition", "phase", "scenario", "answer", *cues):
            used = dict.fromkeys(name for each in studies for name in _used_names(each, column))
            names[column] = {name: number for number, name in enumerate(used)}
        topics = ["answer", *cues] if all(map(_answers_are_topics, studies)) else [*cues]
        if all(map(is_another_tools, studies)):
            topics.sort(key=lambda name: letters(name) not in TOPIC_HEADERS)
        topic = next((name for name in topics if 1 < len(names[name]) <= MOST_TOPICS), None)
        keys = np.zeros(len(names["scenario"]) + 1, np.int32)
        for each in studies:
            scenario, answer = (
                _numbers(each, name, names[name]) for name in ("scenario", "answer")
            )
            keys[scenario[each.best != NONE]] = answer[each.best != NONE]
        keys[-1] = 0
        return cls(names, topic, tuple(cue for cue in cues if cue != topic), keys)

    @property
    def topics(self) -> pl.Series:
        """The topics' names."""
        return pl.Series([*self.names[self.topic]] if self.topic else [], dtype=pl.String)

    @property
    def topic_prefix(self) -> str:
        """What goes before a topic's name in a sentence: a cue's level may be only a number."""
        return "" if self.topic in (None, "answer") else f"{self.topic} "

    def trials(self, studies: Sequence[Study]) -> Trials:
        """Put the trials of some logs end to end, in the fit's numbers."""

        def numbered(column: str | None, among: str | None = None) -> Codes:
            known = self.names[among or column] if column else {}
            keys = [_numbers(each, column, known) for each in studies]
            return Codes(np.concatenate(keys), len(known) + 1)

        topic, scenario = numbered(self.topic), numbered("scenario")
        if self.topic == "answer":
            # An answer that is known only where the response was right must not give that away.
            unknown = np.concatenate(
                [(each.best == NONE) | _key_is_partial(each) for each in studies]
            )
            topic.key[unknown] = self.keys[scenario.key[unknown]]
        earlier_units = np.cumsum([0, *(len(each.starts) for each in studies)])
        own_scenario = np.concatenate([each.codes("scenario") - NONE for each in studies])
        return Trials(
            unit=np.concatenate([each.unit + earlier_units[n] for n, each in enumerate(studies)]),
            right=np.concatenate([each.right for each in studies]),
            weight=np.concatenate([each.counted for each in studies], dtype=np.float32),
            taught=np.concatenate([each.taught for each in studies]),
            condition=numbered("condition"),
            phase=numbered("phase"),
            topic=topic,
            scenario=scenario,
            cues=tuple(map(numbered, self.cues)),
            own_scenario=own_scenario if len(studies) == 1 else scenario.key,
            chosen=numbered("response", "answer").key if self.topic == "answer" else None,
        )


def _key_is_partial(study: Study) -> bool:
    """Tell whether some responses were marked without the log saying what the answer was."""
    return bool(np.any((study.best == NONE) & study.counted & (study.codes("response") != NONE)))


def _answers_are_topics(study: Study) -> bool:
    """Tell whether a trial's answer is a kind of case, known before the response.

    It is not if it is drawn by chance, or known only where the response was right. Nor is it in a
    multiple-choice quiz.
    """
    if _key_is_partial(study) or is_multiple_choice(study):
        return False
    if study.trials["scenario"].has_nulls():
        return True
    pair, size = pair_key(study.unit, study.codes("scenario"))
    return bool(settle(pair, size, study.best)[1][pair].mean() < 0.1)


def _column(study: Study, column: str | None) -> tuple[Ints, list[str]]:
    """Give a column's codes and their names. A column that the log lacks is empty."""
    if column is None or column not in study.trials or study.trials[column].dtype != pl.Enum:
        return np.full(len(study.unit), NONE), []
    return study.best if column == "answer" else study.codes(column), study.log.names(column)


def _used_names(study: Study, column: str) -> Iterable[str]:
    codes, names = _column(study, column)
    return compress(names, np.bincount(codes - NONE)[1:])


def _numbers(study: Study, column: str | None, known: dict[str, int]) -> Ints:
    codes, names = _column(study, column)
    unknown = len(known)
    return np.array([*(known.get(name, unknown) for name in names), unknown], np.int32)[codes]
