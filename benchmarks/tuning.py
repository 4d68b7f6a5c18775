"""What α buys on real tables, and what `segment` costs: `python -m benchmarks.tuning`."""

from collections.abc import Iterator

import numpy as np
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs
from sklearn.metrics import silhouette_score

import clustersense as cs
from benchmarks.labelled import real_tables
from benchmarks.timing import best_time, print_table

ALPHAS = (0, 0.3, 1)


def trade() -> Iterator[list[str]]:
    def row(name: str, figures: np.ndarray) -> list[str]:
        return [name, *(" / ".join(f"{value:.2f}" for value in at_alpha) for at_alpha in figures)]

    tables = []
    for table in real_tables():
        winners = map(cs.tune(table.points).winner, ALPHAS)
        tables.append(np.array([[w.silhouette, w.jsd, table.ari(w.labels)] for w in winners]))
        yield row(table.name, tables[-1])
    yield row("mean", np.mean(tables, axis=0))


def cost() -> Iterator[tuple[str, str]]:
    small, large = (make_blobs(n, 20, centers=8, random_state=0)[0] for n in (10_000, 100_000))
    runs = {
        "`segment`, 10,000 × 20": lambda: cs.segment(small),
        "`segment`, 100,000 × 20": lambda: cs.segment(large),
        "scikit-learn k-means and silhouette, k = 2…12, 10,000 × 20": lambda: [
            silhouette_score(small, KMeans(k, random_state=0).fit_predict(small))
            for k in range(2, 13)
        ],
    }
    return ((name, f"{best_time(run):.1f}") for name, run in runs.items())


if __name__ == "__main__":
    print_table(["Silhouette / JSD / ARI", *(f"α = {alpha}" for alpha in ALPHAS)], trade())
    print_table(["Work", "Seconds"], cost())
