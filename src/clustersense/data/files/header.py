"""Which row holds the names of the columns."""

from clustersense.data.files.axis import is_axis
from clustersense.data.files.cells import MISSING_WORDS
from clustersense.data.files.dates import is_date
from clustersense.data.files.numbers import is_number
from clustersense.data.files.options import option
from clustersense.data.files.records import Record
from clustersense.errors import InputError

NO_ROWS = "The file has no rows of data."


def find_header(rows: list[Record]) -> tuple[Record, tuple[str, ...]]:
    """The header among the first non-blank rows, and a note on any title rows above it."""
    if len(rows) < 2:
        raise InputError(NO_ROWS)
    measured = _measured_columns(rows[len(rows) // 2 :])
    position = _header_position(rows, measured)
    header, body = rows[position], rows[position + 1 :]
    if _is_data(header, body, measured):
        raise InputError(
            f"Line {header.line} looks like data, not like column names. If the file has no "
            f"header, pass {option('header_line', 0)}; if these are the names, pass "
            f"--header-line {header.line}."
        )
    note = (
        f"The column names were taken from line {header.line}, and the text above it was skipped. "
        f"To choose the line, pass {option('header_line', header.line)}."
    )
    return header, (note,) if position else ()


def lacks_index_name(header: Record, rows: list[Record]) -> bool:
    """Whether the rows start with row names that have no heading, as R's write.table saves them."""
    if any(len(row.cells) != len(header.cells) + 1 for row in rows):
        return False
    if len(header.cells) == 1 and not any(map(is_number, rows[0].cells)):
        return False  # as likely one column of values such as `Smith, J`
    is_unique = len({row.cells[0] for row in rows}) == len(rows)
    return is_unique and any(row.cells[-1] for row in rows)


def _header_position(rows: list[Record], measured: set[int]) -> int:
    used = {i for row in rows[len(rows) // 2 :] for i, cell in enumerate(row.cells) if cell}
    if len(used) == 1 and measured:  # only a blank line tells a title from a stray word
        gap = rows[1].line > rows[0].line + 1
        if gap and len(rows) > 2 and _names_values(rows[1], measured):
            return 1
    # The fullest row of names, as long as it is above the data. The first wins a tie.
    named: list[int] = []
    for position, row in enumerate(rows[:-1]):
        if _names_values(row, measured):
            named.append(position)
        elif measured and 2 * row.filled > len(used) and row.filled > 2:
            break
    best = max(named, key=lambda position: rows[position].filled, default=None)
    wide = (i for i, row in enumerate(rows[:-1]) if not _is_title(row, rows[i + 1], used))
    first = next(wide, 0)
    if best is None or (best < first and rows[best].filled < 2):
        return first
    return best if best < first or rows[best].filled > rows[first].filled else first


def _is_title(row: Record, below: Record, used: set[int]) -> bool:
    if len(used) == 1:
        return False
    if len(used) == 2:  # `,x` is a header with an index column, and so is R's `"x"`
        if len(row.cells) == 1:
            return row.cells[0].startswith("# ") or below.line > row.line + 1
        return row.filled == 1 and not _cell(row, max(used))
    return row.filled == 1 or (2 * row.filled <= len(used) and not _cell(row, max(used)))


def _measured_columns(rows: list[Record]) -> set[int]:
    """The columns that hold mostly numbers or dates."""
    columns = range(max(len(row.cells) for row in rows))
    cells = ([_cell(row, column) for row in rows[-10:]] for column in columns)
    return {
        column
        for column, values in zip(columns, cells, strict=True)
        if sum(map(_is_value, values)) > sum(map(_is_word, values))
    }


def _names_values(row: Record, measured: set[int]) -> bool:
    """Whether the row has words where the rows below have numbers."""
    cells = [_cell(row, column) for column in measured]
    return sum(map(_is_word, cells)) > sum(map(_is_value, cells))


def _is_data(header: Record, body: list[Record], measured: set[int]) -> bool:
    if len(header.cells) < len(body[0].cells) or (not header.cells[0] and body[0].cells[0]):
        return False  # the corner above an index column
    if any(_is_word(_cell(header, column)) for column in measured):
        return False
    names = [_cell(header, column) for column in sorted(measured)]
    if any(map(_is_value, names)):
        below = [_cell(body[0], column) for column in sorted(measured)]
        return not is_axis(names, below)
    again = sum(
        any(_cell(row, column) == name for row in body)
        for column, name in enumerate(header.cells)
        if name
    )
    return 2 * again > header.filled


def _cell(row: Record, column: int) -> str:
    return row.cells[column] if column < len(row.cells) else ""


def _is_value(cell: str) -> bool:
    return is_number(cell) or is_date(cell)


def _is_word(cell: str) -> bool:
    return bool(cell) and cell.lower() not in MISSING_WORDS and not _is_value(cell)
