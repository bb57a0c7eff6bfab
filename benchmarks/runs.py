"""A response through `Run`, simulated classes and power studies."""

import random
import tempfile
from pathlib import Path

from harness import CUEWISE, best_of, in_process, report

import cuewise
from cuewise.task.loader import parse_task

WIDEST = f"""
options: {[*range(100)]}
cues: { {f"c{n}": ["a", "b"] for n in range(16)} }
random_chances: {{seed: 1}}
phases: {{test: {{trials: 45, pick: informative}}}}
"""


def per_response(task: cuewise.Task) -> float:
    responses = random.Random(1).choices(task.options, k=task.planned)

    def play() -> None:
        run = cuewise.Run(task)
        for response in responses:
            run.respond(response, 800)

    return best_of(play, 5) / task.planned


def a_response(keys: str, trials: int) -> float:
    platoon = cuewise.load_task("platoon-formation")
    text = platoon.source.replace("    repeats: 4", f"    trials: {trials}\n    {keys}")
    return per_response(parse_task(text, platoon.files, "changed"))


def a_pick(cases: int) -> tuple[float, float]:
    """Time a bank's first prompt, and each later response with its pick, under `pick: weakest`."""
    rows = "".join(f"case {n},kind {n % 10},Text {n}\n" for n in range(cases))
    text = "cases: cases.csv\nphases: {practice: {trials: 500, feedback: answer, pick: weakest}}"
    task = parse_task(text, {"cases.csv": f"case,answer,text\n{rows}".encode()}, "bank")
    return best_of(lambda: cuewise.Run(task).prompt, 5), per_response(task)


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        for arguments in (
            "simulate platoon-formation --participants 30",
            "simulate platoon-formation --participants 1000",
            "simulate platoon-formation --participants 10000",
            "simulate aircraft-id --participants 100",
            "simulate threat-diagnosis --participants 100",
            "simulate moths --participants 100",
            "power platoon-formation",
            "power soldier-id",
        ):
            out = Path(scratch, "log.csv" if "simulate" in arguments else "power")
            report(
                f"`cuewise {arguments}`",
                *in_process([*CUEWISE, *arguments.split(), "--out", out])[:2],
            )
        (widest := Path(scratch, "widest.yaml")).write_text(WIDEST)
        simulate = [*CUEWISE, "simulate", widest, "--participants", 1, "--out", f"{widest}.csv"]
        work = "`cuewise simulate`, one person, 100 options, 16 cues and `pick: informative`"
        report(work, *in_process(simulate)[:2])
    for keys in "pick: shuffled", "pick: weakest", "stop_early: true":
        for trials in 200, 20_000:
            report(f"`Run.respond`, `{keys}`, {trials:,} trials", a_response(keys, trials))
    for cases in 50, 5000:
        first, later = a_pick(cases)
        report(f"A bank of {cases:,} cases, `pick: weakest`: the first prompt", first)
        report(f"A bank of {cases:,} cases, `pick: weakest`: a response and a pick", later)


if __name__ == "__main__":
    main()
