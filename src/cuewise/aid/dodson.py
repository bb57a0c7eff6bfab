"""Dodson's self-adapting rule: Equations 2 to 4 of Schum, Goldstein and Southard (1965)."""

from itertools import pairwise

import numpy as np

from cuewise.aid.base import Aid, log_ratio, schedule, top_two
from cuewise.core.arrays import NONE, Floats, Ints
from cuewise.core.bayes import Evidence, blocks, dodson, dodson_steps

K = 0.5
"""How far one case may move the chances, as in the paper's experiments."""


class DodsonLearner(Aid):
    """Starts from equal chances, and moves them towards each case by how wrong it was."""

    def predict(self, cases: Evidence | Ints) -> Floats:
        """Give the options' probabilities by Equation 2, as (cases, options)."""
        evidence, chances = self.evidence(cases), self.chances
        found = np.empty((len(evidence), self.options))
        for rows in blocks(len(evidence), self.options):
            found[rows] = dodson(chances, evidence[rows])
        return found

    def learn(self, cases: Evidence | Ints, answers: Ints, given: Floats | None = None) -> None:
        """Learn cases one by one by Equations 3 and 4.

        `given` holds the probabilities that were given at the time. Without it, each case is
        answered just before it is learned.
        """
        evidence = self.evidence(cases)
        if given is None:
            self.replay(evidence, answers, np.arange(len(answers)))
            return
        spread = evidence.spread()
        observed = self.by_cue(spread)[:, self.cue] > 0
        for case, answer in enumerate(answers.tolist()):
            step = K * (given[case, answer] - 1) ** 2 * observed[case]
            self.flat[answer] = (self.flat[answer] + step * spread[case]) / (1 + step)

    def replay(
        self, evidence: Evidence, answers: Ints, told: Ints, pulls: Floats | None = None
    ) -> Floats:
        """Answer cases in order, as `Learner.replay` does."""
        lessons, learned = schedule(answers, told)
        found = np.empty((len(evidence), self.options))
        edges = [*np.flatnonzero(np.diff(learned, prepend=NONE)).tolist(), len(evidence)]
        learned = np.append(learned, len(lessons))
        for start, end in pairwise(edges):
            found[start:end] = self.predict(evidence[start:end])
            if pulls is not None:
                pulls[start:end] = self.pulls(evidence[start:end], found[start:end])
            taught = lessons[learned[start] : learned[end]]
            self.learn(evidence[taught], answers[taught], found[taught])
        return found

    def pulls(self, evidence: Evidence, found: Floats) -> Floats:
        """Give how far each cue, in its turn, moved the log odds of the diagnosis."""
        pulls, rivals, chances = np.zeros(evidence.levels.shape), top_two(found), self.chances
        before = log_ratio(np.broadcast_to(chances.base_rates, found.shape), rivals)
        for cue, belief in dodson_steps(chances, evidence):
            after = log_ratio(belief, rivals)
            pulls[:, cue], before = after - before, after
        return pulls

    def inherit(self, old: "DodsonLearner", options: Ints, levels: Ints) -> None:
        """Take over from an aid whose options and levels have these places here."""
        kept = np.zeros((len(self.cue), old.options))
        np.add.at(kept, levels, old.flat.T)
        # A new level gets the chance that it would have started with.
        fresh = self.flat[0] * (np.bincount(levels, minlength=len(self.cue)) == 0)
        self.flat[options] = fresh + kept.T * (1 - self.by_cue(fresh)[self.cue])
