"""The layout of an explanation: the overview, the JSD grid, and a card per cluster."""

from collections.abc import Iterator
from functools import partial

from clustersense import _defaults as defaults
from clustersense._data.labels import Label
from clustersense._explain.differences import Difference
from clustersense._explain.distributions import Bars
from clustersense._explain.result import Explanation
from clustersense._render import palette
from clustersense._render.blocks import (
    Block,
    Bullets,
    Cell,
    Group,
    Picture,
    Shares,
    Table,
    Text,
    cells,
    note,
    panel,
    section,
    side_by_side,
)
from clustersense._render.figures.features import feature_plot, histogram_plot
from clustersense._render.pages import actions
from clustersense._render.pages.common import cluster_cell
from clustersense._utils import words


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
    k, shown = len(explanation.sizes), len(explanation.shown_clusters)
    if shown == k:
        return ""
    return f" These are the {shown} largest of {k:,} clusters; the JSON has all."


def sentences(explanation: Explanation) -> Bullets:
    labels = explanation.shown_clusters.values()
    return Bullets([Cell(explanation.sentences[label]) for label in labels])


def overview(explanation: Explanation) -> Group:
    n_rows, is_weighted = explanation.basis.n_rows, explanation.basis.is_weighted

    def size_cell(size: int, share: float) -> Cell:
        return Cell(f"{size:,}", words.percent(share) + " weighted" * is_weighted, value=size)

    rows = [
        [
            cluster_cell(explanation, label, position, explanation.suggested_names[label]),
            size_cell(explanation.sizes[label], explanation.shares[label]),
            Cell(
                "; ".join(d.phrase for d in explanation.differences[label]) or "no single feature"
            ),
        ]
        for position, label in explanation.shown_clusters.items()
    ]
    outside = n_rows - sum(explanation.sizes.values())
    if outside:
        rows.append(
            [
                Cell("In no cluster", cluster=-1),
                size_cell(outside, 1 - sum(explanation.shares.values())),
                Cell(""),
            ]
        )
    summary = f"{words.count(n_rows, 'row')} in {words.count(len(explanation.sizes), 'cluster')}."
    return section(
        "What are the clusters?",
        Text(
            summary + " Shares, medians and rates are weighted." * is_weighted + _cut(explanation)
        ),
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
            for position, label in explanation.shown_clusters.items()
        ),
    )


def _card(explanation: Explanation, position: int, label: Label) -> Group:
    blocks: list[Block] = [Text(explanation.sentences[label], "lead")]
    if differences := explanation.differences[label][: defaults.SHOWN_DISTRIBUTIONS]:
        legend = [Cell("this cluster", cluster=position), Cell("all other rows", cluster=-1)]
        panels = [_feature_panel(explanation, position, label, own) for own in differences]
        blocks += [side_by_side(*panels), Bullets(legend, "legend")]
    return Group(
        "card",
        cluster_cell(explanation, label, position, explanation.suggested_names[label]),
        blocks,
    )


def _feature_panel(
    explanation: Explanation, position: int, label: Label, difference: Difference
) -> Group:
    name = difference.feature
    low, high = explanation.intervals[label][name]
    detail = f"JSD {explanation.jsd[label][name]:.2f} ({low:.2f} to {high:.2f})"
    distribution = explanation.details[label].distributions[name]
    blocks: list[Block] = (
        [note(explanation.questions[name])] if name in explanation.questions else []
    )
    if isinstance(distribution, Bars):
        blocks.append(_shares(distribution, position))
    else:
        description = f"Histogram showing {difference.phrase}: {difference.evidence}."
        blocks.append(Picture(partial(histogram_plot, distribution, position), description))
        if distribution.apart.labels:
            blocks.append(_shares(distribution.apart, position))
        if distribution.is_log:
            detail += " · logarithmic axis"
    if difference.also:
        blocks.append(note(f"Much the same: {words.listing(difference.also, 5)}."))
    return panel(name, *blocks, detail=detail)


def _shares(bars: Bars, position: int) -> Shares:
    return Shares(position, list(zip(bars.labels, *bars.shares.tolist(), strict=True)))


def grid(explanation: Explanation) -> Group:
    own, n_features = explanation.grid, len(explanation.bins.names)
    cut = f" These are the strongest of {n_features:,} features." * (len(own.features) < n_features)
    title = "Which features matter for which cluster?"
    if own.is_of_counts:
        key = "A larger dot means that more of the rows have the feature, and a darker one that they have more."
        description = "A dot plot of each cluster's markers."
        return section(
            title,
            Text(key + cut),
            Picture(partial(feature_plot, explanation), description, is_wide=True),
        )
    width = defaults.SHOWN_CLUSTERS_PER_TABLE
    parts = [range(len(own.clusters))[at : at + width] for at in range(0, len(own.clusters), width)]
    key = "The JSD of each feature: darker is more distinct, ▲ is higher, ▼ is lower, and a dot is no more than chance."
    return section(title, Text(key + cut), *(_grid_table(explanation, part) for part in parts))


def _grid_table(explanation: Explanation, columns: range) -> Table:
    own = explanation.grid

    def cell(row: int, column: int) -> Cell:
        if not own.beats_chance[row, column]:
            return Cell("·", value=0)
        jsd, arrow = float(own.jsd[row, column]), palette.ARROWS[own.signs[row, column]]
        return Cell(
            arrow + (f"{jsd:.2f}" if jsd >= 0.005 else "<0.01"), value=round(jsd, 4), shade=jsd
        )

    rows = [
        [
            Cell(name, explanation.questions.get(name, "")),
            *(cell(row, column) for column in columns),
        ]
        for row, name in enumerate(own.features)
        if own.beats_chance[row, columns].any() or len(columns) == len(own.clusters)
    ]
    clusters = [own.clusters[column] for column in columns]
    headers = [cluster_cell(explanation, explanation.shown_clusters[at], at) for at in clusters]
    return Table([Cell("Feature"), *headers], rows, "grid")
