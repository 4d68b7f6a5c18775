"""The layout of a comparison between two labelings."""

from collections.abc import Iterable, Iterator

from clustersense._evaluate.compare import Comparison
from clustersense._render.blocks import (
    Block,
    Bullets,
    Cell,
    Group,
    Table,
    Text,
    cells,
    note,
    panel,
    section,
    side_by_side,
)
from clustersense._render.pages.common import cluster_cell, picture, score_cell, score_table
from clustersense._render.selection import matched_grid
from clustersense.metrics._indices import INDICES

_BRIEF_CLUSTERS = 10
_PAGE_CLUSTERS = 50
_COLUMNS_PER_TABLE = 10


def brief(comparison: Comparison) -> Iterator[Block]:
    yield Text(headline(comparison), "lead")
    yield _story(comparison, _BRIEF_CLUSTERS)
    yield _scores(comparison, comparison.scores, meanings=False)
    yield from _cross_tables(comparison, _BRIEF_CLUSTERS)


def full(comparison: Comparison, title: str = "How far do the labelings agree?") -> Iterator[Block]:
    flow = picture(
        "flows.comparison_plot",
        "Rows flowing from the reference, on the left, to the clusters.",
        comparison,
    )
    yield section(
        title,
        Text(headline(comparison), "lead"),
        side_by_side(
            panel("What became of each group", _story(comparison, _PAGE_CLUSTERS)),
            panel("Where the rows went", flow),
        ),
        *_cross_tables(comparison, _PAGE_CLUSTERS),
        Group(
            "details",
            Cell("All agreement scores"),
            [_scores(comparison, comparison.scores, meanings=True)],
        ),
    )


def headline(comparison: Comparison) -> str:
    ari = comparison.scores["ari"]
    return f"{INDICES['ari'].reading(ari).capitalize()}: the ARI is {ari:.2f}, where 0 is chance and 1 is identical."


def _story(comparison: Comparison, most: int) -> Bullets:
    sentences, rest = (
        [change.sentence for change in comparison.story[:most]],
        len(comparison.story) - most,
    )
    return Bullets(cells(*sentences, *[f"And {rest:,} smaller changes."] * (rest > 0)))


def _scores(comparison: Comparison, names: Iterable[str], *, meanings: bool) -> Table:
    values = {name: score_cell(comparison.scores[name]) for name in names}
    return score_table(
        values, lambda name: INDICES[name].reading(comparison.scores[name]), meanings=meanings
    )


def _cross_tables(comparison: Comparison, most: int) -> Iterator[Block]:
    rows, columns, counts = matched_grid(comparison, most)
    totals = comparison.table.row_sums
    cut = (
        f" Only the {most} largest of each are shown." if max(comparison.table.shape) > most else ""
    )
    yield note(
        f"Rows in common: the reference down the side, and its best matches along the diagonal.{cut}"
    )
    for start in range(0, len(columns), _COLUMNS_PER_TABLE):
        part = slice(start, start + _COLUMNS_PER_TABLE)
        headers = [cluster_cell(comparison.second[column], column) for column in columns[part]]
        body = [
            [Cell(str(comparison.first[row])), *(_count(count, totals[row]) for count in own[part])]
            for row, own in zip(rows, counts.tolist(), strict=True)
            if any(own[part])
        ]
        yield Table([Cell("Reference"), *headers], body, "grid")


def _count(count: int, total: int) -> Cell:
    return Cell(f"{count:,}" if count else "·", value=count, shade=float(0.9 * count / total))
