"""What a power study found: its tables, in words and as plots."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import cycle
from math import ceil
from pathlib import Path

import numpy as np
import polars as pl

from cuewise.errors import counted
from cuewise.report.charts import SERIES, Axis, Line, Mark, Rule, plot
from cuewise.report.wording import percent
from cuewise.simulation.kinds import LEARNERS
from cuewise.simulation.power.rates import MEASURES, Difference
from cuewise.tables.writer import staged_folder, write_table
from cuewise.task.model import Task

ENOUGH = 0.8
_VERDICTS = {
    "verdicts_right": "final verdicts that are right",
    "masters_stopped": "masters who are stopped",
    "stops_right": "stops that are right",
    "strugglers_flagged": "strugglers flagged half-way",
    "flags_right": "half-way flags that are right",
    "ignored_cues_found": "ignored cues found",
    "named_cues_right": "named cues that are right",
}
_CHANGES = {
    "changes_found": "changes found",
    "both_named": "both strategies named",
    "steady_said_to_change": "steady followers said to change",
}


@dataclass(frozen=True)
class _Grid:
    """Shares in named rows, for some numbers of trials or people."""

    title: str
    across: str
    columns: Sequence[int | str]
    rows: Mapping[str, Sequence[float | None]]
    short_title: str = ""
    """For the plot, where the title would not fit."""

    def lines(self) -> Iterator[str]:
        cells = [[self.across, *map(str, self.columns)]] + [
            [name, *("-" if share is None else percent(share) for share in shares)]
            for name, shares in self.rows.items()
        ]
        first, *widths = (max(map(len, column)) for column in zip(*cells, strict=True))
        yield from ("", self.title)
        for name, *shares in cells:
            yield "  ".join(["", name.ljust(first), *map(str.rjust, shares, widths)])

    def svg(self, name: str) -> str:
        """Plot a line for each row. Sizes tend to double, so they lie on a logarithmic axis."""
        places = np.log(np.array(self.columns, float))
        marks: list[Mark] = [Rule(y=ENOUGH)]
        for (label, shares), colour in zip(self.rows.items(), cycle(SERIES), strict=False):
            marks.append(Line(places, shares, colour=colour, label=label))
        ticks = {place: f"{size:,}" for place, size in zip(places, self.columns, strict=True)}
        across = Axis(self.across.capitalize(), ticks=ticks)
        up = Axis(self.short_title or self.title, 0, 1, percent=True)
        return plot(name, self.title, "", marks, across, up).svg


@dataclass(frozen=True, eq=False, repr=False)
class Power:
    """What `power` found.

    Its `tables` are `verdicts` and `differences`, and where they apply, `strategies` and `changes`.
    """

    tables: dict[str, pl.DataFrame]
    task: Task
    people: int
    sought: Difference
    length: int
    """The length nearest to the task's own, for which true against found strategies are shown."""

    def _grids(self) -> dict[str, _Grid]:
        """Lay out each table that has something to show, under its name."""
        lengths = self.tables["verdicts"]["trials"].to_list()
        across = "trials a condition" if self.task.factors else "trials"
        by_length = {
            "verdicts": ("How often verdicts are right", self._shares("verdicts", _VERDICTS)),
            "strategies": ("How often each strategy is found", self._recovered(lengths)),
            "changes": ("How well a change of strategy is seen", self._shares("changes", _CHANGES)),
        }
        grids = {
            name: _Grid(title, across, lengths, rows)
            for name, (title, rows) in by_length.items()
            if rows
        }
        studies = self.tables["differences"].partition_by("trials")
        rows = {counted(each["trials"][0], "trial"): each["found"].to_list() for each in studies}
        sizes = studies[0]["participants"].to_list()
        short = "How often the difference is found"
        grids["differences"] = _Grid(self._sought, "participants in all", sizes, rows, short)
        return grids

    def _shares(self, name: str, words: Mapping[str, str]) -> dict[str, list[float | None]]:
        if (table := self.tables.get(name)) is None:
            return {}
        return {words[column]: table[column].to_list() for column in words if table[column].count()}

    def _recovered(self, lengths: list[int]) -> dict[str, list[float | None]]:
        if (table := self.tables.get("strategies")) is None:
            return {}
        right = table.filter(pl.col("true") == pl.col("found"))
        shares = {(length, kind): share for length, kind, _, _, share in right.rows()}
        kinds = sorted(set(table["true"]) - set(LEARNERS))
        return {kind: [shares.get((length, kind), 0) for length in lengths] for kind in kinds}

    def _trials_for_changes(self) -> str:
        enough = self.tables["changes"].filter(pl.col("changes_found") >= ENOUGH)
        aim = f"see {percent(ENOUGH)} of the changes of strategy"
        if enough.is_empty():
            return f"None of these lengths is enough to {aim}."
        length, off = enough.select("trials", "median_trials_off").row(0)
        placed = f"Half of those seen are placed within {counted(ceil(off), 'trial')}."
        return f"A length of {counted(length, 'trial')} is enough to {aim}. {placed}"

    @property
    def _sought(self) -> str:
        sought, what = self.sought, MEASURES[self.sought.measure]
        levels = self.task.factors[sought.factor][:2] if sought.factor else ["two groups"]
        between = " and ".join(levels)
        return f"How often a difference of {100 * sought.size:g}{what} between {between} is found"

    def _confusion(self) -> _Grid:
        table = self.tables["strategies"].filter(trials=self.length)
        shares = {(true, named): share for _, true, named, _, share in table.rows()}
        kinds = sorted(set(table["true"]))
        names = sorted(set(table["found"]), key=lambda name: (name not in kinds, name))
        rows = {kind: [shares.get((kind, name)) for name in names] for kind in kinds}
        title = f"True against found strategies, with {counted(self.length, 'trial')}"
        return _Grid(title, "true \\ found", names, rows)

    @property
    def summary(self) -> list[str]:
        """The tables in words, rounded."""
        people = counted(self.people, "simulated person", "simulated people")
        lines = [f"{self.task.title}: {people} at each length."]
        grids = list(self._grids().values())
        if "strategies" in self.tables:
            grids.insert(-1, self._confusion())
        lines += [line for grid in grids for line in grid.lines()]
        studies = self.tables["differences"].filter(trials=self.length)
        enough = studies.filter(pl.col("found") >= ENOUGH)["participants"]
        size = f"{enough[0]:,} people are" if len(enough) else "none of these sizes is"
        aim = f"find it {percent(ENOUGH)} of the time"
        lines.append(f"With {counted(self.length, 'trial')}, {size} enough to {aim}.")
        if "changes" in self.tables:
            lines.append(self._trials_for_changes())
        return lines

    def save(self, folder: str | Path) -> Path:
        """Write each table as `power_<name>.csv` and its plot as `power_<name>.svg`."""
        with staged_folder(folder, kind="power") as staging:
            for name, table in self.tables.items():
                write_table(table, staging / f"power_{name}.csv")
            for name, grid in self._grids().items():
                (staging / f"power_{name}.svg").write_text(grid.svg(name), encoding="utf-8")
        return Path(folder)

    def __repr__(self) -> str:
        return "\n".join(self.summary)
