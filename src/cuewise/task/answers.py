"""A task's answer key: its rules or its chances, checked against its options and cues."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import cos, log, prod, sqrt, tau
from random import Random
from typing import Any

import numpy as np

from cuewise.core.arrays import Bools, Floats
from cuewise.core.bayes import Chances
from cuewise.errors import listed
from cuewise.task.document import Items, Keys, Mistakes, Place, Word, quoted
from cuewise.task.model import ACCEPTABLE, BEST, MOST_LISTED, POOR, Rule, combinations

_ROUNDING = 0.5
"""How far percentages may be from adding up to 100, as three times 33.3 are."""


@dataclass(frozen=True)
class AnswerKey:
    """Builds rules and chances. A cue whose levels could not be read has none."""

    options: Sequence[str]
    cues: Mapping[str, Sequence[str]]
    mistakes: Mistakes

    def rules(self, written: Items) -> tuple[Rule, ...]:
        """Build rules, of which each must match some scenario first, and one must match each."""
        whens = [None if rule is None else self._when(rule) for rule in written]
        rules = tuple(
            Rule(when or {}, self._grades(rule))
            for rule, when in zip(written, whens, strict=True)
            if rule is not None
        )
        sound = [
            (keys.place, when)
            for keys, when in zip(written, whens, strict=True)
            if when is not None
        ]
        self._check_reach(sound, complete=len(sound) == len(written))
        return rules

    def chances(self, layers: Sequence[Keys]) -> Chances:
        """Build chances from the task's keys and then its levels', each changing what it lists."""
        rows: dict[tuple[str, str], Floats | None] = {}
        rates, place, whole = None, layers[0].place, True
        for layer in layers:
            if drawn := layer.get("random_chances"):
                rows |= self._drawn(drawn.get("seed") or 0, drawn.get("concentration") or 1.7)
            if layer.get("chances"):
                place = layer.at("chances")
                rows |= self._listed(layer["chances"])
            if layer.get("base_rates"):
                rates = self._shares(layer["base_rates"], self.options, "base_rates", "option")
            whole &= all(layer.get(key, True) for key in ("chances", "random_chances"))
        # An unknown name was most likely meant for one that is now missing.
        if whole and ("", "") not in rows:
            self._check_whole(rows, place)
        tables = (
            [
                np.ones(len(levels)) if (row := rows.get((cue, option))) is None else row
                for option in self.options
            ]
            for cue, levels in self.cues.items()
        )
        equal = np.full(len(self.options), 1 / len(self.options))
        return Chances(tuple(map(np.array, tables)), equal if rates is None else rates)

    def _check_whole(self, rows: Mapping[tuple[str, str], object], place: Place) -> None:
        for cue in self.cues:
            if missing := [option for option in self.options if (cue, option) not in rows]:
                self.mistakes.add(place, f"{cue} has no chances for {listed(missing)}; add them.")

    def _when(self, rule: Keys) -> dict[int, Bools] | None:
        written, cues = rule.get("when", {}), list(self.cues)
        when = {}
        for word, some in (written or {}).items():
            at = self.mistakes.position(word, cues, "a cue")
            if at is None or some is None or not (levels := self.cues[cues[at]]):
                continue
            found = self._positions(some, levels, f"a level of {cues[at]}")
            if None not in found:
                when[at] = np.isin(np.arange(len(levels)), np.array(found))
        return when if written is not None and len(when) == len(written) else None

    def _grades(self, rule: Keys) -> Any:
        grades = np.full(len(self.options), POOR)
        for key, grade in ("best", BEST), ("acceptable", ACCEPTABLE):
            for at in self._positions(rule.get(key), self.options, "an option"):
                if at is None:
                    continue
                if grades[at] > grade:
                    problem = f"{self.options[at]} is both best and acceptable"
                    self.mistakes.add(rule.at(key), f"{problem}; make it one of them.")
                grades[at] = grade
        return grades

    def _positions(self, some: Any, known: Sequence[str], what: str) -> list[int | None]:
        words = [some] if isinstance(some, Word) else some or []
        return [self.mistakes.position(word, known, what) for word in words]

    def _check_reach(self, whens: Sequence[tuple[Place, dict[int, Bools]]], complete: bool) -> None:
        """Name rules that never match and scenarios without a rule, from the cues that rules name."""
        named = sorted({cue for _, when in whens for cue in when})
        cues = list(self.cues.items())
        sizes = [len(cues[cue][1]) for cue in named]
        never = "this rule can never match, as those above it take all its scenarios; move it up or remove it."
        if prod(sizes) > MOST_LISTED:
            for at, (place, when) in enumerate(whens[:_COMPARED]):
                if any(_covers(earlier, when) for _, earlier in whens[:at]):
                    self.mistakes.add(place, never)
            if complete and all(when for _, when in whens):
                problem = (
                    "the rules name too many cues to be sure that every scenario has an answer"
                )
                self.mistakes.add(whens[-1][0], f"{problem}; end with a rule without `when`.")
            return
        left, closed = combinations(sizes), False
        for place, when in whens:
            taken = Rule({named.index(cue): when[cue] for cue in when}, left[:0]).matches(left)
            # One last rule for "anything else" is good manners, even where nothing is left.
            if not taken.any() and (when or closed):
                self.mistakes.add(place, never)
            left, closed = left[~taken], closed or not when
        if complete and len(left):
            example = ", ".join(
                f"{cues[c][0]}: {cues[c][1][at]}" for c, at in zip(named, left[0], strict=True)
            )
            remedy = "add one for it, or end with a rule without `when`"
            self.mistakes.add(whens[-1][0], f"no rule matches {{{example}}}; {remedy}.")

    def _listed(self, written: Keys) -> Iterator[tuple[tuple[str, str], Floats | None]]:
        cues = list(self.cues)
        for word, by_option in written.items():
            at = self.mistakes.position(word, cues, "a cue")
            if at is None or by_option is None or not (levels := self.cues[cue := cues[at]]):
                yield ("", ""), None
                continue
            for name, shares in by_option.items():
                if (at := self.mistakes.position(name, self.options, "an option")) is None:
                    yield ("", ""), None
                    continue
                option = self.options[at]
                yield (cue, option), self._shares(shares, levels, f"{cue}/{option}", "level")

    def _shares(self, written: Any, known: Sequence[str], label: str, what: str) -> Floats | None:
        """Turn percentages or fractions, listed in order or by name, into fractions."""
        values = list(written.values()) if isinstance(written, Keys) else written
        if written is None or None in values:
            return None
        if isinstance(written, Keys):
            found = self._positions(list(written), known, f"one of {label}'s {what}s")
            if None in found:
                return None
            by_place = dict(zip(found, values, strict=True))
            values = [by_place[at] for at in range(len(known)) if at in by_place]
        if len(values) != len(known) or len(written) != len(known):
            problem = f"{label} has {len(written)} for its {len(known)} {what}s"
            self.mistakes.add(
                written.place, f"{problem}; give a number each for {listed(map(quoted, known))}."
            )
            return None
        total = sum(values)
        if min(abs(total - 100), abs(total * 100 - 100)) > _ROUNDING:
            goal = 1 if 0 < total < 2 else 100
            self.mistakes.add(written.place, f"{label} adds up to {total:g}; make it {goal}.")
            return None
        shares: Floats = np.array(values) / total
        return shares

    def _drawn(self, seed: int, concentration: float) -> Iterator[tuple[tuple[str, str], Floats]]:
        generator = Random(seed)
        for cue, levels in self.cues.items():
            for option in self.options:
                weights = np.array([_gamma(concentration, generator) for _ in levels])
                yield (cue, option), weights / weights.sum()


_COMPARED = 500
"""The rules compared in pairs, where the scenarios are too many to try."""


def _covers(wide: Mapping[int, Bools], narrow: Mapping[int, Bools]) -> bool:
    return all(cue in narrow and not (narrow[cue] & ~wide[cue]).any() for cue in wide)


def _gamma(shape: float, generator: Random) -> float:
    """Draw from a gamma distribution by Marsaglia and Tsang's (2000) method.

    A stored task must keep its chances for ever. `Random.random` is the one stream that is promised
    never to change: NumPy's distributions and `Random.gammavariate` are not.
    """
    if shape < 1:
        return _gamma(shape + 1, generator) * float((1 - generator.random()) ** (1 / shape))
    d = shape - 1 / 3
    while True:
        normal = sqrt(-2 * log(1 - generator.random())) * cos(tau * generator.random())
        v = (1 + normal / sqrt(9 * d)) ** 3
        if v > 0 and log(1 - generator.random()) < normal**2 / 2 + d * (1 - v + log(v)):
            return d * v
