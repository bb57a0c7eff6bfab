"""From a task file's keys to a Task, noting every mistake that lies between the keys."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import product
from math import prod
from pathlib import Path

from cuewise.core.verdicts import Standard
from cuewise.log.columns import ADVICE, FIRST_ESTIMATE, PROBABILITY, RESERVED, condition_name
from cuewise.task.answers import AnswerKey
from cuewise.task.document import Keys, Mistakes, Word, quoted, read_document
from cuewise.task.folder import Folder
from cuewise.task.model import SLOT, Condition, Phase, Rule, Task
from cuewise.task.orders import orders
from cuewise.task.phases import build_phase
from cuewise.task.schema import MOST_CONDITIONS, MOST_TRIALS

BUILT_IN = Path(__file__).parent.parent / "tasks"
WORDING = BUILT_IN / "text.yaml"
_CHANCES = ("chances", "random_chances")


def build_task(keys: Keys, name: str, source: str, folder: Folder, mistakes: Mistakes) -> Task:
    """Build the task, or raise all of its mistakes."""
    options = tuple(map(str, keys.get("options") or ()))
    cues = _named_lists(keys.get("cues"))
    factors = _named_lists(keys.get("conditions"))
    _check_columns(keys, mistakes)
    conditions = _Conditions(keys, AnswerKey(options, cues, mistakes), folder).all()
    task = Task(
        name=name,
        title=str(keys.get("title") or name),
        options=options,
        cues=cues,
        factors=factors,
        conditions={condition.name: condition for condition in conditions},
        orders=orders(factors, keys.get("order") or "rotate") if conditions else (),
        response=keys.get("response") or "choice",
        strategies=tuple(_strategies(keys.get("strategies") or (), cues, mistakes)),
        verdict=_standard(keys.get("verdict"), mistakes),
        consent=str(keys.get("consent") or ""),
        text=_wording(keys.get("text") or {}, mistakes),
        source=source,
        option_media=folder.media(keys.get("option_media"), {"option": options}, "a slot here"),
        files=folder.files,
    )
    if task.orders and task.planned > MOST_TRIALS and task.listable | _by_trials(keys):
        problem = f"a run would have {task.planned:,} trials"
        mistakes.add(keys.at("phases"), f"{problem}; keep it to {MOST_TRIALS:,}.")
    mistakes.check()
    return task


def _by_trials(keys: Keys) -> bool:
    return not any("repeats" in (phase or ()) for phase in (keys.get("phases") or {}).values())


def _named_lists(keys: Keys | None) -> dict[str, tuple[str, ...]]:
    return {str(name): tuple(map(str, names or ())) for name, names in (keys or {}).items()}


class _Conditions:
    """Lays the changes of each combination of levels over the task's own keys."""

    def __init__(self, keys: Keys, key: AnswerKey, folder: Folder) -> None:
        self.keys, self.key, self.folder, self.mistakes = keys, key, folder, key.mistakes
        self.rules: dict[int, tuple[Rule, ...]] = {}

    def all(self) -> list[Condition]:
        factors = {
            name: levels for name, levels in (self.keys.get("conditions") or {}).items() if levels
        }
        if (count := prod(map(len, factors.values()))) > MOST_CONDITIONS:
            problem = f"the factors make {count:,} conditions; keep them to {MOST_CONDITIONS}."
            self.mistakes.stop(self.keys.at("conditions"), problem)
        by_chances = self._by_chances()
        conditions = []
        for levels in product(*factors.values()):
            named = dict(zip(factors, levels, strict=True))
            layers = [
                self.keys,
                *(factors[f][level] or Keys(level.place) for f, level in named.items()),
            ]
            conditions.append(
                self._one({str(f): str(x) for f, x in named.items()}, layers, by_chances)
            )
        return conditions if len(factors) == len(self.keys.get("conditions") or ()) else []

    def _by_chances(self) -> bool | None:
        """Whether the answers come from chances or from rules; None if it is both or neither."""
        layers = layers_of(self.keys)
        ruled = [layer.at("rules") for layer in layers if "rules" in layer]
        drawn = [layer.at(key) for layer in layers for key in _CHANCES if key in layer]
        if ruled and drawn:
            self.mistakes.add(
                max(ruled[0], drawn[0]), "the task has both `rules` and `chances`; keep one."
            )
        for layer in layers:
            if ruled and not drawn and "base_rates" in layer:
                self.mistakes.add(
                    layer.at("base_rates"),
                    "with `rules`, the cues decide how often each option is right; remove `base_rates`.",
                )
        return None if bool(ruled) == bool(drawn) else bool(drawn)

    def _one(
        self, levels: Mapping[str, str], layers: list[Keys], by_chances: bool | None
    ) -> Condition:
        name = condition_name(levels)
        last = {key: value for layer in layers for key, value in layer.items()}
        known = bool(self.key.options and self.key.cues)
        if not last.keys() & {"rules", *_CHANCES}:
            whose = "the task" if by_chances is None else f"the condition {name}"
            self.mistakes.add(layers[0].place, f"{whose} has no answers; add `rules` or `chances`.")
        written = last.get("rules") if known else None
        if written and id(written) not in self.rules:
            self.rules[id(written)] = self.key.rules(written)
        return Condition(
            name,
            levels,
            tuple(self._phases(layers, by_chances)),
            self.rules.get(id(written), ()),
            self.key.chances(layers) if known and last.keys() & set(_CHANCES) else None,
            self.folder.media(last.get("media"), self.key.cues, "a cue") if known else None,
            str(last.get("instructions") or ""),
        )

    def _phases(self, layers: list[Keys], by_chances: bool | None) -> Iterator[Phase]:
        written = self.keys.get("phases") or {}
        changes: list[list[Keys | None]] = [[] for _ in written]
        for layer in layers if written else ():
            for name, keys in (layer.get("phases") or {}).items():
                if (at := self.mistakes.position(name, written, "a phase of the task")) is not None:
                    changes[at].append(keys)
        scenarios = prod(len(levels) for levels in self.key.cues.values())
        for name, some in zip(written, changes, strict=True):
            if None not in some:
                yield build_phase(
                    name, [keys for keys in some if keys], scenarios, by_chances, self.mistakes
                )


def layers_of(keys: Keys) -> list[Keys]:
    """List the task's own keys, and those of every factor's every level."""
    factors = (keys.get("conditions") or {}).values()
    return [keys, *(level for levels in factors for level in (levels or {}).values() if level)]


def _check_columns(keys: Keys, mistakes: Mistakes) -> None:
    """Each cue and factor is a column of the log, and factors and levels also name conditions."""
    factors = keys.get("conditions") or {}
    taken = set(RESERVED)
    for name in (*(keys.get("cues") or ()), *factors):
        lower = name.lower()
        if lower in taken or lower.startswith((PROBABILITY, FIRST_ESTIMATE, ADVICE)):
            problem = f"the log already has a column like {quoted(name)}"
            mistakes.add(
                name.place,
                f"{problem}; choose another name, such as {lower.replace(':', '_')}_type.",
            )
        taken.add(lower)
    for factor, levels in factors.items():
        for name in (factor, *(levels or ())):
            if "=" in name or "," in name:
                mistakes.add(
                    name.place,
                    f"{quoted(name)} is part of a condition's name; write it without `=` or `,`.",
                )


def _strategies(
    written: Sequence[Word], cues: Mapping[str, object], mistakes: Mistakes
) -> Iterator[str]:
    known = [
        *"ttb add wadd bayes ttb_graded bayes_graded matching guess other".split(),
        *(f"cue:{cue}" for cue in cues),
    ]
    for word in written if cues else ():
        if (at := mistakes.position(word, known, "a strategy")) is not None:
            yield known[at]


def _standard(keys: Keys | None, mistakes: Mistakes) -> Standard:
    if not keys or None in keys.values():
        return Standard()
    standard = Standard(**{str(key): x / 100 if x >= 1 else x for key, x in keys.items()})
    if not 0 < standard.floor < standard.mastery < 1 or max(keys.get("mastery", 0), 0) == 1:
        problem = f"floor is {standard.floor:.0%} and mastery {standard.mastery:.0%}"
        mistakes.add(
            keys.place,
            f"{problem}; keep the floor above 0 and under mastery, and mastery under 100%.",
        )
    if not 0 < standard.risk <= 0.5:
        mistakes.add(
            keys.at("risk"), f"risk is {standard.risk:.0%}; keep it above 0 and at most 50%."
        )
    return standard


@cache
def _english() -> dict[str, str]:
    keys = read_document(WORDING.read_text("utf-8"), WORDING.name, Mistakes())
    return {str(key): str(keys[key]) for key in keys}  # type: ignore[index, call-overload]


def _wording(written: Mapping[Word, Word | None], mistakes: Mistakes) -> dict[str, str]:
    text = dict(_english())
    keys = list(text)
    for word, wording in written.items():
        if (at := mistakes.position(word, keys, "a key of `text`")) is None or wording is None:
            continue
        english = text[keys[at]]
        for slot in set(SLOT.findall(wording)) - set(SLOT.findall(english)):
            problem = f"{word} has no {quoted('{' + slot + '}')} to fill in"
            mistakes.add(word.place, f"{problem}; follow the English, {quoted(english)}.")
        text[keys[at]] = str(wording)
    return text
