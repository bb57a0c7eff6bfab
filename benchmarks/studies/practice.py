"""How many trials does `pick: weakest` save simulated learners on the way to 0.9?"""

import sys
from statistics import mean

import cuewise
from cuewise.simulation.cohort import Population
from cuewise.task.loader import parse_task

LONGEST = 640


def needed(pick: str, kind: str, people: int) -> list[int | None]:
    """Give the trial at which each person's true accuracy first reaches 0.9."""
    platoon = cuewise.load_task("platoon-formation")
    text = platoon.source.replace("    repeats: 4", f"    pick: {pick}\n    trials: {LONGEST}")
    population = Population(parse_task(text, platoon.files, pick), 7, [kind])
    everyone = map(population.person, range(1, people + 1))
    return [next((p.trial for p in it.play() if it.accuracy() >= 0.9), None) for it in everyone]


def main(people: int = 300) -> None:
    for kind in "rote", "generalising":
        trials = [needed(pick, kind, people) for pick in ("shuffled", "weakest")]
        both = [pair for pair in zip(*trials, strict=True) if all(pair)]
        shuffled, weakest = map(mean, zip(*both, strict=True))
        never = " and ".join(str(each.count(None)) for each in trials)
        print(
            f"{kind}: {shuffled:.0f} trials shuffled, {weakest:.0f} weakest, ratio "
            f"{weakest / shuffled:.2f}; of {people}, {never} never got there"
        )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
