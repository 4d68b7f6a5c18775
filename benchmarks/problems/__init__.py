"""A seeded generator of clustering problems. `segment` is designed and fitted on these alone."""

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


def _size(rng: np.random.Generator) -> int:
    """From 100 to 10,000 rows, more often few."""
    return int(100 * 100 ** (rng.random() ** 1.4))
