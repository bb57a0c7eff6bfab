"""The three ways in: a task's chances, chances counted from a log, and pairs of objects."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from cuewise.analysis.strategies.candidates import candidates
from cuewise.analysis.study import Study
from cuewise.core.arrays import NONE, Bools, Floats, Ints, distinct_rows, pair_key, tally
from cuewise.core.bayes import Chances
from cuewise.core.strategies import Own, Signs, estimated
from cuewise.core.strategy_design import likely_scenarios
from cuewise.errors import CuewiseError, UsageError, listed, suggestion
from cuewise.task.model import BEST

EQUAL = 2
"""The level of a pair's cue on which the objects do not differ. 0 and 1 favour those options."""


@dataclass(frozen=True, eq=False)
class World:
    """What the cues are worth in one condition."""

    chances: Chances
    met: tuple[Ints, Floats] | None = None
    """Scenarios and how often each has each answer, where the chances only approximate that."""


@dataclass(frozen=True, eq=False)
class Inputs:
    """A study as the strategies see it. Arrays have a row for each of its trials."""

    study: Study
    cues: Mapping[str, Sequence[str]]
    options: Sequence[str]
    levels: Ints
    worlds: Mapping[int, World]
    """By the condition's code."""
    note: str = ""

    @cached_property
    def condition(self) -> Ints:
        """Each trial's condition."""
        return self.study.codes("condition")

    @cached_property
    def response(self) -> Ints:
        """Each trial's response."""
        return self.option_codes("response")

    def option_codes(self, column: str) -> Ints:
        """Number responses or answers in the order of `options`; NONE if not among them."""
        if self.options == self.study.options:
            return self.study.codes(column)
        place = {name.casefold(): at for at, name in enumerate(self.options)}
        codes = [place.get(name.casefold(), NONE) for name in self.study.options]
        return np.array([*codes, NONE], np.int8)[self.study.codes(column)]

    @cached_property
    def candidates(self) -> tuple[tuple[str, ...], Own]:
        """The names that the user or the task lists, if any, and the user's own functions."""
        asked = self.study.settings.strategies or (self.study.task and self.study.task.strategies)
        return candidates(asked or (), self.cues, self.options)

    def signs(self, condition: int, levels: Ints) -> Signs:
        """Weigh some scenarios by a condition's chances."""
        return Signs(self.worlds[condition].chances, list(self.cues), levels, self.candidates[1])

    def joint(self, condition: int) -> tuple[Signs, Floats]:
        """Give a condition's scenarios, and the probability of each with each answer."""
        world = self.worlds[condition]
        if world.met:
            return self.signs(condition, world.met[0]), world.met[1] / world.met[1].sum()
        if self.study.settings.pairs:
            levels, place = distinct_rows(self.levels[self.condition == condition])
            weights = np.bincount(place) / len(place)
        else:
            levels, weights = likely_scenarios(world.chances)
        signs = self.signs(condition, levels)
        return signs, weights[:, None] * signs.odds


def inputs(study: Study) -> Inputs:
    """Check that a study can be classified, and find what its cues are worth."""
    if study.settings.pairs:
        return _pairs(study)
    if study.settings.options:
        raise UsageError("--options names the two objects of --pair; add --pair, or leave it out.")
    if not study.log.cues:
        raise CuewiseError(
            "strategies need the cues that each trial showed; name their columns with "
            "--col cues=A,B,..., or use --pair for choices between two objects."
        )
    if study.trials["response"].is_null().all() or len(study.options) < 2:
        raise CuewiseError(
            "strategies need choices among two or more options, and the log has none; name their "
            "column with --col response=COLUMN."
        )
    cues = {cue: study.log.names(cue) for cue in study.log.cues}
    if study.task and (absent := [cue for cue in study.task.cues if cue not in cues]):
        raise CuewiseError(
            f"{study.task.name}: strategies need the task's cues, and the log has no column "
            f"{listed(absent, last='or')}; give each cue a column of its name."
        )
    present = np.unique(study.codes("condition")[study.starts]).tolist()
    worlds = {code: _world(study, code) for code in present}
    note = "" if study.task else "With no task, the cues' chances are counted from the answers."
    return Inputs(study, cues, study.options, study.levels, worlds, note)


def _world(study: Study, code: int) -> World:
    name = study.log.names("condition")[code]
    condition = study.condition(name)
    if condition and condition.chances:
        return World(condition.chances)
    sizes = [len(study.log.names(cue)) for cue in study.log.cues]
    here = study.codes("condition") == code
    if study.task and condition:
        task = study.task
        levels = task.scenarios if task.listable else distinct_rows(study.levels[here])[0]
        best = condition.grades(levels) == BEST
        counts = best / np.maximum(best.sum(axis=1, keepdims=True), 1)
        return World(estimated(levels, counts, sizes, exact=True), (levels, counts))
    answer = study.codes("answer")
    rows = _representative(study, here & (answer != NONE))
    if not rows.any():
        where = f" in condition {name}" if "condition" in study.units.columns else ""
        raise CuewiseError(
            f"the log has no answers{where}, so what each cue is worth is unknown; add --task "
            "TASK, or --col answer=COLUMN."
        )
    levels, place = distinct_rows(study.levels[rows])
    counts = tally(place, len(levels), answer[rows], len(study.options)).astype(float)
    return World(estimated(levels, counts, sizes), (levels, counts))


def _representative(study: Study, rows: Bools) -> Bools:
    """Narrow trials down to those that show the world as it is, as far as that leaves any.

    A phase with contrast trials goes whole, because its other trials avoid those scenarios.
    """
    phase = study.codes("phase")
    wishes = [study.taught]
    for column in ("contrast", "pick", "action"):
        if column in study.trials.columns:
            picked = study.trials[column].is_not_null().to_numpy()
            wishes += [~picked, np.bincount(phase, picked & rows)[phase] == 0]
    for wish in wishes:
        rows = rows & wish if np.any(rows & wish) else rows
    return rows


def looks_probabilistic(study: Study) -> bool:
    """Tell whether a log without a task has cues that make an answer likely, but not certain."""
    answer, scenario = study.codes("answer"), study.codes("scenario")
    known = np.flatnonzero(answer != NONE)
    conditions = study.codes("condition")
    if len(study.log.cues) < 2 or np.any(np.bincount(conditions, answer != NONE)[conditions] == 0):
        return False
    known = known[:100_000]
    levels, pattern = distinct_rows(study.levels[known])
    met, size = pair_key(study.unit[known], pattern)
    # Where scenarios differ in more than their cues, the rest may well decide the answer.
    if len(np.unique(pair_key(met, scenario[known] - NONE)[0])) > len(np.unique(met)):
        return False
    answers = tally(met, size, answer[known], len(study.options))
    repeated = np.count_nonzero(answers.sum(axis=1) > 1)
    if repeated and np.count_nonzero(np.count_nonzero(answers, axis=1) > 1) <= 0.05 * repeated:
        return False
    # Reversed answers contradict themselves too, but then no cue favours an option overall.
    first = conditions[known] == conditions[known[0]]
    counts = tally(pattern[first], len(levels), answer[known][first], len(study.options))
    sizes = [len(study.log.names(cue)) for cue in study.log.cues]
    signs = Signs(estimated(levels, counts.astype(float), sizes), study.log.cues, levels)
    return bool((signs.choices("bayes") * counts).sum() > 1.05 * counts.sum(axis=0).max())


def _pairs(study: Study) -> Inputs:
    options = _two_options(study)
    cues, tables, levels = {}, [], []
    for pair in study.settings.pairs:
        first, second, validity = _checked(pair)
        if first in cues or first == second:
            raise UsageError(f"--pair names the column {first} twice; give each cue its own two.")
        difference = _numbers(study, first) - _numbers(study, second)
        level = pl.when(difference > 0).then(0).when(difference < 0).then(1)
        levels.append(
            pl.select(level.when(difference == 0).then(EQUAL).otherwise(NONE).cast(pl.Int8))
        )
        cues[first] = (*options, "equal")
        tables.append(np.array([[validity, 1 - validity, 1], [1 - validity, validity, 1]]) / 2)
    world = World(Chances(tuple(tables), np.full(2, 0.5)))
    worlds = dict.fromkeys(np.unique(study.codes("condition")[study.starts]).tolist(), world)
    by_cue = np.stack([level.to_series().to_numpy() for level in levels])
    given = Inputs(study, cues, options, by_cue.T, worlds)
    strange = (given.response == NONE) & (study.codes("response") != NONE)
    if strange.any():
        row = int(strange.argmax())
        raise CuewiseError(
            f"{_place(study, row)}: the response {study.trials['response'][row]!r} is neither "
            f"{options[0]} nor {options[1]}; correct --options, or name it with --missing."
        )
    return given


def _two_options(study: Study) -> list[str]:
    asked = study.settings.options or (study.task.options if study.task else ())
    options = [
        str(name).strip() for name in (asked.split(",") if isinstance(asked, str) else asked)
    ]
    if not options and {name.upper() for name in study.options} <= {"A", "B"}:
        return ["A", "B"]
    if len({name.casefold() for name in options}) != 2 or len(options) != 2:
        raise UsageError(
            "--pair needs the two responses, that for the first column's object first: add "
            f"--options FIRST,SECOND. The log has {listed(study.options) or 'none'}."
        )
    return options


def _checked(pair: Sequence[object]) -> tuple[str, str, float]:
    try:
        first, second, validity = pair
        share = float(validity)  # type: ignore[arg-type]
    except (TypeError, ValueError):
        raise UsageError(
            f"--pair {pair!r} is not two columns and a validity; write it as a1,b1,0.9."
        ) from None
    if not 0.5 < share <= 1:
        raise UsageError(
            f"--pair {first},{second},{share:g}: a validity is above 0.5 and at most 1; write 90% "
            "as 0.9, and swap the columns if the smaller value wins."
        )
    return str(first), str(second), share


def _numbers(study: Study, name: str) -> pl.Series:
    if name not in study.trials.columns:
        raise CuewiseError(
            f"--pair: the log has no column {name!r}; {suggestion(name, study.trials.columns)}"
        )
    return study.trials[name].cast(pl.String).cast(pl.Float64)


def _place(study: Study, row: int) -> str:
    return f"participant {study.trials['participant'][row]}, trial {study.trials['trial'][row]}"
