"""The layout of an explanation: the overview, the JSD grid, and a card per cluster."""

from collections.abc import Iterator

from clustersense._data.labels import Label
from clustersense._explain.differences import Difference
from clustersense._explain.distributions import Bars
from clustersense._explain.result import Explanation
from clustersense._render.blocks import (
    Block,
    Bullets,
    Cell,
    Group,
    Shares,
    Table,
    Text,
    cells,
    note,
    panel,
    section,
    side_by_side,
)
from clustersense._render.pages import actions
from clustersense._render.pages.common import cluster_cell, count_cell, picture
from clustersense._render.selection import MOST_CLUSTERS, grid_features, shown_clusters
from clustersense._utils import words

_CLUSTERS_PER_GRID = 10
_MOST_PLOTS = 6


def brief(explanation: Explanation) -> Iterator[Block]:
    yield from in_short(explanation)
    yield note(
        f"JSD score: {words.score(explanation.score)} (0 to 1; higher is more distinct).{_cut(explanation)}"
    )


def full(explanation: Explanation) -> Iterator[Block]:
    yield overview(explanation)
    yield cards(explanation)
    yield from actions.sections(explanation)
    yield grid(explanation)


def in_short(explanation: Explanation) -> Iterator[Block]:
    yield sentences(explanation)
    if explanation.outcomes:
        yield actions.outcomes(explanation)


def _cut(explanation: Explanation) -> str:
    k = len(explanation.sizes)
    return (
        f" These are the {MOST_CLUSTERS} largest of {k:,} clusters; the JSON has all."
        if k > MOST_CLUSTERS
        else ""
    )


def sentences(explanation: Explanation) -> Bullets:
    return Bullets(
        cells(*(explanation.sentences[label] for label in shown_clusters(explanation).values()))
    )


def overview(explanation: Explanation) -> Group:
    n_rows = explanation.basis.n_rows
    rows = [
        [
            cluster_cell(label, position, explanation.names[label]),
            count_cell(explanation.sizes[label], n_rows),
            Cell(
                "; ".join(d.phrase for d in explanation.differences[label]) or "no single feature"
            ),
        ]
        for position, label in shown_clusters(explanation).items()
    ]
    outside = n_rows - sum(explanation.sizes.values())
    if outside:
        rows.append([Cell("In no cluster", cluster=-1), count_cell(outside, n_rows), Cell("")])
    summary = f"{words.count(n_rows, 'row')} in {words.count(len(explanation.sizes), 'cluster')}."
    return section(
        "What are the clusters?",
        Text(summary + _cut(explanation)),
        Table(cells("Cluster", "Rows", "What sets it apart"), rows),
    )


def cards(explanation: Explanation) -> Group:
    return section(
        "What makes each one distinct?",
        Text(
            "Each cluster is compared with all the other rows: its own figure comes first. The JSD says "
            "how different the two are, from 0 (no more than by chance) to 1 (no overlap at all), "
            "with its 95% interval in brackets."
        ),
        *(
            _card(explanation, position, label)
            for position, label in shown_clusters(explanation).items()
        ),
    )


def _card(explanation: Explanation, position: int, label: Label) -> Group:
    blocks: list[Block] = [Text(explanation.sentences[label], "lead")]
    if differences := explanation.differences[label][:_MOST_PLOTS]:
        legend = [Cell("this cluster", cluster=position), Cell("all other rows", cluster=-1)]
        blocks.append(
            side_by_side(*(_feature_panel(explanation, position, label, d) for d in differences))
        )
        blocks.append(Bullets(legend, "legend"))
    return Group("card", cluster_cell(label, position, explanation.names[label]), blocks)


def _feature_panel(
    explanation: Explanation, position: int, label: Label, difference: Difference
) -> Group:
    name, spread = difference.feature, explanation.distribution(label, difference.feature)
    low, high = explanation.intervals[label][name]
    detail = f"JSD {explanation.jsd[label][name]:.2f} ({low:.2f} to {high:.2f})"
    twins = (
        [note(f"Much the same: {words.listing(difference.also, 5)}.")] if difference.also else []
    )
    if isinstance(spread, Bars):
        return panel(name, _shares(spread, position), *twins, detail=detail)
    description = f"Histogram showing {difference.phrase}: {difference.evidence}."
    blocks: list[Block] = [picture("histogram.histogram_plot", description, spread, position)]
    blocks += [_shares(spread.apart, position)] if spread.apart.labels else []
    return panel(
        name, *blocks, *twins, detail=detail + (" · logarithmic axis" if spread.is_log else "")
    )


def _shares(bars: Bars, position: int) -> Shares:
    return Shares(position, list(zip(bars.labels, *bars.shares.tolist(), strict=True)))


def grid(explanation: Explanation) -> Group:
    clusters = list(shown_clusters(explanation).items())
    parts = [
        dict(clusters[at : at + _CLUSTERS_PER_GRID])
        for at in range(0, len(clusters), _CLUSTERS_PER_GRID)
    ]
    tables = [_grid_table(explanation, part) for part in parts]
    n_features = len(explanation.findings.profile.bins.names)
    is_cut = any(len(table.rows) < n_features for table in tables)
    cut = f" These are the strongest of {n_features:,} features." if is_cut else ""
    return section(
        "Which features matter for which cluster?",
        Text(
            f"The JSD of each feature: darker is more distinct, and a dot is no more than chance.{cut}"
        ),
        *tables,
    )


def _grid_table(explanation: Explanation, clusters: dict[int, Label]) -> Table:
    def cell(label: Label, feature: str) -> Cell:
        if not explanation.beats_chance(label, feature):
            return Cell("·", value=0)
        jsd = explanation.jsd[label][feature]
        return Cell(f"{jsd:.2f}" if jsd >= 0.005 else "<0.01", value=round(jsd, 4), shade=jsd)

    labels = list(clusters.values())
    rows = [
        [Cell(name), *(cell(label, name) for label in labels)]
        for name in grid_features(explanation, labels)
    ]
    headers = [Cell("Feature"), *(cluster_cell(label, at) for at, label in clusters.items())]
    return Table(headers, rows, "grid")
