"""Which character separates the cells."""

from collections import Counter

from clustersense.data.files.numbers import is_number
from clustersense.data.files.records import Record, sample, unpad_quotes

ONE_COLUMN = "\x1f"  # a character that text does not hold, so no line is split
_USUAL = "\t;|,"  # the comma loses a tie, as it also turns up in numbers and in prose
_RARE = " :~^"


def find_delimiter(text: str) -> str:
    top = text[: max(2**18, 6 * text.find("\n"))]
    top = top[: top.rfind("\n") + 1] or top
    splits = {mark: sample(unpad_quotes(top, mark), mark) for mark in _USUAL if mark in top}
    plausible = [mark for mark, rows in splits.items() if _is_table(rows)]
    if not plausible:
        rare = (mark for mark in _RARE if mark in top and _is_strict_table(top, mark))
        return next(rare, ONE_COLUMN)
    best = max(plausible, key=lambda mark: _agreement(splits[mark]))
    return ONE_COLUMN if best == "," and _is_column_of_numbers(top) else best


def usual_width(rows: list[Record]) -> int:
    """The commonest number of cells among the rows that have several; the first wins a tie."""
    widths = Counter(len(row.cells) for row in rows if len(row.cells) > 1)
    return widths.most_common(1)[0][0] if widths else 1


def _agreement(rows: list[Record]) -> float:
    width = usual_width(rows)
    # Under the wrong delimiter, quoted cells are cut open and their quotes show.
    even = [row for row in rows if len(row.cells) == width]
    return sum(1 - any('"' in cell for cell in row.cells) / 2 for row in even) / len(rows)


def _is_table(rows: list[Record]) -> bool:
    split = [len(row.cells) > 1 for row in rows]
    below_titles = split[split.index(True) :] if any(split) else []
    if len(below_titles) < 2:
        return split == [True]
    return split[0] or sum(below_titles) > 0.8 * len(below_titles)


def _is_strict_table(text: str, mark: str) -> bool:
    """A rare delimiter needs more proof: "Cluster 1" and "10:30" are single values."""
    header, *rows = sample(text, mark) or [Record(1, [])]
    width = usual_width(rows)
    if width == 1 or any(len(row.cells) != width for row in rows):
        return False
    if mark != " ":
        return len(header.cells) == width
    if text.startswith('"'):  # as R's write.table does
        return len(header.cells) in (width, width - 1)
    several_numbers = sum(map(is_number, rows[0].cells)) >= 2
    return several_numbers and len(header.cells) >= max(2, width - 1)


def _is_column_of_numbers(text: str) -> bool:
    """One name above numbers such as 1,5."""
    header, *rows = (row.cells[0] for row in sample(text, ONE_COLUMN))
    return "," not in header and all(is_number(row) for row in rows if "," in row)
