"""The figures of the section on probabilities."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from cuewise.core.arrays import Floats
from cuewise.core.scores import BINS, tenth
from cuewise.report.blocks import Figure
from cuewise.report.figures import BLUE, GREY, INK, MARKERS, RED, SERIES, drawn, short

if TYPE_CHECKING:
    from matplotlib.axes import Axes

SOURCE_WORDS = {
    "human": "People",
    "aided": "Own chances",
    "self_adapting": "Dodson's rule",
    "aid": "The aid",
}
_MIDDLES = (np.arange(BINS) + 0.5) / BINS
_FEWEST = 5
_MOST_DOTS, _MOST_CUES, _MOST_OPTIONS = 500, 30, 16


def pooled(column: str) -> pl.Expr:
    """Average a column of means over all their trials."""
    return (pl.col(column) * pl.col("trials")).sum() / pl.sum("trials")


def _each(table: pl.DataFrame) -> Iterator[tuple[pl.DataFrame, dict[str, object]]]:
    """Give each source's rows, and its look, which is the same in every figure."""
    for number, (source, word) in enumerate(SOURCE_WORDS.items()):
        if (rows := table.filter(pl.col("source") == source)).height:
            look = {"color": SERIES[number], "marker": MARKERS[number], "markersize": 4}
            yield rows, look | {"label": word}


def _finish(axes: "Axes", across: str, up: str, shares: bool = True) -> None:
    axes.set(xlabel=across, ylabel=up)
    axes.grid(axis="y")
    if shares:
        axes.xaxis.set_major_formatter("{x:.0%}")
        axes.yaxis.set_major_formatter("{x:.0%}")
    if len(axes.get_legend_handles_labels()[1]) > 1:
        axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2, borderaxespad=0.2)


def reliability(by_tenth: pl.DataFrame) -> Figure:
    """Draw how often things came true against the probability that they were given."""

    def draw(axes: "Axes") -> None:
        axes.plot([0, 1], [0, 1], color=GREY, linestyle="--", linewidth=1)
        for rows, look in _each(by_tenth.filter(pl.col("count") >= _FEWEST)):
            axes.plot(rows["stated"] / rows["count"], rows["true"] / rows["count"], **look)  # type: ignore[arg-type]
        _finish(axes, "Probability given", "How often it came true")

    how = (
        "Probabilities for every option, in tenths. On the dashed line they mean what they say. "
        "A flatter line is overconfident, a steeper one conservative."
    )
    return drawn("reliability", "Reliability", how, draw, height=3.6)


def confidence(people: pl.DataFrame) -> Figure:
    """Draw each person's Brier score against their overconfidence."""
    dots = people.sample(_MOST_DOTS, seed=0) if people.height > _MOST_DOTS else people
    looks = {"overconfident": (RED, "^"), "conservative": (BLUE, "v"), "neither": (GREY, "o")}

    def draw(axes: "Axes") -> None:
        axes.axvline(0, color=INK, linewidth=0.8)
        for kind, (color, marker) in looks.items():
            if (rows := dots.filter(pl.col("confidence") == kind)).height:
                label = "Not clearly either" if kind == "neither" else kind.capitalize()
                points = rows["overconfidence"] * 100
                axes.plot(points, rows["brier"], marker, color=color, alpha=0.8, label=label)
        _finish(axes, "Overconfidence, in points", "Brier score", shares=False)

    how = (
        "A dot for each person in each condition; lower is better. To the right, first choices "
        "were given more than Bayes' rule gives them or, with no task, than they came true."
    )
    return drawn("confidence", "Overconfident or conservative?", how, draw, height=3.6)


def by_day(days: pl.DataFrame, day: str) -> list[Figure]:
    """Draw each source's course, as Figure 3 of Schum et al. (1965) does, and by a proper score."""
    # Neighbouring days are pooled, as in the paper, so that a long course stays readable.
    step = -(-int(days["day"].to_numpy().max()) // 15)
    means = (
        days.group_by("source", stretch=(pl.col("day") - 1) // step)
        .agg(pl.mean("day"), pooled("verified_certainty"), pooled("log_loss"))
        .sort("day")
    )

    def draw(column: str, name: str, axes: "Axes") -> None:
        for rows, look in _each(means):
            axes.plot(rows["day"], rows[column], **look)  # type: ignore[arg-type]
        axes.set_ylim(bottom=0)
        axes.locator_params(axis="x", integer=True)
        _finish(axes, day.capitalize(), name, shares=False)

    hows = {
        ("verified_certainty", "Verified certainty"): "The mean probability given to the answer.",
        ("log_loss", "Log loss"): "Lower is better. Being sure and wrong costs dearly.",
    }
    return [
        drawn(f"{column}_by_day", f"{name} by {day}", how, partial(draw, column, name), height=3.3)
        for (column, name), how in hows.items()
    ]


def _spread(trials: pl.DataFrame) -> Floats:
    counts = np.bincount(tenth(trials["verified_certainty"].to_numpy()), minlength=BINS)
    return counts / max(trials.height, 1)


def certainties(trials: pl.DataFrame) -> Figure:
    """Draw the distributions of verified certainty, as the paper's Figures 4 and 5 do."""

    def draw(axes: "Axes") -> None:
        for rows, look in _each(trials):
            axes.plot(_MIDDLES, _spread(rows), **look)  # type: ignore[arg-type]
        axes.set(xlim=(0, 1), ylim=(0, None))
        _finish(axes, "Probability given to the answer", "Share of trials")

    how = "A peak at each end means all-or-nothing diagnoses: sure, and often wrong."
    return drawn("certainties", "The spread of verified certainty", how, draw, height=3.3)


def all_estimates(by_tenth: pl.DataFrame) -> Figure:
    """Draw the distributions of all probabilities, as the paper's Figures 6 and 7 do."""

    def draw(axes: "Axes") -> None:
        for rows, look in _each(by_tenth):
            axes.plot(_MIDDLES, rows["count"] / rows["count"].sum(), **look)  # type: ignore[arg-type]
        axes.set(xlim=(0, 1), ylim=(0, None))
        _finish(axes, "Probability given to any option", "Share of probabilities")

    how = "Every probability, whether or not its option was the answer."
    return drawn("estimates", "The spread of all probabilities", how, draw, height=3.3)


def thirds(trials: pl.DataFrame) -> Figure:
    """Draw how the distributions change with experience, as the paper's Figures 8 and 9 do."""
    third = pl.int_range(pl.len()).over("unit", "source") * 3 // pl.len().over("unit", "source")
    trials = trials.filter(pl.col("source").is_in(["human", "aided"])).with_columns(third=third)

    def draw(axes: "Axes") -> None:
        for rows, look in _each(trials):
            for number, (word, style) in enumerate(
                {"first": ":", "middle": "--", "last": "-"}.items()
            ):
                shares = _spread(rows.filter(pl.col("third") == number))
                label = f"{look['label']}, {word}"
                axes.plot(_MIDDLES, shares, style, color=look["color"], label=label)
        axes.set(xlim=(0, 1), ylim=(0, None))
        _finish(axes, "Probability given to the answer", "Share of trials")

    how = "The first, middle and last third of the trials. Learning moves the weight to the right."
    return drawn("thirds", "Verified certainty with experience", how, draw, height=3.3)


def agreement(agreed: pl.DataFrame) -> Figure:
    """Draw how near people's last estimates of the chances came, by cue and option."""
    last = agreed.filter(pl.col("trial") == pl.col("trial").max().over("unit"))
    table = last.pivot("option", index="cue", values="agreement", aggregate_function="mean")
    options = table.columns[1:][:_MOST_OPTIONS]
    table = table.sort(pl.mean_horizontal(options)).head(_MOST_CUES)

    def draw(axes: "Axes") -> None:
        cells = axes.pcolormesh(table.select(options).to_numpy()[::-1], cmap="Blues", vmax=1)
        axes.set_yticks(np.arange(table.height)[::-1] + 0.5, short(table["cue"].to_list(), 18))
        across = np.arange(len(options)) + 0.5
        axes.set_xticks(across, short(options, 16), rotation=50, ha="right", rotation_mode="anchor")
        axes.tick_params(length=0, labelsize=9)
        scale = axes.figure.colorbar(cells, aspect=30)
        scale.solids.set_rasterized(False)  # type: ignore[union-attr]

    how = (
        "People's last estimates beside the true chances: 1 is perfect agreement. The cues that "
        "were understood least come first."
    )
    height = 1.7 + 0.18 * table.height
    return drawn("agreement", "Agreement by cue and option", how, draw, height=height)
