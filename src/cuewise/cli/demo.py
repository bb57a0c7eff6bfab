"""`cuewise demo`."""

from pathlib import Path

from cuewise.cli.analyze import OUT, Out
from cuewise.cli.terminal import say

LOG = Path(__file__).parent.parent / "demo" / "rebuilt_log.csv"
PREFACE = (
    "This log is rebuilt from Tables 2 and 3 of Nesbitt and Kennedy, and gives every count in "
    "them. Their participants' responses are unpublished, so the order of trials, the curves and "
    "the verdicts here say nothing about those people."
)


def demo(out: Out = OUT) -> None:
    """Write a report on an example class of 30."""
    from cuewise.log.reader import as_log
    from cuewise.report.document import analyze

    log = as_log(LOG, checksums=True)
    report = analyze(log, planned=128, title="Platoon formation: an example class", preface=PREFACE)
    page = report.save(out)
    say([PREFACE, "", *report.summary, "", f"Report: {page}"])
