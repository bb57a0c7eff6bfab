"""The report's section on the use of feedback: categories, groups, cues and clusters."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from cuewise.analysis.findings import Findings
from cuewise.analysis.likeness import CUT
from cuewise.analysis.study import Study
from cuewise.core.cla import COUNTS
from cuewise.errors import counted
from cuewise.report.blocks import Block, Column, Figure, Section, Table
from cuewise.report.charts import (
    BLUE,
    GREY,
    ORANGE,
    SERIES,
    Axis,
    Boxes,
    Dots,
    Rule,
    Strokes,
    plot,
)
from cuewise.report.scenarios import described
from cuewise.report.wording import (
    CATEGORY_WORDS,
    count_of_units,
    percent,
    unit_names,
    with_condition,
)

MOST_CUES, MOST_SCENARIOS, MOST_LEAF_NAMES = 12, 5, 40
TABLES = (
    "learning",
    "learning_by_answer",
    "learning_by_cue",
    "learning_by_scenario",
    "level_differences",
    "cue_differences",
    "clusters",
)


def section(study: Study, findings: Findings, shown: Sequence[int]) -> Section | None:
    """Say how the class uses feedback, by Nesbitt and Kennedy's four categories."""
    if "learning" not in findings.tables:
        return None
    everyone = findings.tables["learning"]
    learning = everyone.drop_nulls("effective_share")
    totals = learning.select(pl.col(*CATEGORY_WORDS).sum()).row(0, named=True)
    answered = max(sum(totals[category] for category in COUNTS), 1)
    headline = (
        f"Of {counted(answered, 'answered trial')}, "
        f"{percent((totals[COUNTS[0]] + totals[COUNTS[1]]) / answered)} made effective use of "
        f"feedback, by being right or a new try; "
        f"{percent(totals[COUNTS[0]] / answered)} were right."
    )
    sentence = headline
    if left_out := everyone.height - learning.height:
        sentence += (
            f" This leaves out {count_of_units(study, left_out)} with too few scenarios that came "
            "back after feedback."
        )
    if not study.taught.all():
        sentence += " Trials without feedback, as in a test, count too."
    if study.has_advice:
        sentence += " The response after advice counts here, so good advice raises these shares."
    rows = [
        [f"{name}: {meaning}", f"{totals[category]:,}", percent(totals[category] / answered)]
        for category, (name, meaning) in CATEGORY_WORDS.items()
        if category in COUNTS
    ]
    blocks: list[Block] = [sentence]
    blocks.append(Table("Trials by category", ["Category", "Trials", "Share"], rows))
    if learning["effective_share"].n_unique() > 1:
        blocks.append(_groups(learning))
    if (
        "cue_differences" in findings.tables
        and findings.tables["cue_differences"]["difference"].count()
    ):
        blocks.append(_cues(findings.tables["cue_differences"]))
    if "clusters" in findings.tables:
        blocks.append(
            _tree(findings.tables["clusters"], findings.details["merges"], everyone.height)
        )
    if (scenarios := findings.tables["learning_by_scenario"])["effective_share"].n_unique() > 1:
        blocks.append(_least_effective(study, scenarios))
    meaning = (
        "The share of their answered trials that were right or a new try. Proficiency, in a "
        "person's details, is the number of these for each error that feedback had ruled out."
    )
    column = Column("Effective", everyone["effective_share"], "{:.0%}", meaning)
    return Section("How does the class use feedback?", blocks, headline, {}, [column], TABLES)


def _groups(learning: pl.DataFrame) -> Figure:
    edges = np.histogram_bin_edges(learning["effective_share"], 14)
    gap, bottom, marks = (edges[1] - edges[0]) / 25, np.zeros(len(edges) - 1), []
    for group, colour in ("lower", ORANGE), ("higher", BLUE):
        shares = learning.filter(group=group)["effective_share"]
        top, label = bottom + np.histogram(shares, edges)[0], f"{group} group: {len(shares):,}"
        marks.append(
            Boxes(edges[:-1] + gap, edges[1:] - gap, bottom, top, colour=colour, label=label)
        )
        bottom = top
    return plot(
        "proficiency-groups",
        "Two proficiency groups",
        "Each bar counts people by their share of effective trials. The split is the best one "
        "into two groups, and is made even where the class shows no gap.",
        marks,
        Axis("Effective trials", percent=True),
        Axis("People", low=0, whole=True),
    )


def _cues(differences: pl.DataFrame) -> Figure:
    known = differences.drop_nulls("difference")
    size = pl.col("difference").abs()
    table = known.sort(size, descending=True, maintain_order=True).head(MOST_CUES)
    names = [
        with_condition(row["cue"], row) + f"\n{row['level']} v {row['other_level']}"
        for row in table.iter_rows(named=True)
    ]
    how = (
        "A dot right of zero means more effective trials at the first level than at the second. "
        "A line is a 95% interval over people; one that crosses zero shows no clear difference."
    )
    if known.height > MOST_CUES:
        how += f" These are the largest {MOST_CUES} of {known.height:,}."
    rows = np.arange(table.height)
    marks = [
        Rule(x=0),
        Strokes(100 * table["low"], 100 * table["high"], rows, rows),
        Dots(100 * table["difference"], rows),
    ]
    across, down = Axis("Difference, in points"), Axis(names=names)
    return plot("cue-differences", "Which levels are easier?", how, marks, across, down)


def _least_effective(study: Study, by_scenario: pl.DataFrame) -> Table:
    usual = by_scenario.filter(pl.col("trials") >= pl.col("trials").median() / 2)
    table = usual.filter(pl.col("effective_share") < 1).sort("effective_share", maintain_order=True)
    table = table.head(MOST_SCENARIOS)
    rows = [
        [name, f"{row['trials']:,}", *(f"{row[category]:,}" for category in COUNTS[2:])]
        for name, row in zip(described(study, table), table.to_dicts(), strict=True)
    ]
    return Table(
        "Where feedback was used least",
        ["Scenario", "Trials", "Wrong after being right", "The same error again"],
        rows,
        "The scenarios with the largest share of errors that feedback had already ruled out.",
    )


def _tree(clusters: pl.DataFrame, merges: pl.DataFrame, everyone: int) -> Figure:
    """Draw the dendrogram on its side, so that the names can be read on a phone."""
    places = (clusters["leaf"] - 1).to_list()
    distances, cluster = [0.0] * clusters.height, clusters["cluster"].to_list()
    strokes: dict[str, list[tuple[float, ...]]] = {}
    for left, right, distance, _ in merges.iter_rows():
        a, b = int(left), int(right)
        within = distance <= CUT * merges["distance"][-1]
        strokes.setdefault(SERIES[cluster[a] % 5] if within else GREY, []).extend(
            [
                (distances[a], distance, places[a], places[a]),
                (distances[b], distance, places[b], places[b]),
                (distance, distance, places[a], places[b]),
            ]
        )
        places.append((places[a] + places[b]) / 2)
        distances.append(distance)
        cluster.append(cluster[a])
    how = (
        "People who join near the left gave the same last response to most scenarios, so they can "
        "be taught together."
    )
    if everyone > clusters.height:
        how += f" It shows {clusters.height} out of {everyone:,}."
    down = Axis(low=-1, high=clusters.height, ticks={0: ""})
    if clusters.height <= MOST_LEAF_NAMES:
        down = Axis(names=unit_names(clusters.sort("leaf")))
    return plot(
        "clusters",
        "Who ended up deciding alike?",
        how,
        [Strokes(*np.array(ends).T, colour=colour) for colour, ends in strokes.items()],
        Axis("Last responses that differ", low=0, percent=True),
        down,
        height=260,
        row_height=13,
    )
