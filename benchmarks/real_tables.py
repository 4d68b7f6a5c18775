"""How well the report and `segment` find the known classes of real tables, with no options.

`python -m benchmarks.real_tables TABLES CACHE`, with the folders of `benchmarks.fit_model`. Each
table is judged by a model that was fitted without it.
"""

import sys
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed
from sklearn.metrics import adjusted_rand_score

import clustersense as cs
from benchmarks.held_out import unseen
from benchmarks.problems.subsets import read_table
from benchmarks.selection import best_kmeans, best_mixture, standard_points
from benchmarks.timing import print_table

METHODS = ["`report`", "`segment`", "k-means, silhouette", "mixture, BIC"]


def trial(path: Path, cache: Path) -> tuple[list[float], list[bool]]:
    """Return each method's ARI; and, if `segment` finds groups, whether the other routes agree."""
    table, classes = read_table(path)
    points = standard_points(table)
    with unseen(path.name.split(".")[0], cache):
        report, found = cs.report(table, n_jobs=1), cs.segment(table, n_jobs=1)
        agreements = []
        if found.k > 1:
            again = cs.report(table, found, n_jobs=1)
            verdicts = [(one.verdict, one.groups) for one in (found, report, again)]
            overlaps = [
                one.jaccard
                for one in (found.stability, report.trust.stability, again.trust.stability)
            ]
            agreements = [
                np.array_equal(report.labels, found.labels),
                verdicts[1:] == verdicts[:-1] and overlaps[1:] == overlaps[:-1],
            ]
    labelings = [report.labels, found.labels, best_kmeans(points), best_mixture(points)]
    return [adjusted_rand_score(classes, labels) for labels in labelings], agreements


def main(folder: Path, cache: Path) -> None:
    paths = sorted(folder.glob("*.csv*"))
    trials = (delayed(trial)(path, cache) for path in paths)
    scores, agreements = zip(*Parallel(-1)(trials), strict=True)
    names = [path.name.split(".")[0] for path in paths]
    rows = zip([*names, "mean"], [*scores, np.mean(scores, axis=0)], strict=True)
    print_table(["ARI", *METHODS], ([name, *(f"{ari:.3f}" for ari in own)] for name, own in rows))
    with_groups = [own for own in agreements if own]
    counts = [len(with_groups), *np.sum(with_groups, axis=0)]
    headers = ["`segment` finds groups", "same labels", "same verdict, groups and stability"]
    print_table(headers, [list(map(str, counts))])


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
