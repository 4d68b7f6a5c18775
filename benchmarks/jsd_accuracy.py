"""How accurate are the Jensen-Shannon explanations? Run `python -m benchmarks.jsd_accuracy`."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from numpy.random import Generator, default_rng
from numpy.typing import NDArray
from scipy import sparse, stats
from scipy.special import rel_entr
from sklearn.cluster import KMeans

import clustersense as cs

Array: TypeAlias = NDArray[Any]
Ranker: TypeAlias = Callable[[pd.DataFrame, Array], list[str]]

PAIRS = {
    "shifted": [(stats.norm(shift), stats.norm()) for shift in (0.5, 1, 2, 3)],
    "scaled": [(stats.norm(0, scale), stats.norm()) for scale in (0.25, 0.5, 2, 4)],
    "skewed": [
        (stats.lognorm(1, scale=math.e), stats.lognorm(1)),
        (stats.expon(scale=4), stats.expon()),
        (stats.gamma(4), stats.gamma(1.5)),
        (stats.expon(-1), stats.norm()),
    ],
}
KINDS = ("shift", "spread", "two modes", "zeros", "category", "missingness")
SIZES = {"equal": (150, 150, 150, 150), "halves": (300, 300), "unequal": (5, 15, 60, 520)}


def labels_of(*sizes: int) -> Array:
    return np.repeat(np.arange(len(sizes)), sizes)


def jsd_by_column(inside: Array, outside: Array) -> Array:
    """Each column is one trial."""
    explanation = cs.explain(np.vstack([inside, outside]), labels_of(len(inside), len(outside)))
    return np.array(list(explanation.jsd[0].values()))


def true_jsd(p: Any, q: Any) -> float:
    """By integration, on a grid that follows both distributions' quantiles."""
    levels = np.linspace(0, 1, 5_001)
    grid = np.unique([p.ppf(levels), q.ppf(levels)])
    masses = np.diff([p.cdf(grid), q.cdf(grid)])
    return float(rel_entr(masses, masses.mean(axis=0)).sum() / math.log(4))


def mean_error(m: int, ratio: int, trials: int) -> float:
    """With `ratio` times as many rows outside as inside."""
    rng, errors = default_rng(m), []
    for p, q in (pair for family in PAIRS.values() for pair in family):
        estimates = jsd_by_column(p.rvs((m, trials), rng), q.rvs((ratio * m, trials), rng))
        errors.append(np.abs(estimates - true_jsd(p, q)).mean())
    return float(np.mean(errors))


def disjoint(m: int, ratio: int) -> float:
    rng = default_rng(m)
    return float(jsd_by_column(rng.random((m, 5)) + 2, rng.random((ratio * m, 5))).min())


def between(m: int, ratio: int) -> float:
    rng = default_rng(m)
    flanks = rng.random((ratio * m, 5)) + rng.choice([-2, 2], (ratio * m, 5))
    return float(jsd_by_column(rng.random((m, 5)), flanks).min())


def random_labels(m: int, ratio: int, trials: int) -> float:
    rng = default_rng(m)
    return float(jsd_by_column(rng.random((m, trials)), rng.random((ratio * m, trials))).mean())


def unique_strings(m: int, ratio: int) -> float:
    table = pd.DataFrame({"id": [f"row {row}" for row in range(m + ratio * m)]})
    return float(cs.explain(table, labels_of(m, ratio * m), features=["id"]).jsd[0]["id"])


def largest_change() -> float:
    """After increasing transforms, a shuffle of the rows, and new names for the labels."""
    rng, labels = default_rng(0), labels_of(40, 300, 700)
    values = rng.normal(labels[:, None] / 2, 1, (len(labels), 4))
    values[:, 2], values[:, 3] = values[:, 2].round(), values[:, 3].clip(0)
    order, names = rng.permutation(len(labels)), np.array(["c", "a", "b"])

    def figures(data: Array, groups: Array, keys: Any = range(3)) -> Array:
        explanation = cs.explain(data, groups)
        jsd = [value for key in keys for value in explanation.jsd[key].values()]
        return np.array([*jsd, cs.metrics.jsd_score(data, groups)])

    variants = [
        figures(np.exp(values), labels),
        figures(values**3 - 7, labels),
        figures(values[order], labels[order]),
        figures(values, names[labels], names.tolist()),
    ]
    return float(np.abs(variants - figures(values, labels)).max())


def planted_column(kind: str, effect: Array, rng: Generator) -> Any:
    """`effect` is each row's effect size: 0 outside the cluster, and about 1 for a clear one."""
    normal, uniform = rng.normal(size=len(effect)), rng.random(len(effect))
    if kind == "shift":
        return normal + 0.8 * effect
    if kind == "spread":
        return normal * 2**effect
    if kind == "two modes":  # with the same mean and variance
        gap = 0.95 * np.minimum(effect, 1) ** 0.25
        return np.sign(uniform - 0.5) * gap + normal * np.sqrt(1 - gap**2)
    if kind == "zeros":
        return np.where(uniform < 0.3 + 0.35 * effect, 0, np.exp(normal))
    if kind == "category":
        levels = rng.choice(list("abcde"), len(effect))
        return np.where(uniform < 0.4 * effect, rng.choice(list("abcde")), levels)
    return np.where(uniform < 0.1 + 0.3 * effect, np.nan, normal)


def planted_table(effect: float, rng: Generator) -> tuple[pd.DataFrame, Array, set[str]]:
    """30 features, five of each kind, of which three differ in a cluster of 100 rows in 1,000."""
    labels, planted = labels_of(100, 900), rng.choice(30, 3, replace=False)
    columns = {
        f"x{at}": planted_column(KINDS[at % 6], effect * (labels == 0) * (at in planted), rng)
        for at in range(30)
    }
    return pd.DataFrame(columns), labels, {f"x{at}" for at in planted}


def top_by_ks(table: pd.DataFrame, all_labels: Array, *, sees_gaps: bool) -> list[str]:
    """Levels are coded in order. Gaps are dropped or, with `sees_gaps`, are the lowest value."""

    def statistic(name: str) -> float:
        codes = pd.factorize(table[name].to_numpy(), sort=True)[0] + 1
        kept = (codes > 0) | sees_gaps
        codes, labels = codes[kept], all_labels[kept]
        steps = np.where(labels == 0, 1 / np.sum(labels == 0), -1 / np.sum(labels != 0))
        return float(np.abs(np.bincount(codes, steps).cumsum()).max())

    return sorted(table.columns, key=statistic)[-3:]


def top_by_jsd(table: pd.DataFrame, labels: Array) -> list[str]:
    return cs.explain(table, labels).top(0, 3)


def recall(rank: Ranker, effect: float, trials: int) -> float:
    tables = (planted_table(effect, default_rng(trial)) for trial in range(trials))
    return float(np.mean([len(truth & set(rank(t, labels))) / 3 for t, labels, truth in tables]))


def calibrated_effect(rank: Ranker, trials: int) -> float:
    """The effect size at which a ranking finds three quarters of the planted features."""
    low, high = 0.4, 1.2
    for _ in range(6):
        middle = (low + high) / 2
        low, high = (middle, high) if recall(rank, middle, trials) < 0.75 else (low, middle)
    return (low + high) / 2


def rivals(points: Array, truth: Array, rng: Generator) -> dict[str, Array]:
    def k_means(k: int) -> Array:
        return np.asarray(KMeans(k, n_init=1, max_iter=10, random_state=0).fit_predict(points))

    n, k = len(truth), truth.max() + 1
    outliers = np.argsort(np.linalg.norm(points - points.mean(axis=0), axis=1))[-5:]
    giant, micro = np.zeros(n, dtype=int), truth.copy()
    giant[outliers] = np.arange(1, 6)
    for cluster, centre in enumerate(rng.choice(n, 10, replace=False), start=k):
        micro[np.argsort(np.linalg.norm(points - points[centre], axis=1))[:4]] = cluster
    return {
        "singletons": np.arange(n),
        "micro-clusters": micro,
        "one giant plus outliers": giant,
        "k = n/5": k_means(n // 5),
        **{f"{times}× too many clusters": k_means(times * k) for times in (2, 3, 4)},
    }


def true_partition_wins(trials: int) -> dict[str, float]:
    """Three to five Gaussian blobs in six dimensions."""
    wins = []
    for trial in range(trials):
        rng, k = default_rng(trial), 3 + trial % 3
        truth = rng.integers(k, size=400)
        points = rng.normal(rng.normal(0, 3, (k, 6))[truth])
        best, others = cs.metrics.jsd_score(points, truth), rivals(points, truth, rng)
        wins.append([best > cs.metrics.jsd_score(points, labels) for labels in others.values()])
    return dict(zip(others, np.mean(wins, axis=0).tolist(), strict=True))


def mixed_table(n: int, rng: Generator) -> pd.DataFrame:
    columns: dict[str, Any] = {}
    for copy, share in enumerate((0.01, 0.05, 0.2, 0.5)):
        columns |= {
            f"flag {copy}": rng.random(n) < share,
            f"rare levels {copy}": np.minimum(rng.zipf(2, n), 10 * copy + 5).astype(str),
            f"many levels {copy}": rng.integers(30 * copy + 20, size=n).astype(str),
            f"zeros {copy}": rng.exponential(size=n) * (rng.random(n) < share),
            f"gaps {copy}": np.where(rng.random(n) < share, np.nan, rng.normal(size=n)),
        }
    return pd.DataFrame(columns)


TABLES: dict[str, Callable[[int, Generator], Any]] = {
    "narrow": lambda n, rng: rng.normal(size=(n, 3)),
    "500-feature": lambda n, rng: rng.normal(size=(n, 500)),
    "mixed": mixed_table,
    "sparse": lambda n, rng: sparse.csr_array(rng.poisson(np.geomspace(0.005, 0.3, 200), (n, 200))),
}


def false_naming(table: str, sizes: str, trials: int) -> float:
    """The share of shuffles after which any sentence names a feature."""
    rng, labels = default_rng(0), labels_of(*SIZES[sizes])
    data = TABLES[table](len(labels), rng)
    results = (cs.explain(data, rng.permutation(labels)) for _ in range(trials))
    quiet = [all("nothing sets" in s for s in result.sentences.values()) for result in results]
    return quiet.count(False) / trials


def power(m: int, n: int, trials: int) -> tuple[float, float]:
    """How often a faint shift in one of 20 columns is named, and passes a simulated threshold."""
    rng, labels = default_rng(m), labels_of(m, n - m)
    shuffled = jsd_by_column(rng.random((m, 4_000)), rng.random((n - m, 4_000)))
    threshold = np.quantile(shuffled, 0.95 ** (1 / 20))
    named, passed = [], []
    for _ in range(trials):
        data = rng.normal(size=(n, 20))
        data[:m, 0] += 4.8 / math.sqrt(m * (n - m) / n)
        explanation = cs.explain(data, labels)
        named.append(explanation.beats_chance(0, "x0"))
        passed.append(explanation.jsd[0]["x0"] > threshold)
    return float(np.mean(named)), float(np.mean(passed))


class Line(NamedTuple):
    check: str
    measured: float
    bar: float
    at_most: bool = True

    def __str__(self) -> str:
        met = self.measured <= self.bar if self.at_most else self.measured >= self.bar
        bar = f"{'≤' if self.at_most else '≥'} {self.bar:g}"
        return f"| {self.check} | {self.measured:.3g} | {bar} | {'yes' if met else '**no**'} |"


def estimate_lines() -> Iterator[Line]:
    """Where a line names no ratio of outside to inside rows, it is the worst of the three."""
    ratios = (1, 4, 19)
    for m, bar in ((30, 0.08), (100, 0.04), (1_000, 0.015)):
        for r in ratios:
            yield Line(
                f"mean error in bits, {m:,} rows against {r * m:,}", mean_error(m, r, 50), bar
            )
    worst = min(disjoint(m, r) for m in (30, 100, 1_000) for r in ratios)
    yield Line("disjoint supports, m ≥ 30", worst, 0.98, at_most=False)
    worst = min(between(m, r) for m in (100, 1_000) for r in ratios)
    yield Line("between two other clusters, m ≥ 100", worst, 0.85, at_most=False)
    for m, bar in ((30, 0.035), (100, 0.02)):
        worst = max(random_labels(m, r, 1_000) for r in ratios)
        yield Line(f"mean JSD of random labels, m = {m}", worst, bar)
    yield Line("a column of unique strings", max(unique_strings(100, r) for r in ratios), 1e-6)
    yield Line("change after a transform, reordering or renaming", largest_change(), 1e-12)


def ranking_lines() -> Iterator[Line]:
    for sees_gaps, gaps in ((False, "dropping gaps"), (True, "with gaps as a value")):
        ks = partial(top_by_ks, sees_gaps=sees_gaps)
        effect = calibrated_effect(ks, 200)
        check = f"planted features in the top 3 (KS {gaps} finds {recall(ks, effect, 200):.3f})"
        yield Line(check, recall(top_by_jsd, effect, 200), 0.83, at_most=False)
    for rival, share in true_partition_wins(40).items():
        yield Line(f"true partition beats {rival}", share, 0.95, at_most=False)


def naming_lines() -> Iterator[Line]:
    for table in TABLES:
        for sizes in SIZES:
            share = false_naming(table, sizes, 100 if table == "500-feature" else 300)
            yield Line(f"false naming: {table} table, sizes {SIZES[sizes]}", share, 0.05)
    for m in (5, 15, 60, 300):
        named, simulated = power(m, 600, 200)
        check = f"faint shift named, {m} rows in 600 (bar: a simulated threshold)"
        yield Line(check, named, simulated, at_most=False)


def main() -> None:
    print("| Check | Measured | Bar | Met |\n|---|---|---|---|")
    for lines in (estimate_lines, ranking_lines, naming_lines):
        for line in lines():
            print(line, flush=True)


if __name__ == "__main__":
    main()
