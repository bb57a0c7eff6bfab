"""Reading a column's values as names, numbers, or yes and no."""

from collections.abc import Sequence

import polars as pl

from cuewise.core.arrays import NONE, Ints
from cuewise.errors import suggestion
from cuewise.tables.cells import blanked, keys, looked_up
from cuewise.tables.sheet import Sheet
from cuewise.tables.text import FULL_WIDTH, key
from cuewise.tables.words import NO_NUMBER, NOTHING, RIGHT, WRONG, yes_or_no

_PRESENCE = {"present": True, "absent": False}


def without(texts: pl.Series, marks: Sequence[str]) -> pl.Series:
    """Empty the texts whose key is one of `marks`."""
    return blanked(texts, keys(texts).is_in(list(marks))) if marks else texts


def as_enum(texts: pl.Series) -> pl.Series:
    """Make an Enum whose names are in their natural order."""
    return texts.cast(pl.Enum(in_order(texts)))


def in_order(texts: pl.Series) -> pl.Series:
    """Sort the different texts, numbers as numbers and `p2` before `p10`."""
    text = pl.col("text")
    stem = text.str.strip_chars_end("0123456789")
    order = text.cast(pl.Float64, strict=False), stem.str.to_lowercase(), text.str.len_bytes(), text
    different = texts.drop_nulls().unique(maintain_order=True)  # They are often sorted already.
    return different.to_frame("text").sort(order, nulls_last=True).to_series()


def commonest(texts: pl.Series, rows: Ints) -> pl.Series:
    """Respell the texts that share a key as the one that most rows have."""
    table = pl.DataFrame({"text": texts, "rows": rows, "key": keys(texts)})
    table = table.with_columns(pl.col("rows").sum().over("text"))
    best = pl.col("text").sort_by("rows", "text", descending=True).first().over("key")
    return table.select(best).to_series()


def spelled(
    sheet: Sheet, column: str, texts: pl.Series, allowed: Sequence[str], what: str
) -> pl.Series:
    """Give a column's distinct texts the task's spelling, and refuse one that the task lacks."""
    spelling = {key(name): name for name in allowed}
    meanings = [_PRESENCE.get(key(name), yes_or_no(name)) for name in allowed]
    if len(allowed) == 2 and set(meanings) == {True, False}:
        # A spreadsheet turns `true` into TRUE, and a script turns it into 1.
        for name, yes in zip(allowed, meanings, strict=True):
            spelling = dict.fromkeys(("1", "true") if yes else ("0", "false"), name) | spelling
    known = keys(texts).replace_strict(spelling, default=None, return_dtype=pl.String)
    distinct = sheet.distinct(column)
    if (row := distinct.first(known.is_null() & without(texts, NOTHING).is_not_null())) is not None:
        wrong = texts[distinct.codes[row]]
        raise sheet.fault(row, column, f", which is not {what}; {suggestion(wrong, allowed)}")
    return known


def among(sheet: Sheet, column: str, allowed: Sequence[str], what: str) -> pl.Series:
    """Read a column as an Enum of the allowed names."""
    distinct = sheet.distinct(column)
    known = spelled(sheet, column, distinct.names, allowed, what)
    return distinct.in_rows(known.cast(pl.Enum(allowed)))


def labels(
    sheet: Sheet, column: str, *, fold: bool = True, empty: Sequence[str] = NOTHING
) -> pl.Series:
    """Read names as an Enum in their natural order. `fold` merges those that differ in case."""
    distinct = sheet.distinct(column)
    texts = distinct.names_without(empty)
    if fold and distinct.varies_in_case:
        texts = commonest(texts, distinct.tallies)
    return distinct.in_rows(as_enum(texts)).alias(column)


def categories(cells: pl.Series) -> pl.Series:
    """Give an Enum column's names."""
    names: pl.Series = cells.dtype.categories  # type: ignore[attr-defined]
    return names


def codes_of(cells: pl.Series) -> Ints:
    """Give an Enum column's codes, with NONE where it is empty."""
    physical = cells.to_physical()
    if physical.has_nulls():
        physical = physical.cast(pl.Int32).fill_null(NONE)
    return physical.to_numpy()


def from_codes(codes: Ints, names: pl.Series | Sequence[str]) -> pl.Series:
    """Make an Enum column, empty where the code is NONE."""
    rows, kind = pl.Series(codes), pl.Enum(names)
    return looked_up(kind.categories.cast(kind), blanked(rows, pl.Series(codes == NONE)))


def parsed(sheet: Sheet, column: str, *, whole: bool = False) -> tuple[pl.Series, int | None]:
    """Read a column as numbers as far as it goes; also give the first row that holds none.

    With `whole`, they are integers if they all can be.
    """
    narrowed = whole_if_possible if whole else lambda numbers: numbers
    cells = sheet.raw[column]
    coded = isinstance(cells.dtype, pl.Categorical)
    written = sheet.distinct(column).texts if coded else cells
    if cells.dtype.is_numeric() or (written.dtype == pl.String and not sheet.decimal_comma):
        # Most columns are plain numbers. A lazy frame casts them on all cores.
        cast = written.to_frame().lazy().cast(pl.Float64, strict=False)
        read = cast.collect().to_series().rechunk()
        finite = read.is_finite().all()
        if _unread_are_empty(written, read) and (finite or not read.is_infinite().any()):
            read = narrowed(read if finite else read.fill_nan(None))
            return (sheet.distinct(column).in_rows(read) if coded else read), None
    distinct = sheet.distinct(column)
    texts = (
        without(distinct.texts, NO_NUMBER).str.replace_many(FULL_WIDTH).str.replace("\u2212", "-")
    )
    plain = texts.str.replace_all(r"[\s'\u2019]([0-9]{3})", "$1").str.strip_suffix("%")
    read = _with_points(sheet, column, plain.str.strip_chars()).cast(pl.Float64, strict=False)
    unread = texts.is_not_null() & ~read.is_finite().fill_null(False)
    return distinct.in_rows(narrowed(read)).alias(column), distinct.first(unread)


def _unread_are_empty(written: pl.Series, read: pl.Series) -> bool:
    """Tell whether each cell that gave no number says that there is none, as R's `NA` does."""
    if read.count() == written.count():
        return True
    return not without(written.filter(read.is_null()).unique(), NO_NUMBER).count()


def _with_points(sheet: Sheet, column: str, texts: pl.Series) -> pl.Series:
    """Settle, from the whole column, whether its commas and points mark decimals or thousands."""
    whole = texts.filter(texts.str.contains(r"^-?[0-9]+$")).cast(pl.Float64).abs()
    beside_hundreds = bool((whole >= 100).any() and (whole < 1000).all())  # As 1,020 beside 980.
    for mark, other in (",", "."), (".", ","):
        marked = texts.filter(texts.str.contains(mark, literal=True))
        grouped = rf"^-?[1-9][0-9]{{0,2}}([{mark}][0-9]{{3}})+([{other}][0-9]+)?$"
        if marked.is_empty() or not marked.str.contains(grouped).all():
            continue
        marks_decimals_here = (mark == ",") == sheet.decimal_comma
        certain = texts.str.contains(f"[{other}]|[{mark}].*[{mark}]").any()
        if certain or (beside_hundreds and (mark == "," or not marks_decimals_here)):
            texts = texts.str.replace_all(mark, "", literal=True)
            break
        if mark == "," and not marks_decimals_here:
            row = sheet.distinct(column).first(texts.str.contains(",")) or 0
            problem = ", whose comma could mark decimals or thousands; write 1.234 or 1234."
            raise sheet.fault(row, column, problem)
    return texts.str.replace(",", ".", literal=True)


def numbers(sheet: Sheet, column: str) -> pl.Series:
    """Read numbers, with a decimal point or comma. `NA`, `null`, `.` and the like are empty."""
    read, row = parsed(sheet, column)
    if row is not None:
        raise sheet.fault(row, column, ", which is no number; correct it, or leave it empty.")
    return read


def whole_if_possible(numbers: pl.Series) -> pl.Series:
    """Give numbers as integers if all of them are whole."""
    whole = numbers.cast(pl.Int32, wrap_numerical=True)
    if numbers.dtype.is_integer():  # Only a number that is too large would have changed.
        return whole if (whole.min(), whole.max()) == (numbers.min(), numbers.max()) else numbers
    return whole if whole.equals(numbers) else numbers


def truths(texts: pl.Series) -> pl.Series:
    """Give 1 for a text that means yes, 0 for one that means no, and else null."""
    meaning = dict.fromkeys(RIGHT, 1) | dict.fromkeys(WRONG, 0)
    plain = keys(texts.str.replace(",", ".", literal=True))
    return plain.replace_strict(meaning, default=None, return_dtype=pl.Int8)


def flags(
    sheet: Sheet, column: str, needed: pl.Series | None = None, advice: str = ""
) -> pl.Series:
    """Read 1 or 0, also written as `TRUE`, `yes` and the like, in all rows or those `needed`."""
    distinct = sheet.distinct(column)
    read = truths(distinct.texts)
    unread = read.is_null() & distinct.names_without(NO_NUMBER).is_not_null()
    if unread.any() and (rows := distinct.in_rows(unread) & (needed is None or needed)).any():
        remedy = f"write 1 or 0, true or false, or yes or no{advice}"
        raise sheet.fault(rows.arg_true()[0], column, f", which is neither 1 nor 0; {remedy}.")
    return distinct.in_rows(read).alias(column)
