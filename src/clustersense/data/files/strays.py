"""Columns that mix numbers or dates with words: damaged measurements, or real categories?"""

import pyarrow as pa
import pyarrow.compute as pc

from clustersense.data.files.cells import TextColumn, count, filled, matches
from clustersense.data.files.options import option, role_option
from clustersense.errors import InputError

MOST_LEVELS = 30  # enough for school grades, floors and chromosomes
_BAND = r"[<>≤≥]=? ?\d+|\d+ ?(\+|or \w+|and \w+|plus)|\d+ ?(-|–|to) ?\d+"


def stray_error(column: TextColumn, strays: pa.ChunkedArray, kind: str) -> InputError:
    word = column.values.filter(strays)[0].as_py()[:60]
    others = f" (nor are {count(strays) - 1:,} more cells)" if count(strays) > 1 else ""
    as_category = f" If the column holds categories, pass {role_option(column.name, 'category')}."
    return InputError(
        f"{column.cite(strays)}, which is not a {kind} like the rest{others}. Correct it, or if it "
        f"means missing, pass {option('missing', word)}.{'' if column.role else as_category}"
    )


def judge_mixture(column: TextColumn, readable: pa.ChunkedArray, kind: str) -> list[str]:
    """Refuse a damaged column of numbers or dates. Any other is text, with a note if in doubt."""
    strays = pc.invert(readable)
    values, words = column.values.filter(readable), column.values.filter(strays)
    if kind == "number" and _are_bands(values, words):
        return []
    if _is_damaged(values, words):
        raise stray_error(column, strays, kind)
    if len(values) <= len(words):
        return []
    return [
        f"{column.cite(strays)} among {kind}s, so it was read as text. For {kind}s, name the words "
        f"that mean missing with {option('missing', words[0].as_py()[:60])}."
    ]


def note_on_units(column: TextColumn) -> list[str]:
    """A note if the column looks like measurements with their unit typed in, such as 12 kg."""
    pattern = r"^-?\d[\d.,]* ?(?P<unit>[^\d.,]{1,8})$"
    if not count(pc.match_substring_regex(column.values.drop_null()[:1], pattern)):
        return []
    units = pc.struct_field(pc.extract_regex(column.values, pattern), "unit")
    if filled(units) < filled(column.values) or _distinct(units) > 1 or _repeats(column.values):
        return []
    return [
        f"{column.cite(units.is_valid())}, so it was read as text. "
        "For numbers, move the unit to the column's name."
    ]


def _are_bands(values: pa.ChunkedArray, words: pa.ChunkedArray) -> bool:
    """As in 1, 2, 3, 4+."""
    whole = count(matches(values, r"\d{1,2}")) == len(values)
    return whole and _distinct(values) <= MOST_LEVELS and count(matches(words, _BAND)) == len(words)


def _is_damaged(values: pa.ChunkedArray, words: pa.ChunkedArray) -> bool:
    if len(words) == 1:
        return len(values) >= 2
    if _repeats(values):
        return False
    if _distinct(words) <= 3:
        return len(values) > len(words) or _distinct(values) > MOST_LEVELS
    # Whole numbers beside many different words are codes, such as invoices 536379 and C536380.
    return len(values) >= 9 * len(words) and count(matches(values, r"\d+")) < len(values)


def _repeats(values: pa.ChunkedArray) -> bool:
    """Whether a few values come back again and again, as the levels of a category do."""
    return _distinct(values) <= min(MOST_LEVELS, filled(values) / 2)


def _distinct(values: pa.ChunkedArray) -> int:
    return int(pc.count_distinct(values).as_py())
