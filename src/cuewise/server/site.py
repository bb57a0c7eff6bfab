"""What one worker's routes share."""

from pathlib import Path

from starlette.requests import Request
from starlette.responses import HTMLResponse

from cuewise.server.board import Boards
from cuewise.server.database import Database
from cuewise.server.guard import Allowance
from cuewise.server.live import Live

STATIC = Path(__file__).parent / "static"


class Site:
    """The database, what is held in memory of it, and the limits on rates."""

    def __init__(self, database: Database, address: str) -> None:
        self.database, self.address = database, address
        self.live, self.boards = Live(database), Boards(database)
        self.guesses = Allowance(30, every=1)
        self.personal_guesses = Allowance(10, every=60)
        self.joins = Allowance(5000, every=0.02)
        self.withdrawals = Allowance(30, every=10)


def site_of(request: Request) -> Site:
    """Give the site that a request came to."""
    site: Site = request.app.state.site
    return site


def page(name: str, status: int = 200) -> HTMLResponse:
    """Answer with one of the pages, which fetch their own data."""
    return HTMLResponse((STATIC / name).read_bytes(), status)
