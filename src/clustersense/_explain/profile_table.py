"""One row per cluster: its size, medians, commonest levels and outcomes."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from clustersense._data.rows import Chunks
from clustersense._explain.quantiles import Quantiles
from clustersense._explain.sides import Sides
from clustersense._utils import words
from clustersense.metrics._jsd import Profile

MOST_FEATURES = 200


def feature_columns(profile: Profile, chunks: Chunks | None) -> dict[str, Sequence[Any]]:
    """For the features that differ most. Without `chunks`, medians are read from the bins."""
    strongest = np.argsort(-profile.divergence.jsd.max(axis=0), kind="stable")[:MOST_FEATURES]
    columns: dict[str, Sequence[Any]] = {}
    for position in sorted(strongest.tolist()):
        feature = profile.bins.features[position]
        clusters = [Sides.of(profile, position, c, c) for c in range(len(profile.sizes))]
        if feature.kind == "term":
            columns[f"{feature.name}: share"] = [
                float(s.shares[0, 2 * len(feature.edges)]) for s in clusters
            ]
        elif feature.kind == "category":
            tops = [
                int(sides.counts[0, 1:].argmax()) if len(sides.occupied) else None
                for sides in clusters
            ]
            columns[f"{feature.name}: commonest"] = [
                None if top is None else feature.levels[top] for top in tops
            ]
            columns[f"{feature.name}: its share"] = [
                float(sides.shares[0, 1:].max()) for sides in clusters
            ]
        else:
            columns[f"{feature.name}: median{'' if chunks else ' (estimated)'}"] = _medians(
                clusters, chunks
            )
    return columns


def _medians(clusters: Sequence[Sides], chunks: Chunks | None) -> list[Any]:
    quantiles = Quantiles([(sides, 0.5) for sides in clusters if len(sides.occupied)], chunks)
    medians = [quantiles.at(sides, 0.5)[0] if len(sides.occupied) else None for sides in clusters]
    if clusters[0].feature.kind != "date":
        return medians
    return [None if m is None else words.moment(m).isoformat(" ", "seconds") for m in medians]
