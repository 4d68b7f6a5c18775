"""Scores written out from their definitions: slow, plain, and independent of the package."""

import numpy as np
import pandas as pd


def silhouettes(distances, labels):
    labels, widths = np.asarray(labels), np.zeros(len(labels))
    for row, own in enumerate(labels):
        if (size := np.sum(labels == own)) > 1:
            a = distances[row, labels == own].sum() / (size - 1)
            b = min(distances[row, labels == other].mean() for other in set(labels) - {own})
            widths[row] = (b - a) / max(a, b) if max(a, b) else 0
    return widths


def dunn(distances, labels):
    together = np.equal.outer(np.asarray(labels), np.asarray(labels))
    return distances[~together].min() / distances[together].max()


def inertia(points, labels):
    clusters = [points[np.asarray(labels) == label] for label in set(labels)]
    return sum(((rows - rows.mean(axis=0)) ** 2).sum() for rows in clusters)


def gower(table):
    """The mean, over the columns that both rows have, of |x − y| / range, or of x ≠ y."""
    parts = []
    for _, cells in table.items():
        if pd.api.types.is_numeric_dtype(cells):
            values = cells.to_numpy(float)
            parts.append(np.abs(np.subtract.outer(values, values)) / (cells.max() - cells.min()))
        else:
            codes = np.where(cells.isna(), np.nan, pd.factorize(cells)[0])
            parts.append(np.sign(np.abs(np.subtract.outer(codes, codes))))
    return np.nanmean(parts, axis=0)


def standard(table):
    """Numbers z-scored, categories one-hot with a total variance of 1, and gaps at the mean."""
    parts = []
    for _, cells in table.items():
        if pd.api.types.is_numeric_dtype(cells):
            parts.append((cells - cells.mean()) / cells.std())
        else:
            flags = pd.get_dummies(cells.dropna(), dtype=float)
            parts.append((flags - flags.mean()) / np.sqrt(flags.var(ddof=0).sum()))
    return pd.concat(parts, axis=1).reindex(table.index).fillna(0).to_numpy(float)
