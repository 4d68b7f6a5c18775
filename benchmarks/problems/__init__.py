"""Seeded clustering problems whose truth is known."""

from typing import Any, NamedTuple

import numpy as np

from benchmarks.problems import blobs, clouds, records, shapes, surveys, things, uneven
from clustersense._utils.arrays import Ints

FAMILIES = {
    "blobs": blobs.scattered,
    "many blobs": blobs.many,
    "crossing or nested blobs": blobs.crossing,
    "free shapes": shapes.scattered,
    "interlocking shapes": shapes.interlocking,
    "measurements": records.measurements,
    "mixed tables": records.mixed,
}
_SHARES = [0.16, 0.08, 0.05, 0.21, 0.14, 0.26, 0.1]


class Problem(NamedTuple):
    family: str
    data: Any
    truth: Ints  # −1 is background noise


def grouped(seed: int) -> Problem:
    rng = np.random.default_rng([seed, 1])
    family = str(rng.choice(list(FAMILIES), p=_SHARES))
    return Problem(family, *FAMILIES[family](rng, _size(rng)))


def unequal(seed: int) -> Problem:
    rng = np.random.default_rng([seed, 3])
    make = uneven.near_and_far if rng.random() < 0.6 else uneven.tight_and_diffuse
    return Problem(make.__name__.replace("_", " "), *make(rng, int(90 * 9 ** rng.random())))


def realistic(seed: int) -> Problem:
    """Like the tables that people bring: answers to questions, or classes that overlap."""
    rng = np.random.default_rng([seed, 4])
    makers = [surveys.types, surveys.overlapping, things.formulas, things.bent, things.on_a_grid]
    make = makers[rng.choice(len(makers), p=[0.25, 0.2, 0.22, 0.22, 0.11])]
    return Problem(make.__name__, *make(rng, int(120 * 25 ** rng.random())))


def structureless(seed: int) -> Problem:
    rng = np.random.default_rng([seed, 2])
    family = str(rng.choice(list(clouds.KINDS)))
    data = clouds.KINDS[family](rng, _size(rng) // 2 + 20, clouds.width(rng))
    return Problem(family, data, np.zeros(len(data), dtype=int))


def lone_column(seed: int) -> Problem:
    """Return groups that differ in a single column, beside unrelated ones or none."""
    rng = np.random.default_rng([seed, 8])
    n, k = int(80 * 20 ** rng.random()), int(rng.choice([2, 2, 3, 4]))
    truth = rng.choice(k, n, p=rng.dirichlet(np.full(k, 5.0)))
    values = rng.normal(size=(n, int(rng.integers(1, 8))))
    values[:, 0] += truth * rng.uniform(3.5, 8)
    return Problem("lone column", values / values.std(axis=0), truth)


def misleading(seed: int) -> Problem:
    """Return one of the single clouds that most easily pass for groups."""
    rng = np.random.default_rng([seed, 6])
    family = str(rng.choice(["curved", "tilted box", "shares", "traits"], p=[0.4, 0.2, 0.2, 0.2]))
    n, width = int(150 * 15 ** rng.random()), int(2 * 6 ** rng.random())
    make, width = (
        (surveys.traits, 3 * width) if family == "traits" else (clouds.KINDS[family], width)
    )
    data = make(rng, n, width)
    return Problem(family, data, np.zeros(n, dtype=int))


def _size(rng: np.random.Generator) -> int:
    """From 100 to 10,000 rows, more often few."""
    return int(100 * 100 ** (rng.random() ** 1.4))
