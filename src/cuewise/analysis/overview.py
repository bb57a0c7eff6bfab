"""The one place that decides which analyses a log gets."""

from importlib import import_module
from importlib.util import find_spec

from cuewise.analysis.findings import Findings
from cuewise.analysis.study import Study
from cuewise.progress import Progress, silent


def assess(study: Study, progress: Progress = silent) -> Findings:
    """Run every analysis that applies."""
    found = Findings()
    for name in ("curves", "learning", "verdicts", "strategies", "scores", "debrief", "contrasts"):
        if find_spec(f"cuewise.analysis.{name}"):
            module = import_module(f"cuewise.analysis.{name}")
            if not hasattr(module, "applies") or module.applies(study):
                found |= (
                    module.findings(study, found) if name == "contrasts" else module.findings(study)
                )
    return found
