"""Does following `report.merge` bring k-means labels nearer to the known classes?

`python -m benchmarks.merging TABLES`, where each CSV file in TABLES has a column `class`.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

import clustersense as cs
from benchmarks.problems.subsets import read_table
from benchmarks.selection import standard_points
from benchmarks.timing import print_table

HARM = 0.05


def trial(path: Path, times: int) -> tuple[float, float] | None:
    """Return the ARI before and after the merge, if one is advised at so many times the true k."""
    table, classes = read_table(path)
    kmeans = KMeans(times * (classes.max() + 1), n_init=10, random_state=0)
    labels = kmeans.fit_predict(standard_points(table))
    merge = cs.report(table, labels, n_jobs=1).merge
    merged = labels.copy()
    for members in merge.values():
        merged[np.isin(labels, members)] = members[0]
    before, after = (adjusted_rand_score(classes, one) for one in (labels, merged))
    return (before, after) if merge else None


def rows(paths: list[Path]) -> Iterator[list[str]]:
    for name, times in (("the true k", 1), ("twice that", 2)):
        outcomes = Parallel(-1)(delayed(trial)(path, times) for path in paths)
        before, after = np.reshape([outcome for outcome in outcomes if outcome], (-1, 2)).T
        counts = len(before), np.count_nonzero(after < before - HARM)
        yield [name, *map(str, counts), f"{before.mean():.2f}", f"{after.mean():.2f}"]


if __name__ == "__main__":
    tables = sorted(Path(sys.argv[1]).glob("*.csv*"))
    headers = [f"k-means on {len(tables)} tables, at", "Merge advised", f"ARI falls by over {HARM}"]
    print_table([*headers, "Their mean ARI before", "after"], rows(tables))
