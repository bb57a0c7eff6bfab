"""The figures of a team's debrief."""

from functools import partial
from textwrap import fill
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from cuewise.analysis.debrief import STEPS
from cuewise.report.blocks import Figure
from cuewise.report.figures import GREY, INK, MARKERS, SERIES, drawn, short
from cuewise.report.score_figures import SOURCE_WORDS

if TYPE_CHECKING:
    from matplotlib.axes import Axes

SOURCES = SOURCE_WORDS | {"human": "Evaluators", "pooled": "Pooled estimate"}
_LINES = SOURCES | {"reports": "Observers' reports"}
_COLORS = dict(zip(_LINES, (*SERIES[:5], GREY), strict=True))
_MOST_CUES = 40


def _legend(axes: "Axes") -> None:
    axes.figure.legend(loc="upper left", ncols=2, columnspacing=1)
    rows = -(-len(axes.get_legend_handles_labels()[0]) // 2)
    top = 1 - (0.1 + 0.2 * rows) / axes.figure.bbox_inches.height  # type: ignore[union-attr]
    axes.figure.set_layout_engine("tight", rect=(0, 0, 1, top))  # type: ignore[union-attr]


def _conditions(table: pl.DataFrame) -> dict[str, str]:
    """Give the conditions in their order, each with its levels alone as a label."""
    names = table["condition"].unique(maintain_order=True).head(len(SERIES))
    return dict(
        zip(
            names,
            short(names.str.replace_all(r"[^,=]*=", " ").str.strip_chars().to_list()),
            strict=True,
        )
    )


def losses(table: pl.DataFrame) -> Figure:
    """Draw what each step added to the evaluators' log loss."""
    conditions = _conditions(table)

    def draw(axes: "Axes") -> None:
        for place, (name, label) in enumerate(conditions.items()):
            rows = (
                table.filter(condition=name)
                .group_by("step", maintain_order=True)
                .agg(pl.mean("log_loss", "added"))
            )
            up = np.arange(len(STEPS)) + 0.8 * (place + 0.5) / len(conditions) - 0.4
            bars = axes.barh(
                up, rows["added"], 0.8 / len(conditions), color=SERIES[place], label=label
            )
            axes.bar_label(bars, fmt="%.2f", padding=2, fontsize=8)
        axes.set_yticks(range(len(STEPS)), [fill(words, 14) for words in STEPS.values()])
        axes.invert_yaxis()
        axes.axvline(0, color=INK, linewidth=0.8)
        axes.margins(x=0.2)
        axes.set_xlabel("Log loss added")
        _legend(axes)

    how = (
        "Bayes' rule on the true levels and chances comes first. Then the records replace the "
        "levels, the reports the records, the evaluators' chances the true ones, and their "
        "estimates Bayes' rule. The bars add up to the evaluators' log loss."
    )
    return drawn("team_losses", "Where the information was lost", how, draw, height=3.8)


def sources(estimates: pl.DataFrame, reports: pl.DataFrame | None) -> list[Figure]:
    """Draw the sources by day and by condition, as Schum et al.'s Figures 3, 10 and 11 do."""
    parts = (
        [estimates]
        if reports is None
        else [estimates, reports.with_columns(source=pl.lit("reports"))]
    )
    columns = "condition", "day", "source", "verified_certainty", "hit"
    table = pl.concat(part.select(columns) for part in parts)
    hows = {
        ("verified_certainty", "day"): "The mean probability given to the answer; by observers, "
        "to the true level. Each condition starts afresh.",
        ("verified_certainty", "condition"): "It rewards overconfidence, so see the log loss too.",
        ("hit", "condition"): "How often the first choice was right.",
    }
    figures = []
    for (score, by), how in hows.items():
        name = "Hits" if score == "hit" else "Verified certainty"
        draw = partial(_by_day if by == "day" else _by_condition, table, score, name)
        figures.append(drawn(f"team_{score}_by_{by}", f"{name} by {by}", how, draw, height=3.8))
    return figures


def _by_day(table: pl.DataFrame, score: str, name: str, axes: "Axes") -> None:
    # Neighbouring days are pooled, as in the paper, so that a long course stays readable.
    step = -(-table["day"].n_unique() // 15)
    stretch = (pl.col("day") - pl.col("day").min().over("condition")) // step
    means = table.group_by("source", "condition", stretch.alias("")).agg(pl.mean("day", score))
    for (source, label), marker in zip(_LINES.items(), MARKERS, strict=False):
        lines = means.filter(source=source).sort("day", "condition").partition_by("condition")
        for place, rows in enumerate(lines):
            look = {"color": _COLORS[source], "marker": marker, "markersize": 3, "linewidth": 1.2}
            axes.plot(rows["day"], rows[score], label=None if place else label, **look)  # type: ignore[arg-type]
    axes.locator_params(axis="x", integer=True)
    _finish(axes, "Day", name)


def _by_condition(table: pl.DataFrame, score: str, name: str, axes: "Axes") -> None:
    conditions, width = _conditions(table), 0.85 / len(_LINES)
    means = {
        (s, c): mean
        for s, c, mean in table.group_by("source", "condition").agg(pl.mean(score)).iter_rows()
    }
    for place, (source, label) in enumerate(_LINES.items()):
        across = np.arange(len(conditions)) + (place - (len(_LINES) - 1) / 2) * width
        heights = [means.get((source, each), 0) for each in conditions]
        axes.bar(across, heights, width, color=_COLORS[source], edgecolor="white", label=label)
    axes.set_xticks(range(len(conditions)), list(conditions.values()))
    _finish(axes, "Condition", name)


def _finish(axes: "Axes", across: str, up: str) -> None:
    axes.set(xlabel=across, ylabel=up, ylim=(0, 1))
    axes.grid(axis="y")
    _legend(axes)


def observers(reports: pl.DataFrame) -> Figure:
    """Draw the observers' accuracy on each cue in each condition."""
    means = reports.group_by("condition", "cue", maintain_order=True).agg(
        pl.mean("verified_certainty", "warranted")
    )
    cues = reports["cue"].unique(maintain_order=True).head(_MOST_CUES).to_list()

    def draw(axes: "Axes") -> None:
        for place, (name, label) in enumerate(_conditions(reports).items()):
            rows = means.filter(pl.col("cue").is_in(cues), condition=name)
            up, color = [cues.index(cue) for cue in rows["cue"]], SERIES[place]
            axes.plot(
                rows["verified_certainty"],
                up,
                MARKERS[place],
                color=color,
                markersize=5,
                label=label,
            )
            axes.plot(rows["warranted"], up, "|", color=color)
        axes.set_yticks(range(len(cues)), short(cues), fontsize=9)
        axes.set(xlim=(0, 1.02), ylim=(len(cues) - 0.5, -0.5), xlabel="Given to the true level")
        axes.grid(axis="y")
        _legend(axes)

    how = "A mark is the observer's mean. A stroke is what the latest records warranted."
    return drawn("team_observers", "Observers by cue", how, draw, height=1.5 + 0.17 * len(cues))
