"""The figures of the section on strategies."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from cuewise.analysis.strategies.people import TIED
from cuewise.core.strategies import CLASSIC
from cuewise.log.columns import PROBABILITY
from cuewise.report import figures as look
from cuewise.report.blocks import Figure

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_STRATEGIES, MOST_SERIES, MOST_ITEMS = 12, 6, 10
MOST_NAMED, MOST_BANDS = 48, 120
RARE = 0.02


def worth_drawing(shares: pl.DataFrame, most: int = MOST_STRATEGIES) -> list[str]:
    """List the classic strategies and any others that have followers, at most the commonest."""
    tops = shares.group_by("strategy", maintain_order=True).agg(
        pl.max("share"), total=pl.sum("share")
    )
    kept = tops.filter((pl.col("share") >= RARE) | pl.col("strategy").is_in(CLASSIC))
    kept = kept.filter(pl.col("total").rank("ordinal", descending=True) <= most)
    return sorted(kept["strategy"], key=_place)


def _place(name: str) -> int:
    """Put the classic strategies first, and `other` last."""
    first = name.split(TIED)[0]
    return CLASSIC.index(first) if first in CLASSIC else len(CLASSIC) + (first == "other")


def _condition() -> pl.Expr:
    """Name a condition for a legend: by its factors' levels, and never by a bare number."""
    levels = pl.col("condition").str.replace_all("(^|, )[^,=]+=", "$1")
    return levels.str.replace(r"^(\d+)$", "condition $1")


def _dots(
    name: str, title: str, how_to_read: str, table: pl.DataFrame, rows: Sequence[str], axis: str
) -> Figure:
    """Draw each `series` as dots at `value` on its `row`, with any bars from `low` to `high`."""
    table = table.filter(pl.col("row").is_in(rows), pl.col("value").is_not_null())
    series = list(table.partition_by("series", as_dict=True).items())[:MOST_SERIES]
    if table["series"].n_unique() > MOST_SERIES:
        how_to_read += f" Only the first {MOST_SERIES} conditions are drawn."
    labels = [
        "\n".join(look.short(row.replace(": ", ":\n").replace(" / ", "\n").split("\n"), 24))
        for row in rows
    ]
    columns = 2 if max((len(key[0]) for key, _ in series), default=0) <= 16 else 1
    lines = max(label.count("\n") + 1 for label in labels)

    def draw(axes: "Axes") -> None:
        for at, (key, part) in enumerate(series):
            y = np.array([rows.index(row) for row in part["row"]])
            y = y + 0.7 * (at - (len(series) - 1) / 2) / len(series)
            if "low" in part.columns:
                axes.hlines(y, part["low"], part["high"], look.SERIES[at], linewidth=1)
            style = {"color": look.SERIES[at], "label": " " + look.short(key, 34)[0]}
            axes.plot(part["value"], y, look.MARKERS[at], markersize=4.5, clip_on=False, **style)  # type: ignore[arg-type]
        for row in range(0, len(rows), 2):
            axes.axhspan(row - 0.5, row + 0.5, color="#f3f5f7", linewidth=0, zorder=0)
        axes.set_yticks(range(len(rows)), labels)
        axes.set(xlabel=axis, ylim=(len(rows) - 0.5, -0.5))
        axes.set_xlim(0, 100 if "%" in axis else 1.1 * max(table["value"], default=1))
        axes.grid(axis="x")
        if len(series) > 1:
            axes.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=columns, columnspacing=1)

    row_height = max(0.08 + 0.17 * lines, 0.085 * len(series))
    height = 0.8 + row_height * len(rows) + 0.21 * len(series) / columns * (len(series) > 1)
    return look.drawn(name, title, how_to_read, draw, height=height)


def shares(table: pl.DataFrame, names: Sequence[str]) -> Figure:
    """Draw the share that follows each strategy, by condition."""
    dots = table.select(
        row="strategy",
        series=_condition(),
        value=100 * pl.col("share"),
        low=100 * pl.col("share_low"),
        high=100 * pl.col("share_high"),
    )
    return _dots(
        "strategy-shares",
        "The share that follows each strategy",
        "A bar is a 95% interval. It is wider for a small class, and where people's strategies "
        "are unsure.",
        dots,
        names,
        "People (%)",
    )


def people(table: pl.DataFrame) -> Figure:
    """Draw every person's probability of every strategy, like people together."""
    every = table.select(pl.selectors.starts_with(PROBABILITY))
    common = np.sort(np.argsort(-every.sum().to_numpy()[0], kind="stable")[:MOST_STRATEGIES])
    names = [every.columns[at].removeprefix(PROBABILITY) for at in common]
    shade = every.to_numpy()[:, common]
    order = np.lexsort((-shade.max(axis=1), shade.round(6).argmax(axis=1)))
    bands = np.array(
        [shade[rows].mean(axis=0) for rows in np.array_split(order, min(len(order), MOST_BANDS))]
    )
    named = len(order) <= MOST_NAMED
    repeated = table["participant"].is_duplicated().any()

    def draw(axes: "Axes") -> None:
        # Most cells are as good as empty, and each one drawn is a shape in the page.
        row, column = np.nonzero(bands > 0.03)
        for step in range(1, 11):
            these = np.ceil(bands[row, column] * 10).clip(1, 10) == step
            x = np.stack([column[these] - 0.46, column[these] + 0.46, column[these] * np.nan], 1)
            top = np.repeat(row[these], 3) - 0.5
            axes.fill_between(x.ravel(), top, top + 1, color=look.BLUE, alpha=step / 10, lw=0)
        axes.set_xticks(range(len(names)), look.short(names, 16), rotation=90)
        axes.set(xlim=(-0.5, len(names) - 0.5), ylim=(len(bands) - 0.5, -0.5), yticks=[])
        axes.xaxis.tick_top()
        axes.grid(axis="x")
        if named:
            who = look.short(table["participant"].gather(order).to_list(), 16)
            if repeated:
                who = [
                    f"{one} ({at})"
                    for one, at in zip(who, table["position"].gather(order), strict=True)
                ]
            axes.set_yticks(range(len(who)), who, fontsize=7.5)

    row = "a person in one condition" if repeated else "a person"
    if named and repeated:
        row += ", whose place in their order is in brackets"
    if len(order) > MOST_BANDS:
        row = f"the mean of up to {-(-len(order) // MOST_BANDS):,} like people"
    return look.drawn(
        "strategies-by-person",
        "People by strategies",
        f"A row is {row}. The darker a cell, the more probable that strategy; a row with several "
        "pale cells is unsure.",
        draw,
        height=0.9 + 0.075 * min(max(map(len, names)), 16) + 0.125 * len(order) if named else 4.5,
    )


def over_training(table: pl.DataFrame) -> Figure:
    """Draw the commonest strategies' shares in each stretch of training, over all conditions."""
    stretches = table.unique(["condition", "first_trial"]).group_by("first_trial", "last_trial")
    sizes = stretches.agg(size=pl.sum("out_of")).sort("first_trial")

    def draw(axes: "Axes") -> None:
        for name, colour, marker in zip(
            worth_drawing(table, MOST_SERIES), look.SERIES, look.MARKERS, strict=False
        ):
            its = table.filter(pl.col("strategy") == name).group_by("first_trial")
            heads = its.agg(heads=(pl.col("share") * pl.col("out_of")).sum())
            line = sizes.join(heads, "first_trial", how="left", maintain_order="left")
            label = " " + look.short([name], 14)[0]
            axes.plot(
                100 * line["heads"] / line["size"],
                marker=marker,
                color=colour,
                label=label,
                markersize=4,
            )
        ticks = [f"{first:,}\N{EN DASH}{last:,}" for first, last, _ in sizes.iter_rows()]
        axes.set_xticks(range(len(ticks)), ticks)
        axes.set(xlabel="Trials", ylabel="People (%)", ylim=(0, None))
        axes.grid(axis="y")
        axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3)

    return look.drawn(
        "strategies-over-training",
        "Strategies in the course of training",
        "Each stretch of trials is classified by itself. Stretches are short, so trust only large "
        "changes. strategies_over_training.csv has the intervals.",
        draw,
        height=3.4,
    )


def by_contrast(table: pl.DataFrame, classified: pl.DataFrame) -> list[Figure]:
    """Draw the contrast trials' accuracy by strategy, and their times by condition if several."""
    common = table.group_by("item").agg(pl.sum("trials")).sort("trials", "item", descending=True)
    items = sorted(common["item"][:MOST_ITEMS], key=lambda item: (" vs " not in item, item))
    keys = [key for key in ("participant", "condition") if key in table.columns]
    found = classified["strategy"].value_counts().sort("count", "strategy", descending=True)
    followed = sorted(found["strategy"][: MOST_SERIES - 1], key=lambda name: (_place(name), name))
    group = pl.col("strategy").cast(pl.Enum([*followed, "the rest"]), strict=False)
    table = table.join(classified.select(*keys, series=group.fill_null("the rest")), keys)
    graded = table["accuracy"].count() > 0
    accuracy = (
        table.group_by("series", row="item")
        .agg(value=100 * pl.mean("accuracy" if graded else "agreement"))
        .sort("series", "row")
    )
    drawn = [
        _dots(
            "accuracy-by-contrast",
            f"{'Accuracy' if graded else 'Choices'} where the strategies part",
            "A row is a type of scenario on which strategies disagree or guess"
            + (", split by whether the one named last chooses the answer" if graded else "")
            + ". A dot is the mean of the people found to follow one strategy.",
            accuracy,
            items,
            "Right (%)" if graded else "Choices like ttb's (%)",
        )
    ]
    if table["rt_ms"].count():
        series = _condition() if "condition" in keys else pl.col("series")
        times = table.group_by(series=series, row="item")
        drawn.append(
            _dots(
                "response-time-by-contrast",
                "Response time where the strategies part",
                "A dot is the geometric mean over people.",
                times.agg(value=pl.col("rt_ms").log().mean().exp() / 1000).sort("series", "row"),
                items,
                "Seconds",
            )
        )
    return drawn
