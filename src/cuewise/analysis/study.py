"""A log and its task, laid out as the arrays that every analysis starts from."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import polars as pl

from cuewise.core.arrays import (
    NONE,
    Bools,
    Floats,
    Ints,
    changes,
    distinct_rows,
    first_rows,
    pair_key,
    sums,
)
from cuewise.core.verdicts import Standard
from cuewise.errors import CuewiseError, CuewiseWarning, suggestion
from cuewise.log.columns import ADVICE, EQUALLY_GOOD, Log, judgments, ordinary_trials
from cuewise.log.reader import LogSource, as_log
from cuewise.tables.values import as_enum, categories, codes_of
from cuewise.task.loader import TaskSource, load_task
from cuewise.task.model import BEST, POOR, Condition, Task
from cuewise.task.team.log import check_world

OwnStrategy = Callable[[Mapping[str, str]], object]


@dataclass(frozen=True)
class Settings:
    """What the user asked of the analyses, beside the log and the task."""

    planned: int | None = None
    strategies: Sequence[str | OwnStrategy] | None = None
    pairs: Sequence[tuple[str, str, float]] = ()
    options: Sequence[str] = ()
    norms: LogSource | None = None
    """An earlier class, beside which this one is judged."""


@dataclass(frozen=True, eq=False)
class Study:
    """The trials to analyse, by unit: one participant in one condition."""

    log: Log
    task: Task | None = None
    settings: Settings = field(default_factory=Settings)
    _codes: dict[str, Ints] = field(default_factory=dict, init=False, repr=False)

    @cached_property
    def _by_unit(self) -> tuple[pl.DataFrame, Ints]:
        table = judgments(self.log.table)
        person, condition = (table[name].to_physical() for name in ("participant", "condition"))
        # The work is done on stretches of rows, which are far fewer than the rows.
        starts = np.flatnonzero(changes(person.to_numpy()) | changes(condition.to_numpy()))
        key, size = pair_key(person.gather(starts).to_numpy(), condition.gather(starts).to_numpy())
        unit = np.argsort(np.argsort(first_rows(key, size)))[key]
        lengths = np.diff(starts, append=table.height)
        if np.any(unit[1:] < unit[:-1]):
            table = table[np.argsort(np.repeat(unit, lengths), kind="stable")]
        return table, sums(unit, lengths).astype(np.int64)

    @property
    def trials(self) -> pl.DataFrame:
        """The rows that judge the options, sorted by unit and then by trial."""
        return self._by_unit[0]

    @property
    def lengths(self) -> Ints:
        """Each unit's number of trials."""
        return self._by_unit[1]

    @cached_property
    def unit(self) -> Ints:
        """Each trial's unit, numbered from 0."""
        return np.repeat(np.arange(len(self.lengths)), self.lengths)

    @cached_property
    def units(self) -> pl.DataFrame:
        """The columns that every table starts with, one row a unit, as plain text and numbers."""
        keys = ["participant"]
        if np.any(self.conditions != self.conditions[:1]):
            keys += ["condition", *self.log.factors]
        units = self.trials.select(keys)[self.starts].cast(pl.String)
        if "condition" not in keys:
            return units
        if "position" in self.trials.columns:
            return units.with_columns(self.trials["position"][self.starts])
        return units.with_columns(position=pl.int_range(1, pl.len() + 1).over("participant"))

    @cached_property
    def starts(self) -> Ints:
        """Each unit's first row."""
        return np.cumsum(self.lengths) - self.lengths

    @cached_property
    def conditions(self) -> Ints:
        """Each unit's condition, as a number."""
        return codes(self.trials["condition"][self.starts])

    @cached_property
    def options(self) -> list[str]:
        """The options' names, in the order of the codes of response and answer."""
        return self.log.names("response")

    def codes(self, column: str) -> Ints:
        """Each trial's value in an Enum column as a number, or NONE."""
        if column not in self._codes:
            self._codes[column] = codes(self.trials[column])
        return self._codes[column]

    def flags(self, column: str) -> Bools:
        """Mark the trials that have 1 in a column."""
        marks: Bools = self.trials[column].fill_null(0).to_numpy() == 1
        return marks

    def shares(self, prefix: str) -> Floats:
        """Gather the columns `<prefix><option>`, as (trials, options)."""
        return shares_in(self.trials, [prefix + option for option in self.options])

    @cached_property
    def rt_ms(self) -> pl.Series:
        """Each trial's response time: of both responses together, where advice came between."""
        last = self.trials["rt_ms"].cast(pl.Float64)
        return (
            last + self.trials["first_rt_ms"].fill_null(0) if self.log.has("first_rt_ms") else last
        )

    @cached_property
    def levels(self) -> Ints:
        """The (trials, cues) array of level numbers."""
        columns = [self.codes(cue) for cue in self.log.cues]
        return np.stack(columns).T if columns else np.zeros((self.trials.height, 0), np.int8)

    @cached_property
    def taught(self) -> Bools:
        """Mark the trials with feedback. A log that does not say had it throughout."""
        marks: Bools = self.trials["feedback_given"].fill_null(1).to_numpy() != 0
        return marks

    @cached_property
    def repeats_scenarios(self) -> bool:
        """Whether any unit met a scenario more than once."""
        return self.trials.select("scenario", unit=self.unit).drop_nulls().is_duplicated().any()

    @cached_property
    def unfinished(self) -> Bools:
        """Mark the units whose person has done fewer trials than the log says were planned."""
        short = (pl.len() < pl.max("planned")).over("participant").fill_null(False)
        marks: Bools = self.trials.select(short).to_series().to_numpy()[self.starts]
        return marks

    @cached_property
    def grades(self) -> tuple[Ints, Ints] | None:
        """The (scenarios, options) grades and each trial's row in them, if they are known."""
        if self.task is None:
            return self._recorded_grades() if self.has_chances else None
        columns = [self.codes("condition"), self.codes("scenario"), self.levels.T]
        scenarios, row = distinct_rows(np.vstack(columns).T)
        names = np.array([*self.log.names("scenario"), ""], object)[scenarios[:, 1]]
        grades = np.zeros((len(scenarios), len(self.options)), np.int8)
        for code in np.unique(scenarios[:, 0]):
            condition = condition_of(self.task, self.log.names("condition")[code])
            here = scenarios[:, 0] == code
            grades[here] = condition.source.grades(scenarios[here, 2:], names[here].tolist())
        return grades, row

    def _recorded_grades(self) -> tuple[Ints, Ints]:
        """Read the best options from cuewise's own log of a task with chances."""
        cells = as_enum(self.trials["standard:best"])
        best = [_named_in(text, self.options) for text in categories(cells)]
        return np.where(best, BEST, POOR), codes(cells)

    @cached_property
    def right(self) -> Bools:
        """Mark the right responses. With chances, those are the ones that Bayes' rule favours."""
        if not self.has_chances or self.grades is None:
            return self.flags("correct")
        (grades, row), response = self.grades, self.codes("response")
        right: Bools = (response != NONE) & (grades[row, response] == BEST)
        return right

    @cached_property
    def right_options(self) -> Bools:
        """Mark each trial's answer, and any other option that the task's rules call best."""
        answer = self.codes("answer")
        right: Bools = np.equal.outer(answer, np.arange(len(self.options)))
        if self.grades is not None and not self.has_chances:
            grades, row = self.grades
            right |= (grades[row] == BEST) & (answer != NONE)[:, None]
        return right

    @cached_property
    def counted(self) -> Bools:
        """Mark the trials that say something about skill: those with a key, but for contrasts."""
        keyed = self.trials["correct"].is_not_null() | self.has_chances
        return (keyed & ordinary_trials(self.trials)).to_numpy()

    @cached_property
    def added(self) -> Bools:
        """Mark the trials that an instructor added."""
        if "action" not in self.trials.columns:
            return np.zeros(len(self.unit), bool)
        return self.trials["action"].is_not_null().to_numpy()

    @cached_property
    def picked(self) -> Bools:
        """Mark the trials that were chosen for the person, by the task or by an instructor."""
        if not self.log.has("pick"):
            return self.added
        marks: Bools = self.added | self.trials["pick"].is_not_null().to_numpy()
        return marks

    @cached_property
    def best(self) -> Ints:
        """Each trial's best option, or NONE. Where several are best, the first stands for all."""
        answer = self.codes("answer")
        if self.grades is not None:
            grades, row = self.grades
            first = np.where((grades == BEST).any(axis=1), grades.argmax(axis=1), NONE)
            best: Ints = first.astype(answer.dtype)[row]
            return best
        if self.trials["planned"].has_nulls() or self.trials["scenario"].has_nulls():
            return answer
        # Of several best options, cuewise's own log has the one that was chosen.
        # Each person is taken alone, since people may have different keys.
        scenario, scenarios = pair_key(self.unit, self.codes("scenario"))
        option, options = pair_key(self.unit, answer - NONE)
        keyed = answer != NONE
        lowest = np.full(scenarios, len(self.options), answer.dtype)
        np.minimum.at(lowest, scenario[keyed], answer[keyed])
        stands_for = np.full(options, len(self.options), answer.dtype)
        np.minimum.at(stands_for, option, np.where(keyed, lowest[scenario], NONE))
        return stands_for[option]

    @property
    def standard(self) -> Standard:
        """The task's standard, else the one that the log records, else the default."""
        return self.task.verdict if self.task else self.log.standard or Standard()

    @property
    def has_chances(self) -> bool:
        """Whether the task draws its cues from chances, so that no scenario has a fixed answer."""
        if self.task is None:
            return self.log.has("standard:best") and not self.trials["standard:best"].has_nulls()
        return any(not each.source.fixed_answers for each in self.task.conditions.values())

    @property
    def has_advice(self) -> bool:
        """Whether the log has advice."""
        return any(self.log.has(ADVICE + option) for option in self.options)

    def sample(self, most: int) -> Ints:
        """Pick at most so many units, the same ones every time."""
        return np.sort(np.random.default_rng(0).permutation(len(self.starts))[:most])

    def condition(self, name: str) -> Condition | None:
        """Find the task's condition for a value of the log's `condition`; None without a task."""
        return condition_of(self.task, name) if self.task else None


def condition_of(task: Task, name: str) -> Condition:
    """Find the task's condition for a value of the log's `condition`."""
    if len(task.conditions) == 1:
        return next(iter(task.conditions.values()))
    if name not in task.conditions:
        raise CuewiseError(
            f"{task.name}: the task has no condition {name!r}, which the log has; name the "
            f"factors' columns with --col condition={','.join(task.factors)}, or "
            f"{suggestion(name, task.conditions)}"
        )
    return task.conditions[name]


def _named_in(best: str, options: Sequence[str]) -> list[bool]:
    """Mark the options that a cell of `standard:best` names. A name may itself hold an "or"."""
    if best in options:
        return [option == best for option in options]
    between = EQUALLY_GOOD + "{}" + EQUALLY_GOOD
    return [between.format(option) in between.format(best) for option in options]


def shares_in(table: pl.DataFrame, columns: Sequence[str]) -> Floats:
    """Gather columns of probabilities. An empty cell is 0, but a row of them is NaN."""
    shares = np.full((table.height, len(columns)), np.nan)
    for place, name in enumerate(columns):
        if name in table.columns:
            shares[:, place] = table[name].cast(pl.Float64).to_numpy()
    empty = np.isnan(shares)
    shares[empty & ~empty.all(axis=1, keepdims=True)] = 0
    return shares


def codes(column: pl.Series) -> Ints:
    """Give an Enum column's codes in a small signed type, with NONE where it is empty."""
    signed = np.int16 if column.to_physical().dtype == pl.UInt8 else np.int32
    return codes_of(column).astype(signed)


def as_task(task: TaskSource | None) -> Task | None:
    """Load a task that is given by its name or path."""
    return None if task is None else load_task(task)


def study(
    log: LogSource, task: TaskSource | None = None, settings: Settings | None = None
) -> Study:
    """Check a log against its task, and get both ready for the analyses."""
    loaded = as_task(task)
    checked = as_log(log, loaded.vocabulary if loaded else None)
    if loaded:
        check_world(loaded, checked.table)
    if loaded and loaded.numeric:
        table = loaded.banded(checked.table)
        checked = replace(checked, table=table, cues=tuple(loaded.cues), numeric_cues=())
    return Study(checked, loaded, settings or Settings())


def warn(study: Study, assumptions: Sequence[str] = ()) -> None:
    """Give a Python caller the notes that a report would show, unless `read_log` already has."""
    for note in (*(study.log.doubts if study.log.account else ()), *assumptions):
        warnings.warn(note, CuewiseWarning, stacklevel=3)
