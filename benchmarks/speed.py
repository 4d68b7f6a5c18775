"""Time and memory beside scikit-learn and genieclust, in one run, all on all cores.

env -u OPENBLAS_CORETYPE -u OPENBLAS_L2_SIZE uv run --group benchmarks python -m benchmarks.speed
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from genieclust.cluster_validity import silhouette_index
from scipy.spatial.distance import jensenshannon
from sklearn import metrics as theirs
from sklearn.datasets import make_blobs

import clustersense as cs
from benchmarks.timing import best_time, peak_memory, print_table
from clustersense import metrics as ours
from clustersense._utils.arrays import Floats, Ints


class Race(NamedTuple):
    work: str
    ours: Callable[[], Any]
    theirs: Callable[[], Any]
    peer: str = "scikit-learn"


def blobs(n: int, width: int, k: int = 8) -> tuple[Floats, Ints]:
    return make_blobs(n, width, centers=k, random_state=0)


def same_call(work: str, function: str, *arguments: Any, **options: Any) -> Race:
    return Race(
        work,
        *(partial(getattr(module, function), *arguments, **options) for module in (ours, theirs)),
    )


def histogram_loop(X: Floats, labels: Ints) -> list[float]:
    divergences = []
    for cluster in np.unique(labels):
        inside = labels == cluster
        for column in X.T:
            span = column.min(), column.max()
            counts = [np.histogram(column[side], 20, span)[0] for side in (inside, ~inside)]
            divergences.append(jensenshannon(*counts, base=2) ** 2)
    return divergences


def races() -> Iterator[Race]:
    for width in (2, 16, 384):
        yield same_call(f"silhouette, 20,000 × {width}", "silhouette_score", *blobs(20_000, width))
    X, labels = blobs(20_000, 16)
    yield Race(
        "silhouette, 20,000 × 16",
        partial(ours.silhouette_score, X, labels),
        partial(silhouette_index, X, labels),
        "genieclust",
    )
    yield same_call("the same, Manhattan", "silhouette_score", X, labels, metric="manhattan")
    yield same_call("the same, 1,000 clusters", "silhouette_score", *blobs(20_000, 16, 1000))
    X, labels = blobs(20_000, 384)
    yield same_call(
        "silhouette, 20,000 × 384, float32", "silhouette_score", X.astype(np.float32), labels
    )
    yield same_call(
        "cosine silhouette, 20,000 × 384", "silhouette_score", X, labels, metric="cosine"
    )
    first, noise, coin = np.random.default_rng(0).integers(20, size=(3, 5_000_000))
    second = np.where(coin < 10, first, noise)
    yield same_call("ARI, 5 million rows, 20 × 20", "adjusted_rand_score", first, second)
    yield same_call("AMI, the same", "adjusted_mutual_info_score", first, second)
    X, labels = blobs(1_000_000, 20)
    yield same_call("Davies-Bouldin, 1 million × 20", "davies_bouldin_score", X, labels)
    yield same_call("Calinski-Harabasz, the same", "calinski_harabasz_score", X, labels)
    yield Race(
        "`explain`, the same",
        partial(cs.explain, X, labels),
        partial(histogram_loop, X, labels),
        "a NumPy histogram loop",
    )


def result(race: Race) -> list[str]:
    own, peer = best_time(race.ours), best_time(race.theirs)
    # tracemalloc cannot see what genieclust's C++ allocates.
    memory = [
        f"{peak_memory(race.ours):.0f}",
        "–" if race.peer == "genieclust" else f"{peak_memory(race.theirs):.0f}",
    ]
    return [race.work, race.peer, f"{own:.3f}", f"{peer:.2f}", f"{peer / own:.1f}×", *memory]


def share_of_blas() -> float:
    """The distance pass makes n²·d operations, counting a product and a sum for each pair once."""
    X, labels = blobs(20_000, 384)
    square = np.random.default_rng(0).random((3000, 3000))
    peak = 2 * len(square) ** 3 / best_time(lambda: square @ square[::-1].copy())
    return X.size * len(X) / best_time(lambda: ours.silhouette_score(X, labels)) / peak


if __name__ == "__main__":
    print_table(
        ["Work", "Peer", "Ours, s", "Peer, s", "Faster", "Ours, MiB", "Peer, MiB"],
        map(result, races()),
    )
    print(
        f"At 384 columns the distance pass reaches {share_of_blas():.0%} of BLAS's matrix-product rate."
    )
