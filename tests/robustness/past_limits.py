"""Go past each limit of docs/limits.md under a cap on memory and CPU time, and print the refusals."""

import gzip
import json
import resource
import sys
import zipfile
from pathlib import Path

import numpy as np
import pyarrow as pa
from scipy import sparse
from sklearn.cluster import KMeans

import clustersense as cs

MEMORY, CPU_SECONDS = 2 * 2**30, 120
POINTS = np.random.default_rng(0).normal(size=(20_000, 1))
TWO = np.arange(20_000) % 2


def table_columns(_):
    cs.explain(pa.table([pa.array([1, 2])] * 100_001, [f"c{at}" for at in range(100_001)]), [0, 1])


def file_columns(folder):
    header = ",".join(f"c{at}" for at in range(100_001))
    (folder / "wide.csv").write_text(header + "\n" + ("1," * 100_000 + "1\n") * 2)
    cs.explain(folder / "wide.csv", [0, 1])


def clusters(_):
    cs.report(POINTS, np.arange(20_000) % 10_001)


def bin_counts(_):
    cs.explain(np.random.default_rng(0).normal(size=(10_000, 150)), np.arange(10_000))


def equal_width_bins(_):
    cs.explain(POINTS, TWO, bins=10**10)


def precomputed_rows(_):
    cs.metrics.silhouette_score(
        np.broadcast_to(0.0, (100_001, 100_001)), np.arange(100_001) % 2, metric="precomputed"
    )


def precomputed_rows_in_evaluate(_):
    cs.evaluate(
        np.broadcast_to(0.0, (100_001, 100_001)), np.arange(100_001) % 2, metric="precomputed"
    )


def gzip_size(folder):
    (folder / "big.csv.gz").write_bytes(gzip.compress(b"1,2\n" * 2**22) * 257)
    cs.explain(folder / "big.csv.gz", "a")


def excel_size(folder):
    with zipfile.ZipFile(folder / "big.xlsx", "w") as archive:
        archive.writestr("xl/workbook.xml", "<workbook/>")
        archive.writestr("xl/worksheets/sheet1.xml", "<worksheet/>")
        archive.filelist[-1].file_size = 5 * 2**30  # declared only: packing that much takes long
    cs.explain(folder / "big.xlsx", "a")


def parquet_size(folder):
    from pyarrow import parquet

    block = pa.table({"a": pa.nulls(2**24, pa.float64())})
    with parquet.ParquetWriter(folder / "big.parquet", block.schema) as writer:
        for _ in range(33):
            writer.write_table(block, row_group_size=2**24)
    cs.explain(folder / "big.parquet", "a")


def magnitude(_):
    cs.evaluate(sparse.csr_array(POINTS * 1e101), TWO)


def k_values(_):
    cs.choose_k(POINTS, range(1, 10**12))


def candidates(_):
    cs.tune(
        POINTS, (KMeans(), {name: range(2, 1000) for name in ("n_clusters", "n_init", "max_iter")})
    )


REFUSALS = {
    table_columns: "100,000",
    file_columns: "100,000",
    clusters: "10,000 clusters",
    bin_counts: "500,000,000",
    equal_width_bins: "500,000,000",
    precomputed_rows: "100,000",
    precomputed_rows_in_evaluate: "100,000",
    gzip_size: "4,294,967,296",
    excel_size: "4,294,967,296",
    parquet_size: "4,294,967,296",
    magnitude: "too large",
    k_values: "200 values",
    candidates: "10,000 candidates",
}


def outcome(attempt, folder):
    try:
        attempt(folder)
    except Exception as error:
        return f"{type(error).__name__}: {error}"
    return "It was accepted."


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
    print(
        json.dumps({attempt.__name__: outcome(attempt, Path(sys.argv[1])) for attempt in REFUSALS})
    )
