"""Delimited text record by record: for a look at its top, and for line numbers in messages."""

import csv
import re
from collections.abc import Iterator
from typing import NamedTuple

from clustersense.errors import InputError

SAMPLE_ROWS = 100


class Record(NamedTuple):
    line: int
    cells: list[str]

    @property
    def filled(self) -> int:
        return sum(1 for cell in self.cells if cell.strip())


def records(text: str, delimiter: str, first_line: int = 1) -> Iterator[Record]:
    csv.field_size_limit(2**31 - 1)  # the default refuses a long text cell
    lines = (match.group() for match in re.finditer(r".*\n|.+", text))
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=delimiter == " ")
    line = first_line
    for cells in reader:
        yield Record(line, cells)
        line = first_line + reader.line_num


def sample(text: str, delimiter: str, first_line: int = 1) -> list[Record]:
    """The first records that hold anything: fewer of them in a very wide table."""
    found: list[Record] = []
    for record in records(text, delimiter, first_line):
        if record.filled:
            found.append(Record(record.line, [cell.strip() for cell in record.cells]))
        if len(found) >= max(5, min(SAMPLE_ROWS, 50_000 // (len(record.cells) + 1))):
            break
    return found


def from_line(text: str, line: int) -> str:
    """The text from the start of a line, counted from 1."""
    start = 0
    for _ in range(line - 1):
        if not (start := text.find("\n", start) + 1):
            return ""
    return text[start:]


def unpad_quotes(text: str, delimiter: str) -> str:
    """Drop the spaces in `1, "a, b"`, which would hide the opening quote from the parser."""
    edge = re.escape(delimiter)
    if delimiter == " " or ' "' not in text:
        return text
    return re.sub(rf'(?<![^{edge}\n]) *("[^"]*+(?:""[^"]*+)*+")', r"\1", text)


def check_quotes(text: str, delimiter: str, first_line: int) -> None:
    """Refuse a quote that is never closed: parsers let it swallow the rows below in silence."""
    edge = re.escape(delimiter) + r"\n"
    whole_cell = rf'"[^"]*+(?:""[^"]*+)*+" *(?![^{edge}])'
    within_a_line = r'"[^"\n]*+(?:""[^"\n]*+)*+"'
    inches = rf'(?<=[^{edge}])"'
    sound = re.match(rf'(?:[^"]++|{inches}|{whole_cell}|{within_a_line})*+', text)
    if sound and sound.end() < len(text):
        line = first_line + text.count("\n", 0, sound.end())
        raise InputError(f'A quote (") opens on line {line} and is not closed. Close or remove it.')
