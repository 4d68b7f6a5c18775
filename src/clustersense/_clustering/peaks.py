"""Clusters as the hills of the density: every row climbs to a peak, and weak peaks are merged.

After Chazal, Guibas, Oudot and Skraba (2013).
"""

import numpy as np

from clustersense._clustering.families import Cut
from clustersense._stats.jit import kernel
from clustersense._stats.neighbours import Graph
from clustersense._utils.arrays import Floats, Ints


def density_peaks(graph: Graph, smoothing: int) -> tuple[Cut, Floats]:
    """The cut that keeps the k strongest peaks, and all peaks' strengths, strongest first.

    Rows of a weak hill that touches no other are left as −1.
    """
    height = -np.log(graph.distances[:, :smoothing].mean(axis=1))
    height = (height + height[graph.links].mean(axis=1)) / 2
    ties = graph.affinity(min(smoothing, 12)).tocsr()
    order = np.argsort(-height, kind="stable")
    links = ties.indptr.astype(np.int64), ties.indices.astype(np.int64)

    def climb(least_strength: float) -> tuple[Ints, Floats]:
        peaks, strengths = np.full(len(height), -1), np.zeros(len(height))
        _climb(order, height, *links, least_strength, peaks, strengths, np.zeros((2, len(height))))
        return peaks, strengths

    ranked = np.sort(climb(np.inf)[1])[::-1]

    def cut(k: int) -> Ints:
        least = max(ranked[min(k, len(ranked)) - 1], 1e-9) * (1 - 1e-9)
        peaks, strengths = climb(least)
        return np.where(strengths[peaks] >= least, peaks, -1)

    return cut, ranked[ranked > 0]


@kernel
def _climb(
    order: Ints, height: Floats, starts: Ints, targets: Ints, least_strength: float,
    peaks: Ints, strengths: Floats, mass: Floats,
) -> None:  # fmt: skip
    """Add rows from the top down. Where hills meet, a weak one joins the strongest."""
    for row in order:
        highest = -1
        for link in range(starts[row], starts[row + 1]):
            other = targets[link]
            if peaks[other] >= 0 and (highest < 0 or height[other] > height[highest]):
                highest = other
        peak = peaks[row] = row if highest < 0 else _find(peaks, highest)
        mass[0, peak] += 1
        mass[1, peak] += height[row]
        for link in range(starts[row], starts[row + 1]):
            if peaks[targets[link]] < 0:
                continue
            weak, strong = _find(peaks, row), _find(peaks, targets[link])
            if weak == strong:
                continue
            if _strength(mass, weak, height[row]) > _strength(mass, strong, height[row]):
                weak, strong = strong, weak
            strengths[weak] = _strength(mass, weak, height[row])
            if strengths[weak] < least_strength:
                peaks[weak] = strong
                mass[0, strong] += mass[0, weak]
                mass[1, strong] += mass[1, weak]
    for row in order:
        peaks[row] = _find(peaks, row)
        if peaks[row] == row:
            strengths[row] = max(strengths[row], _strength(mass, row, height[order[-1]] - 0.3))


@kernel
def _strength(mass: Floats, peak: int, level: float) -> float:
    """A hill's mean height above a level, weighted by the square root of its rows."""
    return float((mass[1, peak] - level * mass[0, peak]) / np.sqrt(mass[0, peak]))


@kernel
def _find(peaks: Ints, row: int) -> int:
    while peaks[row] != row:
        peaks[row] = peaks[peaks[row]]
        row = peaks[row]
    return row
