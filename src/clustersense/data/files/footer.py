"""A last row that is not data: totals, or a note under the table."""

import math
import re

import pyarrow as pa
import pyarrow.compute as pc

from clustersense.data.files.cells import RawTable, count, filled, trimmed
from clustersense.data.files.options import option
from clustersense.errors import InputError

_TOTAL = re.compile(
    r"(grand |sub-?)?(totals?|totale|totaal|sum|summe|gesamt|somme|average|mean)( ?\(.*\))? ?:?",
    re.IGNORECASE,
)
_NOTE = re.compile(r"(source|notes?|generated|exported|created)\b.+|[*#©] .+", re.IGNORECASE)


def check_last_label(raw: RawTable) -> None:
    """Refuse a last row that calls itself a total, or holds nothing but a note."""
    last = len(raw.columns[0]) - 1
    cells = [(column, (column[last].as_py() or "").strip()) for column in raw.columns]
    cells = [(column, cell) for column, cell in cells if cell]
    if len(raw.columns) == 1 or last < 2:
        return
    for column, cell in cells[:2]:  # the label may follow an index column
        is_note = len(cells) == 1 and _NOTE.fullmatch(cell)
        if (is_note or _TOTAL.fullmatch(cell)) and count(pc.equal(trimmed(column), cell)) == 1:
            raise _footer_error(raw, f"{'a note' if is_note else 'totals'} ({cell[:60]!r})")


def check_last_sums(raw: RawTable, table: pa.Table) -> None:
    """Refuse a last row that holds the sums of the rows above it, whatever its label."""
    numeric = [column for column in table.columns if column.type in (pa.int64(), pa.float64())]
    sums = sum(map(_ends_in_its_sum, numeric))
    if sums >= 2 and 2 * sums > sum(column[-1].is_valid for column in numeric):
        raise _footer_error(raw, "totals (it is the sum of the rows above)")


def _ends_in_its_sum(column: pa.ChunkedArray) -> bool:
    above, last = column[:-1], column[-1].as_py()
    if not last or not math.isclose(pc.sum(above).as_py() or 0, last, rel_tol=1e-6):
        return False
    return filled(above) - count(pc.equal(above, 0)) >= 4  # fewer add up by chance


def _footer_error(raw: RawTable, what: str) -> InputError:
    return InputError(
        f"The last row, {raw.locate(len(raw.columns[0]) - 1)}, looks like {what}. To skip it, pass "
        f"{option('footer_rows', 1)}; if it is data, pass --footer-rows 0."
    )
