"""Who ended up deciding alike: hierarchical clustering of each person's last responses."""

import numpy as np
import polars as pl

from cuewise.analysis.findings import Findings
from cuewise.analysis.graded import with_units
from cuewise.analysis.study import Study
from cuewise.core.arrays import NONE, Floats, Ints

MOST_CLUSTERED = 300
CUT = 0.7
"""The tree is cut into clusters at this share of its height, as SciPy's dendrogram is."""


def last_responses(study: Study, units: Ints) -> pl.DataFrame:
    """Give the last answered trial of each scenario for some units, with `unit` and `errors`.

    `trained` marks those that came once the person's training had begun.
    """
    chosen = np.zeros(len(study.starts), bool)
    chosen[units] = True
    rows = (
        chosen[study.unit] & (study.codes("response") != NONE) & (study.codes("scenario") != NONE)
    )
    table = study.trials.select("scenario", "response", "answer", "correct")
    return (
        table.filter(rows)
        .with_columns(unit=study.unit[rows], trained=study.taught[rows])
        .with_columns(
            errors=(pl.col("correct") == 0).sum().over("unit", "scenario"),
            trained=pl.col("trained").cum_max().over("unit"),
        )
        .unique(["unit", "scenario"], keep="last", maintain_order=True)
    )


def findings(study: Study) -> Findings:
    """Cluster by average linkage, on the share of shared scenarios where last responses differ."""
    last = last_responses(study, study.sample(MOST_CLUSTERED))
    units, row = np.unique(last["unit"].to_numpy(), return_inverse=True)
    if len(units) < 3:
        return Findings()
    from scipy.cluster.hierarchy import fcluster, leaves_list, linkage

    scenario = last["scenario"].to_physical().to_numpy().astype(np.int64)
    choice = scenario * len(study.options) + last["response"].to_physical().to_numpy()
    shared = _in_common(row, scenario)
    if not np.triu(shared, 1).any():
        return Findings()
    distance = 1 - _in_common(row, choice) / np.maximum(shared, 1)
    tree = linkage(distance[np.triu_indices(len(units), 1)], "average")
    cluster = fcluster(tree, CUT * tree[-1, 2], "distance")
    leaf = np.argsort(leaves_list(tree)) + 1
    clusters = with_units(study, pl.DataFrame({"unit": units, "cluster": cluster, "leaf": leaf}))
    merges = pl.DataFrame(tree, ["left", "right", "distance", "size"], orient="row")
    return Findings({"clusters": clusters}, {"merges": merges})


def _in_common(row: Ints, item: Ints) -> Floats:
    """Count the items that each two rows both have."""
    from scipy.sparse import csr_array

    has = csr_array((np.ones(len(row)), (row, np.unique(item, return_inverse=True)[1])))
    common: Floats = (has @ has.T).toarray()
    return common
