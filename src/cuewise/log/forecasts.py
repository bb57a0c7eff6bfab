"""A participant's probabilities, as the columns `p:<option>`."""

import re

import polars as pl

from cuewise.errors import listed, suggestion
from cuewise.log.columns import PROBABILITY
from cuewise.log.hints import flag
from cuewise.log.state import Reading
from cuewise.tables import values
from cuewise.tables.cells import blanked
from cuewise.tables.probabilities import lone_column, says_percent, shares
from cuewise.tables.text import key
from cuewise.tables.values import categories


def forecasts(
    reading: Reading, participant: pl.Series, about: pl.Series
) -> tuple[pl.DataFrame, list[str]]:
    """Read the probabilities, and name the options that they are about."""
    sheet, columns, options = reading.sheet, reading.roles["probability"], reading.options
    if len(columns) == 1:
        chance = _one_column(reading, participant)
        table, names = pl.DataFrame([chance, (1 - chance).alias("")]), _two_options(reading)
    else:
        table = pl.DataFrame(shares(sheet, columns), columns, orient="row").fill_nan(None)
        names = [re.sub(r"(?i)^(p|prob|probability)[:_] *", "", column) for column in columns]
        reading.units["probability"] = "fractions or percent, by each row's sum"
    judged = names
    if about.any() and len(columns) > 1:  # Each row then fills only some of the columns.
        table = pl.DataFrame([blanked(c, values.numbers(sheet, c.name).is_null()) for c in table])
        judged = [
            name for name, cells in zip(names, table.filter(~about), strict=True) if cells.count()
        ]
    if options is not None:
        spelling = {key(option): option for option in options}
        for name in judged:
            if key(name) not in spelling:
                raise reading.refusal(
                    f"column {PROBABILITY}{name} is about no option; {suggestion(name, options)}"
                )
        names = [spelling.get(key(name), name) for name in names]
    if len(set(names if about.any() else map(key, names))) < len(names):
        raise reading.refusal("two columns of probabilities name one option; remove one.")
    table.columns = [PROBABILITY + name for name in names]
    options = list(judged if options is None else options)
    never = [PROBABILITY + option for option in options if judged and option not in names]
    return table.with_columns((pl.first() * 0).alias(name) for name in never), options


def _one_column(reading: Reading, participant: pl.Series) -> pl.Series:
    """Read a lone column on one scale, and refuse it where people seem to have used two."""
    sheet, [column] = reading.sheet, reading.roles["probability"]
    chance, in_percent = lone_column(sheet, column)
    reading.units["probability"] = "in percent" if in_percent else "from 0 to 1"
    if in_percent and not says_percent(sheet, column):
        rows = pl.DataFrame({"chance": chance, "who": participant, "part": sheet.part})
        small = rows.filter(pl.max("chance").over("who", "part") <= 0.01, pl.col("chance") > 0)
        remedy = f"rename it {column}_pct if all of it is in percent"
        if small.height:
            raise reading.refusal(
                f"{column} runs from 0 to 100, but for {listed(small['who'].unique().sort())} it "
                f"never passes 1; put everyone on one scale, or {remedy}."
            )
        if (chance <= 0.1).all():
            rating = f"use {flag('confidence', column)} if it is a rating"
            raise reading.refusal(f"{column} never passes 10; {rating}, or {remedy}.")
    if in_percent and (small_ones := chance.is_between(0, 0.01, "none")).any():
        first = sheet.place(small_ones.arg_true()[0])
        reading.doubts.append(
            f"{column} was read in percent even where it is under 1, as at {first}."
        )
    return chance


def _two_options(reading: Reading) -> list[str]:
    """Name the option that a lone column is about, and the other one.

    `p:rain` says which it is. Any other header is about yes, and the sheet's ways of writing yes
    and no are then brought to one spelling.
    """
    sheet, [column], options = reading.sheet, reading.roles["probability"], reading.options
    stated = list(filter(None, map(reading.column, ("answer", "response"))))
    seen = list(
        options or dict.fromkeys(n for c in stated for n in categories(values.labels(sheet, c)))
    )
    if column.lower().startswith(PROBABILITY):
        first = column[len(PROBABILITY) :].strip()
        others = list({key(name): name for name in seen if key(name) != key(first)}.values())
        if len(others) <= 1:
            return [first, *(others or [f"not {first}"])]
    else:
        meanings = values.truths(pl.Series(seen, dtype=pl.String))
        if options is None or (len(seen) == 2 and not meanings.has_nulls()):
            spelling = {1: "1", 0: "0"} | dict(zip(meanings.reverse(), reversed(seen), strict=True))
            spelling.pop(None, None)
            advice = (
                f", or rename {column} to {PROBABILITY}<option>, after the option it is about. If "
                f"it says how sure people were, use {flag('confidence', column)}"
            )
            said = [values.flags(sheet, c, advice=advice) for c in stated]
            reading.sheet = sheet.having(*(c.replace_strict(spelling, default=None) for c in said))
            return [spelling[1], spelling[0]]
    raise reading.refusal(
        f"{column} alone does not say how likely each option is; give a column "
        f"{PROBABILITY}<option> for each, or use {flag('confidence', column)}."
    )


def likeliest(forecast: pl.DataFrame, kind: pl.Enum) -> pl.Series:
    """Give the option with the highest probability: the earliest, in a tie."""
    options = [option for option in kind.categories if PROBABILITY + option in forecast.columns]
    if not options:
        return pl.repeat(None, forecast.height, dtype=kind, eager=True)
    highest = pl.max_horizontal(PROBABILITY + option for option in options)
    favoured = (pl.when(pl.col(PROBABILITY + o) == highest).then(pl.lit(o, kind)) for o in options)
    return forecast.select(pl.coalesce(favoured)).to_series()


def check_against_responses(reading: Reading, chance: pl.Series, response: pl.Series) -> None:
    """Refuse an option's probability that is mostly high among those who chose the other option."""
    columns = reading.roles["probability"]
    of_others = chance.filter(response != chance.name.removeprefix(PROBABILITY))
    if len(columns) == 1 and (of_others > 0.5).sum() > (of_others < 0.5).sum():
        raise reading.refusal(
            f"{reading.shown('probability')} is high whichever response was given, so it is not "
            "the probability of one option; if it says how sure people were, give it the role "
            f"{flag('confidence', *columns)} instead, or else add --col probability=none."
        )
