"""Fitting a small network by Adam, for losses that scikit-learn does not offer."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from scipy.special import expit

from clustersense._clustering.network import Features, Network
from clustersense._utils.arrays import Floats, Ints

# From outputs, targets and the first row of each problem, to the loss's slope at each output.
Slope = Callable[[Floats, Floats, Ints], Floats]

_PROBLEMS_PER_STEP = 24
_DROPOUT = 0.05  # the share of features that a step hides, so that no one of them is relied on
_RATE = 0.01
_WARM_UP_STEPS = 50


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
    problems: Sequence[tuple[Features, Floats]],
    slope: Slope,
    seed: int,
    *,
    units: int,
    copies: int,
    steps: int,
    decay: float,
    weights: Sequence[float] | None = None,
) -> Network:
    """Return the average of several copies, which is itself one wider network.

    Each problem is drawn in proportion to its weight.
    """
    names = tuple(problems[0][0])
    inputs = np.vstack([np.column_stack([own[name] for name in names]) for own, _ in problems])
    blank = Network(names, inputs.mean(axis=0), inputs.std(axis=0) + 1e-3, np.empty(0), np.empty(0))
    scaled = []
    for features, targets in problems:
        with_bias = np.column_stack([blank.standardise(features), np.ones(len(targets))])
        scaled.append((with_bias.astype(np.float32), targets))

    chances = None if weights is None else np.divide(weights, np.sum(weights))
    rngs = [np.random.default_rng(seed * copies + copy) for copy in range(copies)]
    fits = [_adam(scaled, chances, slope, units, steps, decay, rng) for rng in rngs]
    hiddens, outputs = zip(*fits, strict=True)
    bias = sum(output[-1] for output in outputs)
    averaged = np.append([output[:-1] for output in outputs], bias) / copies
    return replace(blank, hidden=np.hstack(hiddens), output=averaged)


def _adam(
    problems: Sequence[tuple[Floats, Floats]],
    chances: Floats | None,
    slope: Slope,
    units: int,
    steps: int,
    decay: float,
    rng: np.random.Generator,
) -> list[Floats]:
    """The hidden and the output weights, by Adam (Kingma and Ba, 2015) with a falling rate."""
    width = problems[0][0].shape[1]
    weights = [rng.normal(size=(width, units)) / np.sqrt(width), rng.normal(size=units + 1) * 0.1]
    means = [np.zeros_like(layer) for layer in weights]
    squares = [np.zeros_like(layer) for layer in weights]
    draws = rng.choice(len(problems), (steps, _PROBLEMS_PER_STEP), p=chances)
    for step, drawn in enumerate(draws, 1):
        batch = [problems[at] for at in drawn]
        shown = (rng.random((1, width)) > _DROPOUT).astype(np.float32)
        rate = _RATE * min(1, step / _WARM_UP_STEPS) * (1 - step / steps)
        for at, gradient in enumerate(_gradients(batch, shown, slope, *weights)):
            gradient = gradient + decay * weights[at]
            means[at] += 0.1 * (gradient - means[at])
            squares[at] += max(0.01, 1 / step) * (gradient**2 - squares[at])
            weights[at] -= rate * means[at] / (np.sqrt(squares[at]) + 1e-8)
    return weights


def _gradients(
    batch: Sequence[tuple[Floats, Floats]],
    shown: Floats,
    slope: Slope,
    hidden: Floats,
    output: Floats,
) -> list[Floats]:
    inputs = np.concatenate([own for own, _ in batch]) * shown
    targets = np.concatenate([own for _, own in batch])
    starts = np.cumsum([0] + [len(own) for _, own in batch[:-1]])
    layer = np.maximum(inputs @ hidden.astype(np.float32), 0)
    error = slope(layer @ output[:-1] + output[-1], targets, starts) / len(batch)
    back = (np.outer(error, output[:-1]) * (layer > 0)).astype(np.float32)
    return [inputs.T @ back, np.append(error @ layer, error.sum())]
