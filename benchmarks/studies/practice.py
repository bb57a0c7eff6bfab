"""How many trials does `pick: weakest` save simulated learners on the way to 0.9?"""

import sys
from dataclasses import replace
from statistics import mean

import cuewise
from cuewise.simulation.cohort import Population
from cuewise.task.loader import parse_task

LONGEST = 640


def needed(pick: str, kind: str, novices: bool, people: int) -> list[int | None]:
    """Give the trial at which each person's true accuracy first reaches 0.9."""
    platoon = cuewise.load_task("platoon-formation")
    text = platoon.source.replace("    repeats: 4", f"    pick: {pick}\n    trials: {LONGEST}")
    population = Population(parse_task(text, platoon.files, pick), 7, [kind])
    everyone = list(map(population.person, range(1, people + 1)))
    for person in everyone if novices else ():
        person.traits = replace(person.traits, head_start=0)
    return [next((p.trial for p in it.play() if it.accuracy() >= 0.9), None) for it in everyone]


def main(people: int = 300) -> None:
    for kind, novices in ("rote", False), ("generalising", False), ("generalising", True):
        trials = [needed(pick, kind, novices, people) for pick in ("shuffled", "weakest")]
        both = [pair for pair in zip(*trials, strict=True) if all(pair)]
        shuffled, weakest = map(mean, zip(*both, strict=True))
        never = " and ".join(str(each.count(None)) for each in trials)
        print(
            f"{kind}{' from nothing' * novices}: {shuffled:.0f} trials shuffled, "
            f"{weakest:.0f} weakest, ratio "
            f"{weakest / shuffled:.2f}; of {people}, {never} never got there"
        )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
