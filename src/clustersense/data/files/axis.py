"""Column names that are numbers or dates, which a row of data would be too."""

import re
from itertools import pairwise

from clustersense.data.files.dates import is_date


def is_axis(names: list[str], below: list[str]) -> bool:
    """Whether numbers can be names: 0, 1, 2 from pandas, years, days or wavelengths."""
    if all(map(is_date, names)):
        return not any(map(is_date, below))
    steps, steps_below = _steps(names), _steps(below)
    if not steps or not (min(steps) > 0 or max(steps) < 0):
        return False
    if _are_years(names):
        return not _are_years(below)
    if names == [str(n) for n in range(len(names))]:
        return len(names) > 2 or not all(map(str.isdigit, below))
    even, even_below = (len(set(gaps)) == 1 for gaps in (steps, steps_below))
    sorted_below = bool(steps_below) and (min(steps_below) >= 0 or max(steps_below) <= 0)
    return (len(names) > 3 and even and not even_below) or (len(names) > 9 and not sorted_below)


def _are_years(cells: list[str]) -> bool:
    return all(re.fullmatch(r"(1[89]|2[01])\d\d", cell) for cell in cells)


def _steps(cells: list[str]) -> list[float]:
    try:
        return [float(after) - float(before) for before, after in pairwise(cells)]
    except ValueError:
        return []
