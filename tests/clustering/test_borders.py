import numpy as np
import pytest
from scipy.stats import norm

from clustersense._clustering.borders import cluster_moments, measure_borders
from clustersense._stats.neighbours import Graph


def borders_of(points, codes):
    return measure_borders(points, Graph.of(points), codes, cluster_moments(points, codes))


def crossing_of(borders):
    return np.exp(borders.features["log_crossing"][0]) - 0.01


def saddle_of(borders):
    return np.sinh(borders.features["saddle"][0]) / 3


def two_gaussians(distance, n=3000):
    codes = np.repeat([0, 1], n)
    points = np.random.default_rng(0).normal(size=(2 * n, 2))
    points[:, 0] += distance * codes
    return points, codes


def test_gaussians_hold_each_cluster_s_moments(blobs):
    points, truth = blobs
    clusters = cluster_moments(points, truth)
    for cluster, size in enumerate([70, 50, 30]):
        own = points[truth == cluster]
        assert clusters.sizes[cluster] == size
        assert clusters.means[cluster] == pytest.approx(own.mean(axis=0))
        assert clusters.scatters[cluster] == pytest.approx(size * np.cov(own.T, bias=True))


@pytest.mark.parametrize("distance", [3, 4, 5])
def test_the_dip_between_two_gaussians_is_that_of_their_density(distance):
    borders = borders_of(*two_gaussians(distance))
    blurred = np.hypot(1, 0.11 * distance)  # by the kernel, whose width is a share of the distance
    line = np.linspace(0, distance, 101)
    density = norm.pdf(line, 0, blurred) + norm.pdf(line, distance, blurred)
    assert borders.dip[0] == pytest.approx(density[50] / density.max(), abs=0.04)
    assert np.exp(borders.features["log_spacing"][0]) == pytest.approx(distance, rel=0.03)
    assert np.expm1(borders.features["log_dip_score"][0]) > 3


def test_a_gap_is_gap_and_a_cut_through_one_group_is_not():
    gap = borders_of(*two_gaussians(12, n=500))
    assert gap.is_gap.all()
    assert crossing_of(gap) == pytest.approx(0)
    assert saddle_of(gap) > 1

    points, _ = two_gaussians(0, n=500)
    cut = borders_of(points, (points[:, 0] > 0).astype(int))
    assert not cut.is_gap.any()
    assert cut.dip[0] > 0.9
    assert saddle_of(cut) < 0  # the border runs through the densest part


def test_nested_rings_are_clear_by_their_waist_alone():
    codes = np.repeat([0, 1], 600)
    rng = np.random.default_rng(0)
    angles = rng.uniform(0, 2 * np.pi, 1200)
    radii = 1 + codes + rng.normal(0, 0.05, 1200)
    borders = borders_of(radii[:, None] * np.column_stack([np.cos(angles), np.sin(angles)]), codes)
    assert borders.dip[0] > 0.25
    assert borders.waist[0] < 0.05
    assert borders.is_gap.all()


def test_crossing_and_saddle_follow_their_definitions():
    points = np.random.default_rng(0).normal(size=(200, 2))
    codes = (points[:, 0] > 0.5).astype(int)
    graph = Graph.of(points)
    crossing = [(a, b) for a in range(200) for b in graph.links[a] if codes[a] != codes[b]]
    densest = max(min(graph.density[a], graph.density[b]) for a, b in crossing)
    sparser = min(graph.density[codes == cluster].mean() for cluster in (0, 1))
    borders = borders_of(points, codes)
    assert crossing_of(borders) == pytest.approx(len(crossing) / codes.sum())
    assert saddle_of(borders) == pytest.approx(sparser - densest)


def test_only_neighbours_share_a_border():
    points = np.random.default_rng(0).uniform([0, 0], [4, 1], size=(800, 2))
    borders = borders_of(points, points[:, 0].astype(int))
    assert list(zip(borders.first, borders.second, strict=True)) == [(0, 1), (1, 2), (2, 3)]


def test_distant_groups_have_a_border_however_they_are_cut():
    points, truth = two_gaussians(40, n=300)
    borders = borders_of(points, 2 * truth + (points[:, 1] > 0))
    across = borders.first // 2 != borders.second // 2
    assert borders.is_gap.tolist() == across.tolist()
    assert across.any()
