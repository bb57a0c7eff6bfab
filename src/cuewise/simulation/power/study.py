"""How many people and trials does a task need? Simulate it at several lengths, and count."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import accumulate, pairwise
from numbers import Integral

import polars as pl

from cuewise.errors import CuewiseError, UsageError
from cuewise.progress import Progress, silent
from cuewise.simulation.cohort import Population, everyone
from cuewise.simulation.power import rates
from cuewise.simulation.power.outcomes import outcomes
from cuewise.simulation.power.rates import Difference
from cuewise.simulation.power.results import Power
from cuewise.task.loader import TaskSource, load_solo_task
from cuewise.task.model import Condition, Task

JOB = 30
"""People to a job. It is fixed, so that the result does not depend on where the jobs run."""
MOST_TRIALS, MOST_PARTICIPANTS, MOST_SIZES = 100_000, 5000, 20
CONNECT_SECONDS = 10


def power(
    task: TaskSource,
    *,
    trials: Sequence[int] | int | None = None,
    participants: Sequence[int] | int = (10, 20, 40, 80),
    difference: float = 0.05,
    spread: float = 0.05,
    measure: str = "accuracy",
    by: str | None = None,
    people: int = 240,
    kinds: Sequence[str] | str | None = None,
    error_rate: float | None = None,
    seed: int = 1,
    jobs: int | None = None,
    cluster: str | None = None,
    progress: Progress = silent,
) -> Power:
    """Find how often verdicts are right, strategies are recovered and a difference is found.

    `people` are simulated at each length in `trials`, which counts one condition's trials; by
    default half, once and twice the task's own. Studies of each size in `participants` look for a
    `difference` in `measure` between two levels of the factor `by`; `spread` is its standard
    deviation among people. The work runs in `jobs` processes, by default one a core, or on the Dask
    cluster at the address `cluster`.

    The `measure` is `accuracy` or `rt`. In a task with advice it may also be `accuracy_final`,
    `followed_right`, `followed_wrong`, `agreed_right` or `agreed_wrong`.

    With `changed` among the `kinds`, it also finds how well a change of strategy is seen.

    >>> result = power("platoon-formation", trials=128, people=30)
    >>> list(result.tables)
    ['verdicts', 'differences']
    """
    # Workers need no pictures, which would be sent again with every job.
    task = replace(load_solo_task(task), files={})
    own = max(condition.trials for condition in task.conditions.values())
    usual = [max(own // 2, 1), own, min(2 * own, MOST_TRIALS)]
    lengths = _sizes("trials", usual if trials is None else trials, 1, MOST_TRIALS)
    sizes = _sizes("participants", participants, 2, MOST_PARTICIPANTS)
    sought = Difference(difference, spread, measure, by).checked(task)
    if jobs is not None and not 1 <= jobs <= 1024:
        raise UsageError(f"jobs is {jobs}; give a number of processes from 1 to 1,024.")
    work = []
    for length in lengths:
        population = Population(resized(task, length), seed, kinds, error_rate)
        numbers = everyone(population.task, people)
        work += [(length, population, numbers[at : at + JOB]) for at in range(0, people, JOB)]
    units = pl.concat(_shared_out(work, jobs, cluster, progress), how="diagonal_relaxed")
    tables = {
        "verdicts": rates.verdicts(units, task.verdict),
        "strategies": rates.strategies(units),
        "changes": rates.changes(units),
        "differences": rates.differences(units, task, sought, sizes, seed),
    }
    filled = {name: table for name, table in tables.items() if table.height}
    return Power(filled, task, people, sought, min(lengths, key=lambda length: abs(length - own)))


def _sizes(name: str, given: Sequence[int] | int, least: int, most: int) -> list[int]:
    sizes = list(given) if isinstance(given, Iterable) else [given]
    fit = all(isinstance(size, Integral) and least <= size <= most for size in sizes)
    if not fit or not 0 < len(sizes) <= MOST_SIZES:
        raise UsageError(
            f"{name} is {', '.join(map(str, sizes[:MOST_SIZES])) or 'empty'}; "
            f"give up to {MOST_SIZES} whole numbers from {least} to {most:,}."
        )
    return sorted({int(size) for size in sizes})


def resized(task: Task, trials: int) -> Task:
    """Stretch or shrink every phase in proportion, so that the longest condition has `trials`."""
    scale = trials / max(condition.trials for condition in task.conditions.values())

    def scaled(condition: Condition) -> Condition:
        ends = accumulate((phase.trials for phase in condition.phases), initial=0)
        phases = []
        for phase, (start, end) in zip(condition.phases, pairwise(ends), strict=True):
            length = max(round(end * scale) - round(start * scale), 1) if phase.trials else 0
            contrast = min(round(phase.contrast * scale), length)
            phases.append(replace(phase, trials=length, contrast=contrast))
        return replace(condition, phases=tuple(phases))

    return replace(task, conditions={name: scaled(it) for name, it in task.conditions.items()})


def _shared_out(
    work: list[tuple[int, Population, range]],
    jobs: int | None,
    cluster: str | None,
    progress: Progress,
) -> list[pl.DataFrame]:
    from joblib import Parallel, cpu_count, delayed

    results = []
    with _workers(cluster):
        count = -1 if cluster else min(jobs or cpu_count(), len(work))
        parallel = Parallel(count, return_as="generator", batch_size=1)
        progress("Simulating", 0, len(work))
        for result in parallel(delayed(outcomes)(*job) for job in work):
            results.append(result)
            progress("Simulating", len(results), len(work))
    return results


@contextmanager
def _workers(cluster: str | None) -> Iterator[None]:
    if not cluster:
        yield
        return
    from joblib import parallel_config

    try:
        from distributed import Client
    except ImportError:
        raise CuewiseError("a cluster needs Dask; run: pip install 'cuewise[dask]'") from None
    try:
        client = Client(cluster, timeout=CONNECT_SECONDS)
    except (OSError, ValueError):
        raise CuewiseError(
            f"{cluster}: no Dask scheduler answers here; start one, or give its address "
            "as tcp://HOST:PORT."
        ) from None
    with client, parallel_config("dask"):
        yield
