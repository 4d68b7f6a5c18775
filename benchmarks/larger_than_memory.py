"""A Parquet folder four times the workers' memory: `python -m benchmarks.larger_than_memory`."""

import tempfile
import time
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from distributed import Client, LocalCluster

import clustersense as cs
from benchmarks.timing import print_table

WORKERS, WORKER_BYTES = 2, 600 * 2**20
ROWS_PER_FILE, COLUMNS = 50_000, 40


def write_folder(folder: Path) -> int:
    rng, written = np.random.default_rng(0), 0
    centres = 2 * rng.normal(size=(8, COLUMNS))
    while written < 4 * WORKERS * WORKER_BYTES:
        labels = rng.integers(8, size=ROWS_PER_FILE)
        values = centres[labels].T + rng.normal(size=(COLUMNS, ROWS_PER_FILE))
        table = pa.table(
            {
                "segment": labels,
                "weight": rng.lognormal(0, 0.5, ROWS_PER_FILE),
                **{f"x{at}": column for at, column in enumerate(values)},
            }
        )
        pq.write_table(
            table, folder / f"{written}.parquet", compression="none", use_dictionary=False
        )
        written += table.nbytes
    return written


if __name__ == "__main__":
    cluster = LocalCluster(
        n_workers=WORKERS,
        threads_per_worker=1,
        memory_limit=WORKER_BYTES,
        host="127.0.0.1",
        dashboard_address=None,
    )
    with tempfile.TemporaryDirectory() as folder, cluster, Client(cluster):
        size = write_folder(Path(folder))
        start = time.perf_counter()
        report = cs.report(folder, "segment", weights="weight")
        report.explanation.banner()
        row = [
            f"{report.basis.n_rows:,}",
            f"{size / 2**30:.1f}",
            f"{WORKERS * WORKER_BYTES / 2**30:.1f}",
            f"{time.perf_counter() - start:.0f}",
            report.verdict,
        ]
        print_table(["Rows", "Table, GiB", "Workers' limit, GiB", "Report, s", "Verdict"], [row])
