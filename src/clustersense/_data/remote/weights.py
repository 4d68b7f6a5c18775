"""Weights across partitions: checked and summed once, then scaled alike everywhere."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any, Self

import numpy as np

from clustersense._data.checks import check_length
from clustersense._data.labelings import is_name
from clustersense._data.remote.parts import Part, Parts
from clustersense._data.sources import open_source
from clustersense._data.weights import WeightSummary, about, as_numbers, weight_values
from clustersense._utils.arrays import Floats


@dataclass(frozen=True)
class RemoteWeights:
    column: Any  # None if they are an input of their own
    scale: float = 1.0

    @classmethod
    def of(cls, parts: Parts, weights: Any) -> Self | None:
        if weights is None:
            return None
        unscaled = cls.unscaled(weights)
        return unscaled.scaled(parts.each(lambda part: WeightSummary.of(unscaled.values(part))))

    @classmethod
    def unscaled(cls, weights: Any) -> Self:
        return cls(weights if is_name(weights) else None)

    def scaled(self, summaries: Iterable[WeightSummary]) -> Self | None:
        """From each partition's summary. None if the weights are all alike."""
        summary = reduce(WeightSummary.followed_by, summaries)
        summary.check(about(self.column))
        return None if summary.scale is None else replace(self, scale=summary.scale)

    def values(self, part: Part) -> Floats:
        if len(part["data"]) == 0:
            return np.empty(0)
        if self.column is not None:
            return self.scale * weight_values(open_source(part["data"]), self.column)
        check_length("a partition of weights", len(part["weights"]), len(part["data"]))
        return self.scale * as_numbers(part["weights"], "weights")
