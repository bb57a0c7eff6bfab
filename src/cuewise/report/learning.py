"""The class's learning: curves, categories, cues, scenarios and clusters."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from cuewise.analysis.findings import Findings
from cuewise.analysis.likeness import CUT, MOST_CLUSTERED
from cuewise.analysis.study import Study
from cuewise.core.cla import COUNTS
from cuewise.report import figures as look
from cuewise.report.blocks import Block, Figure, Section, Table
from cuewise.report.wording import CATEGORY_WORDS, percent, unit_names

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_CUES, MOST_SCENARIOS, MOST_LEAF_NAMES = 12, 8, 80


def section(study: Study, found: Findings, shown: Sequence[int]) -> Section | None:
    """Say how the class uses feedback."""
    if "learning" not in found.tables:
        return None
    learning = found.tables["learning"]
    totals = learning.select(pl.col(*CATEGORY_WORDS).sum()).row(0, named=True)
    trials = max(sum(totals.values()), 1)
    headline = (
        f"{percent((totals[COUNTS[0]] + totals[COUNTS[1]]) / trials)} of trials made effective use "
        f"of feedback, and {percent(totals[COUNTS[0]] / trials)} were right."
    )
    rows = [
        [name, meaning, f"{totals[category]:,}", percent(totals[category] / trials)]
        for category, (name, meaning) in CATEGORY_WORDS.items()
    ]
    blocks: list[Block] = [
        headline,
        Table("Trials by category", ["Category", "Meaning", "Trials", "Share"], rows),
    ]
    if learning["effective_share"].count() > 1:
        blocks.append(_groups(learning))
    if "cue_differences" in found.tables and found.tables["cue_differences"]["difference"].count():
        blocks.append(_cues(found.tables["cue_differences"]))
    blocks.append(_hardest(found.tables["learning_by_scenario"]))
    if "clusters" in found.tables:
        blocks.append(
            _dendrogram(found.tables["clusters"], found.details["merges"], learning.height)
        )
    return Section("How does the class use feedback?", blocks, headline)


def _groups(learning: pl.DataFrame) -> Figure:
    def draw(axes: "Axes") -> None:
        edges = np.histogram_bin_edges(learning["effective_share"].drop_nulls() * 100, 14)
        bottom = np.zeros(len(edges) - 1)
        for group, colour in (("lower", look.ORANGE), ("higher", look.BLUE)):
            share = learning.filter(pl.col("group") == group)["effective_share"] * 100
            top = bottom + np.histogram(share, edges)[0]
            axes.stairs(
                top,
                edges,
                baseline=bottom,
                fill=True,
                color=colour,
                label=f"{group}: {len(share):,}",
            )
            bottom = top
        axes.set(xlabel="Effective trials (%)", ylabel="People", ylim=(0, bottom.max() * 1.25))
        axes.locator_params(axis="y", integer=True)
        axes.legend(ncols=2, loc="upper left")

    return look.drawn(
        "proficiency-groups",
        "Two proficiency groups",
        "Each bar counts people by their share of effective trials. The split is the best one "
        "into two groups, and is made even where the class shows no gap.",
        draw,
    )


def _cues(differences: pl.DataFrame) -> Figure:
    known = differences.drop_nulls("difference")
    table = known.top_k(MOST_CUES, by=pl.col("difference").abs()).sort(pl.col("difference").abs())
    names = [_pair_name(row) for row in table.iter_rows(named=True)]

    def draw(axes: "Axes") -> None:
        rows = np.arange(table.height)
        axes.axvline(0, color=look.GREY, linewidth=1)
        axes.hlines(rows, table["low"] * 100, table["high"] * 100, color=look.BLUE, linewidth=2)
        axes.plot(table["difference"] * 100, rows, "o", color=look.BLUE)
        axes.set_yticks(rows, names, fontsize=9)
        axes.set(xlabel="Difference (points)", ylim=(-0.6, table.height - 0.4))

    cut = f" These are the largest {MOST_CUES} of {known.height:,}." * (known.height > MOST_CUES)
    return look.drawn(
        "cue-differences",
        "Which levels are easier?",
        "A dot right of zero means more effective trials at the first level than at the second. "
        "A line is a 95% interval over people; one that crosses zero shows no clear difference."
        + cut,
        draw,
        height=max(3.0, 0.9 + 0.33 * table.height),
    )


def _pair_name(row: dict[str, object]) -> str:
    levels = " v ".join(look.short([row["level"], row["other_level"]], 10))
    lines = [f"{look.short([row['cue']], 16)[0]}: {levels}", row.get("condition", "")]
    return "\n".join(look.short(lines, 42)).strip()


def _hardest(by_scenario: pl.DataFrame) -> Table:
    usual = by_scenario.filter(pl.col("trials") >= pl.col("trials").median() / 2)
    table = usual.drop_nulls("effective_share").sort("effective_share", maintain_order=True)
    keys = [key for key in ("scenario", "condition") if key in table.columns]
    rows = [
        [
            *(str(row[key]) for key in keys),
            f"{row['trials']:,}",
            percent(row[COUNTS[0]] / row["trials"]),
            percent(1 - row["effective_share"]),
        ]
        for row in table.head(MOST_SCENARIOS).iter_rows(named=True)
    ]
    return Table(
        "Scenarios to go over with the class",
        [*map(str.capitalize, keys), "Trials", "Right", "Ineffective"],
        rows,
        "The scenarios on which people most often erred against feedback they had been given.",
    )


def _dendrogram(clusters: pl.DataFrame, merges: pl.DataFrame, everyone: int) -> Figure:
    count, tree = clusters.height, merges.to_numpy()
    named = count <= MOST_LEAF_NAMES

    def draw(axes: "Axes") -> None:
        from matplotlib.collections import LineCollection

        place, height, cluster = list(clusters["leaf"]), [0.0] * count, list(clusters["cluster"])
        links, colours = [], []
        for *children, distance, _ in tree:
            a, b = map(int, children)
            links.append(
                [
                    (place[a], height[a]),
                    (place[a], distance),
                    (place[b], distance),
                    (place[b], height[b]),
                ]
            )
            within = distance <= CUT * tree[-1, 2]
            colours.append(look.SERIES[cluster[a] % 5] if within else look.GREY)
            place.append((place[a] + place[b]) / 2)
            height.append(distance)
            cluster.append(cluster[a])
        axes.add_collection(LineCollection(np.array(links) * [1, 100], colors=colours))
        axes.set(
            xlim=(0, count + 1),
            ylim=(0, max(105 * tree[-1, 2], 1)),
            ylabel="Last responses that differ (%)",
        )
        if named:
            axes.set_xticks(
                clusters["leaf"], look.short(unit_names(clusters), 18), rotation=90, fontsize=8
            )
        else:
            axes.set_xticks([])

    sample = f" It shows a seeded sample of {MOST_CLUSTERED} out of {everyone:,}." * (
        everyone > MOST_CLUSTERED
    )
    return look.drawn(
        "clusters",
        "Who ended up deciding alike?",
        "People who join low in the tree gave the same last response to most scenarios, so they "
        f"can be taught together. clusters.csv lists each person's branch.{sample}",
        draw,
        height=3.4,
        wide=count > 12,
    )
