"""The participant's routes that a run's secret opens."""

import asyncio
import re
from collections.abc import Callable
from typing import Any, NamedTuple

import polars as pl
from pydantic import BaseModel, Field, StrictInt
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from cuewise.server.guard import RefusalError, address, body, digest, no_run, reply
from cuewise.server.site import site_of
from cuewise.server.solo import Solo
from cuewise.server.solo_views import review
from cuewise.server.state import Event, State
from cuewise.server.store.classes import Class
from cuewise.server.store.database import Record
from cuewise.server.summary import summary

_SECRET = re.compile(r"([0-9]{1,9})-(.+)")
_MOST_MOVES = 1000


class _Moved(NamedTuple):
    run: int


class Responding(BaseModel):
    """A response, and what the page measured of it."""

    trial: StrictInt
    response: Any
    shown: int | None = None
    rt_ms: float | None = Field(None, ge=0, le=1e12)
    exposure_ms: float | None = Field(None, ge=0, le=1e12)
    rt_onset_ms: float | None = Field(None, ge=0, le=1e12)
    hidden: bool | None = None
    confidence: str | int | float | None = None
    confirms_feedback: bool | None = None


class Confirming(BaseModel):
    """A page's word that the feedback on a trial is on screen."""

    trial: StrictInt


class Looking(BaseModel):
    """A page's request to show a trial's cues, once."""

    trial: StrictInt
    look: str | None = Field(None, max_length=64)


def run_of(request: Request) -> tuple[int, str]:
    """Give the run that a request's secret names, and the digest of the rest."""
    if (parts := _SECRET.fullmatch(request.path_params["secret"])) is None:
        raise no_run()
    return int(parts[1]), digest(parts[2])


async def visit(request: Request, decide: Callable[[Any, int], Any], kind: type = State) -> Any:
    """Visit the run, if the secret opens it. `decide` is also given whose secret it is."""
    return (await _visit(request, decide, kind))[1]


async def _visit(
    request: Request, decide: Callable[[Any, int], Any], kind: type
) -> tuple[int, Any]:
    """Do as `visit`, following a person who has changed teams. Also gives the run that answered."""
    run, key = run_of(request)

    def opened(state: State) -> Any:
        if key in state.moved:
            return _Moved(state.moved[key])
        if key not in state.keys:
            raise no_run()
        if not isinstance(state, kind):
            raise RefusalError(409, "conflict", "Teams make moves, and people alone respond.")
        return decide(state, state.keys[key])

    for _ in range(_MOST_MOVES):
        if not isinstance(answer := await site_of(request).live.visit(run, opened), _Moved):
            return run, answer
        run = answer.run
    raise no_run()


async def _respond(request: Request) -> Response:
    site, sent = site_of(request), await body(request, Responding)
    closed, trial = await site.closed(), sent.trial

    def decide(state: Solo, person: int) -> Any:
        if trial in state.responses:
            if state.responses[trial] != sent.response:
                raise RefusalError(409, "conflict", f"Trial {trial} has another response already.")
            return state.last_reply[1] if state.last_reply[0] == trial else None
        if state.group.id in closed:
            raise RefusalError(403, "closed", "The class is closed.")
        state.expect(trial, sent.shown)
        return Event("response", vars(sent), person)

    if (answer := await visit(request, decide, Solo)) is None:
        run = run_of(request)[0]
        answer = (await site.live.as_it_was(run, lambda it: trial in it.responses)).next_step()
    return reply(answer)


async def _confirm_feedback(request: Request) -> Response:
    sent = await body(request, Confirming)

    def decide(state: Solo, person: int) -> Any:
        history = state.run.history
        if history.feedback_unread and history.feedback[-1].shown.number == sent.trial:
            return Event("feedback", vars(sent), person)
        return {}

    return reply(await visit(request, decide, Solo))


async def _state(request: Request) -> Response:
    return reply(await visit(request, lambda state, person: state.view(person)))


async def _seen(request: Request) -> Response:
    sent = await body(request, Looking)

    def decide(state: Solo, person: int) -> Any:
        state.expect(sent.trial)
        if state.look_used():
            return {"first": bool(sent.look) and sent.look == state.looks.get(sent.trial)}
        return Event("seen", vars(sent), person) if state.run.phase.exposure_ms else {"first": True}

    return reply(await visit(request, decide, Solo))


async def _summary(request: Request) -> Response:
    def finished(state: Solo, _: int) -> tuple[pl.DataFrame, Class]:
        if state.run.prompt is not None:
            raise RefusalError(409, "conflict", "The summary comes when the run is over.")
        return state.run.log, state.group

    log, group = await visit(request, finished, Solo)
    results = await asyncio.to_thread(summary, log, group.task)
    return reply(results | {"completion_url": group.terms.completion_url})


async def _review(request: Request) -> Response:
    closed = await site_of(request).closed()

    def reviewed(state: Solo, _: int) -> Record:
        return review(state.run.history, state.group, state.group.id in closed)

    return reply(await visit(request, reviewed, Solo))


async def _sign_out(request: Request) -> Response:
    await visit(request, lambda _, who: Event("key", {"participant": who, "digest": None}, who))
    return reply({})


async def _withdraw(request: Request) -> Response:
    site = site_of(request)
    run, person = await _visit(request, lambda _, who: who, State)
    site.withdrawals.take(address(request))
    await site.delete(run, person)
    return reply({})


ROUTES = [
    Route("/api/runs/{secret}/responses", _respond, methods=["POST"]),
    Route("/api/runs/{secret}", _state),
    Route("/api/runs/{secret}/feedback", _confirm_feedback, methods=["POST"]),
    Route("/api/runs/{secret}/review", _review),
    Route("/api/runs/{secret}/seen", _seen, methods=["POST"]),
    Route("/api/runs/{secret}/summary", _summary),
    Route("/api/runs/{secret}/sign-out", _sign_out, methods=["POST"]),
    Route("/api/runs/{secret}", _withdraw, methods=["DELETE"]),
]
