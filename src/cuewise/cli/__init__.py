"""The `cuewise` command: arguments in, one library call, output.

A command imports the library inside its function, which keeps `--help` quick.
"""

import sys
from importlib import import_module
from importlib.util import find_spec

import typer

from cuewise.errors import CuewiseError, UsageError

app = typer.Typer(
    help="Train and assess human judgment under uncertainty.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for name in [
    "demo",
    "analyze",
    "compare",
    "diagnose",
    "new",
    "check",
    "simulate",
    "power",
    "serve",
    "export",
]:
    if find_spec(f"cuewise.cli.{name}"):
        app.command()(getattr(import_module(f"cuewise.cli.{name}"), name))


@app.callback()
def _root() -> None:
    pass


def main() -> None:
    """Run the command, and end a user's mistake with one message."""
    try:
        app(prog_name="cuewise")
    except CuewiseError as error:
        typer.echo(f"cuewise: {error}", err=True)
        sys.exit(2 if isinstance(error, UsageError) else 1)
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        typer.echo(
            f"cuewise: {place}{error.strerror or error}; check the path and try again.", err=True
        )
        sys.exit(1)
