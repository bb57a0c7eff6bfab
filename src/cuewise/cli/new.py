"""`cuewise new`."""

from pathlib import Path
from typing import Annotated

import typer

from cuewise.cli.terminal import say


def new(
    name: Annotated[Path, typer.Argument(metavar="NAME", help="The new task's name or path.")],
    source: Annotated[
        str, typer.Option("--from", metavar="TASK", help="The built-in task or file to copy.")
    ] = "platoon-formation",
) -> None:
    """Start a task of your own from a commented copy of another."""
    from cuewise.task.loader import built_in_names, load_task
    from cuewise.task.starter import copy_task

    task = load_task(source)
    path = copy_task(task, name)
    beside = f", with {len(task.files)} tables and media files beside it" if task.files else ""
    shown = f'"{path}"' if " " in str(path) else path
    say([f"Wrote {path}{beside}.", f"Edit it, then run: cuewise check {shown}"])
    if path.stem in built_in_names():
        say([f"Always give the whole name: {path.stem} alone means the built-in task."])
