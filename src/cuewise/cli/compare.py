"""`cuewise compare`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from cuewise.cli.reading import Encoding, SheetName, Where
from cuewise.cli.terminal import say


def compare(
    table: Annotated[Path, Argument(help="A table with a participant column.", metavar="TABLE")],
    measure: Annotated[str, Option(help="The numbers or categories to compare.", metavar="COLUMN")],
    by: Annotated[
        str | None, Option(help="Up to three factors.", metavar="COLUMN[,COLUMN...]")
    ] = None,
    unit: Annotated[
        str | None,
        Option(help="What was sampled, if not the participant.", metavar="COLUMN[,COLUMN...]"),
    ] = None,
    against: Annotated[
        str | None,
        Option(help="Test against a number, or a strategy's accuracy in --task.", metavar="VALUE"),
    ] = None,
    task: Annotated[
        str | None, Option("--task", help="The task, for --against a strategy.", metavar="TASK")
    ] = None,
    carry_over: Annotated[
        str | None,
        Option(help="Test whether it carries over to the second condition.", metavar="CATEGORY"),
    ] = None,
    complete: Annotated[
        bool, Option("--complete", help="Leave out participants who lack a cell.")
    ] = False,
    where: Where = None,
    encoding: Encoding = None,
    sheet: SheetName = None,
    out: Annotated[Path | None, Option(help="Save the results here.", metavar="FILE")] = None,
) -> None:
    """Test whether conditions differ, with effect sizes."""
    from cuewise.analysis.comparison.request import comparison
    from cuewise.log.sheets import read_sheet
    from cuewise.log.writer import staged, write_table
    from cuewise.report.contrasts import worded

    read = read_sheet(table, where=where, encoding=encoding, sheet=sheet, header=[measure])
    found = comparison(read, measure, by, unit, against, task, carry_over, complete)
    results = found.tables["comparisons"]
    if out is not None:
        with staged(out, inputs=[table]) as temporary:
            write_table(results, temporary)
    say([*read.account, *found.notes])
    width = max(map(len, results["test"]))
    for (effect, units), rows in results.group_by("effect", "n", maintain_order=True):
        say(["", f"{effect} (n = {units:,})"])
        for row in rows.iter_rows(named=True):
            statistic, p, size = worded(row)
            note = f"  ({row['note']})" if row["note"] else ""
            say([f"  {row['test']:<{width}}  {statistic:<20}  {p:<9}  {size}{note}"])
    if out is not None:
        say(["", f"Wrote {out}."])
