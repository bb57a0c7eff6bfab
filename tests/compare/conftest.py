from itertools import product

import numpy as np
import polars as pl
import pytest


@pytest.fixture
def row():
    """Pick the one result with a test's name, and an effect's if there are several."""

    def pick(results, test, effect=None):
        rows = results.filter(pl.col("test") == test)
        (found,) = (rows.filter(pl.col("effect") == effect) if effect else rows).to_dicts()
        return found

    return pick


@pytest.fixture
def scores():
    """Make seeded scores: `groups` lists the sizes of groups, `within` each factor's levels."""

    def make(groups=(12,), seed=1, **within):
        random, rows = np.random.default_rng(seed), []
        for group, size in enumerate(groups):
            for person in range(size):
                own = random.normal(0.4 * group)
                for cell in product(*map(range, within.values())):
                    levels = {name: f"{name}{at}" for name, at in zip(within, cell, strict=True)}
                    score = own + random.normal(0.3 * sum(cell) * (1 + group), 1 + sum(cell) / 2)
                    who = {"participant": f"p{group}-{person}", "group": f"g{group}"}
                    rows.append(who | levels | {"score": score})
        return pl.DataFrame(rows)

    return make
