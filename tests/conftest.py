import gc

import polars as pl
import pyarrow as pa
import pytest
import xlsxwriter
from scipy import sparse

from clustersense._cli import main

gc.set_threshold(100_000)  # as the command does, since searching for garbage takes much of a run


def _arrow(table, _):
    return pa.Table.from_pandas(table, preserve_index=False)


def _csv(table, folder):
    table.to_csv(folder / "table.csv", index=False)
    return str(folder / "table.csv")


def _parquet(table, folder):
    table.to_parquet(folder / "table.parquet", index=False)
    return folder / "table.parquet"


def _excel(table, folder):
    rows = table.astype(object).where(table.notna(), None).to_numpy().tolist()
    with xlsxwriter.Workbook(
        folder / "table.xlsx", {"default_date_format": "yyyy-mm-dd"}
    ) as workbook:
        sheet = workbook.add_worksheet()
        for position, row in enumerate([list(table), *rows]):
            sheet.write_row(position, 0, row)
    return folder / "table.xlsx"


TABLES = {
    "pandas": lambda table, _: table,
    "polars": lambda table, _: pl.from_pandas(table),
    "arrow": _arrow,
    "csv": _csv,
    "parquet": _parquet,
    "excel": _excel,
}
CONTAINERS = TABLES | {
    "numpy": lambda table, _: table.to_numpy(float),
    "sparse": lambda table, _: sparse.csr_matrix(table.to_numpy(float)),
}


@pytest.fixture(params=TABLES)
def as_table(request, tmp_path):
    """Turn a pandas table into each container that has named columns."""
    return lambda table: TABLES[request.param](table, tmp_path)


@pytest.fixture(params=CONTAINERS)
def as_container(request, tmp_path):
    """Turn a pandas table of numbers into each container, arrays included."""
    return lambda table: CONTAINERS[request.param](table, tmp_path)


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
    """Run the command line in `tmp_path`; return its exit code, output and error output."""
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: (main([str(word) for word in arguments]), *capsys.readouterr())
