"""The class's learning curves."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from cuewise.analysis.findings import Findings
from cuewise.analysis.study import Study
from cuewise.report import figures as look
from cuewise.report.blocks import Figure, Section

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_LINES, MOST_NAMED_PHASES = 8, 4


def section(study: Study, found: Findings, shown: Sequence[int]) -> Section | None:
    """Draw accuracy and response time as practice goes on."""
    if "blocks" not in found.tables:
        return None
    blocks = found.tables["blocks"]
    steps = blocks.select("phase", "block").unique(maintain_order=True)
    steps = steps.sort(
        pl.col("phase").cast(pl.Enum(steps["phase"].unique(maintain_order=True))), "block"
    )
    blocks = blocks.join(steps.with_row_index("step", 1), ["phase", "block"], maintain_order="left")
    figures = []
    if steps.height > 1 and blocks["accuracy"].count():
        figures.append(_by_block(blocks, pl.col("accuracy") * 100, "Accuracy", "Right (%)"))
    if found.details["meetings"].height > 1:
        figures.append(_by_meeting(found.details["meetings"]))
    if steps.height > 1 and blocks["rt_ms"].count():
        figures.append(_by_block(blocks, pl.col("rt_ms") / 1000, "Response time", "Seconds"))
    return Section("Is the class improving?", figures) if figures else None


def _by_block(blocks: pl.DataFrame, value: pl.Expr, title: str, axis: str) -> Figure:
    split = "condition" in blocks.columns and blocks["condition"].n_unique() <= MOST_LINES
    table = (
        blocks.group_by("step", "phase", "block", line=pl.col("condition") if split else pl.lit(""))
        .agg(
            middle=value.mean(),
            low=value.quantile(0.25, "linear"),
            high=value.quantile(0.75, "linear"),
        )
        .sort("line", "step")
    )
    phases = table.group_by("phase").agg(first=pl.min("step"), last=pl.max("step")).sort("first")

    def draw(axes: "Axes") -> None:
        for (name, line), colour, marker in zip(
            table.partition_by("line", as_dict=True).items(),
            look.SERIES,
            look.MARKERS,
            strict=False,
        ):
            # A gap after each phase keeps its line from running on into the next.
            gaps = np.flatnonzero(line["phase"][1:] != line["phase"][:-1]) + 1
            step, middle, low, high = (
                np.insert(line[column].cast(pl.Float64).to_numpy(), gaps, np.nan)
                for column in ("step", "middle", "low", "high")
            )
            axes.plot(
                step,
                middle,
                marker=marker,
                markersize=4,
                color=colour,
                label=" " + look.short(name, 40)[0],
            )
            if not split:
                axes.fill_between(step, low, high, color=colour, alpha=0.15, linewidth=0)
        axes.set(ylabel=axis, xlabel="Block of trials")
        axes.grid(axis="y")
        axes.locator_params(axis="x", integer=True)
        if 1 < phases.height <= MOST_NAMED_PHASES:
            axes.set_xticks(
                (phases["first"] + phases["last"]) / 2, look.short(phases["phase"].to_list(), 14)
            )
        if split:
            axes.legend(loc="upper center", bbox_to_anchor=(0.45, -0.2))

    size = blocks["trials"].to_numpy().max()
    spread = "one line a condition" if split else "and the band holds the middle half of people"
    return look.drawn(
        f"{title.lower().replace(' ', '-')}-by-block",
        f"{title} by block",
        f"Each point is the class's mean over a block of up to {size:,} trials, {spread}.",
        draw,
        height=3.0 + split * 0.2 * table["line"].n_unique(),
    )


def _by_meeting(meetings: pl.DataFrame) -> Figure:
    def draw(axes: "Axes") -> None:
        axes.plot(
            meetings["meeting"], meetings["accuracy"] * 100, "o-", markersize=4, color=look.BLUE
        )
        axes.set(xlabel="Times the scenario has been met", ylabel="Right (%)")
        axes.grid(axis="y")
        axes.locator_params(axis="x", integer=True)

    return look.drawn(
        "accuracy-by-meeting",
        "Accuracy by repetition",
        "The first point is a person's first sight of a scenario. A rise after it means that "
        "feedback is being remembered.",
        draw,
    )
