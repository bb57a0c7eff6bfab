"""The report's section on a team: where it lost its information, and its cases one by one."""

from collections.abc import Iterator, Mapping, Sequence

import polars as pl

from cuewise.analysis.debrief import STEPS
from cuewise.analysis.findings import Findings
from cuewise.analysis.study import Study
from cuewise.errors import counted
from cuewise.log.columns import PROBABILITY
from cuewise.report import debrief_figures as figures
from cuewise.report.blocks import Block, Folded, Section, Table
from cuewise.report.debrief_figures import SOURCES
from cuewise.report.wording import percent

MOST_REPLAYED = 240
_MOST_EVALUATORS = 100
_SCORES = "Brier", "Log loss", "Verified certainty", "Hits"
_MEANS = pl.col("brier", "log_loss", "verified_certainty", "hit").mean()


def section(study: Study, found: Findings, shown: Sequence[int]) -> Section | None:
    """Debrief a team; or several, taken together."""
    tables = found.tables
    if "team_estimates" not in tables:
        return None
    estimates, reports = tables["team_estimates"], tables.get("team_reports")
    teams, days = estimates["team"].n_unique(), estimates["day"].n_unique()
    headline = f"{counted(teams, 'team')}, {counted(days, 'day')}."
    blocks: list[Block] = []
    if (losses := tables.get("team_losses")) is not None:
        headline += f" {_worst(losses)}"
        blocks.append(figures.losses(losses))
    blocks += figures.sources(estimates, reports)
    if reports is not None:
        blocks.append(figures.observers(reports))
    blocks += [_sources(estimates), _evaluators(tables["team_evaluators"])]
    if reports is not None:
        blocks.append(Folded("Replay a case", list(_replays(estimates, reports))))
    return Section("The team's debrief", [f"{headline}{_simulated(study)}", *blocks], headline)


def _simulated(study: Study) -> str:
    table = study.log.table
    if "simulated" not in table.columns:
        return ""
    simulated = table.filter(pl.col("simulated") == 1)["participant"].n_unique()
    return f" Simulated members: {simulated} of {table['participant'].n_unique()}."


def _worst(losses: pl.DataFrame) -> str:
    added = losses.filter(pl.col("step") != "cues").group_by("step").agg(pl.mean("added"))
    step, most = added.sort("added", "step").row(-1)
    return f"Most information was lost in {STEPS[step].lower()}, adding {most:.2f} to the log loss."


def _number(value: float | None) -> str:
    return percent(None) if value is None else f"{value:.3f}"


def _scores(brier: float, loss: float, certainty: float, hits: float) -> list[str]:
    return [*map(_number, (brier, loss, certainty)), percent(hits)]


def _sources(estimates: pl.DataFrame) -> Table:
    means = estimates.group_by("condition", "source", maintain_order=True).agg(_MEANS)
    return Table(
        "Each source's scores",
        ["Condition", "Source", *_SCORES],
        [[name, SOURCES[source], *_scores(*rest)] for name, source, *rest in means.iter_rows()],
        "Judge by Brier or log loss, where lower is better. Own chances is Dodson's rule on each "
        "evaluator's table. The pooled estimate is the mean of the evaluators' probabilities.",
    )


def _evaluators(evaluators: pl.DataFrame) -> Table:
    columns = "participant", "condition", "first_agreement", "agreement"
    shown = evaluators.select(*columns, "brier", "log_loss", "verified_certainty", "hit_rate")
    return Table(
        "Each evaluator",
        ["Evaluator", "Condition", "Agreement at first", "At last", *_SCORES],
        [
            [who, where, _number(first), _number(last), *_scores(*rest)]
            for who, where, first, last, *rest in shown.head(_MOST_EVALUATORS).iter_rows()
        ],
        "Agreement of the evaluator's table with the true chances: 1 is perfect. Equal chances "
        "already agree fairly well, so judge by the change.",
    )


def _replays(estimates: pl.DataFrame, reports: pl.DataFrame) -> Iterator[Block]:
    cases = estimates.unique(["team", "grouping"], maintain_order=True)
    if cases.height > MOST_REPLAYED:
        yield f"These are the latest {MOST_REPLAYED}; the tables beside the report hold all."
    cases = cases.sort("day", maintain_order=True).tail(MOST_REPLAYED)
    latest = pl.col("day") >= cases["day"].min()
    by_case = [
        table.filter(latest).partition_by("team", "grouping", as_dict=True)
        for table in (reports, estimates)
    ]
    several = estimates["team"].n_unique() > 1
    for (day, condition), today in cases.group_by("day", "condition", maintain_order=True):
        replays = [
            Folded(
                f"Team {team}, grouping {number}" if several else f"Grouping {number}",
                _replay(*(tables.get((team, number), pl.DataFrame()) for tables in by_case)),
            )
            for team, number in today.select("team", "grouping").iter_rows()
        ]
        yield Folded(f"Day {day} ({condition})", replays)


def _replay(reports: pl.DataFrame, estimates: pl.DataFrame) -> list[Block]:
    options = [name for name in estimates.columns if name.startswith(PROBABILITY)]
    given = [
        [_who(row), *(percent(row[name]) for name in options)]
        for row in estimates.iter_rows(named=True)
    ]
    read = [
        [
            row["cue"],
            row["record"] or "none",
            f"{row['favoured']} ({percent(row['confidence'])})" if row["favoured"] else "none",
            row["level"],
            percent(row["verified_certainty"]),
        ]
        for row in reports.iter_rows(named=True)
    ]
    return [
        Table("From record to report", ["Cue", "Record", "Report", "Truth", "Given to it"], read),
        Table("The estimates", ["By", *(name[len(PROBABILITY) :] for name in options)], given),
        f"The answer: {estimates['answer'][0]}.",
    ]


def _who(row: Mapping[str, str]) -> str:
    if row["source"] == "aided":
        return f"{row['participant']}: own chances"
    return row["participant"] or SOURCES[row["source"]]
