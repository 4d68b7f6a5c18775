"""Does `rank` put the true labels first, and what does it cost? `python -m benchmarks.rank [TRIALS]`."""

import sys
from collections.abc import Iterator

import numpy as np
from joblib import Parallel, delayed
from scipy.spatial.distance import pdist, squareform
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs
from sklearn.metrics import silhouette_samples, silhouette_score

import clustersense as cs
from benchmarks import problems
from benchmarks.selection import standard_points
from benchmarks.timing import best_time, print_table
from clustersense._clustering.codes import centroids, renumbered
from clustersense._utils.arrays import Floats, Ints

FIRST_SEED = 300_000  # unseen by the ranking's networks
MOST_ROWS = 2000
RIVALS = ("shuffled", "over-split", "over-merged", "cores only")


def spoilt(points: Floats, truth: Ints, seed: int) -> dict[str, Ints]:
    rng = np.random.default_rng(seed)
    split, largest = truth.copy(), truth == np.bincount(truth).argmax()
    halves = KMeans(2, n_init=3, random_state=0).fit_predict(points[largest])
    split[largest] = np.where(halves, truth.max() + 1, truth[largest])
    gaps = squareform(pdist(centroids(points, truth))) + np.diag(np.full(truth.max() + 1, np.inf))
    kept, gone = np.unravel_index(gaps.argmin(), gaps.shape)
    widths = silhouette_samples(points, truth)
    is_core = (
        widths
        >= np.array([np.quantile(widths[truth == own], 0.4) for own in range(truth.max() + 1)])[
            truth
        ]
    )
    versions = (
        rng.permutation(truth),
        split,
        np.where(truth == gone, kept, truth),
        np.where(is_core, truth, -1),
    )
    return dict(zip(RIVALS, versions, strict=True))


def blobs(seed: int) -> problems.Problem:
    """From 3 to 8 round clusters in 2 to 10 columns, which may touch or overlap."""
    rng = np.random.default_rng(seed)
    width, sizes = int(rng.integers(2, 11)), rng.integers(40, 200, rng.integers(3, 9))
    centres = rng.normal(size=(len(sizes), width))
    centres *= rng.uniform(3, 6) / pdist(centres).min()
    return problems.Problem("blobs", *make_blobs(sizes, centers=centres, random_state=seed))


KINDS = {"round clusters": blobs, "all families": problems.grouped}


def trial(kind: str, seed: int) -> list[list[bool]]:
    """For `rank` and for the silhouette: whether the truth beats each rival."""
    problem = KINDS[kind](FIRST_SEED + seed)
    rows = np.random.default_rng(seed).permutation(np.flatnonzero(problem.truth >= 0))[:MOST_ROWS]
    data = problem.data.iloc[rows] if hasattr(problem.data, "iloc") else problem.data[rows]
    points, truth = standard_points(data), renumbered(problem.truth[rows])
    candidates = {**spoilt(points, truth, seed), "true": truth}  # last, so that a tie is a loss

    def silhouette(labels: Ints) -> float:
        kept = labels >= 0
        return silhouette_score(points[kept], labels[kept]) if len(set(labels[kept])) > 1 else -1

    order = cs.rank(data, candidates, n_jobs=1).order
    return [
        [order.index("true") < order.index(rival) for rival in RIVALS],
        [silhouette(truth) > silhouette(candidates[rival]) for rival in RIVALS],
    ]


def rates(n_trials: int) -> Iterator[list[str]]:
    for kind in KINDS:
        wins = np.array(Parallel(-1)(delayed(trial)(kind, seed) for seed in range(n_trials)))
        for method, own in zip(("`rank`", "silhouette"), wins.transpose(1, 0, 2), strict=True):
            shares = *own.mean(axis=0), own.all(axis=1).mean()
            yield [f"{kind}: {method}", *(f"{share:.0%}" for share in shares)]


def cost() -> Iterator[tuple[str, str]]:
    points, truth = make_blobs(20_000, 16, centers=8, cluster_std=4, random_state=0)
    ten = {
        f"k = {k}": KMeans(k, n_init=1, random_state=0).fit_predict(points) for k in range(3, 11)
    }
    ten |= {"true": truth, "shuffled": np.random.default_rng(0).permutation(truth)}
    for name, candidates in (("one labeling", {"true": truth}), ("ten labelings", ten)):
        yield name, f"{best_time(lambda candidates=candidates: cs.rank(points, candidates)):.1f}"


if __name__ == "__main__":
    trials = int(sys.argv[1]) if sys.argv[1:] else 60
    print_table(
        [f"The true labels come first, of {trials}, against", *RIVALS, "all"], rates(trials)
    )
    print_table(["`rank` on 20,000 × 16", "Seconds"], cost())
