"""`cuewise power`."""

from pathlib import Path
from typing import Annotated

import typer

from cuewise.cli.simulate import ErrorRate, Kinds, Seed, TaskName
from cuewise.cli.terminal import progress_bar, say
from cuewise.errors import UsageError


def _option(metavar: str, help: str) -> object:
    return typer.Option(metavar=metavar, help=help)


def power(
    task: TaskName,
    trials: Annotated[
        str | None,
        _option("N,N,...", "Lengths of one condition. By default half, once and twice its own."),
    ] = None,
    participants: Annotated[str, _option("N,N,...", "Sizes of a study.")] = "10,20,40,80",
    difference: Annotated[
        float, _option("SHARE", "The difference between conditions to look for.")
    ] = 0.05,
    spread: Annotated[float, _option("SHARE", "Its standard deviation among people.")] = 0.05,
    measure: Annotated[
        str,
        _option("NAME", "What differs: accuracy, rt, or one of reliance such as followed_wrong."),
    ] = "accuracy",
    by: Annotated[
        str | None, _option("FACTOR", "The factor to compare. By default the first.")
    ] = None,
    people: Annotated[int, _option("N", "How many people to simulate at each length.")] = 240,
    kinds: Kinds = None,
    error_rate: ErrorRate = None,
    seed: Seed = 1,
    jobs: Annotated[int | None, _option("N", "How many processes. By default one a core.")] = None,
    cluster: Annotated[str | None, _option("ADDRESS", "A Dask scheduler to run on.")] = None,
    out: Annotated[Path, _option("DIR", "The folder for tables and plots.")] = Path(
        "cuewise-power"
    ),
) -> None:
    """Find how many people and trials a task needs."""
    from cuewise.simulation.power import power

    with progress_bar() as progress:
        result = power(
            task,
            trials=None if trials is None else _numbers("--trials", trials),
            participants=_numbers("--participants", participants),
            difference=difference,
            spread=spread,
            measure=measure,
            by=by,
            people=people,
            kinds=kinds,
            error_rate=error_rate,
            seed=seed,
            jobs=jobs,
            cluster=cluster,
            progress=progress,
        )
    say([*result.summary, "", f"Wrote the tables and plots to {result.save(out)}."])


def _numbers(option: str, text: str) -> list[int]:
    try:
        return [int(number) for number in text.replace(",", " ").split()]
    except ValueError:
        raise UsageError(f"{option} {text}: give whole numbers, such as 20,40,80.") from None
