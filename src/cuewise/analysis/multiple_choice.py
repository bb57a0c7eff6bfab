"""Tell a multiple-choice quiz, in which the answer B is a place on the page and not a subject."""

import re

from cuewise.analysis.study import Study

_LETTERED = re.compile(r"(?i)(option |choice |answer )?\(?[a-h]\)?\.?|true|false")


def is_another_tools(study: Study) -> bool:
    """Tell that no task is behind a log. cuewise's own logs have a planned length and feedback."""
    is_own = not study.trials["planned"].has_nulls() and study.taught.any()
    return study.task is None and not is_own


def is_multiple_choice(study: Study) -> bool:
    """Tell a log without feedback whose options are only letters, or true and false."""
    return _has_lettered_options(study) and not study.taught.any()


def may_be_multiple_choice(study: Study) -> bool:
    """Tell a log with three lettered options or more, in which no scenario comes back.

    With feedback, the letters may as well name categories. So they still count as answers, and
    someone who always misses one cannot stop.
    """
    if len(study.options) < 3 or not _has_lettered_options(study):
        return False
    return not study.trials["scenario"].has_nulls() and not study.repeats_scenarios


def _has_lettered_options(study: Study) -> bool:
    return is_another_tools(study) and all(map(_LETTERED.fullmatch, study.options))
