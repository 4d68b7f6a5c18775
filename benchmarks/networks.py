"""Fitting a small network by Adam, for losses that scikit-learn does not offer."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.special import expit

from clustersense._clustering.ranking import Network
from clustersense._utils.arrays import Floats, Ints

# From outputs, targets and the first row of each problem, to the loss's slope at each output.
Slope = Callable[[Floats, Floats, Ints], Floats]

_PROBLEMS_PER_STEP = 24


def logistic(outputs: Floats, targets: Floats, starts: Ints) -> Floats:
    """Cross-entropy, with every problem weighing the same."""
    sizes = np.diff(starts, append=len(outputs))
    return (expit(outputs) - targets) / np.repeat(sizes, sizes)


def listwise(outputs: Floats, targets: Floats, starts: Ints) -> Floats:
    """Raise the expected target of a softmax choice, and keep the near-best ones likely."""
    sizes = np.diff(starts, append=len(outputs))

    def per_problem(values: Floats, combine: np.ufunc = np.add) -> Floats:
        return np.repeat(combine.reduceat(values, starts), sizes)

    def softmax(values: Floats) -> Floats:
        weights = np.exp(values - per_problem(values, np.maximum))
        return weights / per_problem(weights)

    choice = softmax(outputs)
    regret = per_problem(choice * targets) - targets
    stakes = per_problem(targets, np.maximum).clip(0)
    return 3 * choice * regret + 0.5 * stakes * (choice - softmax(targets / 0.05))


def fit_network(
    problems: Sequence[tuple[Floats, Floats]],
    slope: Slope,
    *,
    units: int,
    copies: int,
    steps: int,
    decay: float,
) -> Network:
    """The average of several copies, which is itself one wider network."""
    inputs = np.vstack([x for x, _ in problems])
    blank = Network(inputs.mean(axis=0), inputs.std(axis=0) + 1e-3, np.empty(0), np.empty(0))
    scaled = [
        (np.column_stack([blank.standardise(x), np.ones(len(x))]).astype(np.float32), y)
        for x, y in problems
    ]
    fits = [
        _adam(scaled, slope, units, steps, decay, np.random.default_rng(copy))
        for copy in range(copies)
    ]
    output = np.append([out[:-1] for _, out in fits], sum(out[-1] for _, out in fits)) / copies
    return Network(blank.centre, blank.unit, np.hstack([hidden for hidden, _ in fits]), output)


def _adam(
    problems: Sequence[tuple[Floats, Floats]],
    slope: Slope,
    units: int,
    steps: int,
    decay: float,
    rng: np.random.Generator,
) -> list[Floats]:
    width = problems[0][0].shape[1]
    weights = [rng.normal(size=(width, units)) / np.sqrt(width), rng.normal(size=units + 1) * 0.1]
    means, squares = [0 * w for w in weights], [0 * w for w in weights]
    for step in range(1, steps + 1):
        batch = [problems[at] for at in rng.integers(len(problems), size=_PROBLEMS_PER_STEP)]
        x, y = (np.concatenate(part) for part in zip(*batch, strict=True))
        x = x * (rng.random((1, width)) > 0.05).astype(
            np.float32
        )  # so that no one measure is relied on
        layer = np.maximum(x @ weights[0].astype(np.float32), 0)
        starts = np.cumsum([0] + [len(targets) for _, targets in batch[:-1]])
        error = slope(layer @ weights[1][:-1] + weights[1][-1], y, starts) / len(batch)
        back = (np.outer(error, weights[1][:-1]) * (layer > 0)).astype(np.float32)
        rate = 0.01 * min(1, step / 50) * (1 - step / steps)
        for at, gradient in enumerate([x.T @ back, np.append(error @ layer, error.sum())]):
            gradient = gradient + decay * weights[at]
            means[at] += 0.1 * (gradient - means[at])
            squares[at] += max(0.01, 1 / step) * (gradient**2 - squares[at])
            weights[at] -= rate * means[at] / (np.sqrt(squares[at]) + 1e-8)
    return weights
