"""`cuewise compare`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from cuewise.cli.file_options import Encoding, NoHeader, SheetName, Where
from cuewise.cli.terminal import say


def compare(
    table: Annotated[Path, Argument(help="A table with a participant column.", metavar="TABLE")],
    measure: Annotated[str, Option(help="The column to compare.", metavar="COLUMN")],
    by: Annotated[
        str | None,
        Option(
            help="The columns that name the conditions, up to three.", metavar="COLUMN[,COLUMN...]"
        ),
    ] = None,
    unit: Annotated[
        str | None,
        Option(help="What to count once, if not each participant.", metavar="COLUMN[,COLUMN...]"),
    ] = None,
    against: Annotated[
        str | None,
        Option(help="Test against a number, or a strategy's accuracy in --task.", metavar="VALUE"),
    ] = None,
    task: Annotated[
        str | None,
        Option("--task", help="The task, if --against names a strategy.", metavar="TASK"),
    ] = None,
    carry_over: Annotated[
        str | None,
        Option(
            help="Test whether people keep this category from their first condition to the next.",
            metavar="CATEGORY",
        ),
    ] = None,
    complete: Annotated[
        bool, Option("--complete", help="Leave out anyone who missed a condition.")
    ] = False,
    with_leavers: Annotated[
        bool, Option("--with-leavers", help="Also count the rows marked as left_early.")
    ] = False,
    where: Where = None,
    encoding: Encoding = None,
    sheet: SheetName = None,
    no_header: NoHeader = False,
    out: Annotated[Path | None, Option(help="Save the results here.", metavar="FILE")] = None,
) -> None:
    """Test whether conditions differ, with effect sizes and their intervals.

    Reads any table that analyze writes, or your own. cuewise sees from the table whether each
    person met every condition or only one. For each effect, read the first test; the others are
    checks on it.
    """
    from cuewise.analysis.comparison.request import Request
    from cuewise.log.tools import read_with_tools
    from cuewise.report.conditions import worded
    from cuewise.tables.writer import staged, write_table

    request = Request(measure, by, unit, against, task, carry_over, complete, with_leavers)
    read = read_with_tools(
        table, where=where, encoding=encoding, sheet=sheet, no_header=no_header, header=[measure]
    )
    results, notes = request.answer(read)
    if out is not None:
        with staged(out, inputs=read.sources) as temporary:
            write_table(results, temporary)
    say([*read.account, *notes])
    for (effect, units), rows in results.group_by("effect", "n", maintain_order=True):
        lines = [(row["test"], *worded(row), row["note"] or "") for row in rows.rows(named=True)]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        say(["", f"{effect} (n = {units:,})"])
        say(f"  {'  '.join(map(str.ljust, line, widths))}".rstrip() for line in lines)
    if out is not None:
        say(["", f"Wrote {out}."])
