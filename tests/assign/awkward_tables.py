"""Small tables with one awkward column, `v`, and the roads by which they can arrive.

The fixtures in format-1/ were made from these, so a table must not change.
"""

from datetime import timedelta

import numpy as np
import pandas as pd
import xlsxwriter

GROUPS = np.arange(36) % 3
STEPS = np.arange(36) // 3 % 4
HOURS = 6 * GROUPS + STEPS


def by_group(*values):
    return [values[group] for group in GROUPS]


COLUMNS = {
    "padded": by_group("north  ", "north", " south"),
    "blank": by_group("", " ", "x"),
    "signs": by_group("+ve", "-ve", "north  "),
    "rating": by_group("Disagree", "Neutral", "Agree"),
    "e-mail": by_group("a@example.com", "b@example.com", "c@example.com"),
    "clock-text": by_group("09:00", "13:30", "18:45"),
    "days": pd.Categorical(pd.Timestamp("2024-03-01") + pd.to_timedelta(GROUPS, "D")),
    "float32": (GROUPS + STEPS / 10).astype(np.float32),
    "sevenths": GROUPS + STEPS / 7 + 0.1,
    "duration": pd.to_timedelta(25 + 4 * HOURS, "h"),
    "time": (pd.Timestamp("2024-03-01") + pd.to_timedelta(HOURS, "h")).time,
    "period": pd.PeriodIndex([pd.Period("2024-01", "M") + int(step) for step in HOURS]),
    "zoned": pd.Timestamp("2024-03-09 20:00", tz="America/Los_Angeles")
    + pd.to_timedelta(HOURS, "h"),
    "index": 10 * GROUPS + STEPS,
}


def by_road(column, road, folder):
    table = pd.DataFrame({"v": COLUMNS[column]})
    path = folder / f"{column}.{road}"
    if road == "memory":
        return table
    if road == "parquet":
        (table.assign(w=1).set_index("v") if column == "index" else table).to_parquet(path)
    elif road == "csv":
        table.assign(w=1).to_csv(path, index=False)
    else:
        _write_excel(table["v"].tolist(), path)
    return path


def _write_excel(cells, path):
    with xlsxwriter.Workbook(path) as book:
        sheet, hours = book.add_worksheet(), book.add_format({"num_format": "[h]:mm:ss"})
        sheet.write_row(0, 0, ["v", "w"])
        for row, cell in enumerate(cells, 1):
            if isinstance(cell, timedelta):
                sheet.write_number(row, 0, cell / timedelta(days=1), hours)
            elif isinstance(cell, float):
                sheet.write_number(row, 0, float(f"{cell:.15g}"))  # as Excel itself saves it
            else:
                sheet.write_string(row, 0, str(cell))
            sheet.write_number(row, 1, 1)
