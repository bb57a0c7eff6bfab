"""The report's section on answers: which are found, and which are taken for another."""

from collections.abc import Sequence

import polars as pl

from cuewise.analysis.answers import commonest_confusions, detection
from cuewise.analysis.findings import Findings
from cuewise.analysis.graded import unit_keys
from cuewise.analysis.multiple_choice import is_multiple_choice, may_be_multiple_choice
from cuewise.analysis.study import Study
from cuewise.errors import counted, listed
from cuewise.log.columns import ordinary_trials
from cuewise.report.blocks import Block, Figure, Section, Table
from cuewise.report.charts import BLUE, GREY, RED, Axis, Boxes, Dots, Line, plot
from cuewise.report.wording import NOTHING, count_of_units, number, percent, rows_by_unit

MOST_IN_GRID, MOST_LISTED, MOST_ERRORS, MOST_DOTS = 10, 15, 6, 500
_LONGEST_COLUMN_NAME = 10
_OF_LETTERS = (
    "This may be a quiz in which an option means something else in each question. If so, these "
    "figures show a liking for an option, and not what to teach."
)


def section(study: Study, findings: Findings, shown: Sequence[int]) -> Section | None:
    """Say which answers the class confuses, over all its answered trials."""
    confusions = findings.tables.get("confusions")
    if confusions is None or confusions["answer"].n_unique() < 2:
        return None
    answers = detection(confusions, []).sort("sensitivity", "answer")
    errors = commonest_confusions(confusions)
    answered = counted(int(answers["trials"].sum()), "answered trial")
    headline = f"There was no error in {answered}."
    if errors.height:
        worst = errors.row(0, named=True)
        headline = (
            f"The commonest error was to choose “{worst['response']}” when the answer was "
            f"“{worst['answer']}”: {counted(worst['trials'], 'time')}, or "
            f"{percent(worst['share'])} of that answer's trials."
        )
    blocks: list[Block] = [headline, _grid(confusions, answers)]
    if answers.height > 2 and errors.height:
        blocks.append(_commonest(errors))
    elif answers.height == 2 and study.units.height > 2:
        blocks.append(
            _both_answers(study, findings.tables["accuracy_by_answer"], answers["answer"])
        )
    blocks.append(_table(study, answers, errors, answered))
    is_quiz = is_multiple_choice(study)
    if is_quiz or may_be_multiple_choice(study):
        blocks.insert(0, _OF_LETTERS)
    return Section(
        "Which answers are confused?",
        blocks,
        headline if errors.height and not is_quiz else "",
        {} if is_quiz else _own_answers(study, confusions, shown),
        tables=["confusions", "accuracy_by_answer"],
    )


def _grid(confusions: pl.DataFrame, answers: pl.DataFrame) -> Figure:
    names = answers["answer"].head(MOST_IN_GRID).to_list()
    cells = (
        confusions.group_by("answer", "response")
        .agg(pl.sum("trials"))
        .select(
            y=pl.col("answer").cast(pl.Enum(names), strict=False).to_physical().cast(float),
            x=pl.col("response").cast(pl.Enum(names), strict=False).to_physical().cast(float),
            share=pl.col("trials") / pl.sum("trials").over("answer"),
        )
        .drop_nulls()
        .sort("y", "x")
    )
    right = cells["x"] == cells["y"]
    marks = []
    # Errors are spread over many cells, so they are shaded more steeply.
    for part, colour, steepness in (
        (cells.filter(right), BLUE, 0.6),
        (cells.filter(~right), RED, 1.5),
    ):
        x, y, share = part["x"], part["y"], part["share"]
        texts = [f"{100 * each:.0f}" if each >= 0.005 else "" for each in share]
        shade = (steepness * share).clip(upper_bound=0.6)
        marks.append(Boxes(x - 0.5, x + 0.5, y - 0.5, y + 0.5, shade, texts, colour=colour))
    columns = rows = names
    if len(names) > 3 and max(map(len, names)) > _LONGEST_COLUMN_NAME:
        columns = [chr(ord("A") + place) for place in range(len(names))]
        rows = [f"{letter}: {name}" for letter, name in zip(columns, names, strict=True)]
    how = "Each row shows what was chosen, in percent of that answer's trials. Blue is right."
    if answers.height > MOST_IN_GRID:
        how += f" These are the {MOST_IN_GRID} answers found least often, of {answers.height:,}."
    across, down = Axis("Response", names=columns), Axis("Answer", names=rows)
    height = min(50, max(24, 170 / len(names)))
    return plot("confusions", "Confusions", how, marks, across, down, row_height=height)


def _commonest(errors: pl.DataFrame) -> Table:
    rows = [
        [f"“{answer}” taken for “{response}”", f"{trials:,}", f"{people:,}"]
        for answer, response, trials, people, _ in errors.head(MOST_ERRORS).iter_rows()
    ]
    return Table("The commonest errors", ["Error", "Times", "People"], rows)


def _both_answers(study: Study, by_answer: pl.DataFrame, names: pl.Series) -> Figure:
    """Draw each person's accuracy on one answer against that on the other."""
    dots = by_answer.filter(answer=names[0]).drop_nulls("specificity")
    how = f"A dot for each of {count_of_units(study, dots.height)}"
    if dots.height > MOST_DOTS:
        how = f"A sample of {MOST_DOTS} out of {count_of_units(study, dots.height)}"
        dots = dots.sample(MOST_DOTS, seed=0)
    return plot(
        "accuracy-on-both-answers",
        "Who leans towards one answer?",
        f"{how}. Someone far from the dashed line does much better on one answer than the other.",
        [
            Line([0, 1], [0, 1], dashed=True, colour=GREY),
            Dots(dots["sensitivity"], dots["specificity"]),
        ],
        Axis(f"Right when it is “{names[0]}”", 0, 1, percent=True),
        Axis(f"Right when it is “{names[1]}”", 0, 1, percent=True),
    )


def _table(study: Study, answers: pl.DataFrame, errors: pl.DataFrame, answered: str) -> Table:
    usual = {
        row["answer"]: f"{row['response']} ({percent(row['share'])})"
        for row in errors.unique("answer", keep="first").iter_rows(named=True)
    }
    rows = [
        [
            row["answer"],
            f"{row['trials']:,}",
            percent(row["sensitivity"]),
            percent(row["specificity"]),
            number(row["d_prime"]),
            number(row["criterion"]),
            usual.get(row["answer"], NOTHING),
        ]
        for row in answers.head(MOST_LISTED).iter_rows(named=True)
    ]
    how = (
        f"This counts {answered}, from every phase. Sensitivity is how often an answer was found, "
        "and specificity how often it was not chosen when it was wrong. d\N{PRIME} is how well it "
        "is told from the rest, where 0 is guessing. The higher the criterion, the slower "
        "people are to choose it."
    )
    if not ordinary_trials(study.trials).all():
        how += " Contrast trials are left out."
    if study.has_chances:
        how += " In this task the cues only make an answer likely, so nobody can always be right."
    if answers.height > MOST_LISTED:
        how += f" These are the {MOST_LISTED} found least often, of {answers.height:,}."
    header = ["Answer", "Trials", "Sensitivity", "Specificity", "d\N{PRIME}", "Criterion"]
    return Table("Each answer against the rest", [*header, "Most often taken for"], rows, how)


def _own_answers(study: Study, confusions: pl.DataFrame, shown: Sequence[int]) -> dict[int, str]:
    """Word each person's commonest errors."""
    person = unit_keys(study).columns
    errors = (
        confusions.select(*person, "answer", "response", "trials")
        .with_columns(of=pl.sum("trials").over(*person, "answer"))
        .filter(pl.col("answer") != pl.col("response"), pl.col("trials") > 1)
        .sort("trials", descending=True, maintain_order=True)
    )
    return {
        unit: "Commonest errors, in any phase: "
        + listed(
            f"“{row['answer']}” taken for “{row['response']}” ({row['trials']:,} of {row['of']:,})"
            for row in rows[:3]
        )
        + "."
        for unit, rows in rows_by_unit(study, errors, shown).items()
    }
