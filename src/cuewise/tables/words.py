"""The words with which people and programs write yes, no, nothing and the like."""

from cuewise.tables.text import key

YES = ("1", "true", "t", "yes", "y", "on", "wahr", "vrai", "verdadero", "ja", "oui")
NO = ("0", "false", "f", "no", "n", "off", "falsch", "faux", "falso", "nein", "non")
RIGHT = (*YES, "+1", "correct", "right", "pass", "✓")
WRONG = (*NO, "incorrect", "wrong", "fail", "✗")

NOTHING = ("na", "n/a", "#n/a", "<na>", "nan", "null", "undefined")
"""What programs write in an empty cell."""
NO_NUMBER = (*NOTHING, "none", ".", "-", "[]")
"""What they write where a number is missing. In a column of names, these may be real names."""
NOT_MARKED = ("requires grading", "not yet graded", "needs grading")
"""What a learning platform writes for an essay that waits to be marked."""
TOTALS = (
    *("total", "totals", "grand total", "sum", "mean", "median", "average", "avg"),
    *("total correct", "total right"),
    *("overall average", "group average", "class average", "class mean"),
)
TOPICS = ("topic", "topics", "skill", "category")
"""The label of a row that says what each question is about."""
TOPIC_HEADERS = ("topic", "topicname", "topicid")
"""The headers of a column that says so, as `letters` gives them."""
SKIPPED = "-"
"""What it writes for a question that was left out."""
FULL_MARKS = ("out of", "points possible", "possible points", "maximum", "max points", "max marks")
ANSWER_KEY = ("key", "answer key", "answer", "answers", "correct answer", "correct answers")
"""The labels of a row that holds each question's answer."""


def yes_or_no(text: str) -> bool | None:
    """Read a word as yes or no. Any other word gives None.

    >>> yes_or_no(" TRUE"), yes_or_no("0.0"), yes_or_no("left")
    (True, False, None)
    """
    word = key(text)
    return word in YES if word in YES or word in NO else None
