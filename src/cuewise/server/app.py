"""The web application: every route, and what each kind of failure is answered with."""

import logging
import multiprocessing
import os
import sys
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from sqlalchemy.exc import SQLAlchemyError
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from cuewise.errors import CuewiseError
from cuewise.server import instructing, joining, playing, sign_in
from cuewise.server.database import Database, cause
from cuewise.server.guard import RefusalError, protected
from cuewise.server.site import STATIC, Site

_EXPECTED = RefusalError, CuewiseError, SQLAlchemyError, HTTPException, ClientDisconnect


def application(db: str, address: str) -> ASGIApp:
    """Make one worker's application. `address` is where participants reach it."""

    @asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        # The board's and the database's threads must hand back to the event loop promptly.
        sys.setswitchinterval(0.001)
        threading.Thread(target=_end_with_parent, daemon=True).start()
        app.state.site = site = Site(Database(db), address)
        yield
        site.database.close()

    routes = [*playing.ROUTES, *joining.ROUTES, *instructing.ROUTES, *sign_in.ROUTES]
    static = Mount("/static", StaticFiles(directory=STATIC))
    handlers = dict.fromkeys(_EXPECTED, _refuse)
    return protected(
        Starlette(routes=[*routes, static], exception_handlers=handlers, lifespan=lifespan)
    )


async def _refuse(_: Request, error: Exception) -> Response:
    if isinstance(error, RefusalError):
        return error.response()
    if isinstance(error, SQLAlchemyError):
        logging.warning(
            "The database failed, and the request will be sent again: %s.", cause(error)
        )
        message = "The database is full, locked or away; send this again."
        return RefusalError(503, "not_stored", message, wait=1).response()
    if isinstance(error, HTTPException):
        return RefusalError(error.status_code, "not_found", f"{error.detail}.").response()
    return RefusalError(422, "invalid", str(error)).response()


def _end_with_parent() -> None:
    """End a worker whose parent was killed, since it would keep the port from the next server."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
