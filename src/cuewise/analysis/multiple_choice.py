"""Tell a multiple-choice quiz, in which the answer B is a place on the page and not a subject."""

import re

from cuewise.analysis.study import Study

_LETTERED = re.compile(r"(?i)(option |choice |answer )?\(?[a-h]\)?\.?|true|false")


def is_another_tools(study: Study) -> bool:
    """Tell that no task is behind a log. cuewise's own logs have a planned length and feedback."""
    is_own = not study.trials["planned"].has_nulls() and study.taught.any()
    return study.task is None and not is_own


def is_multiple_choice(study: Study) -> bool:
    """Tell whether a log is of questions whose options are only letters, or true and false.

    Experiments also name their categories by letters. But they give feedback, and as a rule they
    have two categories, or show a scenario more than once.
    """
    if not (is_another_tools(study) and all(map(_LETTERED.fullmatch, study.options))):
        return False
    if not study.taught.any():
        return True
    if len(study.options) < 3 or study.trials["scenario"].has_nulls():
        return False
    return not study.trials.select("scenario", unit=study.unit).is_duplicated().any()
