"""How well the report and `segment` find the known classes of real tables, with no options.

`python -m benchmarks.real_tables FOLDER`, where each CSV file in FOLDER has a column `class`.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.metrics import adjusted_rand_score

import clustersense as cs
from benchmarks.selection import best_kmeans, best_mixture, standard_points
from benchmarks.timing import print_table

METHODS = ["`report`", "`segment`", "k-means, silhouette", "mixture, BIC"]


def aris(path: Path) -> list[float]:
    table = pd.read_csv(path)
    classes = table.pop("class")
    points = standard_points(table)
    labelings = [
        cs.report(table, n_jobs=1).labels,
        cs.segment(table, n_jobs=1).labels,
        best_kmeans(points),
        best_mixture(points),
    ]
    return [adjusted_rand_score(classes, labels) for labels in labelings]


def main(folder: Path) -> None:
    paths = sorted(folder.glob("*.csv*"))
    scores = Parallel(-1)(map(delayed(aris), paths))
    names = [path.name.split(".")[0] for path in paths]
    rows = zip([*names, "mean"], [*scores, np.mean(scores, axis=0)], strict=True)
    print_table(["ARI", *METHODS], ([name, *(f"{ari:.3f}" for ari in own)] for name, own in rows))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
