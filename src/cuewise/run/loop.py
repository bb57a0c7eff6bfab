"""The trial loop: one participant's way through a task."""

import re
from copy import deepcopy
from dataclasses import replace
from datetime import datetime
from itertools import takewhile

import polars as pl

from cuewise.core.arrays import NONE
from cuewise.errors import CuewiseError
from cuewise.run import record, responses
from cuewise.run.actions import ACTIONS, added_block, place_for
from cuewise.run.deck import Pool, deal, pool_for
from cuewise.run.feedback import due_at, tell
from cuewise.run.picking import PICKERS, Informative, Weakest, mastered
from cuewise.run.prompt import Feedback, Kind, Prompt, Response
from cuewise.run.stage import Block, Estimate, Stage, Trial
from cuewise.run.stream import Stream
from cuewise.task.loader import TaskSource, load_task
from cuewise.task.model import BEST, Condition, Phase, Task


class Run:
    """One participant's way through a task, with no clock and no storage.

    Its state follows from the task, the participant, the seed, the order, and the calls of
    `respond` and `act` so far. To rebuild a run, make those calls again.

    `order` is a place in `task.orders`. By default it rotates with the number that ends the
    participant's name, and is drawn by lot where there is none.

    >>> run = Run("platoon-formation", participant="p1", seed=1)
    >>> while run.prompt is not None:
    ...     feedback = run.respond("column")
    >>> run.log.height, run.log["correct"].sum()
    (128, 64)
    """

    def __init__(
        self,
        task: TaskSource,
        participant: str = "p1",
        seed: int = 1,
        order: int | None = None,
    ) -> None:
        self.task = task = load_task(task)
        if task.team:
            raise CuewiseError(f"{task.name} is for a team, not one person; serve or simulate it.")
        self.participant, self.seed = str(participant), seed
        self.order = _usual_order(task, self.participant, seed) if order is None else order
        if not self.participant.strip():
            raise CuewiseError("the participant has no name; give one, such as p1.")
        if self.order not in range(len(task.orders)):
            raise CuewiseError(f"order is {order!r}; give one from 0 to {len(task.orders) - 1}.")
        self._queue = self._blocks()
        self._block = self._queue[0]
        self._pickers: dict[Block, Weakest | Informative] = {}
        self._entries: list[Trial | Estimate] = []
        self._answers: list[record.Row] = []
        self._number, self.scenario, self._answer, self._contrast = 0, NONE, NONE, NONE
        self._first: list[float] | None = None
        self.planned = task.planned_in(task.orders[self.order])
        """The number of trials to judge in the whole run, with those that were added."""
        self.done = 0
        """The number of trials judged or missed so far."""
        self.prompt: Prompt | None = self._next()
        """What the run wants next; None when it is over."""

    def _blocks(self) -> list[Block]:
        blocks: list[Block] = []
        asked: list[Phase] = []
        for position, name in enumerate(self.task.orders[self.order], 1):
            pool = pool_for(self.task, self.task.conditions[name])
            stage = Stage(pool, position, Stream(self.seed, position, self.participant))
            opening = list(takewhile(lambda phase: phase.questions, pool.condition.phases))
            # Questions that come before any trial are about the person, so once is enough.
            phases = [phase for phase in pool.condition.phases if phase not in asked]
            blocks += [Block(stage, phase) for phase in phases]
            asked += opening
        return blocks

    @property
    def phase(self) -> Phase:
        """The prompt's phase; the last one when the run is over."""
        return self._block.phase

    @property
    def condition(self) -> Condition:
        """The prompt's condition; the last one when the run is over."""
        return self.pool.condition

    @property
    def pool(self) -> Pool:
        """The condition's scenarios, among which the prompt's has the number `scenario`."""
        return self._block.stage.pool

    @property
    def log(self) -> pl.DataFrame:
        """The trials so far, as a table that `analyze` reads."""
        return record.log_of([self])

    @property
    def answers(self) -> pl.DataFrame:
        """The answers to questions: `participant`, `condition`, `phase`, `question`, `answer`."""
        return record.answers_of([self])

    def rows(self, start: int = 0) -> list[record.Row]:
        """Give the log's rows from a place on. Only `planned` can change in a row later."""
        return [
            record.row_of(each, self.participant, self.planned) for each in self._entries[start:]
        ]

    def answer_rows(self, start: int = 0) -> list[record.Row]:
        """Give the rows of `answers` from a place on."""
        return [row.copy() for row in self._answers[start:]]

    def respond(
        self,
        response: Response,
        rt_ms: float | None = None,
        *,
        time: datetime | None = None,
        exposure_ms: float | None = None,
        hidden: bool = False,
    ) -> Feedback | None:
        """Take the response to the prompt, and give the feedback that is due, if any.

        None is a missed trial, and so is a response after the time limit. A response that does
        not fit the prompt raises CuewiseError and changes nothing.
        """
        prompt, block, feedback = self.prompt, self._block, None
        if prompt is None:
            raise CuewiseError("the run is over; respond only while run.prompt is not None.")
        try:
            rt_ms, time = responses.milliseconds(rt_ms, "rt_ms"), responses.moment(time)
            exposure_ms = responses.milliseconds(exposure_ms, "exposure_ms")
            if prompt.kind == "questions":
                self._take_answers(response)
            elif prompt.kind == "chances":
                self._take_chances(response, time)
            else:
                feedback = self._judge(prompt, response, rt_ms, time, exposure_ms, hidden)
        except CuewiseError as error:
            raise CuewiseError(f"trial {prompt.trial}: {error}") from None
        if block.phase.aid == "after" and prompt.cues and prompt.advice is None:
            self.prompt = self._with_advice(prompt)
        else:
            self.prompt = self._next()
        return feedback

    def act(self, kind: str, cue: str | None = None, trials: int | None = None) -> None:
        """Carry out an instructor's action, also on a run that is over.

        `release` ends the trials at once. `round` adds a round after the phase. `missed` adds
        practice on the missed scenarios, and `cue` on twins that differ in that cue: straight
        after the prompt on show, or after the phase if it is a test.
        """
        kind = ACTIONS[responses.name_among(kind, ACTIONS, "an action")]
        current = self._block
        if kind == "release":
            pages = [block for block in self._queue if block.phase.questions]
            self._queue = [block for block in pages if block.stage is current.stage]
            current.held.clear()
            if self.prompt is not None and self.prompt.kind != "questions":
                self.prompt = self._next()
            return
        block = added_block(current.stage, kind, cue, trials)
        self._queue.insert(place_for(block, self._queue, current), block)
        self.planned += block.phase.trials
        self.prompt = self.prompt or self._next()

    def _take_answers(self, response: Response) -> None:
        phase = self._block.phase
        page = responses.answers({} if response is None else response, phase.questions)
        where = self.participant, self.condition.name, phase.name
        self._answers += [
            dict(zip(record.ANSWER_COLUMNS, (*where, question.name, answer), strict=True))
            for question in phase.questions
            for answer in page[question.name] or (None,)
        ]
        self._queue.remove(self._block)

    def _take_chances(self, response: Response, time: datetime | None) -> None:
        block, known = self._block, self._block.stage.chances
        table = {} if response is None else responses.chances(response, self.task)
        for cue, by_option in table.items():
            known[cue] = {**known.get(cue, {}), **by_option}
            for option, shares in by_option.items():
                self._entries.append(Estimate(self._number, block, cue, option, shares, time))
        block.estimated_at = block.done

    def _judge(
        self,
        prompt: Prompt,
        response: Response,
        rt_ms: float | None,
        time: datetime | None,
        exposure_ms: float | None,
        hidden: bool,
    ) -> Feedback | None:
        block, options = self._block, prompt.options
        stage, phase = block.stage, block.phase
        chosen, shares = NONE, None
        if response is not None and prompt.kind == "choice":
            chosen = responses.name_among(response, options, "an option")
        elif response is not None:
            shares = responses.probabilities(response, options)
            chosen = stage.stream.likeliest(shares)
        if chosen == NONE or (phase.time_limit_ms and (rt_ms or 0) > phase.time_limit_ms):
            chosen, shares, rt_ms = NONE, None, None
        if phase.aid == "after" and prompt.advice is None:
            as_shares = [float(option == chosen) for option in range(len(options))]
            self._first = None if chosen == NONE else shares or as_shares
            return None

        right = chosen != NONE and stage.pool.grades[self.scenario][chosen] == BEST
        if right and stage.pool.condition.chances is None:
            self._answer = chosen  # A rule may have several best options.
        block.done += 1
        self.done += 1
        trial = Trial(
            prompt.trial,
            block,
            self.scenario,
            self._answer,
            self._contrast,
            chosen,
            right,
            rt_ms,
            time,
            exposure_ms,
            bool(hidden) if hidden or time else None,
            shares,
            self._first if phase.aid == "after" else None,
            list(prompt.advice.values()) if prompt.advice else None,
            due_at(block, prompt.trial) if phase.feedback_every > 1 else None,
        )
        self._entries.append(trial)
        stage.trials.append(trial)
        return tell(trial)

    def _with_advice(self, prompt: Prompt) -> Prompt:
        first: Response = self._first and dict(zip(prompt.options, self._first, strict=True))
        if self._first and prompt.kind == "choice":
            first = prompt.options[self._first.index(1)]
        self._number += 1
        return replace(prompt, trial=self._number, advice=self._advice(), previous=first)

    def _advice(self) -> dict[str, float]:
        return dict(zip(self.task.options, self._block.stage.advice(self.scenario), strict=True))

    def _next(self) -> Prompt | None:
        while self._queue:
            # Added practice waits for feedback that is held back.
            block = self._block if self._block.held else self._queue[0]
            phase, every = block.phase, block.phase.estimate_chances
            if phase.questions:
                return self._ask(block, "questions", 1)
            if every and block.done % every == 0 and block.done > block.estimated_at:
                return self._ask(block, "chances", block.done)
            if block.done < phase.trials and self._pick(block):
                return self._ask(block, self.task.response, block.done + 1)
            self._queue.remove(block)
            self._pickers.pop(block, None)
        return None

    def _pick(self, block: Block) -> bool:
        """Settle the block's next scenario and its answer, unless the block stops early."""
        stage, phase = block.stage, block.phase
        # Stopping tells a person how they did, so it waits for feedback that is held back.
        if phase.stop_early and phase.pick != "informative" and not block.held and mastered(stage):
            return False
        if phase.pick == "shuffled":
            block.deck = block.deck or deal(stage.pool, phase, stage.stream)
            scenario, answer, contrast = block.deck.at(block.done)
        else:
            if block not in self._pickers:
                self._pickers[block] = PICKERS[phase.pick](block)
            if (picked := self._pickers[block].next()) is None:
                return False
            scenario, answer, contrast = picked, NONE, NONE
            if phase.pick == "informative":
                contrast = int(stage.pool.contrasts[1][scenario])
        self._answer = stage.pool.answer(scenario, stage.stream) if answer == NONE else answer
        self.scenario, self._contrast = scenario, contrast
        return True

    def _ask(self, block: Block, kind: Kind, phase_trial: int) -> Prompt:
        self._block, self._number = block, self._number + 1
        stage, phase, judged = block.stage, block.phase, kind == self.task.response
        return Prompt(
            self._number,
            stage.pool.shown(self.scenario) if judged else {},
            self.task.options,
            kind,
            stage.pool.condition.name,
            phase.name,
            phase_trial,
            max(phase.trials, 1),
            self._advice() if judged and phase.aid == "before" else None,
            deepcopy(stage.chances) or None if kind == "chances" else None,
            phase.questions,
            block.action,
        )


def _usual_order(task: Task, participant: str, seed: int) -> int:
    if number := re.search(r"[0-9]+$", participant[-18:]):
        return (int(number[0]) - 1) % len(task.orders)
    return int(Stream(seed, "order", participant).uniform(1)[0] * len(task.orders))
