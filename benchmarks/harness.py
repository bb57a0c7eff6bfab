"""What the benchmarks share: timing, peak memory and one form of result."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Sequence

CUEWISE = [sys.executable, "-m", "cuewise"]


def best_of(work: Callable[[], object], repeats: int = 3) -> float:
    """Give the seconds of the quickest of several calls."""
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return min(times)


def in_process(arguments: Sequence[object]) -> tuple[float, float, str]:
    """Run a command; give its seconds, its peak memory in MB and what it printed."""
    began = time.perf_counter()
    child = subprocess.Popen([str(part) for part in arguments], stdout=subprocess.PIPE, text=True)
    printed = child.stdout.read()
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise SystemExit(f"failed: {arguments}")
    unit = 2**20 if sys.platform == "darwin" else 2**10
    return time.perf_counter() - began, usage.ru_maxrss / unit, printed


def report(work: str, seconds: float, megabytes: float | None = None, beside: str = "") -> None:
    """Print one result as a row of a Markdown table."""
    scale, unit = next(
        pair
        for pair in ((1, "s"), (1e-3, "ms"), (1e-6, "µs"))
        if seconds >= pair[0] or pair[1] == "µs"
    )
    memory = "" if megabytes is None else f"{megabytes:,.0f} MB"
    print(f"| {work} | {seconds / scale:.3g} {unit} | {memory} | {beside} |", flush=True)
