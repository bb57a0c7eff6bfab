"""The report's comparisons of conditions, and how a test is worded."""

from collections.abc import Sequence

import polars as pl

from cuewise.analysis.findings import Findings
from cuewise.analysis.study import Study
from cuewise.errors import counted, listed
from cuewise.log.columns import ordinary_trials
from cuewise.report.blocks import Block, Folded, Section, Table
from cuewise.report.wording import Row, both_responses, left_out

ALPHA = 0.05
_MEASURES = {
    "accuracy": ("accuracy", "{:.1%}"),
    "rt_ms": ("response time", "{:,.0f}\N{NO-BREAK SPACE}ms"),
    "effective_share": ("effective trials", "{:.1%}"),
    "strategy": ("strategy", "{:.0%}"),
    "followed_right": ("following right advice", "{:.1%}"),
    "followed_wrong": ("following wrong advice", "{:.1%}"),
    "brier": ("Brier score", "{:.3f}"),
}


def section(study: Study, findings: Findings, shown: Sequence[int]) -> Section | None:
    """Say how many comparisons were made and which found a difference; give each factor a table."""
    if (skipped := findings.details.get("comparisons_skipped")) is None:
        return None
    blocks: list[Block] = []
    headline = ""
    if (tests := findings.tables.get("comparisons")) is not None:
        headline = _headline(tests)
        blocks.append(headline)
        if leavers := findings.details["comparisons_left_out"].height:
            blocks.append(left_out(leavers))
        if not ordinary_trials(study.trials).all():
            blocks.append(
                "Accuracy leaves out the contrast trials, whose answers are given by lot."
            )
        for _, rows in tests.with_row_index("row").group_by("effect", maintain_order=True):
            blocks.append(_table(study, rows, findings.details["comparison_levels"]))
        blocks.append(Folded("The tests", [_details(tests)]))
    for (factor, why), rows in skipped.group_by("effect", "why", maintain_order=True):
        measures = listed(map(_measure, rows.iter_rows(named=True)))
        blocks.append(f"Not compared by {factor}, since {why}: {measures}.")
    title = "Do the conditions differ?"
    return Section(title, blocks, headline, tables=["comparisons"]) if blocks else None


def worded(row: Row) -> tuple[str, str, str]:
    """Word a test's statistic with its degrees of freedom, its p, and its effect size."""
    if row["p"] is None:
        return "", "", ""
    freedom = [_number(row[name], 1) for name in ("df", "df_error") if row[name] is not None]
    statistic = _number(row["statistic"]) + (f" (df {', '.join(freedom)})" if freedom else "")
    size = ""
    if row["effect_size"] is not None:
        value, low, high = (_number(row[name]) for name in ("effect_size", "ci_low", "ci_high"))
        size = f"{row['size_name']} {value} [{low}, {high}]"
    p = _p(row["p"])
    return statistic, f"p {p}" if "<" in p else f"p = {p}", size


def _number(value: float | None, places: int = 2) -> str:
    if value is None:
        return "none"
    if value.is_integer():
        return f"{value:z.0f}"
    return f"{value:.2g}" if 1e-4 <= abs(value) < 0.1 else f"{value:z.{places}f}"


def _p(p: float) -> str:
    return "< .001" if p < 0.001 else f"{p:.{4 if p < 0.1 else 3}f}".removeprefix("0")


def _measure(row: Row) -> str:
    return _MEASURES[row["measure"]][0] + (f" in {row['phase']}" if row["phase"] else "")


def _headline(tests: pl.DataFrame) -> str:
    made = f"{counted(tests.height, 'comparison was', 'comparisons were')} made between conditions"
    clear = tests.filter(pl.col("p_holm") < ALPHA).rows(named=True)
    if not clear:
        return f"{made}; none shows a difference (adjusted p < .05), though one may still exist."
    named = listed(f"{_measure(row)} by {row['effect']}" for row in clear)
    return f"{made}. A difference shows (adjusted p < .05) in {named}."


def _table(study: Study, tests: pl.DataFrame, levels: pl.DataFrame) -> Table:
    levels = levels.filter(pl.col("row").is_in(tests["row"].cast(pl.Int64).implode()))
    names = levels["level"].unique(maintain_order=True).to_list()
    rows = []
    for row in tests.iter_rows(named=True):
        form = _MEASURES[row["measure"]][1]
        cells = {
            level: f"{category or ''} {form.format(value)}".strip()
            for at, level, category, value in levels.iter_rows()
            if at == row["row"]
        }
        typical = (cells.get(name, "") for name in names)
        rows.append([_titled(row), *typical, *map(_unbroken, (_p(row["p_holm"]), worded(row)[2]))])
    caption = "Means over people."
    if "rt_ms" in tests["measure"]:
        caption += " Those of response times are geometric means." + both_responses(study)
    if "strategy" in tests["measure"]:
        caption += " For strategy, the commonest is given with its share."
    if not any(character.isalpha() for character in "".join(names)):
        names = [f"{tests['effect'][0]} {name}" for name in names]
    if len(names) == 2:
        caption += f" A difference is {names[0]} minus {names[1]}."
    header = ["Measure", *names, "Adjusted p", _unbroken("Effect size [95% interval]")]
    return Table(f"By {tests['effect'][0]}", header, rows, caption)


def _details(tests: pl.DataFrame) -> Table:
    rows = [
        [
            _titled(row),
            row["effect"],
            row["test"],
            *map(_unbroken, worded(row)[:2]),
            f"{row['n']:,}",
        ]
        for row in tests.iter_rows(named=True)
    ]
    return Table(
        "Before adjustment",
        ["Measure", "Factor", "Test", "Statistic", "p", "People"],
        rows,
        "Each test is two-sided and takes one factor at a time; Holm's method adjusts p for their "
        "number. Response times are compared as logarithms. For several factors at once, or rank "
        "and permutation tests, run cuewise compare on the report's tables.",
    )


def _titled(row: Row) -> str:
    words = _measure(row)
    return words[0].upper() + words[1:]


def _unbroken(text: str) -> str:
    return text.replace(" ", "\N{NO-BREAK SPACE}").replace("-", "\N{MINUS SIGN}")
