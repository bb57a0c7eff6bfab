"""What every command shows in the terminal."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from time import monotonic

import typer

from cuewise.progress import Progress

_CONTROL = dict.fromkeys((*range(9), *range(11, 32), *range(127, 160)), "�")
_PATIENCE = 1.0


def say(lines: Iterable[str], *, error: bool = False) -> None:
    """Print lines, with users' text kept from steering the terminal."""
    for line in lines:
        typer.echo(line.translate(_CONTROL), err=error)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """Show a bar on standard error once work has taken a second, and remove it afterwards."""
    from rich.console import Console
    from rich.progress import BarColumn, TextColumn, TimeElapsedColumn
    from rich.progress import Progress as Bar

    console = Console(stderr=True)
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TimeElapsedColumn()
    bar = Bar(*columns, console=console, transient=True, disable=not console.is_terminal)
    line, began = bar.add_task(""), monotonic()

    def advance(what: str, done: int, total: int) -> None:
        bar.update(line, description=what, completed=done, total=total)
        if monotonic() - began > _PATIENCE:
            bar.start()

    try:
        yield advance
    finally:
        if bar.live.is_started:
            bar.stop()
