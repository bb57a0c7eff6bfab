"""A response through `Run`, simulated classes and power studies."""

import random
import tempfile
from pathlib import Path

from harness import CUEWISE, best_of, in_process, report

import cuewise
from cuewise.task.loader import parse_task


def a_response(keys: str, trials: int) -> float:
    platoon = cuewise.load_task("platoon-formation")
    text = platoon.source.replace("    repeats: 4", f"    trials: {trials}\n    {keys}")
    task = parse_task(text, platoon.files, "changed")
    responses = random.Random(1).choices(task.options, k=trials)

    def play() -> None:
        run = cuewise.Run(task)
        for response in responses:
            run.respond(response, 800)

    return best_of(play, 5) / trials


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        for arguments in (
            "simulate platoon-formation --participants 30",
            "simulate platoon-formation --participants 1000",
            "simulate platoon-formation --participants 10000",
            "simulate aircraft-id --participants 100",
            "simulate threat-diagnosis --participants 100",
            "power platoon-formation",
            "power soldier-id",
        ):
            out = Path(scratch, "log.csv" if "simulate" in arguments else "power")
            report(
                f"`cuewise {arguments}`",
                *in_process([*CUEWISE, *arguments.split(), "--out", out])[:2],
            )
    for keys in "pick: shuffled", "pick: weakest", "stop_early: true":
        for trials in 128, 1000:
            report(f"`Run.respond`, `{keys}`, {trials:,} trials", a_response(keys, trials))


if __name__ == "__main__":
    main()
