"""Large tables: `python -m benchmarks.scale`."""

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import make_blobs

import clustersense as cs
from benchmarks.timing import peak_memory, print_table

TRIALS = 100


def whole_report(folder: Path) -> Iterator[list[str]]:
    cs.report(*make_blobs(60_000, 20, centers=8, cluster_std=3, random_state=0)).save(
        folder / "warm.html"
    )
    for n in (200_000, 2_000_000):
        X, labels = make_blobs(n, 20, centers=8, cluster_std=3, random_state=0)
        table = pd.DataFrame(X).add_prefix("x").assign(segment=labels)

        def run(table: pd.DataFrame = table) -> None:
            cs.report(table, "segment").save(folder / "report.html")

        start = time.perf_counter()
        run()
        yield [
            f"{n:,}",
            f"{time.perf_counter() - start:.1f}",
            f"{table.memory_usage().sum() / 2**20:.0f}",
            f"{peak_memory(run):.0f}",
        ]


def estimates() -> Iterator[list[str]]:
    sizes = {"8 overlapping clusters": [7500] * 8, "7 and one of 5 rows": [8600] * 7 + [5]}
    for name, own in sizes.items():
        X, labels = make_blobs(own, 4, cluster_std=3, random_state=0)
        exact = cs.metrics.silhouette_score(X, labels)
        results = [cs.evaluate(X, labels, features=range(4), seed=seed) for seed in range(TRIALS)]
        covered = np.mean(
            [low <= exact <= high for low, high in (r.intervals["silhouette"] for r in results)]
        )
        yield [
            name,
            f"{max(abs(r.scores['silhouette'] - exact) for r in results):.4f}",
            f"{covered:.0%}",
        ]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print_table(
            ["Report on 20 columns: rows", "Seconds", "Table, MiB", "Peak beyond it, MiB"],
            whole_report(Path(scratch)),
        )
    print_table(
        [f"Estimated silhouette, 60,000 rows, {TRIALS} seeds", "Worst error", "Interval covers"],
        estimates(),
    )
