"""The top of the report: how the class is doing, and who needs help with what."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from cuewise.analysis.findings import Findings
from cuewise.analysis.study import Study
from cuewise.analysis.unaided import responded_twice
from cuewise.analysis.verdicts import VERDICTS, neediest_rows
from cuewise.errors import counted, listed
from cuewise.report.blocks import Block, Column, Figure, Folded, People, Section, Standing, Table
from cuewise.report.charts import BLUE, GREY, INK, RED, Axis, Boxes, Mark, Rule, plot
from cuewise.report.wording import (
    NOTHING,
    Row,
    condition_words,
    count_of_units,
    people,
    percent,
    unit_names,
)

MOST_IN_SIGHT, MOST_LISTED, MOST_IN_TERMINAL = 10, 100, 5
MOST_CONDITIONS, MOST_ANSWERS, FEWEST_DRAWN = 24, 3, 5
_BINS = 25


def section(study: Study, findings: Findings, shown: Sequence[int]) -> Section | None:
    """Give the class's state, and count its people by their verdicts."""
    if "verdicts" not in findings.tables:
        return None
    verdicts, state = findings.tables["verdicts"], findings.details["class_state"]
    neediest = _one_row_each(verdicts)
    counts = {name: int((neediest["verdict"] == name).sum()) for name in VERDICTS}
    summary = state["summary"][0] if state.height == 1 else _over_conditions(study, state)
    blocks: list[Block] = [Standing(summary, counts, _how_to_read(study, verdicts))]
    if verdicts["skill"].count() >= FEWEST_DRAWN:
        blocks.append(_skills(study, verdicts.drop_nulls("skill")))
    if state.height > 1:
        blocks.append(_conditions(state, findings.details["teach_again"]))
    tally = "Need help: {intervene:,}. Continue: {continue:,}. Can stop: {stop:,}."
    rows = verdicts[list(shown)].iter_rows(named=True)
    return Section(
        "How is the class doing?",
        blocks,
        f"{summary}\n{tally.format_map(counts)}",
        {unit: _own_state(row) for unit, row in zip(shown, rows, strict=True) if row["trials"]},
        _columns(verdicts),
    )


def _one_row_each(verdicts: pl.DataFrame) -> pl.DataFrame:
    """Keep each person's row of greatest need, with its `unit` and `name`; the neediest first."""
    named = verdicts.with_columns(name=pl.Series(unit_names(verdicts)), unit=pl.int_range(pl.len()))
    return named[neediest_rows(verdicts)]


def _how_to_read(study: Study, verdicts: pl.DataFrame) -> str:
    standard = study.standard
    words = (
        f"Training aims at {percent(standard.mastery)} right. Someone can stop once they are "
        f"clearly above the floor of {percent(standard.floor)}."
    )
    if study.settings.norms is not None:
        words += " Who is behind is judged beside the earlier class."
    if study.has_chances:
        words += (
            " Here the cues only make an answer likely, so skill and verdicts count the likelier "
            "option as right. The other accuracies count what really happened."
        )
    if responded_twice(study).any():
        words += (
            " Where people responded twice, skill and verdicts count the response before advice."
        )
    if verdicts["participant"].is_duplicated().any():
        words += " Each person counts once, by the condition in which they need you most."
    return words


def _over_conditions(study: Study, state: pl.DataFrame) -> str:
    judged = state.filter(pl.col("judged") > 0)
    if judged.is_empty():
        return str(state["summary"][0])
    ends = dict.fromkeys(percent(end) for end in judged["forecast"].sort()[[0, -1]])
    words = (
        f"The forecast is under the floor for {judged['under_floor'].sum():,} of "
        f"{count_of_units(study, int(judged['judged'].sum()))}. The middle person's forecast is "
        f"{' to '.join(ends)}, by condition."
    )
    if missing := state.filter("misses_standard")["condition"].sort().to_list():
        where = listed((f"“{condition_words(name)}”" for name in missing), 3)
        if len(missing) == state.height:
            where = "every condition"
        return f"The class as a whole falls short of the standard in {where}. {words}"
    return words


def _conditions(state: pl.DataFrame, teach_again: pl.DataFrame) -> Table:
    rows = []
    for row in state.sort("condition").head(MOST_CONDITIONS).iter_rows(named=True):
        answers = teach_again.filter(condition=row["condition"]).select("answer", "accuracy")
        named = [f"“{answer}” ({percent(accuracy)})" for answer, accuracy in answers.iter_rows()]
        rows.append(
            [
                condition_words(row["condition"]),
                " of ".join(f"{count:,}" for count in sorted({row["judged"], row["people"]})),
                percent(row["forecast"]),
                f"{row['under_floor']:,}",
                listed(named, MOST_ANSWERS) or NOTHING,
            ]
        )
    how = (
        "Only people far enough along for a forecast count. The answers to go over are under the "
        "floor in the later half of training so far."
    )
    if state.height > MOST_CONDITIONS:
        how += f" These are the first {MOST_CONDITIONS} of {state.height:,} conditions."
    header = ["Condition", "People", "Middle forecast", "Under the floor", "To go over"]
    return Table("Each condition", header, rows, how)


def _skills(study: Study, verdicts: pl.DataFrame) -> Figure:
    edges, floor = np.linspace(0, 1, _BINS + 1), study.standard.floor
    marks: list[Mark] = []
    bottom = np.zeros(_BINS)
    for verdict, colour in zip(VERDICTS, (RED, GREY, BLUE), strict=True):
        if len(skills := verdicts.filter(verdict=verdict)["skill"]):
            top = bottom + np.histogram(skills, edges)[0]
            left, right = edges[:-1] + 0.002, edges[1:] - 0.002
            marks.append(Boxes(left, right, bottom, top, colour=colour, label=verdict))
            bottom = top
    marks.append(Rule(x=floor, colour=INK, label="floor"))
    lowest = min(edges[np.flatnonzero(bottom)[0]], floor - 0.05)
    return plot(
        "skills",
        "Skill now",
        f"The accuracy to expect now of each of {count_of_units(study, verdicts.height)}, going "
        "by their training.",
        marks,
        Axis("Skill", np.floor(10 * lowest) / 10, 1, percent=True),
        Axis("People", low=0, whole=True),
        height=120,
    )


def _columns(verdicts: pl.DataFrame) -> list[Column]:
    skill = "The accuracy to expect of them now, allowing for how hard their scenarios were."
    forecast = "The accuracy to expect over the last quarter of their planned training."
    return [
        Column("Skill", verdicts["skill"], "{:.0%}", skill),
        Column("Forecast", verdicts["forecast"], "{:.0%}", forecast),
    ]


def _own_state(row: Row) -> str:
    skill, forecast = (
        f"{percent(row[f'{name}_low'])} to {percent(row[f'{name}_high'])}"
        for name in ("skill", "forecast")
    )
    words = (
        f"After {counted(row['trials'], 'trial')} of training, skill is probably {skill}, and the "
        f"forecast {forecast} (90% intervals)."
    )
    if row["verdict"] != "stop" and row["meter"] < row["threshold"]:
        words += f" The mastery meter is at {row['meter']:,.0f} of {row['threshold']:,.0f}."
    return words


def help_section(study: Study, findings: Findings, shown: Sequence[int]) -> Section | None:
    """List those who need the instructor, the neediest first."""
    if "verdicts" not in findings.tables:
        return None
    needy = _one_row_each(findings.tables["verdicts"]).filter(verdict="intervene")
    units = needy["unit"].head(MOST_LISTED).to_list()
    how = "The neediest come first. The small line is their accuracy, first trial to last."
    blocks: list[Block] = (
        [how, People(units[:MOST_IN_SIGHT])] if units else [_why_nobody_is_listed(findings)]
    )
    if later := units[MOST_IN_SIGHT:]:
        title = f"The next {people(len(later))}"
        if needy.height > MOST_LISTED:
            title += f"; the table of everyone has all {needy.height:,}"
        blocks.append(Folded(title, [People(later)]))
    first = needy.head(MOST_IN_TERMINAL).select("name", "reason")
    lines = [f"  {who}: {why}" for who, why in first.iter_rows()]
    if needy.height > first.height:
        lines.append(f"  and {needy.height - first.height:,} more.")
    return Section("Who needs help, and with what?", blocks, "\n".join(lines), tables=["verdicts"])


def _why_nobody_is_listed(findings: Findings) -> str:
    state = findings.details["class_state"]
    if not state["judged"].sum():
        return "Nobody has had enough training to tell who needs help."
    if state["misses_standard"].any():
        return "Nobody stands out from the rest: it is the class as a whole that needs help."
    return "Nobody stands out as needing help so far."
