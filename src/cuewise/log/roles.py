"""Which column plays which role: as the user says, by its own name, or by a usual name for it."""

from collections.abc import Collection, Mapping, Sequence
from itertools import chain

import polars as pl

from cuewise.errors import UsageError, suggestion
from cuewise.log.columns import ALWAYS, PROBABILITY
from cuewise.log.hints import Roles, ambiguous, flag
from cuewise.log.state import Reading
from cuewise.log.times import UNIT
from cuewise.tables.cells import keys
from cuewise.tables.contents import has_values
from cuewise.tables.guessing import columns_named
from cuewise.tables.sheet import Sheet
from cuewise.tables.text import letters
from cuewise.tables.values import truths, without
from cuewise.tables.words import NO_NUMBER

Columns = Mapping[str, str | Sequence[str]] | None

NO_COLUMN = "none"
"""Says that no column plays a role, as in `--col trial=none`."""
SYNONYMS = {
    "participant": (
        "participantid participantnr participantno participantnumber participantcode subject "
        "subjectid subjectnr subjectno subjectnum subjectnumber subjectcode subj subjid subjno "
        "subjnr subno subid sub ppt ppn pp vp vpn trainee traineeid student studentid learner "
        "person personid judge forecaster respondent participante proband teilnehmer sujet",
        "prolificpid prolificid participantpublicid workerid pid sid userid user learnerid "
        "anonstudentid",
        "id runid username",
        "studentname learnername fullname",
        "email emailaddress",
        "player",
    ),
    "trial": ("trialnumber trialnum trialnr trialno trialn ntrial trialindex trialcount orderid",),
    "scenario": (
        "scenarioid scenarionumber stimulus stimulusid stimulusnum stimulusnumber stimulusname "
        "stim stimid stimnum",
        "item itemid problem problemid situation",
        "stimfile stimulusfile image imagefile picture question questionid claim",
        "case caseid",
        "questionname problemname exercise",
    ),
    "cues": (),
    "response": (
        "resp choice chosen decision participantresponse subjectresponse responsekey",
        "keypress keypressed buttonpressed responsekeys action selection selected",
        "key button",
    ),
    "correct": ("iscorrect wascorrect responsecorrect corr cor", "accuracy acc", "result outcome"),
    "points": (),
    "answer": (
        "correctanswer correctresponse correctresp correctkey correctchoice correctoption "
        "correctans corrans corrresp corresp corrkey cresp answerkey rightanswer trueanswer",
        "outcome groundtruth",
    ),
    "rt": (
        "responsetime responsetimes reactiontime reactiontimes rts",
        "latency responselatency resptime",
    ),
    "probability": (),
    "confidence": (),
    "first": (),
    "advice": (),
    "phase": (),
    "condition": (),
}
"""Each role's other names, as `letters` gives them. Names in an earlier group win."""
KNOWN = frozenset(
    {*SYNONYMS, *map(letters, ALWAYS)}
    | {name for groups in SYNONYMS.values() for name in " ".join(groups).split()}
    | {"experimentname", "session", "block", "onset", "duration", "trialtype"}
)
_ONLY_GIVEN = ("cues", "points")
_OUTCOMES = ("response", "correct", "answer", "rt", "probability", "confidence", "first", "advice")


def asked(columns: Columns) -> Roles:
    """Check the roles that the user gave."""
    given: Roles = {}
    for name, headers in (columns or {}).items():
        role = {"cue": "cues", "rt_ms": "rt"}.get(str(name).lower(), str(name).lower())
        if role not in SYNONYMS:
            raise UsageError(f"--col {name}: there is no such role; {suggestion(role, SYNONYMS)}")
        parts = headers.split(",") if isinstance(headers, str) else headers
        given[role] = list(map(str, parts if isinstance(parts, Collection) else [parts]))
    return given


def assign(reading: Reading) -> None:
    """Find each role's columns. A role that no column plays gets an empty list."""
    sheet, roles = reading.sheet, reading.roles
    for role, headers in reading.given.items():
        nothing = headers == [NO_COLUMN] and not sheet.find(NO_COLUMN)
        roles[role] = [] if nothing else sheet.columns(headers)
    reserved = _reserved(reading)
    if forecasts := [c for c in sheet.raw.columns if c.lower().startswith(PROBABILITY)]:
        roles.setdefault("probability", forecasts)
    for role in [role for role in SYNONYMS if role not in (*roles, *_ONLY_GIVEN)]:
        own = (role == "rt" and sheet.find("rt_ms")) or sheet.find(role)
        everywhere = role != "rt" or all(own in part.columns for part in sheet.parts)
        if own and own not in reserved and everywhere and _suits(reading, role, own):
            roles[role] = [own]
    if not reading.is_own:
        roles |= reading.tool.roles(sheet, roles) | roles
        for role in SYNONYMS:
            if role not in (*roles, *_ONLY_GIVEN) and (
                columns := _by_synonym(reading, role, reserved)
            ):
                roles[role] = columns
            if role == "correct" and role not in reading.given:
                _check_correct(reading)
        _check_probability(reading)
        _check_participant(reading)
    reading.roles = {role: roles.get(role, []) for role in SYNONYMS}


def _reserved(reading: Reading) -> set[str]:
    """Name the columns that are cues, factors or given outcomes, whatever they are called."""
    task_cues = reading.vocabulary.cues if reading.vocabulary else ()
    own = reading.between("condition", "phase") + reading.between("scenario", "response")
    given = [reading.roles.get(role, []) for role in (*_OUTCOMES, *_ONLY_GIVEN)]
    named = filter(None, map(reading.sheet.find, (*task_cues, *reading.tool.misnamed)))
    return {*own}.difference(ALWAYS).union(named, *given)


def _by_synonym(reading: Reading, role: str, reserved: Collection[str]) -> list[str]:
    sheet = reading.sheet
    guessed = (columns for role, columns in reading.roles.items() if role not in reading.given)
    taken = set(reserved).union(*guessed)

    def plain(column: str) -> str:
        name = UNIT.sub("", column) if role == "rt" else column
        return letters(name).removeprefix(reading.tool.prefix)

    def suits(column: str) -> bool:
        return column not in taken and _suits(reading, role, column)

    columns = columns_named(sheet, (role, *SYNONYMS[role]), suits, plain)
    if len(columns) > 1 and role not in ("trial", "rt"):
        texts = pl.DataFrame([sheet.text(column) for column in columns])
        if any(cells.n_unique() < texts.n_unique() for cells in texts):
            raise ambiguous(sheet, role, columns)
    # One file may have `rt_s` where another has `rt_ms`.
    by_file = role == "rt" and any(not {*columns[:1]} <= {*part.columns} for part in sheet.parts)
    return columns if by_file else columns[:1]


def _suits(reading: Reading, role: str, column: str) -> bool:
    """Tell whether a column that has a role's name also holds what the role needs."""
    sheet = reading.sheet
    if not has_values(sheet, column):
        return letters(column) == "response" and "correct" not in sheet.raw.columns
    if role == "trial":
        start = sheet.tidy(sheet.raw[column].head(200)).drop_nulls()
        return 2 * start.str.contains("[0-9]").sum() > len(start)
    if role == "correct" and letters(column) in ("result", "outcome"):  # Or it is what happened.
        return {"correct", "incorrect"} <= _values(sheet, column)
    if role == "correct" and letters(column) != role:  # OpenSesame's `acc` is a percentage.
        return _share_of_flags(sheet, column) > 0.6 and "100" not in _values(sheet, column)
    if role in ("confidence", "first", "advice") and column in chain(*reading.roles.values()):
        return False
    if role == "first" and "advice" not in reading.given and not sheet.find("advice"):
        return False  # It may be the first of two things to choose from.
    if role in ("first", "advice"):
        options = [c for name in ("response", "answer") for c in reading.roles.get(name, ())]
        return _values(sheet, column) <= set().union(*(_values(sheet, c) for c in options))
    if letters(column) == "action":  # A platform's may be the same in every row.
        return sheet.raw[column].n_unique() > 1
    if letters(column) == "id":  # It may number the rows.
        return sheet.raw[column].n_unique() < sheet.raw.height
    return True


def _check_correct(reading: Reading) -> None:
    """Take a column called `correct` for the answers if it holds responses, and not 1 and 0."""
    sheet, roles = reading.sheet, reading.roles
    column = "".join(roles.get("correct", ()))
    if letters(column) != "correct" or "answer" in roles:
        return
    marks = _values(sheet, column)
    if marks <= {"0", "1"}:
        return
    others = roles.get("response") or [other for other in sheet.raw.columns if other != column]
    shared = marks & set().union(*(_values(sheet, other) for other in others))
    if 2 * len(shared) > len(marks) and _share_of_flags(sheet, column) < 0.9:
        roles["answer"] = roles.pop("correct")
    elif roles.get("response") and shared == marks and len(marks) == 2 and not marks & {"0", "1"}:
        raise reading.refusal(could_be_the_answer(column))


def could_be_the_answer(column: str) -> str:
    """Ask what a column of marks holds, whose values are those of the responses."""
    return (
        f"column {column} has the same values as the responses, so it could be the answer, or say "
        f"whether they were right; add {flag('answer', column)} or {flag('correct', column)}."
    )


def _check_participant(reading: Reading) -> None:
    """On a learning platform, `subject` is what is taught, and another column names the people."""
    sheet, columns = reading.sheet, reading.roles.get("participant", [])
    if "participant" not in reading.given and list(map(letters, columns)) == ["subject"]:
        for other in columns_named(sheet, ["userid user username learnerid studentname email"]):
            if sheet.raw[other].n_unique() > sheet.raw[columns[0]].n_unique():
                raise ambiguous(sheet, "participant", [other, *columns])


def _check_probability(reading: Reading) -> None:
    """Beside a choice among named options, `probability` is a chance of reward or a confidence."""
    sheet, roles = reading.sheet, reading.roles
    if "probability" in reading.given or not roles.get("response"):
        return
    if list(map(letters, roles.get("probability", ()))) == ["probability"]:
        options = _values(sheet, (roles.get("answer") or roles["response"])[0])
        if truths(pl.Series(list(options), dtype=pl.String)).has_nulls():
            del roles["probability"]


def _values(sheet: Sheet, column: str) -> set[str]:
    return set(keys(without(sheet.distinct(column).texts, NO_NUMBER)).drop_nulls())


def _share_of_flags(sheet: Sheet, column: str) -> float:
    distinct = sheet.distinct(column)
    texts = without(distinct.texts, NO_NUMBER).replace("-1", "0")
    return distinct.in_rows(truths(texts)).count() / max(distinct.in_rows(texts).count(), 1)
